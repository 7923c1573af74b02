"""The working tree that a suite runs in: where its files are, and keeping it as it was."""

import os
import posixpath
import shutil
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from enforcer.artifacts.results import ReportedTest
from enforcer.core.git import Repository
from enforcer.source.compiled import Builds
from enforcer.source.languages import hint_of, may_hold_tests

_CACHES = ("__pycache__", ".pytest_cache")


class ProjectTree:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self.root = Path(os.path.realpath(repository.root))
        self._places: dict[tuple[str, Path], str] = {}
        self.builds = Builds(lambda: self.with_stem("tsconfig"), self.text)

    @cached_property
    def files(self) -> frozenset[str]:
        """Tracked or not, but not ignored."""
        listing = self._repository.run("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        return frozenset(os.fsdecode(listing).split("\0")[:-1])

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in sorted(self.files):
            found[posixpath.basename(path).partition(".")[0]].append(path)
        return found

    def with_stem(self, stem: str) -> list[str]:
        """The files whose names, up to the first dot, are `stem`."""
        return self._by_stem.get(stem, [])

    def place(self, path: str | Path, folder: Path) -> str:
        """Makes a runner's path, absolute or relative to `folder`, relative to the root."""
        key = (str(path), folder)
        if key not in self._places:
            full = Path(os.path.normpath(folder / path))
            if not full.is_relative_to(self.root):
                full = Path(os.path.realpath(full))
            self._places[key] = (
                full.relative_to(self.root) if full.is_relative_to(self.root) else full
            ).as_posix()
        return self._places[key]

    def at_its_source(self, test: ReportedTest) -> ReportedTest:
        """A compiled test's result is that of the file it was written in. A leftover keeps its own path."""
        if not (test.path and self.builds.is_output(test.path)):
            return test
        namesakes = self.with_stem(posixpath.basename(test.path).partition(".")[0])
        source = self.builds.source_of(test.path, namesakes, lambda other: (self.root / other).exists())
        is_a_test_too = test.path in self.files and not self.builds.is_a_copy(test.path)
        origin = (test.path, *test.name) if is_a_test_too else ()
        return replace(test, path=source, origin=origin) if source else test

    @cached_property
    def test_folders(self) -> set[Path]:
        """The folders below the root that have tests anywhere in them."""
        code = (path for path in self.files if not path.endswith((".xml", ".trx", ".json")))
        inner = {Path(path).parent for path in code if may_hold_tests(path) or hint_of(path) == "sure"}
        return {self.root / folder for each in inner for folder in (each, *each.parents)} - {self.root}

    def text(self, path: str) -> str:
        try:
            return (self.root / path).read_text("utf-8-sig", errors="replace")
        except OSError:
            return ""

    @contextmanager
    def fresh_bytecode(self) -> Iterator[None]:
        """Python sees the source as it now is, and leaves no new cache in the project.

        Turning bytecode off or moving it would have every run compile the installed libraries again.
        """
        folders = {""}
        for path in self.files:
            while (
                path.endswith((".py", "/"))
                and (path := path.rstrip("/").rpartition("/")[0] + "/") not in folders
            ):
                folders.add(path)
        caches = [self.root / folder.lstrip("/") / name for folder in folders for name in _CACHES]
        new = [cache for cache in caches if not os.path.lexists(cache)]
        # Python rewrites these too, and they are the user's.
        listing = self._repository.run("ls-files", "-z", "--", *(f":(glob)**/{name}/**" for name in _CACHES))
        tracked = (self.root / path for path in os.fsdecode(listing).split("\0")[:-1])
        kept = {file: file.read_bytes() for file in tracked if file.is_file()}
        for cache in set(caches).difference(new):
            _drop_outdated(cache)
        try:
            yield
        finally:
            for cache in new:
                shutil.rmtree(cache, ignore_errors=True)
            for file, content in kept.items():
                file.write_bytes(content)


def _drop_outdated(cache: Path) -> None:
    """Python compares whole seconds and sizes, so it misses a quick edit that keeps the length."""
    for compiled in cache.glob("*.pyc"):
        source = cache.parent / f"{compiled.name.partition('.')[0]}.py"
        with suppress(OSError):
            if max(source.stat().st_mtime_ns, source.stat().st_ctime_ns) >= compiled.stat().st_mtime_ns:
                compiled.unlink()
