"""The message and the smallest fix for each way in which evidence can fail."""

import posixpath
from collections.abc import Iterator
from pathlib import Path

from enforcer.contracts.history.comparison import Comparison
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.findings import Finding
from enforcer.core.paths import EVIDENCE_FOLDER
from enforcer.core.text import counted, listed, quoted, shell_word
from enforcer.rules.evidence.collecting import STALE, EvidenceFlaw
from enforcer.rules.evidence.naming import names_in
from enforcer.rules.evidence.receipts import receipt_path

Words = tuple[str, str]
_OR_SET_BACK = "Or set it back with `enforcer check --fix`."
_RESTORE = "Restore it with `enforcer check --fix`"


def verify_command(criterion: Criterion, check: object = None) -> str:
    """`check` is whatever would run without a command: a receipt's check, or the suite."""
    has_check = criterion.terms.verify or criterion.command or check
    return f"`enforcer verify {shell_word(criterion.label)}{'' if has_check else ' -- COMMAND'}`"


def _place(criterion: Criterion) -> str:
    return (criterion.id or str(criterion.position)).replace("/", "-")


def _why_absent(path: str, comparison: Comparison) -> str | None:
    """The fix for a file that is on disk but not among the checked files."""
    repository = comparison.repository
    try:
        on_disk = not posixpath.isabs(path) and ".." not in path and (repository.root / path).is_file()
    except (OSError, ValueError):
        return None
    if not on_disk or path in comparison.head:
        return None
    rule = repository.ignore_rules([path]).get(path)
    if path.startswith(EVIDENCE_FOLDER):
        folder = shell_word(posixpath.dirname(path))
        if rule:
            return f"Git ignores its recorded evidence, by {rule}: `git add -f {folder}`."
        return f"Its recorded evidence is on disk only: `git add {folder}`."
    if rule:
        return f"Git ignores {path}, by {rule}: record it with `enforcer attach`, or give it another name."
    return f"{path} is on disk only: `git add {shell_word(path)}`."


def _on_disk(root: Path, contract: Contract, criterion: Criterion) -> Iterator[str]:
    """Where evidence may lie that git was not given."""
    yield receipt_path(contract, criterion)
    name = _place(criterion).lower()
    for folder in filter(Path.is_dir, (root / "evidence", root / "verification")):
        for entry in sorted(folder.iterdir()):
            if entry.name.lower().startswith(name) and not entry.name[len(name) :][:1].isalnum():
                files = sorted(entry.iterdir()) if entry.is_dir() else [entry]
                yield from (file.relative_to(root).as_posix() for file in files)


def flaw(found: EvidenceFlaw, criterion: Criterion, comparison: Comparison) -> Words:
    outside = found.path.startswith(("/", "..", "~")) or found.path[1:2] == ":"
    problem = "is outside the repository" if outside else found.problem
    command = verify_command(criterion, comparison.config.verify.suites)
    fix = (
        _why_absent(found.path, comparison)
        or f"Prove it afresh, with {command} or a real artifact in its place."
    )
    return f"Marked as passing, but {found.path} {problem}.", f"{fix} {_OR_SET_BACK}"


def stale(artifacts: list[str], criterion: Criterion, amended: bool) -> Words:
    why = "Its wording was amended" if amended else "Marked as passing"
    return (
        f"{why}, but its evidence is from before this change: {listed(artifacts, 2)}.",
        f"Check it again, with {verify_command(criterion)} or a new artifact. {_OR_SET_BACK}",
    )


def missing(contract: Contract, criterion: Criterion, comparison: Comparison) -> Words:
    prose = " Prose is not evidence." if criterion.citations and not contract.is_markdown else ""
    paths = _on_disk(comparison.repository.root, contract, criterion)
    hint = next(filter(None, (_why_absent(path, comparison) for path in paths)), None)
    usual = f"Prove it with {verify_command(criterion)}"
    if comparison.config.verify.suites and not (criterion.terms.verify or criterion.command):
        name = f"test_{'_'.join(names_in(comparison.contracts).for_test(contract, criterion))}"
        usual = f"Prove it with a test named like {name} and `enforcer verify --suite`"
    if comparison.config.evidence.level == "attached":
        usual += f", or add a screenshot or test log as evidence/{_place(criterion)}.png or .txt"
    message = f"Marked as passing with no evidence: {quoted(criterion.claim)}.{prose}"
    return message, hint or f"{usual}. {_OR_SET_BACK}"


def damaged(found: EvidenceFlaw, criterion: Criterion, shows_failure: bool, comparison: Comparison) -> Words:
    again = f"again with {verify_command(criterion, comparison.config.verify.suites)}."
    if shows_failure or found.rule == STALE:
        fix = f"Prove it {again} {_OR_SET_BACK}"
    else:
        fix = _why_absent(found.path, comparison) or f"{_RESTORE}, or prove it {again}"
    return f"Still marked as passing, but {found.path} {found.problem}.", fix


def removed(files: list[str], criterion: Criterion, is_uncited: bool) -> Words:
    how, first = ("is no longer cited", "Cite it again") if is_uncited else ("was taken away", _RESTORE)
    return (
        f"Still marked as passing, but its evidence {how}: {listed(files, 2)}.",
        f"{first}, or prove it again with {verify_command(criterion)}.",
    )


def inherited(contract: Contract, entries: list[Criterion]) -> Finding:
    """One line for all the passes that were already unproven at the base."""
    return Finding(
        "evidence-inherited",
        contract.path,
        f"{counted(len(entries), 'pass', 'passes')} had no evidence already at the base: "
        f"{listed([entry.label for entry in entries])}.",
        "Prove them (`enforcer next` offers each), "
        "or a person can accept them with `enforcer amend --accept-inherited`.",
        entries[0].line,
    )
