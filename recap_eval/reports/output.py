"""Writing a report to the file that the user named."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from recap_eval.errors import InputError, writing_to
from recap_eval.files import write_text
from recap_eval.runs.folder import RESULTS, SAMPLES

Report = TypeVar("Report")
Format = Callable[[Report], Iterable[str]]
"""Gives the text, whole or in pieces."""


def writer(out: Path | str | None, formats: Mapping[str, Format[Report]]) -> Callable[[Report], None]:
    """A function that saves a report in the format of the file's ending. A bad name is refused at once."""
    if out is None:
        return lambda report: None
    path = Path(out)
    if path.suffix.lower() not in formats:
        raise InputError(f"cannot write {path}: its name must end in {' or '.join(formats)}.")
    if path.name.lower() == RESULTS and path.with_name(SAMPLES).exists():
        raise InputError(f"{path} holds a run's own results. Choose another name.")

    def write(report: Report) -> None:
        with writing_to(path):
            write_text(path, formats[path.suffix.lower()](report))

    return write


def as_json(report: BaseModel) -> Iterator[str]:
    """As `json_text`, in pieces: a judge's results hold every chain."""
    yield from json.JSONEncoder(ensure_ascii=False, indent=2, default=BaseModel.model_dump).iterencode(dict(report))
    yield "\n"
