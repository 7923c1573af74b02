"""`enforcer run`: the same engine, with each criterion of the contract as a goal."""

from enforcer.check import CheckOptions
from enforcer.check.configuration import open_working_tree
from enforcer.check.report import ContractReport, Report
from enforcer.commands.loops import workspace
from enforcer.commands.loops.criteria import Observer
from enforcer.commands.loops.guard import FileKeeper
from enforcer.commands.loops.keeper import Keeper, damage, spell
from enforcer.commands.loops.session import (
    START_AFRESH,
    LoopResult,
    Session,
    Setup,
    changed_meanwhile,
    open_session,
)
from enforcer.commands.loops.state import Start
from enforcer.commands.loops.untracked import is_among, untracked_paths
from enforcer.commands.loops.worklist import Worklist
from enforcer.commands.progress.surveying import survey
from enforcer.commands.progress.verdict import describe_verdict, verdict_on_done
from enforcer.commands.review.inbox import files_of
from enforcer.commands.verify.choosing import Checks
from enforcer.commands.verify.readiness import require_final
from enforcer.commands.verify.single import prepare
from enforcer.contracts.identity import criterion_name
from enforcer.contracts.model import Contract
from enforcer.core.config import Config
from enforcer.core.errors import EnforcerError
from enforcer.core.git import Repository
from enforcer.core.paths import AMENDMENTS_FOLDER, CONFIG_PATH, OWN_FOLDER, SIGNERS_PATH
from enforcer.core.text import counted, listed
from enforcer.rules.evidence.plans import whole_files
from enforcer.rules.evidence.sources import SourceIndex
from enforcer.rules.evidence.verification import Verification
from enforcer.traces.observation import MET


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
    index = SourceIndex(report.snapshot)
    locked = {path for check in checks.values() for path in whole_files(check, index)}
    files = (repository.root / path for path in {CONFIG_PATH, SIGNERS_PATH, *locked} - {contract.path})
    guard = FileKeeper(repository, files, closed=[repository.root / AMENDMENTS_FOLDER])
    goal = f"Verify the criteria in {contract.key}"
    with open_session(setup, config, repository.root / contract.path, goal, guard) as session:
        start = session.state.start or _start(session, report, entry, checks)
        session.save(start=start)
        if not repository.resolve(start.commit):
            raise EnforcerError(
                "Git has dropped the commit that the interrupted run started from.", START_AFRESH
            )
        keeper = Keeper(session, contract, start)
        if session.resumed and (harmed := keeper.damage()):
            raise changed_meanwhile(sorted({finding.path for finding in harmed}))
        session.mend = keeper.mend
        if commit:
            session.announce_commits()
        if shared := [check for check in start.checks.values() if check.source == "project"]:
            have = counted(len(shared), "criterion has", "criteria have")
            setup.say(f"{have} only the project-wide check, which is weaker proof.")
        session.trace.sub("contract", goal)
        session.trace.read(f"read {contract.path}", "contract")
        stop = Worklist(session, contract.path, Observer(session, keeper, start, agent_checks), commit).work()
        outcome = stop if stop and stop.paused else _conclude(session, contract.path, stop)
        session.close(outcome, commit)
    return outcome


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
) -> dict[str, Verification]:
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
    checks = Checks(repository, config)
    known = {c.position: checks.known(contract, c) for c in contract.criteria}
    for criterion in entry.remaining:
        if check := known[criterion.position]:
            prepare(checks, contract, criterion, check)
    if not agent_checks and (bare := [c.label for c in entry.remaining if not known[c.position]]):
        way = "a test that names it" if config.verify.suites else "a `verify` field"
        raise EnforcerError(
            f"Nothing was run, because there is no check for {listed(bare)}.",
            f"Give each {way}, or pass --agent-checks to let the agent write them.",
        )
    return {criterion_name(contract, c): check for c in contract.criteria if (check := known[c.position])}


def _start(session: Session, report: Report, entry: ContractReport, checks: dict[str, Verification]) -> Start:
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
        checks=checks,
        passing=frozenset(criterion_name(contract, c) for c in contract.criteria if c.passing),
        proven=frozenset(criterion_name(contract, c) for c in contract.criteria if entry.is_proven(c)),
    )


def _terms(session: Session, report: Report) -> set[str]:
    """The files that say what "done" means: the policy, the contracts and their tests."""
    checks = Checks(session.setup.repository, session.config)
    paths = {CONFIG_PATH, *session.config.contracts.schemas.values()}
    for contract in (entry.contract for entry in report.contracts):
        paths.update(files_of(contract))
        for criterion in contract.criteria:
            if check := checks.known(contract, criterion):
                plan = checks.plan(contract, criterion, check)
                paths.update(test.path for test in (*plan.required, *plan.selected))
    return paths


def _conclude(session: Session, path: str, stop: LoopResult | None) -> LoopResult:
    repository = session.setup.repository
    if stop is None and not survey(repository, str(repository.root / path))[1].remaining:
        # The verdict gates the traces too, and only this run's can supersede that of a failed one.
        session.trace.result({MET: True})
        session.publish_trace()
    verdict = verdict_on_done(repository, str(repository.root / path), CheckOptions(rerun=stop is None))
    if stop is None and verdict.done:
        return LoopResult(True, verdict.summary)
    if stop is None:
        return LoopResult(False, describe_verdict(verdict))
    return LoopResult(False, f"{stop.summary}\n{verdict.summary if not verdict.done else 'not done'}")
