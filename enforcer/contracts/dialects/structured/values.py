"""The locked text inside a JSON or YAML value of any shape."""

import json
from collections.abc import Iterator
from typing import Any

from enforcer.contracts.dialects.structured.vocabulary import (
    canonical,
    is_link,
    is_set,
    records_a_run,
    role_of,
    state_of,
    states_a_demand,
)
from enforcer.core import limits
from enforcer.core.documents.json_document import TOO_DEEP
from enforcer.core.text import normalise


class EntryError(Exception):
    """The entry cannot be read without guessing."""


def scalar_text(value: Any) -> str:
    return normalise(value) if isinstance(value, str) else json.dumps(value)


def leaves(value: Any, label: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Every scalar inside a value, with the keys that lead to it."""
    if depth > limits.NESTING:
        raise EntryError(TOO_DEEP)
    if isinstance(value, dict):
        for key in sorted(value, key=canonical):
            yield from leaves(value[key], f"{label}\0{key}", depth + 1)
    elif isinstance(value, list):
        for item in value:
            yield from leaves(item, label, depth + 1)
    elif value is not None and value != "":
        yield label, value


def _is_locked(keys: list[str], value: Any) -> bool:
    """Inside a step or an unknown field, a nested status may move and notes may change, but nothing may be skipped."""
    if not keys:
        return True
    if any(canonical(key) in ("expect", "expected") for key in keys[:-1]) and not isinstance(value, bool):
        return True  # The status or comment that the product must show.
    roles = [role_of(key) for key in keys]
    if "note" in roles or "evidence" in roles:
        return False
    if roles[-1] == "status" or canonical(keys[-1]) in ("met", "checked"):
        return state_of(value) not in ("open", "pass")
    if roles[-1] == "skip":
        return is_set(value)
    return not records_a_run(keys[-1])


def pieces(value: Any, numbers: bool = True) -> list[str]:
    """The locked text in a value: one piece for each item of a list."""
    found = []
    for item in value if isinstance(value, list) else [value]:
        parts = []
        for label, leaf in leaves(item):
            keys = label.split("\0")[1:]
            counts = (
                isinstance(leaf, str)
                or numbers
                or any(states_a_demand(key) or role_of(key) == "skip" for key in keys)
            )
            if counts and _is_locked(keys, leaf):
                parts.append((".".join(map(canonical, keys)) + ": " if keys else "") + scalar_text(leaf))
        if piece := "; ".join(filter(None, parts)):
            found.append(piece)
    return found


def extras_of(key: str, name: str, value: Any) -> list[tuple[str, str]]:
    # A mapping is split by key, so that filling in one more is an addition and not a rewrite.
    items = [{inner: value[inner]} for inner in value] if isinstance(value, dict) else value
    if name in ("expect", "expected") and isinstance(value, dict):
        items = [{name: item} for item in items]
    found = pieces(items, numbers=states_a_demand(key))
    if isinstance(value, dict):
        return [
            (name, piece)
            for piece in found
            if not is_link(f"{key} {piece.partition(': ')[0]}", piece.partition(": ")[2])
        ]
    return [(name, piece) for piece in found if not is_link(key, piece)]
