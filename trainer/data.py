"""Training sets: reading a user's file or a hub data set, writing one, and the order of its items."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import starmap
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recap_eval.errors import InputError, writing_to
from recap_eval.files import json_line, replacing, write_text
from recap_eval.images import ImageSource
from recap_eval.spool import on_disk
from recap_eval.tasks.base import Dataset, Task
from recap_eval.tasks.data import SUFFIXES, Row, read_rows
from recap_eval.tasks.data.locate import download, find_files
from recap_eval.tasks.data.row import as_list
from recap_eval.tasks.data.vlmevalkit import follow_image_references
from recap_eval.tasks.own_file import samples_of
from recap_eval.types import Sample

HUB_SET = re.compile(r"(?P<repository>\w[\w.-]*/\w[\w.-]*)(:(?P<split>\w+))?")
QUESTION = ("question", "problem")


class TrainingSet(Task):
    """A file, a folder, or a hub data set as `owner/name` or `owner/name:split`.

    A row's plain cells are in `Sample.meta["row"]`, and its worked reply is `Sample.meta["response"]`.
    """

    def __init__(self, source: str) -> None:
        self.name = source

    def load(self, data: Path | None = None) -> Dataset:
        rows = [row for file in self._files() for row in follow_image_references(read_rows(file, [QUESTION]))]
        if not rows:
            raise InputError(f"{self.name} has no questions.")
        rows = [row.updated(question=row.need(*QUESTION)) for row in rows]
        samples = samples_of(rows, [row.key("id") if row.text("id") else str(n) for n, row in enumerate(rows)])
        return Dataset([replace(sample, meta=_meta(row)) for sample, row in zip(samples, rows, strict=True)])

    def _files(self) -> list[Path]:
        path, split = Path(self.name).expanduser(), "train"
        hub = HUB_SET.fullmatch(self.name)
        if hub and not path.parent.exists() and path.suffix.lower() not in SUFFIXES:
            split = hub["split"] or split
            path, _ = download(hub["repository"], [f"*{split}*.{kind}" for kind in ("parquet", "jsonl", "json")])
        if files := find_files(path, [rf"{split}(-\d+[\w-]*)?", f"{split}/[^/]+"]):
            return files
        raise InputError(f"{self.name} has no `{split}` split. Give --data the file to use.")


def _meta(row: Row) -> dict[str, Any]:
    plain = {name: cell for name, cell in row.cells.items() if isinstance(cell, str | int | float)}
    return {"response": row.text("response", "solution"), "row": plain}


def require_answers(samples: Sequence[Sample], source: str) -> None:
    if any(sample.answer is None for sample in samples):
        raise InputError(f"{source} has no `answer` to check replies against.")


def step_items(count: int, step: int, per_step: int, seed: int) -> list[int]:
    """The items of a step, counted from 1. Shuffled epochs follow one another, so no position needs saving."""
    places = (divmod(place, count) for place in range((step - 1) * per_step, step * per_step))
    return [int(_shuffled(count, seed, epoch)[index]) for epoch, index in places]


@lru_cache(2)
def _shuffled(count: int, seed: int, epoch: int) -> NDArray[np.int64]:
    return np.random.default_rng([seed, epoch]).permutation(count)


def write_set(path: Path, worked: Iterable[tuple[Sample, str]]) -> int:
    """Write samples with their replies, and count them. An image that is no file yet goes into a folder beside it."""
    # By name, since a drawn image's source holds its whole scene.
    image_paths: dict[str, str] = {}

    def image_path(source: ImageSource) -> str:
        if source.name not in image_paths:
            if not isinstance(file := source.read(), Path):
                picture = source.load()
                file = path.with_name(f"{path.stem}-images") / f"{picture.digest}.png"
                with replacing(file) as scratch:
                    picture.image.save(scratch)
            image_paths[source.name] = Path(os.path.relpath(file, path.parent)).as_posix()
        return image_paths[source.name]

    def line(sample: Sample, response: str) -> str:
        listed = sample.type == "text" and (sample.alternatives or as_list(sample.answer) is not None)
        row = {
            "id": sample.id,
            "images": [image_path(source) for source in sample.images],
            "answer": [sample.answer, *sample.alternatives] if listed else sample.answer,
            "response": response,
        }
        row |= {name: getattr(sample, name) for name in ("question", "type", "choices", "precision", "group")}
        row["language"] = sample.language
        filled = {name: value for name, value in row.items() if value not in (None, "", (), [])}
        return json_line(filled)

    with writing_to(path):
        write_text(path, lines := on_disk(starmap(line, worked)), keep_earlier=True)
    return len(lines)
