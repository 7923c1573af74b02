"""An agent's hook payload as an `HookEvent`."""

from enforcer.core.agents import AGENTS
from enforcer.core.agents.model import Agent, Json
from enforcer.integrations.agents.events import HookEvent, PayloadError
from enforcer.integrations.agents.tools import EDIT_TOOLS, SHELL_TOOLS, read_command, read_edits


def sender(name: str, payload: Json) -> Agent:
    """The agent whose hook this is, unless the payload shows that another one is running that hook."""
    return next((agent for agent in AGENTS.values() if agent.payload_marker in payload), AGENTS[name])


def read_event(agent: Agent, payload: Json) -> HookEvent | None:
    """None for an event or a tool that cannot concern a contract."""
    name = payload.get("hook_event_name")
    if not isinstance(name, str):
        raise PayloadError("it has no hook_event_name")
    session = str(payload.get("session_id") or payload.get("conversation_id") or "")
    if name == "beforeShellExecution":
        return HookEvent("before", _folder(payload), session, read_command(payload))
    moment = agent.events.get(name)
    # Cursor sends `stop` for a turn that the user cancelled, too.
    if moment is None or (moment == "stop" and payload.get("status", "completed") != "completed"):
        return None
    event = HookEvent(moment, _folder(payload), session)
    if moment not in ("before", "after"):
        message = payload.get(agent.message_field)
        again = bool(payload.get("stop_hook_active") or payload.get("loop_count"))
        return event._replace(message=message if isinstance(message, str) else None, again=again)
    tool, arguments = payload.get("tool_name"), payload.get("tool_input")
    if not isinstance(tool, str):
        raise PayloadError("it has no tool_name")
    # Claude Code's Monitor runs a command, or else only listens to a socket.
    if tool in SHELL_TOOLS and (
        tool != "Monitor" or (isinstance(arguments, dict) and "command" in arguments)
    ):
        return event._replace(command=read_command(arguments))
    return event._replace(edits=read_edits(tool, arguments)) if tool in EDIT_TOOLS else None


def _folder(payload: Json) -> str:
    roots = payload.get("workspace_roots")
    folder = payload.get("cwd") or (roots[0] if isinstance(roots, list) and roots else ".")
    if not isinstance(folder, str):
        raise PayloadError("its cwd is not text")
    return folder
