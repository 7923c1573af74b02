"""Recording files that already exist as a criterion's evidence."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from enforcer.artifacts import inspect, kind_of
from enforcer.artifacts.plain import text_of
from enforcer.commands.verify.choosing import Checks, saved_receipt
from enforcer.commands.verify.readiness import require_ready
from enforcer.commands.verify.recording import Record, intact_artifacts, record_one
from enforcer.contracts.identity import has_fingerprint
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.config import Config
from enforcer.core.errors import EnforcerError
from enforcer.core.git import Repository
from enforcer.core.git.repository import is_oversized, read_file
from enforcer.core.text import counted, shell_word, slug
from enforcer.rules.evidence.receipt_format import Receipt
from enforcer.rules.evidence.receipts import criterion_folder
from enforcer.rules.evidence.verification import own_verification
from enforcer.runners.masking import mask

_KEPT_FACTS = (
    *("source", "verification", "result", "detail", "recorded_at", "seconds", "commit"),
    *("locks", "tests", "suite", "logs", "flaky"),
)


def attach(
    repository: Repository, config: Config, contract: Contract, criterion: Criterion, files: Sequence[Path]
) -> Receipt:
    """Copy the files in beside the receipt, and set the status. They add to a standing pass's evidence."""
    require_ready(contract, criterion)
    earlier = saved_receipt(repository, contract, criterion)
    same_wording = earlier is not None and has_fingerprint(contract, criterion, earlier.fingerprint)
    if earlier and same_wording and earlier.result == "fail" and earlier.source != "project":
        raise EnforcerError(
            f"The check of {criterion.label} last failed ({earlier.detail}), and no file overrules that.",
            f"Make it pass, then run: enforcer verify {shell_word(criterion.label)}",
        )
    facts = _attached_facts(Checks(repository, config), contract, criterion, earlier)
    artifacts: dict[str, bytes] = {}
    protected: set[str] = set()
    if earlier and same_wording and earlier.result == "pass" and criterion.passing:
        artifacts = intact_artifacts(repository, earlier, criterion_folder(contract, criterion))
        if earlier.source != "attached" and len(artifacts) == len(earlier.artifacts):
            facts, protected = {name: getattr(earlier, name) for name in _KEPT_FACTS}, set(artifacts)
    for file in dict.fromkeys(files):
        content = _content(file, criterion)
        name = _free_name(file, protected)
        artifacts[name] = content
        protected.add(name)
    facts.setdefault("detail", f"{counted(len(artifacts), 'file')} attached")
    return record_one(repository, config, Record(contract, criterion, artifacts, facts))


def _attached_facts(
    checks: Checks, contract: Contract, criterion: Criterion, earlier: Receipt | None
) -> dict[str, Any]:
    """A recorded check stays, with its locks, so that replay still has it to run."""
    check = checks.locked(contract, criterion) or own_verification(criterion, earlier)
    facts: dict[str, Any] = {"source": "attached", "result": "pass"}
    if check and (
        check.source != "contract" or (earlier and earlier.tests and earlier.verification == check.spec)
    ):
        facts["verification"] = check.spec
        facts |= {"locks": earlier.locks, "tests": earlier.tests} if earlier else {}
    return facts


def _free_name(file: Path, taken: set[str]) -> str:
    # Most repositories ignore *.log and *.out.
    extension = ".txt" if file.suffix.lower() in (".log", ".out") else file.suffix.lower()
    stem, number = slug(file.stem), 1
    name = stem + extension
    while name.lower() in {each.lower() for each in taken} or kind_of(name) is None:
        number += 1
        name = f"{number}-{stem}{extension}"
    return name


def _content(file: Path, criterion: Criterion) -> bytes:
    if not file.is_file():
        what = "is a folder" if file.is_dir() else "does not exist"
        raise EnforcerError(f"{file} {what}.", "Name the screenshot, log or report itself.")
    content = read_file(file)
    if kind_of(file.name) in ("log", "report", "http-archive") and not is_oversized(content):
        text = text_of(content)
        content = content if (masked := mask(text)) == text else masked.encode()
    if problem := inspect(file.name, content).problem:
        raise EnforcerError(
            f"{file} {problem}, so nothing was attached.",
            "Attach a screenshot, video, log or test report of the work succeeding, or run its test: "
            f"enforcer verify {shell_word(criterion.label)} -- COMMAND",
        )
    return content
