"""The checks and receipts that each criterion was committed with."""

from collections.abc import Iterator
from typing import NamedTuple

from enforcer.amendments.ledger import Ledger
from enforcer.contracts.history.comparison import Held, Lineage
from enforcer.contracts.identity import contract_folder, criterion_name, has_fingerprint, spellings, subject
from enforcer.contracts.model import Criterion
from enforcer.core.findings import Change
from enforcer.core.paths import RECEIPT_NAME
from enforcer.evidence.checks import Check, own_check, recorded_check
from enforcer.evidence.receipts import Receipt
from enforcer.evidence.store import EvidenceStore, committed_receipt
from enforcer.evidence.timeline import AT_BASE, Timeline
from enforcer.source.languages import hint_of


class Lock(NamedTuple):
    check: Check
    since: int  # the moment of the commit that first held it


class CommittedReceipt(NamedTuple):
    receipt: Receipt
    since: int


def is_same_check(old: Check, new: Check) -> bool:
    """Whether `new` is `old`, or its bare command written into the entry with no fewer locks."""
    bare = old.spec == {"run": new.spec.get("run")}
    return new.extends(old.spec) or (
        bare and set(filter(hint_of, old.lock_patterns)) <= set(new.lock_patterns)
    )


def check_change(lineage: Lineage, criterion: Criterion, old: Check, new: Check | None) -> Change:
    return Change(
        lineage.last.key, "check", subject(criterion), old.canonical, new.canonical if new else None
    )


def _wordings(criterion: Criterion) -> set[object]:
    return {entry.terms[:3] for entry in spellings(criterion)}


class CommittedChecks:
    def __init__(self, ledger: Ledger, base: EvidenceStore, timeline: Timeline) -> None:
        self._ledger, self._base, self._timeline = ledger, base, timeline

    def locks(self, lineage: Lineage, held: Held, receipts: list[CommittedReceipt]) -> list[Lock]:
        """Its first check that no person has removed or replaced, then any fuller forms of that check."""

        def is_approved(old: Lock, new: Lock | None) -> bool:
            change = check_change(lineage, held.criterion, old.check, new.check if new else None)
            return self._ledger.covers([change], lineage.keys)

        standing: list[Lock] = []
        for lock in self._in_order(held, receipts):
            if self._ledger.new and is_approved(lock, None):
                continue
            if not standing:
                standing = [lock]
            elif standing[-1].check.spec == lock.check.spec:
                continue
            elif is_same_check(standing[-1].check, lock.check):
                standing.append(lock)
            elif is_approved(standing[-1], lock):
                standing = [lock]
        return standing

    def _in_order(self, held: Held, receipts: list[CommittedReceipt]) -> Iterator[Lock]:
        written = own_check(held.criterion)
        if held.at_base and (found := own_check(held.at_base)):
            yield Lock(written or found, AT_BASE)
        since = self._timeline.moments.get(held.checked_since or "", 0)
        for receipt, moment in receipts:
            is_shadowed = moment == AT_BASE and held.at_base and own_check(held.at_base)
            if (check := recorded_check(receipt)) and not is_shadowed and (not written or moment < since):
                yield Lock(check, moment)
        if written:
            yield Lock(written, since)

    def receipts(self, lineage: Lineage, held: Held) -> list[CommittedReceipt]:
        """Its receipts from the first pass on, oldest first, under any name that the contract has had."""
        found = [*self._at_base(lineage, held), *self._in_range(lineage, held)]
        return [each for each in found if not each.receipt.never_passed]

    def _at_base(self, lineage: Lineage, held: Held) -> Iterator[CommittedReceipt]:
        if held.at_base and lineage.base:
            # Without an id, a receipt goes by the wording, so an amended entry starts afresh.
            goes_by_wording = held.criterion.terms.id is None or not lineage.last.has_statuses
            is_reworded = goes_by_wording and _wordings(held.at_base).isdisjoint(_wordings(held.criterion))
            stored = None if is_reworded else self._base.receipt(lineage.base, held.at_base)
            if stored and stored.receipt:
                yield CommittedReceipt(stored.receipt, AT_BASE)

    def _in_range(self, lineage: Lineage, held: Held) -> Iterator[CommittedReceipt]:
        if not self._timeline.versions:
            return
        born = self._timeline.moments.get(held.born or "", AT_BASE)
        name = criterion_name(held.origin, held.criterion)
        paths = {f"{contract_folder(key)}{name}/{RECEIPT_NAME}" for key in lineage.keys}
        versions = (version for path in paths for version in self._timeline.versions.get(path, ()))
        for moment, blob in sorted((moment, blob) for moment, blob in versions if blob):
            receipt = committed_receipt(self._base.snapshot.repository, blob)
            # Before the entry was born, its id may have been that of work which has since retired.
            if receipt and (
                (moment >= born and receipt.fingerprint not in lineage.contested)
                or has_fingerprint(held.origin, held.criterion, receipt.fingerprint)
            ):
                yield CommittedReceipt(receipt, moment)
