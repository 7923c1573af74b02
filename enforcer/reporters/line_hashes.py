"""The `primaryLocationLineHash` by which GitHub code scanning follows an alert from commit to commit.

It must be the very hash that GitHub's uploader computes, or that warns of every result.
"""

from collections import Counter
from collections.abc import Collection

_WINDOW = 100
_END_OF_FILE = "\uffff"


def line_hashes(content: bytes, wanted: Collection[int]) -> dict[int, str]:
    """A hash of the 100 characters from each line's start, less blanks, and how often they have occurred."""
    text = content.decode(errors="replace").replace("\r\n", "\n").replace("\r", "\n")
    text = text.replace(" ", "").replace("\t", "") + _END_OF_FILE + "\0" * _WINDOW
    hashes: dict[int, str] = {}
    seen: Counter[bytes] = Counter()
    start = 0
    for line in range(1, max(wanted, default=0) + 1):
        # It counts as JavaScript does, in UTF-16 units.
        window = text[start : start + _WINDOW].encode("utf-16-be")[: 2 * _WINDOW]
        seen[window] += 1
        if line in wanted:
            hashes[line] = f"{_hash(window):x}:{seen[window]}"
        if not (start := text.find("\n", start) + 1):
            break
    return hashes


def _hash(window: bytes) -> int:
    value = 0
    for high, low in zip(window[::2], window[1::2], strict=True):
        value = (value * 37 + (high << 8 | low)) % 2**64
    return value
