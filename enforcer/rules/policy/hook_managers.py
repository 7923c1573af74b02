"""Enforcer's entries in the configuration of pre-commit, prek and Lefthook."""

import posixpath
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from enforcer.core.documents.formats import parse
from enforcer.core.errors import DocumentError
from enforcer.core.git import Snapshot
from enforcer.core.paths import GIT_HOOKS, LEFTHOOK_CONFIGS, LEFTHOOK_SCRIPT, PRE_COMMIT_CONFIG, PREK_CONFIG
from enforcer.rules.policy.guards import (
    Guard,
    Trigger,
    items,
    read_data,
    read_text,
    settings_as_escapes,
    spelled,
    table,
)
from enforcer.rules.policy.scripts import script_guards

# What `.pre-commit-hooks.yaml` publishes. A test holds the two together.
PUBLISHED_HOOKS: dict[str, dict[str, Any]] = {
    "enforcer": {"entry": "enforcer git-hook pre-commit", "stages": ["pre-commit", "pre-merge-commit"]},
    "enforcer-push": {"entry": "enforcer git-hook pre-push", "stages": ["pre-push"]},
}
_OLD_STAGE_NAMES = {"commit": "pre-commit", "merge-commit": "pre-merge-commit", "push": "pre-push"}
_FILE_FILTERS = ("files", "exclude", "types", "types_or", "exclude_types")

_HARMLESS = ("runner", "use_stdin", "priority", "fail_text", "interactive")


def framework_guards(snapshot: Snapshot) -> Iterator[Guard]:
    """In pre-commit's file, which prek reads too unless it has its own."""
    yield from _guards_in(snapshot, PREK_CONFIG)
    for guard in _guards_in(snapshot, PRE_COMMIT_CONFIG):
        yield guard.within([f"prek reads only {PREK_CONFIG}"] if PREK_CONFIG in snapshot else [])


def framework_config(path: str, text: str) -> dict[Any, Any]:
    """Raises `DocumentError`."""
    if path != PREK_CONFIG:
        return table(parse(path, text).data)
    # prek reads TOML 1.1, with its inline tables of several lines. tomllib does not.
    import tomlkit

    try:
        return tomlkit.parse(text).unwrap()
    except (tomlkit.exceptions.TOMLKitError, RecursionError) as error:
        problem = str(error).partition(" at line ")[0]
        raise DocumentError(problem, getattr(error, "line", 1), getattr(error, "col", 0) + 1) from error


def _guards_in(snapshot: Snapshot, path: str) -> Iterator[Guard]:
    text = read_text(snapshot, path)
    try:
        config = framework_config(path, text) if "enforcer" in text else {}
    except DocumentError:
        return
    for repo in map(table, items(config.get("repos"))):
        source = spelled(repo.get("repo")).rstrip("/").removesuffix(".git")
        for hook in map(table, items(repo.get("hooks"))):
            published = PUBLISHED_HOOKS.get(spelled(hook.get("id"))) if source != "local" else None
            if published:
                hook = {"always_run": True, "pass_filenames": False, **published, **hook}
            for guard in _hook_guards(path, hook, config):
                yield replace(guard, source=None if source == "local" else source)


def _hook_guards(path: str, hook: dict[str, Any], config: dict[str, Any]) -> Iterator[Guard]:
    command = " ".join(map(spelled, [hook.get("entry", ""), *items(hook.get("args"))]))
    escapes = settings_as_escapes(hook, "additional_dependencies", "env")
    if hook.get("language", "python") not in ("python", "system", "unsupported"):
        escapes |= settings_as_escapes(hook, "language")
    if spelled(hook.get("always_run")).lower() not in ("true", "yes", "on"):
        escapes |= {"always_run is off", *settings_as_escapes(hook, *_FILE_FILTERS)}
        escapes |= settings_as_escapes(config, "files", "exclude")
    installed = stage_names(config.get("default_install_hook_types", ["pre-commit"]))
    for stage in stage_names(hook.get("stages") or config.get("default_stages", list(GIT_HOOKS))):
        unused = [] if stage in installed else [f"default_install_hook_types lacks {stage}"]
        if stage in GIT_HOOKS:
            for guard in script_guards(path, command, Trigger("pre-commit", stage)):
                yield guard.within([*escapes, *unused])


def stage_names(names: object) -> list[str]:
    return [_OLD_STAGE_NAMES.get(name, name) for name in map(spelled, items(names))]


def lefthook_config(snapshot: Snapshot) -> str | None:
    return next((path for path in LEFTHOOK_CONFIGS if path in snapshot), None)


def script_path(config: dict[str, Any], hook: str) -> str:
    return posixpath.normpath(f"{config.get('source_dir') or '.lefthook'}/{hook}/{LEFTHOOK_SCRIPT}")


def lefthook_guards(snapshot: Snapshot) -> Iterator[Guard]:
    if (path := lefthook_config(snapshot)) is None:
        return
    config = table(read_data(snapshot, path))
    for hook in GIT_HOOKS:
        settings = table(config.get(hook))
        if not (entry := table(table(settings.get("scripts")).get(LEFTHOOK_SCRIPT))):
            continue
        escapes = settings_as_escapes(settings, "skip", "only", "exclude_tags")
        escapes |= settings_as_escapes(entry, *(name for name in entry if name not in _HARMLESS))
        if entry.get("runner") not in ("sh", "bash"):
            escapes.add(f"runner: {entry.get('runner')}")
        if hook == "pre-push" and entry.get("use_stdin") is not True:
            escapes.add("use_stdin is off")
        script = script_path(config, hook)
        for guard in script_guards(script, read_text(snapshot, script), Trigger("lefthook", hook)):
            # The finding belongs to the file that holds the way out.
            yield replace(guard, path=script if guard.escapes else path).within(escapes)
