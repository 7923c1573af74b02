"""From an event to its reply. Whatever cannot concern a contract is answered without loading the checker."""

import os
import re
from pathlib import Path

from enforcer.contracts.names import may_matter, mentions_isc
from enforcer.core.agents.model import Reply
from enforcer.core.patterns import regex
from enforcer.integrations.agents.attendance import note_call
from enforcer.integrations.agents.events import FileEdit, HookEvent
from enforcer.integrations.agents.memory import Memory, find_root, is_list_name

# A command without one of these cannot be refused, so it is not even parsed.
_SUSPECT = regex(r"commit|push|--no-v|hook|enforcer|husky|prek|skip", re.IGNORECASE)
_QUOTING = regex(r"""\\\n|["'\\]""")
_PATH = regex(r"[\w./-]+")


def respond(event: HookEvent) -> Reply | None:
    folder = Path(event.folder).resolve()
    if event.edits:
        return _respond_to_edits(event, folder)
    root = find_root(folder)
    if root and event.moment in ("start", "before"):
        note_call(root, event.agent, event.session)
    if event.moment == "before":
        return _before_command(event, folder) if _is_suspect(event.command or "") else None
    if root is None:
        return None
    memory = Memory(root)
    if event.moment == "after":
        is_quiet = memory.is_current and not _may_start_a_list(event.command or "", folder, memory)
        return None if is_quiet else _after(memory)
    if event.moment == "settings":
        from enforcer.integrations.agents.session import check_settings

        return check_settings(event, memory)
    # `enforcer run` chooses the criterion and judges the result itself, and some of its steps are read-only.
    return None if os.environ.get("ENFORCER_STEP") else _respond_to_turn(event, memory)


def _respond_to_turn(event: HookEvent, memory: Memory) -> Reply | None:
    from enforcer.integrations.agents.claims import read_claim

    if event.moment == "saying" and not read_claim(event.message or ""):
        return None
    from enforcer.integrations.agents import session

    return {"start": session.start, "said": session.said}.get(event.moment, session.stop)(event, memory)


def _is_suspect(script: str) -> bool:
    return bool(_SUSPECT.search(_QUOTING.sub("", script)))


def _before_command(event: HookEvent, folder: Path) -> Reply | None:
    from enforcer.integrations.agents.commands import check_command, commits_or_pushes

    script = event.command or ""
    if (reply := check_command(script)) or not commits_or_pushes(script):
        return reply
    from enforcer.integrations.agents.commits import check_commits

    return check_commits(script, folder, event.agent)


def _may_start_a_list(script: str, folder: Path, memory: Memory) -> bool:
    """Whether the command names a list that the last check did not know, or writes ISC lines somewhere."""
    words = _PATH.findall(script)
    if "ISC-" in script and ">" in script:
        return True
    known = () if "cd" in words else {memory.root / path for path in memory.watched}
    return any(is_list_name(word) and folder / word not in known for word in words)


def _after(memory: Memory) -> Reply | None:
    from enforcer.integrations.agents.damage import report_damage

    return report_damage(memory)


def _respond_to_edits(event: HookEvent, folder: Path) -> Reply | None:
    # A file belongs to the repository that holds it, which may be a worktree beside the agent's own.
    by_root: dict[Path, list[FileEdit]] = {}
    for edit in event.edits:
        file, origin = ((folder / path).resolve() for path in (edit.path, edit.moved_from or edit.path))
        if (root := find_root(origin.parent)) and file.is_relative_to(root):
            path, old_path = (place.relative_to(root).as_posix() for place in (file, origin))
            moved_from = old_path if old_path != path else None
            by_root.setdefault(root, []).append(edit._replace(path=path, moved_from=moved_from))
        elif root:
            by_root.setdefault(root, []).append(FileEdit(origin.relative_to(root).as_posix(), None))
    for root, edits in by_root.items():
        memory = Memory(root)
        related = any(_is_related(edit, memory) for edit in edits)
        reply = None
        if event.moment == "after":
            is_harmless = not related or all(memory.was_cleared(edit.path) for edit in edits)
            reply = None if is_harmless and memory.is_current else _after(memory)
        elif related or memory.awaits_list or not memory.is_current:
            from enforcer.integrations.agents.edits import check_edits

            reply = check_edits(edits, memory, related)
        if reply:
            return reply
    return None


def _is_related(edit: FileEdit, memory: Memory) -> bool:
    path = edit.path
    if edit.moved_from or path in memory.watched or may_matter(path) or path.lower().startswith(".git/"):
        return True
    # Any Markdown file can hold criteria, and nearly none does.
    file = memory.root / path
    return path.lower().endswith(".md") and (
        "ISC-" in edit.added or (file.is_file() and mentions_isc(file.read_bytes()))
    )
