"""ISC ids as people write them, alone and in ranges."""

from collections.abc import Iterable

from enforcer.core.patterns import regex

ISC_ID = r"(?![\w.-]{200})(?i:ISC)-(?:[^\W_]+[.-])*[^\W_]*\d[^\W_]*(?:[.-][^\W_]+)*"
# Newer files also number their claims C1, EQ-12 or H-AVAIL.
SHORT_ID = r"[A-Z]{1,4}(?:-?\d+(?:\.\d+)*[a-z]?|-[A-Z][A-Z\d]+)"

_ONE = r"(?:(?i:ISC)-)?(?:[A-Za-z]{1,20}+-?){0,2}\d+(?:\.\d+)*(?:-?[a-zA-Z](?![a-zA-Z]))?"
_THROUGH = r"\s*(?:\.\.\.?|…|–|\bthrough\b|\bto\b)\s*|-(?=\d|ISC)"
_REFERENCE = regex(rf"[\s*_`]*({_ONE}(?:(?:{_THROUGH}|\s*(?:[/,&]|\band\b)\s*){_ONE})*)")
_PART = regex(rf"({_ONE})(?:(?:{_THROUGH})({_ONE}))?")


class IdList:
    """A file's ids in order, which is what gives a range its meaning."""

    def __init__(self, ids: Iterable[str]) -> None:
        self._ids = list(ids)
        self._indexes = {name: index for index, name in reversed(list(enumerate(self._ids)))}

    def referenced(self, text: str) -> tuple[list[str], str]:
        """The ids that a line starts by naming (`ISC-1/2`, `ISC-4..8`, `1–3`), and the rest of the line."""
        match = _REFERENCE.match(text)
        if not match:
            return [], text
        found: list[str] = []
        for first, last in _PART.findall(match[1]):
            start = self._index(first)
            end = self._index(last, like=first) if last else start
            if start is not None:
                found += self._ids[start : max(start, end or 0) + 1]
        return found, text[match.end() :]

    def _index(self, name: str, like: str = "") -> int | None:
        spellings = (like.rstrip("0123456789") + name, name, f"ISC-{name}", name.upper())
        return next((self._indexes[spelling] for spelling in spellings if spelling in self._indexes), None)
