"""Where a JSON or YAML file keeps its entries: in one list, in several, or in groups."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from enforcer.contracts.dialects.structured.vocabulary import (
    STATUS_FIELDS,
    canonical,
    keys_by_name,
    puts_away,
    role_of,
    state_of,
    words_of,
)
from enforcer.contracts.model import ALL_CLAIM_NAMES
from enforcer.core import limits
from enforcer.core.documents.document import Document, KeyPath
from enforcer.core.documents.json_document import TOO_DEEP

_FEATURE_KEYS = ("userstories", "features", "stories")
# In order of authority. The first that is filled is the file's main list.
_LIST_KEYS = (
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
# Beside the main list, a key that ends in one of these holds work too. Any other is the file's own business.
_WORK_WORDS = frozenset((*_LIST_KEYS, "bugs", "improvements", "enhancements"))
_PUT_AWAY_WORDS = frozenset(
    """archived removed deleted deferred skipped dropped cancelled canceled obsolete deprecated disabled ignored
    excluded descoped postponed superseded abandoned future later old wont wontfix wontdo example examples""".split()  # noqa: SIM905
)


class EntryRun(NamedTuple):
    """Entries that stand together: a whole list, or only the member `only` where its neighbours are groups."""

    path: KeyPath
    only: str | int | None = None
    # A group around them is marked as skipped.
    skipped: bool = False

    def entries(self, document: Document) -> list[Any]:
        collection = document.value(self.path)
        return _values(collection) if self.only is None else [collection[self.only]]


def find_runs(document: Document) -> list[EntryRun]:
    """Every run of entries, in the order of the file."""
    if not document.is_stream:
        return list(_search(document, EntryRun(()), document.data, isinstance(document.data, list)))
    runs = []
    for index, part in enumerate(document.data):
        if _is_lone_entry(part):
            runs.append(EntryRun((), index))
        else:
            runs += _search(document, EntryRun((index,)), part, isinstance(part, list))
    return runs


def _is_lone_entry(part: Any) -> bool:
    """Whether one of several YAML documents is itself an entry, and not a header or a list."""
    has_a_state = any(name in STATUS_FIELDS for name in keys_by_name(part)) or _has_steps(part)
    return has_a_state and is_entry(part) and not _is_group(part, among_entries=False)


def header_of(document: Document) -> KeyPath:
    """Where the file's own fields are."""
    return (0,) if document.is_stream and not _is_lone_entry(document.data[0]) else ()


def main_lists(document: Document) -> tuple[KeyPath, ...]:
    """The top-level lists that an agent's harness would read, empty ones included."""
    return tuple((key,) for key in _list_keys(document.data))


def refuse_twins(document: Document, path: KeyPath, names: tuple[str, ...]) -> None:
    """Raises for keys such as `features` beside `Features`: two readers could each take a different one."""
    seen: dict[str, str] = {}
    for key in document.value(path):
        if (name := canonical(key)) in names and seen.setdefault(name, key) != key:
            problem = f'"{seen[name]}" and "{key}" are the same key, so one hides the other'
            raise document.error((*path, key), problem)


def is_entry(value: Any) -> bool:
    return any(name in ALL_CLAIM_NAMES or name in STATUS_FIELDS for name in keys_by_name(value))


def has_status(value: Any) -> bool:
    return any(name in STATUS_FIELDS and state_of(value[key]) for name, key in keys_by_name(value).items())


def _has_steps(value: Any) -> bool:
    return any(role_of(key) == "steps" for key in keys_by_name(value).values())


def is_whole_entry(value: Any) -> bool:
    return has_status(value) and not keys_by_name(value).keys().isdisjoint(ALL_CLAIM_NAMES)


def _is_structure(value: Any) -> bool:
    return isinstance(value, dict | list)


def _values(collection: Any) -> list[Any]:
    return list(collection.values()) if isinstance(collection, dict) else collection


def _list_keys(value: Any) -> list[str]:
    keys = keys_by_name(value)
    return [keys[name] for name in _LIST_KEYS if name in keys and _is_structure(value[keys[name]])]


def _is_group(value: Any, among_entries: bool) -> bool:
    """A category or phase: it has no `passes` or steps of its own, and holds a list of real entries."""
    if not isinstance(value, dict) or "passes" in value or _has_steps(value):
        return False
    inner = _list_keys(value)
    if among_entries and inner and has_status(value):
        # A feature with tasks or tests of its own is still a feature.
        inner = [key for key in inner if canonical(key) in _FEATURE_KEYS]
    return any(isinstance(value[key], list) and any(map(has_status, value[key])) for key in inner)


def _is_put_away(key: str | int) -> bool:
    """Whether the key names an archive. That is not read, so an entry moved there is deleted."""
    words = words_of(str(key))
    return words[:1] == ["archive"] or not _PUT_AWAY_WORDS.isdisjoint(words) or "outofscope" in "".join(words)


def _is_skipped(group: Any, path: KeyPath) -> bool:
    """Whether a group is flagged as skipped. Only `true` counts: `"skipped": 2` is a tally."""
    own_key = str(path[-1]) if path else ""
    if own_key and canonical(own_key) not in _LIST_KEYS and puts_away(" ".join(words_of(own_key))):
        return True
    for name, key in keys_by_name(group).items():
        value = group[key]
        if (name in STATUS_FIELDS and state_of(value) == "skip") or (
            value is True and role_of(key) == "skip"
        ):
            return True
        if name in ("name", "title") and path and isinstance(value, str) and puts_away(value):
            return True
    return False


def _holds_entries(collection: Any, expected: bool) -> bool:
    values = _values(collection)
    if isinstance(collection, dict) and not all(isinstance(value, dict) for value in values):
        return False
    if expected:
        return any(map(is_entry, values)) or not any(map(_is_structure, values))
    return any(map(is_whole_entry, values))


def _search(document: Document, at: EntryRun, value: Any, expected: bool) -> Iterator[EntryRun]:
    """Finds runs inside a value. With `expected`, its key already says that it holds entries."""
    if not _is_structure(value):
        return
    if len(at.path) >= limits.NESTING:
        raise document.error(at.path[:1], TOO_DEEP)
    at = at._replace(skipped=at.skipped or _is_skipped(value, at.path))
    if _list_keys(value) and not (expected and at.path):
        yield from _named_lists(document, at, value)
        return
    members = list(value.items() if isinstance(value, dict) else enumerate(value))
    groups = {key for key, member in members if _is_group(member, among_entries=expected and bool(at.path))}
    if not groups and _holds_entries(value, expected):
        yield at
        return
    for key, member in members:
        if _is_put_away(key):
            continue
        if expected and groups and key not in groups and is_whole_entry(member) and not _is_hollow(member):
            yield at._replace(only=key)
        else:
            yield from _search(document, at._replace(path=(*at.path, key)), member, False)


def _is_hollow(member: Any) -> bool:
    """A group that has no entries yet."""
    return any(canonical(key) in _FEATURE_KEYS for key in _list_keys(member))


def _named_lists(document: Document, at: EntryRun, holder: dict[str, Any]) -> Iterator[EntryRun]:
    """The main list, and each list beside it that is named as work and has statuses."""
    refuse_twins(document, at.path, _LIST_KEYS)
    named = _list_keys(holder)
    main = next((key for key in named if any(map(_is_structure, _values(holder[key])))), named[0])
    runs = {
        key: list(_search(document, at._replace(path=(*at.path, key)), value, True))
        for key, value in holder.items()
        if key in named or (_WORK_WORDS.intersection(words_of(key)[-1:]) and not _is_put_away(key))
    }

    def entries(key: str) -> Iterator[Any]:
        return (entry for run in runs[key] for entry in run.entries(document))

    others = [key for key in runs if key != main and any(map(is_whole_entry, entries(key)))]
    # Features that are only described, beside tasks that have statuses, are background.
    is_background = others and not any(has_status(entry) or _has_steps(entry) for entry in entries(main))
    for key in runs:
        if key in others or (key == main and not is_background):
            yield from runs[key]
