"""VLMEvalKit's prediction sheets: a benchmark's columns without the images, and `prediction`."""

import logging
from collections.abc import Callable, Collection
from pathlib import Path
from string import ascii_uppercase

from recap_eval.errors import InputError
from recap_eval.files import write_text
from recap_eval.reports.export import tables
from recap_eval.reports.export.source import Item, Replies, Source
from recap_eval.reports.export.submissions import cmmmu_answer
from recap_eval.reports.export.target import Target
from recap_eval.spool import Spool, on_disk
from recap_eval.tasks.hallusionbench import FIELDS
from recap_eval.tasks.mathvista_rows import option_text
from recap_eval.tasks.predictions import VLMEVALKIT_FAILURE
from recap_eval.types import Sample

logger = logging.getLogger(__name__)
Cells = dict[str, str]


def write_xlsx(source: Source, target: Target) -> list[Path]:
    if target.is_file and target.path.suffix.lower() == ".tsv":
        return write_tsv(source, target)
    sheets, spool = {}, Spool()
    for replies in source.replies():
        if not (fits := tables.fits_workbook(table := sheet(replies, spool))):
            problem = f"{replies.name} has a text over the {tables.LONGEST_CELL:,} characters that an .xlsx cell holds"
            if target.is_file:
                raise InputError(f"{problem}. Export it as .tsv.")
            logger.warning("%s, so it is written as .tsv.", problem)
        sheets[replies.name + (".xlsx" if fits else ".tsv")] = table
    return _write(sheets, target)


def write_tsv(source: Source, target: Target) -> list[Path]:
    spool = Spool()
    return _write({f"{replies.name}.tsv": sheet(replies, spool) for replies in source.replies()}, target)


def sheet(replies: Replies, spool: Spool | None = None) -> Collection[Cells]:
    rows = (_row(item, COLUMNS.get(replies.benchmark, _any_task)) for item in replies.items)
    return on_disk(rows, spool)


def _write(sheets: dict[str, Collection[Cells]], target: Target) -> list[Path]:
    paths = target.files(list(sheets))
    for path, table in zip(paths, sheets.values(), strict=True):
        if path.suffix.lower() == ".xlsx":
            tables.write_workbook(path, table)
        else:
            write_text(path, tables.delimited(table, "\t", tables.for_scorers))
    return paths


def _row(item: Item, own_columns: Callable[[Sample], Cells]) -> Cells:
    """`id` and `finish_reason` are not VLMEvalKit's. They let `score` read the sheet back."""
    sample, record = item
    answer = sample.answer or ""
    return {
        "index": sample.meta.get("index", sample.id),
        "id": sample.id,
        "question": sample.question,
        "answer": answer.capitalize() if sample.type == "yes_no" else answer,
        **own_columns(sample),
        "prediction": item.response if record.error is None else f"{VLMEVALKIT_FAILURE}. {record.error}",
        "finish_reason": record.finish_reason or "",
    }


def _meta(sample: Sample, *names: str) -> Cells:
    return {name: str(sample.meta[name]) for name in names if sample.meta.get(name)}


def _any_task(sample: Sample) -> Cells:
    return dict(zip(ascii_uppercase, sample.choices, strict=False)) | _meta(sample, "split", "category", "l2-category")


def _hallusionbench(sample: Sample) -> Cells:
    index = "_".join(sample.meta[name] for name in FIELDS)
    return {"index": index, "l2-category": sample.stratum} | _meta(sample, "category", "gt_answer_details")


def _mathvista(sample: Sample) -> Cells:
    cells = _meta(sample, "question_type", "answer_type", "category", "context", "source", "task")
    cells |= {"skills": repr(sample.meta["skills"]), "choices": "", "answer_option": ""}
    if sample.choices:
        cells |= {"choices": repr(list(sample.choices)), "answer_option": sample.answer or ""}
    return cells | {"answer": option_text(sample, sample.answer) or ""}


def _mmmu(sample: Sample) -> Cells:
    parts = {"category": sample.meta["discipline"], "l2-category": sample.meta["subject"]}
    options = dict.fromkeys("AB", "") | _any_task(sample)
    return options | parts | {"split": sample.id.partition("_")[0]} | _meta(sample, "question_type")


def _cmmmu(sample: Sample) -> Cells:
    options = {f"option{number}": text for number, text in enumerate(sample.choices or [""] * 4, 1)}
    return options | {"answer": cmmmu_answer(sample, sample.answer)} | _meta(sample, "type", "category")


COLUMNS: dict[str, Callable[[Sample], Cells]] = {
    "hallusionbench": _hallusionbench,
    "pope": lambda sample: {"category": ",".join(sample.meta["categories"])},
    "mathvista": _mathvista,
    "mathvista-cn": _mathvista,
    "mmmu": _mmmu,
    "cmmmu": _cmmmu,
}
