"""Each agent's hook protocol: the events that it sends, and the answers that it understands."""

from collections.abc import Callable
from typing import Any, NamedTuple

from enforcer.integrations.agents.events import Event, Moment, PayloadError, Reply
from enforcer.integrations.agents.tools import EDIT_TOOLS, SHELL_TOOLS, read_command, read_edits

Json = dict[str, Any]


def _claude_answer(event: str, reply: Reply) -> Json:
    if event == "PreToolUse":
        decision = {"permissionDecision": "deny", "permissionDecisionReason": reply.text}
        return {"hookSpecificOutput": {"hookEventName": event, **decision}}
    return {"decision": "block", "reason": reply.text} if reply.kind == "refuse" else _aside(event, reply)


def _gemini_answer(event: str, reply: Reply) -> Json:
    return {"decision": "deny", "reason": reply.text} if reply.kind == "refuse" else _aside(event, reply)


def _aside(event: str, reply: Reply) -> Json:
    if reply.kind == "warn":
        return {"systemMessage": reply.text}
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": reply.text}}


def _cursor_answer(event: str, reply: Reply) -> Json:
    if event == "stop":
        return {"followup_message": reply.text} if reply.kind == "refuse" else {}
    if reply.kind == "refuse":
        return {"permission": "deny", "user_message": reply.text, "agent_message": reply.text}
    return {"additional_context": reply.text}


class Adapter(NamedTuple):
    # The events that `init` subscribes to.
    events: dict[str, Moment]
    matcher: str
    answer: Callable[[str, Reply], Json]
    message_field: str = "last_assistant_message"


_CLAUDE_EVENTS: dict[str, Moment] = {
    "SessionStart": "start",
    "PreToolUse": "before",
    "PostToolUse": "after",
    "Stop": "stop",
}
ADAPTERS = {
    "claude": Adapter(
        # A command can damage the list and then fail.
        {**_CLAUDE_EVENTS, "PostToolUseFailure": "after"},
        "Bash|PowerShell|Monitor|Edit|MultiEdit|Write",
        _claude_answer,
    ),
    "codex": Adapter(_CLAUDE_EVENTS, "Bash|apply_patch", _claude_answer),
    "cursor": Adapter(
        {
            "sessionStart": "start",
            "preToolUse": "before",
            "postToolUse": "after",
            "afterAgentResponse": "said",
            "stop": "stop",
        },
        "Shell|Write|StrReplace|Delete|ApplyPatch",
        _cursor_answer,
        "text",
    ),
    "gemini": Adapter(
        {"SessionStart": "start", "BeforeTool": "before", "AfterTool": "after", "AfterAgent": "stop"},
        "run_shell_command|write_file|replace",
        _gemini_answer,
        "prompt_response",
    ),
}


def adapter_for(agent: str, payload: Json) -> Adapter:
    # Cursor also runs the hooks in Claude Code's settings, with payloads of its own.
    return ADAPTERS["cursor" if "cursor_version" in payload else agent]


def read_event(adapter: Adapter, payload: Json) -> Event | None:
    """None for an event or a tool that cannot concern a contract."""
    name = payload.get("hook_event_name")
    if not isinstance(name, str):
        raise PayloadError("it has no hook_event_name")
    session = str(payload.get("session_id") or payload.get("conversation_id") or "")
    if name == "beforeShellExecution":
        return Event("before", _folder(payload), session, read_command(payload))
    moment = adapter.events.get(name)
    # Cursor sends `stop` for a turn that the user cancelled, too.
    if moment is None or (moment == "stop" and payload.get("status", "completed") != "completed"):
        return None
    event = Event(moment, _folder(payload), session)
    if moment not in ("before", "after"):
        message = payload.get(adapter.message_field)
        again = bool(payload.get("stop_hook_active") or payload.get("loop_count"))
        return event._replace(message=message if isinstance(message, str) else None, again=again)
    tool, arguments = payload.get("tool_name"), payload.get("tool_input")
    if not isinstance(tool, str):
        raise PayloadError("it has no tool_name")
    # Claude Code's Monitor runs a command, or else only listens to a socket.
    if tool in SHELL_TOOLS or (tool == "Monitor" and isinstance(arguments, dict) and "command" in arguments):
        return event._replace(command=read_command(arguments))
    return event._replace(edits=read_edits(tool, arguments)) if tool in EDIT_TOOLS else None


def _folder(payload: Json) -> str:
    roots = payload.get("workspace_roots")
    folder = payload.get("cwd") or (roots[0] if isinstance(roots, list) and roots else ".")
    if not isinstance(folder, str):
        raise PayloadError("its cwd is not text")
    return folder
