"""What the JSON and YAML dialects share: turning entries into criteria, and the file's own fields."""

from collections.abc import Callable, Iterable
from typing import Any

from enforcer.contracts.dialects.structured.entries import Content, is_comment, read_entry
from enforcer.contracts.dialects.structured.locating import EntryRun, header_of, refuse_twins
from enforcer.contracts.dialects.structured.values import EntryError, scalar_text
from enforcer.contracts.dialects.structured.vocabulary import canonical, is_set, keys_by_name, state_of
from enforcer.contracts.model import Clause, Contract, Criterion
from enforcer.core.documents.document import Document, KeyPath
from enforcer.core.documents.encoding import Decoded, line_feeds
from enforcer.core.documents.json_document import JsonDocument
from enforcer.core.patterns import regex

REQUEST_FIELDS = ("request", "principalstatedgoal")
PROGRESS = regex(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\b")


class EntryReader:
    """Reads each distinct entry once: successive versions of a list share nearly all of them."""

    def __init__(self, free_fields: Iterable[str] = ()) -> None:
        self._free = frozenset(map(canonical, free_fields))
        self._known: dict[str, Content] = {}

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
                if (content := self._known.get(source)) is None:
                    content = self._known[source] = self.content(document, place, entries[key])
                if not content.terms.texts and is_comment(entries[key]):
                    continue
                if isinstance(key, str) and content.terms.id is None:
                    content = content._replace(terms=content.terms._replace(id=key))
                criterion = Criterion(len(criteria) + 1, line, place, *content)
                if skipped and content.state == "open":
                    criterion = criterion._replace(state="skip", skipped_with_group=True)
                criteria.append(criterion)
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
        if match := PROGRESS.match(str(field(name))):
            return complete, (int(match[1]), int(match[2]), line(name))
    return complete, None
