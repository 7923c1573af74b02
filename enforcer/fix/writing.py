"""Writing repairs, after saving what they replace."""

import os
import time
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from enforcer.check import CheckOptions
from enforcer.errors import EnforcerError
from enforcer.files import write_atomically, write_inside
from enforcer.fix.planning import plan_repairs
from enforcer.git import Repository
from enforcer.git.history import literal
from enforcer.git.sides import index_snapshot, working_snapshot
from enforcer.git.snapshot import FILE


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
        unstaged = plan_repairs(
            repository, replace(options, staged=False, exact_base=repository.resolve("HEAD") or "")
        )
        on_disk = {path: unstaged[path] for path in planned if path in unstaged}
    folder = (
        repository.git_dir
        / "enforcer"
        / "backups"
        / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
    )
    repairs = []
    for path, content in sorted(planned.items()):
        file = repository.root / path
        replaced = (
            file.read_bytes()
            if path in on_disk and file.is_file()
            else index.read(path)
            if options.staged
            else None
        )
        if replaced is not None:
            write_atomically(folder / path, replaced)
        if path in on_disk:
            if file.is_symlink():
                file.unlink()
            write_inside(repository.root, path, on_disk[path])
        if options.staged and path in index:
            _stage(repository, path, content)
        elif path not in index and (options.staged or path not in working):
            repository.run("add", "--force", "--", literal(path))
        repairs.append(Repair(path, None if replaced is None else folder / path))
    return repairs


def _stage(repository: Repository, path: str, content: bytes) -> None:
    blob = repository.run("hash-object", "-w", "--no-filters", "--stdin", stdin=content).decode().strip()
    repository.run("update-index", "--cacheinfo", FILE, blob, path)
