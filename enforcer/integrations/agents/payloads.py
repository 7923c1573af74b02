"""An agent's hook payload as an `HookEvent`."""

import os
from pathlib import Path
from typing import Any

from enforcer.core.agents import AGENTS
from enforcer.core.agents.model import Agent, Json
from enforcer.integrations.agents.events import HookEvent, PayloadError
from enforcer.integrations.agents.tools import EDIT_TOOLS, SHELL_TOOLS, read_command, read_edits


def sender(name: str, payload: Json) -> Agent:
    """The agent whose hook this is, unless another one shows that it is running Claude Code's."""
    guests = (
        agent for agent in AGENTS.values() if agent.recognises and agent.recognises(payload, os.environ)
    )
    return next(guests, AGENTS[name]) if name == "claude" else AGENTS[name]


def read_event(agent: Agent, payload: Json) -> HookEvent | None:
    """None for an event or a tool that cannot concern a contract."""
    name = payload.get("hook_event_name")
    if not isinstance(name, str):
        raise PayloadError("it has no hook_event_name")
    session = str(payload.get("session_id") or payload.get("conversation_id") or "")
    if name == "beforeShellExecution":
        return HookEvent(agent, "before", _folder(payload), session, read_command(payload))
    moment = agent.events.get(name)
    # Cursor sends `stop` for a turn that the user cancelled, too.
    if moment is None or (moment == "stop" and payload.get("status", "completed") != "completed"):
        return None
    event = HookEvent(agent, moment, _folder(payload), session)
    if moment == "settings":
        # By now the agent may have gone into another repository with `cd`.
        return event._replace(folder=os.environ.get("CLAUDE_PROJECT_DIR") or event.folder)
    if moment not in ("before", "after"):
        again = bool(payload.get("stop_hook_active") or payload.get("loop_count"))
        return event._replace(message=_message(event, payload), again=again)
    tool, arguments = payload.get("tool_name"), payload.get("tool_input")
    if not isinstance(tool, str):
        raise PayloadError("it has no tool_name")
    # Claude Code's Monitor runs a command, or else only listens to a socket.
    if tool in SHELL_TOOLS and (
        tool != "Monitor" or (isinstance(arguments, dict) and "command" in arguments)
    ):
        return event._replace(command=read_command(arguments), folder=_workplace(event.folder, arguments))
    return event._replace(edits=read_edits(tool, arguments)) if tool in EDIT_TOOLS else None


def _folder(payload: Json) -> str:
    roots = payload.get("workspace_roots")
    folder = payload.get("cwd") or (roots[0] if isinstance(roots, list) and roots else ".")
    if not isinstance(folder, str):
        raise PayloadError("its cwd is not text")
    return folder


def _workplace(folder: str, arguments: Any) -> str:
    """Some shell tools take a folder of their own."""
    named = arguments.get("dir_path") or arguments.get("workdir")
    return str(Path(folder, named)) if isinstance(named, str) else folder


def _message(event: HookEvent, payload: Json) -> str | None:
    if event.agent.message_field:
        message = payload.get(event.agent.message_field)
        return message if isinstance(message, str) else None
    if event.moment == "stop" and isinstance(transcript := payload.get("transcript_path"), str):
        from enforcer.traces.transcripts.copilot import last_message

        return last_message(Path(transcript), str(payload.get("timestamp", "")))
    return None
