"""The rule grader, for evaluation and for the trainer's reward."""

import re
from collections.abc import Sequence
from dataclasses import replace

from recap_eval.tasks.answers import Extraction, extract_answer
from recap_eval.tasks.answers.cleaning import split_reasoning
from recap_eval.tasks.answers.equality import is_formula, is_right, plain
from recap_eval.tasks.answers.quantities import quantity
from recap_eval.types import Grade, Reply, Sample, Status

RULES_VERSION = 2
"""Raised when the rules read replies differently, so that their scores are not ranked with earlier ones."""

_LETTERS = re.compile(r"[A-J](?:(?: ?[,、] ?| and )[A-J])*")
_LABEL = re.compile(r"[Aa]nswer:|答案[:：]")
_LONGEST_KEY = 2000
_YES_NO = {"yes": "yes", "no": "no", "是": "yes", "否": "no"}


def grade(sample: Sample, reply: Reply) -> Grade:
    """Grade the one answer that a reply commits to. A reply without one is wrong, and never a guess."""
    found = _extract(sample, reply)
    if sample.type == "text" and (narrower := _narrowed(sample, found.answer)):
        again = _extract(narrower, reply)
        if again.answer is not None or again.rule != "no-answer":
            sample, found = narrower, again

    correct = None
    if sample.answer is not None:
        golds = (sample.answer, *sample.alternatives)
        correct = found.answer is not None and any(is_right(found.answer, gold, sample) for gold in golds)
        if not correct and sample.type == "text" and (copied := _verbatim(reply, golds)):
            found, correct = Extraction(copied, "verbatim"), True

    status: Status = "answered"
    if found.answer is None:
        status = "truncated" if reply.cut_off or found.rule == "unfinished" else "unanswered"
    return Grade(status=status, answer=found.answer, correct=correct, decided_by="rule", rule=found.rule)


def _verbatim(reply: Reply, golds: Sequence[str]) -> str | None:
    """A key such as "Unknown" or "It is raining" reads like no answer, or a shorter one. Its exact copy is right."""
    text, still_reasoning = split_reasoning(reply.text)
    if still_reasoning or reply.cut_off:
        return None
    written = plain(_LABEL.split(text)[-1][:_LONGEST_KEY]).casefold().rstrip(".。")
    return next((gold for gold in golds if written and plain(gold).casefold().rstrip(".。") == written), None)


def _extract(sample: Sample, reply: Reply) -> Extraction:
    return extract_answer(
        reply.text,
        sample.type,
        question=sample.question,
        choices=sample.choices,
        precision=sample.precision,
        cut_off=reply.cut_off,
    )


def _narrowed(sample: Sample, answer: str | None) -> Sample | None:
    """An open item as the stricter type that its key has the form of, so that prose can be read for it.

    Only the key's form is used, never its value.
    """
    if sample.answer is None:
        return None
    golds = [plain(gold) for gold in (sample.answer, *sample.alternatives)]
    if all(_LETTERS.fullmatch(gold) for gold in golds):
        return replace(sample, type="multi_choice")
    if len(golds) == 1 and golds[0].lower() in _YES_NO:
        return replace(sample, type="yes_no", answer=_YES_NO[golds[0].lower()])
    is_exact = answer is not None and (quantity(answer) or (is_formula(answer) and " or " not in answer))
    if not is_exact and all(quantity(gold) for gold in golds):
        return replace(sample, type="float")
    return None
