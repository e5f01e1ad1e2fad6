"""From replies to records and results."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from recap_eval.files import digest
from recap_eval.models.store import ReplyStore
from recap_eval.runs.plan import Part
from recap_eval.runs.results import Counts, Record, Result
from recap_eval.runs.runner import Outcome
from recap_eval.runs.tracing import rap_metric
from recap_eval.spool import Spooled
from recap_eval.tasks.base import Task
from recap_eval.tasks.grading import RULES_VERSION
from recap_eval.types import Grade, Graded, Reply, Sample

if TYPE_CHECKING:
    from recap_eval.judges.judge import Judge


class Sheet(NamedTuple):
    """One model's replies to one task under one condition."""

    model: str
    part: Part
    condition: str
    outcomes: Mapping[str, Outcome]
    """By sample id. A sample without one is missing."""
    protocol: dict[str, Any]
    """How the replies were asked for."""

    @property
    def replied(self) -> list[Sample]:
        return [sample for sample in self.part.samples if sample.id in self.outcomes]


class Mark(NamedTuple):
    """What a result needs of a reply."""

    sample: Sample
    grade: Grade
    pixels: tuple[str, ...]
    traced: bool


def score_sheets(
    sheets: Sequence[Sheet], judge: "Judge | None", store: ReplyStore, progress: bool
) -> tuple[list[Result], Iterator[Record]]:
    """Grade by rule and then, if there is one, by the judge, whose verdicts go in `store`.

    All grading is done on return. The records are made as they are read.
    """
    results, kept = [], Spooled[int, list[Grade]]()
    with closing(judge) if judge else nullcontext():
        for number, sheet in enumerate(sheets):
            marks = list(_marks(sheet))
            if judge:
                grades = judge.regrade(sheet.part.task, for_judge(sheet, marks), store, progress=progress)
                marks = [mark._replace(grade=grade) for mark, grade in zip(marks, grades, strict=True)]
            results.append(_result(sheet, marks, judge))
            kept[number] = [mark.grade for mark in marks]
    records = (
        _record(sheet, sample, grade)
        for sheet, grades in zip(sheets, kept.values(), strict=True)
        for sample, grade in zip(sheet.replied, grades, strict=True)
    )
    return results, records


def rule_grade(task: Task, sample: Sample, reply: Reply) -> Grade:
    return task.grade(sample, reply) if reply.error is None else Grade(status="error")


def for_judge(sheet: Sheet, marks: Sequence[Mark] = ()) -> list[tuple[Sample, Reply, Grade]]:
    """The replies come without their tokens, which are most of their size and no judge reads."""
    return [
        (mark.sample, replace(sheet.outcomes[mark.sample.id].reply, token_ids=(), trace=None), mark.grade)
        for mark in marks or _marks(sheet)
    ]


def _marks(sheet: Sheet) -> Iterator[Mark]:
    for sample in sheet.replied:
        reply, pixels, grade = sheet.outcomes[sample.id]
        yield Mark(sample, grade or rule_grade(sheet.part.task, sample, reply), pixels, bool(reply.trace))


def outcome_of(record: Record) -> Outcome:
    """The reply that a record was made from."""
    reply = Reply(
        record.response,
        record.finish_reason or "stop",
        record.error,
        record.prompt,
        record.prompt_tokens,
        record.reply_tokens,
        tuple(record.likelihoods),
        record.backend,
        tuple(record.token_ids),
        record.trace,
    )
    return Outcome(reply, tuple(record.pixels))


def _result(sheet: Sheet, marks: list[Mark], judge: "Judge | None") -> Result:
    task, graded = sheet.part.task, [Graded(mark.sample, mark.grade) for mark in marks]
    statuses = Counter(grade.status for _, grade in graded)
    counts = Counts(
        items=len(graded),
        unanswered=statuses["unanswered"],
        truncated=statuses["truncated"],
        unjudged=statuses["unjudged"],
        errors=statuses["error"],
        missing=len(sheet.part.samples) - len(graded),
    )
    decided = [item for item in graded if item.grade.correct is not None]
    by_id = sorted((mark for mark in marks if mark.grade.correct is not None), key=lambda mark: mark.sample.id)
    # A sheet that is graded again brings the protocol of its earlier grading.
    protocol = {name: value for name, value in sheet.protocol.items() if name not in ("judge", "pixels")}
    protocol |= {"task_version": task.version} | (judge.protocol(task) if judge else {})
    if not task.needs_likelihoods:
        protocol["rules_version"] = RULES_VERSION
    if any(pixels := [mark.pixels for mark in by_id]):
        protocol["pixels"] = digest(pixels)
    right = (mark.sample for mark in marks if mark.traced and mark.grade.correct)
    rap = rap_metric((sheet.outcomes[each.id].reply.trace, True, each.cluster) for each in right)
    return Result(
        model=sheet.model,
        task=task.name,
        condition=sheet.condition,
        counts=counts,
        metrics=task.score(graded) | (judge.metrics(task, decided) if judge and decided else {}) | rap,
        headline=task.headline,
        partial=bool(counts.missing or counts.errors or counts.unjudged),
        synthetic=task.synthetic,
        item_set=digest([(sample.id, sample.question, sample.choices, sample.answer) for sample, *_ in by_id]),
        protocol=protocol,
    )


def _record(sheet: Sheet, sample: Sample, grade: Grade) -> Record:
    reply, pixels, _ = sheet.outcomes[sample.id]
    return Record(
        model=sheet.model,
        task=sheet.part.task.name,
        condition=sheet.condition,
        id=sample.id,
        response=reply.text,
        answer=grade.answer,
        correct=grade.correct,
        status=grade.status,
        decided_by=grade.decided_by,
        rule=grade.rule,
        question=sample.question,
        gold=sample.answer,
        group=sample.cluster,
        prompt=reply.prompt,
        pixels=list(pixels),
        finish_reason=reply.finish_reason if reply.error is None else None,
        prompt_tokens=reply.prompt_tokens,
        reply_tokens=reply.reply_tokens,
        likelihoods=list(reply.likelihoods),
        error=reply.error,
        backend=dict(reply.details),
        details=dict(grade.details),
        token_ids=list(reply.token_ids),
        trace=reply.trace,
    )
