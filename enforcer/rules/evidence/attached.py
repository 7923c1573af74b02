"""The verdict on each pass from its files alone: the levels `attached` and `recorded`."""

from collections.abc import Iterator
from functools import cached_property, partial

from enforcer.artifacts import kind_of
from enforcer.contracts.history.comparison import Comparison, Lineage
from enforcer.core.git.sides import commit_snapshot
from enforcer.core.paths import EVIDENCE_FOLDER
from enforcer.rules.amendments.ledger import Ledger
from enforcer.rules.amendments.statements import about_claim
from enforcer.rules.evidence import phrasing
from enforcer.rules.evidence.case import Case
from enforcer.rules.evidence.collecting import INVALID, MISSING, STALE, Compiler, Dossier, Flaw
from enforcer.rules.evidence.freshness import Freshness
from enforcer.rules.evidence.model import reaches
from enforcer.rules.evidence.store import Shelf


class Examiner:
    def __init__(
        self, comparison: Comparison, ledger: Ledger, thorough: bool, previous_commit_counts: bool
    ) -> None:
        self._comparison, self._ledger, self._thorough = comparison, ledger, thorough
        self._changed = comparison.changed
        self._freshness = Freshness(comparison, previous_commit_counts)
        self._artifacts_optional = reaches(comparison.config.evidence.level, "replayed")
        self.head = Shelf(comparison.head, comparison.contracts)
        self.base = Shelf(
            comparison.base, [lineage.base for lineage in comparison.lineages if lineage.base], self.head
        )

    def cases(self, lineage: Lineage) -> Iterator[Case]:
        contract, shelf = lineage.last, self.head
        if lineage.last_commit:
            shelf = Shelf(commit_snapshot(self._comparison.repository, lineage.last_commit), [contract])
        for_new = Compiler(shelf, lambda path: True, self._artifacts_optional)
        for_old = for_new if self._thorough else self._sparing(for_new)
        rewordings = self._ledger.rewordings
        for pair in lineage.pairs:
            head, base = pair.head, pair.base
            if head is None or head.state != "pass":
                continue
            amendment = rewordings.get(head.terms.wording) if rewordings else None
            is_new = base is None or base.state != "pass" or amendment is not None
            dossier = (for_new if is_new else for_old).compile(contract, head, lineage.keys)
            case = Case(lineage, head, base, shelf, dossier, is_new, is_claimed=is_new)
            if self._ledger.vouches(partial(about_claim, "attested", contract, head), lineage.keys, is_new):
                case.level = "attested"
            elif is_new:
                self._judge_claim(case, amendment)
            else:
                self._judge_old(case)
            yield case

    def _sparing(self, compiler: Compiler) -> Compiler:
        """Decodes only the pictures that changed. A hook leaves untouched files shut altogether."""
        changed, staged = self._changed, self._comparison.staged
        return compiler._replace(
            is_deep=changed.__contains__, is_settled=lambda path: staged and path not in changed
        )

    def _at_base(self, case: Case) -> Dossier:
        if case.base is None or case.lineage.base is None:
            return Dossier()
        compiler = Compiler(self.base, lambda path: False, self._artifacts_optional)
        return compiler.compile(case.lineage.base, case.base, ())

    def _judge_claim(self, case: Case, amendment: str | None) -> None:
        dossier, criterion, comparison = case.dossier, case.criterion, self._comparison
        has_fresh = self._has_fresh(case, amendment)
        if dossier.filed and dossier.ran_another_check:
            dossier.flaws.append(_another_check(dossier.filed.path))
        for flaw in dossier.flaws:
            # A bad artifact left from an earlier attempt does not outweigh a good new one. A bad receipt does.
            if not has_fresh or self._is_damage(flaw, dossier):
                case.refuse(flaw.rule, *phrasing.flaw(flaw, criterion, comparison))
        if case.findings:
            return
        if has_fresh:
            case.level = dossier.level
        elif dossier.exhibits:
            case.refuse(STALE, *phrasing.stale(dossier.exhibits, criterion, amendment is not None))
        elif dossier.unfit:
            case.refuse(INVALID, *phrasing.flaw(dossier.unfit[0], criterion, comparison))
        else:
            case.refuse(MISSING, *phrasing.missing(case.contract, criterion, comparison))

    def _has_fresh(self, case: Case, amendment: str | None) -> bool:
        dossier, freshness = case.dossier, self._freshness
        earlier = self._at_base(case).artifacts if dossier.artifacts else []

        def is_fresh(path: str) -> bool:
            # A link is only as new as the file that it leads to.
            path = case.shelf.target(path) or path
            if freshness.is_new(path, case.shelf.snapshot.blob_id(path), earlier):
                # The receipt of a run names the wording that it proved.
                is_of_this_wording = dossier.recorded and dossier.is_in_receipt(path)
                return not amendment or is_of_this_wording or freshness.follows(path, amendment)
            return not amendment and case.base is not None and freshness.came_just_before(path)

        return any(map(is_fresh, dossier.exhibits))

    def _is_damage(self, flaw: Flaw, dossier: Dossier) -> bool:
        return flaw.is_contrary and (flaw.path in self._changed or dossier.is_in_receipt(flaw.path))

    def _judge_old(self, case: Case) -> None:
        dossier = case.dossier
        if dossier.filed and dossier.ran_another_check and _has_a_new_check(case):
            dossier.flaws.append(_another_check(dossier.filed.path))
        damage = [flaw for flaw in dossier.flaws if self._is_damage(flaw, dossier)]
        if damage or not dossier.exhibits:
            self._judge_loss(case, damage)
        elif not self._offers_more(case) or self._at_base(case).exhibits:
            case.level = dossier.level
        elif _was_recited(case) or not self._changed.isdisjoint(dossier.exhibits):
            # Otherwise one old picture, cited everywhere, would prove every inherited pass.
            case.is_claimed = True
            self._judge_claim(case, None)

    def _offers_more(self, case: Case) -> bool:
        """Whether some of its evidence is new, or newly its own. This opens no file."""
        dossier = case.dossier
        if not self._changed.isdisjoint(dossier.exhibits):
            return True
        if not (case.base and case.lineage.base and (_was_recited(case) or _was_moved(case))):
            return False
        offered = self.base.locator.offered(case.lineage.base, case.base).paths
        return not all(path in offered or dossier.is_in_receipt(path) for path in dossier.artifacts)

    @cached_property
    def _evidence_changed(self) -> bool:
        others = self._changed - {contract.path for contract in self._comparison.contracts}
        return any(kind_of(path) or path.startswith(EVIDENCE_FOLDER) for path in others)

    def _judge_loss(self, case: Case, damage: list[Flaw]) -> None:
        """An old pass has no sound evidence. That is this change's doing only if the base had some."""
        dossier = case.dossier
        if not (damage or self._evidence_changed or _was_moved(case) or _was_recited(case)):
            return
        before = self._at_base(case)
        if not before.holds:
            return
        flaws = damage or [flaw for flaw in dossier.unfit + dossier.flaws if flaw.path in self._changed]
        if not damage and (kept := self._placed_before(case, before)):
            dossier.artifacts, case.level = kept, "attached"
        elif flaws:
            flaw = flaws[0]
            is_gone = flaw.rule != STALE and flaw.path not in case.shelf.snapshot
            words = phrasing.damaged(flaw, case.criterion, dossier.shows_failure, self._comparison)
            case.refuse(MISSING if is_gone else flaw.rule, *words)
        else:
            is_uncited = bool(before.artifacts) and all(
                map(case.shelf.snapshot.__contains__, before.exhibits)
            )
            case.refuse(MISSING, *phrasing.removed(before.exhibits, case.criterion, is_uncited))

    def _placed_before(self, case: Case, before: Dossier) -> list[str]:
        """Reordering a list must not cost it the evidence that is named by position."""
        if not (case.base and case.lineage.base and _was_moved(case)):
            return []
        placed = self.base.locator.placed(case.lineage.base, case.base)
        return [path for path in before.artifacts if path in placed and path not in self._changed]


def _another_check(receipt: str) -> Flaw:
    return Flaw(STALE, receipt, "records a check other than its own", True)


def _was_moved(case: Case) -> bool:
    return case.base is not None and case.base.position != case.criterion.position


def _was_recited(case: Case) -> bool:
    base, head = case.base, case.criterion
    return base is not None and (base.notes, base.citations) != (head.notes, head.citations)


def _has_a_new_check(case: Case) -> bool:
    """Its entry named a check at the base, and names another now."""
    base, head = case.base, case.criterion
    known = base and (base.terms.verify or base.command)
    return bool(known) and known != (head.terms.verify or head.command)
