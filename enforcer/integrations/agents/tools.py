"""Tool calls as shell commands and edits. Agents differ only in what they call each part."""

import shlex
from functools import partial
from typing import Any

from enforcer.core.agents import AGENTS
from enforcer.integrations.agents.events import Edit, Inapplicable, PayloadError
from enforcer.integrations.agents.patches import overwrite, read_patch

SHELL_TOOLS = {tool for agent in AGENTS.values() for tool in agent.shell_tools}
PATCH_TOOLS = ("apply_patch", "ApplyPatch")
EDIT_TOOLS = {tool for agent in AGENTS.values() for tool in agent.edit_tools}
_OLD = ("old_string", "old_str", "oldString")
_NEW = ("new_string", "newString", "new_str")
_EVERYWHERE = ("replace_all", "allow_multiple", "replaceAll")


def read_command(arguments: object) -> str:
    command = arguments.get("command") if isinstance(arguments, dict) else None
    if isinstance(command, list):
        return shlex.join(map(str, command))
    return _text(arguments, "command")


def read_edits(tool: str, arguments: Any) -> tuple[Edit, ...]:
    # Copilot calls a patch an edit too.
    if isinstance(arguments, str):
        return tuple(read_patch(arguments))
    if tool in PATCH_TOOLS or _has(arguments, "patch", "input"):
        return tuple(read_patch(_text(arguments, "command", "patch", "input", "patchText")))
    path = _text(arguments, "file_path", "path", "filePath")
    if tool == "Delete":
        return (Edit(path, None),)
    if _has(arguments, "edits", *_OLD):
        steps = arguments.get("edits", [arguments])
        if not isinstance(steps, list):
            raise PayloadError("tool_input.edits is not a list")
        return tuple(_replacement(path, step) for step in steps)
    content = _text(arguments, "content", "contents", "file_text")
    return (Edit(path, partial(overwrite, content), content),)


def _has(arguments: object, *names: str) -> bool:
    return isinstance(arguments, dict) and any(name in arguments for name in names)


def _replacement(path: str, step: Any) -> Edit:
    old = _text(step, *_OLD).replace("\r\n", "\n")
    # Copilot leaves the new text out to delete the old.
    new = _text({"new_str": "", **step}, *_NEW).replace("\r\n", "\n")
    everywhere = any(map(step.get, _EVERYWHERE)) or step.get("expected_replacements", 1) != 1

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
