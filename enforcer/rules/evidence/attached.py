"""Whether the files of each pass support it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial

from enforcer.artifacts import kind_of
from enforcer.contracts.history.comparison import Comparison, Lineage
from enforcer.core.config.loading import readable_config
from enforcer.core.config.settings import VerifySettings
from enforcer.core.git.sides import commit_snapshot
from enforcer.core.paths import CONFIG_PATH, EVIDENCE_FOLDER
from enforcer.core.text import quoted
from enforcer.rules.amendments.ledger import Ledger
from enforcer.rules.amendments.statements import about_claim
from enforcer.rules.evidence import phrasing
from enforcer.rules.evidence.collecting import (
    INVALID,
    MISSING,
    STALE,
    Evidence,
    EvidenceCollector,
    EvidenceFlaw,
)
from enforcer.rules.evidence.model import reaches
from enforcer.rules.evidence.passes import Pass
from enforcer.rules.evidence.store import ArtifactStore, StoredReceipt
from enforcer.rules.evidence.timeline import Freshness
from enforcer.rules.evidence.verification import Verification, may_be_a_test


class FileChecker:
    def __init__(self, comparison: Comparison, ledger: Ledger, previous_commit_counts: bool) -> None:
        self._comparison, self._ledger, self._changed = comparison, ledger, comparison.changed
        self._freshness = Freshness(comparison, previous_commit_counts)
        self._artifacts_optional = reaches(comparison.config.evidence.level, "replayed")
        # A commit that touches no test of the base cannot harm one, and need not load a parser.
        self._reads_old_tests = not previous_commit_counts or any(
            may_be_a_test(path) and path in comparison.base for path in self._changed
        )
        self.head = ArtifactStore(comparison.head, comparison.contracts)
        self.base = ArtifactStore(
            comparison.base, [lineage.base for lineage in comparison.lineages if lineage.base], self.head
        )

    def passes(self, lineage: Lineage) -> Iterator[Pass]:
        contract, store = lineage.last, self.head
        if lineage.last_commit:
            snapshot = commit_snapshot(self._comparison.repository, lineage.last_commit)
            store = ArtifactStore(snapshot, [contract], self.head)
        collector, rewordings = EvidenceCollector(store, self._artifacts_optional), self._ledger.rewordings
        for_old = collector._replace(reads_tests=self._reads_old_tests)
        for pair in lineage.pairs:
            head, base = pair.head, pair.base
            if head is None or head.state != "pass":
                continue
            amendment = rewordings.get(head.terms.wording) if rewordings else None
            is_new = base is None or base.state != "pass" or amendment is not None
            evidence = (collector if is_new else for_old).collect(contract, head, lineage.keys)
            passing = Pass(lineage, head, base, store, evidence, is_new, is_claimed=is_new)
            if self._ledger.has_statement(
                partial(about_claim, "attested", contract, head), lineage.keys, is_new
            ):
                yield replace(passing, is_attested=True)
            else:
                yield self._check_claim(passing, amendment) if is_new else self._check_old(passing)

    def _at_base(self, passing: Pass) -> Evidence:
        if passing.base is None or passing.lineage.base is None:
            return Evidence()
        return EvidenceCollector(self.base, self._artifacts_optional, self._reads_old_tests).collect(
            passing.lineage.base, passing.base, ()
        )

    def _check_claim(self, passing: Pass, amendment: str | None) -> Pass:
        evidence, criterion, comparison = passing.evidence, passing.criterion, self._comparison
        has_fresh = self._has_fresh(passing, amendment)
        if evidence.stored and (evidence.ran_another_check or self._ran_an_unknown_project_check(evidence)):
            evidence.flaws.append(_another_check(evidence.stored))
        for flaw in evidence.flaws:
            # A bad artifact left from an earlier attempt does not outweigh a good new one. A bad receipt does.
            if not has_fresh or self._is_damage(flaw, evidence):
                return passing.refused(flaw.rule, *phrasing.flaw(flaw, criterion, comparison))
        if has_fresh:
            return passing.supported()
        if evidence.files:
            return passing.refused(STALE, *phrasing.stale(evidence.files, criterion, amendment is not None))
        if evidence.unfit:
            return passing.refused(INVALID, *phrasing.flaw(evidence.unfit[0], criterion, comparison))
        return passing.refused(MISSING, *phrasing.missing(passing.contract, criterion, comparison))

    def _ran_an_unknown_project_check(self, evidence: Evidence) -> bool:
        """A `[verify] run` or `suite` that was set, used and taken out again was never shown to anyone."""
        receipt = evidence.receipt
        if receipt is None or not (receipt.source in ("project", "suite") or receipt.suite):
            return False
        if receipt.source == "project":
            return all(receipt.verification != {"run": settings.run} for settings in self._settings)
        suites = (tuple(command.run for command in settings.suites) for settings in self._settings)
        return receipt.suite not in filter(None, suites)

    @cached_property
    def _settings(self) -> list[VerifySettings]:
        comparison = self._comparison
        proposed = readable_config(comparison.head) if CONFIG_PATH in self._changed else None
        return [config.verify for config in (comparison.config, proposed) if config]

    def _has_fresh(self, passing: Pass, amendment: str | None) -> bool:
        evidence, freshness = passing.evidence, self._freshness
        earlier = self._at_base(passing).artifacts if evidence.artifacts else []

        def is_fresh(path: str) -> bool:
            # A link is only as new as the file that it leads to.
            path = passing.store.target(path) or path
            if freshness.is_new(path, passing.store.snapshot.blob_id(path), earlier):
                # The receipt of a run names the wording that it proved.
                is_of_this_wording = evidence.recorded and evidence.is_in_receipt(path)
                return not amendment or is_of_this_wording or freshness.follows(path, amendment)
            return not amendment and passing.base is not None and freshness.came_just_before(path)

        return any(map(is_fresh, evidence.files))

    def _is_damage(self, flaw: EvidenceFlaw, evidence: Evidence) -> bool:
        is_known = flaw.rule == STALE or flaw.path in self._changed or evidence.is_in_receipt(flaw.path)
        return flaw.is_contrary and is_known

    def _check_old(self, passing: Pass) -> Pass:
        evidence = passing.evidence
        if evidence.stored and evidence.ran_another_check and _has_a_new_check(passing):
            evidence.flaws.append(_another_check(evidence.stored))
        damage = [flaw for flaw in evidence.flaws if self._is_damage(flaw, evidence)]
        if damage or not evidence.files:
            return self._check_loss(passing, damage)
        if not self._offers_more(passing) or self._at_base(passing).files:
            return passing.supported()
        if _was_cited_again(passing) or not self._changed.isdisjoint(evidence.files):
            # Otherwise one old picture, cited everywhere, would prove every inherited pass.
            return self._check_claim(replace(passing, is_claimed=True), None)
        return passing

    def _offers_more(self, passing: Pass) -> bool:
        """Whether some of its evidence is new, or newly its own. This opens no file."""
        evidence = passing.evidence
        if not self._changed.isdisjoint(evidence.files):
            return True
        if not (passing.base and passing.lineage.base and (_was_cited_again(passing) or _was_moved(passing))):
            return False
        offered = self.base.locator.offered(passing.lineage.base, passing.base).paths
        return not all(path in offered or evidence.is_in_receipt(path) for path in evidence.artifacts)

    @cached_property
    def _evidence_changed(self) -> bool:
        others = self._changed - {contract.path for contract in self._comparison.contracts}
        return any(kind_of(path) or path.startswith(EVIDENCE_FOLDER) for path in others)

    def _check_loss(self, passing: Pass, damage: list[EvidenceFlaw]) -> Pass:
        """An old pass has no sound evidence. That is this change's doing only if the base had some."""
        evidence = passing.evidence
        if not (damage or self._evidence_changed or _was_moved(passing) or _was_cited_again(passing)):
            return passing
        before = self._at_base(passing)
        if not before.holds:
            return passing
        if not damage and (kept := self._placed_before(passing, before)):
            return replace(passing, evidence=Evidence(kept, stored=evidence.stored)).supported()
        if flaws := damage or [
            flaw for flaw in evidence.unfit + evidence.flaws if flaw.path in self._changed
        ]:
            flaw = flaws[0]
            is_gone = flaw.rule != STALE and flaw.path not in passing.store.snapshot
            words = phrasing.damaged(flaw, passing.criterion, evidence.shows_failure, self._comparison)
            return passing.refused(MISSING if is_gone else flaw.rule, *words)
        is_uncited = bool(before.artifacts) and all(map(passing.store.snapshot.__contains__, before.files))
        return passing.refused(MISSING, *phrasing.removed(before.files, passing.criterion, is_uncited))

    def _placed_before(self, passing: Pass, before: Evidence) -> list[str]:
        """The evidence that was named by its old position, which reordering the list must not cost it."""
        if not (passing.base and passing.lineage.base and _was_moved(passing)):
            return []
        placed = self.base.locator.placed(passing.lineage.base, passing.base)
        return [path for path in before.artifacts if path in placed and path not in self._changed]


def _another_check(stored: StoredReceipt) -> EvidenceFlaw:
    receipt = stored.receipt
    ran = Verification((receipt and receipt.verification) or {}, "command").summary
    ran = "; ".join(receipt.suite) if receipt and receipt.suite else ran
    return EvidenceFlaw(STALE, stored.path, f"records a check other than its own, {quoted(ran)}", True)


def _was_moved(passing: Pass) -> bool:
    return passing.base is not None and passing.base.position != passing.criterion.position


def _was_cited_again(passing: Pass) -> bool:
    base, head = passing.base, passing.criterion
    return base is not None and (base.notes, base.citations) != (head.notes, head.citations)


def _has_a_new_check(passing: Pass) -> bool:
    """Whether its entry named one check at the base, and names another now."""
    base, head = passing.base, passing.criterion
    known = base and (base.terms.verify or base.command)
    return bool(known) and known != (head.terms.verify or head.command)
