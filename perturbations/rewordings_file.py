"""The JSON Lines file of rewordings, which `data reformulate` writes and a person may edit."""

from collections.abc import Iterable
from pathlib import Path

from pydantic import BaseModel, ValidationError

from recap_eval.errors import InputError
from recap_eval.files import json_line
from recap_eval.tasks.data import Row, read_rows
from recap_eval.tasks.data.row import as_list, as_text
from recap_eval.tasks.prompts import PLACEHOLDER
from recap_eval.types import Sample

COUNT = 5


class Rejection(BaseModel):
    text: str
    fault: str


class Entry(BaseModel):
    """One line. A sweep reads the fields down to `answer`, and the rest are for the reviewer."""

    task: str
    id: str
    question: str
    rewordings: list[str]
    choices: list[str] = []
    answer: str | None = None
    note: str | None = None
    rejected: list[Rejection] = []
    writer: str | None = None
    checker: str | None = None


def as_lines(entries: Iterable[Entry]) -> Iterable[str]:
    return (json_line(entry.model_dump(exclude_defaults=True)) for entry in entries)


class RewordingsFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.entries: dict[tuple[str, str], Entry] = {}
        for row in read_rows(path, ["question", "rewordings"]):
            entry = _entry(row)
            if self.entries.setdefault((entry.task, entry.id), entry) is not entry:
                raise row.error(f"the item {entry.id!r} of {entry.task} is repeated")

    def check(self, task: str, samples: list[Sample]) -> None:
        """Refuse a file that was written for other questions."""
        remedy = "Run `recap-eval data reformulate` with the same --task, --data, --limit and --seed."
        if absent := [sample.id for sample in samples if (task, sample.id) not in self.entries]:
            raise InputError(
                f"{self.path} lacks {len(absent):,} of the {len(samples):,} items of {task}, "
                f"such as {absent[0]!r}. {remedy}"
            )
        for sample in samples:
            entry = self.entries[task, sample.id]
            now = {"question": sample.question, "choices": list(sample.choices), "answer": sample.answer}
            for name, value in now.items():
                if getattr(entry, name) != value:
                    raise InputError(
                        f"{self.path} no longer fits {task}: item {sample.id!r} differs in its {name}. {remedy}"
                    )


def _entry(row: Row) -> Entry:
    read = {name: row.cells[name] for name in ("question", "rewordings") if name in row}
    if isinstance(cell := read.get("rewordings"), str):  # In a table, a list is spelled out in its cell.
        read["rewordings"] = cell if cell.strip() and as_list(cell) is None else row.texts("rewordings")
    read["choices"] = [as_text(choice) for choice in as_list(row.get("choices")) or ()]
    read["answer"] = as_text(row.get("answer")) or None
    try:
        entry = Entry.model_validate({"task": row.need("task"), "id": row.key("id"), **read})
    except ValidationError as error:
        first = error.errors()[0]
        raise row.error(f"`{first['loc'][0]}`: {first['msg'].lower()}") from error
    entry.rewordings = [text.strip() for text in entry.rewordings if text.strip()]
    if len(entry.rewordings) > COUNT:
        raise row.error(f"there are {len(entry.rewordings)} rewordings, and the most is {COUNT}")
    for number, text in enumerate(entry.rewordings, 1):
        if set(PLACEHOLDER.findall(text)) != set(PLACEHOLDER.findall(entry.question)):
            raise row.error(f"rewording {number} must have the same <image N> marks as the question")
        if text in (entry.question.strip(), *entry.rewordings[: number - 1]):
            raise row.error(f"rewording {number} repeats the question or an earlier rewording")
    return entry
