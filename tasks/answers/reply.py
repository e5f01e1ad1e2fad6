"""A cleaned reply, with the views of it that the rules share. Each is made only when a rule asks."""

import re
from dataclasses import dataclass
from functools import cached_property

from recap_eval.tasks.answers import wording
from recap_eval.tasks.answers.cleaning import in_bold, sentences, unboxed
from recap_eval.tasks.answers.reader import Abstention, Reader

_PROSE = 1200  # an undeclared answer is looked for within this many characters of either end of a reply
_FIRST_SENTENCES, _LAST_SENTENCES = 6, 8
_SHORT_SENTENCE = 12  # words
_LISTED = re.compile(r"^[-•| ]*(?:Option )?\(?([A-J])(?:[.):]| \||项).*(?:\n +.*)*", re.M)
_CLOSE = 0.75  # the share of the question's words that a sentence needs to count as restating it


@dataclass
class CleanReply:
    marked: str
    """The whole text, with its boxes marked."""
    reader: Reader
    cut_off: bool
    raw: str = ""
    """The text before it was cleaned."""

    @cached_property
    def text(self) -> str:
        """The text without box marks and, if it is long, without its middle."""
        text = unboxed(self.marked).strip()
        if len(text) <= 2 * _PROSE:
            return text
        head, tail = text[:_PROSE], text[-_PROSE:]
        *whole, broken = sentences(head) or [""]
        return "\n".join([head.rstrip().removesuffix(broken) if whole else "", *sentences(tail)[1:]]).strip()

    @cached_property
    def prose(self) -> str:
        """The text without a walk through the options. A last line that goes back to one of them stays."""
        letters = _LISTED.findall(self.text)
        return _LISTED.sub("…", self.text, len(letters) - (letters[-1] <= letters[-2])) if letters[2:] else self.text

    @cached_property
    def sentences(self) -> list[str]:
        parts = [part for part in sentences(self.prose) if part != "…" and not wording.COURTESY.match(part)]
        del parts[_FIRST_SENTENCES:-_LAST_SENTENCES]
        return parts

    @cached_property
    def assertions(self) -> list[str]:
        return [part for part in self.sentences if not wording.UNASSERTED.search(part)]

    @cached_property
    def bold(self) -> set[str]:
        return in_bold(self.raw) if len(self.raw) <= _PROSE else set()

    @cached_property
    def broken_off(self) -> bool:
        """Saved replies carry no finish reason, so the text has to show it."""
        end = self.marked[-80:]
        if self.cut_off or wording.FINISHED.search(end) or not self.sentences:
            return self.cut_off
        if wording.DANGLES.search(end):
            return True
        # Prose that stops without a full stop is finished only if its last words are its answer.
        last = self.sentences[-1]
        is_prose = len(self.sentences) > 1 or len(last.split()) > _SHORT_SENTENCE
        try:
            return is_prose and self.text.endswith(last) and not self._is_ending(last)
        except Abstention:
            return False

    def _is_ending(self, sentence: str) -> bool:
        sums_up = wording.CONCLUDES.match(sentence) or wording.ENDS_ON_RESULT.search(sentence)
        is_pertinent = (sums_up or self.reader.relevance(sentence) >= 0.6) and sentence in self.assertions
        return bool(self.reader.alone(sentence) or (is_pertinent and self.reader.sentence(sentence)))

    def is_plain(self, sentence: str) -> bool:
        """Whether a sentence says hardly more than the question and an answer."""
        is_short = self.reader.digression(sentence) <= min(len(self.reader.asked), 2)
        is_close = is_short and self.reader.relevance(sentence) >= _CLOSE
        return is_close and sentence in self.assertions and not wording.WORKS_OUT.search(sentence)

    @cached_property
    def plain_opening(self) -> str:
        """The first sentence that takes up the question, if it is plain and more follows."""
        first = next((part for part in self.sentences[:-1][:3] if self.reader.relevance(part) >= _CLOSE), "")
        return first if self.is_plain(first) else ""
