"""The ordered rules. The first that finds an answer, or finds that there is none, decides."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

from recap_eval.tasks.answers import declarations, wording
from recap_eval.tasks.answers.choices import ChoiceReader
from recap_eval.tasks.answers.cleaning import clean, first_sentence, sentences, split_reasoning
from recap_eval.tasks.answers.numbers import NumberReader
from recap_eval.tasks.answers.reader import Abstention, Reader
from recap_eval.tasks.answers.reply import CleanReply
from recap_eval.tasks.answers.texts import ListReader, TextReader
from recap_eval.tasks.answers.yes_no import YesNoReader
from recap_eval.types import AnswerType

_READERS: dict[str, type[Reader]] = {"yes_no": YesNoReader, "list": ListReader, "text": TextReader}


@dataclass(frozen=True)
class Extraction:
    answer: str | None
    """What the reply commits to: `yes`, `no`, letters in order, plain digits, `[1, 2]` or a text."""
    rule: str
    """The rule that decided, also when there is no answer."""


def extract_answer(
    response: str,
    type: AnswerType,
    *,
    question: str = "",
    choices: Sequence[str] | None = None,
    precision: int | None = None,
    cut_off: bool = False,
) -> Extraction:
    """Read the answer that a reply commits to, or abstain. The right answer plays no part.

    `question` lets it read prose that restates the question, `precision` is the number of decimal places
    to round to, and `cut_off` says that generation was stopped before the reply's end.
    """
    if type in ("choice", "multi_choice"):
        reader: Reader = ChoiceReader(question, choices or (), several=type == "multi_choice")
    elif type in get_args(AnswerType):
        reader = _READERS.get(type, NumberReader)(question, precision)
    else:
        raise ValueError(f"unknown answer type: {type!r}")
    visible, still_reasoning = split_reasoning(response)
    text, cut_off = clean(visible), cut_off or still_reasoning
    if not text:
        return Extraction(None, "unfinished" if cut_off else "empty")
    tagged, closed = declarations.last_tag(text)
    reply = CleanReply(declarations.tidy(tagged or text), reader, cut_off and not closed, tagged or visible)
    found = _apply_rules(reply)
    return Extraction(found.answer, "tagged") if tagged and found.answer else found


def _apply_rules(reply: CleanReply) -> Extraction:
    rules = (_declared, _bare, _leading, _unfinished, _cannot_tell, _verdicts, _concluded, _stated)
    try:
        return next(filter(None, (rule(reply) for rule in rules)), Extraction(None, "no-answer"))
    except Abstention as abstention:
        return Extraction(None, str(abstention))


def _found(answer: str | None, rule: str) -> Extraction | None:
    return Extraction(answer, rule) if answer else None


def _declared(reply: CleanReply) -> Extraction | None:
    """The last box, label or phrase that announces an answer."""
    for declaration in declarations.latest_first(reply.marked, reply.reader.cue):
        if answer := _announced(declaration, reply):
            found = Extraction(answer, "boxed" if declaration.kind == "box" else "declared")
            return _reconsidered(reply, found, declaration.start, firm=declaration.kind != "phrase")
    return None


def _announced(declaration: declarations.Declaration, reply: CleanReply) -> str | None:
    _, kind, text = declaration
    if answer := reply.reader.opening(text):
        return answer
    sentence = first_sentence(text)
    if kind != "box" and sentence == text and reply.marked.endswith(text) and reply.broken_off:
        return None
    if wording.CANNOT_TELL.match(sentence.lstrip("(")):
        raise Abstention("unfinished" if reply.cut_off else "cannot-tell")
    # A label may stand before a whole solution, whose first sentence is then no answer.
    if (kind == "label" and len(sentences(text)) > 1) or wording.CANNOT_TELL.search(sentence):
        return None
    answer = reply.reader.sentence(sentence)
    # An answer of the wrong kind, as in "Answer: no solution", is not made up for from the working.
    is_final = kind == "box" or (kind == "label" and len(text) > 1 and len(text.split()) <= 4)
    if answer is None and (is_final or wording.NO_OPTION.match(sentence)):
        raise Abstention("no-answer")
    return answer


def _reconsidered(reply: CleanReply, found: Extraction, position: int, firm: bool = False) -> Extraction:
    """An answer stands unless the reply goes on to doubt it, and then ends elsewhere or nowhere."""
    after = reply.marked[position:]
    doubt = wording.DOUBTS.search(after)
    turn = doubt or (None if firm else wording.TURNS.search(after))
    if turn is None:
        return found
    rest = CleanReply(after[turn.start() :], reply.reader, reply.cut_off)
    rejection = re.search(rf"(?<!\w){re.escape(found.answer or '')} is (?:wrong|incorrect)", rest.text)
    retraction = doubt and (rejection or wording.RETRACTS.search(rest.text))
    retracted = retraction and not wording.TRIES_OUT.search(rest.text, 0, retraction.start())
    confirmed = not retracted and wording.CONFIRMS.search(" ".join(rest.sentences[-2:]))
    if rest.broken_off:
        return found if not doubt or confirmed or (firm and not retracted) else Extraction(None, "unfinished")
    for back, sentence in enumerate(reversed(rest.assertions[-3:])):
        is_last = back == 0 and not confirmed  # the "Yes." of a check that passed is no new answer
        *slip, mended = wording.CORRECTS.split(sentence)
        # A bare word may be the reply to a passing question.
        is_own = is_last and (doubt or slip) and not "".join(rest.sentences[-2:-1]).endswith("?")
        answer = (rest.reader.leading if slip else rest.reader.alone)(mended) if is_own else None
        sums_up = wording.REVISES.search(sentence) or (not firm and wording.CONCLUDES.search(sentence))
        if not answer and not doubt:
            answer = rest.reader.explicit(sentence) if is_last and sums_up else None
        elif not answer and (retracted or rest.is_plain(sentence) or (is_last and sums_up)):
            answer = rest.reader.sentence(sentence)
        if answer:
            return found if answer == found.answer else Extraction(answer, "corrected")
    return Extraction(None, "retracted") if retracted else found


def _bare(reply: CleanReply) -> Extraction | None:
    """The reply, or its last line, is an answer and nothing else."""
    above, _, line = reply.prose.rpartition("\n")
    if line.startswith("- ") and "\n- " in above:
        return None
    return _found(reply.reader.closing(line.strip(), above, reply.cut_off or bool(above and reply.broken_off)), "bare")


def _leading(reply: CleanReply) -> Extraction | None:
    """The reply opens with its answer, and explains it afterwards."""
    preamble = wording.PREAMBLE.match(reply.text)
    start = preamble.end() if preamble and not reply.broken_off else 0
    answer = reply.reader.leading(reply.text[start:])
    return _reconsidered(reply, Extraction(answer, "leading"), start + 1) if answer else None


def _unfinished(reply: CleanReply) -> Extraction | None:
    """A reply that breaks off has answered only if it opened by doing nothing else."""
    if not reply.broken_off:
        return None
    if answer := reply.reader.sentence(reply.plain_opening):
        return _reconsidered(reply, Extraction(answer, "stated"), 1)
    return Extraction(None, "unfinished")


def _cannot_tell(reply: CleanReply) -> Extraction | None:
    """The reply says that it cannot tell, and does not go on to answer all the same."""
    text = "\n".join(reply.sentences)
    *_, refusal = [None, *wording.CANNOT_TELL.finditer(text)]
    if refusal is None:
        return None
    if answer := reply.reader.opening(refusal[0]):  # an option may read "cannot be determined"
        return Extraction(answer, "stated")
    for sentence in reversed(re.split(r"\n|(?=\bbut\b|但)", text[refusal.end() :])[1:][-4:]):
        ventures = wording.CONCLUDES.search(sentence) or wording.VENTURES.search(sentence) or reply.is_plain(sentence)
        if ventures and not wording.UNASSERTED.search(sentence) and (answer := reply.reader.sentence(sentence)):
            return Extraction(answer, "concluded")
    # A caveat does not take back the plain answer before it.
    answer = reply.reader.sentence(reply.plain_opening) if reply.plain_opening in text[: refusal.start()] else None
    return _found(answer, "stated") or Extraction(None, "cannot-tell")


def _verdicts(reply: CleanReply) -> Extraction | None:
    """The reply goes through the options and calls each right or wrong."""
    return _found(reply.reader.verdicts(reply.text), "verdicts")


def _concluded(reply: CleanReply) -> Extraction | None:
    """The last sentence with "therefore" or the like, unless the working goes on after it."""
    reader = reply.reader
    for sentence in reversed(reply.assertions[-4:]):
        *premise, conclusion = wording.CONCLUDES.split(sentence)
        # In "Graph 1 curves, so it speeds up", what is concluded is no answer, and a later sentence may have one.
        concludes = premise and (sentence == reply.assertions[-1] or reader.sentence(conclusion.strip(" ,")))
        if concludes and (answer := reader.sentence(sentence)):
            if _is_overtaken(reply, sentence):
                return None
            # After a plain answer, a conclusion about something else is only an aside.
            opening = reply.plain_opening
            is_aside = reader.digression(sentence) > 2 and reader.relevance(sentence) < reader.relevance(opening)
            return _found(reader.sentence(opening) if is_aside else None, "stated") or Extraction(answer, "concluded")
        if "=" in sentence:
            break
    return None


def _is_overtaken(reply: CleanReply, conclusion: str) -> bool:
    """Whether a conclusion was only a step: the last sentence revises it, or answers the question outright."""
    last, reader = reply.assertions[-1], reply.reader
    if last == conclusion or wording.CONFIRMS.search(last):
        return False
    if (wording.REVISES.search(last) or reader.relevance(last) >= 0.5) and reader.explicit(last):
        return True
    is_step = reader.digression(conclusion) > 2 and reader.relevance(conclusion) < reader.relevance(last)
    return bool(is_step and reader.digression(last) <= 4 and re.search(r"\b(?:is|are|has|have) \d", last))


def _stated(reply: CleanReply) -> Extraction | None:
    """Plain prose gives the answer, after taking back whatever it takes back."""
    parts = reply.assertions
    start = max((place for place, part in enumerate(parts[:-1], 1) if wording.RETRACTS.search(part)), default=0)
    try:
        answer = reply.reader.prose(parts[start:]) if parts else None
    except Abstention:
        if not (answer := _stressed(reply, parts[start:])):
            raise
    return _found(answer or _stressed(reply, parts[start:]), "stated")


def _stressed(reply: CleanReply, parts: Sequence[str]) -> str | None:
    """Where prose leaves it open, the only words in bold decide, if their own sentence gives them as its answer."""
    if len(reply.bold) != 1 or not (answer := reply.reader.alone(bold := min(reply.bold))):
        return None
    return answer if any(bold in part and reply.reader.sentence(part) == answer for part in parts) else None
