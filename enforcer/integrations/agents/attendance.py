"""Notices an agent that is at work without the hooks that were set up for it.

Each hook call leaves a mark in the git folder. When an agent runs an Enforcer command and there is no
mark for its session, its hooks are not running.
"""

import re
import time
from contextlib import suppress
from pathlib import Path

from enforcer.core.agents import AGENTS
from enforcer.core.agents.model import Agent, Environment
from enforcer.core.paths import state_folder
from enforcer.integrations.agents.memory import find_root, git_folder

# Seconds for which another session's mark counts, where the shell has a session id and where it has none.
_RECENT_WITH_ID = 30
_RECENT_WITHOUT_ID = 3600
_KEPT_FOR = 7 * 24 * 3600


def _folder(root: Path) -> Path:
    """Shared by all worktrees, since an agent that starts in one may work in another."""
    folder = git_folder(root)
    with suppress(OSError):
        folder /= (folder / "commondir").read_text(encoding="utf-8").strip()
    return state_folder(folder) / "agent-hooks-calls"


def _mark(root: Path, agent: Agent, session: str) -> Path:
    return _folder(root) / f"{agent.name}-{re.sub(r'[^0-9A-Za-z]', '', session)[:80]}"


def note_call(root: Path, agent: Agent, session: str) -> None:
    mark = _mark(root, agent, session)
    with suppress(OSError):
        if not mark.exists():
            mark.parent.mkdir(parents=True, exist_ok=True)
            for old in mark.parent.iterdir():
                if _age(old) > _KEPT_FOR:
                    old.unlink()
        mark.touch()


def _was_called(root: Path, agent: Agent, environment: Environment) -> bool:
    """Whether a hook has run for the session whose shell has this environment."""
    session = environment.get(agent.session_variable)
    if session and _mark(root, agent, session).exists():
        return True
    recent = _RECENT_WITH_ID if session else _RECENT_WITHOUT_ID
    return any(_age(mark) < recent for mark in _folder(root).glob(f"{agent.name}-*"))


def _age(mark: Path) -> float:
    try:
        return time.time() - mark.stat().st_mtime
    except OSError:
        return _KEPT_FOR


def report_absent_hooks(folder: Path, environment: Environment) -> str | None:
    """A notice if this shell belongs to an agent whose hooks do not run. It is also kept for the person."""
    # One agent can start another, which inherits its variable.
    inside = [agent for agent in AGENTS.values() if environment.get(agent.shell_variable)]
    root = find_root(folder) if inside else None
    if root is None or any(_was_called(root, agent, environment) for agent in inside):
        return None
    if not any((root / agent.settings[0]).exists() for agent in inside):
        return None
    from enforcer.integrations.agents.readiness import is_set_up
    from enforcer.traces.unseen import keep_warning

    for agent in inside:
        if is_set_up(agent, root):
            text = f"{agent.title} ran without Enforcer's hooks. {_likely_cause(agent, root, environment)}"
            keep_warning(git_folder(root), agent.name, "hooks", text)
            return text
    return None


def _likely_cause(agent: Agent, root: Path, environment: Environment) -> str:
    from enforcer.integrations.agents.readiness import obstacles

    if found := obstacles(agent, root, environment, root):
        return f"The likely cause: {found[0].cause}. {found[0].remedy}"
    # A flag that skips the question of trust can look like trust from in here.
    trust = f" {agent.trust.remedy}" if agent.trust else ""
    place = "" if agent.searches_upward else " in the repository's top folder,"
    return f"Start it anew,{place} with `enforcer` on its PATH.{trust}"
