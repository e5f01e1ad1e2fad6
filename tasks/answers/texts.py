"""Reads free answers: a short text, or a list."""

import re
from collections.abc import Sequence

from recap_eval.tasks.answers import values, wording
from recap_eval.tasks.answers.cleaning import HAN, first_sentence
from recap_eval.tasks.answers.declarations import is_placeholder
from recap_eval.tasks.answers.numbers import NumberReader
from recap_eval.tasks.answers.quantities import quantity
from recap_eval.tasks.answers.reader import Abstention, Reader

_LINK = re.compile(
    r"\b(?:is|are|was|were|be|(?i:it|that)'s|equals|has|had|shows|says|reads)\b(?: (?:called|known as|named))?:? "
    r"|(?:[称稱][为為作]|叫做|[应應]填|等[于於]|(?<![因作认認])[为為]|(?<![但于於])是):?(?=.)|: "
)
_EXPLANATION = re.compile(
    r"^(?:approximately|about|(?:most )?likely|probably|(?:\w+est )?[Ii]n(?= [A-Z\d])) "
    r"|(?:,? (?:because|since|as shown)\b| with \d|, (?:which|as|where|with|not) | [-—] (?:it|this) ).*"
    r"|,(?:因[为為]|它|其|而不是|而非).*|(?<=[a-z]{3})(?:!| \([\d.]+%\))\.?$"
)
_QUOTED = re.compile(r"""(["'])([^"']+?)[.。]?\1(?:[\s.。}]*|,\s*["']\w+["']:.*|,)""")
_BREAKS_OFF = re.compile(r"(?:\b(?:the|an|of|to|by|and|or|is|are)|[(\[{:]| \+)\Z")
_INITIAL = re.compile(r"(?:^| )[A-Z]\.$")
_BRACKETS = re.compile(r"(?<!not )\[([^\[\]]*)\]")
_ENCLOSED = re.compile(r"^\\?[\[({] ?(.*?) ?\\?[\])}]$")
_ITEMS = re.compile(r" ?(?:,? and |[,;、和]) ?")


def _trim(text: str) -> str | None:
    """The answer without its explanation, quotes and full stop, unless it is none at all."""
    if wording.CANNOT_TELL.search(text) or is_placeholder(text) or _BREAKS_OFF.search(text):
        return None
    if quoted := _QUOTED.fullmatch(text):
        return quoted[2]
    return _EXPLANATION.sub("", text).strip().rstrip(".。,; ") or None


def _is_short(text: str) -> bool:
    return len(text.split()) <= 8 and len(re.findall(f"[{HAN}]", text)) <= 16


class TextReader(Reader):
    cue = NumberReader.cue

    def opening(self, text: str) -> str | None:
        sentence = first_sentence(text)
        if _INITIAL.search(sentence) and _is_short(line := text.partition("\n")[0]):
            sentence = line
        answer = _trim(sentence)
        return None if answer is None or (_LINK.search(answer) and self.relevance(answer) >= 0.5) else answer

    def alone(self, line: str) -> str | None:
        is_phrase = _is_short(line) and not _LINK.search(line) and not wording.UNASSERTED.search(line)
        is_formula = not re.search(rf"(?<![\\a-z])[a-z]{{4}}|[{HAN}]", line)
        return _trim(re.sub(r"(?<=[a-z]{3})\. It .*", "", line)) if is_phrase or is_formula else None

    def leading(self, text: str) -> str | None:
        first, _, rest = text.partition("\n")
        stands_out = rest and len(first.split()) <= 3 and not first.startswith("#")
        return super().leading(text) if stands_out and not wording.CANNOT_TELL.search(rest) else None

    def closing(self, line: str, above: str, broken_off: bool) -> str | None:
        stands_out = not above or (above.endswith("\n") and len(line.split()) <= 3 and line[-1] != "!")
        return self.alone(line) if stands_out and not broken_off else None

    def sentence(self, sentence: str) -> str | None:
        sentence = _EXPLANATION.sub("", sentence)
        *before, after = _LINK.split(sentence)
        if not before:
            return None
        # "Lima is the wettest city" repeats the question after the verb, and answers before it.
        subject = re.sub(r"^.*, ", "", before[0])
        inverted = self.relevance(after) >= 0.5 and not self.relevance(subject)
        return _trim(subject if inverted else after)

    def prose(self, parts: Sequence[str]) -> str | None:
        best = max(reversed(parts), key=self.relevance)
        if len(parts) > 1 and self.relevance(best) < 0.5:
            return None
        return self.sentence(best) or (_trim(best) if len(parts) == 1 else None)


def as_list(text: str, precision: int | None = None) -> str:
    """The canonical form of items with or without brackets: `[1, 2.5, red]`."""
    items = [item.strip(" \"'") for item in _ITEMS.split(_ENCLOSED.sub(r"\1", text.strip(" .。")))]
    written = (values.canonical(amount.value, precision) if (amount := quantity(item)) else item for item in items)
    return f"[{', '.join(written)}]"


class ListReader(Reader):
    def opening(self, text: str) -> str | None:
        sentence = first_sentence(text)
        if _BRACKETS.search(sentence):
            return self.sentence(sentence)
        items = _trim(sentence) or ""
        is_list = all(0 < len(item.split()) <= 2 for item in _ITEMS.split(items))
        return as_list(items, self._precision) if is_list else None

    def alone(self, line: str) -> str | None:
        return self.opening(line) if line.startswith("[") or re.fullmatch(r"[-\d.() ]+(?:,[-\d.() ]+)+", line) else None

    def sentence(self, sentence: str) -> str | None:
        if lists := [as_list(items, self._precision) for items in _BRACKETS.findall(sentence)]:
            if len(set(lists)) > 1 and re.search(r"\] ?(?:,|,? ?or|或) ?\[", sentence):
                raise Abstention("hedged")
            return lists[-1]
        run = re.search(r"(?<![\d.])-?\d+(?:\.\d+)?(?:(?:,? and |, |[、和])-?\d+(?:\.\d+)?)+", sentence)
        if run is None and (span := re.search(r"\bfrom (\d{4}) to (\d{4})\b", sentence)):
            return as_list(", ".join(span.groups()), self._precision)
        return as_list(run[0], self._precision) if run else None

    def prose(self, parts: Sequence[str]) -> str | None:
        bracketed = [part for part in parts if _BRACKETS.search(part)]
        closest = sorted(bracketed or parts, key=lambda part: self.relevance(part) >= 0.5)[::-1]
        return next(filter(None, map(self.sentence, closest)), None)
