"""Writing repairs, after saving what they replace."""

import os
import time
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from enforcer.check import CheckOptions
from enforcer.commands.fix.planning import plan_repairs
from enforcer.core.errors import EnforcerError
from enforcer.core.files import write_atomically, write_inside
from enforcer.core.git import Repository
from enforcer.core.git.history import literal
from enforcer.core.git.sides import index_snapshot, working_snapshot
from enforcer.core.git.snapshot import FILE, Entry
from enforcer.core.git.staging import require_free_index
from enforcer.core.state import writable_state_folder
from enforcer.core.text import listed

_EXECUTABLE = "100755"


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
