"""Merging without a checkout, so that a pull request stays data."""

from collections.abc import Sequence

from enforcer.core.git import Repository


def merged_tree(repository: Repository, base: str, head: str) -> str | None:
    """None on a conflict, and before git 2.38."""
    return repository.ask("merge-tree", "--write-tree", "--no-messages", base, head)


def commit_tree(repository: Repository, tree: str, parents: Sequence[str]) -> str:
    """An unreferenced commit. The same input gives the same id, so a report that names it does not change."""
    times = repository.run("show", "--no-patch", "--format=%ct", *parents, "--").split()
    signature = f"Enforcer <> {max(map(int, times), default=0)} +0000"
    lines = [
        f"tree {repository.run('rev-parse', '--verify', tree).decode().strip()}",
        *(f"parent {parent}" for parent in dict.fromkeys(parents)),
        f"author {signature}",
        f"committer {signature}",
        "",
        "Merge for checking\n",
    ]
    written = repository.run("hash-object", "-t", "commit", "-w", "--stdin", stdin="\n".join(lines).encode())
    return written.decode().strip()
