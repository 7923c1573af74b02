"""The check that a committed criterion relies on, its tests and its files, stay as they are."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from enforcer.contracts.history.comparison import Comparison, Held, Lineage
from enforcer.contracts.identity import subject
from enforcer.contracts.model import Criterion
from enforcer.core.findings import Change, Finding
from enforcer.core.git.content import content_hash
from enforcer.core.paths import EVIDENCE_FOLDER
from enforcer.core.text import listed, one_line, shell_word
from enforcer.rules.amendments.ledger import Ledger
from enforcer.rules.evidence.committed_checks import (
    CommittedChecks,
    CommittedReceipt,
    Lock,
    check_change,
    is_same_check,
)
from enforcer.rules.evidence.held_tests import Alteration, HeldTests, file_change
from enforcer.rules.evidence.recorded_tests import as_test, current_tests
from enforcer.rules.evidence.selection import Selection
from enforcer.rules.evidence.store import ArtifactStore
from enforcer.rules.evidence.timeline import Timeline
from enforcer.rules.evidence.verification import (
    SUITE,
    Verification,
    lock_patterns,
    matches_lock,
    own_verification,
)
from enforcer.rules.remedies import RESTORE, remedy

if TYPE_CHECKING:
    from enforcer.rules.evidence.receipt_format import Receipt

RULE = "verification-changed"


def _is_entry_edit(held: Held, head: Criterion, old: Verification) -> bool:
    """Whether the wording, `verify` or probe was rewritten, which the wording rules already report."""
    terms = held.criterion.terms
    if terms[:3] != head.terms[:3]:
        return True
    only_added = set(terms.probes) < set(head.terms.probes) or held.criterion.command == head.command
    return old.source == "contract" and (terms.verify is not None or not only_added)


def _suites_files(receipt: "Receipt") -> Collection[str]:
    """The files of its tests in other languages, which only a receipt of the suite names."""
    return receipt.locks if receipt.verification == SUITE.spec else ()


class Locks:
    def __init__(
        self, comparison: Comparison, ledger: Ledger, base: ArtifactStore, head: ArtifactStore
    ) -> None:
        self._comparison, self._ledger, self._base, self._head = comparison, ledger, base, head
        self._timeline = Timeline(comparison)
        self._checks = CommittedChecks(ledger, base, self._timeline)
        self._touched = comparison.changed.union(self._timeline.versions)
        self._tests = HeldTests(comparison, ledger, self._timeline, base, head.sources)
        # Filled by `findings`. By contract and position: what became of each criterion's tests.
        self.alterations: dict[tuple[str, int], list[Alteration]] = {}

    def findings(self) -> Iterator[Finding]:
        files: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        tests: dict[str, dict[Alteration, dict[str, None]]] = defaultdict(lambda: defaultdict(dict))
        if self._tests.may_have_changed:
            checks = (own_verification(held.criterion, None) for _, held, _ in self._candidates)
            named = (path for check in checks if check for path, _ in Selection(check).files)
            self._base.sources.expect(named)
        for lineage, held, head in self._candidates:
            receipts = self._checks.receipts(lineage, held)
            locks = self._checks.locks(lineage, held, receipts)
            specs = [lock.verification.spec for lock in locks]
            receipts = [each for each in receipts if each.receipt.verification in specs]
            if locks and (
                finding := self._replaced(lineage, held, head, locks[-1].verification)
                or self._narrowed(lineage, head, receipts)
            ):
                yield finding
            for path_and_blob in (each for lock in locks for each in self._touched_files(lock)):
                files[path_and_blob][head.label] = None
            for path_and_blob in self._mentioning_files(receipts):
                files[path_and_blob][head.label] = None
            for altered in (
                self._tests.alterations(lineage, held, locks, receipts)
                if self._tests.may_have_changed
                else ()
            ):
                self.alterations.setdefault((lineage.last.path, head.position), []).append(altered)
                tests[(altered.new or altered.old).id][altered][head.label] = None
        yield from filter(None, (self._file_finding(*key, list(labels)) for key, labels in files.items()))
        is_strict = self._comparison.config.evidence.checks == "trusted"
        yield from (_test_finding(versions, is_strict) for versions in tests.values())

    @cached_property
    def _candidates(self) -> list[tuple[Lineage, Held, Criterion]]:
        """The criteria that may have a committed check."""
        has_receipts = self._base.receipts or any(path.startswith(EVIDENCE_FOLDER) for path in self._touched)
        is_any = has_receipts or self._comparison.config.evidence.checks == "trusted"
        return [
            (lineage, held, head)
            for lineage in self._comparison.lineages
            if lineage.live
            for held, head in lineage.pairs
            if held and head and (is_any or held.criterion.terms.verify or held.criterion.command)
        ]

    def _replaced(self, lineage: Lineage, held: Held, head: Criterion, old: Verification) -> Finding | None:
        stored = self._head.receipt(lineage.last, head, lineage.keys)
        new = own_verification(head, stored.receipt if stored else None)
        if _is_entry_edit(held, head, old) or (new and is_same_check(old, new)):
            return None
        fix = remedy(RULE, head.label)
        if new and new.source == "contract":
            ask = f'`enforcer ask {shell_word(head.label)} --reason "..."`'
            fix = f"Take the new check out of the entry. If it must change, ask a person: {ask}."
        return Finding(
            RULE,
            lineage.last.path,
            f"Its committed check was {'replaced' if new else 'removed'}.",
            fix,
            head.line,
            criterion=head.label,
            before=old.in_full,
            after=new.in_full if new else None,
            changes=(check_change(lineage, head, old, new),),
        )

    def _narrowed(
        self, lineage: Lineage, head: Criterion, receipts: list[CommittedReceipt]
    ) -> Finding | None:
        """A receipt that lets go of a test would free it for the next change."""
        stored = self._head.receipt(lineage.last, head, lineage.keys)
        if not (stored and stored.receipt and (freed := self._freed(receipts, stored.receipt))):
            return None
        return Finding(
            RULE,
            lineage.last.path,
            f"Its receipt no longer holds {listed(freed, 2)}.",
            f"Restore the receipt with git, and run `enforcer verify {shell_word(head.label)}`.",
            head.line,
            criterion=head.label,
            changes=(Change(lineage.last.key, "locked tests", subject(head), "\n".join(freed), None),),
        )

    def _freed(self, receipts: list[CommittedReceipt], last: "Receipt") -> list[str]:
        """The tests and files that are still there, and that only the earlier receipts lead to."""
        index, others = self._head.sources, [receipt for receipt, _ in receipts if receipt != last]
        gone = (as_test(record) for receipt in others for record in receipt.tests if record not in last.tests)
        tests = {test.id for test in (*map(index.locate, gone), *self._tests.moved(receipts)) if test}
        tests -= {test.id for test in (current_tests(last, index) if tests else ())}
        files = {path for receipt in others for path in _suites_files(receipt)} - {*_suites_files(last)}
        return sorted(tests.union(path for path in files - self._touched if path in self._comparison.head))

    def _mentioning_files(self, receipts: list[CommittedReceipt]) -> Iterator[tuple[str, str]]:
        for receipt, since in receipts:
            for path in self._touched.intersection(_suites_files(receipt)):
                if blob := self._held_blob(path, since):
                    yield path, blob

    def _touched_files(self, lock: Lock) -> Iterator[tuple[str, str]]:
        """Each touched file that is locked whole, with the blob that it is held to."""
        check = lock.verification
        patterns = lock_patterns(check)
        candidates = self._touched if "locks" in check.spec else self._touched.intersection(patterns)
        for path in sorted(path for path in candidates if matches_lock(check, patterns, path)):
            blob = self._held_blob(path, lock.since)
            if (
                blob
                and blob != self._comparison.head.blob_id(path)
                and not self._is_locked_by_test(check, path, blob)
            ):
                yield path, blob

    def _is_locked_by_test(self, check: Verification, path: str, blob: str) -> bool:
        if not Selection(check).locks_by_test(path):
            return False
        return bool(self._head.sources.tests_of(path, blob, self._comparison.repository.read_object(blob)))

    def _held_blob(self, path: str, since: int) -> str | None:
        """The file as it was when the lock was committed, as it first came later, or as last approved."""
        held = self._comparison.base.blob_id(path)
        for moment, blob in self._timeline.versions.get(path, ()):
            if moment <= since or held is None or self._is_approved(path, held, blob):
                held = blob
        return held

    def _is_approved(self, path: str, old: str, new: str | None) -> bool:
        if not self._ledger.new:
            return False
        return self._ledger.covers([file_change(path, self._hash(old), new and self._hash(new))])

    def _hash(self, blob: str) -> str:
        return content_hash(self._comparison.repository.read_object(blob))

    def _file_finding(self, path: str, blob: str, labels: list[str]) -> Finding | None:
        if blob == self._comparison.head.blob_id(path):
            return None
        before, after = self._hash(blob), self._head.hash(path)
        if before == after:
            return None
        return Finding(
            RULE,
            path,
            f"This file was {'edited' if after else 'removed'}, and the check of {listed(labels)} relies on it.",
            ("Put new tests in another file. " if after else "") + remedy(RULE, labels[0]),
            line=1,
            criterion=labels[0],
            changes=(file_change(path, before, after),),
            original=blob,
        )


def _test_finding(versions: dict[Alteration, dict[str, None]], is_strict: bool) -> Finding:
    """One finding for a test, which criteria may hold in different versions."""
    worst = [altered for altered in versions if altered.is_weakened] or list(versions)
    labels = list(dict.fromkeys(label for altered in worst for label in versions[altered]))
    old, blob, new, is_weakened, reason = worst[0]
    ask = f'`enforcer ask {shell_word(old.id)} --reason "..."`'
    return Finding(
        RULE if is_weakened else "verification-edited",
        (new or old).path,
        f"{one_line(old.name[-1], 80)}, a test of {listed(labels)}, {reason}.",
        f"Restore it with {RESTORE}. If it must change, ask a person: {ask}."
        if is_weakened or is_strict
        else "The pass stands, and replay runs the locked version too.",
        new.line if new else 1,
        criterion=labels[0],
        before=worst[0].change.before,
        after=worst[0].change.after,
        changes=tuple(dict.fromkeys(altered.change for altered in worst)),
        original=blob,
    )
