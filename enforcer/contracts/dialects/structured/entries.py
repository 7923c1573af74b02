"""One JSON or YAML entry, read into a criterion's terms and state."""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from enforcer.contracts.dialects.probes import as_command, is_prose
from enforcer.contracts.dialects.structured.vocabulary import (
    ID_FIELDS,
    MILESTONES,
    STATUS_FIELDS,
    Role,
    canonical,
    is_link,
    is_plainly_no_skip,
    is_set,
    records_a_run,
    role_of,
    state_of,
    states_a_demand,
    without_box,
)
from enforcer.contracts.model import ALL_CLAIM_NAMES, CLAIM_NAMES, STAND_IN_CLAIMS, EntryFault, State, Terms
from enforcer.core.patterns import regex
from enforcer.core.text import normalise, quoted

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

# Task Master appends an agent's progress log to `details` between these tags.
# The second branch takes the rest of the text after a tag that is never closed, which keeps the search linear.
_PROGRESS_LOG = regex(r"<info added on (?:[^>]{0,200}+>(.*?)</info added on [^>]{0,200}+>|.*)", re.DOTALL)
_CLAIMS = frozenset(ALL_CLAIM_NAMES)
_NOTHING = ("none", "n/a", "-")
_POLARITIES = {"positive": False, "negative": True, "anti": True, "none": False, "": False}


class EntryError(Exception):
    """The entry cannot be read without guessing."""


def scalar_text(value: Any) -> str:
    return normalise(value) if isinstance(value, str) else json.dumps(value)


def leaves(value: Any, label: str = "") -> Iterator[tuple[str, Any]]:
    """Every scalar inside a value, with the keys that lead to it."""
    if isinstance(value, dict):
        for key in sorted(value, key=canonical):
            yield from leaves(value[key], f"{label}\0{key}")
    elif isinstance(value, list):
        for item in value:
            yield from leaves(item, label)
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


def _extras_of(key: str, name: str, value: Any) -> list[tuple[str, str]]:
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


def priority_of(value: object) -> float | None:
    """A number to sort by, lowest first, from `2`, `"P1"`, `"high"` or `"must-have"`. None for anything else."""
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    if not isinstance(value, str):
        return value if abs(value) < 10**9 else None
    text = value.strip().lower()
    if number := _NUMBER.match(text):
        return float(number[1])
    word = _FIRST_WORD.match(text)
    return _RANKS.get(word[0]) if word else None


class Content(NamedTuple):
    """The fields of a `Criterion` that do not depend on where the entry stands."""

    terms: Terms
    state: State
    notes: tuple[str, ...]
    citations: tuple[str, ...]
    command: str | None
    status_field: str | None
    faults: tuple[EntryFault, ...]
    priority: float | None
    fields: tuple[str, ...]
    short_id: str | None = None
    logs_in_details: bool = False
    former: Terms | None = None


class _Layout(NamedTuple):
    """An entry's keys by role, as (key, canonical name). A list has few layouts, so each is sorted once."""

    keys: tuple[str, ...]
    id: str | None
    other_id: str | None
    priority: str | None
    texts: list[tuple[str, str]]
    steps: list[str]
    statuses: list[str]
    others: list[tuple[str, str, Role]]


@cache
def _layout(keys: tuple[str, ...], free: frozenset[str]) -> _Layout:
    names: dict[str, str] = {}
    for key in keys:
        if (twin := names.setdefault(canonical(key), key)) != key and role_of(key) not in ("free", "note"):
            raise EntryError(f'"{twin}" and "{key}" are the same field, so one value hides the other')
    stand_in = None
    if names.keys().isdisjoint(CLAIM_NAMES):
        stand_in = next((name for name in STAND_IN_CLAIMS if name in names), None)
    fields: list[tuple[str, str, Role]] = [
        (key, name, "text" if name == stand_in else role_of(key)) for name, key in sorted(names.items())
    ]
    statuses = [name for name in STATUS_FIELDS if name in names]
    statuses = [name for name in statuses if name not in MILESTONES] or statuses[:1]
    return _Layout(
        keys,
        names.get("id"),
        None if "id" in names else next((names[name] for name in ID_FIELDS if name in names), None),
        names.get("priority"),
        [(key, name) for key, name, role in fields if role == "text"],
        [key for key, _, role in fields if role == "steps"],
        [names[name] for name in statuses],
        [
            (key, name, role)
            for key, name, role in fields
            if role not in ("id", "text", "steps", "status", "free")
            and not (role == "unknown" and name in free)
        ],
    )


def _dependencies(value: Any) -> list[str]:
    items = value if isinstance(value, list) else [value]
    if isinstance(value, str) and not any(map(is_sentence, value.split(","))):
        items = value.split(",")
    names = pieces([item.get("id", item) if isinstance(item, dict) else item for item in items])
    return [name for name in names if name.lower() not in _NOTHING]


def is_sentence(dependency: str) -> bool:
    """Whether a dependency is prose ("the billing API is deployed"), which need not name an entry."""
    return len(dependency.split()) > 2


def _verify_spec(value: Any) -> dict[str, Any] | None:
    """None for prose, which is locked as text and never run."""
    if isinstance(value, str) and (text := value.strip()) and not is_prose(text):
        return {"run": as_command(text) or text}
    return value if isinstance(value, dict) and any(leaves(value)) else None


def _status(entry: dict[str, Any], keys: list[str]) -> tuple[State, list[EntryFault]]:
    # `"completed": "2026-01-05"` is a date, not a status.
    state = state_of(entry[keys[0]])
    faults: list[EntryFault] = []
    if state and len(keys) == 1:
        return state, faults
    states = {key: state_of(entry[key]) for key in keys}
    if state is None and canonical(keys[0]) in STATUS_FIELDS[:5]:
        value = entry[keys[0]]
        # A harness takes any text in `passes` for true.
        is_harmless = canonical(keys[0]) in ("status", "state") and is_plainly_no_skip(value)
        faults.append(EntryFault(f"has the unknown {keys[0]} {quoted(str(value))}", True, is_harmless))
    if "skip" in states.values():
        return "skip", faults
    for key in keys[1:]:
        # `tested` beside a failing `passes` is honest: it was tried, and failed.
        if state != "pass" and states[key] == "pass" and canonical(key) != "tested":
            faults.append(EntryFault(f'is open by "{keys[0]}" but passing by "{key}"', about_status=True))
    return state or "open", faults


class _Additions:
    """Collects the fields that most entries do not have."""

    def __init__(self) -> None:
        self.negative = self.skipped = False
        self.verify: str | None = None
        self.depends_on: list[str] = []
        self.extras: list[tuple[str, str]] = []
        self.notes: list[str] = []
        self.citations: list[str] = []
        self.faults: list[EntryFault] = []

    def take(self, key: str, name: str, role: Role, value: Any) -> None:
        if role in ("note", "evidence"):
            texts = [leaf.strip() for _, leaf in leaves(value) if isinstance(leaf, str)]
            (self.notes if role == "note" else self.citations).extend(texts)
        elif role == "depends":
            self.depends_on += _dependencies(value)
        elif role == "polarity":
            polarity = str(value).strip().lower()
            self.negative = _POLARITIES.get(polarity, False)
            if polarity not in _POLARITIES:
                self.faults.append(
                    EntryFault(f"has the unknown polarity {quoted(polarity)}; use positive or negative")
                )
        elif role == "verify" and (spec := _verify_spec(value)):
            self.verify = json.dumps(spec, sort_keys=True, ensure_ascii=False)
        elif role in ("skip", "keep") and not isinstance(value, list | dict):
            self.skipped |= value is not None and is_set(value) == (role == "skip")
        else:
            self.extras += _extras_of(key, name, value)


_NO_ADDITIONS = _Additions()


def progress_blocks(details: str) -> list[re.Match[str]]:
    return [block for block in _PROGRESS_LOG.finditer(details) if block[1] is not None]


def without_progress(details: str) -> str:
    return _PROGRESS_LOG.sub(lambda block: block[0] if block[1] is None else "", details)


def _texts(entry: dict[str, Any], layout: _Layout, notes: list[str]) -> list[tuple[str, str]]:
    texts = []
    for key, name in layout.texts:
        value = entry[key]
        if not isinstance(value, str):
            value = "; ".join(pieces(value or None))
        elif name == "details":
            notes += (block[1].strip() for block in progress_blocks(value))
            value = without_progress(value)
        if text := normalise(value):
            texts.append((name, text))
    return texts


def _steps(entry: dict[str, Any], layout: _Layout) -> list[str]:
    steps: list[str] = []
    for key in layout.steps:
        value = entry[key]
        if isinstance(value, list) and set(map(type, value)) == {str}:
            steps += filter(None, map(normalise, value))
        else:
            steps += pieces(value)
    return [without_box(step) if step[0] in "[-" else step for step in steps]


def is_comment(entry: dict[str, Any] | str) -> bool:
    """Whether the entry is only a divider such as `{"_comment": "..."}`."""
    return (
        isinstance(entry, dict)
        and bool(entry)
        and all(
            key in ("_comment", "comment", "//", "_section") and isinstance(text, str)
            for key, text in entry.items()
        )
    )


def read_entry(entry: dict[str, Any] | str, free: frozenset[str]) -> Content:
    if isinstance(entry, str):
        entry = {"description": entry}
    layout = _layout(tuple(entry), free)
    more = _Additions() if layout.others else _NO_ADDITIONS
    for key, name, role in layout.others:
        more.take(key, name, role, entry[key])
    state, faults = _status(entry, layout.statuses) if layout.statuses else ("open", [])
    notes = list(more.notes)
    texts = _texts(entry, layout, notes)
    if _CLAIMS.isdisjoint(dict(texts)):
        faults.append(EntryFault("has no description, title or claim"))
    identifier = entry[layout.id] if layout.id else None
    other_id = entry[layout.other_id] if layout.other_id else None
    terms = Terms(
        None if identifier is None else scalar_text(identifier) or None,
        tuple(texts),
        tuple(_steps(entry, layout)),
        more.negative,
        tuple(sorted(set(more.depends_on))) if more.depends_on else (),
        more.verify,
        (),
        tuple(more.extras),
    )
    return Content(
        terms,
        "skip" if more.skipped else state,
        tuple(notes),
        tuple(more.citations),
        None,
        layout.statuses[0] if layout.statuses else None,
        (*faults, *more.faults),
        priority_of(entry[layout.priority]) if layout.priority else None,
        layout.keys,
        scalar_text(other_id) or None if type(other_id) in (str, int) else None,
    )
