"""Saying that an agent is at work without the hooks that were set up for it."""

from pathlib import Path

from enforcer.core.agents import AGENTS
from enforcer.core.agents.model import Agent, Environment
from enforcer.integrations.agents.attendance import was_called
from enforcer.integrations.agents.memory import find_root, git_folder


def report_absent_hooks(folder: Path, environment: Environment) -> str | None:
    """A notice, if this is such an agent's shell. It is kept for the person too, who may not be watching."""
    # One agent can start another, which inherits its variable.
    inside = [agent for agent in AGENTS.values() if environment.get(agent.shell_variable)]
    root = find_root(folder) if inside else None
    if root is None or any(was_called(root, agent, environment) for agent in inside):
        return None
    if not any((root / agent.settings[0]).exists() for agent in inside):
        return None
    from enforcer.integrations.agents.readiness import is_set_up
    from enforcer.traces.unseen import keep_warning

    for agent in inside:
        if is_set_up(agent, root):
            text = f"{agent.title} ran without Enforcer's hooks. {_why(agent, root, environment)}"
            keep_warning(git_folder(root), agent.name, "hooks", text)
            return text
    return None


def _why(agent: Agent, root: Path, environment: Environment) -> str:
    from enforcer.integrations.agents.readiness import obstacles

    if found := obstacles(agent, root, environment, root):
        return f"The likely cause: {found[0].cause}. {found[0].remedy}"
    # A flag that skips the question of trust can look like trust from in here.
    trust = f" {agent.trust.remedy}" if agent.trust else ""
    place = "" if agent.searches_upward else " in the repository's top folder,"
    return f"Start it anew,{place} with `enforcer` on its PATH.{trust}"
