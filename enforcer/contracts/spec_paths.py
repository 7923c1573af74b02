"""Where the spec tools keep their files. Agent hooks load this on every edit, so it imports little."""

import posixpath
from typing import NamedTuple

from enforcer.contracts.features import Files
from enforcer.core.patterns import regex

_OPENSPEC = regex(
    r"(?P<root>(?:.*/)?openspec/)(?:(?P<change>changes/(?P<archive>archive/)?(?P<name>[^/]+))/)?"
    r"specs/(?P<capability>.+)/spec\.md"
)
_OPENSPEC_TASKS = regex(r"((?:.*/)?openspec/changes/[^/]+)/tasks\.md")
_GSD_PLAN = regex(r"((?:.*/)?\.planning(?:/workstreams/[^/]+)?)/(?:ROADMAP|phases/[^/]+/[^/]*(?:PLAN|SUMMARY)[^/]*)\.md")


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


def is_plan(path: str) -> bool:
    return (path.endswith("/tasks.md") and "spec" in path) or (".planning/" in path and bool(_GSD_PLAN.fullmatch(path)))


def planned_by(path: str, files: Files) -> list[str]:
    """The files of requirements that this file would be the plan of, if they exist."""
    if not is_plan(path):
        return []
    if project := _GSD_PLAN.fullmatch(path):
        return [f"{project[1]}/REQUIREMENTS.md"]
    if change := _OPENSPEC_TASKS.fullmatch(path):
        return files.under(f"{change[1]}/specs/")
    return [f"{posixpath.dirname(path)}/{name}.md" for name in ("spec", "requirements", "bugfix")]
