"""What a project needs before its checks can run in a clean copy, going by its lock files."""

from collections.abc import Callable, Iterator, Sequence

from enforcer.core.git import Snapshot
from enforcer.core.text import shell_word
from enforcer.integrations.toolchains import node, python
from enforcer.integrations.toolchains.model import Folder, Toolchain, is_project_code

__all__ = ["Toolchain", "installers", "setup_command", "toolchains_of"]

_MANIFESTS = ("package.json", "requirements", "pyproject.toml", "setup.py", "go.mod", "cargo.toml")
_DEEPEST = 2
_MOST_FOLDERS = 6


def toolchains_of(snapshot: Snapshot) -> list[Toolchain]:
    """Of the root, and of folders such as frontend/ that are projects of their own."""
    parents = {path.rpartition("/")[0] for path in snapshot.matching(*_MANIFESTS) if is_project_code(path)}
    nested = [f"{parent}/" for parent in parents if parent and parent.count("/") < _DEEPEST]
    prefixes = ["", *sorted(nested, key=lambda prefix: (prefix.count("/"), prefix))]
    readers = (node.read, python.read, _go, _rust)
    return [toolchain for read in readers for toolchain in _outermost(snapshot, prefixes, read)]


def setup_command(toolchains: Sequence[Toolchain]) -> str | None:
    return " && ".join(toolchain.setup for toolchain in toolchains) or None


def installers(toolchains: Sequence[Toolchain]) -> list[str]:
    return list(dict.fromkeys(toolchain.installer for toolchain in toolchains if toolchain.installer))


def _outermost(
    snapshot: Snapshot, prefixes: Sequence[str], read: Callable[[Folder], Toolchain | None]
) -> Iterator[Toolchain]:
    """Inside another project of its language, one with no lock file of its own is a member of that workspace."""
    found: list[str] = []
    for prefix in prefixes:
        toolchain = read(Folder(snapshot, prefix)) if len(found) < _MOST_FOLDERS else None
        if toolchain and (toolchain.is_locked or not prefix.startswith(tuple(found))):
            found.append(prefix)
            inside = f"(cd {shell_word('./' + prefix[:-1])} && {toolchain.setup})"
            yield toolchain._replace(setup=inside) if prefix else toolchain


def _go(folder: Folder) -> Toolchain | None:
    if not folder.has("go.mod"):
        return None
    return Toolchain("go", "go mod download", folder.has("go.sum"), version_file=f"{folder.prefix}go.mod")


def _rust(folder: Folder) -> Toolchain | None:
    if not folder.has("Cargo.toml"):
        return None
    is_locked = folder.has("Cargo.lock")
    return Toolchain("rust", "cargo fetch --locked" if is_locked else "cargo fetch", is_locked)
