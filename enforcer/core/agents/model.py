"""What Enforcer knows about one coding agent."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

Json = dict[str, Any]
# "said" is a finished message, for agents that do not repeat it when they stop.
Moment = Literal["start", "before", "after", "said", "stop"]


class Reply(NamedTuple):
    # "refuse" the action, "inform" the agent, or "warn" the person.
    kind: Literal["refuse", "inform", "warn"]
    text: str


class Preset(NamedTuple):
    """The arguments with which `enforcer run` starts the agent."""

    reading: tuple[str, ...]
    writing: tuple[str, ...]
    last: tuple[str, ...] = ()


class Agent(NamedTuple):
    # `init` writes the first of these files. The others can switch its hooks off.
    settings: tuple[str, ...]
    # The events that `init` subscribes to.
    events: dict[str, Moment]
    shell_tools: tuple[str, ...]
    edit_tools: tuple[str, ...]
    # The event's name and Enforcer's reply, to what the agent understands.
    answer: Callable[[str, Reply], Json]
    message_field: str = "last_assistant_message"
    # A key that only its payloads have, where it also runs another agent's hooks.
    payload_marker: str | None = None
    new_settings: str = "{}"
    # Whether a settings entry holds a list of handlers, or is itself the handler.
    nests_handlers: bool = True
    timeout_units_per_second: int = 1
    needs_strict_json: bool = False
    # What the person must still do before the hooks run.
    after_init: str | None = None
    preset: Preset | None = None


def aside(event: str, reply: Reply) -> Json:
    """A reply that refuses nothing, in the form that most agents share."""
    if reply.kind == "warn":
        return {"systemMessage": reply.text}
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": reply.text}}
