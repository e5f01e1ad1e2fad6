"""Turns a raw reply into plain text: no reasoning block, Markdown, LaTeX decoration or full-width forms.

These patterns run over whole replies, so each must take linear time on any input.
"""

import re
from itertools import pairwise

HAN = "\u4e00-\u9fff"
BOX_OPEN, BOX_CLOSE = "\x02", "\x03"

_REASONING = r"(?:(?:\w{1,9}:)?think|thinking|thought|reasoning|analysis|scratchpad|caption)"
_CHANNEL = r"\|channel\|>{}<\|message\|"
_OPENS = re.compile(rf"<(?i:{_REASONING}|\|begin_of_thought\||{_CHANNEL.format('analysis')})>|◁think▷|\[(?i:think)\]")
_CLOSES = re.compile(rf"<(?i:/{_REASONING}|\|end_of_thought\||{_CHANNEL.format('final')})>|◁/think▷|\[/(?i:think)\]")
_ENDS_IN_ANSWER = re.compile(r"</(?:answer|conclusion)>\s*\Z", re.I)

# NFKC would also fold the superscript of cm² into a digit.
_FOLDED = {chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)} | {
    **dict.fromkeys("−–‑﹣", "-"),
    **dict.fromkeys("\u00a0\u2009\u202f\u3000\t", " "),
    **dict.fromkeys("\u200b\ufeff\ufe0f\r`" + BOX_OPEN + BOX_CLOSE, ""),
    **dict(zip("‘’“”「」【】⁄İº", '\'\'""""[]/I°', strict=True)),
    **{"½": " 1/2", "⅓": " 1/3", "⅔": " 2/3", "¼": " 1/4", "¾": " 3/4", "℃": "°C"},
}
_FOLDABLE = re.compile(f"[{re.escape(''.join(_FOLDED))}]")

_INSIDE_BRACES = r"[^{}]*+"
for _ in range(5):
    _INSIDE_BRACES = rf"(?:[^{{}}]++|\{{{_INSIDE_BRACES}\}})*+"
_BOX = re.compile(rf"\\(?:boxed|fbox) ?\{{({_INSIDE_BRACES})\}}")
_FONT = re.compile(rf"\\(?:text(?:bf|it|rm)?|math(?:bf|rm|it|sf)|boldsymbol|mbox) ?\{{({_INSIDE_BRACES})\}}")
_COMMAND = re.compile(r"\\(?:[a-zA-Z]+|.)")
_COMMANDS = {
    **dict.fromkeys(("(", ")", "[", "]", "!", "$", "left", "right", "displaystyle"), ""),
    **dict.fromkeys((",", ";", ":", " ", "quad", "qquad"), " "),
    **dict.fromkeys(("dfrac", "tfrac"), r"\frac"),
    **{"times": "×", "cdot": "×", "div": "÷", "approx": "≈", "pi": "π", "circ": "°", "degree": "°"},
    **{"%": "%", "\\": "\\\\"},
}
_DECORATION = re.compile(
    r"""
      \$ | ~~[^~\n]{1,80}~~
    | \* (?! (?<=[ ]\*)[ ] | (?<=[0-9a-zA-Z)]\*)(?:[0-9a-zA-Z(]|\*\d) | (?<=\d\*\*)\d )  # but 2 * 3, a*b and 2**3
    | _ (?<!__) (?: _(?=[A-Za-z]) | (?<=[A-Za-z]_)_(?!_)                                # but a blank, ___
                  | (?<!\w_)(?=[A-Za-z\d]) | (?<=[A-Za-z\d]_)(?![\w{(]) )               # but an index, x_1
    | < (?: /?(?:b|i|u|p|em|strong|br|summary|output) | \|\w{1,30}\| | /s | end_of_\w{1,12} ) >
    """,
    re.X,
)
_SAME_AS = {"^{°}": "°", "^°": "°", "{,}": ",", "<|begin_of_box|>": r"\boxed{", "<|end_of_box|>": "}"}
_BOLD = re.compile(r"\*\*(?=\S)([^*\n]{0,60}[^*\n: ])\*\*(?![:\r\n])")
_REPEATING = re.compile(r"\\overline\{(\d{1,9})\}")

_SENTENCE_END = re.compile(
    r"""
    [.!?。\n] (?: (?<=[。\n])
      | (?=[ ]) (?<!\bFig\.) (?<!\be\.g\.) (?<!\bi\.e\.) (?<!\bvs\.) (?<!\bapprox\.) (?<![A-Z]\.[A-Z]\.)
        (?<!\b[MD]r\.) (?<!\b[SM]t\.) )
    """,
    re.X,
)
_LIST_MARK = re.compile(r"\n *+(?:[-•>*]|#{1,6}|\d{1,2}[.)]) ++(?=\S)")
_LEADS_IN = re.compile(r"[:=s](?:(?<!s)|(?<=\bis)) *+\n\s*+")


def split_reasoning(response: str) -> tuple[str, bool]:
    """The part of a reply that is meant for the reader, and whether a reasoning block was left open."""
    *thoughts, text = _CLOSES.split(response)
    if thoughts and not text.strip() and (opening := _OPENS.search(thoughts[0])):
        return thoughts[0][: opening.start()], False
    opening = _OPENS.search(text)
    if opening is None or _ENDS_IN_ANSWER.search(text[-100:]):
        return text, False
    return text[: opening.start()], True


def clean(text: str) -> str:
    """Plain text, in which a complete box stands between BOX_OPEN and BOX_CLOSE."""
    text = _FOLDABLE.sub(lambda found: _FOLDED[found[0]], text)
    text = _COMMAND.sub(lambda found: _COMMANDS.get(found[0][1:], found[0]), text)
    for written, plain in _SAME_AS.items():
        text = text.replace(written, plain)
    text = _FONT.sub(r"\1", _FONT.sub(r"\1", text))
    text = _REPEATING.sub(lambda found: (found[1] * 15)[:15], text)
    text = _BOX.sub(BOX_OPEN + r"\1" + BOX_CLOSE, text)
    return _DECORATION.sub("", text).strip()


def in_bold(text: str) -> set[str]:
    """What a raw text sets in bold, cleaned. Headings and the labels of a list are left out."""
    return set(map(clean, _BOLD.findall(text)))


def unboxed(text: str) -> str:
    return text.replace(BOX_OPEN, "").replace(BOX_CLOSE, "")


def sentences(text: str) -> list[str]:
    """Sentences and lines, without list marks. A value on a line of its own joins its lead-in."""
    text = _LEADS_IN.sub(lambda found: found[0][0] + " ", _LIST_MARK.sub("\n", "\n" + text))
    ends = [0, *(found.end() for found in _SENTENCE_END.finditer(text)), len(text)]
    return [sentence for start, end in pairwise(ends) if (sentence := text[start:end].strip())]


def first_sentence(text: str) -> str:
    end = _SENTENCE_END.search(text)
    return text[: end.end() if end else None].strip()
