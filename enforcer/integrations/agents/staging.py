"""What a script's `git add` and `git commit` would put in the commit, worked out without writing to `.git`."""

from pathlib import Path

from enforcer.core.git import Repository
from enforcer.core.git.repository import read_file
from enforcer.core.git.sides import against_index
from enforcer.core.patterns import regex
from enforcer.integrations.agents.scripts import GitCall

_EVERYTHING = [":/"]
_CLUSTER = regex(r"^-[^mFCStu]*.?")


def has_option(git: GitCall, letters: str, *names: str) -> bool:
    """Letters may stand in a cluster such as `-am`, up to the first that takes a value."""
    for option in git.options:
        cluster = "" if option.startswith("--") else _CLUSTER.findall(option)[0]
        if option.partition("=")[0] in names or set(letters).intersection(cluster):
            return True
    return False


def would_commit(repository: Repository, calls: list[tuple[Path, GitCall]]) -> dict[str, bytes | None]:
    """The files to lay over the index. `calls` are each `git add`, then the commit, with their folders."""
    *adds, (place, commit) = calls
    paths: set[str] = set()
    for where, add in adds:
        others = [] if has_option(add, "u", "--update") else ["--others"]
        if others and not has_option(add, "f", "--force"):
            others.append("--exclude-standard")
        paths |= _listed(repository, where, ["--modified", *others], _pathspecs(add) or _EVERYTHING)
    named = _pathspecs(commit)
    if named or has_option(commit, "a", "--all"):
        paths |= _listed(repository, place, ["--modified"], named or _EVERYTHING)
    left_out: dict[str, bytes | None] = {}
    if named and named != _EVERYTHING and not has_option(commit, "i", "--include"):
        # Such a commit holds only what it names, whatever else is staged.
        base, _, staged = against_index(repository, repository.resolve("HEAD"))
        kinds = ["--cached", "--others", *(["--with-tree=HEAD"] if base.commit else [])]
        only = _listed(repository, place, kinds, named)
        paths &= only
        left_out = {path: base.read(path) for path in staged - only}
    files = {path: repository.root / path for path in paths}
    return left_out | {
        path: read_file(file) if file.is_file() and not file.is_symlink() else None
        for path, file in files.items()
        if not file.is_dir()
    }


def _pathspecs(git: GitCall) -> list[str]:
    """What only the shell or another file can spell out may be anything."""
    unknown = any(mark in word for word in git.operands for mark in "$`{~")
    return _EVERYTHING if unknown or has_option(git, "", "--pathspec-from-file") else git.operands


def _listed(repository: Repository, place: Path, kinds: list[str], pathspecs: list[str]) -> set[str]:
    listing = repository.ask("-C", str(place), "ls-files", "-z", "--full-name", *kinds, "--", *pathspecs)
    return set((listing or "").split("\0")[:-1])
