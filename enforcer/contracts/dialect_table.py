"""Every dialect, one record each. Agent hooks load this on every edit, so it imports no reader."""

from typing import Literal, NamedTuple

DATA_SUFFIX = r"\.(?:json|ya?ml)"


class Dialect(NamedTuple):
    # The module in `dialects/` that has its `read(path, source, dialect, entries, known)`.
    reader: str
    syntax: Literal["data", "markdown", "loop"]
    # A regular expression for the end of its files' paths, and plain strings of which each such path has one.
    file_names: str | None = None
    needles: tuple[str, ...] = ()
    # A file under any other name is read as this dialect if it has one of these endings.
    suffixes: tuple[str, ...] = ()
    # The names of other files that change what one of its files says, from its folder or any above.
    companions: tuple[str, ...] = ()
    is_isc: bool = False
    # Its entries are called tasks, so "all tasks are done" is a claim about the whole list.
    has_tasks: bool = False
    # The field that a status is written to, where no entry has one yet.
    status_field: str = "passes"
    # Of a spec tool: the end of the paths of its requirements. Its module has
    # `read(path, source, nodes, known)` instead, and `plan(contract, files, path)`.
    # The group is the feature's own name, which may hold any word: `003-email-templates` is no template.
    feature_files: str | None = None


def _spec_tool(reader: str, feature_files: str) -> Dialect:
    return Dialect(f"specs.{reader}", "markdown", has_tasks=True, feature_files=feature_files)


# Where two dialects claim a name, the first has it.
DIALECTS = {
    "task-master": Dialect(
        "task_master",
        "data",
        r"\.taskmaster/tasks/tasks\.json",
        ("tasks.json",),
        has_tasks=True,
        status_field="status",
    ),
    "isc": Dialect(
        "feature_list",
        "data",
        rf"(?:[^/]*\.)?isc{DATA_SUFFIX}|isc/[^/]*{DATA_SUFFIX}",
        ("isc",),
        is_isc=True,
        status_field="status",
    ),
    "ralph": Dialect("feature_list", "data", rf"prd[^/]*{DATA_SUFFIX}", ("prd",)),
    "feature-list": Dialect(
        "feature_list",
        "data",
        rf"(?:[^/]{{0,255}}feature[^/]{{0,255}}list[^/]{{0,255}}|features|tests){DATA_SUFFIX}",
        ("feature", "tests."),
        suffixes=(".json", ".yaml", ".yml"),
    ),
    "isc-markdown": Dialect(
        "isc_markdown",
        "markdown",
        r"(?:is[ac]|prd[^/]*|[^/]*\.isc)\.md",
        ("isc", "isa.md", "prd"),
        suffixes=(".md",),
        is_isc=True,
    ),
    "openspec": _spec_tool("openspec", r"openspec/((?:changes/(?!archive/)[^/]+/)?specs/.+)/spec\.md"),
    "kiro": _spec_tool("kiro", r"\.kiro/specs/(?:[^/]+/){0,3}([^/]+)/(?:requirements|bugfix)\.md"),
    "gsd": _spec_tool("gsd", r"\.planning/((?:workstreams/[^/]+/)?)REQUIREMENTS\.md"),
    "spec-kit": _spec_tool("spec_kit", r"specs/(?:[^/]+/){0,2}([^/]+)/spec\.md"),
    "bmad": _spec_tool(
        "bmad",
        r"(?:implementation-artifacts|docs/stories|sprint-artifacts|_bmad-output/(?:[^/]+/){0,3}stories)/(?:[^/]+/)?"
        r"((?i:\d+[a-z]?[.-]\d|spec-|tech-spec-(?!epic)|story[-_.]|e(?:pic)?-?\d+[._-]s(?:tory)?-?\d)[^/]*)\.md",
    ),
    "checklist": Dialect("checklist", "markdown", has_tasks=True),
    "loop": Dialect("loop", "loop", r"[^/]+\.loop", (".loop",), companions=("loop.config", ".looprc")),
}
