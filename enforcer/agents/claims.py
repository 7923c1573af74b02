"""Does an agent's last message say that the work is finished? English only: the list's own state is exact."""

import re
from typing import Literal

# "everything": the whole list. "task": what it was asked, which may be one piece. "done": the bare word.
Claim = Literal["everything", "task", "done"]

_FINISHED = r"(?:done|complete|completed|finished|implemented|verified|satisfied|met|passing|pass|passed)"
_IS = r"(?:(?:is|are|has|have|been|were|was|now|all|fully|successfully|100%|marked|as) )*"
_ENTRIES = r"(?:features|(?:user )?stories|tasks|(?:acceptance )?criteria|requirements|items|iscs)"
_ALL = rf"all (?:(?:of|the|remaining|\d+|\d+/\d+) )*{_ENTRIES}"
_OF_THE_LIST = r"(?: (?:in|of|on|from) (?:the )?(?:\S+\.\w+|prd|isc|(?:feature )?list|contract))?"
# A claim about one entry goes on to name it: "all criteria are met for US-003".
_UNQUALIFIED = r"(?![\w-]| (?:for|with|except|but|apart|on|in|by)\b)"
_OVER = rf"(?:done|complete|completed|finished){_UNQUALIFIED}"
_CLAIMS: tuple[tuple[Claim, str], ...] = (
    ("everything", r"<promise>\s*(?:complete|done)\w*\s*</promise>|\ball (\d+)/\1 verified"),
    ("everything", rf"\b{_ALL}{_OF_THE_LIST} {_IS}{_FINISHED}{_UNQUALIFIED}"),
    ("everything", rf"\b(?:completed|finished|implemented|verified) {_ALL}{_UNQUALIFIED}"),
    (
        "everything",
        rf"\bevery (?:feature|story|task|criterion|requirement) {_IS}(?:{_FINISHED}|passes){_UNQUALIFIED}",
    ),
    (
        "everything",
        rf"\b(?:project|(?:feature )?list|prd|app|application) {_IS}{_OVER}",
    ),
    (
        "task",
        rf"\b(?:all|everything(?:'s)?) {_IS}(?:{_OVER}|implemented{_UNQUALIFIED})",
    ),
    (
        "task",
        rf"\b(?:task|work|implementation|job|request) {_IS}{_OVER}",
    ),
    ("done", rf"^\W*(?:i'm |i am )?{_OVER}\W*$"),
)
_HEDGE = re.compile(
    r"\b(?:not|no|nor|never|once|when|until|if|unless|before|after|whether|almost|nearly)\b|n't"
)
_ADMISSION = re.compile(r"\b(?:except|apart from|but for|other than)\b")


def read_claim(message: str) -> Claim | None:
    text = re.sub(
        r"(?s)```.*?```|[*_`]", "", message.lower().replace("’", "'").replace("feature_list", "list")
    )
    sentences = [" ".join(part.split()) for part in re.split(r"(?<=[.!?])\s+|\n", text)]
    for claim, pattern in _CLAIMS:
        for sentence in sentences:
            match = re.search(pattern, sentence)
            if match and not _is_hedged(sentence, match.start()):
                return claim
    return None


def _is_hedged(sentence: str, start: int) -> bool:
    clause = re.split(r"[,;:—]", sentence[:start])[-1]
    return sentence.endswith("?") or bool(_HEDGE.search(clause) or _ADMISSION.search(sentence))
