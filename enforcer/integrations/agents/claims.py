"""Does an agent's last message say that the work is finished? English only: the list's own state is exact."""

import re
from typing import Literal

from enforcer.core.patterns import regex

# "everything": the whole list. "tasks": all tasks, which may be the agent's own to-do list.
# "task": what it was asked, which may be one piece. "done": the bare word.
Claim = Literal["everything", "tasks", "task", "done"]

_FINISHED = (
    r"(?:done|complete|completed|finished|implemented|verified|satisfied|met|passing|passes|pass|passed"
    r"|working|works|work)"
)
_IS = r"(?:(?:is|are|has|have|been|were|was|now|all|fully|successfully|100%|marked|as) )*"
_ENTRIES = r"(?:features?|(?:user )?stor(?:y|ies)|criteria|criterion|iscs)"
# One story has these too.
_PARTS = r"(?:acceptance criteri(?:a|on)|requirements?|items)"
_THE_LIST = r" (?:in|of|on|from) (?:the )?(?:\S+\.(?:json|ya?ml|md)|prd|isc|(?:feature )?list|contract)"
# A claim about one entry goes on to name it: "all criteria are met for US-003".
_UNQUALIFIED = rf"(?:{_THE_LIST})?+(?![\w-]| (?:for|with(?! evidence| receipts)|except|but|apart|on|in|by)\b)"
_OVER = rf"(?:done|complete|completed|finished){_UNQUALIFIED}"


def _all_finished(things: str) -> str:
    # In "all feature work is pending", nothing is counted.
    opening = r"(?:all(?! (?:the )?(?:feature|story|task|requirement) )|every)"
    every = rf"{opening} (?:(?:of|the|remaining|\d+|\d+/\d+) )*{things}"
    return (
        rf"\b{every} {_IS}{_FINISHED}{_UNQUALIFIED}"
        rf"|\b(?:completed|finished|implemented|verified) {every}{_UNQUALIFIED}"
    )


_CLAIMS: tuple[tuple[Claim, str], ...] = (
    ("everything", r"\ball (\d+)/\1 verified"),
    ("everything", rf"\b(\d+)(?:/| of )\1 {_ENTRIES} {_IS}{_FINISHED}{_UNQUALIFIED}"),
    ("everything", _all_finished(rf"(?:{_ENTRIES}(?:{_THE_LIST})?|(?:{_PARTS}|tasks?){_THE_LIST})")),
    ("everything", rf"\b(?:project|(?:feature )?list|prd|app|application) {_IS}{_OVER}"),
    ("tasks", _all_finished("tasks?")),
    ("task", _all_finished(_PARTS)),
    ("task", rf"\b(?:all|everything(?:'s)?) {_IS}(?:{_OVER}|implemented{_UNQUALIFIED})"),
    ("task", rf"\b(?:task|work|implementation|job|request) {_IS}{_OVER}"),
    ("task", r"\bnothing (?:is )?(?:left|remains|more) to (?:do|implement)\W*$"),
    ("done", rf"^\W*(?:i'm |i am )?{_OVER}\W*$"),
)
_PROMISE = regex(r"<promise> ?(?:complete|done)\w* ?</promise>")
# Words that talk about the tag, or about another time.
_MENTION = regex(
    r"\b(?:will|would|should|shall|must|can|may|only|later|tags?|markers?|signals?|tokens?|strings?|means"
    r"|prints?|printed|outputs?|emits?|reply|replies|respond|says?|ends?|looks?|waits?|expects?|asked|told)\b|'ll"
)
_CONDITION = regex(r"\b(?:once|when|until|if|unless|before|after)\b")
_HEDGE = regex(r"\b(?:not|no|nor|never|once|when|until|if|unless|before|after|whether|almost|nearly)\b|n't")
_ADMISSION = regex(r"\b(?:except|apart from|but for|other than)\b")


def read_claim(message: str) -> Claim | None:
    text = re.sub(
        r"(?s)```.*?```|[*_`]", "", message.lower().replace("’", "'").replace("feature_list", "list")
    )
    sentences = [" ".join(part.split()) for part in re.split(r"(?<=[.!?])\s+|\n", text)]
    if any(map(_is_promise, sentences)):
        return "everything"
    for claim, pattern in _CLAIMS:
        for sentence in sentences:
            match = re.search(pattern, sentence)
            if match and not _is_hedged(sentence, match.start()):
                return claim
    return None


def _is_promise(sentence: str) -> bool:
    """The tag of a Ralph loop, given and not just mentioned: it opens or closes a sentence that does not discuss it."""
    if not (match := _PROMISE.search(sentence)) or sentence.endswith("?"):
        return False
    before, after = sentence[: match.start()], sentence[match.end() :]
    if any(map(str.isalpha, after)):
        is_subject = after.split()[0] in ("is", "was", "has", "goes", "comes", "appears")
        if is_subject or any(map(str.isalpha, before)):
            return False
    elif before.endswith((" for ", " on ", " of ", " about ", " is ", " the ", " to ")):
        return False
    rest = before + after
    return not (_MENTION.search(rest) or _is_hedged(rest, len(rest)) or _CONDITION.search(rest))


def _is_hedged(sentence: str, start: int) -> bool:
    clause = re.split(r"[,;:—]", sentence[:start])[-1]
    return sentence.endswith("?") or bool(_HEDGE.search(clause) or _ADMISSION.search(sentence))
