"""Tells an option's letter, used as a label, from a letter in an ordinary word or formula."""

import re

from recap_eval.tasks.answers.cleaning import HAN
from recap_eval.tasks.answers.options import Mention, Options

_NOUN = r"(?i:(?:option|choice|answer|letter|statement)s?[ ]?|[选選][项項]|[选選][择擇]?)"
_LETTER = r"[A-Z](?![A-Za-z\d]|'[a-z]|-\w|\.[A-Z]\.|[ ]?[=+^_])"
_ORDINALS = ("first", "second", "third", "fourth", "fifth", *"一二三四五")
_OPENING = re.compile(
    rf"""
    (?:[ "'<{{✅•-]|\[(?=[\["']))*
    (?i:(?:the|most|likely|probably|clearly|definitely|indeed|actually|still|therefore|both|either),?[ ]){{0,3}}
    {_NOUN}? ["']?
    (?: [(\[][ ]?(?P<enclosed>[A-Za-z])[ ]?[)\]]
      | \(? (?P<letter> {_LETTER} | [a-z](?=[.)](?!\w)|[ ]*(?:\n|$|(?:,|and)[ ]?[a-j]\b|because)) ) \)? )
    """,
    re.X,
)
# These can follow a label. Any other word makes "A" the article and "I" the pronoun.
_ORDINARY_WORD = re.compile(
    r"""[ ]+ (?! (?:is|and|or|because|since|as|which|with|but|given|based|due|for|in|here|then|again|though
                   |although|seems|appears|has|shows|matches|fits|best)\b ) [a-z]""",
    re.X,
)
_RUN = re.compile(r"[ (\[\"]*([A-Z]{2,10})(?![A-Za-z\d²^∥⊥的是为]| ?[=+<>]| (?!because|since|are )[a-z])")
_JOINER = re.compile(
    r"""
    ["']?[ ]* (?: (?P<either> [,(]?[ ]?(?:or(?:[ ](?:maybe|perhaps|possibly))?\b|或者?|[还還]是|/) )
                | ,?[ ]?(?:and\b|as[ ]well[ ]as|&|[和与與及]) | [,、;\n] | (?<=[ )]) )
    """,
    re.X,
)
_COMMENT = re.compile(rf"(?:[、和,][A-Z])*(?:[选選]?[项項])?(?: (?!and|or)[a-z]|(?![和与與及或选選项項])[{HAN}])")
_WITHIN = re.compile(
    rf"""
      (?<![A-Za-z\d]) (?P<enclosed>\([A-Z]\) | (?:(?<=ption[ ])|(?<=hoice[ ]))\([a-j]\))
    | (?: {_NOUN}:? | [是为為有剩] | 排除 | (?:[:→⇒]|=>)[ ]
        | \b(?i: is|be|it's|get|got|with|to|towards?|on|say|pick|prefer|suggests|leaves|means|only|not|but
               | neither|eliminate|rules?[ ]out|(?:so|therefore|thus|hence|elimination),? )[ ] )
      (?P<letter>{_LETTER}) (?![(<>/]\S|[ ][<>]|[点點])
    | (?<![A-Za-z\d∠]) (?<!ngles[ ]) (?<!oints[ ]) (?P<subject>[A-Z])
      (?= [选選]?[项項] | 是?正[确確] | 符合 | [ ](?:it[ ]is|fits|works)\b | (?:,[ ][A-Z])*[ ]and[ ][A-Z][ ]are
        | [ ](?:is|seems|looks)[ ](?:the[ ]|my[ ]|also[ ])?(?:correct|true|right(?![ ][a-z])|best|answer|pick|choice
            |one|(?:most|better|right)[ ](?:likely|reasonable|plausible|choice|option|one|answer)) )
    | (?P<ordinal>(?:{"|".join(_ORDINALS[:5])})(?=[ ](?:option|choice)) | (?<=第)[一二三四五](?=[个個][选選][项項]))
    """,
    re.X,
)
_NAMED = re.compile(r"(?<=[a-z] )(?:[A-Z](?![A-Za-z\d'-])|[b-h]$)|(?<=[图圖])[A-Z]|^[A-Z](?= is )")

ITEM = re.compile(
    rf"""
    (?:^|(?<=[,;。])|(?<=[\w)]\.[ ])|(?<=but[ ])|(?<=所以)) [-|• ]{{0,8}}
    (?: {_NOUN}
      | (?=\(?[A-Z](?:[.):、,]|[选選]?[项項]|正[确確]|[错錯不也说說]|[ ](?:is|and|does|fits|works|matches|\|))) )
    (?=\(?[A-Z]\b|[A-Z][{HAN}])
    """,
    re.M | re.X,
)
"""The start of one step in a walk through the options."""


def opening_labels(text: str, options: Options) -> tuple[list[str], int, bool]:
    """The labels that open a text, with or without their options' text; their end; and whether "or" joins them."""
    run = _RUN.match(text)
    if run and set(run[1]) <= set(options.letters) and len(set(run[1])) == len(run[1]):
        return list(run[1]), run.end(), False
    letters, end, either, joiner = [], 0, False, None
    while label := _label(text, joiner.end() if joiner else 0, options):
        if joiner and not joiner["either"] and _starts_explanation(joiner[0], text[label[1] :].partition("\n")[0]):
            break
        letters.append(label[0])
        end, either = label[1], either or bool(joiner and joiner["either"])
        if (joiner := _JOINER.match(text, end)) is None:
            break
    return letters, end, either


def _label(text: str, position: int, options: Options) -> tuple[str, int] | None:
    found = _OPENING.match(text, position)
    if found is None:
        return None
    letter = (found["enclosed"] or found["letter"]).upper()
    end = options.skip_text(letter, text, found.end())
    is_word = end == found.end() and _is_word(found)
    return None if is_word or letter > max("J", options.letters[-1]) else (letter, end)


def _is_word(found: re.Match[str]) -> bool:
    ambiguous = found[0].endswith(("A", "I")) and not re.search(_NOUN, found[0])
    return ambiguous and bool(_ORDINARY_WORD.match(found.string, found.end()))


def _starts_explanation(joiner: str, rest_of_line: str) -> bool:
    """Whether a further label is being discussed, as in "B, A is wrong", and not added to the answer."""
    if not joiner.strip():
        return bool(rest_of_line.strip(" .。")) and not re.match(r" [A-Z]\b|\(", rest_of_line)
    return joiner.strip() in ",;" and bool(_COMMENT.match(rest_of_line))


def labels_within(sentence: str, options: Options) -> list[Mention]:
    """Labels such as "(B)", "option B" and "it is B". A list of them is one mention."""
    mentions = [Mention("", 0, 0)]
    for found in _WITHIN.finditer(sentence) if re.search("[A-Z](?![a-z])|option|choice|第", sentence) else ():
        start, end = found.span(found.lastindex or 0)
        if found["ordinal"]:
            mentions.append(Mention("ABCDE"[_ORDINALS.index(found["ordinal"]) % 5], start, end))
        elif start >= mentions[-1].end and (found["subject"] or not _is_word(found)):
            letters, length, _ = opening_labels(sentence[start:], options)
            mentions.append(Mention("".join(letters) or sentence[start:end], start, max(end, start + length)))
    return mentions[1:]


def named_letters(sentence: str) -> list[Mention]:
    """Letters after any noun, as in "diagram C"."""
    return [Mention(found[0].upper(), *found.span()) for found in _NAMED.finditer(sentence)]
