"""The verdict on each pass from its files alone: the levels `attached` and `recorded`."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial

from enforcer.amendments.ledger import Ledger
from enforcer.contracts.model import Contract, Criterion
from enforcer.diff.comparison import Comparison, Lineage
from enforcer.evidence import phrasing
from enforcer.evidence.artifacts import kind_of
from enforcer.evidence.dossier import STALE, Compiler, Dossier, Flaw
from enforcer.evidence.freshness import Freshness
from enforcer.evidence.model import LEVELS, Level
from enforcer.evidence.receipts import EVIDENCE_FOLDER, fingerprint
from enforcer.evidence.shelf import Shelf
from enforcer.findings import Finding
from enforcer.git.sides import commit_snapshot
from enforcer.text import counted, listed


@dataclass
class Case:
    """One passing criterion."""

    lineage: Lineage
    criterion: Criterion
    base: Criterion | None
    shelf: Shelf
    dossier: Dossier
    is_new: bool
    level: Level = "none"
    findings: list[Finding] = field(default_factory=list)

    @property
    def contract(self) -> Contract:
        return self.lineage.last

    def refuse(self, rule: str, message: str, fix: str) -> None:
        """The first objection is the finding: one pass gives one."""
        if not self.findings:
            entry = self.criterion
            self.findings.append(
                Finding(rule, self.contract.path, message, fix, entry.line, criterion=entry.label)
            )


class Examiner:
    def __init__(
        self, comparison: Comparison, ledger: Ledger, thorough: bool, previous_commit_counts: bool
    ) -> None:
        self._comparison, self._ledger, self._thorough = comparison, ledger, thorough
        self._freshness = Freshness(comparison, previous_commit_counts)
        self._artifacts_optional = LEVELS.index(comparison.config.evidence.level) >= LEVELS.index("replayed")
        self.head = Shelf(comparison.head, comparison.contracts)
        self.base = Shelf(
            comparison.base, [lineage.base for lineage in comparison.lineages if lineage.base], self.head
        )

    def cases(self, lineage: Lineage) -> Iterator[Case]:
        contract, shelf = lineage.last, self.head
        if lineage.last_commit:
            shelf = Shelf(commit_snapshot(self._comparison.repository, lineage.last_commit), [contract])
        changed, staged = self._comparison.changed, self._comparison.staged
        new = Compiler(shelf, lambda path: True, self._artifacts_optional)
        # A hook leaves the untouched files of old passes shut. Every other check opens them.
        old = (
            new
            if self._thorough
            else new._replace(
                is_deep=changed.__contains__, is_settled=lambda path: staged and path not in changed
            )
        )
        for held, head in lineage.pairs:
            if head is None or head.state != "pass":
                continue
            base = held.at_base if held else None
            amendment = self._ledger.rewordings.get(head.terms.wording) if self._ledger.rewordings else None
            is_new = base is None or base.state != "pass" or amendment is not None
            compiler = new if is_new else old
            case = Case(lineage, head, base, shelf, compiler.compile(contract, head, lineage.keys), is_new)
            digest = partial(fingerprint, contract, head)
            if self._ledger.vouches("attested", digest, lineage.keys, only_new=is_new):
                case.level = "attested"
            elif is_new:
                self._judge_new(case, amendment)
            else:
                self._judge_old(case)
            if case.level == "none" and not is_new and self._ledger.vouches("accepted", digest, lineage.keys):
                case.level, case.findings = "accepted", []
            yield case

    def _at_base(self, case: Case) -> Dossier:
        if case.base is None or case.lineage.base is None:
            return Dossier()
        return Compiler(self.base, lambda path: False, self._artifacts_optional).compile(
            case.lineage.base, case.base, ()
        )

    def _judge_new(self, case: Case, amendment: str | None) -> None:
        dossier, snapshot = case.dossier, case.shelf.snapshot
        earlier = self._at_base(case).artifacts if dossier.artifacts else []
        receipt = [dossier.filed.path] if dossier.filed and dossier.recorded else []

        def is_fresh(path: str) -> bool:
            if self._freshness.is_new(path, snapshot.blob_id(path), earlier):
                return not amendment or path in receipt or self._freshness.follows(path, amendment)
            return not amendment and case.base is not None and self._freshness.came_just_before(path)

        has_fresh = any(map(is_fresh, (*receipt, *dossier.artifacts)))
        if dossier.filed and dossier.ran_another_check:
            dossier.flaws.append(Flaw(STALE, dossier.filed.path, "records a check other than its own", True))
        for flaw in dossier.flaws:
            # A bad artifact left from an earlier attempt does not outweigh a good new one. A bad receipt does.
            is_leftover = flaw.path not in self._comparison.changed and not dossier.is_in_receipt(flaw.path)
            if not has_fresh or (flaw.is_contrary and not is_leftover):
                case.refuse(flaw.rule, *phrasing.flaw(flaw, case.criterion, self._comparison))
        if has_fresh and not case.findings:
            case.level = "recorded" if dossier.recorded else "attached"
        elif dossier.artifacts or dossier.recorded:
            case.refuse(
                STALE, *phrasing.stale(dossier.artifacts or receipt, case.criterion, amendment is not None)
            )
        elif dossier.unfit:
            case.refuse(
                "evidence-invalid", *phrasing.flaw(dossier.unfit[0], case.criterion, self._comparison)
            )
        else:
            case.refuse(
                "evidence-missing", *phrasing.missing(case.contract, case.criterion, self._comparison)
            )

    @cached_property
    def _evidence_changed(self) -> bool:
        others = self._comparison.changed - {contract.path for contract in self._comparison.contracts}
        return any(kind_of(path) or path.startswith(EVIDENCE_FOLDER) for path in others)

    def _judge_old(self, case: Case) -> None:
        dossier, changed = case.dossier, self._comparison.changed
        has_good = bool(dossier.artifacts or dossier.recorded)
        damage = [
            flaw
            for flaw in dossier.flaws
            if flaw.is_contrary and (flaw.path in changed or dossier.is_in_receipt(flaw.path))
        ]
        if has_good and not damage:
            case.level = "recorded" if dossier.recorded else "attached"
            return
        assert case.base
        recited = (case.base.notes, case.base.citations) != (case.criterion.notes, case.criterion.citations)
        moved = case.base.position != case.criterion.position
        if not (damage or moved or self._evidence_changed or recited):
            return
        before = self._at_base(case)
        if not before.holds:
            return
        placed = self.base.locator.placed(case.lineage.base, case.base) if case.lineage.base and moved else []
        if kept := [
            path for path in before.artifacts if path in placed and path not in changed and not damage
        ]:
            # Reordering a list must not cost it the evidence that is named by position.
            dossier.artifacts, case.level = kept, "attached"
        elif flaw := next(
            iter(damage or [flaw for flaw in dossier.unfit + dossier.flaws if flaw.path in changed]), None
        ):
            rule = (
                "evidence-missing"
                if flaw.rule != STALE and flaw.path not in case.shelf.snapshot
                else flaw.rule
            )
            case.refuse(rule, *phrasing.damaged(flaw, case.criterion))
        else:
            case.refuse("evidence-missing", *phrasing.removed(before.artifacts, case.criterion))


def inherited(contract: Contract, cases: list[Case]) -> Finding:
    """One line for all the passes that were already unproven at the base."""
    entries = [case.criterion for case in cases]
    return Finding(
        "evidence-inherited",
        contract.path,
        f"{counted(len(entries), 'pass', 'passes')} had no evidence already at the base: "
        f"{listed([entry.label for entry in entries])}.",
        "Prove them (`enforcer next` offers each), "
        "or a person can accept them with `enforcer amend --accept-inherited`.",
        entries[0].line,
    )
