"""Enforcer's hooks in the settings of coding agents."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from enforcer.core.agents import AGENTS
from enforcer.core.agents.model import GO_ON, SAY_SO, Agent
from enforcer.core.git import Snapshot
from enforcer.core.text import text_hash
from enforcer.rules.policy.guards import (
    Duty,
    Guard,
    Trigger,
    items,
    read_data,
    read_text,
    settings_as_escapes,
    spelled,
    table,
)
from enforcer.rules.policy.scripts import STEERING, script_guards

# An agent goes ahead when a hook times out, so a tiny limit is an off switch.
_SHORTEST_TIMEOUT = 10
_HANDLER_SWITCHES = ("if", "async", "asyncRewake", "once", "args", "shell", "env", "disabled", "cwd", "exec")
# Copilot runs these in place of `command`.
_PER_SHELL = ("bash", "powershell")


def agent_guards(snapshot: Snapshot) -> Iterator[Guard]:
    for agent in AGENTS.values():
        yield from _guards(agent, snapshot, agent.settings)


def hook_faults(agent: Agent, snapshot: Snapshot, paths: tuple[str, ...]) -> list[str]:
    """Each way in which the hooks in these files hold less than the ones that `init` writes."""
    guards = list(_guards(agent, snapshot, paths))
    faults = []
    for event in ("",) if agent.plugin else agent.events:
        tools = agent.tools_at(event) if event else ()
        wanted = Guard("", _duty(agent, event), only={"for": frozenset(tools)} if tools else {})
        gaps = [guard.gaps(wanted) for guard in guards if guard.duty == wanted.duty]
        if gaps:
            faults += [f"{gap} (on {event})" if gap.startswith("only") else gap for gap in min(gaps, key=len)]
        else:
            faults.append(f"{paths[0]} has no hook on {event}" if event else f"{paths[0]} is missing")
    return list(dict.fromkeys(faults))


def is_own_plugin(agent: Agent, text: str) -> bool:
    return _lines(text) == _lines(agent.plugin_text())


def _lines(source: str) -> str:
    return source.replace("\r\n", "\n").strip()


def _duty(agent: Agent, event: str) -> Duty:
    return Duty("command", f"hook {agent.name}", trigger=_trigger(agent, event))


def _trigger(agent: Agent, event: str) -> Trigger:
    return Trigger("agent" if event else "plugin", event, agent.name)


def _guards(agent: Agent, snapshot: Snapshot, paths: tuple[str, ...]) -> Iterator[Guard]:
    if agent.plugin:
        yield from _plugin_guards(agent, paths[0], read_text(snapshot, paths[0]))
        return
    files = {path: table(read_data(snapshot, path)) for path in paths}
    switches = {switch for path, data in files.items() for switch in off_switches(path, data)}
    if agent.needs_strict_json and not _is_strict_json(read_text(snapshot, paths[0])):
        switches.add(f"{paths[0]} is not strict JSON, so {agent.name} ignores it")
    for path, data in files.items():
        for event, groups in table(data.get("hooks")).items():
            for group in map(table, items(groups)):
                for guard in _group_guards(agent, path, event, group, data):
                    yield guard.within(switches)


def _plugin_guards(agent: Agent, path: str, text: str) -> Iterator[Guard]:
    """Nothing here can tell what a program does, so any other than Enforcer's own is a way out."""
    if f"hook {agent.name}" in text or is_own_plugin(agent, text):
        other = f"{path} differs from the plugin that `init` writes (version {text_hash(_lines(text))[:8]})"
        yield Guard(path, _duty(agent, "")).within(() if is_own_plugin(agent, text) else [other])


def _is_strict_json(text: str) -> bool:
    try:
        json.loads(text or "{}")
    except (ValueError, RecursionError):
        return False
    return True


def off_switches(path: str, settings: dict[str, Any]) -> Iterator[str]:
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
    agent: Agent, path: str, event: str, group: dict[str, Any], settings: dict[str, Any]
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
        timeout = handler.get(agent.timeout_field, handler.get("timeout"))
        if isinstance(timeout, int | float) and timeout < _SHORTEST_TIMEOUT * agent.timeout_units_per_second:
            escapes |= settings_as_escapes(handler, "timeout", agent.timeout_field)
        if (handler.get("name") or handler.get("command")) in disabled:
            escapes.add("the hook is listed as disabled")
        scripts = [handler[key] for key in (*_PER_SHELL, "command") if key in handler]
        if any(script != scripts[0] for script in scripts):
            escapes |= settings_as_escapes(handler, *_PER_SHELL)
        # A hook answers on standard output and exits with 0, so its fallback loses nothing.
        script = str(scripts[0]).removesuffix(GO_ON).removesuffix(SAY_SO) if scripts else ""
        for guard in script_guards(path, script, _trigger(agent, event)):
            yield replace(guard, only=only).within(escapes)
