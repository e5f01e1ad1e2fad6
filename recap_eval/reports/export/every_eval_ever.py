"""Records in the schema of Every Eval Ever, laid out as its data store is."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any
from uuid import UUID

from recap_eval.errors import InputError
from recap_eval.files import digest, write_text
from recap_eval.reports.export.source import Item, Replies, Source, file_name
from recap_eval.reports.export.target import Target
from recap_eval.runs.results import CLEAN, Result
from recap_eval.spool import on_disk

SCHEMA_VERSION = "0.3.0"
LOWER_IS_BETTER = {"hallucination_rate", "figures_inconsistent", "figures_all_wrong"}
# The schema needs a direction, and these describe the replies without ranking them.
DESCRIPTIVE = {
    "yes_ratio",
    "yes_pct_diff",
    "false_positive_ratio",
    "language_hallucination",
    "visual_illusion",
    "mixed",
}

Json = dict[str, Any]


def write(source: Source, target: Target) -> Iterator[Path]:
    """One aggregate and its items for each model and task, with every condition."""
    if target.is_file:
        raise InputError(f"this export is a tree of files, so --out must be a folder, not {target.path}.")
    evaluations: dict[tuple[str, str], list[Replies]] = defaultdict(list)
    for replies in source.replies():
        if replies.result.metrics:
            evaluations[replies.result.model, replies.result.task].append(replies)
    if not evaluations:
        raise InputError("the run has no scores, which Every Eval Ever's records need.")
    for conditions in evaluations.values():
        for name, text in _files(source.run.manifest, conditions).items():
            write_text(target.path / name, text)
            yield target.path / name


def _files(manifest: Mapping[str, Any], conditions: Sequence[Replies]) -> dict[str, Iterable[str]]:
    first = conditions[0].result
    model = _model(manifest["models"][first.model], conditions[0])
    timestamp = str(datetime.fromisoformat(manifest["finished"]).timestamp())
    evaluation_id = f"{first.task}/{model['id']}/{timestamp}"
    shared = {"schema_version": SCHEMA_VERSION, "evaluation_id": evaluation_id}
    rows = (
        shared | {"model_id": model["id"]} | _instance(replies.result, item)
        for replies in conditions
        for item in replies.items
        if item.record.correct is not None
    )
    lines, checksum = on_disk(json.dumps(row) + "\n" for row in rows), hashlib.sha256()
    for line in lines:
        checksum.update(line.encode())
    # Named by the run, so that exporting it again does not add a second record.
    stem = f"data/{file_name(first.task)}/{model['id']}/{UUID(digest(manifest, first.model, first.task), version=4)}"
    aggregate = shared | {
        "evaluation_timestamp": manifest["finished"],
        "retrieved_timestamp": timestamp,
        "source_metadata": {
            "source_name": "recap-eval",
            "source_type": "evaluation_run",
            "source_organization_name": "unknown",
            "evaluator_relationship": "other",
        },
        "eval_library": {"name": "recap-eval", "version": manifest["recap_eval"]},
        "model_info": model,
        "evaluation_results": [score for replies in conditions for score in _scores(manifest, replies.result)],
        "detailed_evaluation_results": {
            "format": "jsonl",
            "file_path": f"{stem}_samples.jsonl",
            "hash_algorithm": "sha256",
            "checksum": checksum.hexdigest(),
            "total_rows": len(lines),
        },
    }
    return {f"{stem}.json": json.dumps(aggregate, indent=2) + "\n", f"{stem}_samples.jsonl": lines}


def _model(described: Mapping[str, Any], replies: Replies) -> Json:
    """A folder's path is never published. A model whose name gives no developer is filed under `unlisted`."""
    backend = described.get("backend")
    on_hub = "revision" in described
    developer, _, name = str(described.get("source", replies.result.model)).rpartition("/")
    if not developer or "/" in developer or not (on_hub or backend in (None, "openai")):
        developer, name = "unlisted", replies.model
    runs_here = backend in ("transformers", "vllm")
    return {
        "name": name,
        "id": f"{file_name(developer)}/{file_name(name)}",
        "developer": developer,
        **({"inference_engine": {"name": backend}} if runs_here else {}),
        "additional_details": {
            "deployment_type": "self_deployed" if runs_here else "unknown",
            # A hub repository can be private.
            "model_availability": "unknown",
            **({"revision": described["revision"]} if on_hub else {}),
        },
    }


def _name(result: Result) -> str:
    return result.task if result.condition == CLEAN else f"{result.task}/{result.condition}"


def _scores(manifest: Mapping[str, Any], result: Result) -> Iterator[Json]:
    hub = manifest["tasks"][result.task]["source"].get("hub")
    origin = {"source_type": "hf_dataset", "hf_repo": hub} if hub else {"source_type": "other"}
    fields = {"temperature": "temperature", "max_tokens": "max_new_tokens"}
    decoding = {
        theirs: result.protocol[ours] for theirs, ours in fields.items() if result.protocol.get(ours) is not None
    }
    counts = result.counts.model_dump() | {"partial": result.partial, "limit": manifest["settings"]["limit"]}
    for name, metric in result.metrics.items():
        if (kind := name.rpartition("/")[2]) in DESCRIPTIVE:
            continue
        interval = {"lower": metric.low, "upper": metric.high, "confidence_level": 0.95}
        yield {
            "evaluation_result_id": f"{_name(result)}/{name}",
            "evaluation_name": _name(result),
            "source_data": {"dataset_name": result.task} | origin,
            "metric_config": {
                "metric_name": name,
                "lower_is_better": kind in LOWER_IS_BETTER,
                "metric_parameters": {"condition": result.condition},
            },
            "score_details": {
                "score": metric.value,
                "details": {key: json.dumps(value) for key, value in counts.items()},
                "uncertainty": {"confidence_interval": interval, "num_samples": metric.n},
            },
            "generation_config": {
                "generation_args": decoding,
                "additional_details": {"prompt": str(result.protocol.get("prompt"))},
            },
        }


def _instance(result: Result, item: Item) -> Json:
    sample, record = item
    attribution = {
        "turn_idx": 0,
        "source": "output.raw",
        "extracted_value": record.answer,
        "extraction_method": "llm_judge" if record.decided_by == "judge" else record.rule or "rule",
        "is_terminal": True,
    }
    return {
        "evaluation_name": _name(result),
        "sample_id": sample.id,
        "interaction_type": "single_turn",
        "input": {
            "raw": sample.question,
            "formatted": record.prompt,
            "reference": [sample.answer, *sample.alternatives],
            "choices": list(sample.choices) or None,
        },
        "output": {"raw": [item.response]},
        "answer_attribution": [] if record.answer is None else [attribution],
        "evaluation": {
            "score": record.details.get(result.headline, float(bool(record.correct))),
            "is_correct": record.correct,
        },
        "metadata": {"condition": record.condition, "status": record.status},
    }
