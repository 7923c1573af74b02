"""Where the spec tools keep their files. Agent hooks load this on every edit, so it imports little."""

import posixpath
from collections.abc import Collection
from typing import NamedTuple, Protocol

from enforcer.contracts.features import Files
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
    return (path.endswith("/tasks.md") and "spec" in path) or (
        ".planning/" in path and bool(_GSD_PLAN.fullmatch(path))
    )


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
    archives = files.under(f"{posixpath.dirname(path)}/milestones/")
    return [other for other in archives if other.endswith("REQUIREMENTS.md")]
