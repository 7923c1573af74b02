"""The names of the dependencies that a manifest declares. Versions are left out."""

import json
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from enforcer.core.documents.encoding import decode
from enforcer.core.errors import DocumentError
from enforcer.core.globs import matcher
from enforcer.core.patterns import regex

_SECTION = regex(r"(?i).*dependencies|dependency-groups|requires?(-dev)?|(dev-)?packages")


def _requirement(line: str) -> str:
    """A Python requirement's name, spelled as pip compares it. A URL or an option stands whole."""
    named = re.match(r"([A-Za-z0-9][\w.-]*)\s*($|[\[<>=!~;@(\\])", line)
    return re.sub(r"[-_.]+", "-", named[1]).lower() if named else line


def _requirements(text: str) -> Iterator[str]:
    lines = (re.sub(r"(^|\s)#.*", "", line).strip() for line in text.splitlines())
    return (_requirement(line) for line in lines if line and not line.startswith("--hash"))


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


def _found(pattern: str) -> Callable[[str], Iterable[str]]:
    return lambda text: re.findall(pattern, text)


def _unreadable(text: str) -> Iterable[str]:
    raise ValueError("Enforcer does not read this kind of manifest")


_READERS: tuple[tuple[tuple[str, ...], Callable[[str], Iterable[str]]], ...] = (
    (("package.json", "composer.json"), lambda text: _walk(json.loads(text))),
    (("pyproject.toml", "Cargo.toml", "Pipfile"), lambda text: _walk(tomllib.loads(text))),
    (("*requirements*.txt", "*requirements*.in"), _requirements),
    (("go.mod",), _found(r"(?m)^[ \t]*(?:require[ \t]+)?(\S+)[ \t]+v\d")),
    (("Gemfile",), _found(r"""(?m)^[ \t]*gem[ (]+["']([^"']+)""")),
    (("*.gemspec",), _found(r"""dependency[ (]+["']([^"']+)""")),
    (("pom.xml",), _found(r"<artifactId>\s*([^<\s]+)")),
    (("build.gradle", "build.gradle.kts"), _found(r"""(?:(?<=["'])[\w.-]+:[\w.-]+|\blibs\.[\w.]+)""")),
    (("*.csproj", "*.fsproj", "Directory.*.props"), _found(r'<Package\w+\s[^>]*?Include="([^"]+)"')),
    # Not knowing is not the same as none.
    (("setup.py", "setup.cfg", "environment.yml", "pubspec.yaml", "mix.exs", "Package.swift"), _unreadable),
    (("deno.json", "Podfile", "build.sbt", "vcpkg.json", "conanfile.*"), _unreadable),
)


def _reader(path: str) -> Callable[[str], Iterable[str]] | None:
    folder, _, name = path.rpartition("/")
    if folder.endswith("requirements"):
        name = f"requirements-{name}"
    return next((read for names, read in _READERS if matcher(names)(name)), None)


def is_manifest(path: str) -> bool:
    return _reader(path) is not None


def dependencies_in(path: str, content: bytes | None) -> set[str]:
    read = _reader(path)
    if content is None or read is None:
        return set()
    try:
        return set(read(decode(content).text))
    except (ValueError, RecursionError) as error:
        raise DocumentError(str(error)) from error
