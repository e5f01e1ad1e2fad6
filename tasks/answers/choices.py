"""Reads the options that a reply picks, by their labels or by their text."""

import re
from collections.abc import Iterator, Sequence

from recap_eval.tasks.answers.cleaning import first_sentence, sentences
from recap_eval.tasks.answers.labels import ITEM, labels_within, named_letters, opening_labels
from recap_eval.tasks.answers.options import Mention, Options
from recap_eval.tasks.answers.reader import Abstention, Reader
from recap_eval.tasks.answers.wording import CONCLUDES, NEGATION, PREMISE, REVISES, any_of
from recap_eval.tasks.answers.yes_no import YesNoReader

_ECHO = re.compile(r"\(?A[.):] .*\n\(?B[.):] .*\n(?:\(?C[.):] .*\n\(?D[.):]|\n)")
_LIST = re.compile(r"(?:[-• ]*\(?[A-J][.)] .*(?:\n+|$)){2,}")
_SET_OFF = re.compile(r"[.。,:、\n]| ?[-—(]| because| since")
_WRONG = any_of(
    r"\b(?:incorrect|wrong|false|ruled out|eliminated|unlikely|(?:is|it's) out\b|too (?:small|large|big|low|high))",
    r"(?:\bnot|n't) (?:\w+ ){0,2}(?:correct|true|right|match|fit|work|it\b)|[-:|] no\b(?! \w)|would be .* if ",
    "不正确|不对|错|不符|排除|[✗❌]",
)
_RIGHT = any_of(
    r"\b(?:correct|true|is right|fits|matches|works|best)\b|[-:|] (?:yes|likely)\b(?! \w)", "正确|符合|当选|[✓✔✅]"
)
_ASKS_FOR_WRONG = any_of(r"\b(?:incorrect|false|wrong|not (?:true|correct)|except)\b|错误|不正确")
_REJECTED_BY = any_of(
    r"(?:\b(?:not|no|nor|neither|than|instead of|unlike|rules? out|eliminates?|excludes?|thought"
    r"|first guess was|some would say)"
    r"|n't|不是|不属于|而非|排除|不选|没有做?)(?: (?:be|both|an?|the|options?|set|figure|look|like|belong|to))* ?\(?\Z",
    r"(?:\b(?:none of|lacks|has no) [^,;]{1,40} of|(?:不是|而非)[^,;是]{1,8}的) ?\Z",
)
_REJECTED_AS = any_of(
    r"\)?(?:选?项|说法)?[也均都]?(?:错|不)",
    r"\)? (?:is|are|does|do|can)(?: be| \w+ly| all| both)? ?(?:not|n?'t|incorrect|wrong|false|unlikely|ruled out|too )",
    r"\)? (?:is|are|seems|looks) (?:out\b(?! of)|\w+,? but (?:it is |it's )?(?:wrong|incorrect|not\b))",
)
_ENDORSES = any_of(
    r"\b(?:(?:it|this|that)(?: is|'s)|correct|best|closest|most \w+|matches|fits|aligns|suggests?|points to)\b",
    r"\b(?:(?<!less )likely|indicates|consistent with|characteristic of|known as|only|is the one)\b|这是|最|只有|只剩",
)
_LINKED = any_of(r"(?:\b(?:is|it's|makes it|shows|say|but)(?: an?| the)? |而是)\Z")
_EITHER = any_of(r"\b(?:or|could|might|maybe|possibl[ey])\b|或|可能")
_CONTRAST = re.compile(",? (?:while|whereas) |,而(?![是非不且])")
_REASON = re.compile(r"(?<=\w),? (?:because|since|unlike|(?<=, )(?:as|followed by))\b.*|,(?:因[为為]|其次).*")


class ChoiceReader(Reader):
    cue = re.compile(
        r"""
          \b(?=[abcfilmrsw])(?: (?:correct|right|best|closest|final|likely|appropriate|accurate|matching|suitable)[ ]
            (?:option|choice|statement|match|letter|one)s? (?:[ ]letter)?
            (?:[ ](?:is|are|would[ ]be)\b|(?P<label>:))
          | (?:i|i'd|i'll|i[ ]will|i[ ]would|we)[ ](?:choose|select|pick|go[ ]with)[ ](?!the[ ](?!option|answer))
          | my[ ]choice(?:[ ]is|:) | (?<=")choice": )
        | [故应應我该該以此题題][选選][择擇]?(?![项項])
        | [正对對][确確应應]的?[选選][项項](?:[应應][该該]?)?[是为為有:]
        """,
        re.X,
    )

    def __init__(self, question: str, choices: Sequence[str], several: bool) -> None:
        super().__init__(question)
        self._options, self._several = Options(choices, question), several
        self._yes_no = YesNoReader(question) if self._options.yes_no else None

    def _pick(self, letters: Sequence[str], either: bool = False) -> str | None:
        if not set(letters) <= set(self._options.letters):
            raise Abstention("not-offered")
        if len({self._options.first_alike(letter) for letter in letters}) <= 1:
            return letters[0] if letters else None
        if either or not self._several:
            raise Abstention("hedged")
        return "".join(sorted(set(letters)))

    def opening(self, text: str) -> str | None:
        sentence = first_sentence(text)
        is_label = sentence.strip(" .。()") in set(self._options.letters)
        written = self._options.exactly(text.partition("\n")[0]) or self._options.exactly(sentence)
        if written and not is_label:
            return written
        if self._yes_no and (said := self._yes_no.opening(text)):
            return self._options.yes_no[said]
        if self._several and (listed := _LIST.match(text)) and not _WRONG.search(listed[0]):
            return self._pick(re.findall(r"^\W*([A-J])", listed[0], re.M))
        letters, _, either = opening_labels(text, self._options)
        return (
            self._pick(letters, either)
            # "About 44°, which is closest to option B" is decided by its label.
            or self._pick(self._picks(sentence) if self._options.numeric else [])
            or self._pick(self._options.opening(sentence), either=bool(re.search(r"\bor\b|或|/", sentence)))
        )

    def alone(self, line: str) -> str | None:
        if self._options.exactly(line):
            return self.opening(line)
        letters, end, either = opening_labels(line, self._options)
        return None if line[end:].strip(" .。!\"')]") else self._pick(letters, either)

    def leading(self, text: str) -> str | None:
        if self._yes_no and (said := self._yes_no.leading(text)):
            return self._options.yes_no[said]
        if _ECHO.match(text):
            return None
        if answer := self.alone(text) or self._options.exactly(first_sentence(text)):
            return answer
        letters, end, either = opening_labels(text, self._options)
        is_label = end > len("Option A") or text.endswith(")", 0, end) or _SET_OFF.match(text, end)
        if not letters or not is_label or _REJECTED_AS.match(text, end) or not (answer := self._pick(letters, either)):
            return None
        # "A. oak: ..." may open a walk through the options. A bare letter or a later one set apart does not.
        if text.startswith(("\n\n", ".\n\n"), end) and (answer != "A" or end <= len("(A)")):
            return answer
        commented = answer == "A" and end > len("(A)") and text.startswith((":", " -"), end)
        walks_on = any(not set(letters) <= set(answer) for letters, _ in self._steps(text[end:]))
        return None if commented or walks_on else answer

    def _picks(self, sentence: str) -> list[str]:
        """The options that a sentence names and does not reject: by label or, failing that, by text."""
        found = self._unrejected(labels_within(sentence, self._options), sentence)
        if not found and self._options.unnamed:
            found = self._unrejected(named_letters(sentence), sentence)
        if not found:
            if not (mentions := self._options.mentions(sentence)):
                return self._options.paraphrased(sentence)
            found = self._unrejected(mentions, sentence)
        # "It is Niger, north of Nigeria" picks the one that follows the verb.
        linked = [one for one in found if _LINKED.search(sentence, max(one.start - 15, 0), one.start)]
        is_clear = len(linked) == 1 and not self._several and not _EITHER.search(sentence)
        return [letter for mention in (linked if is_clear else found) for letter in mention.letters]

    def _unrejected(self, mentions: Sequence[Mention], sentence: str) -> list[Mention]:
        # "Tin is not an alloy" answers "Which is not an alloy?".
        is_asked = bool(mentions) and NEGATION.search(self.ask) and self.relevance(sentence) >= 0.75
        return [
            mention
            for mention in mentions
            if set(mention.letters) <= set(self._options.letters)
            and not _REJECTED_BY.search(sentence, max(mention.start - 60, 0), mention.start)
            and (is_asked or not _REJECTED_AS.match(sentence, mention.end))
        ]

    def explicit(self, sentence: str) -> str | None:
        is_firm = _ENDORSES.search(sentence) or REVISES.search(sentence)
        return self.sentence(sentence) if is_firm and labels_within(sentence, self._options) else None

    def sentence(self, sentence: str) -> str | None:
        conclusion = CONCLUDES.split(sentence)[-1]
        if conclusion != sentence and (NEGATION.search(conclusion) or self._picks(conclusion)):
            sentence = conclusion
        main = max(_CONTRAST.split(_REASON.sub("", PREMISE.sub("", sentence))), key=self.relevance)
        if letters := self._picks(main) or self._picks(sentence):
            return self._pick(letters, either=bool(re.search(r"\bor\b|或", sentence)))
        if self._yes_no:
            return self._options.yes_no.get(self._yes_no.sentence(sentence) or "")
        return self._options.by_value([sentence])

    def _steps(self, text: str) -> Iterator[tuple[list[str], str]]:
        """The steps of a walk through the options: their letters, and what is said of them."""
        item = ITEM.search(text)
        while item:
            letters, length, _ = opening_labels(text[item.end() :].partition("\n")[0], self._options)
            start = item.end() + max(length, 1)
            item = ITEM.search(text, start)
            yield letters, re.split(r"\n\n|The (?:rest|other)", text[start : item.start() if item else None])[0]

    def verdicts(self, text: str) -> str | None:
        """The options that a walk calls right or, if the question asks for that, wrong; else the one that is left."""
        last = "".join(sentences(text[-500:])[-1:])
        ends_walk = ITEM.match(text.rpartition("\n")[2] if "\n" in text else last)
        if not (self._several or ends_walk) and _ENDORSES.search(last) and self._picks(last):
            return None
        right: list[str] = []
        wrong: list[str] = []
        for letters, said in self._steps(text):
            (wrong if _WRONG.search(said) else right if _RIGHT.search(said) else []).extend(letters)
        if _ASKS_FOR_WRONG.search(self.ask):
            right, wrong = wrong, right
        left = [letter for letter in self._options.letters if letter not in wrong]
        picked = right or (left if len(left) == 1 and len(wrong) > 1 else [])
        return self._pick(picked) if len(set(picked)) == 1 or self._several else None

    def prose(self, parts: Sequence[str]) -> str | None:
        if self._yes_no and (said := self._yes_no.prose(parts)):
            return self._options.yes_no[said]
        if self._options.numeric and not any(labels_within(part, self._options) for part in parts):
            return self._options.by_value(parts)
        picks = {part: letters for part in parts if (letters := set(self._picks(PREMISE.sub("", part))))}
        if len(parts) == 1 or len(set().union(*picks.values())) == 1:
            return next(map(self.sentence, picks), None)
        # Among several options, a sentence decides that speaks for one, or that takes up the question.
        single = [part for part in picks if len(picks[part]) == 1]
        ends = [part for part in (parts[-1], parts[0]) if not ITEM.match(part)]
        pertinent = [part for part in ends if self.relevance(part) >= 0.5]
        labelled = [part for part in ends[:1] if part == parts[-1] and labels_within(part, self._options)]
        endorsing = [part for part in single if _ENDORSES.search(part) and " would " not in part]
        if len({min(picks[part]) for part in endorsing}) > 1:
            endorsing = [part for part in endorsing if part == parts[-1]]
        # After every option has been gone through, one is named again.
        every = set().union(*(picks[part] for part in picks if part != parts[-1])) == set(self._options.letters)
        singled_out = ends[:1] if every and parts[-1] in ends and self.relevance(parts[-1]) else []
        deciding = (*labelled, *pertinent, *endorsing, *singled_out)
        return next((self.sentence(part) for part in deciding if part in single), None)
