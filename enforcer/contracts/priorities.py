"""A written priority as a number, so that a list can be sorted by it. Lower is sooner."""

from enforcer.core.patterns import regex

_NUMBER = regex(r"p?(\d{1,9}(?:\.\d{1,9})?)\b")
_WORDS = {
    0: "critical blocker urgent highest",
    1: "high must",
    2: "medium normal should",
    3: "low could",
    4: "lowest",
}
_RANKS = {word: rank for rank, words in _WORDS.items() for word in words.split()}
_FIRST_WORD = regex(r"[a-z]+")


def priority_of(value: object) -> float | None:
    """Reads `2`, `"P1"`, `"high"` and `"must-have"`. None for anything else."""
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    if not isinstance(value, str):
        return value if abs(value) < 10**9 else None
    text = value.strip().lower()
    if number := _NUMBER.match(text):
        return float(number[1])
    word = _FIRST_WORD.match(text)
    return _RANKS.get(word[0]) if word else None
