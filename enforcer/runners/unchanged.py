"""The `unchanged` runner, for anti-criteria: which files and dependencies the work left alone."""

import json
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from enforcer.artifacts.results import Flaw
from enforcer.artifacts.text import xml_of
from enforcer.artifacts.xml_reports import tag_of
from enforcer.core.documents.encoding import decode
from enforcer.core.errors import DocumentError
from enforcer.core.git.snapshot import Sides
from enforcer.core.globs import is_glob, matcher, path_matcher
from enforcer.core.patterns import regex
from enforcer.core.text import counted, listed
from enforcer.runners.model import Observation, RunResult, Site, result_of, set_apart
from enforcer.runners.spec import UnchangedSpec

# From a manifest's content to the names of its dependencies, without their versions.
_Reader = Callable[[bytes], Iterable[str]]
_SECTION = regex(r"(?i).*dependencies|dependency-groups|requires?(-dev)?|(dev-)?packages")


def run(spec: UnchangedSpec, site: Site) -> RunResult:
    sides = site.change()
    changed = sorted(path for path in sides.changed if not site.is_bookkeeping(path))
    observations = []
    for pattern in spec.paths:
        matches = path_matcher([pattern])
        if touched := list(filter(matches, changed if is_glob(pattern) else sorted(sides.changed))):
            observations.append(Observation(False, f"{listed(touched)} changed"))
        elif any(map(matches, sides.head.under())):
            observations.append(Observation(True, f"{pattern} is unchanged"))
        else:
            observations.append(Observation(False, f"no file matches {pattern}"))
    if spec.only is not None:
        allowed, names = path_matcher(spec.only), listed(spec.only) or "the contract"
        strays = [path for path in changed if not allowed(path)]
        observations.append(Observation(not strays, f"{listed(strays) or 'nothing'} changed outside {names}"))
    if spec.dependencies:
        observations += list(_new_dependencies(sides, changed)) or [Observation(True, "no dependency is new")]
    since = sides.base.commit[:12] if sides.base.commit else "the empty tree"
    log = f"{counted(len(changed), 'file')} changed since {since}\n" + set_apart("\n".join(changed[:1000]))
    return result_of(observations, log)


def _new_dependencies(sides: Sides, changed: list[str]) -> Iterator[Observation]:
    manifests = list(filter(is_manifest, changed))
    # A dependency that moves from one manifest to another is not new.
    known: set[str] = set()
    now: dict[str, set[str]] = {}
    for path in manifests:
        try:
            known |= dependencies_in(path, sides.base.read(path))
            now[path] = dependencies_in(path, sides.head.read(path))
        except DocumentError as error:
            yield Observation(False, f"{path} changed, and its dependencies cannot be read: {error.problem}")
    for path, names in now.items():
        if added := sorted(names - known):
            yield Observation(False, f"{path} newly depends on {listed(added)}")


def dependencies_in(path: str, content: bytes | None) -> set[str]:
    read = _reader(path)
    if content is None or read is None:
        return set()
    try:
        return set(read(content))
    except Flaw as flaw:
        raise DocumentError(f"it {flaw}") from flaw
    except (ValueError, RecursionError) as error:
        raise DocumentError(str(error)) from error


def is_manifest(path: str) -> bool:
    return _reader(path) is not None


def _reader(path: str) -> _Reader | None:
    folder, _, name = path.rpartition("/")
    if folder.endswith("requirements"):
        name = f"requirements-{name}"
    return next((read for names, read in _READERS if matcher(names)(name)), None)


def _requirement(line: str) -> str:
    """A Python requirement's name, spelled as pip compares it. A URL or an option stands whole."""
    try:
        return canonicalize_name(Requirement(line).name)
    except InvalidRequirement:
        return line


def _requirements(content: bytes) -> Iterator[str]:
    # Comments, hashes and the backslash that continues a line are pip's, and no part of a requirement.
    lines = (
        re.sub(r"(^|\s)(#|--hash).*|\\$", "", line.rstrip()).strip()
        for line in decode(content).text.splitlines()
    )
    return (_requirement(line) for line in lines if line)


def _declared(section: Any, groups: bool) -> Iterator[str]:
    if isinstance(section, list):
        yield from (_requirement(item) for item in section if isinstance(item, str))
    elif isinstance(section, dict):
        for name, value in section.items():
            yield from _declared(value, groups=False) if groups else [str(name).lower()]


def _walk(data: Any, parent: str = "") -> Iterator[str]:
    for key, value in data.items() if isinstance(data, dict) else ():
        # Only a Pipfile's top-level `packages` are dependencies; elsewhere they are the project's own.
        if _SECTION.fullmatch(key) and not (parent and key == "packages"):
            yield from _declared(value, groups=key in ("optional-dependencies", "dependency-groups"))
        else:
            yield from _walk(value, key)


def _found(pattern: str) -> _Reader:
    return lambda content: re.findall(pattern, decode(content).text)


def _maven(content: bytes) -> Iterator[str]:
    return ((element.text or "").strip() for element in xml_of(content).iterfind(".//{*}artifactId"))


def _nuget(content: bytes) -> Iterator[str]:
    for element in xml_of(content).iter():
        if tag_of(element).startswith("Package") and "Include" in element.attrib:
            yield element.attrib["Include"]


def _unreadable(content: bytes) -> Iterable[str]:
    raise ValueError("Enforcer does not read this kind of manifest")


_READERS: tuple[tuple[tuple[str, ...], _Reader], ...] = (
    (("package.json", "composer.json"), lambda content: _walk(json.loads(decode(content).text))),
    (("pyproject.toml", "Cargo.toml", "Pipfile"), lambda content: _walk(tomllib.loads(decode(content).text))),
    (("*requirements*.txt", "*requirements*.in"), _requirements),
    (("go.mod",), _found(r"(?m)^[ \t]*(?:require[ \t]+)?(\S+)[ \t]+v\d")),
    (("Gemfile",), _found(r"""(?m)^[ \t]*gem[ (]+["']([^"']+)""")),
    (("*.gemspec",), _found(r"""dependency[ (]+["']([^"']+)""")),
    (("pom.xml",), _maven),
    (("build.gradle", "build.gradle.kts"), _found(r"""(?:(?<=["'])[\w.-]+:[\w.-]+|\blibs\.[\w.]+)""")),
    (("*.csproj", "*.fsproj", "Directory.*.props"), _nuget),
    # Not knowing is not the same as none.
    (("setup.py", "setup.cfg", "environment.yml", "pubspec.yaml", "mix.exs", "Package.swift"), _unreadable),
    (("deno.json", "Podfile", "build.sbt", "vcpkg.json", "conanfile.*"), _unreadable),
)
