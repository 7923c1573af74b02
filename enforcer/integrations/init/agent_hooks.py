"""Adding Enforcer's hooks to a coding agent's project settings."""

import json
from typing import Any

from enforcer.core.agents import AGENTS
from enforcer.core.agents.model import Agent
from enforcer.core.documents.parsing import parse
from enforcer.core.errors import DocumentError
from enforcer.integrations.init.additions import add
from enforcer.integrations.init.plan import Plan, unreadable
from enforcer.rules.policy.agent_settings import is_own_plugin, off_switches
from enforcer.rules.policy.documents import spelled, table

_SECONDS = 120


def plan_agent(plan: Plan, name: str) -> None:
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


def _settings(plan: Plan, agent: Agent, old: str) -> str:
    path = agent.settings[0]
    text = old if old.strip() else agent.new_settings
    settings = table(parse(path, text).data)
    for event in agent.events:
        if f"hook {agent.name}" in spelled(table(settings.get("hooks")).get(event)):
            text = _with_fallback(agent, event, text)
        else:
            text = add(path, text, ("hooks", event), [_entry(agent, event)])
    if switch := next(off_switches(path, settings), None):
        plan.notes.append(f"Enforcer's hooks will not run until you take this out: {switch}.")
    return text


def _with_fallback(agent: Agent, event: str, text: str) -> str:
    """An earlier release wrote the bare command."""
    span = parse(agent.settings[0], text).span(("hooks", event))
    assert span
    entries = text[span.start : span.end].replace(
        json.dumps(agent.command), json.dumps(agent.command_at(event))
    )
    return text[: span.start] + entries + text[span.end :]


def _entry(agent: Agent, event: str) -> dict[str, Any]:
    handler = {
        "command": agent.command_at(event),
        agent.timeout_field: _SECONDS * agent.timeout_units_per_second,
    }
    body = {"hooks": [{"type": "command", **handler}]} if agent.nests_handlers else handler
    return {"matcher": "|".join(tools), **body} if (tools := agent.tools_at(event)) else body
