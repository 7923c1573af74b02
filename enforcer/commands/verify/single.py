"""Verifying one criterion in the working tree."""

from dataclasses import dataclass
from datetime import UTC, datetime

from enforcer.check.configuration import working_sides
from enforcer.commands.verify.recording import record
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.config import Config
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.git import Repository
from enforcer.core.git.content import content_hash
from enforcer.core.git.sides import working_snapshot
from enforcer.core.text import one_line, shell_word
from enforcer.rules.evidence.receipt_format import Receipt
from enforcer.rules.evidence.receipts import criterion_folder
from enforcer.rules.evidence.verification import Verification, lock_patterns, locked_files
from enforcer.runners.environment import check_environment
from enforcer.runners.model import RunResult, Site
from enforcer.runners.running import cleaned, run_spec
from enforcer.runners.spec import VerifySpec, parse_spec

# Not *.log, which most repositories ignore.
LOG_NAME = "output.txt"


@dataclass(frozen=True)
class Attempt:
    """A check that is ready to run."""

    contract: Contract
    criterion: Criterion
    verification: Verification
    spec: VerifySpec
    # Taken before the run, so that a test edited meanwhile does not look as if it had been run.
    locks: dict[str, str]


def prepare(
    repository: Repository, contract: Contract, criterion: Criterion, verification: Verification
) -> Attempt:
    try:
        spec = parse_spec(verification.spec)
    except DocumentError as error:
        raise EnforcerError(
            f"{contract.path}:{criterion.line}: the check of {criterion.label} cannot run: {error.problem}.",
            "docs/evidence.md shows each runner. A check that is committed is locked: "
            f'enforcer ask {shell_word(criterion.label)} --reason "..."',
        ) from error
    locks = {}
    if lock_patterns(verification):
        snapshot = working_snapshot(repository)
        locks = {
            path: content_hash(snapshot.read(path) or b"") for path in locked_files(verification, snapshot)
        }
    return Attempt(contract, criterion, verification, spec, locks)


def carry_out(repository: Repository, config: Config, attempt: Attempt) -> RunResult:
    """Safe in any thread: it reads git through a `Repository` of its own."""
    with Repository(repository.root, repository.git_dir) as own:
        site = Site(
            own, config.verify, check_environment(), lambda: working_sides(own), attempt.contract.path
        )
        return run_spec(attempt.spec, site)


def conclude(repository: Repository, config: Config, attempt: Attempt, outcome: RunResult) -> Receipt:
    contract, criterion, result = attempt.contract, attempt.criterion, "pass" if outcome.passed else "fail"
    now = datetime.now(UTC)
    title = attempt.spec.run.command if attempt.spec.run else f"enforcer verify {shell_word(criterion.label)}"
    ending = (
        f"[enforcer] {result}: {outcome.detail}\n[enforcer] {one_line(criterion.label)}, {now.isoformat()}\n"
    )
    log = cleaned(f"$ {title}\n").replace("\n", "\n> ", title.count("\n")) + outcome.log + cleaned(ending)
    # A receipt that listed an extra which git ignores, such as *.zip, could never be committed whole.
    folder = criterion_folder(contract, criterion)
    ignored = repository.ignore_rules([folder + name for name in outcome.files]) if outcome.files else {}
    extras = {name: content for name, content in outcome.files.items() if folder + name not in ignored}
    facts = {
        "source": attempt.verification.source,
        "verification": attempt.verification.spec,
        "result": result,
        "detail": outcome.detail,
        "recorded_at": now.replace(microsecond=0),
        "seconds": round(outcome.seconds, 2),
        "locks": attempt.locks,
    }
    unlisted = {name: content for name, content in outcome.files.items() if name not in extras}
    return record(
        repository, config, contract, criterion, {LOG_NAME: log.encode(), **extras}, facts, unlisted
    )
