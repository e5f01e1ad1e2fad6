"""Tells yes from no where a reply repeats the question as a statement, affirmed or denied."""

import re
from collections.abc import Sequence

from recap_eval.tasks.answers.reader import content_words
from recap_eval.tasks.answers.wording import NEGATION, PREMISE, any_of

_AUXILIARY = "is|are|was|were|do|does|did|has|have|had|can|could|will|would|should|whether"
_ASKING = re.compile(rf"(?:^|[,:] ?(?:then )?)(?:{_AUXILIARY})(?:n't)? ", re.I)
_OPEN_QUESTION = re.compile(r"(?:^|, )(?:which|what|who|where|how)\b", re.I)
_ASKING_CHINESE = re.compile(r"是否|能否|(.)[不没沒]\1|^判[断斷]:")
_EMPHASIS = re.compile(r"\b(?:indeed|(?:does|do|did) (?!not\b|you\b)[a-z]{3,})\b|[确確][实實]", re.I)
_CLAUSE = any_of(
    r"[;—] ?|,(?!\d) ?",
    r" (?:but|because|(?:al)?though|so(?= they| it)|while|whereas|which|who|since)",
    r" and (?=(?:\w+ )?(?:is|are|does|do|has|not)(?:n't)?\b)",
)
_STRESS = re.compile(r"\b(?:indeed|actually|in fact|in reality)\b|其实|实际上")
_NO_SUBJECT = re.compile(r"(?i)\b(?:it|they|both)\b|^(?:not|the same)\b")
# How a thing only looks, or would have to be.
_UNREAL = any_of(
    r"\b(?:mak|caus)(?:es?|ing) [^,]{0,60}?\b(?:appear|look|seem)\b[^,]*",
    r"^[^,]*\b(?:(?:may|might) (?:appear|look|seem)|(?:appear|look|seem)s? (?:as if|[^,]*at first))[^,]*,",
    r"^[^,]*\b(?:appear|look|seem)s?\b[^,]*, but (?=.*\b(?:actually|in fact|in reality))",
    r"^(?:in the (?:original|classic|standard|typical)|normally|typically|usually)\b(?!.*\b(?:but|however)\b).*",
    r"^to be in .*|; the [^;,]* should .*|^.*\b(?:(?:could|might|may) be [^,]* or|(?:perhaps|maybe) not)\b.*",
)
_BUT_IT_IS = re.compile(r", but (they|it|the \w+) (?:is|are|was|were|does|do|did)( not|n't)?\.?$")
_THERE_IS_NO = re.compile(r"(?i)(?:there (?:is|are)|there's|i (?:can )?see) no (.*)")
_EXCEPTION = re.compile(r"(?i)\bexcept\b|^(?:not all|some|most)\b")
_SIGNS = str.maketrans({"<": " less than ", ">": " more than ", "=": " equal "})
_ATTRIBUTE = re.compile(r"\b(?:with no|without|who|that)\b")
_REJECTED = re.compile(r"\b(?:rather than|instead of)\b")

# Each scale has two directions. Words of one direction are interchangeable.
_SCALES = """
    amount: larger bigger greater higher taller longer more wider heavier older faster above exceeds 大 高 长 長
        / smaller lower shorter less fewer narrower lighter younger slower below 小 低 矮 短;
    extreme: largest biggest greatest highest tallest longest most maximum
        / smallest lowest shortest least fewest minimum;
    likeness: same equal identical 样 樣 / different difference differ unequal;
    trend: increase rise rose grow grew / decrease fall fell decline drop;
    way: forward clockwise push / backward backwards counterclockwise anticlockwise pull;
    opening: open opening / close closed closing shut;  bend: straight / curved bent;
    truth: correct / incorrect wrong reversed;  continuity: continuous / discontinuous discontinuity discontinuities
"""
_POLES = {
    word: (scale.strip(), sign)
    for scale, poles in (entry.split(":") for entry in _SCALES.split(";"))
    for sign, words in zip((1, -1), poles.split("/"), strict=True)
    for word in content_words(words)
}
# What ends a claim excludes the others of its kind.
_KINDS = any_of(r"(red|green|blu|yellow|orang|purpl|pink|brown|black|whit|gr[ae]y)|(left|right)|((?![12]\d{3}$)\d.*)")
_RANKS = re.compile(r"\b([A-Z]\w+)(?: [a-z]+){0,4}? the (?:(second|third|fourth|fifth)[ -])?(most|least|\w+est)\b")


def _terms(text: str) -> list[str]:
    """Content words, with each word of a scale replaced by the scale's name."""
    words = content_words(NEGATION.sub(" ", text))
    return [_POLES[word][0] if word in _POLES else word for word in words]


def _covered(text: str) -> set[str]:
    terms = set(_terms(text))
    comparisons = {"amount", "likeness"}  # "equal" answers "larger?", and the other way round
    return terms | comparisons if terms & comparisons else terms


def _directions(text: str) -> dict[str, int]:
    return dict(_POLES[word] for word in reversed(content_words(text)) if word in _POLES)


class Claim:
    """What a yes/no question puts up for judgement."""

    def __init__(self, ask: str) -> None:
        asking = _ASKING.search(ask)
        claim = re.sub(r", not? .*", "", ask[asking.end() :] if asking else ask)
        self._text = _ASKING_CHINESE.sub(r"\1", claim).replace("=", "").translate(_SIGNS)
        self._order, self._directions = _terms(self._text), _directions(self._text)
        self._terms = set() if not asking and _OPEN_QUESTION.search(ask) else set(self._order)
        self._negative = bool(NEGATION.search(_CLAUSE.split(self._text)[0]))
        # With another name, number or last word, a sentence is about something else.
        names = " ".join(re.findall(r"\b[A-Z][a-z]+|\d[\d.,]*\d|\d", self._text))
        self._essential = {*_terms(names), *self._order[-1:], *self._directions}

    def _coverage(self, text: str) -> float:
        return len(self._terms & _covered(text)) / max(len(self._terms), 1)

    def stance(self, parts: Sequence[str]) -> str | None:
        """The stance of the sentence that restates the claim most fully, and then most plainly."""
        parts = [_UNREAL.sub("", part).translate(_SIGNS) for part in reversed(parts)]  # among equals, the later
        closest = sorted(parts, key=lambda part: (-self._coverage(part), len(set(_terms(part)))))
        return next(filter(None, map(self._judge, closest[:5])), None)

    def contradicts(self, sentence: str, answer: str) -> bool:
        """Whether a yes or no goes on to say the opposite, in the question's very words."""
        rest = sentence[len(answer) :]
        literal = self._order and content_words(NEGATION.sub(" ", rest)) == content_words(self._text)
        return bool(literal) and not NEGATION.search(self._text) and bool(NEGATION.search(rest)) == (answer == "yes")

    def _judge(self, sentence: str) -> str | None:
        sentence = PREMISE.sub("", sentence) if sentence.startswith("If ") else sentence
        absent = _THERE_IS_NO.match(sentence)
        if absent and not self._negative and set() < set(_terms(absent[1])) <= self._terms - {*self._directions}:
            return "no"
        if self._coverage(sentence) < 0.4 and not self._is_elliptic(sentence):
            return None
        if (turn := _BUT_IT_IS.search(sentence)) and set(_terms(turn[1])) <= self._terms:
            return "no" if turn[2] else "yes"
        clauses = _CLAUSE.split(_REJECTED.sub(", not", sentence))
        turns = [*filter(_STRESS.search, clauses), *filter(_NO_SUBJECT.search, clauses[1:][-1:])]
        stressed = [part for part in clauses if _STRESS.search(part) and self._coverage(part) >= 0.4]
        stressed = stressed or list(filter(self._is_elliptic, turns))
        main = max(reversed(stressed or clauses), key=self._coverage)
        if ("all" in self._terms and _EXCEPTION.search(sentence)) or self._is_rival(main, sentence):
            return "no"
        denied = self._denies(main)
        affirmed = " ".join(part for part in clauses if part is main or not NEGATION.search(part))
        # "It is blue, not red" has the missing word only in what it rejects.
        if not (denied or stressed) and self._terms.intersection(_terms(sentence)).difference(_terms(affirmed)):
            return "no"
        opposed = self._opposes(main if _directions(main) else affirmed)
        if opposed and denied:  # "not smaller" leaves "larger" open, but "no difference" is "the same"
            return "yes" if self._directions.get("likeness") == -_directions(main).get("likeness", 0) else None
        if denied or opposed:
            return "yes" if self._negative else "no"
        return ("no" if self._negative else "yes") if self._affirms(sentence) or self._is_elliptic(sentence) else None

    def _is_rival(self, clause: str, sentence: str) -> bool:
        """Whether the clause gives the claim's rank to another, or has another rank, colour, side or number."""
        if NEGATION.search(clause) or self._negative or self._coverage(clause) < 0.5:
            return False
        asked, said = _RANKS.search(self._text), _RANKS.search(clause)
        if asked and said and _directions(asked[3]) == _directions(said[3]):
            if asked[1][:3] == said[1][:3]:
                return asked[2] != said[2]
            are_names = all(name.istitle() and content_words(name) for name in (asked[1], said[1]))
            return are_names and asked[2] == said[2] and asked[1][:3] not in clause
        *rest, last = _terms(clause)
        kind, other = _KINDS.fullmatch(self._order[-1]), _KINDS.fullmatch(last)
        is_other = kind and other and kind.lastindex == other.lastindex and kind[0] not in _terms(sentence)
        return bool(is_other and self._terms - {self._order[-1]} <= set(rest) <= self._terms)

    def _affirms(self, sentence: str) -> bool:
        """Whether a sentence has all that matters of the claim, or stresses that it holds."""
        is_complete = self._coverage(sentence) >= (0.5 if self._directions else 0.6)
        is_emphatic = _EMPHASIS.search(sentence) and ("all" not in self._terms or "all" in _terms(sentence))
        return bool((is_complete and self._essential <= _covered(sentence)) or is_emphatic)

    def _is_elliptic(self, sentence: str) -> bool:
        """Whether a sentence is the claim with its subject left out, as in "They are the same"."""
        terms = set(_terms(sentence)) - {"doubt", "both", "two", "but", "actual", "fact", "siz", "length"}
        compares = _covered(sentence) & self._directions.keys()
        has_predicate = compares or (_NO_SUBJECT.search(sentence) and terms & {*self._order[-1:]})
        return bool(has_predicate and terms <= _covered(self._text))

    def _denies(self, clause: str) -> bool:
        """A negation after the last of the question's words, as in "a kite with no tail", is no denial."""
        last = max((clause.lower().rfind(word) for word in content_words(self._text)), default=0)
        attribute = _ATTRIBUTE.search(clause, max(last, 0))
        return bool(NEGATION.search(clause, 0, attribute.start() if attribute else len(clause)))

    def _opposes(self, clause: str) -> bool:
        asked, said = self._directions, _directions(clause)
        if "amount" in asked and "amount" in said:
            return (asked["amount"] != said["amount"]) != self._swapped(clause)
        if shared := asked.keys() & said.keys():
            return any(asked[scale] != said[scale] for scale in shared)
        return ("amount" in asked and said.get("likeness") == 1) or (asked.get("likeness") == 1 and "amount" in said)

    def _swapped(self, clause: str) -> bool:
        """Whether the clause compares the same two things the other way round."""
        sides = []
        for text in (self._text, clause):
            left, right = (set(_terms(side)) for side in [*re.split(r"\bthan\b|比", text), ""][:2])
            sides.append((left - right - {"amount"}, right - left - {"amount"}))
        (first, second), (subject, other) = sides
        return len(first & other) + len(second & subject) > len(first & subject) + len(second & other)
