"""Writing criteria: whether a request needs a list, and the first version of one."""

import json
import re
from typing import Literal, NamedTuple

from enforcer.core.patterns import regex
from enforcer.core.text import counted, quoted
from enforcer.rules.lint import terms
from enforcer.rules.lint.criteria import PLACEHOLDER
from enforcer.rules.lint.request import RequestPart, split_request
from enforcer.rules.lint.terms import Vocabulary, is_english, key_terms

_GUIDE = (
    "Reword each criterion as a fact that a check could show to be false, and give that check.",
    "Keep at least one anti-criterion: something that must not happen.",
    "Then delete `draft: true` and commit. From that commit on, the wording is locked.",
)
# YAML cannot hold these raw, and JSON does not escape them.
_UNWRITABLE = regex("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
# What the Markdown reader would take for a note, a skip, a probe or a comment.
_MARKUP = regex(r"\[(?=[A-Z]{2})|<(?=[!/a-z])|~(?=~)|(?:(?<=Verify)|(?<=[Pp]robe)):")

_NATIVE_CRITERIA = 3
_NATIVE_WORDS = 25
_QUESTIONS = terms.word_set("what where which who when why how is are does")
_WIDE = regex(
    r"\b(?:all|every\w*|each|entire|whole|across|throughout|any|anything|etc|and so on|stuff|things|whatever"
    r"|as needed|better|faster|cleaner|bugs|errors|issues|problems|warnings|tests|links|dependencies"
    r"|features?|support|system|app|application|codebase|project|site|website|service|api|endpoint|page|integration"
    r"|pipeline|framework|architecture|performance|mode|leak|race|crash|flaky)\b",
    re.IGNORECASE,
)
_RISKY = regex(
    r"\b(?:prod|production|database|schema|migrations?|auth\w*|oauth\w*|login|security|passwords?|secrets?"
    r"|credentials?|keys?|permissions?|payments?|billing|backups?|accounts?|customers?|data)\b",
    re.IGNORECASE,
)
# These say little about size: "add a comma", "add checkout". They are small only with a small object.
_OPEN_VERBS = terms.word_set("add fix update change replace move correct set swap remove delete")
_SMALL_OBJECTS = regex(
    r"\b(?:typos?|spelling|comments?|docstring|lines?|variable|constant|function|method|parameter|argument"
    r"|import|name|version|year|title|heading|label|text|word|sentence|string|message|colou?r|value|timeout"
    r"|port|comma|semicolon|newline|whitespace|indentation|file|link|url|statement|readme|changelog|default)\b"
    r"|\w\.\w|`|\"|\.\w+ignore",
    re.IGNORECASE,
)


def draft_name(parts: list[RequestPart]) -> str:
    return "-".join(re.findall(r"[^\W_]+", parts[0].text.lower())[:6])[:50].strip("-") or "request"


def _scalar(text: str) -> str:
    return _UNWRITABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(text, ensure_ascii=False))


def _entity(match: re.Match[str]) -> str:
    return f"&#{ord(match[0])};"


def _claim(part: RequestPart) -> str:
    return part.text[0].upper() + part.text[1:] if part.verb == part.text.split()[0] else part.text


def as_yaml(request: str, parts: list[RequestPart]) -> str:
    lines = [*(f"# {line}" for line in _GUIDE), "draft: true", f"request: {_scalar(request)}", "criteria:"]
    for number, part in enumerate(parts, 1):
        lines += [
            f"  - id: ISC-{number}",
            f"    claim: {_scalar(_claim(part))}",
            f"    verification: {PLACEHOLDER}",
        ]
        lines += (["    polarity: negative"] if part.forbids else []) + ["    status: unverified"]
    return "\n".join(lines) + "\n"


def as_markdown(request: str, parts: list[RequestPart]) -> str:
    lines = ["---", "draft: true", f"request: {_scalar(request)}", "---", "", "<!--", *_GUIDE, "-->"]
    lines += ["", "## Criteria", ""]
    for number, part in enumerate(parts, 1):
        pieces = re.split(r"(`[^`]*`)", _claim(part))
        claim = "".join(
            piece if index % 2 else _MARKUP.sub(_entity, piece) for index, piece in enumerate(pieces)
        )
        lines.append(f"- [ ] ISC-{number}: {'Anti: ' if part.forbids else ''}{claim} | Verify: {PLACEHOLDER}")
    return "\n".join(lines) + "\n"


class Mode(NamedTuple):
    name: Literal["NATIVE", "ALGORITHM"]
    reasons: list[str]
    parts: list[RequestPart]


def choose_mode(request: str) -> Mode:
    """Any doubt gives ALGORITHM: a missed criterion costs far more than a spare one."""
    parts = split_request(request)
    # Every list needs an anti-criterion, whether or not the request states one.
    implied = not any(part.forbids for part in parts)
    criteria = len(parts) + implied
    size = f"It needs {criteria} criteria" if criteria > 1 else "It needs 1 criterion"
    size += f": {counted(len(parts), 'part')}, and one for what must not happen." if implied else "."
    doubts = _doubts(request, parts)
    if criteria > _NATIVE_CRITERIA:
        return Mode("ALGORITHM", [f"{size} The light mode ends at {_NATIVE_CRITERIA}.", *doubts[:3]], parts)
    if doubts:
        return Mode("ALGORITHM", doubts[:3], parts)
    return Mode("NATIVE", [f"{size} Nothing in it is broad, risky or unclear."], parts)


def _doubts(request: str, parts: list[RequestPart]) -> list[str]:
    if not is_english(request):
        return ["It does not read as English, so its parts cannot be counted."]
    doubts = [doubt for part in parts if not part.forbids and (doubt := _doubt(part))]
    if left := Vocabulary(part.text for part in parts).lacks(key_terms(request)):
        doubts.append(f"What it says of {quoted(left[0].text)} may be background, or one more thing to do.")
    if (length := len(request.split())) > _NATIVE_WORDS:
        doubts.append(f"At {length} words, it may hold more than its parts show.")
    return doubts


def _doubt(part: RequestPart) -> str | None:
    text = quoted(part.text, 60)
    if part.verb in _QUESTIONS or part.verb in ("explain", "describe", "show", "list", "print", "read"):
        return None
    if risk := _RISKY.search(part.text):
        return f'{text} touches "{risk[0]}", where a mistake is costly.'
    if (wide := _WIDE.search(part.text)) and (part.verb, wide[0].lower()) != ("run", "tests"):
        return f'{text} is open-ended ("{wide[0]}").'
    if re.search(r",| (?:and|or|plus|as well as) ", part.text):
        return f"{text} may be several things."
    if part.verb not in terms.SMALL_VERBS:
        return f"{text} is not plainly one small edit."
    if part.verb in _OPEN_VERBS and not (key_terms(part.text)[1:] and _SMALL_OBJECTS.search(part.text)):
        return f"{text} does not show how much work it is."
    return None
