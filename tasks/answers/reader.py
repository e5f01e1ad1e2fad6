"""What the rules need from each answer type, and the question as they see it."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property, lru_cache, partial

from recap_eval.tasks.answers.cleaning import HAN, clean, sentences

_WORD = re.compile(rf"[a-z]+|\d+(?:[.,]\d+)*|[{HAN}]")
_stem = lru_cache(maxsize=4096)(partial(re.compile(r"(?<=[a-z]{3})(?:ing|ed|es|e|s|ly)$").sub, ""))
_PLURALS = "people person, men man, women woman, children child, mice mouse, knives knife, shelves shelf"
_SINGULAR = dict(pair.split() for pair in _PLURALS.split(","))
_FUNCTION_WORDS = """
    a an the this that these those it its they their them there here i we you he she his her s t ve
    is are was were be been being do does did has have had can could will would should may might
    of in on at to for from by with as than and or if so then also any some what which who how many much
    therefore thus hence indeed according based given provided shown show shows see seen visible present
    appear appears seem seems image images picture photo figure please answer question find
    的 了 是 在 有 吗 呢 中 图 圖 片 这 這 该 該 个 個 请 請 问 問 多 少 为 為 一 只 隻
"""
_UNINFORMATIVE = frozenset(_FUNCTION_WORDS.split())
_INSTRUCTION = re.compile(
    r"(?i)please |hint:|answer |choices:|options:|select from|yes or no|round |\(unit|\(?[A-Z][.)](?: |$)"
)
_POINTER = re.compile("^(?:根[据據]|如)[^,]{0,6}[图圖表](?:所示)?,")
_IMAGE_MARK = re.compile(r"<(?:image|img|图片)[^<>]{0,80}>")


class Abstention(Exception):
    """The reply is understood, and commits to no answer. The argument is the name of the rule."""


@lru_cache(maxsize=1024)
def content_words(text: str) -> tuple[str, ...]:
    """Roughly stemmed words that carry meaning. A Chinese character counts as a word."""
    words = _WORD.findall(text.lower())
    return tuple(_stem(_SINGULAR.get(word, word)) for word in words if word not in _UNINFORMATIVE)


class Reader(ABC):
    """Reads one type of answer from short, clean text. None means that there is none to read."""

    cue: re.Pattern[str] | None = None
    """Lower-case words that declare an answer of this type alone."""

    def __init__(self, question: str, precision: int | None = None) -> None:
        self._question, self._precision = question, precision

    @cached_property
    def question(self) -> str:
        return _IMAGE_MARK.sub("", clean(self._question[-3000:]))

    @cached_property
    def ask(self) -> str:
        """The sentence of the question that does the asking."""
        parts = [part for part in sentences(self.question) if not _INSTRUCTION.match(part)]
        return _POINTER.sub("", ([part for part in parts if "?" in part] or parts or [""])[-1])

    @cached_property
    def asked(self) -> frozenset[str]:
        return frozenset(content_words(self.ask))

    def relevance(self, sentence: str) -> float:
        """The share of the question's words that a sentence repeats."""
        return len(self.asked.intersection(content_words(sentence))) / max(len(self.asked), 1)

    def digression(self, sentence: str) -> int:
        """How many of a sentence's words are not the question's."""
        return len(set(content_words(sentence)) - self.asked)

    @abstractmethod
    def opening(self, text: str) -> str | None:
        """The answer that `text` begins with, where an answer has been announced."""

    @abstractmethod
    def alone(self, line: str) -> str | None:
        """The answer, if the line is one and no more."""

    @abstractmethod
    def sentence(self, sentence: str) -> str | None:
        """The answer that a sentence asserts."""

    @abstractmethod
    def prose(self, parts: Sequence[str]) -> str | None:
        """The answer of sentences among which none is marked as the conclusion."""

    def leading(self, text: str) -> str | None:
        """The answer that a reply gives first and explains afterwards."""
        first, second, *_ = [*text.split("\n", 2), ""]
        return self._unless_listed(self.alone(first), second)

    def closing(self, line: str, above: str, broken_off: bool) -> str | None:
        """The answer that makes up a reply's last line."""
        return None if above and broken_off else self._unless_listed(self.alone(line), above.rpartition("\n")[2])

    def _unless_listed(self, answer: str | None, neighbour: str) -> str | None:
        """Lines of one candidate each are a list, not an answer."""
        return answer if answer and self.alone(neighbour.strip()) in (None, answer) else None

    def explicit(self, sentence: str) -> str | None:
        """An answer that a closing sentence gives in so many words that it overrides an opening one."""
        return None

    def verdicts(self, text: str) -> str | None:
        """The answer that follows from a verdict on each option."""
        return None
