"""Whether the files of each pass support it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Literal, NamedTuple, Self

from enforcer.amendments.ledger import Ledger, about_claim
from enforcer.artifacts import EMPTY, kind_of
from enforcer.contracts.history.comparison import Comparison, Lineage
from enforcer.contracts.identity import contract_folder, has_fingerprint
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.config import VerifySettings, readable_config
from enforcer.core.git.snapshot import commit_snapshot
from enforcer.core.paths import CONFIG_PATH, EVIDENCE_FOLDER
from enforcer.core.progress import tracked
from enforcer.core.text import quoted
from enforcer.evidence.checks import check_from, own_check
from enforcer.evidence.receipts import Receipt, drifts
from enforcer.evidence.store import EvidenceStore, StoredReceipt
from enforcer.evidence.timeline import Freshness

INVALID, MISSING, STALE = "evidence-invalid", "evidence-missing", "evidence-stale"
_ABSENT = "is not in the checked files"

_REUSED = "evidence-reused"


class EvidenceFlaw(NamedTuple):
    rule: str
    path: str
    problem: str  # completes "PATH ..."
    # It speaks against the pass, so other good evidence does not outweigh it.
    is_contrary: bool = False


@dataclass
class Evidence:
    artifacts: list[str] = field(default_factory=list)
    flaws: list[EvidenceFlaw] = field(default_factory=list)
    # Offered, but no kind of evidence: source code, prose, the contract itself.
    unfit: list[EvidenceFlaw] = field(default_factory=list)
    stored: StoredReceipt | None = None
    # Its receipt is of a passing run of the current check, and everything in it still matches.
    recorded: bool = False
    # Its receipt is of a run of something other than the check that the entry has now.
    ran_another_check: bool = False

    @property
    def receipt(self) -> Receipt | None:
        return self.stored.receipt if self.stored else None

    def is_in_receipt(self, path: str) -> bool:
        """Whether the path is the receipt, or a file whose hash it holds."""
        if self.stored is None:
            return False
        receipt = self.stored.receipt
        return path == self.stored.path or (
            receipt is not None and (path in receipt.artifacts or path in receipt.logs)
        )

    @property
    def files(self) -> list[str]:
        """The sound files: its artifacts, then the receipt of a run."""
        return [*self.artifacts, self.stored.path] if self.stored and self.recorded else self.artifacts

    @property
    def holds(self) -> bool:
        return bool(self.files) and not any(flaw.is_contrary for flaw in self.flaws)

    @property
    def shows_failure(self) -> bool:
        """Whether a run may really have failed, which putting older files back would hide."""
        return (self.receipt is not None and self.receipt.result == "fail") or any(
            not self.is_in_receipt(flaw.path) and kind_of(flaw.path) != "picture"
            for flaw in self.flaws
            if flaw.is_contrary and flaw.rule != STALE
        )


class Objection(NamedTuple):
    """What the change did wrong by the files of a pass."""

    rule: str
    kind: Literal[
        "flawed",
        "damaged",
        "old",
        "amended",
        "missing",
        "removed",
        "uncited",
        "same picture",
        "another's",
        "shared",
    ]
    flaw: EvidenceFlaw | None = None
    files: Sequence[str] = ()
    # The pass that had those files first.
    owner: "Pass | None" = None

    @property
    def is_fatal(self) -> bool:
        return self.kind != "shared"


class EvidenceCollector(NamedTuple):
    store: EvidenceStore
    # A team that demands replay need not commit what its receipts list.
    artifacts_optional: bool
    # False takes a test whose file has changed since its run to be as an earlier check found it.
    reads_tests: bool = True

    def collect(self, contract: Contract, criterion: Criterion, keys: Sequence[str]) -> Evidence:
        evidence = Evidence(stored=self.store.receipt(contract, criterion, keys))
        if evidence.stored:
            self._add_receipt(evidence, evidence.stored, contract, criterion)
        paths, absent = self.store.locator.offered(contract, criterion)
        evidence.flaws += [EvidenceFlaw(INVALID, path, _ABSENT) for path in absent]
        for path in paths:
            if not evidence.is_in_receipt(path):
                self._add(evidence, path, contract)
        return evidence

    def _add_receipt(
        self, evidence: Evidence, stored: StoredReceipt, contract: Contract, criterion: Criterion
    ) -> None:
        receipt = stored.receipt
        if flaw := self._receipt_flaw(stored, contract, criterion):
            evidence.flaws.append(flaw)
            return
        assert receipt
        for path in filter(self.store.snapshot.__contains__, receipt.artifacts):
            self._add(evidence, path, contract)
        # That a file was tampered with says more than what is wrong inside it.
        evidence.flaws[:0] = self._mismatches(receipt)
        own, was_run = own_check(criterion, receipt), receipt.source != "attached"
        evidence.ran_another_check = was_run and own is not None and own.spec != receipt.verification
        is_intact = not any(flaw.is_contrary for flaw in evidence.flaws)
        is_shown = self.artifacts_optional or bool(evidence.artifacts or receipt.logs)
        is_own_run = was_run and bool(receipt.verification) and not evidence.ran_another_check
        evidence.recorded = is_own_run and is_intact and is_shown

    def _add(self, evidence: Evidence, path: str, contract: Contract) -> None:
        if self.store.target(path) == contract.path:
            evidence.unfit.append(EvidenceFlaw(INVALID, path, "is the contract itself, which proves nothing"))
            return
        kind, problem, *_ = self.store.inspect(path)
        if problem is None:
            evidence.artifacts.append(path)
        elif kind is None:
            evidence.unfit.append(EvidenceFlaw(INVALID, path, problem))
        else:
            # An empty stderr.log beside a good one says nothing against the pass.
            is_silent = problem == EMPTY and kind_of(path) == "log"
            evidence.flaws.append(EvidenceFlaw(INVALID, path, problem, is_contrary=not is_silent))

    def _receipt_flaw(
        self, stored: StoredReceipt, contract: Contract, criterion: Criterion
    ) -> EvidenceFlaw | None:
        receipt = stored.receipt
        if receipt is None:
            return EvidenceFlaw(
                INVALID, stored.path, f"is not a receipt that Enforcer wrote: {stored.problem}", True
            )
        if not has_fingerprint(contract, criterion, receipt.fingerprint):
            is_own = receipt.criterion == criterion.label
            whose = "another wording" if is_own else f"{receipt.criterion}, not this criterion"
            return EvidenceFlaw(STALE, stored.path, f"was made for {whose}")
        if not stored.path.startswith(contract_folder(receipt.contract)):
            return EvidenceFlaw(STALE, stored.path, f"was made for another list, {receipt.contract}")
        if receipt.source == "suite" and receipt.result == "pass" and not (receipt.tests or receipt.locks):
            return EvidenceFlaw(INVALID, stored.path, "names no test", True)
        if receipt.result == "fail":
            detail = receipt.detail.partition("\n")[0]
            return EvidenceFlaw(INVALID, stored.path, f"records a failed run ({detail})", True)
        return None

    def _mismatches(self, receipt: Receipt) -> list[EvidenceFlaw]:
        flaws = []
        for path, recorded in (receipt.artifacts | receipt.logs).items():
            found = self.store.hash(path)
            if found is None and not self.artifacts_optional:
                flaws.append(EvidenceFlaw(INVALID, path, _ABSENT, True))
            elif found not in (None, recorded):
                flaws.append(EvidenceFlaw(INVALID, path, "was changed after it was recorded", True))
        drifted = drifts(receipt, self.store.sources, self.reads_tests)
        return flaws + [EvidenceFlaw(STALE, path, problem, True) for path, problem in drifted]


# Not frozen, since that makes the thousands in a long list slow to build. Nothing assigns to one.
@dataclass(eq=False, slots=True)
class Pass:
    """One passing criterion, and what its files show."""

    lineage: Lineage
    criterion: Criterion
    base: Criterion | None
    store: EvidenceStore
    evidence: Evidence
    # It was not passing at the base, or not under this wording.
    is_new: bool
    # It is new, or an unproven pass of the base that now offers evidence.
    is_claimed: bool
    # A person has given their word for it.
    is_attested: bool = False
    # Its files are sound, fresh enough and its own.
    is_supported: bool = False
    # What this change did wrong by it. One pass gives one finding.
    objection: Objection | None = None

    @property
    def contract(self) -> Contract:
        return self.lineage.last

    def supported(self) -> Self:
        return replace(self, is_supported=True)

    def refused(self, objection: Objection) -> Self:
        return replace(self, is_supported=False, objection=objection)


class FileChecker:
    def __init__(self, comparison: Comparison, ledger: Ledger, previous_commit_counts: bool) -> None:
        self._comparison, self._ledger, self._changed = comparison, ledger, comparison.changed
        self._freshness = Freshness(comparison, previous_commit_counts)
        self._artifacts_optional = comparison.config.evidence.always_replays
        self.head = EvidenceStore(comparison.head, comparison.contracts)
        self.base = EvidenceStore(
            comparison.base, [lineage.base for lineage in comparison.lineages if lineage.base], self.head
        )
        # A commit that touches no test of the base cannot harm one, and need not load a parser.
        self._reads_old_tests = not previous_commit_counts or any(
            map(self.base.sources.holds_tests, self._changed)
        )

    def passes(self, lineage: Lineage) -> Iterator[Pass]:
        contract, store = lineage.last, self.head
        if lineage.last_commit:
            snapshot = commit_snapshot(self._comparison.repository, lineage.last_commit)
            store = EvidenceStore(snapshot, [contract], self.head)
        collector, rewordings = EvidenceCollector(store, self._artifacts_optional), self._ledger.rewordings
        for_old = collector._replace(reads_tests=self._reads_old_tests)
        for pair in tracked("Reading evidence", lineage.pairs, len(lineage.pairs)):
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

    def standing_requirements(self, lineage: Lineage) -> Iterator[Pass]:
        """Those that an archived change proved. They have no status, and only a replay has anything to say."""
        for pair in lineage.pairs if lineage.live and not lineage.last.has_statuses else ():
            if not pair.head:
                continue
            stored = self.head.receipt(lineage.last, pair.head)
            # Deleting the receipt is no way to break the feature in the same change.
            if not stored and lineage.base and pair.base:
                stored = self.base.receipt(lineage.base, pair.base)
                stored = stored if stored and stored.path not in self.head.snapshot else None
            if stored:
                yield Pass(lineage, pair.head, pair.base, self.head, Evidence(stored=stored), False, False)

    def _at_base(self, passing: Pass) -> Evidence:
        if passing.base is None or passing.lineage.base is None:
            return Evidence()
        return EvidenceCollector(self.base, self._artifacts_optional, self._reads_old_tests).collect(
            passing.lineage.base, passing.base, ()
        )

    def _check_claim(self, passing: Pass, amendment: str | None) -> Pass:
        evidence = passing.evidence
        has_fresh = self._has_fresh(passing, amendment)
        if evidence.stored and (evidence.ran_another_check or self._ran_an_unknown_project_check(evidence)):
            evidence.flaws.append(_another_check(evidence.stored))
        for flaw in evidence.flaws:
            # A bad artifact left from an earlier attempt does not outweigh a good new one. A bad receipt does.
            if not has_fresh or self._is_damage(flaw, evidence):
                return passing.refused(Objection(flaw.rule, "flawed", flaw))
        if has_fresh:
            return passing.supported()
        if evidence.files:
            return passing.refused(Objection(STALE, "amended" if amendment else "old", files=evidence.files))
        if evidence.unfit:
            return passing.refused(Objection(INVALID, "flawed", evidence.unfit[0]))
        return passing.refused(Objection(MISSING, "missing"))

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
            return passing.refused(Objection(MISSING if is_gone else flaw.rule, "damaged", flaw))
        is_uncited = bool(before.artifacts) and all(map(passing.store.snapshot.__contains__, before.files))
        return passing.refused(Objection(MISSING, "uncited" if is_uncited else "removed", files=before.files))

    def _placed_before(self, passing: Pass, before: Evidence) -> list[str]:
        """The evidence that was named by its old position, which reordering the list must not cost it."""
        if not (passing.base and passing.lineage.base and _was_moved(passing)):
            return []
        placed = self.base.locator.placed(passing.lineage.base, passing.base)
        return [path for path in before.artifacts if path in placed and path not in self._changed]


def _another_check(stored: StoredReceipt) -> EvidenceFlaw:
    receipt = stored.receipt
    ran = check_from((receipt and receipt.verification) or {}, "command").summary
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


def check_reuse(passes: Sequence[Pass]) -> list[Pass]:
    """The same passes, in order. One that rests on another's files loses its support, or gains a warning."""
    doubted = set(filter(_is_open_to_doubt, passes))
    if not doubted:
        return list(passes)
    owners: dict[str, Pass] = {}
    checked: dict[Pass, Pass] = {}
    # A file belongs to the pass that had it first.
    for passing in sorted(
        passes, key=lambda passing: (passing in doubted, passing.is_claimed, passing.lineage.live)
    ):
        identities = {path: passing.store.inspect(path).identity for path in passing.evidence.artifacts}
        shared = {path: owners[identity] for path, identity in identities.items() if identity in owners}
        if shared and passing in doubted:
            checked[passing] = _check_shared(passing, shared)
        for identity in identities.values():
            owners.setdefault(identity, passing)
    return [checked.get(passing, passing) for passing in passes]


def _is_open_to_doubt(passing: Pass) -> bool:
    """Whether it rests on attached files alone. Two recorded runs may rightly end on one screen."""
    is_attached = (
        bool(passing.evidence.artifacts) and not passing.evidence.recorded and not passing.is_attested
    )
    return is_attached and (passing.objection is None or passing.objection.rule == STALE)


def _check_shared(passing: Pass, shared: dict[str, Pass]) -> Pass:
    pictures = [path for path in passing.evidence.artifacts if kind_of(path) == "picture"]
    if pictures and all(path in shared for path in pictures):
        if not passing.is_claimed:
            return replace(passing, is_supported=False, objection=None)
        return passing.refused(Objection(_REUSED, "same picture", files=pictures, owner=shared[pictures[0]]))
    if not passing.is_claimed or passing.objection or len(shared) < len(passing.evidence.artifacts):
        return passing
    path, owner = next(iter(shared.items()))
    if passing.lineage.live and all(_is_named_for(other, passing, file) for file, other in shared.items()):
        return passing.refused(Objection(STALE, "another's", files=[path], owner=owner))
    return replace(passing, objection=Objection(_REUSED, "shared", files=[path], owner=owner))


def _is_named_for(owner: Pass, passing: Pass, path: str) -> bool:
    """Whether the file is a retired list's, or another list's by the same id. Every Ralph list has a US-001."""
    is_namesake = owner.lineage is not passing.lineage and owner.criterion.label == passing.criterion.label
    return (is_namesake or not owner.lineage.live) and path in owner.evidence.artifacts
