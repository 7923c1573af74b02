"""Enforcer's hooks in the settings of coding agents."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from enforcer.core.agents import AGENTS
from enforcer.core.git import Snapshot
from enforcer.rules.policy.documents import items, read_data, read_text, settings_as_escapes, spelled, table
from enforcer.rules.policy.guards import Guard
from enforcer.rules.policy.scripts import STEERING, script_guards

# An agent goes ahead when a hook times out, so a tiny limit is an off switch.
_SHORTEST_TIMEOUT = 10
_HANDLER_SWITCHES = ("if", "async", "asyncRewake", "once", "args", "shell", "env", "disabled")


def agent_guards(snapshot: Snapshot) -> Iterator[Guard]:
    for agent in AGENTS:
        paths = AGENTS[agent].settings
        files = {path: table(read_data(snapshot, path)) for path in paths}
        switches = {switch for path, data in files.items() for switch in _off_switches(path, data)}
        if AGENTS[agent].needs_strict_json and not _is_strict_json(read_text(snapshot, paths[0])):
            switches.add(f"{paths[0]} is not strict JSON, so {agent} ignores it")
        for path, data in files.items():
            for event, groups in table(data.get("hooks")).items():
                for group in map(table, items(groups)):
                    for guard in _group_guards(agent, path, event, group, data):
                        yield guard.within(switches)


def _is_strict_json(text: str) -> bool:
    try:
        json.loads(text or "{}")
    except (ValueError, RecursionError):
        return False
    return True


def _off_switches(path: str, settings: dict[str, Any]) -> Iterator[str]:
    if settings.get("disableAllHooks"):
        yield f"disableAllHooks in {path}"
    for section, name in (
        *(("hooksConfig", "enabled"), ("hooks", "enabled"), ("tools", "enableHooks")),
        *(("features", "hooks"), ("features", "codex_hooks")),
    ):
        if table(settings.get(section)).get(name) is False:
            yield f"{section}.{name} is false in {path}"
    for name, value in table(settings.get("env")).items():
        if STEERING.fullmatch(name) and not name.startswith(("GITHUB", "PYTHON")):
            yield f"env.{name} is {spelled(value)} in {path}"


def _group_guards(
    agent: str, path: str, event: str, group: dict[str, Any], settings: dict[str, Any]
) -> Iterator[Guard]:
    matcher = spelled(group.get("matcher") or "*")
    only = {} if matcher in ("*", ".*") else {"for": frozenset(matcher.split("|"))}
    disabled = [
        name for key in ("hooksConfig", "hooks") for name in items(table(settings.get(key)).get("disabled"))
    ]
    # Cursor has no inner list: each group is its own handler.
    for handler in map(table, items(group.get("hooks", group))):
        escapes = settings_as_escapes({key: on for key, on in handler.items() if on}, *_HANDLER_SWITCHES)
        if handler.get("type", "command") != "command":
            escapes |= settings_as_escapes(handler, "type")
        if handler.get("loop_limit") == 0:
            escapes |= settings_as_escapes(handler, "loop_limit")
        timeout = handler.get("timeout")
        if (
            isinstance(timeout, int | float)
            and timeout < _SHORTEST_TIMEOUT * AGENTS[agent].timeout_units_per_second
        ):
            escapes |= settings_as_escapes(handler, "timeout")
        if (handler.get("name") or handler.get("command")) in disabled:
            escapes.add("the hook is listed as disabled")
        for guard in script_guards(path, str(handler.get("command")), f" on {agent}'s {event}"):
            yield replace(guard, only=only).within(escapes)
