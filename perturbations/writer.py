"""What the writer of rewordings and its checker are asked, and how their replies are read."""

import re
from collections.abc import Sequence

from recap_eval.files import digest
from recap_eval.models.drafts import Draft
from recap_eval.perturbations.rules import Original
from recap_eval.tasks.answers.cleaning import split_reasoning
from recap_eval.types import Decoding, Reply, Request

Slot = tuple[Original, int]
"""A question, and which of its rewordings is meant, from 0."""

TEMPERATURE = 0.7
STYLES = (
    "Use other words where they mean exactly the same.",
    "Change the structure of the sentence.",
    "Make it more formal.",
    "Make it sound like everyday speech.",
    "Begin it with different words.",
)
WRITE = """\
Reword the question below so that it asks exactly the same thing. It may be about a picture that you cannot see.
Keep its language, and every number, name, formula, quotation, option, negation and mark such as <image 1>.
Add no fact or hint, and do not answer it.

Question: {question}

{style}{retry} Reply with the reworded question only."""
RETRY = " An earlier attempt was rejected because {fault}."
CHECK = """\
Compare two wordings of a test question. It may be about a picture that you cannot see. Do not answer it.

Original: {question}{options}

Rewording: {text}

Reply with one word:
SAME if both have the same right answer, whatever the picture shows, and the rewording is as clear.
DIFFERENT if the right answer could differ, or the rewording adds or drops a fact or a hint.
AMBIGUOUS if the rewording can be read in a way that the original cannot."""
FAULTS = {"same": None, "different": "the checker finds another meaning", "ambiguous": "the checker finds it ambiguous"}

_LABEL = re.compile(
    r"^\**(?:(?:reworded|rephrased) question|question|rewording|改写|问题)\**\s*[:：]\**\s*", re.IGNORECASE
)
_QUOTED = re.compile(r'["“]([^"“”]*)["”]')
_VERDICT = re.compile(rf"^\W*(?:(?:verdict|answer)\W+)?({'|'.join(FAULTS)})\**(?:[.:,]| -|\W*$)", re.I | re.M)


def write_request(seed: int, max_new_tokens: int, slot: Slot, earlier: Sequence[Draft[Slot]]) -> Request:
    """The writer sees neither the image nor the answer, so it cannot give either away."""
    original, number = slot
    retry = RETRY.format(fault=earlier[-1].fault) if earlier else ""
    own_seed = int(digest(seed, original.question, number, len(earlier))[:7], 16)
    text = WRITE.format(question=original.question, style=STYLES[number], retry=retry)
    return Request((text,), Decoding(max_new_tokens=max_new_tokens, temperature=TEMPERATURE, seed=own_seed))


def read_draft(original: Original, text: str) -> str:
    """The rewording, without the thinking, label or quotation marks that a model puts around it."""
    text = _LABEL.sub("", split_reasoning(text)[0].strip())
    quoted = _QUOTED.fullmatch(text)
    return (quoted[1] if quoted and not _QUOTED.fullmatch(original.question) else text).strip()


def check_request(max_new_tokens: int, original: Original, text: str) -> Request:
    options = f"\nOptions for both: {' | '.join(original.choices)}" if original.choices else ""
    prompt = CHECK.format(question=original.question, options=options, text=text)
    return Request((prompt,), Decoding(max_new_tokens=max_new_tokens))


def read_verdict(reply: Reply) -> str | None:
    """The checker's objection, or None. Only a clear SAME accepts a rewording."""
    verdicts = {word.lower() for word in _VERDICT.findall(split_reasoning(reply.text)[0].strip())}
    return FAULTS[verdicts.pop()] if len(verdicts) == 1 and not reply.cut_off else "the checker gives no clear verdict"
