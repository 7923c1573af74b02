"""Recording files that already exist as a criterion's evidence."""

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from enforcer.artifacts import inspect, kind_of
from enforcer.artifacts.text import text_of
from enforcer.contracts.identity import has_fingerprint
from enforcer.contracts.model import Contract, Criterion
from enforcer.core import limits
from enforcer.core.config import Config
from enforcer.core.documents.encoding import decode
from enforcer.core.errors import EnforcerError
from enforcer.core.git import Repository
from enforcer.core.git.repository import read_file
from enforcer.core.masking import mask, secrets_in
from enforcer.core.text import counted, shell_word, slug
from enforcer.evidence.attempts import WorkingChecks
from enforcer.evidence.checks import own_check
from enforcer.evidence.receipts import Receipt, criterion_folder
from enforcer.evidence.recording import (
    Record,
    free_name,
    intact_artifacts,
    last_receipt,
    record_one,
    require_ready,
)

_KEPT_FACTS = (
    *("source", "verification", "result", "detail", "recorded_at", "seconds", "commit"),
    *("locks", "tests", "suite", "logs", "flaky"),
)


def attach(
    repository: Repository, config: Config, contract: Contract, criterion: Criterion, files: Sequence[Path]
) -> Receipt:
    """Copy the files in beside the receipt, and set the status. They add to a standing pass's evidence."""
    require_ready(contract, criterion)
    earlier = last_receipt(repository, contract, criterion)
    same_wording = earlier is not None and has_fingerprint(contract, criterion, earlier.fingerprint)
    if earlier and same_wording and earlier.result == "fail" and earlier.source != "project":
        raise EnforcerError(
            f"The check of {criterion.label} last failed ({earlier.detail}), and no file overrules that.",
            f"Make it pass, then run: enforcer verify {shell_word(criterion.label)}",
        )
    facts = _attached_facts(WorkingChecks(repository, config), contract, criterion, earlier)
    kept: dict[str, bytes] = {}
    if earlier and same_wording and earlier.result == "pass" and criterion.passing:
        kept = intact_artifacts(repository, earlier, criterion_folder(contract, criterion))
        if earlier.source != "attached" and len(kept) == len(earlier.artifacts):
            facts = {name: getattr(earlier, name) for name in _KEPT_FACTS}
    new: dict[str, bytes] = {}
    for file in dict.fromkeys(files):
        content = _content(file, criterion)
        if content not in kept.values():
            # Most repositories ignore *.log and *.out.
            extension = ".txt" if file.suffix.lower() in (".log", ".out") else file.suffix.lower()
            new[free_name(slug(mask(file.stem)) + extension, new)] = content
    facts.setdefault("detail", f"{counted(len(kept) + len(new), 'file')} attached")
    return record_one(repository, config, Record(contract, criterion, facts, attached=new, kept=kept))


def _attached_facts(
    checks: WorkingChecks, contract: Contract, criterion: Criterion, earlier: Receipt | None
) -> dict[str, Any]:
    """A recorded check stays, with its locks, so that replay still has it to run."""
    check = checks.locked(contract, criterion) or own_check(criterion, earlier)
    facts: dict[str, Any] = {"source": "attached", "result": "pass"}
    if check and (
        check.source != "contract" or (earlier and earlier.tests and earlier.verification == check.spec)
    ):
        facts["verification"] = check.spec
        facts |= {"locks": earlier.locks, "tests": earlier.tests} if earlier else {}
    return facts


def _content(file: Path, criterion: Criterion) -> bytes:
    if not file.is_file():
        what = "is a folder" if file.is_dir() else "does not exist"
        raise EnforcerError(f"{file} {what}.", "Name the screenshot, log or report itself.")
    content = read_file(file)
    # Judged before masking too, so that a mask cannot hide a failure.
    if not (problem := inspect(file.name, content).problem):
        content = _masked(file.name, content)
        problem = inspect(file.name, content).problem
    if problem:
        raise EnforcerError(
            f"{file} {problem}, so nothing was attached.",
            "Attach a screenshot, video, log or test report of the work succeeding, or run its test: "
            f"enforcer verify {shell_word(criterion.label)} -- COMMAND",
        )
    return content


def _masked(name: str, content: bytes) -> bytes:
    if kind_of(name) == "browser-trace":
        return _masked_trace(content)
    if kind_of(name) not in ("log", "report", "http-archive"):
        return content
    text = text_of(content)
    # XML that declares an encoding such as Latin-1 must stay in it.
    codec = decode(content, lenient=True).codec
    masked = mask(text)
    return content if masked == text else masked.encode("utf-8" if codec.startswith("utf") else codec)


def _masked_trace(content: bytes) -> bytes:
    """A cookie that one member names is masked in all of them."""
    with ZipFile(BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.ARTIFACT_BYTES:
            raise EnforcerError("The trace is too large to mask.", "Attach a screenshot from it instead.")
        members = {name: archive.read(name) for name in archive.namelist()}
    texts = {
        name: data.decode(errors="surrogateescape") for name, data in members.items() if b"\0" not in data
    }
    secrets = {secret for text in texts.values() for secret in secrets_in(text)}
    members |= {name: mask(text, secrets).encode(errors="surrogateescape") for name, text in texts.items()}
    with ZipFile(masked := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(ZipInfo(name), data, ZIP_DEFLATED)
    return masked.getvalue()
