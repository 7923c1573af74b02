"""`enforcer hook AGENT`, without click: this runs on every tool call."""

import json
import os
import sys

from enforcer.core.agents import AGENTS
from enforcer.core.agents.model import Agent, Json, Reply
from enforcer.integrations.agents.events import PayloadError, read_event, sender

# Most agents show this exit code's message and carry on. The usual 2 would block the tool call.
NOT_CHECKED = 1


def answer(name: str) -> int:
    if name not in AGENTS:
        _complain(f"there is no agent named {name}.", f"Name one of {', '.join(AGENTS)}.")
        return NOT_CHECKED
    payload: Json = {}
    try:
        payload = _read_payload()
        if event := read_event(sender(name, payload), payload):
            from enforcer.integrations.agents.dispatch import respond

            if reply := respond(event):
                _send(event.agent, payload, reply)
        return 0
    except PayloadError as error:
        complaint = _complain(
            f"cannot read {name}'s hook payload, so nothing was checked: {error}.",
            f"The agent sends it on standard input; `enforcer init --agent {name}` sets that up.",
        )
    except Exception as error:
        if os.environ.get("ENFORCER_DEBUG"):
            raise
        remedy = getattr(error, "remedy", "Run `enforcer check`, and report this if it goes on.")
        complaint = _complain(f"the hook checked nothing: {error}", remedy)
    agent = sender(name, payload)
    # An error would deny the call, or set off the fallback, which could only guess at the cause.
    if agent.denies_on_error or ((agent.fallback or agent.plugin) and "hook_event_name" in payload):
        _send(agent, payload, Reply("warn", complaint))
        return 0
    return NOT_CHECKED


def _send(agent: Agent, payload: Json, reply: Reply) -> None:
    sys.stdout.write(json.dumps(agent.answer(str(payload.get("hook_event_name")), reply)) + "\n")


def _read_payload() -> dict[str, object]:
    content = b"" if sys.stdin is None or sys.stdin.isatty() else sys.stdin.buffer.read()
    if not content.strip():
        raise PayloadError("it is empty")
    try:
        # Given bytes, json accepts the byte-order marks and UTF-16 of Windows shells.
        payload = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise PayloadError(f"it is not JSON ({error})") from error
    if not isinstance(payload, dict):
        raise PayloadError("it is not a JSON object")
    return payload


def _complain(cause: str, remedy: str) -> str:
    from enforcer.core.text import printable

    complaint = printable(f"enforcer: {cause}\n{remedy}")
    sys.stderr.write(complaint + "\n")
    return complaint
