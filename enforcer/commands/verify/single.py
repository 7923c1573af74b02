"""Verifying in the working tree: from a check, through its run, to what is recorded."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from enforcer.check.configuration import working_sides
from enforcer.commands.verify.choosing import Checks
from enforcer.commands.verify.recording import Record
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.config import Config
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.git import Repository
from enforcer.core.text import one_line, shell_word
from enforcer.rules.evidence.deciding import Decision, SharedRun, run_together
from enforcer.rules.evidence.plans import Plan
from enforcer.rules.evidence.receipt_format import Receipt
from enforcer.rules.evidence.receipts import criterion_folder
from enforcer.rules.evidence.recorded_tests import as_record, current_tests
from enforcer.rules.evidence.verification import Verification
from enforcer.runners.environment import check_environment
from enforcer.runners.masking import cleaned
from enforcer.runners.model import Site
from enforcer.runners.spec import parse_spec

# Not *.log, which most repositories ignore.
LOG_NAME = "output.txt"


@dataclass(frozen=True, eq=False)
class Attempt:
    """A check that is ready to run."""

    plan: Plan
    # Taken before the run, so that a file edited meanwhile does not look as if it had been run.
    locks: dict[str, str]
    # Its committed receipt, if this check has passed before.
    earlier: Receipt | None


def prepare(checks: Checks, contract: Contract, criterion: Criterion, check: Verification) -> Attempt:
    try:
        if check.source != "suite":
            parse_spec(check.spec)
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
    has_passed = earlier is not None and earlier.verification == check.spec and not earlier.never_passed
    return Attempt(
        plan, {path: index.hash(path) or "" for path in plan.files}, earlier if has_passed else None
    )


def carry_out(
    repository: Repository, config: Config, plans: Sequence[Plan], whole: bool = False
) -> SharedRun:
    """Safe in any thread: it reads git through a `Repository` of its own."""
    with Repository(repository.root, repository.git_dir) as own:
        site = Site(
            own, config.verify, check_environment(), lambda: working_sides(own), plans[0].contract.path
        )
        return run_together(plans, site, whole)


def facts_of(checks: Checks, attempt: Attempt, decision: Decision) -> dict[str, Any]:
    """The fields of its receipt that say what ran, and are the same when it runs again."""
    check, passed = attempt.plan.check, decision.result.passed
    index, tests = checks.planner.index, decision.tests
    if not passed:
        # A failure locks nothing new, so a mistake in a further test can be corrected.
        held = current_tests(attempt.earlier, index) if attempt.earlier else []
        tests = tuple(test for test in tests if test in held)
    return {
        "source": check.source,
        "verification": check.spec,
        "result": "pass" if passed else "fail",
        "locks": attempt.locks,
        "tests": tuple(as_record(test, index) for test in tests),
        "suite": tuple(command.run for command in checks.config.verify.suites if check.uses_suite),
        "flaky": decision.flaky,
        "never_passed": not (passed or attempt.earlier) and check.source != "project",
    }


def conclude(checks: Checks, attempt: Attempt, decision: Decision, is_shared: bool = False) -> Record:
    """With `is_shared`, the run served other criteria too, and its log is kept once for all."""
    plan, outcome, now = attempt.plan, decision.result, datetime.now(UTC)
    contract, criterion = plan.contract, plan.criterion
    facts = facts_of(checks, attempt, decision)
    facts |= {
        "detail": outcome.detail,
        "recorded_at": now.replace(microsecond=0),
        "seconds": round(outcome.seconds, 2),
    }
    # A receipt that listed an extra which git ignores, such as *.zip, could never be committed whole.
    folder = criterion_folder(contract, criterion)
    ignored = (
        checks.repository.ignore_rules([folder + name for name in outcome.files]) if outcome.files else {}
    )
    extras = {name: content for name, content in outcome.files.items() if folder + name not in ignored}
    unlisted = {name: content for name, content in outcome.files.items() if name not in extras}
    if plan.check.uses_suite and is_shared:
        return Record(contract, criterion, extras, facts, unlisted, shared_log=outcome.log)
    ending = f"[enforcer] {facts['result']}: {outcome.detail}\n"
    ending += f"[enforcer] {one_line(criterion.label)}, {now.isoformat()}\n"
    if plan.check.uses_suite:
        log = {LOG_NAME: (outcome.log + cleaned(ending)).encode()}
        return Record(contract, criterion, extras, facts, unlisted, logs=log)
    title = Verification(plan.spec, "command").command or f"enforcer verify {shell_word(criterion.label)}"
    text = cleaned(f"$ {title}\n").replace("\n", "\n> ", title.count("\n")) + outcome.log + cleaned(ending)
    return Record(contract, criterion, {LOG_NAME: text.encode(), **extras}, facts, unlisted)
