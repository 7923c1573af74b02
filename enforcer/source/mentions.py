"""The numbers and quoted text of a criterion that its tests never mention."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from enforcer.core.patterns import regex
from enforcer.source.model import SourceTest

_QUOTED = regex(
    r'"([^"\n]{1,200})"|“([^“”\n]{1,200})”|«([^«»\n]{1,200})»|`([^`\n]{1,200})`'
    r"|(?<!\w)['‘]([^'‘’\n]{1,200})['’](?!\w)"
)
_NUMBER = regex(
    r"(?<![\w.,#/:])(?<!\w-)[$€£¥]?(?P<digits>\d{1,3}(?:,\d{3}){1,6}(?:\.\d{1,9})?|\d{1,20}(?:[.,]\d{1,9})?)"
    r"(?![.,:/-]?\d)(?P<unit> ?%| ?(?:percent|ms|s|secs?|seconds?|min|minutes?|h|hours?|days?|[kKMG]i?B|k|px)\b)?(?!\w)"
)
# A number that only names or orders something.
_LABEL = regex(
    r"(?im)\b(?:step|phase|stage|item|task|story|issue|criterion|requirement|scenario|section|version|rfc|iso)"
    r" \d[\d.]*|^[ \t]*\(?\d+(?:\.\d+)*[.):](?= )"
)
_NUMBER_IN_CODE = regex(
    r"(?<![A-Za-z\d])(?:\d{1,3}(?:,\d{3}){1,6}(?!\d)|\d[\d_]{0,30}(?:\.\d{1,20})?(?:e-?\d{1,2})?)"
)
_WORD = regex(r"\w+")
# What a test may multiply a quantity by, to have it in the unit of the code.
_SCALES = {
    "%": ("0.01",),
    "percent": ("0.01",),
    "ms": ("0.001",),
    "s": ("1000",),
    "min": ("60", "60000"),
    "h": ("60", "3600", "3600000"),
    "day": ("24", "86400", "86400000"),
    "k": ("1000", "1024"),
    "MB": ("1000000", "1048576"),
    "MiB": ("1048576",),
    "G": ("1000000000", "1073741824"),
}


def unmentioned(texts: Sequence[str], tests: Sequence[SourceTest]) -> list[str]:
    """As the criterion writes them, without their quotes."""
    code = "\n".join(f"{test.text}\n{test.support}" for test in tests)
    words = f" {' '.join(_WORD.findall(code.casefold()))} "
    numbers = {
        Decimal(piece.replace("_", ""))
        for found in _NUMBER_IN_CODE.findall(code)
        for piece in (found.replace(",", ""), *found.split(","))
    }
    missing = []
    for text in texts:
        for match in _QUOTED.finditer(text):
            quoted = next(filter(None, match.groups()))
            if not _is_mentioned(quoted, code, words, is_code=match[0].startswith("`")):
                missing.append(quoted)
        for match in _NUMBER.finditer(_LABEL.sub(" ", _QUOTED.sub(" ", text))):
            if numbers.isdisjoint(_readings(match[0], match["digits"], (match["unit"] or "").strip())):
                missing.append(match[0])
    return list(dict.fromkeys(missing))


def _is_mentioned(quoted: str, code: str, words: str, *, is_code: bool) -> bool:
    wanted = _WORD.findall(quoted.casefold())
    if not wanted:
        return quoted.strip() in code
    # `shop.total()` is mentioned by a test that imports `total` from `shop`.
    return f" {' '.join(wanted)} " in words or (is_code and f" {wanted[-1]} " in words)


def _readings(written: str, digits: str, unit: str) -> Iterator[Decimal]:
    spellings = {digits.replace(",", "")}
    if digits.count(",") == 1 and "." not in digits:
        spellings.add(digits.replace(",", "."))
    scales = next(
        (scales for name, scales in _SCALES.items() if unit.casefold().startswith(name.casefold())), ()
    )
    for value in map(Decimal, spellings):
        yield value
        yield from (value * Decimal(scale) for scale in scales)
        if not written[0].isdigit() or "." in digits:
            yield value * 100  # in cents
