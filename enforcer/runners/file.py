"""The `file` runner: files exist, hold some text, or hold it nowhere."""

import time
from collections.abc import Iterable, Iterator

from enforcer.artifacts.text import text_of
from enforcer.core import processes
from enforcer.core.errors import EnforcerError
from enforcer.core.git.repository import is_oversized, read_file
from enforcer.core.globs import is_glob, path_matcher, tidy
from enforcer.core.text import counted, listed, quoted
from enforcer.runners.model import Observation, RunResult, Site, result_of
from enforcer.runners.spec import FileSpec, has_text


def run(checks: list[FileSpec], site: Site) -> RunResult:
    deadline = time.monotonic() + site.timeout
    try:
        return result_of([observation for check in checks for observation in _observe(check, site, deadline)])
    except TimeoutError:
        return RunResult(
            False, f"the search timed out after {site.timeout:g} s", judged=False, timed_out=True
        )


def _until(deadline: float, paths: Iterable[str]) -> Iterator[str]:
    for path in paths:
        if time.monotonic() > deadline:
            raise TimeoutError
        yield path


def _observe(check: FileSpec, site: Site, deadline: float) -> Iterator[Observation]:
    found = {pattern: _find(pattern, site, deadline) for pattern in check.path}
    for pattern, paths in found.items():
        # Text is absent from a mistyped glob too, so a pattern has to match something.
        if not paths:
            yield Observation(not check.exists, f"no file matches {pattern}")
        elif not (check.contains or check.absent):
            yield Observation(check.exists, f"{listed(paths)} exist{'s' if len(paths) == 1 else ''}")
    paths = sorted({path for paths in found.values() for path in paths})
    if not paths or not (check.contains or check.absent):
        return
    holders: dict[str, list[str]] = {needle: [] for needle in (*check.contains, *check.absent)}
    for path in _until(deadline, paths):
        text = _read(path, site)
        for needle, holding in holders.items():
            if has_text(text, needle, check.ignore_case):
                holding.append(path)
    searched = paths[0] if len(paths) == 1 else f"any of {counted(len(paths), 'file')}"
    for needles, wanted in ((check.contains, True), (check.absent, False)):
        for needle in needles:
            where = f"in {listed(holders[needle])}" if holders[needle] else f"not in {searched}"
            yield Observation(bool(holders[needle]) == wanted, f"{quoted(needle)} is {where}")


def _find(pattern: str, site: Site, deadline: float) -> list[str]:
    """A plain name may be a build product. Globs and folders see only what git does not ignore."""
    name = tidy(pattern)
    if not is_glob(name) and not _is_inside(name, site):
        raise EnforcerError(
            f"The check names {pattern}, which leads outside the repository.", "Name a file inside it."
        )
    if not is_glob(name) and (site.root / name).is_file():
        return [name]
    matches = path_matcher([name])
    paths = [
        path for path in _until(deadline, _listing(site)) if matches(path) and not site.is_bookkeeping(path)
    ]
    if not paths and not is_glob(name):
        paths = [file.relative_to(site.root).as_posix() for file in (site.root / name).rglob("*")]
    return sorted(path for path in paths if (site.root / path).is_file() and _is_inside(path, site))


def _is_inside(path: str, site: Site) -> bool:
    return (site.root / path).resolve().is_relative_to(site.root.resolve())


def _listing(site: Site) -> set[str]:
    # Not through `Repository`: in a hook, that would list the index being committed, not this tree's.
    arguments = ("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    listing = processes.run(arguments, cwd=site.root, env=site.env, limit=2**31, separate_errors=True)
    if not listing.ok:
        raise EnforcerError(
            f"`git ls-files` failed: {listing.errors.strip()}.", "Put that right and try again."
        )
    return set(listing.output.split("\0")[:-1])


def _read(path: str, site: Site) -> str:
    content = read_file(site.root / path)
    if is_oversized(content):
        raise EnforcerError(f"{path} is too large to search.", "Use a `run` check with grep for it.")
    return text_of(content)
