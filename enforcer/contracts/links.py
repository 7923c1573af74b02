"""Symbolic links where a list belongs. Git records only where a link points, so a list is read at its real path."""

import os
import posixpath
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from enforcer.contracts import names
from enforcer.contracts.discovery import ContractReader
from enforcer.core.errors import DocumentError
from enforcer.core.git import Snapshot
from enforcer.core.git.repository import read_file
from enforcer.core.text import quoted

_FOLDERS = (".kiro", ".planning", ".taskmaster", "openspec", "_bmad-output")
_MOST_FOLDERS = 200


class Link(NamedTuple):
    path: str
    # Why nothing is guarded through it, and what to do.
    problem: str
    remedy: str


def target_of(snapshot: Snapshot, path: str) -> str | None:
    """The real path of what a link leads to. None outside the repository."""
    root = snapshot.repository.root.resolve()
    real = Path(os.path.realpath(root / path))
    return real.relative_to(root).as_posix() if real.is_relative_to(root) else None


def _is_named(path: str, reader: ContractReader) -> bool:
    is_listed = names.dialect_by_name(path) or names.spec_tool(path) or reader.is_configured(path)
    return bool(is_listed and reader.dialect(path))


def _is_a_list(snapshot: Snapshot, reader: ContractReader, path: str) -> bool:
    """Where the link leads nowhere, only its name can say."""
    file = snapshot.repository.root / path
    if not file.is_file():
        return bool(names.spec_tool(path)) or not names.is_shared_name(path) or reader.is_configured(path)
    try:
        return reader.read(path, read_file(file)) is not None
    except (DocumentError, OSError):
        return True


def _lists_behind(snapshot: Snapshot, reader: ContractReader, link: str) -> Iterator[str]:
    root = snapshot.repository.root
    paths = [link]
    for folder, _, files in islice(os.walk(root / link), _MOST_FOLDERS):
        paths += (posixpath.join(os.path.relpath(folder, root).replace(os.sep, "/"), name) for name in files)
    return (path for path in sorted(paths) if _is_named(path, reader) and _is_a_list(snapshot, reader, path))


def _is_read(snapshot: Snapshot, reader: ContractReader, path: str) -> bool:
    real = target_of(snapshot, path)
    return real is not None and real != path and real in snapshot and _is_named(real, reader)


def _link(snapshot: Snapshot, link: str, unread: str | None) -> Link:
    """`unread` is a list that could be named under `include`."""
    spelled = (snapshot.read(link) or b"").decode(errors="replace")
    real = unread and target_of(snapshot, unread)
    remedy = "Put the real file or folder in its place."
    if real and real != unread and real in snapshot:
        remedy = f"Name {quoted(real, 200)} under `[contracts] include` in enforcer.toml, or move it here."
    problem = (
        f"is a symbolic link to {quoted(spelled, 200)}. Git records only where a link points, "
        "so nothing is read or guarded through it"
    )
    return Link(link, problem, remedy)


def unread_links(snapshot: Snapshot, reader: ContractReader) -> Iterator[Link]:
    """The links that stand for a list, a folder of lists or a plan, unless those are read where they really are."""
    for link in snapshot.links():
        if names.is_left_out(link):
            continue
        lists = _lists_behind(snapshot, reader, link)
        if unread := next((path for path in lists if not _is_read(snapshot, reader, path)), None):
            yield _link(snapshot, link, unread)
            continue
        is_a_plan = any(
            names.spec_tool(path) and path in snapshot for path in names.planned_by(link, snapshot)
        )
        if is_a_plan or (
            posixpath.basename(link) in _FOLDERS and not (snapshot.repository.root / link).exists()
        ):
            yield _link(snapshot, link, None)
