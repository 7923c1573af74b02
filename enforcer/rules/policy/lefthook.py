"""Enforcer's scripts in Lefthook's configuration."""

import posixpath
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from enforcer.core.git import Snapshot
from enforcer.core.paths import GIT_HOOKS, LEFTHOOK_CONFIGS, LEFTHOOK_SCRIPT
from enforcer.rules.policy.documents import read_data, read_text, settings_as_escapes, table
from enforcer.rules.policy.guards import Guard
from enforcer.rules.policy.scripts import script_guards

_HARMLESS = ("runner", "use_stdin", "priority", "fail_text", "interactive")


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
        for guard in script_guards(script, read_text(snapshot, script), f" through Lefthook at {hook}"):
            # The finding belongs to the file that holds the way out.
            yield replace(guard, path=script if guard.escapes else path).within(escapes)
