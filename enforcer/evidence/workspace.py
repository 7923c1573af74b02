"""Where a check runs: the working tree, or a clean copy of a snapshot."""

import os
import posixpath
import shutil
import stat
import subprocess
import tempfile
import time
import weakref
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

from enforcer.core import processes
from enforcer.core.config import VerifySettings
from enforcer.core.errors import EnforcerError
from enforcer.core.git import Repository, Snapshot
from enforcer.core.git.repository import decode_path, encode_path
from enforcer.core.git.snapshot import FILE, SUBMODULE, Entry
from enforcer.core.paths import EVIDENCE_FOLDER
from enforcer.core.patterns import regex
from enforcer.core.scratch import scratch_folder
from enforcer.core.text import listed
from enforcer.evidence import dependencies, redirect
from enforcer.runners.model import (
    REDIRECT_VARIABLE,
    RunResult,
    check_environment,
    cleaned,
    untrusted_environment,
)
from enforcer.runners.unchanged import is_manifest
from enforcer.source.languages import language_of

_PLAIN_INDEX = ("core.sparseCheckout", "index.sparse", "core.splitIndex", "core.fsmonitor")

# By path, what a file is to be. None takes it away.
Overlay = dict[str, Entry | None]
_NO_FILES: Overlay = {}
_DEPENDENCIES = regex(
    r"(?:^|/)(?:node_modules|\.?venv|vendor|__pycache__|\.yarn|\.husky|[^/]*\.egg-info)/|(?:\.lock|-lock\.\w+|\.pnp\.\w+)$"
)
_CREDENTIALS = regex(r"^(https?://)[^/]*@")
# A socket's path may have 104 bytes on macOS, and tools such as tsx put theirs among the temporary files.
_LONGEST_TMPDIR = 50
_SHORT_PARENT = Path("/tmp")
Stamps = dict[str, tuple[int, ...]]
# Longer than a tick of the clock that stamps files, so that any later write gets a later stamp.
_TICK_SECONDS = 0.02

# Left as they are, these would make the copy import the user's working tree.
_IMPORT_PATHS = ("PYTHONPATH", "NODE_PATH", "RUBYLIB", "PERL5LIB")
_SCRIPTS = "Scripts" if os.name == "nt" else "bin"
_PROGRAMS = (*(f"{name}/{_SCRIPTS}" for name in dependencies.ENVIRONMENTS), "node_modules/.bin")


# Writing a snapshot out as a repository of its own. It borrows the original's objects and has its refs, so `git
# grep` and `git describe` work. It has no hooks, no stored credentials and no remote to push to, and nothing is
# written to the original.


def _git(folder: Path, *arguments: str, stdin: bytes = b"", borrowing: Repository | None = None) -> bytes:
    """`borrowing` lends its configuration, so that LFS files and a partial clone's blobs arrive as usual."""
    env = check_environment() | {"GIT_NO_REPLACE_OBJECTS": "1", "GIT_WORK_TREE": str(folder)}
    env |= {"GIT_DIR": str(borrowing.git_dir if borrowing else folder / ".git")}
    env |= {"GIT_INDEX_FILE": str(folder / ".git" / "index")}
    # An LFS file that cannot be fetched stays a pointer. Only a check that needs it should fail.
    env |= {"GIT_LFS_SKIP_DOWNLOAD_ERRORS": "1", "GIT_TERMINAL_PROMPT": "0"}
    settings = [
        "filter.lfs.required=false",
        f"core.hooksPath={os.devnull}",
        *(f"{name}=false" for name in _PLAIN_INDEX),
    ]
    command = ["git", *(word for setting in settings for word in ("-c", setting)), *arguments]
    result = subprocess.run(command, cwd=folder, env=env, input=stdin, capture_output=True)
    if result.returncode:
        complaint = result.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise EnforcerError(
            f"Cannot make a clean copy for replay: `git {arguments[0]}` said: {complaint}.",
            "Check that the temporary folder (TMPDIR) has free space, then try again.",
        )
    return result.stdout


def _git_path(repository: Repository, name: str) -> Path:
    return repository.root / decode_path(repository.run("rev-parse", "--git-path", name)).rstrip("\n")


def check_out(snapshot: Snapshot, commit: str | None, folder: Path) -> None:
    """`commit` becomes HEAD there."""
    repository = snapshot.repository
    folder.mkdir(parents=True)
    _git(folder, "init", "--quiet", "--template=", f"--object-format={repository.hash_name}")
    alternates = folder / ".git" / "objects" / "info" / "alternates"
    alternates.write_bytes(os.fsencode(_git_path(repository, "objects").resolve()) + b"\n")
    if repository.is_shallow:
        shutil.copyfile(_git_path(repository, "shallow"), folder / ".git" / "shallow")
    if commit:
        _git(folder, "update-ref", "--no-deref", "HEAD", commit)
        homes = ("refs/heads", "refs/remotes", "refs/tags")
        refs = repository.run("for-each-ref", "--format=update %(refname) %(objectname)", *homes)
        _git(folder, "update-ref", "--stdin", stdin=refs)
    write_files(snapshot, snapshot.under(), folder)
    if commit:
        # With these in the index, the set-up command can run `git submodule update --init`.
        rows = repository.run("ls-tree", "-r", "-z", commit).split(b"\0")
        if submodules := [row + b"\0" for row in rows if row.startswith(SUBMODULE.encode())]:
            _git(folder, "update-index", "-z", "--index-info", stdin=b"".join(submodules))
            _point_at_origin(repository, folder)


def _point_at_origin(repository: Repository, folder: Path) -> None:
    """Git finds a submodule's relative URL from the remote's, or else from the repository's own folder."""
    branch = repository.branch
    remote = (repository.ask("config", f"branch.{branch}.remote") if branch else None) or "origin"
    url = repository.ask("config", f"remote.{remote}.url") or str(repository.root)
    # A submodule that is set up here keeps its URL, which a fork's or a renamed remote would not give again.
    known = (repository.ask("config", "-z", "--get-regexp", r"^submodule\..*\.url$") or "").split("\0")
    urls = {"remote.origin.url": url}
    for setting in filter(None, known):
        key, _, given = setting.partition("\n")
        urls[key] = given
    for key, given in urls.items():
        usable = _CREDENTIALS.sub(r"\1", given) if ":" in given else str(repository.root / given)
        _git(folder, "config", key, usable)
    _git(folder, "config", "remote.origin.pushurl", os.devnull)


def write_files(snapshot: Snapshot, paths: Iterable[str], folder: Path) -> None:
    """Make those paths in the copy what they are in the snapshot, which may be absent."""
    rows, stored, loose = [], [], []
    for path in paths:
        entry = snapshot.entry(path)
        _clear_way(folder, path)
        if entry and isinstance(entry.source, str):
            rows.append(f"{entry.mode} {entry.source}\t{path}")
            stored.append(path)
        else:
            loose.append(path)
    if stored:
        _git(folder, "update-index", "-z", "--index-info", stdin=_joined(rows))
        arguments = ("checkout-index", "--force", "--index", "-z", "--stdin")
        _git(folder, *arguments, stdin=_joined(stored), borrowing=snapshot.repository)
    for path in loose:
        _write_loose(snapshot, path, folder)
    # Python would import a folder that is left empty.
    for path in (path for path in loose if path not in snapshot):
        with suppress(OSError):
            os.removedirs((folder / path).parent)
    if known := [path for path in loose if not (folder / path).is_dir()]:
        _git(folder, "update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=_joined(known))


def _joined(rows: list[str]) -> bytes:
    return b"".join(encode_path(row) + b"\0" for row in rows)


def _write_loose(snapshot: Snapshot, path: str, folder: Path) -> None:
    if entry := snapshot.entry(path):
        _clear_way(folder, path)
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(entry.source, Path):
            shutil.copy(entry.source, folder / path, follow_symlinks=False)
        else:
            (folder / path).write_bytes(snapshot.read(path) or b"")
            (folder / path).chmod(0o755 if entry.mode.endswith("755") else 0o644)


def _clear_way(folder: Path, path: str) -> None:
    """Remove what is at that path. A link on the way there goes too, or a write could leave the copy."""
    if {"..", ".git"} & set(path.lower().replace("\\", "/").split("/")):
        raise EnforcerError(f"The commit holds the unsafe path {path}.", "Remove that path from the branch.")
    place = folder
    for part in path.split("/"):
        place /= part
        if place.is_symlink() or place.is_file():
            place.unlink()
        if not place.exists():
            return
    shutil.rmtree(place)


def _stamps(root: Path, left_alone: str) -> Stamps:
    """Parents come before their children. A program can set a file's mtime back, but not its ctime."""
    stamps: Stamps = {}
    folders = [""]
    while folders:
        folder = folders.pop()
        with os.scandir(root / folder) as entries:
            for entry in entries:
                path, facts = folder + entry.name, entry.stat(follow_symlinks=False)
                if stat.S_ISDIR(facts.st_mode):
                    stamps[path] = (facts.st_mode,)
                    folders += [] if f"{path}/" == left_alone else [f"{path}/"]
                elif stat.S_ISREG(facts.st_mode) or stat.S_ISLNK(facts.st_mode):
                    stamps[path] = _stamp(facts)
    return stamps


def _stamp(facts: os.stat_result) -> tuple[int, ...]:
    return facts.st_mode, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns


def _copy(source: Path, target: Path, stamp: tuple[int, ...]) -> None:
    if stat.S_ISDIR(stamp[0]):
        target.mkdir()
        target.chmod(stat.S_IMODE(stamp[0]) | stat.S_IRWXU)
    else:
        shutil.copy2(source, target, follow_symlinks=False)


def discard(paths: list[Path], scratch: Path) -> None:
    """Through a TemporaryDirectory, which knows how to remove read-only files on every system."""
    with tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as bin_folder:
        for number, path in enumerate(paths):
            if os.path.lexists(path):
                path.rename(Path(bin_folder, str(number)))


class KeptFolder:
    """Remembers a folder as it is now, with a spare copy to restore it from.

    The files in `unspared` are only watched, for they can be had again at the price of a spare copy.
    """

    def __init__(self, folder: Path, spare: Path, left_alone: str, unspared: tuple[str, ...]) -> None:
        self._folder, self._spare, self._left_alone = folder, spare, left_alone
        self._expected = _stamps(folder, left_alone)
        spare.mkdir()
        for path, stamp in self._expected.items():
            if not path.startswith(unspared):
                _copy(folder / path, spare / path, stamp)
        self._spare_stamps = _stamps(spare, left_alone)
        time.sleep(_TICK_SECONDS)

    def restore(self) -> bool:
        """False when it cannot be done, as when the spare copy was touched too."""
        try:
            found = _stamps(self._folder, self._left_alone)
            strays = [path for path, stamp in found.items() if self._expected.get(path) != stamp]
            discard([self._folder / path for path in strays], self._spare.parent)
            found = _stamps(self._folder, self._left_alone) if strays else found
            for path, stamp in self._expected.items():
                if path in found or "/__pycache__/" in path:
                    continue
                if len(stamp) > 1 and _stamp((self._spare / path).lstat()) != self._spare_stamps[path]:
                    return False
                _copy(self._spare / path, self._folder / path, stamp)
                self._expected[path] = _stamp((self._folder / path).lstat())[: len(stamp)]
        except OSError:
            return False
        time.sleep(_TICK_SECONDS)
        return True


def needs_setup(why: str) -> EnforcerError:
    return EnforcerError(
        f"Cannot replay without a set-up command: {why}.",
        "A person sets `setup` under [verify] in enforcer.toml, to a command that installs and builds the project "
        """in a clean copy. An agent asks for it: `enforcer ask verify.setup --reason "..." --propose '"COMMAND"'`.""",
    )


class CleanCopy:
    """Every variant uses the same path in turn, so a check cannot tell them apart by where it is."""

    def __init__(self, scratch: Path, snapshot: Snapshot, settings: VerifySettings, is_reused: bool) -> None:
        self._scratch, self._snapshot, self._settings, self._is_reused = (
            scratch,
            snapshot,
            settings,
            is_reused,
        )
        self._area = scratch / "run"
        self._kept: KeptFolder | None = None
        self._built_from: tuple[Overlay, str | None] = {}, None
        self._failure: RunResult | None = None
        # What set-up added to the copy of head.
        self._made: list[str] = []
        self._borrowed = [] if settings.setup else dependencies.installed(snapshot)
        # Each Python that runs here notes its library folders in this file.
        self._libraries = scratch / "libraries"
        self._libraries.touch()
        self.repository = Repository(self._area / "replay", self._area / "replay" / ".git")
        self._temporary = self._short(self._area / "tmp")
        self.env = self._environment()

    def _short(self, usual: Path) -> Path:
        """That folder or, where its path is long, one that lasts as long as this copy."""
        if len(bytes(usual)) <= _LONGEST_TMPDIR or os.name == "nt" or not os.access(_SHORT_PARENT, os.W_OK):
            return usual
        stack = ExitStack()
        weakref.finalize(self, stack.close)
        return stack.enter_context(scratch_folder(_SHORT_PARENT, is_ignored=False))

    def _environment(self) -> dict[str, str]:
        env, original, copy = untrusted_environment(), self._snapshot.repository.root, self.repository.root
        for name in env.keys() & {*_IMPORT_PATHS, "PATH", "VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT"}:
            # A program that the copy lacks is still found where it was.
            moving = [original / place for place in (("",) if name in _IMPORT_PATHS else self._borrowed)]
            env[name] = os.pathsep.join(
                str(copy / Path(at).relative_to(original))
                if any(map(Path(at).is_relative_to, moving))
                else at
                for at in env[name].split(os.pathsep)
            )
        # What is installed in the copy comes first.
        env["PATH"] = os.pathsep.join(
            (*(str(copy / folder) for folder in _PROGRAMS), env.get("PATH", os.defpath))
        )
        env[REDIRECT_VARIABLE] = str(self._area / "python")
        env["PYTHONPATH"] = os.pathsep.join(filter(None, (env[REDIRECT_VARIABLE], env.get("PYTHONPATH"))))
        if any(posixpath.basename(place) in dependencies.ENVIRONMENTS for place in self._borrowed):
            env["UV_NO_SYNC"] = "1"  # `uv run` would install the project again, from the network.
        env |= dict.fromkeys(env.keys() & {"GITHUB_WORKSPACE"} | {"PWD"}, str(copy))
        return env | dict.fromkeys(("TMPDIR", "TMP", "TEMP"), str(self._temporary))

    def prepare(
        self, laid: Overlay, built_from: Overlay = _NO_FILES, commit: str | None = None
    ) -> RunResult | None:
        """Makes it head with `built_from` laid over it before set-up, and `laid` after.

        Returns the set-up command's failure, if it has one. `commit` is checked out in place of head's.
        """
        if built_from and not self._settings.setup and self.has_built(built_from):
            held = [path for path in sorted(built_from) if self.has_built([path])]
            raise needs_setup(
                f"what is installed already holds the work in {listed(held, 3)}, "
                "so a check cannot be tried without it"
            )
        if not self._temporary.is_relative_to(self._area):
            discard([*self._temporary.iterdir()], self._temporary.parent)
        if self._built_from != (built_from, commit) or not (self._kept and self._kept.restore()):
            self._built_from = built_from, commit
            self._build(self._snapshot.with_entries(built_from), commit)
        if laid:
            write_files(self._snapshot.with_entries(laid), sorted(laid), self.repository.root)
        return self._failure

    def has_built(self, paths: Iterable[str]) -> bool:
        """Whether set-up may have made something from these files, which laying others over them would leave.

        Installing dependencies builds nothing, unless it installs a copy of the project among them.
        """
        paths = list(paths)
        if self._settings.setup and not all(map(_DEPENDENCIES.search, self._made)):
            return True
        if self._borrowed and paths and all(map(is_manifest, paths)):
            return True
        # A dependency's own `utils.py` differs from the project's, though its licence or empty `__init__.py` may not.
        code = {path: text for path in paths if language_of(path) and (text := self._snapshot.read(path))}
        contents = {(posixpath.basename(path), text) for path, text in code.items()}
        names = {name for name, _ in contents}
        files = [self.repository.root / path for path in self._made if posixpath.basename(path) in names]
        for library in set(self._libraries.read_bytes().splitlines()):
            for parts in (path.split("/") for path in code):
                files += (Path(os.fsdecode(library), *parts[start:]) for start in range(len(parts)))
        return any(
            file.is_file() and not file.is_symlink() and (file.name, file.read_bytes()) in contents
            for file in files
        )

    def ignored_files(self) -> Overlay:
        """What a check may have had in the working tree, and lacks here for want of a set-up."""
        if self._settings.setup:
            return {}
        files = {
            path: self._snapshot.repository.root / path for path in dependencies.ignored_files(self._snapshot)
        }
        return {path: Entry(FILE, file) for path, file in files.items()}

    def _build(self, snapshot: Snapshot, commit: str | None) -> None:
        spare = self._scratch / "spare"
        discard([self._area, spare], self._scratch)
        check_out(
            snapshot,
            commit or self._snapshot.commit or snapshot.repository.resolve("HEAD"),
            self.repository.root,
        )
        (self._area / "tmp").mkdir()
        self._redirect_python()
        if self._borrowed:
            self._made = self._borrow()
        self._failure = self._set_up()
        if self._settings.setup and self._built_from == ({}, None):
            self._made = decode_path(_git(self.repository.root, "ls-files", "-zom")).split("\0")[:-1]
        # Looking at every receipt before every check would take quadratic time.
        left_alone, unspared = f"replay/{EVIDENCE_FOLDER}", tuple(f"replay/{at}/" for at in self._borrowed)
        self._kept = KeptFolder(self._area, spare, left_alone, unspared) if self._is_reused else None

    def _redirect_python(self) -> None:
        places = (self._snapshot.repository.root.resolve(), self.repository.root, self._libraries)
        (self._area / "python").mkdir()
        script = f"{Path(redirect.__file__).read_text()}\ninstall{tuple(map(str, places))!a}\n"
        (self._area / "python" / "sitecustomize.py").write_text(script)

    def _borrow(self) -> list[str]:
        original, copy = self._snapshot.repository.root, self.repository.root
        # A package that the base lacks has no folder there.
        places = [place for place in self._borrowed if (copy / place).parent.is_dir()]
        try:
            return [path for place in places for path in dependencies.borrow(place, original, copy)]
        except OSError as error:
            raise needs_setup(f"{listed(places, 3)} could not be copied ({error})") from error

    def _set_up(self) -> RunResult | None:
        if not (command := self._settings.setup):
            return None
        finished = processes.run(
            command, cwd=self.repository.root, env=self.env, timeout=self._settings.timeout
        )
        if finished.ok:
            return None
        return RunResult(
            False, f"the set-up command {finished.ending}", cleaned(finished.output), judged=False
        )
