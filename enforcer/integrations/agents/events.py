"""What an agent is doing, and what Enforcer answers, in the same terms for every agent."""

from collections.abc import Callable
from typing import NamedTuple

from enforcer.core.agents.model import Agent, Moment


class PayloadError(Exception):
    """The hook's input is not in the agent's documented shape."""


class Inapplicable(Exception):
    """The edit does not fit the file. The agent's own tool will say so, or match it loosely."""


class Edit(NamedTuple):
    path: str
    # The old text to the new. None deletes the file.
    change: Callable[[str], str] | None
    added: str = ""
    moved_from: str | None = None


class HookEvent(NamedTuple):
    agent: Agent
    moment: Moment
    folder: str
    session: str = ""
    command: str | None = None
    edits: tuple[Edit, ...] = ()
    message: str | None = None
    # This stop follows one that a hook refused.
    again: bool = False
