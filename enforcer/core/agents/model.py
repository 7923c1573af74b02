"""What Enforcer knows about one coding agent, and how it reads that agent's own files."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

Json = dict[str, Any]
Environment = Mapping[str, str]
Variables = tuple[tuple[str, str], ...]
# "said": it has finished a message. For agents whose stop event does not carry the message.
# "saying": it is about to finish a message. For agents whose stop event cannot be refused.
# "settings": its settings have changed, and it has not loaded them yet.
Moment = Literal["start", "before", "after", "said", "saying", "stop", "settings"]

# What may follow the hook's command, so that a missing `enforcer` blocks nothing. The second also says so.
GO_ON = "; exit 0"
SAY_SO = """ || echo '{"systemMessage": "Enforcer will check nothing: is it installed, and on PATH?"}'"""


class Reply(NamedTuple):
    # "refuse" the action, "inform" the agent, or "warn" the person.
    kind: Literal["refuse", "inform", "warn"]
    text: str


class Preset(NamedTuple):
    """The arguments with which `enforcer run` starts the agent. A writing step may run `enforcer ask`."""

    reading: tuple[str, ...]
    writing: tuple[str, ...]
    last: tuple[str, ...] = ()
    # For an agent that takes its permissions from the environment.
    reading_variables: Variables = ()
    writing_variables: Variables = ()


class HookTrust(NamedTuple):
    """For an agent that skips a project's hooks until the person agrees to them."""

    # Given the repository's root. It only reads the agent's own settings.
    is_given: Callable[[Path, Environment], bool]
    remedy: str


class Agent(NamedTuple):
    name: str
    title: str
    # `init` writes the first of these files. The others can switch its hooks off.
    settings: tuple[str, ...]
    # The events that `init` subscribes to.
    events: dict[str, Moment]
    shell_tools: tuple[str, ...]
    edit_tools: tuple[str, ...]
    # Turns the event's name and Enforcer's reply into the JSON that the agent expects.
    answer: Callable[[str, Reply], Json]
    # A repository that has any of these files or folders uses this agent.
    signs: tuple[str, ...]
    # The file that it reads a project's instructions from.
    instructions: str
    # Set in the shell that it runs commands in, and the variable that holds the session's id there.
    shell_variable: str
    session_variable: str = ""

    # None where the last message is only in the transcript.
    message_field: str | None = "last_assistant_message"
    # After a refused stop, the message begins with all that it said before.
    repeats_messages: bool = False
    # Whether a payload is its own, where it also runs Claude Code's hooks.
    recognises: Callable[[Json, Environment], bool] | None = None
    # Exit code 1 denies the call, where other agents only show the error.
    denies_on_error: bool = False
    runs_git_hooks: bool = True

    new_settings: str = "{}"
    # A file of this package that `init` copies, where the agent has plugins in place of hook settings.
    plugin: str | None = None
    # Whether a settings entry holds a list of handlers, or is itself the handler.
    nests_handlers: bool = True
    # Shell text after the hook's command, for agents that deny a call when the hook fails.
    fallback: str = ""
    # The same for the session's first hook, if it differs.
    first_fallback: str = ""
    timeout_field: str = "timeout"
    timeout_units_per_second: int = 1
    needs_strict_json: bool = False
    # The person's own settings, which can switch a project's hooks off.
    user_settings: Callable[[Environment], Path] | None = None
    trust: HookTrust | None = None
    # Whether it finds the repository's hooks when it is started in a subfolder.
    searches_upward: bool = True
    preset: Preset | None = None

    @property
    def command(self) -> str:
        return f"enforcer hook {self.name}"

    def command_at(self, event: str) -> str:
        is_first = self.first_fallback and self.events[event] == "start"
        return self.command + (self.first_fallback if is_first else self.fallback)

    def tools_at(self, event: str) -> tuple[str, ...]:
        """The tools that the event's hook must hear of. Empty for an event that is not about a tool."""
        return self.shell_tools + self.edit_tools if self.events[event] in ("before", "after") else ()

    def plugin_text(self) -> str:
        return Path(__file__).with_name(self.plugin).read_text(encoding="utf-8") if self.plugin else ""


def aside(event: str, reply: Reply) -> Json:
    """A reply that refuses nothing, in the form that most agents share."""
    if reply.kind == "warn":
        return {"systemMessage": reply.text}
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": reply.text}}


def home(environment: Environment, variable: str, folder: str = "") -> Path:
    """The folder that `variable` names, or else `folder` in the user's home."""
    return Path(environment.get(variable) or Path(environment.get("HOME") or Path.home()) / folder)


def read_settings(file: Path) -> Any:
    """An agent's own JSON or TOML file. None if it is missing or malformed."""
    import tomllib

    try:
        text = file.read_text(encoding="utf-8-sig")
        if file.suffix == ".toml":
            return tomllib.loads(text)
        return json.loads("\n".join(line for line in text.split("\n") if not line.lstrip().startswith("//")))
    except (OSError, ValueError, RecursionError):
        return None


def lookup(data: Any, *keys: str) -> Any:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data
