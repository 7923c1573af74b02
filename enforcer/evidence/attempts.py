"""Runs a criterion's check in the working tree: which check it is, its run, and what is to be recorded."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property, partial
from typing import Any

from enforcer.artifacts import inspect, kind_of
from enforcer.contracts.discovery import find_contracts
from enforcer.contracts.edits import reread
from enforcer.contracts.folders import criterion_folders
from enforcer.contracts.identity import criterion_name, has_fingerprint
from enforcer.contracts.model import Contract, Criterion
from enforcer.core import limits
from enforcer.core.config import Config
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.files import write_atomically
from enforcer.core.git import Repository, Snapshot
from enforcer.core.git.bases import branch_point, working_sides
from enforcer.core.git.repository import content_hash
from enforcer.core.git.snapshot import CommitFiles, working_snapshot
from enforcer.core.masking import mask
from enforcer.core.paths import EVIDENCE_FOLDER, RECEIPT_NAME
from enforcer.core.processes import shortened
from enforcer.core.scratch import writable_state_folder
from enforcer.core.text import listed, one_line, shell_word
from enforcer.evidence.checks import SUITE, BoundTests, Check, CommandCheck, own_check
from enforcer.evidence.inventory import is_bookkeeping
from enforcer.evidence.plans import Planner, TestPlan
from enforcer.evidence.receipts import (
    Receipt,
    as_record,
    criterion_folder,
    current_tests,
    drifts,
    receipt_path,
)
from enforcer.evidence.recording import (
    Record,
    directly_in,
    intact_artifacts,
    last_receipt,
    own_receipt,
    saved_receipt,
)
from enforcer.evidence.store import EvidenceStore
from enforcer.evidence.trials import Decision, SharedRun, run_together
from enforcer.runners.model import RunResult, Site, check_environment, cleaned, set_apart
from enforcer.source.languages import hint_of

# Not *.log, which most repositories ignore.
LOG_NAME = "output.txt"


class WorkingChecks:
    """The checks of the working tree, as it is when it is first read."""

    def __init__(self, repository: Repository, config: Config, snapshot: Snapshot | None = None) -> None:
        self.repository, self.config = repository, config
        self._snapshot = snapshot or working_snapshot(repository)
        self._stores: dict[str, EvidenceStore] = {}
        self._passes: dict[tuple[CommitFiles, str], set[str]] = {}

    @cached_property
    def planner(self) -> Planner:
        # Only the names of tests can be meant for another list.
        contracts = find_contracts(self._snapshot, self.config) if self.config.verify.suites else []
        return Planner(EvidenceStore(self._snapshot, contracts), contracts, self.config)

    def committed(self, contract: Contract, criterion: Criterion) -> Receipt | None:
        """Its receipt in HEAD, whatever is on disk now, or the one that a moved list has under its old name."""
        for folder in criterion_folders(contract, criterion):
            if found := self.repository.find_object(f"HEAD:{folder}{RECEIPT_NAME}"):
                return own_receipt(self.repository, found[1], contract, criterion)
        stored = self._store(contract).left_behind(contract, criterion)
        return stored.receipt if stored else None

    @cached_property
    def bases(self) -> list[CommitFiles]:
        """What this tree will be compared with: HEAD, then the branch point."""
        commits = [head := self.repository.resolve("HEAD")]
        with suppress(EnforcerError):
            commits.append(head and branch_point(self.repository, head))
        return [CommitFiles(self.repository, commit) for commit in dict.fromkeys(commits) if commit]

    def passed_in(self, base: CommitFiles, contract: Contract, criterion: Criterion) -> bool:
        if (key := (base, contract.path)) not in self._passes:
            self._passes[key] = set()
            with suppress(DocumentError):
                then = reread(contract, base.read(contract.path) or b"", base)
                self._passes[key] = {criterion_name(then, entry) for entry in then.criteria if entry.passing}
        return criterion_name(contract, criterion) in self._passes[key]

    def _store(self, contract: Contract) -> EvidenceStore:
        if contract.key not in self._stores:
            self._stores[contract.key] = EvidenceStore(self._snapshot, [contract])
        return self._stores[contract.key]

    def locked(self, contract: Contract, criterion: Criterion) -> Check | None:
        return own_check(criterion, None) or own_check(criterion, self.committed(contract, criterion))

    def known(self, contract: Contract, criterion: Criterion) -> Check | None:
        locked = self.locked(contract, criterion)
        if locked and (locked.source == "contract" or not locked.uses_suite):
            return locked
        saved = last_receipt(self.repository, contract, criterion)
        if locked:
            # It may have been given more tests since.
            later = own_check(criterion, saved) if saved and saved.result == "pass" else None
            return later if later and later.extends(locked.spec) else locked
        # Until it is committed, a run of the suite binds no test that has stopped naming the criterion.
        return self.planner.check_of(
            contract, criterion, None if saved and saved.source == "suite" else saved
        )

    def choose(self, contract: Contract, criterion: Criterion, command: str | None) -> Check:
        name = shell_word(criterion.label)
        if command is None:
            if known := self.known(contract, criterion):
                return known
            remedy = f"Give a test that fails without the work: enforcer verify {name} -- COMMAND"
            if self.config.verify.suites:
                called = self.planner.binder.names.for_test(contract, criterion)
                remedy = (
                    f"Write a test that fails without the work, and name it like test_{'_'.join(called)}."
                )
                remedy = f"{remedy} {self.planner.binder.advice(contract, criterion)}".rstrip()
            raise EnforcerError(f"{criterion.label} has no check to run.", remedy)
        if not command.strip():
            raise EnforcerError("The command is empty.", f"Give one: enforcer verify {name} -- COMMAND")
        locked = self.locked(contract, criterion)
        if locked is None and mask(command) != command:
            raise EnforcerError(
                "The command holds a secret, and the receipt would publish it.",
                "Use a variable: write $NAME in its place, and put the whole command in single quotes.",
            )
        if locked is None:
            check = CommandCheck({"run": command}, "command")
            refuse_links(self._snapshot, filter(hint_of, check.lock_patterns))
            return check
        if command in (
            locked.summary,
            self.plan(contract, criterion, locked).as_run.summary,
        ):
            return locked
        raise _cannot_replace(criterion, locked, "a command")

    def bind(self, contract: Contract, criterion: Criterion, tests: Sequence[str]) -> Check:
        """Its check with these tests. They replace a binding that is not committed, and add to one that is."""
        locked, receipt = self.locked(contract, criterion), self.committed(contract, criterion)
        if locked is None:
            return BoundTests.of(tests)
        # The files in other languages that mention a criterion count only for the suite's own check.
        if isinstance(locked, BoundTests) or (locked is SUITE and not (receipt and receipt.locks)):
            return BoundTests.of((*locked.named_tests, *tests))
        raise _cannot_replace(criterion, locked, "--test")

    def plan(self, contract: Contract, criterion: Criterion, check: Check) -> TestPlan:
        return self.planner.plan(contract, criterion, check, self.committed(contract, criterion))


def refuse_links(snapshot: Snapshot, tests: Iterable[str]) -> None:
    if link := next(filter(snapshot.is_link, tests), None):
        raise EnforcerError(
            f"{link} is a symbolic link. Git records only where a link points, "
            "so the test behind it could not be locked.",
            "Name the real file, or put it in the link's place.",
        )


def _cannot_replace(criterion: Criterion, locked: Check, what: str) -> EnforcerError:
    name = shell_word(criterion.label)
    return EnforcerError(
        f"{criterion.label} already has a check, which {what} cannot replace: {one_line(locked.summary)}",
        f'Run it with `enforcer verify {name}`. If it is wrong: enforcer ask {name} --reason "..."',
    )


@dataclass(frozen=True, eq=False)
class Attempt:
    """A check that is ready to run."""

    plan: TestPlan
    # Taken before the run, so that a file edited meanwhile does not look as if it had been run.
    locks: dict[str, str]
    # Its committed receipt, if this check has passed before.
    earlier: Receipt | None


def prepare(checks: WorkingChecks, contract: Contract, criterion: Criterion, check: Check) -> Attempt:
    try:
        check.validate()
    except DocumentError as error:
        raise EnforcerError(
            f"{contract.path}:{criterion.line}: the check of {criterion.label} cannot run: {error.problem}.",
            "docs/checks.md shows each runner. A check that is committed is locked: "
            f'enforcer ask {shell_word(criterion.label)} --reason "..."',
        ) from error
    earlier, index = checks.committed(contract, criterion), checks.planner.index
    plan = checks.planner.plan(contract, criterion, check, earlier)
    for test in (*plan.required, *plan.selected):
        index.hash(test.path)
    has_passed = earlier is not None and check.extends(earlier.verification) and not earlier.never_passed
    return Attempt(
        plan, {path: index.hash(path) or "" for path in plan.files}, earlier if has_passed else None
    )


def carry_out(
    repository: Repository, config: Config, plans: Sequence[TestPlan], whole: bool = False
) -> SharedRun:
    """Runs the check. Safe in any thread."""
    with Repository(repository.root, repository.git_dir) as own:
        site = Site(
            own,
            config.verify,
            check_environment(),
            lambda: working_sides(own),
            partial(is_bookkeeping, contracts=[plans[0].contract.path]),
        )
        result = run_together(plans, site, whole).result
    return keep_private(repository, plans[0], result)


def keep_private(repository: Repository, plan: TestPlan, result: RunResult) -> SharedRun:
    """Moves to the git folder what must not be committed."""
    folder = criterion_folder(plan.contract, plan.criterion).removeprefix(EVIDENCE_FOLDER)
    home = writable_state_folder(repository.git_dir) / "checks" / ("" if plan.check.uses_suite else folder)
    # A trace holds the page's cookies and requests, and a whole log is long.
    private = {name: content for name, content in result.files.items() if kind_of(name) == "browser-trace"}
    if plan.check.uses_suite or len(result.log.encode()) > limits.COMMITTED_LOG_BYTES:
        private[LOG_NAME] = result.log.encode()
    for name, content in private.items():
        write_atomically(home / name, content)
    files = {name: content for name, content in result.files.items() if name not in private}
    # A suite in which nothing failed has no log worth pointing to.
    is_quiet = plan.check.uses_suite and not any(test.status == "failed" for test in result.tests or ())
    return SharedRun(replace(result, files=files), () if is_quiet else tuple(home / name for name in private))


def _facts_of(checks: WorkingChecks, attempt: Attempt, decision: Decision) -> dict[str, Any]:
    """The fields of its receipt that say what ran, and are the same when it runs again."""
    check, passed = attempt.plan.check, decision.result.passed
    index, tests = checks.planner.index, decision.tests
    records = {}
    if not passed:
        # A failure locks nothing new, so a mistake in a further test can be corrected.
        held = current_tests(attempt.earlier, index) if attempt.earlier else []
        tests = tuple(test for test in tests if test in held)
        # Their records stay as they are too, whatever this branch has done to the rest of their files.
        records = {(old.id, old.digest): old for old in (attempt.earlier.tests if attempt.earlier else ())}
    return {
        "source": check.source,
        "verification": check.spec,
        "result": "pass" if passed else "fail",
        "locks": attempt.locks,
        "tests": tuple(records.get((test.id, test.digest)) or as_record(test, index) for test in tests),
        "suite": tuple(command.run for command in checks.config.verify.suites if check.uses_suite),
        "never_passed": not (passed or attempt.earlier) and check.source != "project",
    }


def could_not_check(checks: WorkingChecks, attempt: Attempt, decision: Decision) -> EnforcerError | None:
    """Why a failure says nothing about the work, so that nothing may be recorded or taken back."""
    plan, result = attempt.plan, decision.result
    if result.passed or result.timed_out:
        return None
    root, label = checks.repository.root, plan.criterion.label
    tests = (test.path for test in (*plan.required, *plan.selected))
    absent = [path for path in (*tests, *plan.files) if not (root / path).exists()]
    is_sparse = (
        decision.did_not_load and checks.repository.ask("config", "--bool", "core.sparseCheckout") == "true"
    )
    if absent or is_sparse:
        return EnforcerError(
            f"{label} could not be checked: this sparse checkout lacks {listed(absent[:1]) or 'what its tests need'}.",
            "Nothing was changed. Widen it with `git sparse-checkout add FOLDER`, then try again.",
        )
    # A test of the suite that is skipped or gone is the project's doing.
    is_idle = not (result.judged or plan.check.uses_suite or decision.cases)
    if result.started and not (is_idle and plan.criterion.passing):
        return None
    output = "".join(f"\n  {line}" for line in decision.excerpt.splitlines())
    return EnforcerError(
        f"{label} could not be checked: {result.detail.rstrip('.')}.{output}",
        "Nothing was changed. Correct the command, or install or start what it needs, then try again.",
    )


def conclude(checks: WorkingChecks, attempt: Attempt, decision: Decision) -> Record:
    plan, outcome, now = attempt.plan, decision.result, datetime.now(UTC)
    contract, criterion = plan.contract, plan.criterion
    facts = _facts_of(checks, attempt, decision)
    if outcome.passed and (standing := _standing(checks, plan, facts)):
        return Record(contract, criterion, facts, standing=standing)
    facts |= {
        "flaky": decision.flaky,
        "detail": outcome.detail,
        "recorded_at": now.replace(microsecond=0),
        "seconds": round(outcome.seconds, 2),
    }
    # A receipt that listed a picture which git ignores could never be committed whole.
    folder = criterion_folder(contract, criterion)
    ignored = (
        checks.repository.ignore_rules([folder + name for name in outcome.files]) if outcome.files else {}
    )
    extras = {name: content for name, content in outcome.files.items() if folder + name not in ignored}
    unlisted = {name: content for name, content in outcome.files.items() if name not in extras}
    kept: dict[str, bytes] = {}
    earlier = last_receipt(checks.repository, contract, criterion)
    if earlier and earlier.attached and has_fingerprint(contract, criterion, earlier.fingerprint):
        intact = intact_artifacts(checks.repository, earlier, folder)
        kept = {name: content for name, content in intact.items() if name in earlier.attached}
    committed = None if outcome.passed else checks.committed(contract, criterion)
    new = Record(contract, criterion, facts, extras, unlisted, kept=kept, committed=committed)
    ending = cleaned(f"[enforcer] {facts['result']}: {outcome.detail}\n")
    ending += cleaned(f"[enforcer] {one_line(criterion.label)}, {now.isoformat()}\n")
    if plan.check.uses_suite:
        # The suite's own output speaks of other tests too.
        rows = (f"{case.status}  {case.id}  {case.message}".rstrip() + "\n" for case in decision.cases)
        log = shortened(cleaned("".join(rows)), limits.COMMITTED_LOG_BYTES) + ending
        return new._replace(logs={LOG_NAME: log.encode()})
    title = plan.as_run.command or f"enforcer verify {shell_word(criterion.label)}"
    title = cleaned(f"$ {title}\n").replace("\n", "\n> ", title.count("\n"))
    output = shortened(outcome.log, limits.COMMITTED_LOG_BYTES)
    # The log is judged again wherever it is cited, where what a passing test printed must not read as a failure.
    if outcome.passed and inspect(LOG_NAME, (title + output + ending).encode()).problem:
        output = set_apart(output)
    return new._replace(artifacts={LOG_NAME: (title + output + ending).encode(), **extras})


def _standing(
    checks: WorkingChecks, plan: TestPlan, facts: Mapping[str, Any]
) -> tuple[Receipt, dict[str, bytes]] | None:
    """The receipt that records this pass already, with the files to put back. A new one could only conflict."""
    contract, criterion = plan.contract, plan.criterion
    saved = saved_receipt(checks.repository, contract, criterion)
    if saved is None:
        return None
    if saved.result == "pass":
        found = {path: checks.planner.index.hash(path) for path in saved.artifacts | saved.logs}
        return (saved, {}) if criterion.passing and _holds(checks, plan, facts, saved, found) else None
    # The work broke a pass and has mended it.
    for base in checks.bases:
        content = base.read(receipt_path(contract, criterion)) or b""
        old = own_receipt(checks.repository, content, contract, criterion)
        if old is None or old.attached != saved.attached:
            continue
        folder = criterion_folder(contract, criterion)
        listed_files = {path: base.read(path) for path in directly_in(old.artifacts | old.logs, folder)}
        files = {path: data for path, data in listed_files.items() if data is not None}
        if _holds(checks, plan, facts, old, {path: content_hash(data) for path, data in files.items()}):
            left = directly_in((saved.artifacts | saved.logs).keys() - files.keys(), folder)
            return None if left else (old, files | {receipt_path(contract, criterion): content})
    return None


def _holds(
    checks: WorkingChecks,
    plan: TestPlan,
    facts: Mapping[str, Any],
    receipt: Receipt,
    found: Mapping[str, str | None],
) -> bool:
    """`found` has the hashes of the files that it lists."""
    contract, criterion, wanted = plan.contract, plan.criterion, {**facts, "contract": plan.contract.key}
    # Formatting, renaming or moving a test changes nothing that was proven.
    if sorted(test.digest for test in receipt.tests) != sorted(test.digest for test in wanted.pop("tests")):
        return False
    if any(getattr(receipt, name) != value for name, value in wanted.items()):
        return False
    files, may_lack = receipt.artifacts | receipt.logs, checks.config.evidence.always_replays
    is_whole = all(found.get(path) == files[path] or (may_lack and not found.get(path)) for path in files)
    if not (files and is_whole and has_fingerprint(contract, criterion, receipt.fingerprint)):
        return False
    # A pass that is new since a base needs a receipt that is new too.
    open_in = (base for base in checks.bases if not checks.passed_in(base, contract, criterion))
    theirs = (base.read(receipt_path(contract, criterion)) for base in open_in)
    if any(own_receipt(checks.repository, old, contract, criterion) == receipt for old in theirs if old):
        return False
    return not any(drifts(receipt, checks.planner.index))
