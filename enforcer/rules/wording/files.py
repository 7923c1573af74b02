"""The rules about a contract as a whole: it cannot be read, is gone, or is guarded by nothing."""

import os
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace

from enforcer.contracts import names
from enforcer.contracts.discovery import ContractReader, paths_matching
from enforcer.contracts.history.comparison import Comparison, Lineage
from enforcer.contracts.history.succession import is_finished
from enforcer.contracts.links import unread_links
from enforcer.core.errors import ContentLostError, DocumentError
from enforcer.core.findings import Change, Finding
from enforcer.core.git.repository import read_file
from enforcer.core.globs import matcher
from enforcer.core.paths import CONFIG_PATH
from enforcer.core.remedies import RESTORE
from enforcer.core.text import counted, listed, one_line, quoted, text_hash
from enforcer.rules.wording.criteria import deleted

_RULE = "contract-invalid"
_FIX = "Give it one of the shapes in docs/formats.md, or take it out of `[contracts] include`."

# Agents keep their lists near the top, and a hook cannot afford to walk a huge tree.
_NAMES_LOOKED_AT = {True: 2_000, False: 50_000}


def unreadable(path: str, error: DocumentError) -> Finding:
    fix = "Correct that place; `git diff` shows what changed."
    if isinstance(error, ContentLostError):
        fix = f"Go back to the last readable version with {RESTORE}, or complete the file."
    is_loop = path.lower().endswith(".loop")
    return Finding(
        "loop-invalid" if is_loop else "contract-unreadable",
        path,
        f"Cannot be read at line {error.line}, column {error.column}: {error.problem.rstrip('.')}.",
        getattr(error, "fix", None) or fix,
        error.line,
        error.column,
    )


def ended(lineage: Lineage, unproven: bool) -> Finding:
    """The verdict on a contract that head no longer has."""
    contract = lineage.last
    name = f"The list for {contract.branch}" if contract.branch else "The contract"
    if lineage.is_retiring and not unproven and contract.has_statuses:
        return Finding("contract-retired", contract.path, f"{name} was finished, and is {lineage.fate}.")
    if lineage.fate == "deleted":
        message = f"{name} is gone, untracked or out of sight, with its {_criteria(len(contract.criteria))}."
    elif lineage.is_retiring:
        message = f"{name} was {lineage.fate} with unproven passes."
    else:
        left = sum(entry.state == "open" for entry in contract.criteria)
        message = f"{name} was {lineage.fate} with {counted(left, 'open criterion', 'open criteria')}."
    fix = (
        f"Put it back with {RESTORE}. A finished list may be moved, intact, to archive/; "
        "anything else needs a person's amendment."
    )
    change = Change(contract.key, "contract", "", _fingerprint(lineage), None)
    is_unfinished = contract.has_statuses and (unproven or not is_finished(contract))
    return Finding(
        "contract-deleted",
        contract.path,
        message,
        fix,
        line=1,
        changes=(change,),
        puts_work_away=is_unfinished,
    )


def moved(lineage: Lineage, unproven: Collection[str | None]) -> Iterator[Finding]:
    """The verdicts on entries that went to an archive. One whose pass is unproven was only deleted."""
    retired = []
    for held, entry in lineage.pairs:
        assert held and entry
        if entry.label in unproven:
            finding = deleted(lineage.last, held, entry.line)
            yield replace(finding, message=f"Archived as passing, without proof: {quoted(entry.claim)}.")
        else:
            retired.append(one_line(entry.label, 40))
    if retired:
        were = counted(len(retired), "finished criterion was", "finished criteria were")
        yield Finding("contract-retired", lineage.last.path, f"{were} archived: {listed(retired)}.")


def given_to_another_branch(comparison: Comparison) -> Iterator[Finding]:
    """An unfinished list whose new `branchName` lets a list that names this branch set it aside."""
    branch = comparison.repository.branch
    if not (branch and any(contract.branch == branch for contract in comparison.contracts)):
        return
    for lineage in comparison.lineages:
        contract = lineage.last
        if not lineage.live or contract.branch in (None, branch):
            continue
        was_ours = any("@" not in key or key.endswith(f"@{branch}") for key in lineage.keys)
        if was_ours and any(held and held.criterion.state == "open" for held, _ in lineage.pairs):
            yield Finding(
                "archived-early",
                contract.path,
                f"The list now names the branch {quoted(contract.branch or '')}, so it is set aside here.",
                "Put its `branchName` back as it was, or a person agrees in `enforcer review`.",
                line=1,
                changes=(Change(contract.path, "branch", "", None, contract.branch),),
                puts_work_away=True,
            )


def _criteria(number: int) -> str:
    return counted(number, "criterion", "criteria")


def _fingerprint(lineage: Lineage) -> str:
    """Binds an amendment to exactly the criteria that went."""
    entries = (held.criterion for held, _ in lineage.pairs if held)
    wordings = sorted(((entry.is_requirement and entry.former) or entry.terms).wording for entry in entries)
    digest = text_hash("\n\n".join(wordings))
    return f"{_criteria(len(wordings))} (sha256:{digest})"


def check_included(comparison: Comparison) -> Iterator[Finding]:
    """The files that stand for a list, by their name or under `include`, though no list is read in them."""
    yield from _links(comparison)
    yield from _empty_includes(comparison)


def _links(comparison: Comparison) -> Iterator[Finding]:
    """A list that a link replaced is reported as deleted."""
    ended = {lineage.last.path for lineage in comparison.lineages}
    for link in unread_links(comparison.head, ContractReader(comparison.config)):
        if link.path not in ended:
            message = f"It {link.problem}."
            yield Finding("contract-unreadable", link.path, message, link.remedy, 1, severity="warning")


def _empty_includes(comparison: Comparison) -> Iterator[Finding]:
    """Beside a pattern's real lists, its other files are named only when they change."""
    settings = comparison.config.contracts
    if not settings.include:
        return
    read = {lineage.last.path for lineage in comparison.lineages}.union(dict(comparison.unreadable))
    read.update(path for each in comparison.contracts if each.feature for path in each.feature.files)
    is_included, is_excluded = matcher(settings.include), matcher(settings.exclude)
    named: set[str] = set()
    for pattern in (pattern for pattern in settings.include if not pattern.startswith("!")):
        yields = any(map(matcher([pattern]), read))
        paths = sorted(paths_matching(comparison.head, [pattern]))
        if not paths and not yields:
            message = (
                f"{quoted(pattern)} under `include` matches no file that git can see, so it guards nothing."
            )
            yield Finding(
                _RULE, CONFIG_PATH, message, "Correct the path, or commit the list.", 1, severity="warning"
            )
        for path in paths:
            is_empty = path not in read and path not in named and is_included(path) and not is_excluded(path)
            if is_empty and not comparison.head.is_link(path) and (not yields or path in comparison.changed):
                named.add(path)
                message = (
                    "It is under `include`, but no criteria can be read in it, so nothing in it is guarded."
                )
                yield Finding(_RULE, path, message, _FIX, 1, severity="warning")


def _named_files(root: str, budget: int) -> Iterator[str]:
    folders = deque([""])
    while folders and budget > 0:
        folder = folders.popleft()
        with suppress(OSError), os.scandir(f"{root}/{folder}") as listing:
            entries = list(listing)
            budget -= len(entries)
            if folder and any(entry.name == ".git" for entry in entries):
                continue
            for entry in entries:
                path = folder + entry.name
                if entry.is_dir(follow_symlinks=False):
                    if entry.name != ".git" and not names.is_left_out(path + "/"):
                        folders.append(path + "/")
                elif names.spec_tool(path) or (
                    any(needle in path.lower() for needle in names.NEEDLES) and names.dialect_by_name(path)
                ):
                    yield path


def check_untracked(comparison: Comparison, reader: ContractReader) -> Iterator[Finding]:
    repository = comparison.repository
    found = _named_files(str(repository.root), _NAMES_LOOKED_AT[comparison.staged])
    strays = [
        path
        for path in found
        if path not in comparison.head and path not in comparison.base and reader.dialect(path)
    ]
    # One feature says it for all, and not at every commit: some teams keep their plans out of git on purpose.
    features = [] if comparison.staged else sorted(filter(names.spec_tool, strays))[:1]
    strays = [path for path in strays if not names.spec_tool(path)] + features
    for path, rule in repository.ignore_rules(strays).items() if strays else ():
        with suppress(DocumentError, OSError):
            if reader.read(path, read_file(repository.root / path)):
                yield Finding(
                    "contract-untracked",
                    path,
                    f"Git ignores this contract, by {rule}, so nothing guards it.",
                    "Remove that ignore line and commit the file.",
                    line=1,
                )
