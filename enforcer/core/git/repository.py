"""Runs git, so that no variable or setting of the user's changes its answers, and reads its objects."""

import hashlib
import os
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Self

from enforcer.core import limits, masking
from enforcer.core.errors import EnforcerError
from enforcer.core.git.derived import Derived
from enforcer.core.paths import state_folder
from enforcer.core.patterns import regex
from enforcer.core.text import shell_word

# Where the repository is, who the user is, and how to reach a remote. Any other could bend an answer:
# GIT_LITERAL_PATHSPECS makes every pattern match nothing, and GIT_SHALLOW_FILE cuts history short.
# GIT_INDEX_FILE is kept on purpose: under `git commit -a` it names the index being committed.
_KEPT = regex(
    r"GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|QUARANTINE_PATH"
    r"|CEILING_DIRECTORIES|DISCOVERY_ACROSS_FILESYSTEM|EXEC_PATH|ALLOW_PROTOCOL|NO_LAZY_FETCH|TERMINAL_PROMPT"
    r"|ASKPASS|(CONFIG|AUTHOR|COMMITTER|HTTP|PROXY|LFS|SSL)_\w+|SSH\w*)"
)
_FIXED = {
    # With replacements or grafts, a branch could swap its own base. No file can have this name.
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_GRAFT_FILE": f"{os.devnull}/none",
    "GIT_OPTIONAL_LOCKS": "0",
    "LC_ALL": "C",
}
_SETTINGS = {
    "color.diff": "never",
    # A monitor is a program that tells git which files not to look at.
    "core.fsmonitor": "false",
    "diff.algorithm": "myers",
    "diff.orderFile": os.devnull,
    "diff.relative": "false",
    "diff.renames": "false",
    "i18n.logOutputEncoding": "UTF-8",
    "log.follow": "false",
    "log.showRoot": "true",
    "log.showSignature": "false",
    "merge.renames": "true",
}

GIT = ("git", *(word for name, value in _SETTINGS.items() for word in ("-c", f"{name}={value}")))

_OVERSIZED = b"\0oversized"

_LFS_POINTER = regex(rb"version https://git-lfs\S+\r?\n(?:.*\n)*?oid sha256:([0-9a-f]{64})\r?\nsize (\d+)\s*")


def git_environment() -> dict[str, str]:
    inherited = os.environ.items()
    return {name: value for name, value in inherited if name[:4] != "GIT_" or _KEPT.fullmatch(name)} | _FIXED


def decode_path(raw: bytes) -> str:
    return raw.decode(errors="surrogateescape")


def encode_path(path: str) -> bytes:
    try:
        return path.encode(errors="surrogateescape")
    except UnicodeEncodeError:
        return path.encode(errors="surrogatepass")  # JSON can spell half a character. No file has that name.


def is_oversized(content: bytes) -> bool:
    """True for the stand-in that is returned for a file too large to hold in memory."""
    return content is _OVERSIZED


def read_file(path: Path) -> bytes:
    return _OVERSIZED if path.stat().st_size > limits.ARTIFACT_BYTES else path.read_bytes()


def _run(cwd: Path, arguments: tuple[str, ...], stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(
            [*GIT, *arguments], cwd=cwd, env=git_environment(), input=stdin, capture_output=True
        )
    except OSError as error:
        raise EnforcerError(
            f"Cannot run git in {cwd}: {error.strerror}.", "Check that the folder exists and git is on PATH."
        ) from error


def _complaint(result: subprocess.CompletedProcess[bytes]) -> str:
    lines = result.stderr.decode(errors="replace").strip().splitlines() or ["no message"]
    return next((line for line in lines if line.startswith("fatal: ")), lines[-1]).removeprefix("fatal: ")


def _remedy_for(complaint: str) -> str:
    if complaint.startswith(("detected dubious ownership", "unsafe repository")):
        folder = complaint.partition("'")[2].rpartition("'")[0]
        return (
            "It belongs to another user, as is usual in a container job. If you trust it, first run "
            f"`git config --global --add safe.directory {shell_word(folder)}`."
        )
    return "Run Enforcer inside the repository that holds your list, or run `git init` first."


class Repository:
    """A git working tree. Use it in a `with` block: it keeps one `git cat-file` running. Not thread-safe."""

    def __init__(self, root: Path, git_dir: Path) -> None:
        self.root = root
        self.git_dir = git_dir
        self.derived = Derived(state_folder(git_dir) / "derived")
        self._reader: subprocess.Popen[bytes] | None = None

    @classmethod
    def discover(cls, start: str | Path = ".") -> Self:
        folder = Path(start).absolute()
        result = _run(folder, ("rev-parse", "--show-toplevel", "--absolute-git-dir"))
        if result.returncode:
            raise EnforcerError(
                f"{folder} is not in a usable git working tree: {_complaint(result)}.",
                _remedy_for(_complaint(result)),
            )
        root, git_dir = decode_path(result.stdout).splitlines()
        repository = cls(Path(root), Path(git_dir))
        masking.use_env_files(repository.env_files)
        return repository

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.derived.save()
        if self._reader:
            with suppress(BrokenPipeError):
                self._reader.communicate()
            self._reader = None

    def run(self, *arguments: str, stdin: bytes = b"") -> bytes:
        """Standard output of a git command that must succeed."""
        result = _run(self.root, arguments, stdin)
        if result.returncode:
            raise EnforcerError(
                f"`git {arguments[0]}` failed: {_complaint(result)}.",
                "Put that right (`git status` and `git fsck` may help), then try again.",
            )
        return result.stdout

    def ask(self, *arguments: str, stdin: bytes = b"") -> str | None:
        """Standard output of a git command as text, or None when it fails."""
        result = _run(self.root, arguments, stdin)
        return None if result.returncode else decode_path(result.stdout).rstrip("\n")

    def resolve(self, ref: str) -> str | None:
        return self.ask("rev-parse", "--quiet", "--verify", "--end-of-options", f"{ref}^{{commit}}")

    def commit(self, ref: str) -> str:
        if found := self.resolve(ref):
            return found
        remedy = "Check the name with `git branch --all`, or fetch it with `git fetch origin`."
        if self.is_shallow:
            remedy = "This clone is shallow: run `git fetch --unshallow origin`, or fetch that ref."
        raise EnforcerError(f"Unknown ref: {ref}.", remedy)

    def merge_base(self, first: str, second: str, *merged: str) -> str | None:
        return self.ask("merge-base", first, second, *merged)

    def parents(self, commit: str) -> list[str]:
        """Read from the object itself, so that a shallow clone names them too."""
        header = self.read_object(commit).partition(b"\n\n")[0]
        return [line[7:].decode() for line in header.splitlines() if line.startswith(b"parent ")]

    @cached_property
    def branch(self) -> str | None:
        return self.ask("symbolic-ref", "--quiet", "--short", "HEAD")

    @cached_property
    def is_shallow(self) -> bool:
        return self.ask("rev-parse", "--is-shallow-repository") == "true"

    @cached_property
    def hash_name(self) -> str:
        return self.ask("rev-parse", "--show-object-format") or "sha1"

    def find_object(self, name: str) -> tuple[str, bytes] | None:
        """The id and content of an object named by id or as `COMMIT:PATH`."""
        if "\n" in name:
            name = self.ask("rev-parse", "--quiet", "--verify", name) or "missing"
        self._request(name)
        return self._reply(name)

    def _request(self, name: str) -> None:
        if self._reader is None:
            self._reader = subprocess.Popen(
                [*GIT, "cat-file", "--batch"],
                cwd=self.root,
                env=git_environment(),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        assert self._reader.stdin
        self._reader.stdin.write(encode_path(name) + b"\n")
        self._reader.stdin.flush()

    def _reply(self, name: str) -> tuple[str, bytes] | None:
        assert self._reader and self._reader.stdout
        replies = self._reader.stdout
        header = replies.readline().split()
        if not header:
            self.close()
            raise self._missing(name)
        if len(header) != 3 or not header[2].isdigit():
            return None
        size = int(header[2])
        if size > limits.ARTIFACT_BYTES:
            self._reader.kill()
            self.close()
            return header[0].decode(), _OVERSIZED
        content = replies.read(size)
        replies.read(1)
        return header[0].decode(), content

    def read_object(self, object_id: str) -> bytes:
        if found := self.find_object(object_id):
            return found[1]
        raise self._missing(object_id)

    @staticmethod
    def _missing(name: str) -> EnforcerError:
        return EnforcerError(
            f"Git cannot read the object {name}.",
            "In a partial clone, reconnect to the remote and try again; otherwise run `git fsck`.",
        )

    def env_files(self) -> list[Path]:
        """The project's `.env` files, ignored ones too, outside the folders that git ignores."""
        unignored = (f"--exclude=!{name}" for name in masking.ENV_FILES)
        wanted = (f":(glob)**/{name}" for name in masking.ENV_FILES)
        with suppress(EnforcerError):
            listing = self.run("ls-files", "-zco", "--exclude-standard", *unignored, "--", *wanted)
            return [file for path in decode_path(listing).split("\0") if (file := self.root / path).is_file()]
        return []

    def ignore_rules(self, paths: list[str]) -> dict[str, str]:
        """For each path that git ignores, the line responsible, as `.gitignore:3 (*.log)`."""
        request = b"".join(encode_path(path) + b"\0" for path in paths)
        fields = (self.ask("check-ignore", "--verbose", "-z", "--stdin", stdin=request) or "").split("\0")
        rows = zip(*[iter(fields)] * 4, strict=False)
        return {
            path: f"{file}:{line} ({rule})" for file, line, rule, path in rows if not rule.startswith("!")
        }


def lfs_object(content: bytes) -> tuple[str, int] | None:
    """The hash and size of the object that a Git LFS pointer stands for."""
    match = _LFS_POINTER.fullmatch(content) if len(content) < 1024 else None
    return (match[1].decode(), int(match[2])) if match else None


def content_hash(content: bytes) -> str:
    """SHA-256, the same before and after git converts line ends or swaps in an LFS pointer."""
    if pointer := lfs_object(content):
        return pointer[0]
    if b"\0" not in content[:8000]:
        content = content.replace(b"\r\n", b"\n")
    return hashlib.sha256(content).hexdigest()


def require_free_index(repository: Repository) -> None:
    """Asked before a write that must then be staged, so that the write is not left half done."""
    index = os.environ.get("GIT_INDEX_FILE") or repository.git_dir / "index"
    if (lock := repository.root / f"{index}.lock").exists():
        raise EnforcerError(
            f"Git's index is locked by {lock}, so nothing was written.",
            "Let the other git command finish, or delete that file if none is running. Then try again.",
        )


def stage(repository: Repository, paths: Iterable[str]) -> None:
    """Each as it is on disk, or as deleted. In a commit hook, they become part of that commit."""
    listing = b"".join(encode_path(path) + b"\0" for path in paths)
    arguments = ("update-index", "--add", "--remove", "-z", "--stdin")
    repository.run(*arguments, stdin=listing)
    # `git commit PATH` commits a temporary index, and then puts index.lock in the place of the real one.
    if Path(temporary := os.environ.get("GIT_INDEX_FILE", "")).name.startswith("next-index-"):
        os.environ["GIT_INDEX_FILE"] = str(repository.git_dir / "index.lock")
        try:
            repository.run(*arguments, stdin=listing)
        finally:
            os.environ["GIT_INDEX_FILE"] = temporary
