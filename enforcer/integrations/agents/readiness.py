"""Whether an agent's hooks can fire in this clone. It only reads files, and starts no agent."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from enforcer.core.agents.model import Agent, Environment
from enforcer.core.git import Repository
from enforcer.core.git.repository import read_file
from enforcer.core.git.snapshot import empty_snapshot
from enforcer.integrations.agents.memory import git_folder
from enforcer.rules.policy.agent_settings import hook_faults


class HookObstacle(NamedTuple):
    cause: str
    remedy: str


def is_used(agent: Agent, root: Path) -> bool:
    return any((root / sign).exists() for sign in agent.signs)


def is_set_up(agent: Agent, root: Path) -> bool:
    """Whether its settings name Enforcer's hook, working or not."""
    contents = _contents({path: root / path for path in agent.settings}).values()
    return any(f"hook {agent.name}".encode() in content.replace(b"\0", b"") for content in contents)


def settings_faults(agent: Agent, root: Path, environment: Environment) -> list[str]:
    """What keeps its hooks from doing their job, in the files on disk: ignored ones, and the person's own too."""
    files = {path: root / path for path in agent.settings}
    if agent.user_settings:
        own = agent.user_settings(environment)
        files[own.as_posix()] = own
    snapshot = empty_snapshot(Repository(root, git_folder(root))).with_edits(_contents(files))
    return hook_faults(agent, snapshot, tuple(files))


def obstacles(agent: Agent, root: Path, environment: Environment, start: Path) -> list[HookObstacle]:
    """What would keep its hooks from firing if it were started in `start`. PATH is not looked at."""
    repair = f"Take that setting out, or run `enforcer init --agent {agent.name}` to add what is missing."
    found = [HookObstacle(fault, repair) for fault in settings_faults(agent, root, environment)]
    if agent.trust and not agent.trust.is_given(root.resolve(), environment):
        found.append(HookObstacle("they are not trusted yet", agent.trust.remedy))
    if not agent.searches_upward and start.resolve() != root.resolve():
        found.append(HookObstacle("it loads none when started in a subfolder", f"Start it in {root}."))
    return found


def _contents(files: dict[str, Path]) -> dict[str, bytes]:
    contents = {}
    for path, file in files.items():
        with suppress(OSError):
            contents[path] = read_file(file)
    return contents
