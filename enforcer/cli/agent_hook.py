"""`enforcer hook AGENT`, without click: this runs on every tool call."""

import json
import os
import sys

from enforcer.core.agents import AGENTS
from enforcer.integrations.agents.events import PayloadError
from enforcer.integrations.agents.payloads import read_event, sender

# Every agent shows this exit code's message and carries on. The usual 2 would block the tool call.
NOT_CHECKED = 1


def answer(agent: str) -> int:
    if agent not in AGENTS:
        return _complain(f"there is no agent named {agent}.", f"Name one of {', '.join(AGENTS)}.")
    try:
        payload = _read_payload()
        sent_by = sender(agent, payload)
        if event := read_event(sent_by, payload):
            from enforcer.integrations.agents.dispatch import respond

            if reply := respond(event):
                sys.stdout.write(json.dumps(sent_by.answer(str(payload["hook_event_name"]), reply)) + "\n")
    except PayloadError as error:
        return _complain(
            f"cannot read {agent}'s hook payload, so nothing was checked: {error}.",
            f"The agent sends it on standard input; `enforcer init --agent {agent}` sets that up.",
        )
    except Exception as error:
        if os.environ.get("ENFORCER_DEBUG"):
            raise
        remedy = getattr(error, "remedy", "Run `enforcer check`, and report this if it goes on.")
        return _complain(f"the hook checked nothing: {error}", remedy)
    return 0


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


def _complain(cause: str, remedy: str) -> int:
    from enforcer.core.text import printable

    sys.stderr.write(printable(f"enforcer: {cause}\n{remedy}\n"))
    return NOT_CHECKED
