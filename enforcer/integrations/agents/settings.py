"""When an agent is about to reload its settings: the hooks stay as they were when the session began."""

import os

from enforcer.core.agents.model import Reply
from enforcer.integrations.agents.events import HookEvent
from enforcer.integrations.agents.memory import Memory
from enforcer.integrations.agents.readiness import settings_faults
from enforcer.traces.unseen import keep_warning


def remember_settings(event: HookEvent, memory: Memory) -> None:
    if "settings" in event.agent.events.values():
        faults = settings_faults(event.agent, memory.root, os.environ)
        memory.session(event.session).setdefault("faults", faults)


def check_settings(event: HookEvent, memory: Memory) -> Reply | None:
    known = memory.session(event.session).get("faults", ())
    new = [fault for fault in settings_faults(event.agent, memory.root, os.environ) if fault not in known]
    if not new:
        return None
    text = f"{event.agent.title}'s settings were changed so that Enforcer's hooks would not run: {new[0]}."
    keep_warning(
        memory.git_dir, event.agent.name, "hooks", f"{text} That session kept them; the next will not."
    )
    return Reply("refuse", f"Enforcer: {text} They stay on until it is restarted.")
