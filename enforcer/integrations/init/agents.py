"""Enforcer's hooks in a coding agent's settings, and its paragraph in the agent's instructions."""

import re
import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from enforcer.commands.progress.instructions import rules_for_agents
from enforcer.core.agents import AGENTS
from enforcer.core.agents.model import Agent
from enforcer.core.config import parse_config
from enforcer.core.documents.formats import parse
from enforcer.core.errors import DocumentError
from enforcer.core.paths import CONFIG_PATH
from enforcer.core.patterns import regex
from enforcer.integrations.agents.readiness import is_used
from enforcer.integrations.init.additions import add
from enforcer.integrations.init.plan import SetupPlan, unreadable
from enforcer.rules.policy.agent_settings import is_own_plugin, off_switches
from enforcer.rules.policy.guards import spelled, table

_SECONDS = 120

_START, _END = "<!-- enforcer:start -->", "<!-- enforcer:end -->"
_MARKER = regex(rf"(?m)^(?:{_START}|{_END})(?=[ \t]*\r?$)")
_SHARED = "AGENTS.md"
_INSTRUCTION_FILES = tuple(sorted({agent.instructions for agent in AGENTS.values()}))


def plan_agent(plan: SetupPlan, name: str) -> None:
    agent = AGENTS[name]
    path = agent.settings[0]
    old = plan.read(path).text
    try:
        text = _plugin(agent, old) if agent.plugin else _settings(plan, agent, old)
    except DocumentError as error:
        raise unreadable(path, str(error)) from error
    plan.write(path, text)
    if text != old and agent.trust:
        plan.notes.append(agent.trust.remedy)
    if text != old and not agent.searches_upward:
        plan.notes.append(f"{agent.title} loads these hooks only when it is started in the top folder.")


def _plugin(agent: Agent, old: str) -> str:
    if is_own_plugin(agent, old):
        return old
    if old.strip() and f"hook {agent.name}" not in old:
        raise DocumentError("it is not Enforcer's plugin")
    return agent.plugin_text()


def _settings(plan: SetupPlan, agent: Agent, old: str) -> str:
    path = agent.settings[0]
    text = old if old.strip() else agent.new_settings
    settings = table(parse(path, text).data)
    for event in agent.events:
        if f"hook {agent.name}" not in spelled(table(settings.get("hooks")).get(event)):
            text = add(path, text, ("hooks", event), [_entry(agent, event)])
    if switch := next(off_switches(path, settings), None):
        plan.notes.append(f"Enforcer's hooks will not run until you take this out: {switch}.")
    return text


def _entry(agent: Agent, event: str) -> dict[str, Any]:
    handler = {
        "command": agent.command_at(event),
        agent.timeout_field: _SECONDS * agent.timeout_units_per_second,
    }
    body = {"hooks": [{"type": "command", **handler}]} if agent.nests_handlers else handler
    return {"matcher": "|".join(tools), **body} if (tools := agent.tools_at(event)) else body


def files_with_paragraph(root: Path) -> list[str]:
    return [name for name in _INSTRUCTION_FILES if _START.encode() in _content(root / name)]


def files_to_instruct(root: Path, agents: Iterable[str] = ()) -> list[str]:
    """One for each agent in use, less those that only link to another or import it."""
    names = {agent.instructions for agent in AGENTS.values() if agent.name in agents or is_used(agent, root)}
    if not names or (root / _SHARED).exists():
        names.add(_SHARED)
    by_target: dict[Path, str] = {}
    for name in sorted(names, key=lambda name: (root / name).is_symlink()):
        imports = name != _SHARED and re.search(rb"(?m)^@(\./)?AGENTS\.md\b", _content(root / name))
        if not (imports and _SHARED in names):
            by_target.setdefault((root / name).resolve(), name)
    return sorted(by_target.values())


def plan_instructions(plan: SetupPlan, names: Iterable[str]) -> None:
    """Comes after the policy is planned, since a server there adds to what agents are told."""
    policy = plan.writes.get(plan.inside(CONFIG_PATH)) or plan.read(CONFIG_PATH).text.encode()
    lines = []
    for paragraph in rules_for_agents(parse_config(policy).verify.server is not None):
        wrapped = textwrap.wrap(paragraph, 100, break_long_words=False, break_on_hyphens=False)
        is_example = paragraph.startswith('"verify"')
        lines += [*(["```", paragraph, "```"] if is_example else wrapped), ""]
    for name in {plan.inside(name).resolve(): name for name in names}.values():
        old = plan.read(name)
        block = old.newline.join([_START, "", *lines, _END])
        if not (span := _span(name, old.text)):
            gap = "" if not old.text else old.newline * (1 if old.text.endswith(("\n", "\r")) else 2)
            plan.write(name, old.text + gap + block + old.newline)
        # A formatter may have wrapped it otherwise.
        elif old.text[span[0] : span[1]].split() != block.split():
            plan.write(name, old.text[: span[0]] + block + old.text[span[1] :])


def plan_instructions_removal(plan: SetupPlan) -> None:
    for name in _INSTRUCTION_FILES:
        is_there = name in files_with_paragraph(plan.repository.root) and not plan.inside(name).is_symlink()
        if is_there and (span := _span(name, (old := plan.read(name)).text)):
            before, after = old.text[: span[0]], old.text[span[1] :].removeprefix(old.newline)
            before = before.removesuffix(old.newline) if before.endswith(2 * old.newline) else before
            plan.write_or_remove(name, before + after, is_empty=not (before + after).strip())


def _span(name: str, text: str) -> tuple[int, int] | None:
    markers = list(_MARKER.finditer(text))
    if markers and [marker[0] for marker in markers] != [_START, _END]:
        raise unreadable(name, f"it must have {_START} once, and {_END} once after it")
    return (markers[0].start(), markers[1].end()) if markers else None


def _content(file: Path) -> bytes:
    return file.read_bytes().replace(b"\0", b"") if file.is_file() else b""
