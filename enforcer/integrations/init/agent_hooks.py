"""Adding Enforcer's hooks to a coding agent's project settings."""

from typing import Any

from enforcer.core.agents import AGENTS
from enforcer.core.documents.parsing import parse
from enforcer.core.errors import DocumentError
from enforcer.integrations.init.additions import add
from enforcer.integrations.init.plan import Plan, unreadable
from enforcer.rules.policy.documents import spelled, table

_SECONDS = 120


def plan_agent(plan: Plan, name: str) -> None:
    agent = AGENTS[name]
    path = agent.settings[0]
    old = plan.read(path).text
    text = old if old.strip() else agent.new_settings
    try:
        settings = table(parse(path, text).data)
        for event, moment in agent.events.items():
            if f"hook {name}" not in spelled(table(settings.get("hooks")).get(event)):
                matcher = (
                    "|".join(agent.shell_tools + agent.edit_tools) if moment in ("before", "after") else None
                )
                text = add(path, text, ("hooks", event), [_entry(name, matcher)])
    except DocumentError as error:
        raise unreadable(path, str(error)) from error
    plan.write(path, text)
    if text != old and agent.after_init:
        plan.notes.append(agent.after_init)
    if settings.get("disableAllHooks") or table(settings.get("hooksConfig")).get("enabled") is False:
        plan.notes.append(f"{path} switches all hooks off, so Enforcer's will not run until you change that.")


def _entry(name: str, matcher: str | None) -> dict[str, Any]:
    agent = AGENTS[name]
    handler = {"command": f"enforcer hook {name}", "timeout": _SECONDS * agent.timeout_units_per_second}
    body = {"hooks": [{"type": "command", **handler}]} if agent.nests_handlers else handler
    return {"matcher": matcher, **body} if matcher else body
