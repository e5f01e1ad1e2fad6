"""The English and Chinese wording by which a reply concludes, doubts, gives up or breaks off."""

import re

_SIMPLIFIED = "对错误确准没无为说陈叙断结论题观点话应该选项们来让设综总细计检难给识别从资讯条够图于并仅还实许称认"
_TRADITIONAL = "對錯誤確準沒無為說陳敘斷結論題觀點話應該選項們來讓設綜總細計檢難給識別從資訊條夠圖於並僅還實許稱認"
_BOTH_SCRIPTS = {ord(one): f"[{one}{other}]" for one, other in zip(_SIMPLIFIED, _TRADITIONAL, strict=True)}


def either(*wordings: str) -> str:
    return f"(?:{'|'.join(wordings)})"


def any_of(*wordings: str) -> re.Pattern[str]:
    """Any of these, in any case, with ^ and $ at each line.

    Simplified Chinese matches traditional too, so those characters must not stand in a character class.
    """
    return re.compile(either(*wordings).translate(_BOTH_SCRIPTS), re.I | re.M)


NEGATION = any_of(
    r"\b(?:not(?! only)|no(?! doubt)|nobody|nothing|none|nor|never|neither|cannot|without(?! a doubt))\b",
    r"\b(?:absent|lacks?|unlikely|false that)\b|n't|\bnon-",
    "不(?!同|仅)|没|未|无(?!论)|并非",
)
COURTESY = any_of("i hope|hope th|let me know|is there anything|do you have|feel free|希望")
PREAMBLE = any_of(r".{0,30}\b(?:look|examine|analy[sz]e|check|help)\b[^\n\d]{0,120}\n\n(?=yes|no|\(?[A-J][.)\n])")
_GIVEN = "if|since|given|as|because|when|after|while|between"
PREMISE = any_of(
    rf"^(?:(?:so|therefore|thus),? )?(?:{_GIVEN}) .*?, (?:(?=[a-z])(?!and )|(?<!\d, )(?=\d[^,]*$)(?!.* and ))"
)
NO_OPTION = any_of(r"none of|neither|not (?:among|listed|in the|one of)|n/a\b")

CONCLUDES = any_of(
    r"(?:^|[,;:] ?|\band )(?:therefore|thus|hence|consequently|overall|so(?! (?:that|far|on|let|is|are|does)\b))\b",
    r"^(?:in (?:conclusion|summary|short|total|all)|to (?:sum up|conclude|summari[sz]e))\b",
    r"^(?:altogether|as a result|conclusion|th(?:at|is) (?=gives|makes|leaves|works out|comes to))\b",
    r"\b(?:(?:is|are) (?:therefore|thus)|conclude that|is the (?:\w+ )?answer)\b",
    "因此|所以|综上|(?:^|,)故|由此可|总之|∴",
)

# A question, a step that is still to be taken, a check of the answer, or a case that is only supposed.
UNASSERTED = any_of(
    r"\?\W*$",
    r"\b(?:whether|or may not|(?:is|are) not (?:specified|provided|given)|(?:determine|check|see|verify) if)\b",
    r"\b(?:let's|let us|let me|(?:we|i)(?: will| would| first| still)? (?:need|have) to)\b",
    r"^(?:suppose|step \d(?!.*\d ?= ?-?\d)|first,|next,|next (?:we|i)\b|please\b|the question (?:is )?ask)",
    r"^(?:answer: <|(?:\w+ )?error\b|(?:\w+[ -])?(?:check|verification):|to (?:verify|check|confirm)\b)",
    r"^\(?(?:if|otherwise)\b.*\banswer (?:is|would)|\bi (?:doubt|do(?: not|n't) think (?:it|the answer))",
    "是否|我们?(?:需要|先|来)|让我|^(?:假设|首先|接下来|验算|验证|检验|如果.*答案)",
)

DOUBTS = any_of(
    r"(?:^|(?<=[.!?,;。…—-])) {0,3}(?:(?:but|oh|no|edit:),? )?"
    + either(
        r"wait(?=[,.!:—-]| (?:a|no|let|i|that|but)\b)|hold on|hang on|hmm+|oops|correction|sorry,|scratch that",
        r"actually,|actually (?:no|it|i)\b|alternatively,|but let me|let me (?:re-?(?:c|t|ex|ev|r)|correct)",
        r"(?:however, )?(?:up)?on (?:a )?(?:second|closer|further|reflection|re-?[a-z]+ing)",
        r"looking (?:again|closer|more closely)|i (?:made an? (?:mistake|error)|mis[a-z]+|was wrong|forgot|meant)",
        r"no, (?=\d|(?-i:[A-HJ])\b)",
        "(?:等等|不对|哦,?不)[,.。!]|等一下|更正|抱歉|再(?:仔细|看|想)|重新(?:计算|检查|看)|我?[看算弄搞]错",
    )
)
TURNS = any_of(r"(?:^|[.;] )(?:but|however|so|therefore|thus|hence|overall|in \w+,)|但|不过|所以|因此")
# What follows these at once replaces what was said.
CORRECTS = any_of(
    r"\b(?:wait|actually|sorry|oops|correction|i meant?|make that|no(?=, (?:\d|(?-i:[A-HJ])\b)))\b[,:]? ",
    "(?:哦,?不|不对|错了),(?:应该?)?是",
)
TRIES_OUT = any_of(r"\b(?:maybe|perhaps|what if|could it be|alternatively)\b|也许|会不会")
RETRACTS = any_of(
    r"\b(?:that|this)(?:'s| is| was) (?:wrong|incorrect|not (?:right|correct|it\b))",
    r"\b(?:can't be right|cannot be right|wait,? no\b|no,? (?:wait|sorry)|scratch that|oops)",
    r"\bi (?:made an? (?:mistake|error)|mis(?:read|count|calc|sed)|was wrong)",
    r"\b不对[,.。!]|[看算弄搞]错了",
)
REVISES = any_of(
    r"\b(?:actually|instead|correction|recount\w*|that (?:makes|means|brings)|should be|must be|second thought)\b",
    r"\bthe correct \w+ is\b|应该?(?:是|为)|更正",
)
CONFIRMS = any_of(
    r"\b(?:confirm(?:s|ed)|checks out|consistent|same (?:result|answer)|holds|stands)\b|没错|无误",
    r"\b(?:that|this|it|which|answer)(?:'s| is| was| seems| looks) (?:right|correct|fine)",
)

_CANNOT = r"(?:cannot|can't|can not|couldn't|could not|unable to|not (?:been )?able to) (?:\w+ly )?"
_JUDGE = either(
    "tell|say|determin|answer|confirm|verif|know|decid|estimat|assess|judg|conclud|ascertain|check|retriev",
    "calculat|comput|provid|giv|help|assist|infer|deduc|discern|establish|process|count|compar|solv|read",
    "(?:find|identify)(?! an?y? (?!information|data))|be sure|be certain|make (?:out|a|that|this)",
)
_PICTURE = "(?:image|picture|chart|figure|table|map)"
CANNOT_TELL = any_of(
    r"\b(?=[acdhinopruwy])"  # the first letters of what follows, which spares most words the search
    + either(
        rf"(?:i|we|one|you|it)(?:'m| am| was| are| have)?(?: \w+ly| still| just)? {_CANNOT}{_JUDGE}",
        rf"{_CANNOT}(?:tell|say|determine|answer|confirm)\b",
        rf"{_CANNOT}be (?:\w+ly )?(?:determined|answered|confirmed|verified|known|inferred|given|calculated)",
        rf"(?:impossible|not possible|isn't possible|hard|difficult|no way) (?:for me )?to (?:\w+ly )?{_JUDGE}",
        r"(?:not|doesn't) (?:let|allow) (?:me|us)|do(?: not|n't) know|no idea|^(?:unknown|undetermined)\W*$",
        r"(?:^|i am |i'm )(?:not (?:\w+ )?(?:sure|certain)|unsure|uncertain)",
        r"(?:^|it is |it's |remains )(?:unclear|not clear|uncertain|unknown)(?=\W*$| (?:if|wh|from|how))",
        # It lacks what it would need.
        r"(?:i|we) do(?: not|n't) have (?:[\w-]+ ){0,4}?"
        "(?:access|data|information|details|figures|projections|ability|specific|precise|exact|real-time|up-to)",
        r"(?:not enough|insufficient|(?:not|\w+n't) (?:\w+ ){1,2}(?:enough|sufficient)) (?:\w+ )?"
        "(?:information|data|context|detail)",
        "(?:need|require)s? (?:more|additional|further) (?:information|context|data)",
        rf"(?:{_CANNOT}|do not |don't )(?:see|view|access) (?:(?:the|an|any) {_PICTURE}s?\b(?! of)|images)",
        rf"no {_PICTURE} (?:\w+ ){{0,2}}(?:provided|attached|given)",
        r"please (?:provide|upload|share|attach)|(?:need to|would|please) (?:\w+ )?(?:consult|refer to)\b",
    ),
    "(?:无法|不能|难以|没法)(?:准确|直接|(?:从|根).{1,8}?)?(?:判断|确定|确认|回答|得知|得出|提供|给出|识别|辨|看|计?算|求)",
    "不知道|不确定(?![性度])|不清楚|看不[清出]|看不到图|(?:信息|资料|资讯|条件)不足|没有(?:提供)?足够的",
)
# After "I cannot tell", these offer an answer all the same.
VENTURES = any_of(
    r"\b(?:appears?|seems?|looks|guess|estimate (?:is|of|it)|most likely|probably)\b",
    r"\bi(?:'d say| would say| would estimate| think| believe)\b|看起来|大概|应该是|估计",
)

WORKS_OUT = any_of(r"^(?:to|since|given|first)\b|[\d)] ?= ?\d")
ENDS_ON_RESULT = any_of(
    r"(?:[=≈:]|\b(?:is|are|be|it's|leaves|makes|gives|get|total of|option|choice|so,?)|是|为)"
    r" ?(?:-?[\d.,/]*\d[%°]?|\b(?-i:[A-J])|yes|no)\Z"
)

# No finished reply ends on these.
DANGLES = re.compile(
    either(
        r"[(\[{=÷/\\,:、]|[\d ][×+-]|\\[a-z]+|\\boxed\{[^{}]*",
        r"\b(?:[Tt]he|an|of|to|by|and|or|but|with|from|for|at|as|than|that|which|because|if|so|then|we|about)",
        r"\b(?:times|plus|minus|per|every|his|her|their|its|will|would|he|she|they|let's)|[a-z] (?:a|in|on)",
        r"\b(?:answer|option|choice|total|result|which|that|[a-z]{2,} [a-z]+ [a-z]+) (?:is|are|be|has|equals)",
        "所以|等于|乘以|除以|加上|减去|然后|[为為和与與把将將]|答案是",
    )
    + r"\Z"
)
FINISHED = re.compile(r"""[.!?。)\]}"'>|✓✅\x03]\Z""")
