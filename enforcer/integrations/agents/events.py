"""Reads a hook's payload as an event that is the same for every agent: a command, edits, or a message."""

import os
import re
import shlex
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from enforcer.core.agents import AGENTS
from enforcer.core.agents.model import Agent, Json, Moment

_SHELL_TOOLS = {tool for agent in AGENTS.values() for tool in agent.shell_tools}
_PATCH_TOOLS = ("apply_patch", "ApplyPatch")
_EDIT_TOOLS = {tool for agent in AGENTS.values() for tool in agent.edit_tools}
_OLD = ("old_string", "old_str", "oldString")
_NEW = ("new_string", "newString", "new_str")
_EVERYWHERE = ("replace_all", "allow_multiple", "replaceAll")


class PayloadError(Exception):
    """The hook's input is not in the agent's documented shape."""


class Inapplicable(Exception):
    """The edit does not fit the file. The agent's own tool will say so, or match it loosely."""


class FileEdit(NamedTuple):
    path: str
    # Turns the file's old text into its new text. None deletes the file.
    change: Callable[[str], str] | None
    added: str = ""
    moved_from: str | None = None


class HookEvent(NamedTuple):
    agent: Agent
    moment: Moment
    folder: str
    session: str = ""
    command: str | None = None
    edits: tuple[FileEdit, ...] = ()
    message: str | None = None
    # This stop follows one that a hook refused.
    again: bool = False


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
        return HookEvent(agent, "before", _folder(payload), session, _read_command(payload))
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
    if tool in _SHELL_TOOLS and (
        tool != "Monitor" or (isinstance(arguments, dict) and "command" in arguments)
    ):
        return event._replace(command=_read_command(arguments), folder=_workplace(event.folder, arguments))
    return event._replace(edits=_read_edits(tool, arguments)) if tool in _EDIT_TOOLS else None


def _folder(payload: Json) -> str:
    roots = payload.get("workspace_roots")
    folder = payload.get("cwd") or (roots[0] if isinstance(roots, list) and roots else ".")
    if not isinstance(folder, str):
        raise PayloadError("its cwd is not text")
    return _as_path(folder)


def _as_path(path: str) -> str:
    """On Windows, Cursor gives the path of a URI: `/c:/shop`, or `/c%3A/shop`."""
    return re.sub(r"(?i)^/([a-z])(?::|%3a)(?=[/\\]|$)", r"\1:", path)


def _workplace(folder: str, arguments: Any) -> str:
    """Some shell tools take a folder of their own."""
    named = arguments.get("dir_path") or arguments.get("workdir") or arguments.get("working_directory")
    return str(Path(folder, _as_path(named))) if isinstance(named, str) else folder


def _message(event: HookEvent, payload: Json) -> str | None:
    if event.agent.message_field:
        message = payload.get(event.agent.message_field)
        return message if isinstance(message, str) else None
    if event.moment == "stop" and isinstance(transcript := payload.get("transcript_path"), str):
        from enforcer.traces.transcripts.copilot import last_message

        return last_message(Path(transcript), str(payload.get("timestamp", "")))
    return None


def _read_command(arguments: object) -> str:
    command = arguments.get("command") if isinstance(arguments, dict) else None
    if isinstance(command, list):
        return shlex.join(map(str, command))
    return _text(arguments, "command")


def _read_edits(tool: str, arguments: Any) -> tuple[FileEdit, ...]:
    """The edits of one tool call. Agents differ only in what they name each argument."""
    # Copilot calls a patch an edit too.
    if isinstance(arguments, str):
        return tuple(_read_patch(arguments))
    if tool in _PATCH_TOOLS or _has(arguments, "patch", "input"):
        return tuple(_read_patch(_text(arguments, "command", "patch", "input", "patchText")))
    path = _as_path(_text(arguments, "file_path", "path", "filePath"))
    if tool == "Delete":
        return (FileEdit(path, None),)
    if _has(arguments, "edits", *_OLD):
        steps = arguments.get("edits", [arguments])
        if not isinstance(steps, list):
            raise PayloadError("tool_input.edits is not a list")
        return tuple(_replacement(path, step) for step in steps)
    content = _text(arguments, "content", "contents", "file_text")
    return (FileEdit(path, partial(_overwrite, content), content),)


def _has(arguments: object, *names: str) -> bool:
    return isinstance(arguments, dict) and any(name in arguments for name in names)


def _replacement(path: str, step: Any) -> FileEdit:
    old = _text(step, *_OLD).replace("\r\n", "\n")
    # Copilot leaves the new text out to delete the old.
    new = _text({"new_str": "", **step}, *_NEW).replace("\r\n", "\n")
    everywhere = any(map(step.get, _EVERYWHERE)) or step.get("expected_replacements", 1) != 1

    def change(text: str) -> str:
        # An empty `old_string` creates the file.
        if (not old and text) or old not in text or (text.count(old) > 1 and not everywhere):
            raise Inapplicable
        return text.replace(old, new)

    return FileEdit(path, change, new)


def _text(arguments: object, *names: str) -> str:
    for name in names:
        if isinstance(arguments, dict) and isinstance(value := arguments.get(name), str):
            return value
    raise PayloadError(f"tool_input has no text named {names[0]}")


def _read_patch(patch: str) -> Iterator[FileEdit]:
    """Reads the `*** Begin Patch` format of the `apply_patch` tool."""
    patch = patch.replace("\r\n", "\n").rstrip().removesuffix("*** End Patch")
    _, *sections = re.split(r"(?m)^\*\*\* (Add|Update|Delete) File: (.+)\n?", patch)
    if not sections:
        raise PayloadError("the patch names no file")
    for action, path, body in zip(sections[::3], sections[1::3], sections[2::3], strict=True):
        path, lines = path.strip(), body.rstrip("\n").split("\n")
        added = "".join(line[1:] + "\n" for line in lines if line.startswith("+"))
        if action == "Delete":
            yield FileEdit(path, None)
        elif action == "Add":
            yield FileEdit(path, partial(_overwrite, added), added)
        elif lines[0].startswith("*** Move to: "):
            yield FileEdit(lines[0].partition(": ")[2].strip(), partial(_update, lines[1:]), added, path)
        else:
            yield FileEdit(path, partial(_update, lines), added)


def _overwrite(new: str, old: str) -> str:
    return new


def _update(patch: list[str], text: str) -> str:
    lines = text.removesuffix("\n").split("\n")
    at = 0
    for anchor, hunk in _hunks(patch):
        if anchor:
            at = _find(lines, [anchor], at) + 1
        old = [line[1:] for line in hunk if line[:1] in ("", " ", "-")]
        new = [line[1:] for line in hunk if line[:1] in ("", " ", "+")]
        if not hunk:
            continue
        at_end = "*** End of File" in hunk or not old
        at = _find(lines, old, max(at, len(lines) - len(old)) if at_end else at)
        lines[at : at + len(old)] = new
        at += len(new)
    return "\n".join(lines) + "\n"


def _hunks(patch: list[str]) -> list[tuple[str, list[str]]]:
    hunks: list[tuple[str, list[str]]] = [("", [])]
    for line in patch:
        if line.startswith("@@"):
            hunks.append((line[2:].strip(), []))
        else:
            hunks[-1][1].append(line)
    return hunks


def _find(lines: list[str], wanted: list[str], start: int) -> int:
    for tidy in (str, str.rstrip, str.strip):
        have, want = list(map(tidy, lines)), list(map(tidy, wanted))
        for index in range(start, len(lines) - len(wanted) + 1):
            if have[index : index + len(want)] == want:
                return index
    raise Inapplicable
