"""`enforcer run`: works through the contract, with each criterion as a goal of the engine."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from enforcer.check import CheckOptions, run_check
from enforcer.check.configuration import open_working_tree
from enforcer.check.report import ContractReport, Report
from enforcer.commands.fix.repairs import repair
from enforcer.commands.progress.queue import requested, take_next
from enforcer.commands.progress.task import describe_next
from enforcer.commands.progress.verdict import describe_verdict, survey, verdict_on_done
from enforcer.commands.review.inbox import files_of
from enforcer.contracts.dialects.looplang.model import Cycle, Loop, LoopLine, Phrase, Settings
from enforcer.contracts.identity import criterion_name
from enforcer.contracts.model import Contract, Criterion
from enforcer.contracts.statuses import set_status
from enforcer.core.catalogue import RULES
from enforcer.core.config import Config
from enforcer.core.errors import EnforcerError
from enforcer.core.files import write_inside
from enforcer.core.findings import Finding
from enforcer.core.git import Repository
from enforcer.core.paths import AMENDMENTS_FOLDER, CONFIG_PATH, OWN_FOLDER, SIGNERS_PATH, is_trace
from enforcer.core.text import counted, listed, one_line
from enforcer.evidence.attempts import Attempt, WorkingChecks, carry_out, conclude, could_not_check, prepare
from enforcer.evidence.checks import Check
from enforcer.evidence.inventory import Inventory, is_bookkeeping
from enforcer.evidence.recording import record_one, require_final, reread
from enforcer.evidence.trials import Decider, SharedRun
from enforcer.loops import workspace
from enforcer.loops.engine import CheckResult, Engine, Halt, Steps
from enforcer.loops.files import shown
from enforcer.loops.session import (
    START_AFRESH,
    FileGuard,
    LoopResult,
    Progress,
    Session,
    Setup,
    Start,
    changed_meanwhile,
    open_session,
    read_original,
)
from enforcer.loops.tasks import LoopTask
from enforcer.loops.workspace import Mark, changed_since, is_among, untracked_paths
from enforcer.reporters import phrases
from enforcer.traces.records import MET

_MOST_NOTES = 10

_ASKED = "the agent has asked a person about it, so it is left as it is"
_LEAVE_THE_CHECK = "Enforcer runs `enforcer verify` itself after the act step, and sets the status."
_WRITE_A_TEST = f"This criterion has no test yet. Write one, named as above. {_LEAVE_THE_CHECK}"
_WRITE_A_CHECK = (
    "This criterion has no check. In a new file, write a test that fails without the work. Name it in the "
    'entry: `"verify": {"run": "COMMAND"}`, or in Markdown a sub-bullet ``- Verify: `COMMAND` ``.'
)
_STRENGTHEN = (
    "Replay runs its check in a clean copy of the project, and again with the work taken out. It must hold in "
    "the first and fail in the second. A committed test is locked, so add a better one beside it."
)
# What replay finds that more work can put right.
_FAILED = "verification-failed"
_DOUBTS = (_FAILED, "verification-shallow", "verification-vacuous", "evidence-insufficient")


def damage(findings: Iterable[Finding]) -> list[Finding]:
    """The errors that are about what "done" means, and not about how far the work has come."""
    return [
        finding
        for finding in findings
        if finding.severity == "error"
        and RULES[finding.rule].harms_the_contract
        and not is_trace(finding.path)
    ]


def spell(finding: Finding) -> str:
    return f"{phrases.place(finding)}: {finding.rule}: {phrases.statement(finding)}"


def _summaries(undone: list[Finding], copies: Mapping[str, Path | None]) -> Iterator[str]:
    for finding in undone[:_MOST_NOTES]:
        copy = copies.get(finding.path)
        kept = f" The changed version is kept as {shown(copy)}." if copy else ""
        yield f"{spell(finding)} It has been restored.{kept}"
    if rest := undone[_MOST_NOTES:]:
        yield f"{counted(len(rest), 'more change')} undone."


class ContractGuard:
    def __init__(self, session: Session, contract: Contract, start: Start) -> None:
        self._session, self._contract, self._start = session, contract, start
        self._repository = session.setup.repository
        self._options = CheckOptions(exact_base=start.commit, replay_elsewhere=True)
        self._file = self._repository.root / contract.path
        self._intact = read_original(self._file)
        # What the last repair could not put right.
        self.unmended: list[Finding] = []

    def damage(self) -> list[Finding]:
        return damage(run_check(self._repository, self._options).findings)

    def contract(self) -> Contract:
        return reread(self._repository, self._session.config, self._contract)

    def find(self, name: str) -> tuple[Contract, Criterion | None]:
        contract = self.contract()
        return contract, next((c for c in contract.criteria if criterion_name(contract, c) == name), None)

    def mend(self) -> list[str]:
        """Undo the damage, and take back each pass that Enforcer did not see. Says what it did."""
        notes = []
        self.unmended = self.damage()
        if found := self.unmended:
            copies = {made.path: made.backup for made in repair(self._repository, self._options)}
            self.unmended = self.damage()
            # `check --fix` leaves a slip of syntax to its author. A run cannot go on without the list.
            if any(finding.path == self._contract.path for finding in self.unmended):
                notes.append(self._session.guard.put_back(self._file, self._intact))
                self.unmended = self.damage()
            left = {(finding.path, finding.rule, finding.criterion) for finding in self.unmended}
            undone = [item for item in found if (item.path, item.rule, item.criterion) not in left]
            notes += _summaries(undone, copies)
        if not any(finding.path == self._contract.path for finding in self.unmended):
            if labels := self._reopen():
                notes.append(f"Set back to open, since only Enforcer marks a pass here: {listed(labels)}.")
            self._intact = read_original(self._file)
        return notes

    def _reopen(self) -> list[str]:
        contract, seen = self.contract(), self._start.passing.union(self._session.state.finished)
        # A requirement with no box has no mark to take back. Its check still runs before the run is done.
        boxed = (c for c in contract.criteria if c.has_box)
        claimed = [c for c in boxed if c.passing and criterion_name(contract, c) not in seen]
        for criterion in claimed:
            current = self.contract()
            edited = set_status(current, current.criteria[criterion.position - 1], "open")
            write_inside(self._repository.root, contract.path, edited)
        # Marking the criterion in hand is what many agents are taught to do, and its check runs next.
        in_hand = self._session.state.current.task
        return [c.label for c in claimed if criterion_name(contract, c) != in_hand]


class Doubt(NamedTuple):
    finding: Finding
    tree: Mark  # what was replayed


class Observer:
    """Evidence that the agent leaves proves nothing here: a criterion counts once its check ran in this run."""

    def __init__(self, session: Session, keeper: ContractGuard, start: Start, agent_checks: bool) -> None:
        self._session, self._keeper, self._start, self._agent_checks = session, keeper, start, agent_checks
        self._repository = session.setup.repository
        # Within one cycle the work does not change, so criteria with the same check share one run of it.
        self._runs: dict[tuple[int, str], SharedRun] = {}
        self._observed_in: dict[str, int] = {}
        # The passes that a replay refused, until they are observed again.
        self.doubts: dict[str, Doubt] = {}

    def take_doubts(self, report: Report, entry: ContractReport) -> None:
        """`report` rests on a replay of the tree as it is now."""
        tree = workspace.mark(self._repository)
        errors = [one for one in report.findings if one.severity == "error" and one.rule in _DOUBTS]
        for criterion in entry.to_do:
            if own := [one for one in errors if (one.path, one.criterion) == (entry.path, criterion.label)]:
                self.doubts[criterion_name(entry.contract, criterion)] = Doubt(own[0], tree)

    def unobserved(self, entry: ContractReport) -> list[Criterion]:
        """What is left to work on: what replay refused, or neither passed in this run nor was proven throughout."""
        left = []
        for criterion in entry.contract.criteria:
            name = criterion_name(entry.contract, criterion)
            was_seen = criterion.passing and name in self._session.state.finished
            was_proven = name in self._start.proven and entry.is_settled(criterion)
            if name in self.doubts or not (
                was_seen or was_proven or criterion.position in entry.approved_skips
            ):
                left.append(criterion)
        return left

    def checks(self, contract: Contract, criterion: Criterion) -> list[Check]:
        """The check from the start, and then one that the agent added. All of them must pass."""
        first = self._start.check(criterion_name(contract, criterion))
        now = WorkingChecks(self._repository, self._session.config).known(contract, criterion)
        checks = [check for check in (first, now if now != first else None) if check]
        return checks if any(_can_count(check, criterion, self._session.config) for check in checks) else []

    def can_verify(self, contract: Contract, criterion: Criterion) -> bool:
        name = criterion_name(contract, criterion)
        may_gain_a_test = self._agent_checks or name in self._start.passing or name in self._start.checks
        return criterion.state != "skip" and (may_gain_a_test or bool(self.checks(contract, criterion)))

    def is_fresh(self, name: str, cycle: int) -> bool:
        """Whether it was observed after that cycle's work."""
        return self._observed_in.get(name) == cycle

    def observe(self, name: str, cycle: int) -> CheckResult:
        doubt = self.doubts.get(name)
        # A failure may come from outside the files, such as a missing package. A weak test cannot.
        if doubt and doubt.finding.rule != _FAILED and not changed_since(self._repository, doubt.tree):
            return CheckResult(False, "nothing has changed since the replay refused it")
        seen = self._verify(name, cycle)
        if seen.passed:
            self.doubts.pop(name, None)
        self._observed_in[name] = cycle
        others = {other: result for other, result in self._session.state.finished.items() if other != name}
        self._session.save(finished=others | ({name: seen.summary} if seen.passed else {}))
        return seen

    def _verify(self, name: str, cycle: int) -> CheckResult:
        if unmended := self._keeper.unmended:
            details = "\n".join(f"{spell(finding)} {finding.fix}" for finding in unmended)
            return CheckResult(False, "the contract is damaged, so nothing was verified", details)
        contract, criterion = self._keeper.find(name)
        if criterion is None or not (checks := self.checks(contract, criterion)):
            return CheckResult(False, "the criterion has no check yet")
        if checks[0].source == "project" and not self._has_work(contract):
            return CheckResult(False, "nothing has changed, so the project-wide check says nothing about it")
        here = WorkingChecks(self._repository, self._session.config)
        for check in checks:
            agent_chosen = check != self._start.check(name)
            try:
                attempt = prepare(here, contract, criterion, check)
                decision = Decider(here.planner).decide(attempt.plan, self._run(attempt, cycle))
            except EnforcerError as error:
                if not agent_chosen:
                    raise
                return CheckResult(False, error.cause)
            if not decision.result.passed:
                break
        outcome = decision.result
        if not could_not_check(here, attempt, decision):
            record_one(self._repository, here.config, conclude(here, attempt, decision))
        label = "its tests" if check.uses_suite else f"`{check.summary}`"
        label += " (agent-chosen)" if agent_chosen else ""
        return CheckResult(outcome.passed, f"{label}: {outcome.detail}", outcome.log)

    def _has_work(self, contract: Contract) -> bool:
        changed = changed_since(self._repository, Mark(self._start.commit, self._start.left_out))
        return not all(is_bookkeeping(path, [contract.path]) for path in changed)

    def _run(self, attempt: Attempt, cycle: int) -> SharedRun:
        plan = attempt.plan
        # The suite is narrowed to one criterion's tests.
        key = cycle, plan.run_key + (plan.criterion.label if plan.check.uses_suite else "")
        self._runs = {other: outcome for other, outcome in self._runs.items() if other[0] == cycle}
        if key not in self._runs:
            self._runs[key] = carry_out(self._repository, self._session.config, [plan])
        return self._runs[key]


class Worklist:
    def __init__(self, session: Session, path: str, observer: Observer, commit: bool) -> None:
        self._session, self._observer, self._commit = session, observer, commit
        self._setup, self._file = session.setup, session.setup.repository.root / path
        self._relapses: dict[str, str] = {}

    def _survey(self) -> tuple[Report, ContractReport]:
        return survey(self._setup.repository, str(self._file))

    def work(self, is_alone: bool) -> LoopResult | None:
        """None once a replay leaves nothing more to work on; else why it stopped."""
        is_replayed = False
        while True:
            report, entry = self._survey()
            if report.was_done_run:
                self._observer.take_doubts(report, entry)
            criterion = take_next(report, entry, self._observer.unobserved(entry))
            if criterion is None:
                if is_replayed:
                    return None
                if is_replayed := self._recheck(entry, everything=True):
                    self._setup.say("Replaying every pass.")
                    alone = str(self._file) if is_alone else None
                    verdict_on_done(self._setup.repository, alone, CheckOptions(rerun=True))
            elif not self._observer.can_verify(entry.contract, criterion):
                return LoopResult(
                    False, f"{criterion.label} was added during the run, and cannot be verified."
                )
            elif self._session.state.cycles >= self._setup.max_cycles:
                return LoopResult(
                    False, f"Stopped: the cap of {counted(self._setup.max_cycles, 'cycle')} is reached."
                )
            elif stop := self._take(report, entry, criterion):
                return stop
            else:
                is_replayed = False

    def _take(self, report: Report, entry: ContractReport, criterion: Criterion) -> LoopResult | None:
        session, label, name = self._session, criterion.label, criterion_name(entry.contract, criterion)
        passed = entry.required - len(self._observer.unobserved(entry))
        self._setup.say(f"[{passed}/{entry.required} passed] {label}: {one_line(criterion.claim)}")
        goal = Phrase(criterion.claim or label, LoopLine(criterion.line, criterion.line, 0, ""))
        loop = Loop(label, (0, 0), Settings(Cycle(), {}), goal)
        task = LoopTask(name, label, loop, self._file, self._setup.repository.root)
        session.trace.sub(name, goal.value)
        steps = Steps(session, task, {"ENFORCER_CRITERION": label})
        steps.context["The criterion"] = describe_next(replace(report, findings=()), entry, criterion)
        has_check = self._observer.checks(entry.contract, criterion)
        write_one = _WRITE_A_TEST if session.config.verify.suites else _WRITE_A_CHECK
        steps.context["Its check"] = _LEAVE_THE_CHECK if has_check else write_one
        if doubt := self._observer.doubts.get(name):
            found = doubt.finding
            steps.show("replay", f"{found.rule}: {found.message}")
            steps.context["Replay refused its pass"] = f"{spell(found)}\n{found.fix}\n{_STRENGTHEN}"
        if session.state.current.task != name or name in self._relapses:
            session.save(current=Progress(task=name, failure=self._relapses.pop(name, "")))

        def look() -> CheckResult:
            seen = self._observer.observe(name, session.state.cycles + 1)
            if not seen.passed and self._is_asked(name):
                session.save(cycles=session.state.cycles + 1)
                raise Halt(_ASKED)
            return seen

        cap = session.state.current.tries + self._setup.max_cycles - session.state.cycles
        outcome = Engine(steps, look, cap).pursue()
        if outcome.met:
            session.trace.verify(name, True, one_line(outcome.summary.partition("\n")[0], 300))
            self._recheck(self._survey()[1], everything=False)
            if self._commit:
                session.commit(one_line(f"Verify {label}: {criterion.claim}", 72))
        elif outcome.summary == _ASKED:
            steps.show("asked", _ASKED)
        else:
            return outcome._replace(summary=f"{label} is not verified. {outcome.summary}")
        return None

    def _is_asked(self, name: str) -> bool:
        report, entry = self._survey()
        asked = (entry.contract.criteria[position - 1] for position in requested(report, entry))
        return any(criterion_name(entry.contract, criterion) == name for criterion in asked)

    def _recheck(self, entry: ContractReport, everything: bool) -> bool:
        """Later work can break a criterion, or change a test that its receipt names. True if all hold."""
        session, cycle, holds = self._session, self._session.state.cycles, True
        for criterion in entry.contract.criteria:
            name, proven = criterion_name(entry.contract, criterion), entry.is_proven(criterion)
            is_due = name in session.state.finished and name not in self._observer.doubts
            if not is_due or self._observer.is_fresh(name, cycle):
                continue
            if everything or not proven:
                seen = self._observer.observe(name, cycle)
                verb = "still passes" if seen.passed else f"fails again: {seen.summary}"
                self._setup.say(f"  {'recheck':<9}{criterion.label} {verb}")
                session.restore()
                if not seen.passed:
                    session.trace.verify(name, False, one_line(seen.summary, 300))
                    self._relapses[name] = f"It passed earlier, and later work broke it. {seen.report}"
                    holds = False
        return holds


def run_contract(setup: Setup, contract_path: str | None, *, commit: bool, agent_checks: bool) -> LoopResult:
    repository = setup.repository
    report, entry = survey(repository, contract_path)
    contract = entry.contract
    assert report.snapshot
    _, config = open_working_tree(repository)
    checks = _checks(repository, config, report, entry, agent_checks)
    if commit:
        workspace.require_identity(repository)
        _require_tracked(repository, contract)
    # Single tests are kept by the check that follows each step, so that the agent can add more beside them.
    index = Inventory(report.snapshot)
    locked = {path for check in checks.values() for path in check.whole_files(index)}
    files = (repository.root / path for path in {CONFIG_PATH, SIGNERS_PATH, *locked} - {contract.path})
    guard = FileGuard(repository, files, closed=[repository.root / AMENDMENTS_FOLDER])
    goal = f"Verify the criteria in {contract.key}"
    with open_session(setup, config, repository.root / contract.path, goal, guard) as session:
        start = session.state.start or _start(session, report, entry, checks)
        session.save(start=start)
        if not repository.resolve(start.commit):
            raise EnforcerError(
                "Git has dropped the commit that the interrupted run started from.", START_AFRESH
            )
        keeper = ContractGuard(session, contract, start)
        if session.resumed and (harmed := keeper.damage()):
            raise changed_meanwhile(sorted({finding.path for finding in harmed}))
        session.mend = keeper.mend
        if commit:
            session.announce_commits()
        _announce_shared(session, entry, start)
        session.trace.sub("contract", goal)
        session.trace.read(f"read {contract.path}", "contract")
        worklist = Worklist(session, contract.path, Observer(session, keeper, start, agent_checks), commit)
        stop = worklist.work(is_alone=contract_path is not None)
        outcome = stop if stop and stop.paused else _conclude(session, contract.path, stop, contract_path)
        session.close(outcome, commit)
    return outcome


def _can_count(check: Check, criterion: Criterion, config: Config) -> bool:
    """By default, the project-wide check verifies only an anti-criterion, which need only hold."""
    return check.source != "project" or config.evidence.level is not None or criterion.terms.negative


def _announce_shared(session: Session, entry: ContractReport, start: Start) -> None:
    counts = [
        _can_count(check, criterion, session.config)
        for criterion in entry.to_do
        if (check := start.check(criterion_name(entry.contract, criterion))) and check.source == "project"
    ]
    for count, outcome in (
        (counts.count(True), "which is weaker proof"),
        (counts.count(False), "which is not enough, so the agent is asked for a test"),
    ):
        if count:
            have = counted(count, "criterion has", "criteria have")
            session.setup.say(f"{have} only the project-wide check, {outcome}.")


def _require_tracked(repository: Repository, contract: Contract) -> None:
    """Evidence that was committed without its list would be stale for that list."""
    untracked = untracked_paths(repository)
    if new := [path for path in files_of(contract) if is_among(path, untracked)]:
        raise EnforcerError(
            f"Git does not track {listed(new)}, and a run commits no file that was untracked when it began.",
            "Commit the list and its tests first, or leave out --commit.",
        )


def _checks(
    repository: Repository, config: Config, report: Report, entry: ContractReport, agent_checks: bool
) -> dict[str, Check]:
    """The check of each criterion that has one. Refuses a contract that could not be worked through."""
    contract = entry.contract
    if harmed := damage(report.findings):
        raise EnforcerError(f"The contract is not intact: {spell(harmed[0])}", harmed[0].fix)
    require_final(contract)
    if not contract.criteria:
        raise EnforcerError(f"{contract.path} has no criteria.", "Add one.")
    if skipped := [criterion.label for criterion in entry.remaining if criterion.state == "skip"]:
        raise EnforcerError(
            f"Marked as skipped, with no person's approval: {listed(skipped)}.",
            "Set each back to open, or have a person approve the skip with `enforcer amend`.",
        )
    checks = WorkingChecks(repository, config)
    known = {c.position: checks.known(contract, c) for c in contract.criteria}
    for criterion in entry.remaining:
        if check := known[criterion.position]:
            prepare(checks, contract, criterion, check)
    # A pass with no check is taken up all the same: its work is there, and only its test is missing.
    bare = [c.label for c in entry.remaining if not (known[c.position] or c.passing)]
    if bare and not agent_checks:
        way = "a test that names it" if config.verify.suites else "a `verify` field"
        raise EnforcerError(
            f"Nothing was run, because there is no check for {listed(bare)}.",
            f"Give each {way}, or pass --agent-checks to let the agent write them.",
        )
    return {criterion_name(contract, c): check for c in contract.criteria if (check := known[c.position])}


def _start(session: Session, report: Report, entry: ContractReport, checks: dict[str, Check]) -> Start:
    repository, contract = session.setup.repository, entry.contract
    tree, terms = workspace.mark(repository), _terms(session, report)
    # Whatever is frozen enters git's objects, where an untracked file's secrets must not be.
    left_out = {
        path: blob
        for path, blob in tree.dirty.items()
        if is_among(path, session.state.untracked) and path not in terms and not path.startswith(OWN_FOLDER)
    }
    frozen = {path: blob for path, blob in tree.dirty.items() if path not in left_out}
    return Start(
        commit=workspace.freeze(repository, tree._replace(dirty=frozen)),
        left_out=left_out,
        checks={name: (check.spec, check.source) for name, check in checks.items()},
        passing=frozenset(criterion_name(contract, c) for c in contract.criteria if c.passing),
        proven=frozenset(criterion_name(contract, c) for c in contract.criteria if entry.is_settled(c)),
    )


def _terms(session: Session, report: Report) -> set[str]:
    """The files that say what "done" means: the policy, the contracts and their tests."""
    checks = WorkingChecks(session.setup.repository, session.config)
    paths = {CONFIG_PATH, *session.config.contracts.schemas.values()}
    for contract in (entry.contract for entry in report.contracts):
        paths.update(files_of(contract))
        for criterion in contract.criteria:
            if check := checks.known(contract, criterion):
                plan = checks.plan(contract, criterion, check)
                paths.update(test.path for test in (*plan.required, *plan.selected))
    return paths


def _conclude(session: Session, path: str, stop: LoopResult | None, asked_for: str | None) -> LoopResult:
    """Only a list that was asked for by name is judged alone."""
    repository = session.setup.repository
    if stop is None and not survey(repository, str(repository.root / path))[1].remaining:
        # The verdict gates the traces too, and only this run's can supersede that of a failed one.
        session.trace.result({MET: True})
        session.publish_trace()
    alone = str(repository.root / path) if asked_for or stop else None
    verdict = verdict_on_done(repository, alone)
    if stop is None and verdict.done:
        return LoopResult(True, verdict.summary)
    if stop is None:
        return LoopResult(False, describe_verdict(verdict))
    if verdict.done:
        return LoopResult(False, f"{stop.summary}\nnot done")
    ending = describe_verdict(verdict) if verdict.report.was_done_run else verdict.summary
    return LoopResult(False, f"{stop.summary}\n{ending}")
