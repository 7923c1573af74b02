"""Which files matter to a check, by name. Agent hooks load this on every edit, so it imports little."""

import posixpath
import re
from collections.abc import Collection
from pathlib import PurePath
from typing import NamedTuple, Protocol

from enforcer.contracts.dialect_table import DATA_SUFFIX, DIALECTS
from enforcer.contracts.features import Files
from enforcer.core.paths import EVIDENCE_FOLDER, OWN_FOLDER, may_be_policy
from enforcer.core.patterns import regex

_OPENSPEC = regex(
    r"(?P<root>(?:.*/)?openspec/)(?:(?P<change>changes/(?P<archive>archive/)?(?P<name>[^/]+))/)?"
    r"specs/(?P<capability>.+)/spec\.md"
)
_OPENSPEC_TASKS = regex(r"((?:.*/)?openspec/changes/[^/]+)/tasks\.md")
_ARCHIVED_CHANGE = regex(r"/changes/archive/(?:\d{4}-\d\d-\d\d-)?")
_GSD_PLAN = regex(
    r"((?:.*/)?\.planning(?:/workstreams/[^/]+)?)/(?:ROADMAP|phases/[^/]+/[^/]*(?:PLAN|SUMMARY)[^/]*)\.md"
)

# Searching a large tree for these needs no loop in Python.
NEEDLES = tuple(dict.fromkeys(needle for dialect in DIALECTS.values() for needle in dialect.needles))
FEATURE_NEEDLES = ("/spec.md", "/requirements.md", "/bugfix.md", "-artifacts/", "/stories/")
_FEATURES = {
    name: regex(f"(?:^|/){dialect.feature_files}$")
    for name, dialect in DIALECTS.items()
    if dialect.feature_files
}
_COMPANIONS = {name for dialect in DIALECTS.values() for name in dialect.companions}
_NAMED = {name: dialect.file_names for name, dialect in DIALECTS.items() if dialect.file_names}
_NAMES = regex("(?:^|/)(?:{})$".format("|".join(f"({names})" for names in _NAMED.values())), re.IGNORECASE)
# Other tools use these names too, so a file that never held criteria gets the benefit of the doubt.
_SHARED_NAMES = regex(
    rf"(?:^|/)(?:(?:features|tests|prd[^/]+){DATA_SUFFIX}|prd\.ya?ml|isc/[^/]*|[^/]*\.md)$", re.IGNORECASE
)
_LEFT_OUT = regex(
    r"""(?:^|/)(?:
        [._]*(?:archives?|archived|backups?|templates?|vendor|vendored|third[_-]?party|fixtures?|snapshots)_*
      | [^/]*[_.-](?:archives?|templates?|fixtures?) | examples? | samples
      | test[_-]?data | node_modules | site-packages | \.?venv
    )/""",
    re.IGNORECASE | re.VERBOSE,
)
_ARCHIVED = regex(r"(?i)(?:^|/)(?:[._]*(?:archives?|archived)_*|\.planning/milestones)/")
_LEFT_OUT_FILE = regex(
    r"[._-](?:schema|template|example|sample"
    r"|(?:archived?|backup|bak|old|orig)(?:[._-]?\d[\dTZ._-]{0,30})?)\.\w+$",
    re.IGNORECASE,
)


def may_matter(path: str) -> bool:
    """Whether a change to this file could alter a verdict, going by its name alone."""
    is_list = (dialect_by_name(path) is not None and not is_left_out(path)) or is_of_a_feature(path)
    return is_list or _is_companion(path) or may_be_policy(path) or path.lower().startswith(OWN_FOLDER)


def may_be_contract(path: str) -> bool:
    return (path.lower().endswith(".md") or dialect_by_name(path) is not None) and not is_left_out(path)


def dialect_by_name(path: str) -> str | None:
    # Each of thousands of receipts has its list's name in its path.
    match = None if path.startswith(EVIDENCE_FOLDER) else _NAMES.search(path)
    return list(_NAMED)[match.lastindex - 1] if match and match.lastindex else None


def dialect_anywhere(path: str) -> str | None:
    """The dialect that a file would have if it were not in an archive or under another name."""
    by_suffix = (name for name, dialect in DIALECTS.items() if path.lower().endswith(dialect.suffixes))
    return dialect_by_name(path) or next(by_suffix, None)


def is_left_out(path: str) -> bool:
    """Whether the path is in an archive, a template, an example, vendored code or test fixtures."""
    return bool(_LEFT_OUT.search(path) or _LEFT_OUT_FILE.search(path)) or path.startswith(OWN_FOLDER)


def is_archived(path: str) -> bool:
    return bool(_ARCHIVED.search(path))


def is_shared_name(path: str) -> bool:
    return bool(_SHARED_NAMES.search(path))


def mentions_isc(content: bytes) -> bool:
    """In any encoding: UTF-16 and UTF-32 only put zero bytes between these letters."""
    return b"ISC-" in content.replace(b"\0", b"")


def _is_companion(path: str) -> bool:
    return path.rpartition("/")[2].lower() in _COMPANIONS


def companion_paths(path: str, dialect: str) -> list[str]:
    """Every place where a file could change what this contract says, nearest first."""
    names = DIALECTS[dialect].companions
    return [(folder / name).as_posix() for folder in PurePath(path).parents for name in names]


def is_of_a_feature(path: str) -> bool:
    return spec_tool(path) is not None or is_plan(path)


def spec_tool(path: str) -> str | None:
    """The tool that keeps a feature's requirements at this path."""
    if path.endswith(".md") and any(needle in path.lower() for needle in FEATURE_NEEDLES):
        for name, files in _FEATURES.items():
            if match := files.search(path):
                return None if is_left_out(f"{path[: match.start(1)]}x{path[match.end(1) :]}") else name
    return None


class _Paths(Protocol):
    def __contains__(self, path: str, /) -> bool: ...


class OpenSpecPlace(NamedTuple):
    root: str  # ends in `openspec/`
    # The change's folder. None for a standing spec.
    change: str | None
    capability: str
    is_archived: bool

    @property
    def standing_spec(self) -> str:
        return f"{self.root}specs/{self.capability}/spec.md"


def openspec_place(path: str) -> OpenSpecPlace | None:
    match = _OPENSPEC.fullmatch(path)
    if match is None:
        return None
    change = match["change"] and match["root"] + match["change"]
    return OpenSpecPlace(match["root"], change, match["capability"], bool(match["archive"]))


def before_archiving(path: str) -> str:
    return _ARCHIVED_CHANGE.sub("/changes/", path)


def arrived_archived(touched: Collection[str], before: _Paths, after: _Paths) -> set[str]:
    """The deltas of changes that were proposed, built and archived between two commits. Their ticks are claims too."""
    places = {path: place for path in touched if (place := openspec_place(path)) and place.change}
    new = {
        path for path, place in places.items() if place.is_archived and path in after and path not in before
    }
    gone = {path for path in places if path not in after}
    # One that went under another name may be what arrived.
    moved = {places[path].standing_spec for path in gone - set(map(before_archiving, new))}
    return {
        path for path in new if before_archiving(path) not in gone and places[path].standing_spec not in moved
    }


def is_plan(path: str) -> bool:
    return path.endswith("/tasks.md") or (".planning/" in path and bool(_GSD_PLAN.fullmatch(path)))


def planned_by(path: str, files: Files) -> list[str]:
    """The files of requirements that this file would be the plan of, if they exist."""
    if not is_plan(path):
        return []
    if project := _GSD_PLAN.fullmatch(path):
        return [f"{project[1]}/REQUIREMENTS.md"]
    if change := _OPENSPEC_TASKS.fullmatch(path):
        return files.under(f"{change[1]}/specs/")
    return [f"{posixpath.dirname(path)}/{name}.md" for name in ("spec", "requirements", "bugfix")]


def related_to(path: str, files: Files) -> list[str]:
    """The other files of requirements that can account for a change to this one."""
    if place := openspec_place(path):
        changes = () if place.change else files.under(f"{place.root}changes/")
        deltas = (other for other in changes if other.endswith(f"/specs/{place.capability}/spec.md"))
        return [place.standing_spec, *(other for other in deltas if "/changes/archive/" not in other)]
    folders = (f"{posixpath.dirname(path)}/{name}/" for name in ("milestones", "archive"))
    return [other for folder in folders for other in files.under(folder) if "REQUIREMENTS" in other]
