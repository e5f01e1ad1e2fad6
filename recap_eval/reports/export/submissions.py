"""The result files that the benchmarks' authors score. An item without an answer gets an empty one."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path

from recap_eval.errors import InputError
from recap_eval.files import json_line, json_text, write_text
from recap_eval.reports.export.source import Item, Source
from recap_eval.reports.export.target import Target
from recap_eval.runs.results import CLEAN
from recap_eval.tasks.hallusionbench import FIELDS
from recap_eval.tasks.mathvista_rows import authors_fields, option_text
from recap_eval.types import Sample

logger = logging.getLogger(__name__)


def write(source: Source, target: Target) -> list[Path]:
    chosen = [each for each in source.replies() if each.benchmark in LAYOUTS and each.result.condition == CLEAN]
    if not chosen:
        raise InputError(f"the run has none of the tasks with a submission file: {', '.join(LAYOUTS)}.")
    paths = target.files([each.name + (".jsonl" if each.benchmark == "cmmmu" else ".json") for each in chosen])
    for path, replies in zip(paths, chosen, strict=True):
        items = [item for item in replies.items if item.record.error is None]
        if absent := len(replies.records) - len(items) + replies.result.counts.missing:
            logger.warning("%s lacks %d items that failed or have no reply.", path.name, absent)
        if limit := source.run.manifest["settings"]["limit"]:
            logger.warning("%s comes from a run with --limit %d, and the authors score whole splits.", path.name, limit)
        write_text(path, LAYOUTS[replies.benchmark](items))
    return paths


def cmmmu_answer(sample: Sample, answer: str | None) -> str:
    return {"yes": "对", "no": "错"}[answer] if answer and sample.type == "yes_no" else answer or ""


def _mathvista(items: Sequence[Item]) -> str:
    return json_text(
        {
            sample.id: authors_fields(sample)
            | {
                "response": record.response,
                "extraction": record.answer or "",
                "prediction": option_text(sample, record.answer),
            }
            for sample, record in items
        }
    )


def _mmmu(items: Sequence[Item]) -> str:
    return json_text({sample.id: record.answer or "" for sample, record in items})


def _cmmmu(items: Sequence[Item]) -> str:
    """Final answers, since the authors' scorer guesses when it is given a response that it cannot read."""
    rows = (
        {
            "id": int(sample.id) if sample.id.isdecimal() else sample.id,
            "type": sample.meta["type"],
            "answer": cmmmu_answer(sample, record.answer),
        }
        for sample, record in items
    )
    return "".join(map(json_line, rows))


def _hallusionbench(items: Sequence[Item]) -> str:
    return json_text(
        [
            {name: sample.meta[name] for name in (*FIELDS, "gt_answer_details")}
            | {
                "question": sample.question,
                "gt_answer": "1" if sample.answer == "yes" else "0",
                "filename": FIGURE.format_map(sample.meta) if sample.images else None,
                "model_prediction": record.response,
            }
            for sample, record in items
        ]
    )


def _mmhal(items: Sequence[Item]) -> str:
    return json_text(
        [
            {name: sample.meta[name] for name in ("question_type", "question_topic", "image_content")}
            | {
                "id": sample.id,
                "image_id": sample.group,
                "question": sample.question,
                "gt_answer": sample.answer,
                "model_answer": record.response,
            }
            for sample, record in items
        ]
    )


FIGURE = "./{category}/{subcategory}/{set_id}_{figure_id}.png"
LAYOUTS: dict[str, Callable[[Sequence[Item]], str]] = {
    "mathvista": _mathvista,
    "mmmu": _mmmu,
    "cmmmu": _cmmmu,
    "hallusionbench": _hallusionbench,
    "mmhal": _mmhal,
}
