"""Finding finished work in the places where it is put away."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from enforcer.contracts import names
from enforcer.contracts.annotations import bare_claim, without_markup
from enforcer.contracts.dialect_table import DIALECTS
from enforcer.contracts.dialects.structured.archived import archived_entries
from enforcer.contracts.dialects.structured.vocabulary import names_an_archive
from enforcer.contracts.history.differences import is_unharmed, without_appended_notes
from enforcer.contracts.history.succession import is_intact
from enforcer.contracts.history.versions import files_of
from enforcer.contracts.model import Contract, Criterion
from enforcer.contracts.readers import ContractReader, with_plan
from enforcer.core.documents.encoding import decode
from enforcer.core.errors import DocumentError
from enforcer.core.git import Snapshot

_SUFFIXES = {"data": (".json", ".yaml", ".yml"), "markdown": (".md", ".markdown", ".txt")}


def _untagged(entry: Criterion) -> Criterion:
    """A Task Master id without its tag, which an archive has no reason to keep."""
    terms = entry.terms
    bare = terms._replace(
        id=terms.id and terms.id.rpartition("/")[2],
        depends_on=tuple(sorted(name.rpartition("/")[2] for name in terms.depends_on)),
    )
    return entry._replace(terms=bare, short_id=entry.short_id and entry.short_id.rpartition("/")[2])


def _name(entry: Criterion) -> str:
    return entry.id or without_markup(bare_claim(entry.claim))


class Archives:
    """What one snapshot has put away. Files are opened only when something has gone missing."""

    def __init__(self, head: Snapshot, changed: frozenset[str], reader: ContractReader) -> None:
        self._head, self._changed, self._reader = head, changed, reader
        self._lists: dict[tuple[str, str], Contract | None] = {}
        self._entries: dict[tuple[str, str], dict[str, list[Criterion]]] = {}

    def copy_of(self, contract: Contract) -> Contract | None:
        """An intact copy of the whole list, under another path."""
        for path in self._paths_for(contract):
            if path.rpartition(".")[2] == contract.path.rpartition(".")[2]:
                copy = self._whole(path, contract.dialect)
                if copy and copy.branch == contract.branch and is_intact(contract, copy):
                    return self._with_plan(copy, contract)
        return None

    def _whole(self, path: str, dialect: str) -> Contract | None:
        """Read once, since a long history ends many lists."""
        if (path, dialect) not in self._lists:
            self._lists[path, dialect] = None
            with suppress(DocumentError):
                self._lists[path, dialect] = self._reader.read(path, self._head.read(path) or b"", dialect)
        return self._lists[path, dialect]

    def _with_plan(self, copy: Contract, contract: Contract) -> Contract:
        """Its tasks moved with it, and its receipts did not."""
        if copy.feature is None:
            return copy
        planned = with_plan(replace(copy, path=contract.path), files_of(self._head), copy.path)
        return replace(planned, path=copy.path)

    def copies_of_entry(self, contract: Contract, entry: Criterion) -> list[Criterion]:
        """Each archived copy of the entry that is intact, and passing or skipped as it was."""
        plain = _untagged(entry) if contract.dialect == "task-master" else entry
        copies = self._finished(contract).get(_name(plain), ())
        return [
            without_appended_notes(plain, copy) if contract.is_markdown else copy
            for copy in copies
            if is_unharmed(plain, copy, contract.is_markdown)
        ]

    def has_id(self, contract: Contract, name: str) -> bool:
        bare = name.rpartition("/")[2] if contract.dialect == "task-master" else name
        return bare in self._finished(contract)

    def _paths_for(self, contract: Contract) -> list[str]:
        """The files of this change, and older archives that are named after the list."""
        stem = contract.path.lower().rpartition("/")[2].rpartition(".")[0]
        namesakes = filter(names.is_left_out, self._head.matching(stem))
        if contract.feature:
            near = self._head.under(f"{contract.feature.folder}/milestones/")
            named = [path for path in namesakes if f"{contract.feature.name}/" in path]
            # A standing spec reads like the delta that was merged into it, and is no archive of that.
            paths = (path for path in {*self._changed, *near, *named} if not names.spec_tool(path))
            paths = (path for path in paths if path not in self._reader.arrived)
            return sorted(path for path in paths if stem in path.lower() and path in self._head)
        return sorted(path for path in {*self._changed, *namesakes} - {contract.path} if path in self._head)

    def _finished(self, contract: Contract) -> dict[str, list[Criterion]]:
        key = contract.path, contract.dialect
        if key not in self._entries:
            found = defaultdict(list)
            for path in (contract.path, *self._paths_for(contract)):
                with suppress(DocumentError):
                    for entry in self._archived_in(path, contract):
                        if entry.state != "open":
                            found[_name(entry)].append(entry)
            self._entries[key] = dict(found)
        return self._entries[key]

    def _archived_in(self, path: str, contract: Contract) -> Iterator[Criterion]:
        syntax = DIALECTS[contract.dialect].syntax
        is_archive = path != contract.path and names_an_archive(path)
        if not (is_archive or path == contract.path) or not path.lower().endswith(_SUFFIXES.get(syntax, ())):
            return
        content = self._head.read(path) or b""
        if syntax == "data":
            nested = contract.dialect == "task-master"
            yield from archived_entries(path, decode(content), self._reader.entries, is_archive, nested)
        elif is_archive and (copy := self._reader.read(path, content, contract.dialect, known=True)):
            yield from copy.criteria
