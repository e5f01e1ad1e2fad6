"""Finds where a reply announces its answer: in tags, in a box, after a label or after a phrase."""

import re
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import Literal, NamedTuple

from recap_eval.tasks.answers import wording
from recap_eval.tasks.answers.cleaning import BOX_CLOSE, BOX_OPEN, first_sentence, unboxed
from recap_eval.tasks.answers.wording import any_of, either

_SPAN = 1000  # how far an answer may reach from its announcement
_MOST = 20  # how many announcements of a kind are tried, from the end

_TAG_NAME = "(?:answer|final_answer|final|conclusion|solution|答案)"
_TAG, _TAG_END = re.compile(f"<{_TAG_NAME}>", re.I), re.compile(f"</{_TAG_NAME}>", re.I)

# Matched against lower-case text. A leading literal lets the search skip ahead quickly.
_CUES = (
    re.compile(
        r"""
        answer (?:s|\(s\))? (?:[ ](?:to|for)[ ](?:the|this|your)[ ](?:question|problem|puzzle|task)
            (?:[ ]"[^"\n]{1,200}")?)?
        (?: (?P<label> (?:[ ]?\([^()\n]{2,30}\))? ["']?[ ]{0,3}(?:[:=→—]|-[ ])
                     | (?:(?<=final[ ]answer)|(?<=\#[ ]answer)|(?<=\nanswer))[ ]{0,3}\n )
          | (?<=my[ ]answer)[ ]to(?![ ]th|[ ]your)\b | 's(?=[ ])
          | (?:[ ]here|,?[ ](?:then|therefore|rounded[^,.\n]{0,30}?),?)?[ ]
            (?:is|are|remains|becomes|(?:should|would|must|will|(?:seems|appears|has)[ ]to)[ ](?:\w+[ ])?be)\b )
        """,
        re.X,
    ),
    re.compile(r" with (?<=(?:going|stick|cking) with )(?=\W*(?:[a-j]|yes|no|[\d.]+)\b(?! [a-z])|option)"),
    re.compile(
        r"答(?:案(?:选项)?[\]\"]?[ ]?(?:(?P<label>:|(?<=\])|\n)|(?:[应應][该該当]?|就)?[是为為选選]|(?=[a-j]))|:)"
    ),
)
_NEAR = r"[^,.;:\n]{0,40}"
_NOT_ASSERTED = any_of(
    either(
        r"\b(?:if|whether|unless|suppose|assum(?:e|ing)|maybe|perhaps)\b" + _NEAR,
        r"(?:thought|initially|at first|not sure|(?:might|going to|people|not|n't) (?:think|say|guess))\b" + _NEAR,
        r"\b(?:wrong|incorrect|(?:an)?other|possible|previous|earlier|initial|original|tempting|first|example) ",
        r"\b(?:common|naive|least|second|next)[ -](?:most )?",
        r"(?:如果|假设|假如|若|也许|或许|以为)[^,。;\n]{0,10}|错误?的?|不",
    )
    + r"\Z"
)
_EXAMPLE = re.compile(r"""(?:\be\.g\.|for (?:instance|example)|format|例如|格式)[,:]? ?["']?\Z""")
_CONDITION = re.compile(r"(?:\b(?:if|otherwise|in which case)\b|如果|假如|若|否则)(?:[^.。\n]|\.\d)*\Z")
_ONLY_SUPPOSED = re.compile(r"^.{0,30}\?\W*$|^.{0,10}[吗嗎]|\bonly (?:if|when)\b")
_PLACEHOLDER = any_of(
    r"""[\s.…_?"'()\[\]{}]*+\Z|(?:\.\.\.|…)\"""",
    r"<[^<>\d]{2,40}>|[\[({](?:letter|answer|number|option|value|你的答案|答案)[\])}]\W*\Z",
    r"[\[({]?(?:(?:your|insert|final) (?:\w+ )?(?:answer|choice)|letter|answer)(?: here)?\W*\Z",
    r"the letters? of|an? (?:integer|number|list)(?:\W*\Z|,| in| round)|正确选项的字母",
)
_BOX = re.compile(BOX_OPEN)
_ADJACENT_BOXES = re.compile(rf"{BOX_CLOSE}( {{0,3}}(?:,|,? ?(?:or|and)|或者?|和|、)? {{0,3}}){BOX_OPEN}")
_LEAD = re.compile(r"^(?:[ :]*\n\s*[-•*>] )?[\s:]*(?:(?:\.\.\.|…) +)?")
_ECHOED_TAG = re.compile(r" (?:tags?|and)\b")
_NUMBERED_STEP = re.compile(r"[ :]*\n[\s#]*(?:1[.)] +[A-Za-z]|Step 1)")
_ECHOED_OPTIONS = re.compile(r"[OC](?:ptions|hoices): \(?A[.)] (?:[^.\n]|(?<=[A-J\d])\.){1,400}")
_ANSWERED = re.compile(r"(?i)answer(?::| is)|####|答案|\A(?:[a-j]|yes|no|[\d.]+)\.?\n")
_NEXT_QUESTION = re.compile(r"\n(?:Question|Q|Problem|User|Human|问题) ?:")


class Declaration(NamedTuple):
    start: int
    """Where the announced text begins."""
    kind: Literal["box", "label", "phrase"]
    """A label is like "Answer:", and a phrase like "the answer is"."""
    text: str


def last_tag(text: str) -> tuple[str, bool]:
    """The content of the last answer tag that is no echo of the format, and whether the tag is closed."""
    for part in reversed(_TAG.split(text)[1:][-_MOST:]):
        content, *after = _TAG_END.split(part, maxsplit=1)
        if after and wording.RETRACTS.search(after[0], 0, _SPAN):
            break
        if not is_placeholder(content.strip()) and (after or not _ECHOED_TAG.match(content)):
            return content.strip(), bool(after)
    return "", False


def is_placeholder(text: str) -> bool:
    return bool(_PLACEHOLDER.match(text[:_SPAN].partition("\n")[0]))


def tidy(text: str) -> str:
    """Drops empty tags, echoed options and a run-on, and joins boxes that stand side by side."""
    text = _ECHOED_OPTIONS.sub("", _TAG_END.sub("", _TAG.sub("", text)))
    # A base model may go on to invent the next question, and answer that too.
    for run_on in islice(_NEXT_QUESTION.finditer(text), 2):
        if _ANSWERED.search(text, 0, run_on.start()):
            text = text[: run_on.start()]
            break
    return _ADJACENT_BOXES.sub(lambda found: found[1] if found[1].strip() else ", ", text).strip()


def _is_supposed(cue: re.Match[str], declaration: Declaration, is_only: bool) -> bool:
    """Whether the answer is only an example, tried out, recalled or given for another case."""
    if (is_example := _EXAMPLE.search(cue.string, max(cue.start() - 20, 0), cue.start())) or declaration.kind == "box":
        return bool(is_example and not is_only)
    if _NOT_ASSERTED.search(cue.string, max(cue.start() - 60, 0), cue.start()) and not cue[0].startswith("\n"):
        return True
    # "If we round it, the answer is 5" is an answer, unless it is one of several.
    condition = _CONDITION.search(cue.string, max(cue.start() - 250, 0), cue.end())
    is_other_case = condition and (not is_only or re.search(r"\b(?:were|had|would)\b", condition[0]))
    is_doubtful = is_other_case or _ONLY_SUPPOSED.search(first_sentence(declaration.text))
    return declaration.kind == "phrase" and bool(is_doubtful)


def latest_first(text: str, own_cue: re.Pattern[str] | None) -> Iterator[Declaration]:
    """The last declarations, without those that are only supposed or that echo the format."""
    lowered = text.lower()
    cues = (*_CUES, _BOX, *([own_cue] if own_cue else []))
    matches = [found for cue in cues for found in deque(cue.finditer(lowered), _MOST)]
    for found in sorted(matches, key=re.Match.end, reverse=True):
        start = found.end()
        span = text[start : start + _SPAN]
        if found[0] == BOX_OPEN:
            declaration = Declaration(start, "box", span.partition(BOX_CLOSE)[0].strip())
        elif _NUMBERED_STEP.match(span):
            continue
        else:
            declaration = Declaration(start, "label" if found.lastgroup else "phrase", _LEAD.sub("", unboxed(span)))
        if not _is_supposed(found, declaration, len(matches) == 1) and not is_placeholder(declaration.text):
            yield declaration
