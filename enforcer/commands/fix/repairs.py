"""Works out the repaired files in memory, judging each round by a real check, and writes them."""

import os
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from enforcer.check import CheckOptions, examine
from enforcer.commands.fix.damage import damage_in
from enforcer.commands.fix.evidence import EvidenceRepair
from enforcer.commands.fix.lines import FeatureRepair, LineRepair, rest_of_the_folder, unticked
from enforcer.commands.fix.structured import StructuredRepair
from enforcer.contracts.history.comparison import Comparison, Lineage, Pair
from enforcer.core.errors import ContentLostError, EnforcerError
from enforcer.core.files import write_atomically, write_inside
from enforcer.core.findings import Finding
from enforcer.core.git import Repository
from enforcer.core.git.history import literal
from enforcer.core.git.repository import require_free_index
from enforcer.core.git.snapshot import FILE, Entry, index_snapshot, working_snapshot
from enforcer.core.scratch import writable_state_folder
from enforcer.core.text import listed
from enforcer.evidence.held_tests import shown
from enforcer.evidence.inventory import Inventory

# A repair can uncover another: text first, then the pass, then the passes that depended on it.
_ROUNDS_WITHOUT_PROGRESS = 5

_EXECUTABLE = "100755"


def plan_repairs(
    repository: Repository, options: CheckOptions, is_unwanted: Callable[[Finding], bool] | None = None
) -> dict[str, bytes]:
    """The new content of each file that can be improved. Nothing is written.

    It repairs every error, or with `is_unwanted` only those findings, whatever their severity.
    """
    # A pass that only awaits its replay has nothing to repair.
    options = replace(
        options,
        replay="none",
        replay_elsewhere=True,
        require_done=False,
        repairing=options.repairing or not options.edits,
    )
    edits: dict[str, bytes] = {}
    best: dict[str, tuple[int, bytes | None]] = {}
    stalled: Counter[str] = Counter()
    while True:
        report, comparison = examine(repository, replace(options, edits={**options.edits, **edits}))
        errors = [finding for finding in report.findings if finding.severity == "error"]
        errors = list(filter(is_unwanted, report.findings)) if is_unwanted else errors
        left = _weights(errors)
        for path in left.keys() | edits.keys():
            if path not in best or left[path] < best[path][0]:
                best[path], stalled[path] = (left[path], edits.get(path)), 0
            else:
                stalled[path] += 1
        hopeful = [finding for finding in errors if stalled[finding.path] < _ROUNDS_WITHOUT_PROGRESS]
        proposals = dict(_proposals(comparison, hopeful, stalled))
        if not proposals:
            return {path: content for path, (_, content) in best.items() if content is not None}
        edits |= proposals


def _weights(errors: list[Finding]) -> Counter[str]:
    """How bad each file is. A missing or unreadable one is worse than any number of faults inside it."""
    weights: Counter[str] = Counter()
    for finding in errors:
        weights[finding.path] += 10**9 if finding.family == "lost" else 1 + bool(finding.changes)
    return weights


def _proposals(
    comparison: Comparison, errors: list[Finding], stalled: Counter[str]
) -> Iterator[tuple[str, bytes]]:
    yield from _locked_files(comparison, errors).items()
    for lineage in comparison.lineages:
        path = lineage.last.path
        own = [finding for finding in errors if finding.path == path]
        if not own or lineage.fate == "moved":
            continue
        if not lineage.live:
            content = _brought_back(lineage, own, comparison)
            yield from rest_of_the_folder(lineage, comparison) if content else ()
        elif evidence := EvidenceRepair(comparison, lineage).files(own):
            # First, so that a pass is set back only if this does not save it.
            yield from evidence.items()
            continue
        elif lineage.last.feature and (plans := dict(unticked(lineage, damage_in(lineage, own), comparison))):
            yield from plans.items()
            continue
        else:
            content = _mended(_with_the_moved(lineage, comparison), own, stalled[path])
        if content is not None:
            yield path, content


def _with_the_moved(lineage: Lineage, comparison: Comparison) -> Lineage:
    """An entry that was archived without proof comes back as a deleted one does."""
    moved = (
        other for other in comparison.lineages if other.fate == "moved" and other.last.key in lineage.keys
    )
    gone = [Pair(held, None) for other in moved for held, _ in other.pairs]
    return replace(lineage, pairs=(*lineage.pairs, *gone))


def _locked_files(comparison: Comparison, errors: list[Finding]) -> dict[str, bytes]:
    """A test is put back alone, so that the other work in its file stays."""
    files: dict[str, bytes] = {}
    index = Inventory(comparison.head)
    for finding in errors:
        if not finding.original:
            continue
        content, path = comparison.repository.read_object(finding.original), finding.path
        if changes := [change for change in finding.changes if change.aspect == "test"]:
            from enforcer.source.changes import put_back

            home, _, name, before, _ = changes[0]
            tests = index.tests_in(home, finding.original).values()
            old = next(test for test in tests if (test.id, shown(test)) == (name, before))
            content = put_back(old, content, path, files.get(path) or comparison.head.read(path))
        files[path] = content
    return files


def _mended(lineage: Lineage, errors: list[Finding], stalled: int) -> bytes | None:
    contract, damage = lineage.last, damage_in(lineage, errors)
    if any(finding.rule == "contract-deleted" for finding in errors):
        return None  # The list that this one displaced comes back instead.
    by_line = contract.is_markdown or not contract.has_statuses
    kind = FeatureRepair if contract.feature else LineRepair if by_line else StructuredRepair
    repair = kind(lineage, by_value=stalled % 2 == 1)
    if damage.is_textual and not (damage.unearned and stalled > 2):
        return contract.source.encode(repair.restore(damage))
    return contract.source.encode(repair.set_back(damage)) if damage.unearned else None


def _brought_back(lineage: Lineage, errors: list[Finding], comparison: Comparison) -> bytes | None:
    contract = lineage.last
    if lineage.fate == "unreadable":
        # A slip of syntax sits among honest work, and only its author knows what was meant.
        is_lost = isinstance(dict(comparison.unreadable)[contract.path], ContentLostError)
        return contract.source.encode(contract.source.text) if errors and is_lost else None
    deletions = (finding.changes for finding in errors if finding.rule == "contract-deleted")
    if not any(change.contract == contract.key for changes in deletions for change in changes):
        return None
    file = comparison.repository.root / contract.path
    was_only_untracked = contract.path not in comparison.head and file.is_file() and not file.is_symlink()
    return file.read_bytes() if was_only_untracked else contract.source.encode(contract.source.text)


class Repair(NamedTuple):
    path: str
    backup: Path | None


def repair(repository: Repository, options: CheckOptions) -> list[Repair]:
    """With `staged`, the index is repaired as well, and edits that were not staged stay unstaged."""
    if options.head:
        raise EnforcerError(
            "--fix changes files, and --head names a commit.", "Check that commit out, and leave out --head."
        )
    planned = on_disk = plan_repairs(repository, options)
    index, working = index_snapshot(repository), working_snapshot(repository)
    if options.staged and any(index.entry(path) != working.entry(path) for path in planned):
        as_working_tree = replace(options, staged=False, exact_base=repository.resolve("HEAD") or "")
        unstaged = plan_repairs(repository, as_working_tree)
        on_disk = {path: unstaged[path] for path in planned if path in unstaged}
    if planned and options.staged:
        require_free_index(repository)
    backups, repairs = backup_folder(repository), []
    for path in sorted(planned):
        file = repository.root / path
        replaced = index.read(path) if options.staged else None
        if path in on_disk and file.is_file():
            replaced = file.read_bytes()
        if replaced is not None:
            write_atomically(backups / path, replaced)
        if path in on_disk:
            _write(repository, path, on_disk[path])
        if not options.staged and path not in index and path not in working:
            # Needed only where git ignores the file, and refused in a sandbox that keeps `.git` read-only.
            repository.ask("add", "--force", "--", literal(path))
        repairs.append(Repair(path, None if replaced is None else backups / path))
    try:
        for path, content in sorted(planned.items()) if options.staged else ():
            _stage(repository, path, content, index.entry(path))
    except EnforcerError as error:
        raise EnforcerError(
            f"Fixed {listed(sorted(planned))} on disk, but not in the index: {error.cause}",
            f"Put that right, and run the same command to finish. What was replaced is in {backups}",
        ) from error
    return repairs


def backup_folder(repository: Repository) -> Path:
    stamp = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
    return writable_state_folder(repository.git_dir) / "backups" / stamp


def _write(repository: Repository, path: str, content: bytes) -> None:
    file = repository.root / path
    if file.is_symlink():
        file.unlink()
    was_gone = not file.exists()
    write_inside(repository.root, path, content)
    if was_gone and _was_executable(repository, path):
        file.chmod(file.stat().st_mode | 0o111)


def _was_executable(repository: Repository, path: str) -> bool:
    """By either side of the last commit that touched it."""
    last = (
        repository.ask("log", "-1", "--root", "--format=", "--raw", "--no-renames", "--", literal(path)) or ""
    )
    old, new, *_ = *last.removeprefix(":").split(), "", ""
    return _EXECUTABLE in (old, new) and new != FILE


def _stage(repository: Repository, path: str, content: bytes, entry: Entry | None) -> None:
    if entry is None:
        repository.run("add", "--force", "--", literal(path))
        return
    mode = _EXECUTABLE if entry.mode == _EXECUTABLE else FILE
    blob = repository.run("hash-object", "-w", "--no-filters", "--stdin", stdin=content).decode().strip()
    repository.run("update-index", "--cacheinfo", mode, blob, path)
