"""Feature lists, Ralph's `prd.json` and structured ISC files: a list of entries, under one of many keys."""

from collections.abc import Iterator
from typing import Any

from enforcer import limits
from enforcer.contracts.commands import as_command
from enforcer.contracts.model import CLAIM_NAMES, Contract, Criterion
from enforcer.contracts.names import is_shared_name
from enforcer.contracts.structured import EntryReader, assemble, keys_by_name
from enforcer.contracts.vocabulary import STATUS_FIELDS, canonical, role_of, state_of
from enforcer.documents.document import Document, KeyPath
from enforcer.documents.encoding import Decoded
from enforcer.documents.parsing import parse
from enforcer.patterns import regex

# Only the first that is present counts, so an entry moved to a sibling list is deleted.
_CONTAINERS = (
    "userstories",
    "features",
    "criteria",
    "stories",
    "tests",
    "testcases",
    "tasks",
    "requirements",
    "items",
)
_PUT_AWAY = regex(
    "archiv|remov|delet|defer|skip|drop|cancel|future|later|scope|obsolete|deprecat|old|disabled|wont"
)


def _values(collection: Any) -> list[Any]:
    return list(collection.values()) if isinstance(collection, dict) else collection


def _is_entry(value: Any) -> bool:
    return any(name in CLAIM_NAMES or name in STATUS_FIELDS for name in keys_by_name(value))


def _has_status(value: Any) -> bool:
    return any(name in STATUS_FIELDS and state_of(value[key]) for name, key in keys_by_name(value).items())


def _is_group(value: Any) -> bool:
    """A category or phase: it has no `passes` or steps of its own, and holds a list of real entries."""
    keys = keys_by_name(value)
    if "passes" in keys or any(role_of(key) == "steps" for key in keys.values()):
        return False
    return any(
        isinstance(value[keys[name]], list) and any(map(_has_status, value[keys[name]]))
        for name in _CONTAINERS
        if name in keys
    )


def _lists(value: Any, path: KeyPath, expected: bool) -> Iterator[KeyPath]:
    """Where the entries are. `expected`: the key itself says that this value holds them."""
    if not _is_structure(value) or len(path) > limits.NESTING:
        return
    keys = keys_by_name(value)
    containers = [
        keys[name] for name in _CONTAINERS if name in keys and isinstance(value[keys[name]], dict | list)
    ]
    if containers and not (expected and path):
        filled = next(
            (key for key in containers if any(map(_is_structure, _values(value[key])))), containers[0]
        )
        yield from _lists(value[filled], (*path, filled), True)
    elif not any(map(_is_group, _values(value)[:50])) and _holds_entries(value, expected):
        yield path
    else:
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            if not _PUT_AWAY.search(canonical(str(key))):
                yield from _lists(child, (*path, key), False)


def _is_structure(value: Any) -> bool:
    return isinstance(value, dict | list)


def _holds_entries(collection: Any, expected: bool) -> bool:
    values = _values(collection)
    if isinstance(collection, dict) and not all(isinstance(value, dict) for value in values):
        return False
    if expected:
        return any(map(_is_entry, values)) or not any(map(_is_structure, values))
    return any(
        _has_status(value) and not set(keys_by_name(value)).isdisjoint(CLAIM_NAMES) for value in values
    )


def _is_work(criterion: Criterion, document: Document, shared_name: bool) -> bool:
    """Tells a list of work from a marketing page's or a model's features."""
    if criterion.status_field and (not shared_name or _has_status(document.value(criterion.place))):
        return True
    return bool(criterion.claim and criterion.terms.steps) and not shared_name


def read(path: str, source: Decoded, dialect: str, entries: EntryReader, known: bool) -> Contract | None:
    """`known`: another version of this file is a contract, so this one is too if it has a list at all."""
    document = parse(path, source.text)
    lists = list(_lists(document.data, (), isinstance(document.data, list)))
    if not lists or not (known or any(any(map(_is_entry, _values(document.value(at)))) for at in lists)):
        return None
    criteria = entries.criteria(document, lists)
    names = {canonical(str(at[-1])) for at in lists if at}
    if "userstories" in names:
        dialect = "ralph"
    elif "criteria" in names and any(name == "claim" for entry in criteria for name, _ in entry.terms.texts):
        dialect = "isc"
    elif dialect == "isc" and "criteria" not in names:
        dialect = "feature-list"
    shared_name = is_shared_name(path)
    if dialect == "isc":
        criteria = [_with_command(criterion) for criterion in criteria]
    elif not known and not any(_is_work(criterion, document, shared_name) for criterion in criteria):
        return None
    return assemble(path, dialect, source, document, criteria)


def _with_command(criterion: Criterion) -> Criterion:
    steps = criterion.terms.steps
    return criterion._replace(command=as_command(steps[0])) if len(steps) == 1 else criterion
