"""Picks the number that a reply gives as its answer, among those that it mentions."""

import re
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from itertools import pairwise

from recap_eval.tasks.answers import values, wording
from recap_eval.tasks.answers.cleaning import HAN, first_sentence, sentences
from recap_eval.tasks.answers.quantities import Number, find_numbers
from recap_eval.tasks.answers.reader import Abstention, Reader, content_words
from recap_eval.tasks.answers.wording import any_of, either

_ABOUT = "(?:(?:{}|{}) ?){{0,3}}".format(
    r"about|approximately|approx\.|around|roughly|nearly|[约約大]",
    "exactly|only|just|still|also|indeed|likely|probably|actually|definitely|equal to|therefore|thus",
)

# What stands before a number.
_FILLER = any_of(rf"(?:[ \"'(\[{{<~≈=:+]|[A-Za-z]\w{{0,3}} ?=|{_ABOUT})*+")
_YIELDS = either(
    r"total(?: of|ing|s)|giv(?:es|ing)(?: us)?(?: an?(?: [a-z]+){1,2} of)?|leav(?:es|ing)|making",
    "(?:works out|comes|rounds) to|of (?:that|this) is",
)
_RESULT = any_of(rf"(?:[=≈]|\b{_YIELDS}|共有?|剩下?) *{_ABOUT}\Z")
_LINK = any_of(rf"(?:\b(?:is|are|was|were|be|equals?|get|it's|that's)|[:是有得]|为|等于)[ :]*{_ABOUT}\Z")
_NAME_OF = any_of(rf"\ban? ([a-z]+) of {_ABOUT}\Z")
_NO_ANSWER_AFTER = re.compile(
    r"""
    (?: \b(?:fig\.?|figure|image|step|table|question|option|angle) | [∠图圖第表]      # a name
      | \b(?:not|instead[ ]of|than|out[ ]of|of[ ]the) | n't(?:[ ]be)? | 不是 | 而非  # a contrast
      | \b(?:above|below|from) | [±≤≥从從] | [低高大小][于於] | [ ][<>] | \d[ ]to | \d\D{0,3}到  # a bound
      | [+*×÷/] | [\w)][ ]?- | \d[ ](?:x|minus|plus|times) | \d:(?![ ])               # an operand
    )[ ]*\(?$
    """,
    re.I | re.X,
)

# What stands after a number.
_OPERATOR = re.compile(r" ?(?:[+*×÷]|/(?! ?[A-Za-z])|[-x] (?=[\d(])|-$)")
_REMAINS = re.compile(r"(?: [a-z]+){0,2}? (?:remain|(?:are |is )?left(?=\W*$|[,:;]| over))")
_ALGEBRA = re.compile(r"[a-fknx-z](?![A-Za-z])|\\[a-z]|\^|!.")
_UNIT = re.compile(r" ?[%°]? ?(?:[^\s\d]{1,14}(?:\^?\{?[23]\}?)?(?: [a-z]{1,12})?)?[.。!)\]\"]*")
_OR = re.compile(
    r"""
      [ ]?[%°]?[^\d\s,;()]{0,14}?,?[ ]?\(?(?:or|或者?|[还還]是)
      (?:[ ](?:maybe|perhaps|possibly|about|even|[a-z][ ]=))?[ ]?
    | \D{0,3},也(?:有?可能|[许許])是 | [%°]?[ ]?(?:to|-|~|到|至)[ ]?
    | ,?[ ](?:or[ ])?(?:maybe|perhaps|(?:it[ ])?(?:could|might|may)[ ]be)[ ]
    """,
    re.X,
)
_AND = re.compile(r"[%°]?(?: ?[,、;] ?(?:and )?| and |和| +)")
_GOES_ON = re.compile(r" ?[%°]? ?(?!and |or )[a-z+*×=-]")

_FEW = "(?:one|two|three|four|five)"
_ASIDE = re.compile(
    rf"""
      <<[^<>]*>> | (?<=[\w%°.])[ ]?\((?!or\b(?![^()]*[ ]if[ ]))[^()]*\)(?![ ]?[-+*/×÷=≈^{{}}])(?<=[^\d]\)|\d\))
    | (?<=\w),?[ ](?:because|since|given[ ]that|assuming|as[ ](?:shown|there|the|it)).*
    | ,[ ]which[ ](?!is[ ](?:about|approx|equal|-?\d)|gives|equals|simpl|round|means|leaves)[^,]*(?:,\d[^,]*)*
    | (?:[Uu]sing|[Tt]aking|with)[ ]π[ ]?[≈=][ ]?[\d.]+ | [ ]to[ ]\w+[ ](?:decimal|significant)[ ]\w+
    | (?<=\d),?[ ](?:when|if|at|for|where)[ ][A-Za-z][ ]?=.*                           # a condition
    | ,(?:因[为為]|其中).* | ,[ ](?:with(?![ ]each)|(?<=[\w%°],[ ])using(?!.*[=,])|including|namely|"?confidence)\b.*
    | (?<=[a-z{HAN}]):(?=[^=]*\d[^=]*(?:,|and)[^=]*\d[^=]*$).*                         # a breakdown
    | (?<=[a-z]):(?=[ ]{_FEW}[ ][^\d]*,[ ](?:and[ ])?{_FEW}[ ][^\d]*$).* | 分[别別][为為是][^,]*
    """,
    re.X,
)
_NONE = re.compile(
    r"(?i)^(?:none\b(?! of the (?:above|op))|nobody|no [a-z])|, no [a-z]"
    r"|\b(?:are|is|were|have|has)(?: no(?! \w+ than)| none|n't any)\b|没有"
)
_CLAUSE = re.compile(
    r",? (?:and|while|but) (?=the |his |her |their |no(?:ne|body)? |[a-z] =|\d+ [a-z]+ [a-z])|; |,(?=[^\d ])"
)
_OPENS_REPLY = re.compile(r"(?![12]\. )-?\d+(?:\.\d+)?(?:\. [A-Z]|,? (?:because|since|—))")
_ROW = re.compile(r"(?:\b(?:are|were)|:) (?:-?[\d.]+%?, ){2,}(?:and )?-?[\d.]+%?\W*$")
_EXPLAINS = any_of(r"here(?:'s| is) (?:the|a|how|why)\b|(?:breakdown|explanation|解析|解释):")
_TOTAL = re.compile(r"(?i)\b(?:total|altogether|together|in all|leaves|left|remain)|[一总總]共|剩")
_SUMS = re.compile(r"(?<!\b[a-z] )=|[≈共]|total|可能")
_YEAR = re.compile(r"(?i)\b(?:which|what) year|哪一?年")
_PERCENT = re.compile(r"(?i) ?(?:percent|%|百分)")
_COUNT = re.compile(r"(?i)how many|number of|多少|[几幾]")


class NumberReader(Reader):
    cue = re.compile(r"(?P<label>\#\#\#\#(?= ?-?[\d.,]+ *(?:\n|$))|\n(?:a|final|(?:final )?result):)")

    def _numbers(self, text: str) -> Sequence[Number]:
        return find_numbers(text, self.question)

    @cached_property
    def _given(self) -> set[Fraction]:
        return {number.value for number in self._numbers(self.question)}

    def opening(self, text: str) -> str | None:
        sentence = first_sentence(text)
        numbers = self._numbers(sentence)
        if not numbers or not _FILLER.fullmatch(sentence, 0, numbers[0].start):
            return None if numbers else self._none(sentence)
        rest = _ASIDE.sub("", sentence[numbers[0].end - 1 :])[1:]
        is_premise = numbers[0].value in self._given and re.match(r" ?[^\W\d][^,;(]*\d", rest)  # "5 days take 40 h"
        if is_premise or _OPERATOR.match(rest) or re.match(r"[^,;(]*[=≈]", rest):
            value = values.evaluate(sentence.rstrip(" .。"))
            return self.sentence(sentence) if value is None else values.canonical(value, self._precision)
        # "20 crates stood there. ... So 14 remain." opens a solution, not its answer.
        if re.match(r"(?: [a-z]+){4}", rest) and any(map(wording.CONCLUDES.search, sentences(text)[1:])):
            return None
        return self._commit(sentence, numbers, numbers[0])

    def explicit(self, sentence: str) -> str | None:
        return self.sentence(sentence) if wording.REVISES.search(sentence) else None

    def alone(self, line: str) -> str | None:
        numbers = self._numbers(line) if len(line) < 60 else []
        return self.opening(line) if numbers and _UNIT.fullmatch(line, numbers[0].end) else None

    def leading(self, text: str) -> str | None:
        return self.opening(text) if _OPENS_REPLY.match(text) else super().leading(text)

    def sentence(self, sentence: str) -> str | None:
        main = _ASIDE.sub("", wording.PREMISE.sub("", sentence))
        conclusion = wording.CONCLUDES.split(main)[-1]
        # Of "the slope is 2 and the intercept is 1", one part is about what was asked.
        *others, closest = sorted(_CLAUSE.split(conclusion), key=self.relevance)
        if others and self.relevance(closest) > self.relevance(others[-1]) and not _SUMS.search(conclusion):
            conclusion = closest
        # "None of them exceeds 80" only repeats the question's number.
        conclusion = conclusion.strip(" ,")
        denial = _NONE.search(conclusion)
        repeats = denial and all(n.value in self._given and n.start > denial.start() for n in self._numbers(conclusion))
        none = self._none(conclusion) if repeats else None
        return none or self._main_number(conclusion) or self._main_number(main) or self._none(main)

    def _main_number(self, sentence: str) -> str | None:
        numbers = self._numbers(sentence)

        def follows(pattern: re.Pattern[str], among: Sequence[Number]) -> list[Number]:
            return [n for n in among if _before(pattern, sentence, n)]

        free = [
            n for n in numbers if not _before(_NO_ANSWER_AFTER, sentence, n) and not _OPERATOR.match(sentence, n.end)
        ]
        new = [number for number in free if number.value not in self._given]
        results = follows(_RESULT, free)[-1:]
        years = [number for number in new if re.fullmatch(r"[12]\d{3}", sentence[number.start : number.end])]
        told = map(content_words, sentences(self.question) if len(free) == 1 else [])
        for candidates in (
            years[:1] if _YEAR.search(self.ask) else [],
            [number for number in results if number in new],
            [number for number in numbers[-1:] if number in new and self._is_named(number, sentence)],
            [number for number in new if _REMAINS.match(sentence, number.end) and _TOTAL.search(self.ask)][-1:],
            follows(_LINK, new)[-1:],
            results,
            [number for number in new if self._counts(number, sentence)][:1],
            [number for number in new if not number.in_words][:1],
            follows(_LINK, free)[-1:],
            new[:1],
            free if len(free) == 1 and not any(map(set(content_words(sentence)).issubset, told)) else [],
        ):
            if candidates:
                return self._commit(sentence, numbers, candidates[0])
        return None

    def _counts(self, number: Number, sentence: str) -> bool:
        """Whether a number is followed at once by what the question asks about."""
        return bool(self.asked.intersection(content_words(sentence[number.end : number.end + 20])[:1]))

    def _is_named(self, number: Number, sentence: str) -> bool:
        """Whether a number comes as "a difference of 17", where the question asks what the difference is."""
        name = _before(_NAME_OF, sentence, number)
        return bool(name and self.ask.startswith("What") and content_words(name[1]) == content_words(self.ask)[:1])

    def _none(self, sentence: str) -> str | None:
        is_zero = _NONE.search(sentence) and _COUNT.search(self.ask)
        return "0" if is_zero and (len(sentence) < 6 or self.relevance(sentence) >= 0.5) else None

    def prose(self, parts: Sequence[str]) -> str | None:
        """The end of the working, else the sentence closest to the question, else the only number given."""
        read = [part for part in parts if re.search(r"\b\d", part) or self._numbers(part) or _NONE.search(part)]
        # A row of data that is read off before the answer is no hedge.
        read = [part for part in read[:-1] if not _ROW.search(part)] + read[-1:]
        if _YEAR.search(self.ask):
            read = [part for part in read if re.search(r"(?:\d\d|')\d\d", part)] or read
        if not read:
            return None
        if answer := self._explained(parts):
            return answer
        if len(read) == 1 or "=" in "".join(read[-2:]) or _TOTAL.search(read[-1]) or self._ends_on_result(read[-1]):
            return self.sentence(read[-1])

        def closeness(part: str) -> tuple[bool, float, bool, bool]:
            subject = parts[parts.index(part) - 1] if part.startswith("It ") else ""
            counts = _COUNT.search(self.ask) and any(self._counts(one, part) for one in self._numbers(part))
            names_it = content_words(part)[:1] == content_words(self.ask)[:1] != ("valu",)
            relevance = self.relevance(f"{subject} {part}")
            inherits = bool(subject) and subject in read
            return names_it and self.ask.startswith("What"), relevance, not inherits, bool(counts)

        closest = [part for part in sorted(read, key=closeness)[:-4:-1] if max(closeness(part)[:2]) >= 0.5]
        if answer := next(filter(None, map(self.sentence, closest)), None):
            return answer
        given = {self.sentence(part) for part in read[-4:]} - {None}
        return given.pop() if len(given) == 1 else None

    def _explained(self, parts: Sequence[str]) -> str | None:
        """A number that is given first and then broken down. One that the working takes up is only a premise."""
        answer = self.sentence(parts[0]) if _EXPLAINS.match("".join(parts[1:2])) else None
        later = (number.value for part in parts[1:] for number in self._numbers(part))
        return answer if answer and Fraction(answer) not in later else None

    def _ends_on_result(self, sentence: str) -> bool:
        return any(
            _before(_RESULT, sentence, number) and _UNIT.fullmatch(sentence, number.end)
            for number in self._numbers(sentence)[-1:]
        )

    def _commit(self, text: str, numbers: Sequence[Number], number: Number) -> str | None:
        """The number, unless it is one of several candidates or a term of an expression."""
        for left, right in pairwise(numbers):
            if number not in (left, right):
                continue
            is_share = _PERCENT.search(self.ask) and _PERCENT.match(text, right.end) and left.value * 100 == right.value
            if is_share and not _PERCENT.match(text, left.end):  # "0.25, or 25%"
                number = right
            is_rounded = values.canonical(left.value, self._precision) == values.canonical(right.value, self._precision)
            if is_rounded or _same_amount(left.value, right.value):
                continue
            between = text[left.end : right.start]
            is_list = _AND.fullmatch(between) and left == number and not _GOES_ON.match(text, right.end)
            is_range = between == " and " and text.endswith("between ", 0, left.start)
            if is_list or is_range or _OR.fullmatch(between):
                raise Abstention("hedged")
        if _ALGEBRA.match(text, number.end) or re.match(r":(?!1\b)\d", text[number.end :]):
            return None
        return values.canonical(number.value, self._precision)


def _before(pattern: re.Pattern[str], sentence: str, number: Number) -> re.Match[str] | None:
    return pattern.search(sentence, max(number.start - 60, 0), number.start)


def _same_amount(first: Fraction, second: Fraction) -> bool:
    """Whether the second only restates the first, as in "1/3 or 0.33" and "0.25 or 25%"."""
    forms = [first, first * 100, first / 100] if min(first, second) < 1 else [first]
    if (first * 10**4).denominator > 1:
        forms += [values.rounded(form, places) for form in forms for places in range(1, 6)]
    return second in forms
