"""The message and the smallest fix for each way in which evidence can fail."""

import posixpath

from enforcer.contracts.model import Contract, Criterion
from enforcer.diff.comparison import Comparison
from enforcer.evidence.dossier import Flaw
from enforcer.text import listed, quoted, shell_word

Words = tuple[str, str]
_OR_SET_BACK = "Or set it back with `enforcer check --fix`."


def verify_command(criterion: Criterion) -> str:
    has_check = criterion.terms.verify or criterion.command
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
    if rule := repository.ignore_rules([path]).get(path):
        return (
            f"Git ignores {path}, by {rule}: rename it (.txt will do), or record it with `enforcer attach`."
        )
    return f"{path} is on disk only: `git add {shell_word(path)}`."


def flaw(found: Flaw, criterion: Criterion, comparison: Comparison) -> Words:
    outside = found.path.startswith(("/", "..", "~")) or found.path[1:2] == ":"
    problem = "is outside the repository" if outside else found.problem
    fix = (
        _why_absent(found.path, comparison)
        or f"Prove it afresh, with {verify_command(criterion)} or a real artifact in its place."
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
    root, name = comparison.repository.root, _place(criterion).lower()
    folders = [root / folder for folder in ("evidence", "verification") if (root / folder).is_dir()]
    nearby = (
        file
        for folder in folders
        for file in sorted(folder.iterdir())
        if file.name.lower().startswith(name) and not file.name[len(name) : len(name) + 1].isalnum()
    )
    files = (inner for file in nearby for inner in (sorted(file.iterdir()) if file.is_dir() else [file]))
    hint = next(
        filter(None, (_why_absent(file.relative_to(root).as_posix(), comparison) for file in files)), None
    )
    fix = (
        hint
        or f"Prove it with {verify_command(criterion)}, "
        f"or add a screenshot or test log as evidence/{_place(criterion)}.png or .txt."
    )
    return f"Marked as passing with no evidence: {quoted(criterion.claim)}.{prose}", f"{fix} {_OR_SET_BACK}"


def damaged(found: Flaw, criterion: Criterion) -> Words:
    return (
        f"Still marked as passing, but {found.path} {found.problem}.",
        f"Restore that file, or prove it again with {verify_command(criterion)}. {_OR_SET_BACK}",
    )


def removed(artifacts: list[str], criterion: Criterion) -> Words:
    return (
        f"Still marked as passing, but its evidence was taken away: {listed(artifacts, 2) or 'its receipt'}.",
        f"Put it back, or prove it again with {verify_command(criterion)}. {_OR_SET_BACK}",
    )
