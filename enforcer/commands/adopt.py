"""`enforcer adopt`: proposes tests for the passes that have no proof, tries them, and records what is accepted."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

from enforcer.check import CheckOptions
from enforcer.check.comparison import compare
from enforcer.check.configuration import open_working_tree
from enforcer.check.starting_point import adoption
from enforcer.commands.verify import SuiteBrokenError, require_suite
from enforcer.contracts.model import Contract, Criterion
from enforcer.contracts.selection import contracts_at, select_contract
from enforcer.core.errors import EnforcerError
from enforcer.core.git import Repository
from enforcer.evidence.assessment import Assessment
from enforcer.evidence.attachments import Pass
from enforcer.evidence.attempts import WorkingChecks, conclude, keep_private, prepare
from enforcer.evidence.checks import SUITE, BoundTests, Check
from enforcer.evidence.levels import Grade, reaches
from enforcer.evidence.plans import Planner
from enforcer.evidence.proofs import Demands, Standing, holds_rightly_on_base
from enforcer.evidence.receipts import Receipt, receipt_path
from enforcer.evidence.recording import Record, record, set_open, warnings_for
from enforcer.evidence.relevance import Proposal, Relevance
from enforcer.evidence.replay import try_variants
from enforcer.evidence.store import EvidenceStore
from enforcer.evidence.trials import Decider
from enforcer.evidence.variants import Subject

# Worst first. The last is a proposal that has not been tried.
State = Literal["fails", "gone", "hollow", "unjudged", "untested", "guessed", "holds", "proposed"]

_MEND_THE_SUITE = (
    "The suite must run to its end in a clean copy. Correct `setup` or `suite` under [verify] in enforcer.toml, "
    "and try them with `enforcer doctor --try`."
)


@dataclass(eq=False)
class OldPass:
    """A pass with no proof, what might prove it, and what came of trying that."""

    passing: Pass
    proposal: Proposal
    check: Check | None
    state: State
    # Why it does not hold.
    detail: str = ""
    # What accepting it writes.
    record: Record | None = None

    @property
    def contract(self) -> Contract:
        return self.passing.contract

    @property
    def criterion(self) -> Criterion:
        return self.passing.criterion


def _needs_proof(passing: Pass, standing: Standing) -> bool:
    has_run = passing.evidence.recorded and standing.proof.proven and not standing.proof.project_wide
    return passing.lineage.live and not (has_run or standing.proof.verified)


class Adoption:
    """Nothing runs before `try_out`, and nothing is written before `accept`."""

    def __init__(self, repository: Repository, contract_path: str | None) -> None:
        snapshot, config = open_working_tree(repository)
        # This says what is wrong where there is no list.
        select_contract(snapshot, config, contract_path)
        only = [one.path for one in contracts_at(snapshot, config, contract_path)] if contract_path else None
        # The base that `done` will have once the policy is committed.
        tip = repository.resolve("HEAD")
        options = CheckOptions(exact_base=(tip and adoption(repository, tip)) or tip or "")
        comparison, self._ledger, _ = compare(repository, options)
        self._comparison = replace(comparison, config=config)
        self._checks = WorkingChecks(repository, config, comparison.head)
        self._assessment = Assessment(self._comparison, self._ledger, Demands(is_replayed_elsewhere=True))
        contracts = comparison.contracts
        planner = Planner(EvidenceStore(comparison.head, contracts), contracts, config)
        self._relevance = Relevance.of(planner, contracts)
        standings = [
            each for each in self._assessment.standings.items() if not only or each[0].contract.path in only
        ]
        self.passes = [self._propose(each[0]) for each in standings if _needs_proof(*each)]
        self.has_several_lists = len({passing.contract.path for passing, _ in standings}) > 1
        self.proven = sum(passing.lineage.live for passing, _ in standings) - len(self.passes)

    def _propose(self, passing: Pass) -> OldPass:
        contract, criterion, checks = passing.contract, passing.criterion, self._checks
        if locked := checks.locked(contract, criterion):
            return OldPass(passing, Proposal(), locked, "proposed")
        proposal = self._relevance.propose(contract, criterion)
        if proposal.tests:
            check = (
                SUITE if proposal.reasons == ["named"] else BoundTests.of(one.id for one in proposal.tests)
            )
            return OldPass(passing, proposal, check, "proposed")
        # Tests in another language may name it, or a spec tool's plan may have a command for it.
        if (other := checks.planner.check_of(contract, criterion, None)) and other.source != "project":
            return OldPass(passing, proposal, other, "proposed")
        return OldPass(passing, proposal, None, "gone" if proposal.gone else "untested")

    def try_out(self) -> None:
        """Replays every proposal as `done` would, and puts the passes in order."""
        comparison, checks = self._comparison, self._checks
        subjects = {}
        for each in self.passes:
            if each.check:
                if each.check.uses_suite:
                    require_suite(comparison.config)
                need_only_hold = (
                    holds_rightly_on_base(each.passing, self._ledger) or each.check.judges_one_change
                )
                plan = checks.plan(each.contract, each.criterion, each.check)
                subjects[each] = Subject(plan, each.passing.is_new, not need_only_hold)
        lists = [lineage.base for lineage in comparison.lineages if lineage.base]
        base = Planner(EvidenceStore(comparison.base, lists), lists, comparison.config)
        try_variants(list(subjects.values()), comparison, checks.planner, base, Demands())
        for each, subject in subjects.items():
            assert subject.run
            if subject.plan.check.uses_suite and not subject.run.result.passed:
                raise SuiteBrokenError(subject.run, _MEND_THE_SUITE)
            grade = self._assessment.trust.weigh(
                each.passing.lineage, each.passing.base, subject.plan, subject.grade
            )
            each.state, each.detail = _state(grade, subject.needs_the_work)
            if each.state == "holds":
                each.record = self._record(each, subject)
                each.state = "guessed" if each.proposal.tests and each.proposal.is_guess else "holds"
        self.passes.sort(key=lambda each: get_args(State).index(each.state))

    def _record(self, each: OldPass, subject: Subject) -> Record:
        """The receipt is of replay's own run, so a clone with nothing installed can be adopted."""
        checks, check, run = self._checks, subject.plan.check, subject.run
        assert run
        if each.proposal.tests and check is not SUITE:
            # A test that is skipped, or is no part of the suite, would fail the next `verify`.
            ran = [test for test in each.proposal.tests if test not in subject.idle]
            each.proposal, check = each.proposal._replace(tests=ran), BoundTests.of(test.id for test in ran)
        if not check.uses_suite:
            run = keep_private(checks.repository, subject.plan, run.result)
        attempt = prepare(checks, each.contract, each.criterion, check)
        decision = Decider(checks.planner).decide(attempt.plan, run, {test.id for test in subject.idle})
        return conclude(checks, attempt, decision)

    def accept(self, passes: Sequence[OldPass]) -> list[str]:
        """Writes their receipts, and returns any warnings."""
        repository, config = self._checks.repository, self._checks.config
        by_contract = defaultdict(list)
        for each in passes:
            assert each.record
            by_contract[each.contract.path].append(each.record)
        receipts: dict[str, Receipt] = {}
        for records in by_contract.values():
            for new, written in zip(records, record(repository, config, records), strict=True):
                if isinstance(written, EnforcerError):
                    raise written
                receipts[receipt_path(new.contract, new.criterion)] = written
        return warnings_for(repository, config, receipts)

    def reopen(self, each: OldPass) -> None:
        set_open(self._checks.repository, self._checks.config, each.contract, each.criterion)


def _state(grade: Grade, needs_the_work: bool) -> tuple[State, str]:
    if grade.failure:
        return "unjudged" if grade.failure.outcome in (
            "unjudged",
            "absent",
        ) else "fails", grade.failure.detail
    if grade.doubt:
        return "hollow", grade.remark or "it passes without the work too"
    if reaches(grade.level or "none", "discriminating" if needs_the_work else "replayed"):
        return "holds", ""
    return "unjudged", grade.remark or "replay could not show that it depends on the work"
