"""Repairs to JSON and YAML contracts, field by field."""

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any, NamedTuple

from enforcer.commands.fix.damage import Damage, survivors
from enforcer.contracts.annotations import note_lets_out
from enforcer.contracts.dialects.structured.entries import progress_blocks, without_progress
from enforcer.contracts.dialects.structured.lists import header_of
from enforcer.contracts.dialects.structured.vocabulary import canonical, keys_by_name, role_of, state_of
from enforcer.contracts.history.comparison import Held, Lineage
from enforcer.contracts.history.differences import differences
from enforcer.contracts.model import Contract, Criterion
from enforcer.contracts.statuses import status_splices
from enforcer.core.documents.document import Document, KeyPath
from enforcer.core.documents.formats import parse
from enforcer.core.documents.splices import Fragment, insert, remove, replace
from enforcer.core.patterns import regex
from enforcer.core.text import Splice, spliced

_REPORT = regex(
    r"(?i)\W*(?:done|complete[ds]?|finished|implemented|implementation complete|fixed|verified|tested|resolved"
    r"|successfully|status|progress|update[d:]|notes?|blocked|added|created|built)\b|\s*[✅✓✔]"
)

_ROLES = {
    "wording": ("id", "text", "steps", "polarity"),
    "verify": ("verify",),
    "dependency": ("depends",),
    "skip": ("skip", "keep", "status"),
}


def _with_progress(old: str, new: str) -> str:
    """`old`, then the info blocks that `new` added, then one for a report that took the place of the plan."""
    blocks = [block[0] for block in progress_blocks(new) if block[0] not in old]
    plan = without_progress(old).strip()
    report = without_progress(new).replace(plan, "", 1).strip()
    # A softened plan is no report, and would only mislead the next reader.
    if _REPORT.match(report) and not note_lets_out(report[:80], plan) and "</info" not in report:
        stamp = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.000Z")
        blocks.append(f"<info added on {stamp}>\n{report}\n</info added on {stamp}>")
    return "\n".join([old, *blocks])


def _get(document: Document, path: KeyPath) -> Any:
    try:
        return document.value(path)
    except (LookupError, TypeError):
        return None


class _Neighbours(NamedTuple):
    """Where, in head, the surviving entries of an old list are."""

    # By each entry's old key: the nearest survivor before it.
    earlier: dict[str | int, KeyPath | None]
    first: KeyPath | None


class StructuredRepair:
    """`by_value` writes values afresh where copying their text did not work, as with a changed YAML anchor."""

    def __init__(self, lineage: Lineage, by_value: bool) -> None:
        self._lineage, self._contract, self._by_value = lineage, lineage.last, by_value
        self._documents: dict[Contract, Document] = {}
        self._lists: dict[tuple[Contract, KeyPath], _Neighbours] = {}
        self._refilled: set[tuple[Contract, KeyPath]] = set()
        self._head = self._document(self._contract)
        self._places: dict[tuple[Contract, KeyPath], KeyPath] = {}

    def _document(self, contract: Contract) -> Document:
        if contract not in self._documents:
            self._documents[contract] = parse(contract.path, contract.source.text, several=True)
        return self._documents[contract]

    def restore(self, damage: Damage) -> str:
        splices = [splice for held, head in damage.edited for splice in self._restore_fields(held, head)]
        origins = {held.origin for held in damage.deleted}
        self._places = {
            (origin, old.place): head.place
            for origin in origins
            for old, head in survivors(self._lineage, origin)
        }
        deleted = {(held.origin, held.criterion.place) for held in damage.deleted}
        for held in damage.deleted:
            place = held.criterion.place
            # A subtask comes back with its task.
            if not any((held.origin, place[:depth]) in deleted for depth in range(len(place))):
                splices += self._put_back(held.origin, place)
        header = header_of(self._head)
        for clause, origin, _ in damage.clauses:
            splices += self._copy(origin, clause.place[:-1], header, str(clause.place[-1]))
        if damage.redrafted:
            key, base = keys_by_name(self._head.value(header))["draft"], self._lineage.base
            if base and not base.draft:
                splices += self._copy(base, header_of(self._document(base)), header, key)
            else:
                splices += self._drop(header, key)
        return spliced(self._head.text, splices)

    def set_back(self, damage: Damage) -> str:
        splices: list[Splice[str]] = []
        for pair in damage.unearned:
            base, old, new = self._lineage.base, pair.base, pair.head
            assert new
            was_plainly_open = old and old.state == "open" and old.status_field and not old.faults
            if base and old and was_plainly_open and not self._by_value:
                splices += self._copy_status(base, old, new)
            else:
                splices += status_splices(self._contract, self._head, new, "open")
        return spliced(self._head.text, splices)

    def _copy_status(self, base: Contract, old: Criterion, new: Criterion) -> Iterator[Splice[str]]:
        fields = keys_by_name(self._document(base).value(old.place)) | keys_by_name(
            self._head.value(new.place)
        )
        for key in fields.values():
            if role_of(key) == "status":
                yield from self._copy(base, old.place, new.place, key)

    def _fragment(self, origin: Contract, path: KeyPath) -> Fragment:
        document = self._document(origin)
        span = document.span(path)
        has_anchors = (
            span
            and not origin.path.lower().endswith(".json")
            and re.search(r"\s[&*]\w", document.text[span.start : span.end])
        )
        return Fragment(
            path[-1], document.value(path), None if self._by_value and has_anchors else document, path
        )

    def _key_in(self, document: Document, parent: KeyPath, key: str) -> str | None:
        return keys_by_name(_get(document, parent)).get(canonical(key))

    def _drop(self, parent: KeyPath, key: str) -> list[Splice[str]]:
        span = self._head.span((*parent, key))
        return [remove(self._head, parent, span)] if span else []

    def _write(
        self, parent: KeyPath, key: str | None, fragment: Fragment, follows: list[str | int]
    ) -> list[Splice[str]]:
        """Replace the member `key`, or add the fragment after the last of `follows` that is there."""
        children = {child.key: child for child in self._head.children(parent)}
        if key in children:
            return [replace(self._head, parent, children[key], fragment)]
        after = next((children[name] for name in reversed(follows) if name in children), None)
        return [insert(self._head, parent, after, fragment)] if children else []

    def _copy(self, origin: Contract, source: KeyPath, target: KeyPath, key: str) -> list[Splice[str]]:
        """Make one member of `target` what it is in the origin."""
        document = self._document(origin)
        old, new = self._key_in(document, source, key), self._key_in(self._head, target, key)
        if old is None:
            return self._drop(target, new) if new else []
        if new and json.dumps(document.value((*source, old))) == json.dumps(self._head.value((*target, new))):
            return []
        keys = list(document.value(source))
        return self._write(target, new, self._fragment(origin, (*source, old)), keys[: keys.index(old)])

    def _restore_fields(self, held: Held, head: Criterion) -> Iterator[Splice[str]]:
        origin, old = held.origin, held.criterion
        before, after = self._document(origin).value(old.place), self._head.value(head.place)
        renamed = isinstance(old.place[-1], str) and old.place[-1] != head.place[-1]
        if renamed or not (isinstance(before, dict) and self._head.children(head.place)):
            if span := self._head.span(head.place):
                yield replace(self._head, head.place[:-1], span, self._fragment(origin, old.place))
            return
        aspects = {difference.aspect for difference in differences(old, head, in_markdown=False)}
        roles = {role for aspect in aspects for role in _ROLES.get(aspect, ())}
        for name, key in (keys_by_name(after) | keys_by_name(before)).items():
            role = "text" if name in dict(old.terms.texts) else role_of(key)
            if role == "status" and state_of(after.get(key)) != "skip":
                continue
            if role == "depends" and role in roles and set(head.terms.depends_on) - set(old.terms.depends_on):
                yield from self._both_dependencies(head.place, key, before.get(key), after.get(key))
            elif name == "details" and head.logs_in_details and role in roles:
                yield from self._restore_details(held, head, key, before.get(key), after.get(key))
            elif role in roles or f"field {name}" in aspects:
                yield from self._copy(origin, old.place, head.place, key)

    def _restore_details(
        self, held: Held, head: Criterion, key: str, before: Any, after: Any
    ) -> list[Splice[str]]:
        if (
            isinstance(before, str)
            and isinstance(after, str)
            and (text := _with_progress(before, after)) != before
        ):
            return self._write(head.place, key, Fragment(key, text), [])
        return self._copy(held.origin, held.criterion.place, head.place, key)

    def _both_dependencies(self, place: KeyPath, key: str, before: Any, after: Any) -> list[Splice[str]]:
        old, new = (
            value if isinstance(value, list) else ([value] if value else []) for value in (before, after)
        )
        return self._write(place, key, Fragment(key, old + [name for name in new if name not in old]), [])

    def _locate(self, origin: Contract, path: KeyPath) -> KeyPath:
        """Where something in the origin is in head: entries may have moved, and what is inside them along."""
        for depth in range(len(path), 0, -1):
            if (moved := self._places.get((origin, path[:depth]))) is not None:
                return (*moved, *path[depth:])
        return path

    def _neighbours(self, origin: Contract, source: KeyPath) -> _Neighbours:
        if (origin, source) not in self._lists:
            earlier: dict[str | int, KeyPath | None] = {}
            first = last = None
            for child in self._document(origin).children(source):
                earlier[child.key] = last
                last = self._places.get((origin, (*source, child.key)), last)
                first = first or last
            self._lists[origin, source] = _Neighbours(earlier, first)
        return self._lists[origin, source]

    def _put_back(self, origin: Contract, place: KeyPath) -> list[Splice[str]]:
        source, fragment = place[:-1], self._fragment(origin, place)
        neighbours, first = self._neighbours(origin, source)
        if neighbour := neighbours[place[-1]]:
            return [insert(self._head, neighbour[:-1], self._head.span(neighbour), fragment)]
        target = first[:-1] if first else self._locate(origin, source)
        if self._head.children(target):
            return [insert(self._head, target, None, fragment)]
        # The list is empty or gone, so it comes back whole, and once.
        if (origin, source) in self._refilled:
            return []
        self._refilled.add((origin, source))
        if not source:
            root = self._document(origin).root
            return [
                Splice(self._head.root.start, self._head.root.end, origin.source.text[root.start : root.end])
            ]
        if isinstance(source[-1], int) or not isinstance(_get(self._head, target[:-1]), dict):
            return self._put_back(origin, source)
        return self._copy(origin, source[:-1], target[:-1], source[-1])
