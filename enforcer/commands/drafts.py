"""The first version of an ISC file: the request, and a criterion to fill in for each of its parts."""

import json
import re

from enforcer.core.patterns import regex
from enforcer.rules.lint.request import RequestPart
from enforcer.rules.lint.wording import PLACEHOLDER

_GUIDE = (
    "Reword each criterion as a fact that a check could show to be false, and give that check.",
    "Keep at least one anti-criterion: something that must not happen.",
    "Then delete `draft: true` and commit. From that commit on, the wording is locked.",
)
# YAML cannot hold these raw, and JSON does not escape them.
_UNWRITABLE = regex("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
# What the Markdown reader would take for a note, a skip, a probe or a comment.
_MARKUP = regex(r"\[(?=[A-Z]{2})|<(?=[!/a-z])|~(?=~)|(?:(?<=Verify)|(?<=[Pp]robe)):")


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
