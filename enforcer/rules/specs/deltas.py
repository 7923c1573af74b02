"""OpenSpec's standing requirements, which may change only as a delta says."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from enforcer.contracts.dialects.specs import openspec
from enforcer.contracts.history.comparison import Comparison
from enforcer.contracts.model import Contract, Criterion
from enforcer.contracts.spec_paths import openspec_place
from enforcer.core.documents.encoding import decode
from enforcer.core.errors import DocumentError
from enforcer.core.findings import Finding
from enforcer.core.text import quoted
from enforcer.rules.remedies import RESTORE


class Delta(NamedTuple):
    change: str
    blocks: dict[str, Criterion]
    removals: openspec.Removals


def _whole(entry: Criterion) -> str:
    return "\n".join((f"{entry.id}: {entry.claim}", *entry.terms.steps))


class Deltas:
    """Those for one standing spec. For any other contract there are none."""

    def __init__(self, contract: Contract, comparison: Comparison) -> None:
        self._contract, self._comparison = contract, comparison
        place = openspec_place(contract.path) if contract.dialect == "openspec" else None
        self._place = place if place and place.change is None else None

    @cached_property
    def _deltas(self) -> list[Delta]:
        """Of open changes, and of those that this change archives. An old archive justifies nothing new."""
        if self._place is None:
            return []
        base, head, deltas = self._comparison.base, self._comparison.head, []
        for path in sorted({*self._comparison.changed, *head.under(f"{self._place.root}changes/")}):
            place = openspec_place(path)
            if not (place and place.change and place.standing_spec == self._contract.path):
                continue
            if path in head and not (place.is_archived and path in base):
                with suppress(DocumentError):
                    source = decode(head.read(path) or b"")
                    contract = openspec.read(path, source, "openspec", None, known=True)
                    name = place.change.rpartition("/")[2]
                    deltas.append(
                        Delta(name, contract.by_id if contract else {}, openspec.removals(source.text))
                    )
        return deltas

    def superseding(self, finding: Finding, old: Criterion, now: Contract | None = None) -> Finding | None:
        """The warning that takes the finding's place, if deltas account for all that happened to `old`."""
        name = old.id or ""
        changes: list[str] = []
        for delta in self._deltas:
            if name in delta.removals.renamed:
                name, changes = delta.removals.renamed[name], [*changes, delta.change]
        new = (now or self._contract).by_id.get(name)
        if new is None:
            changes, verb = (
                [delta.change for delta in self._deltas if name in delta.removals.removed],
                "Removed",
            )
        elif (new.claim, new.terms.steps) == (old.claim, old.terms.steps):
            verb = "Renamed"
        else:
            changes, verb = self._rewriting(old, new), "Modified"
        if not changes:
            return None
        return replace(
            finding,
            rule="criterion-superseded",
            message=f"{verb} through the change {changes[-1]}: {quoted(old.label)}.",
            fix="Read the difference. An agent can write a delta too.",
            criterion=old.label,
            before=_whole(old),
            after=new and _whole(new),
        )

    def _rewriting(self, old: Criterion, new: Criterion) -> list[str]:
        """`archive` puts the delta's block in whole, and `sync` merges it scenario by scenario."""
        blocks = {
            delta.change: delta.blocks[new.label] for delta in self._deltas if new.label in delta.blocks
        }
        allowed = {part for entry in (old, *blocks.values()) for part in (entry.claim, *entry.terms.steps)}
        lost = set(old.terms.steps) - set(new.terms.steps)
        is_merge = allowed.issuperset((new.claim, *new.terms.steps)) and any(
            lost.isdisjoint(block.terms.steps) and set(block.terms.steps) <= set(new.terms.steps)
            for block in blocks.values()
        )
        return list(blocks) if is_merge else []

    def demanded(self, finding: Finding) -> Finding:
        """The error, with the way by which a standing requirement may change."""
        if self._place is None:
            return finding
        return replace(
            finding,
            message=f"{finding.message} No delta says so.",
            fix=f"Restore it with {RESTORE}. A standing requirement changes through an OpenSpec change, "
            "which a person reviews.",
        )
