"""The criteria of a JSON or YAML file: its entries, their subtasks, and those in an archive.

A subtask's id is `TASK.SUBTASK`, as Task Master writes it.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from enforcer.contracts.dialects.structured.entries import (
    Content,
    EntryError,
    is_comment,
    read_entry,
    scalar_text,
)
from enforcer.contracts.dialects.structured.lists import EntryRun, header_of, is_whole_entry, refuse_twins
from enforcer.contracts.dialects.structured.vocabulary import (
    canonical,
    is_set,
    keys_by_name,
    names_an_archive,
    state_of,
)
from enforcer.contracts.model import Clause, Contract, Criterion
from enforcer.core.documents.document import Document, KeyPath
from enforcer.core.documents.encoding import Decoded, line_feeds
from enforcer.core.documents.formats import parse
from enforcer.core.documents.json_document import JsonDocument
from enforcer.core.patterns import regex

REQUEST_FIELDS = ("request", "principalstatedgoal")
_PROGRESS = regex(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\b")

# These search the text backwards, so that they start at a colon, which is quick to find.
_JSON_KEY = regex(r':\s*+"([^"]{1,200}+)')
_YAML_KEY = regex(r":([^\n:]{1,200}+)")


class EntryReader:
    """Reads each distinct entry once: successive versions of a list share nearly all of them."""

    def __init__(self, free_fields: Iterable[str] = ()) -> None:
        self._free = frozenset(map(canonical, free_fields))
        # By the entry's text: those that were met, and those that an earlier check left.
        self.known: dict[str, Content] = {}
        self.earlier: dict[str, Content] = {}

    def content(self, document: Document, path: KeyPath, entry: Any) -> Content:
        if not isinstance(entry, (dict, str)):
            raise document.error(path, "an entry must be an object; this shape would hide what is in it")
        try:
            return read_entry(entry, self._free)
        except EntryError as error:
            raise document.error(path, str(error)) from error

    def criteria(self, document: Document, runs: Iterable[EntryRun]) -> list[Criterion]:
        """A mapping is a list whose keys are the ids."""
        criteria: list[Criterion] = []
        text, line, counted = line_feeds(document.text), 1, 0
        is_json = isinstance(document, JsonDocument)
        for parent, only, skipped in runs:
            entries, spans = document.value(parent), document.children(parent)
            if len(spans) != len(entries) or any(span.key == "<<" for span in spans[:1]):
                raise document.error(parent, "the entries come through an alias; write them out here")
            chosen = [spans[only]] if isinstance(only, int) else [s for s in spans if only in (None, s.key)]
            for key, start, value_start, end in chosen:
                line, counted = line + text.count("\n", counted, start), start
                # The same YAML text can mean something else once an anchor changes.
                source, place = text[value_start:end] if is_json else repr(entries[key]), (*parent, key)
                if (content := self.known.get(source)) is None:
                    content = self.earlier.get(source) or self.content(document, place, entries[key])
                    self.known[source] = content
                if not content.terms.texts and is_comment(entries[key]):
                    continue
                if isinstance(key, str) and content.terms.id is None:
                    content = content._replace(terms=content.terms._replace(id=key), short_id=None)
                criterion = Criterion(len(criteria) + 1, line, place, *content)
                if skipped and content.state == "open":
                    criterion = criterion._replace(state="skip", skipped_with_group=True)
                criteria.append(criterion)
        # Where many entries share a `feature_id`, it names their group.
        others = [criterion.short_id for criterion in criteria if criterion.short_id]
        if others and 2 * len(set(others)) <= len(others):
            return [criterion._replace(short_id=None) for criterion in criteria]
        return criteria


def assemble(
    path: str,
    dialect: str,
    source: Decoded,
    document: Document,
    criteria: list[Criterion],
    main_lists: tuple[KeyPath, ...],
) -> Contract:
    header = header_of(document)
    keys = keys_by_name(document.value(header))
    if keys:
        refuse_twins(document, header, (*REQUEST_FIELDS, "branchname", "draft"))

    def field(name: str) -> Any:
        return document.value((*header, keys[name])) if name in keys else None

    def line(name: str) -> int:
        return document.line((*header, keys[name]))

    clauses = tuple(
        Clause("request", scalar_text(field(name)), line(name), (*header, keys[name]))
        for name in REQUEST_FIELDS
        if field(name)
    )
    complete, progress = self_report(field, line) if dialect == "isc" else (None, None)
    branch = scalar_text(field("branchname")) if field("branchname") else None
    draft = is_draft(field("draft"))
    return Contract(
        path, dialect, source, tuple(criteria), clauses, branch, draft, complete, progress, main_lists
    )


def is_draft(value: object) -> bool:
    return is_set(value) and state_of(value) == "pass"


def self_report(
    field: Callable[[str], Any], line: Callable[[str], int]
) -> tuple[int | None, tuple[int, int, int] | None]:
    """The line on which the file calls itself complete, and its own M/N with its line."""
    complete = next((line(name) for name in ("phase", "status") if state_of(field(name)) == "pass"), None)
    for name in ("progress", "verificationsummary"):
        if match := _PROGRESS.match(str(field(name))):
            return complete, (int(match[1]), int(match[2]), line(name))
    return complete, None


def list_under(document: Document, path: KeyPath, name: str) -> KeyPath | None:
    value = document.value(path)
    key = keys_by_name(value).get(name)
    if key is None:
        return None
    refuse_twins(document, path, (name,))
    return (*path, key) if isinstance(value[key], list) else None


def tasks_under(
    document: Document,
    tasks: KeyPath,
    tag: str,
    entries: EntryReader,
    parent: str = "",
    priority: float | None = None,
) -> Iterator[tuple[KeyPath, Content]]:
    """Each task, then its subtasks, which share its priority unless they have their own."""
    values = document.value(tasks)
    siblings = {scalar_text(entry.get("id")) for entry in values if isinstance(entry, dict)}
    short = {name.removeprefix(parent) for name in siblings}
    for index, entry in enumerate(values):
        place = (*tasks, index)
        subtasks = list_under(document, place, "subtasks")
        own = {key: value for key, value in entry.items() if key != subtasks[-1]} if subtasks else entry
        content = entries.content(document, place, own)
        name, names = content.terms.id, content.terms.depends_on
        terms = content.terms._replace(
            id=name and tag + parent + name,
            depends_on=tuple(tag + (parent if other in short else "") + other for other in names),
        )
        # Some versions store a subtask's id whole, `1.1`, and later ones repair that to `1`.
        short_id, former = None, None
        if parent and name and name.startswith(parent):
            short_id = tag + name
            stored = tuple(tag + (parent if other in siblings else "") + other for other in names)
            former = terms._replace(depends_on=stored) if stored != terms.depends_on else None
        elif parent and name:
            former = terms._replace(id=tag + parent + parent + name)
        rank = priority if content.priority is None else content.priority
        yield (
            place,
            content._replace(
                terms=terms, priority=rank, short_id=short_id, logs_in_details=True, former=former
            ),
        )
        if subtasks:
            inner = f"{parent}{scalar_text(entry.get('id'))}."
            yield from tasks_under(document, subtasks, tag, entries, inner, rank)


def _collections(value: Any, path: KeyPath, is_archive: bool) -> Iterator[tuple[KeyPath, Any]]:
    """Each list or mapping that lies in an archive, outermost first."""
    if is_archive:
        yield path, value
    for key, member in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(member, dict | list):
            yield from _collections(
                member, (*path, key), is_archive or (isinstance(key, str) and names_an_archive(key))
            )


def archived_entries(
    path: str, source: Decoded, entries: EntryReader, whole_file: bool, with_subtasks: bool
) -> Iterator[Criterion]:
    """Those in the whole file, or only under a key such as `archived`."""
    # Most lists have no such key, and need not be parsed again to find that out.
    keys = (_YAML_KEY if path.lower().endswith((".yaml", ".yml")) else _JSON_KEY).findall(source.text[::-1])
    if not whole_file and not any(names_an_archive(key[::-1]) for key in set(keys)):
        return
    document = parse(path, source.text, several=True)
    is_collection = isinstance(document.data, dict | list)
    for place, members in _collections(document.data, (), whole_file) if is_collection else ():
        if with_subtasks:
            if isinstance(members, list) and all(map(is_whole_entry, members)) and "subtasks" not in place:
                for task, content in tasks_under(document, place, "", entries):
                    yield Criterion(0, 0, task, *content)
            continue
        for key, member in members.items() if isinstance(members, dict) else enumerate(members):
            if is_whole_entry(member):
                content = entries.content(document, (*place, key), member)
                if isinstance(key, str) and content.terms.id is None:
                    content = content._replace(terms=content.terms._replace(id=key), short_id=None)
                yield Criterion(0, 0, (*place, key), *content)
