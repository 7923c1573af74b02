"""Tool calls as shell commands and edits. Agents name their tools differently, but not the arguments."""

import shlex
from functools import partial
from typing import Any

from enforcer.core.agents import AGENTS
from enforcer.integrations.agents.events import Edit, Inapplicable, PayloadError
from enforcer.integrations.agents.patches import overwrite, read_patch

SHELL_TOOLS = {tool for agent in AGENTS.values() for tool in agent.shell_tools}
PATCH_TOOLS = ("apply_patch", "ApplyPatch")
EDIT_TOOLS = {tool for agent in AGENTS.values() for tool in agent.edit_tools}


def read_command(arguments: object) -> str:
    command = arguments.get("command") if isinstance(arguments, dict) else None
    if isinstance(command, list):
        return shlex.join(map(str, command))
    return _text(arguments, "command")


def read_edits(tool: str, arguments: Any) -> tuple[Edit, ...]:
    if tool in PATCH_TOOLS:
        patch = arguments if isinstance(arguments, str) else _text(arguments, "command", "patch", "input")
        return tuple(read_patch(patch))
    path = _text(arguments, "file_path", "path")
    if tool == "Delete":
        return (Edit(path, None),)
    if "edits" in arguments or "old_string" in arguments:
        steps = arguments.get("edits", [arguments])
        if not isinstance(steps, list):
            raise PayloadError("tool_input.edits is not a list")
        return tuple(_replacement(path, step) for step in steps)
    content = _text(arguments, "content", "contents")
    return (Edit(path, partial(overwrite, content), content),)


def _replacement(path: str, step: Any) -> Edit:
    old, new = (_text(step, name).replace("\r\n", "\n") for name in ("old_string", "new_string"))
    everywhere = (
        step.get("replace_all") or step.get("allow_multiple") or step.get("expected_replacements", 1) != 1
    )

    def change(text: str) -> str:
        # An empty `old_string` creates the file.
        if (not old and text) or old not in text or (text.count(old) > 1 and not everywhere):
            raise Inapplicable
        return text.replace(old, new)

    return Edit(path, change, new)


def _text(arguments: object, *names: str) -> str:
    for name in names:
        if isinstance(arguments, dict) and isinstance(value := arguments.get(name), str):
            return value
    raise PayloadError(f"tool_input has no text named {names[0]}")
