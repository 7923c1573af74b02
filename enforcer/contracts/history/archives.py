"""Finds finished work in the places where it is put away, whole or an entry at a time."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from enforcer.contracts import names
from enforcer.contracts.annotations import bare_claim, without_markup
from enforcer.contracts.dialect_table import DIALECTS
from enforcer.contracts.dialects.structured.criteria import archived_entries
from enforcer.contracts.dialects.structured.vocabulary import names_an_archive
from enforcer.contracts.discovery import ContractReader, with_plan
from enforcer.contracts.history.baseline import Baseline
from enforcer.contracts.history.comparison import Lineage, Pair
from enforcer.contracts.history.differences import is_unharmed, without_appended_notes
from enforcer.contracts.history.pairs import pair_up
from enforcer.contracts.history.succession import is_intact, is_same_entry
from enforcer.contracts.history.versions import files_of
from enforcer.contracts.model import Contract, Criterion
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


def _leaving(baseline: Baseline, version: Contract) -> Iterator[tuple[int, Criterion]]:
    """The held entries that the last version had and this one lacks: each one's index, and what it last was."""
    last = baseline.last
    if last is version or last.terms == version.terms[: len(last.terms)]:
        return
    after = pair_up(last.criteria, version.criteria)
    gone = {
        index
        for index, (old, partner) in enumerate(zip(last.criteria, after, strict=True))
        if partner is None or not is_same_entry(old, version.criteria[partner])
    }
    if gone:
        for number, index in enumerate(pair_up([held.criterion for held in baseline.held], last.criteria)):
            if index in gone and index is not None:
                yield number, last.criteria[index]


def moved_to_archives(
    baseline: Baseline,
    version: Contract,
    commit: str | None,
    archives: Archives,
    stood_in: Callable[[], str | None],
) -> list[Lineage]:
    """Takes them out of the baseline. Each pass is judged at the last commit in which the list had it."""
    last = baseline.last
    # By whether they passed only as they left.
    groups: dict[bool, list[Pair]] = defaultdict(list)
    numbers: set[int] = set()
    taken: Counter[str] = Counter()
    for number, entry in _leaving(baseline, version):
        held = baseline.held[number]
        # A skip that the base had is finished too. A newer one needs a person.
        stays_skipped = entry.state == "skip" and held.at_base is not None and held.at_base.state == "skip"
        copies = [
            copy for copy in archives.copies_of_entry(last, held.criterion) if copy.passing or stays_skipped
        ]
        # Entries without ids can read alike, and each needs a copy of its own.
        if len(copies) > taken[held.criterion.terms.wording]:
            taken[held.criterion.terms.wording] += 1
            numbers.add(number)
            if entry.passing or not copies[0].passing:
                groups[False].append(Pair(held, entry))
            else:
                passed = entry._replace(state="pass", notes=copies[0].notes, citations=copies[0].citations)
                groups[True].append(Pair(held, passed))
    if not numbers:
        return []
    baseline.release(numbers)
    archived = {new.position: new for pairs in groups.values() for _, new in pairs if new}
    # The list as it would be had they stayed, for their receipts and their dependencies.
    whole = replace(last, criteria=tuple(archived.get(entry.position, entry) for entry in last.criteria))
    moved = Lineage(baseline.base, whole, (), fate="moved", locked=True, keys=tuple(baseline.keys))
    return [
        replace(moved, pairs=tuple(pairs), last_commit=commit if is_late else stood_in())
        for is_late, pairs in groups.items()
    ]
