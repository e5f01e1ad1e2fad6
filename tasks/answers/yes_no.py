"""Reads a yes or a no: from the word itself, from a verdict on a statement, or from a restated question."""

import re
from collections.abc import Sequence
from functools import cached_property

from recap_eval.tasks.answers.cleaning import first_sentence
from recap_eval.tasks.answers.reader import Abstention, Reader
from recap_eval.tasks.answers.restatement import Claim
from recap_eval.tasks.answers.wording import any_of, either

_ENDS = r"(?= ?(?:[^\w\s']|\n|$))(?!-\w)"
_NO = either(
    "no|nope|negative|false|incorrect|wrong|not (?:really|quite|exactly|at all|true|correct|accurate|the case)",
    r"(?:absolutely|certainly|definitely|probably|of course|it (?:appear|seem)s) not|i don't \w+ so|n\Z",
    "并?不(?:正确|准确|是|对|成立)?的?|错误?的?|否(?:定的)?|并非如此|没有|有误|[×✗]",
)
_YES = either(
    "yeah|yep|true|correct|indeed|absolutely|affirmative|that(?:'s| is) (?:right|correct)",
    r"(?:i think|i believe|it appears|it seems) so|y\Z",
    "(?:正确|准确|是|对|有|成立|肯定)的?|(?:是的)?没有?错误?|[√✓]",
)
_NO_AND_MORE = r"no(?= (?:it|there|they|the|this|that|he|she|i|because|since|as|and|or|yes|no)\b)"
_WORD = rf"(?:(?P<no>{_NO_AND_MORE}|{_NO}{_ENDS})|(?P<yes>yes\b|{_YES}{_ENDS}))"
_ADVERB = "(?:a|likely|probably|clear(?:ly)?|definite(?:ly)?|indeed|also|still)"
_LEAD = rf'(?:判断(?:结果)?:)?[\W_]{{0,6}}?(?:[AB][.):] )?(?:{_ADVERB},? "?){{0,2}}'
_OPENING = any_of(_LEAD + _WORD)
_ALSO = any_of(r"\W{0,4}(?:(?:or|and|maybe|或者?|还是)\W{0,2}){0,2}" + _WORD + _ENDS)
_WITHIN = any_of(
    r'(?:[,;:—-]|\b(?:so|then|therefore|thus|hence|say|answer|is|be|but)) ?"?(?:(?P<yes>yes)|(?P<no>no))'
    r'(?=[,.!;"]|$)(?!\W+(?:or|and)\b)'
)
# What leads up to a verdict on a statement.
_VERDICT = any_of(
    r"""\b(?:statement|claim|assertion|that|this|it)(?: "[^"]*")?(?: is|'s) (?:indeed |therefore )?"""
    "(?=true|false|(?:in)?correct|not)",
    "(?:说法|陈述|描述|叙述|表述|判断|结论|命题|观点|句话|题目?)(?:是|为|:){0,2}(?:完全)?(?=并|不|没|有|正|准|对|错|成)",
    f"(?:是|为|所以)(?=(?:不?正确|不?对|错误?|不是)的?{_ENDS})",
)
_ABOUT_ITSELF = any_of(
    r"(?:yes|no), i (?:can(?:not|'t)? (?:help|tell(?! that)|determine|answer)|do(?: not|n't) know)", r"no,? wait[,.!—]"
)
_SHORT_FORM = any_of(r"(?:it|there|they|he|she) (?:is|are|was|were|does|do|did|has|have|can)(?P<no> not|n't)?[.!]?")


def said(text: str) -> str | None:
    """`yes` or `no`, if the text opens with a word for it."""
    found = _OPENING.match(text)
    if found is None:
        return None
    other = _ALSO.match(text, found.end())
    # "Yes, wrong" agrees that something is wrong. "Yes, no" and "true or false" name both answers.
    if other and other.lastgroup != found.lastgroup and not re.match(", [a-z]{4}", other[0]):
        raise Abstention("hedged")
    return found.lastgroup


class YesNoReader(Reader):
    cue = re.compile(r"(?P<label>yes(?:/| or )no\)?:)(?= ?(?:yes|no)\b)")

    @cached_property
    def _claim(self) -> Claim:
        return Claim(self.ask)

    def opening(self, text: str) -> str | None:
        return said(text)

    def alone(self, line: str) -> str | None:
        found = _OPENING.match(line)
        return said(line) if found and not line[found.end() :].strip(" .。!)]\"'") else None

    def leading(self, text: str) -> str | None:
        answer = None if _ABOUT_ITSELF.match(text) else said(text)
        if answer and self._claim.contradicts(first_sentence(text), answer):
            raise Abstention("contradicted")
        return answer

    def explicit(self, sentence: str) -> str | None:
        if found := _WITHIN.search(sentence):
            return found.lastgroup
        if (found := _VERDICT.search(sentence)) and (verdict := said(sentence[found.end() :])):
            return verdict
        if found := _SHORT_FORM.fullmatch(sentence):
            return found.lastgroup or "yes"
        return None if _ABOUT_ITSELF.match(sentence) else said(sentence)

    def sentence(self, sentence: str) -> str | None:
        return self.explicit(sentence) or self._claim.stance([sentence])

    def prose(self, parts: Sequence[str]) -> str | None:
        # In the middle of a reply, a yes or no may answer a question that the model put to itself.
        opening = None if self.alone(parts[0]) else self.explicit(parts[0])
        return self.explicit(parts[-1]) or opening or self._claim.stance(parts)
