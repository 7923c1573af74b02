"""Adding Enforcer's hooks to a coding agent's project settings."""

from typing import Any

from enforcer.core.documents.parsing import parse
from enforcer.core.errors import DocumentError
from enforcer.core.paths import AGENT_SETTINGS
from enforcer.integrations.agents.adapters import ADAPTERS
from enforcer.integrations.init.additions import add
from enforcer.integrations.init.plan import Plan, unreadable
from enforcer.rules.policy.documents import spelled, table

_SECONDS = 120
_NEXT_STEPS = {
    "codex": "Codex skips a new hook until you trust it: run /hooks there.",
    "gemini": "Gemini CLI runs a project's hooks only in a trusted folder.",
}


def plan_agent(plan: Plan, agent: str) -> None:
    path, adapter = AGENT_SETTINGS[agent][0], ADAPTERS[agent]
    old = plan.read(path).text
    text = old if old.strip() else '{\n  "version": 1\n}\n' if agent == "cursor" else "{}"
    try:
        settings = table(parse(path, text).data)
        for event, moment in adapter.events.items():
            if f"hook {agent}" not in spelled(table(settings.get("hooks")).get(event)):
                matcher = adapter.matcher if moment in ("before", "after") else None
                text = add(path, text, ("hooks", event), [_entry(agent, matcher)])
    except DocumentError as error:
        raise unreadable(path, str(error)) from error
    plan.write(path, text)
    if text != old and agent in _NEXT_STEPS:
        plan.notes.append(_NEXT_STEPS[agent])
    if settings.get("disableAllHooks") or table(settings.get("hooksConfig")).get("enabled") is False:
        plan.notes.append(f"{path} switches all hooks off, so Enforcer's will not run until you change that.")


def _entry(agent: str, matcher: str | None) -> dict[str, Any]:
    handler = {"command": f"enforcer hook {agent}", "timeout": _SECONDS * (1000 if agent == "gemini" else 1)}
    body = handler if agent == "cursor" else {"hooks": [{"type": "command", **handler}]}
    return {"matcher": matcher, **body} if matcher else body
