"""`data reformulate`: have a model write five checked rewordings of each question."""

import logging
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from recap_eval.errors import InputError, at_least
from recap_eval.files import write_text
from recap_eval.models.base import ModelOptions
from recap_eval.models.drafts import Authors, Draft, Drafts
from recap_eval.perturbations import rules, writer
from recap_eval.perturbations.rewordings import split_images
from recap_eval.perturbations.rewordings_file import COUNT, Entry, Rejection, RewordingsFile, as_lines
from recap_eval.perturbations.rules import Original
from recap_eval.perturbations.writer import Slot
from recap_eval.runs.drafting import lines_file, open_authors
from recap_eval.runs.plan import Part, load_parts
from recap_eval.runs.settings import Names, PathName, make_settings
from recap_eval.spool import on_disk
from recap_eval.types import Sample

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reformulation:
    """What `reformulate` wrote. Items with the same question share their drafts, which are counted once."""

    path: Path
    items: int
    short: int
    """Items that ended with fewer than five rewordings."""
    accepted: int
    rejected: Counter[str]
    """Rejected drafts, by their fault."""
    rejection_rate: float
    errors: Counter[str]
    """The writer's failed calls, by their cause. Repeating the call retries them."""


def reformulate(
    model: PathName,
    *,
    out: PathName,
    task: Names = (),
    suite: Names = (),
    data: PathName | None = None,
    limit: int | None = None,
    seed: int = 0,
    checker: PathName | None = None,
    attempts: int = 3,
    max_new_tokens: int = 1024,
    progress: bool = True,
    **model_options: Any,
) -> Reformulation:
    """Write the JSON Lines file `out`, for `--perturb reformulate=FILE`. Repeating a call resumes it.

    `checker` is the model that checks meaning and ambiguity, by default the writer. `model_options` are the
    fields of `ModelOptions`, and hold for both.
    """
    at_least(1, attempts=attempts, max_new_tokens=max_new_tokens)
    path = _checked_target(lines_file(out))
    parts, skipped = load_parts(make_settings(suite, task, data, limit=limit, seed=seed))
    for name, reason in skipped.items():
        logger.warning("Skipped %s: %s", name, reason)
    originals = dict.fromkeys(_original(sample) for part in parts for sample in part.samples)
    slots = [(original, number) for original in originals if original.question for number in range(COUNT)]

    with open_authors(path, model, checker, ModelOptions(**model_options), progress) as authors:
        request = partial(writer.write_request, seed, max_new_tokens)
        drafts = authors.write(slots, request, _Checker(authors, max_new_tokens), attempts)
        entries = _entries(parts, drafts, authors)
        write_text(path, as_lines(entries), keep_earlier=True)
    return Reformulation(
        path=path,
        items=len(entries),
        short=sum(len(entry.rewordings) < COUNT for entry in entries),
        accepted=len(drafts.accepted),
        rejected=Counter(str(draft.fault) for draft in drafts.rejected),
        rejection_rate=drafts.rejection_rate,
        errors=Counter(drafts.failed.values()),
    )


@dataclass
class _Checker:
    """The rules first, and then a model for the drafts that pass them."""

    authors: Authors
    max_new_tokens: int
    passed: dict[Original, list[str]] = field(default_factory=dict)

    def __call__(self, drafts: list[Draft[Slot]]) -> list[str | None]:
        faults: list[str | None] = []
        to_check = []
        for draft in drafts:
            original, _ = draft.item
            text, others = writer.read_draft(original, draft.text), self.passed.setdefault(original, [])
            faults.append(rules.fault(original, text, others))
            if faults[-1] is None:
                others.append(text)
                to_check.append((original, text))
        request = partial(writer.check_request, self.max_new_tokens)
        verdicts = map(writer.read_verdict, self.authors.ask_checker(request, to_check))
        return [fault or next(verdicts) for fault in faults]


def _original(sample: Sample) -> Original:
    answer = None if sample.type in ("yes_no", "choice", "multi_choice") else sample.answer
    return Original(split_images(sample.question)[1], sample.choices, answer, sample.type == "yes_no")


def _entries(parts: Sequence[Part], drafts: Drafts[Slot], authors: Authors) -> Collection[Entry]:
    rejected: dict[Original, list[Draft[Slot]]] = {}
    for draft in drafts.rejected:
        rejected.setdefault(draft.item[0], []).append(draft)

    def entry(task: str, sample: Sample) -> Entry:
        original, images = _original(sample), split_images(sample.question)[0]
        slots = [(original, number) for number in range(COUNT)]
        texts = [writer.read_draft(original, drafts.accepted[slot]) for slot in slots if slot in drafts.accepted]
        failed = next((f" A call failed: {drafts.failed[slot]}" for slot in slots if slot in drafts.failed), "")
        return Entry(
            task=task,
            id=sample.id,
            question=sample.question,
            rewordings=[images + text for text in texts],
            choices=list(sample.choices),
            answer=sample.answer,
            note=f"Only {len(texts)} of {COUNT} rewordings were accepted.{failed}" if len(texts) < COUNT else None,
            rejected=[Rejection(text=draft.text, fault=str(draft.fault)) for draft in rejected.get(original, ())],
            writer=authors.writer.name,
            checker=authors.checker.name,
        )

    return on_disk(entry(part.task.name, sample) for part in parts for sample in part.samples)


def _checked_target(path: Path) -> Path:
    if path.exists():
        try:
            RewordingsFile(path)
        except InputError as error:
            raise InputError(f"--out would write over what is not a file of rewordings: {error}") from error
    return path
