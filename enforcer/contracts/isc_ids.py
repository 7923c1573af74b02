"""ISC ids as people write them, alone and in ranges."""

import re
from collections.abc import Sequence

ISC_ID = r"(?i:ISC)-(?:[^\W_]+[.-])*[^\W_]*\d[^\W_]*(?:[.-][^\W_]+)*"
# Newer files also number their claims C1, EQ-12 or H-AVAIL.
SHORT_ID = r"[A-Z]{1,4}(?:-?\d+(?:\.\d+)*[a-z]?|-[A-Z][A-Z\d]+)"

_ONE = r"(?:(?i:ISC)-)?(?:[A-Za-z]+-?){0,2}\d+(?:\.\d+)*(?:-?[a-zA-Z](?![a-zA-Z]))?"
_THROUGH = r"\s*(?:\.\.\.?|…|–|\bthrough\b|\bto\b)\s*|-(?=\d|ISC)"
_REFERENCE = re.compile(rf"[\s*_`]*({_ONE}(?:(?:{_THROUGH}|\s*(?:[/,&]|\band\b)\s*){_ONE})*)")
_PART = re.compile(rf"({_ONE})(?:(?:{_THROUGH})({_ONE}))?")


def referenced(text: str, ids: Sequence[str]) -> tuple[list[str], str]:
    """The ids that a line starts by naming (`ISC-1/2`, `ISC-4..8`, `1–3`), and the rest of the line."""
    match = _REFERENCE.match(text)
    if not match:
        return [], text
    found: list[str] = []
    for first, last in _PART.findall(match[1]):
        start = _index(first, ids)
        end = _index(last, ids, like=first) if last else start
        if start is not None:
            found += ids[start : max(start, start if end is None else end) + 1]
    return found, text[match.end() :]


def _index(name: str, ids: Sequence[str], like: str = "") -> int | None:
    for candidate in (like.rstrip("0123456789") + name, name, f"ISC-{name}", name.upper()):
        if candidate in ids:
            return ids.index(candidate)
    return None
