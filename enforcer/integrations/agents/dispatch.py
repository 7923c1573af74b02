"""From an event to its reply. Whatever cannot concern a contract is answered without loading the checker."""

import os
import re
from pathlib import Path

from enforcer.contracts.names import may_matter, mentions_isc
from enforcer.core.agents.model import Reply
from enforcer.core.patterns import regex
from enforcer.integrations.agents.events import Edit, HookEvent
from enforcer.integrations.agents.memory import Memory, find_root

# A command without one of these cannot be refused, so it is not even parsed.
_SUSPECT = regex(r"commit|--no-v|hook|enforcer|husky|skip", re.IGNORECASE)


def respond(event: HookEvent) -> Reply | None:
    folder = Path(event.folder).resolve()
    if event.edits:
        return _respond_to_edits(event, folder)
    if event.moment == "before":
        if not _SUSPECT.search(event.command or ""):
            return None
        from enforcer.integrations.agents.commands import check_command

        return check_command(event.command or "")
    root = find_root(folder)
    if root is None:
        return None
    memory = Memory(root)
    if event.moment == "after":
        return None if memory.is_current else _after(memory)
    # `enforcer run` chooses the criterion and judges the result itself, and some of its steps are read-only.
    if os.environ.get("ENFORCER_STEP"):
        return None
    from enforcer.integrations.agents import session

    return {"start": session.start, "said": session.said, "stop": session.stop}[event.moment](event, memory)


def _after(memory: Memory) -> Reply | None:
    from enforcer.integrations.agents.damage import report_damage

    return report_damage(memory)


def _respond_to_edits(event: HookEvent, folder: Path) -> Reply | None:
    # A file belongs to the repository that holds it, which may be a worktree beside the agent's own.
    by_root: dict[Path, list[Edit]] = {}
    for edit in event.edits:
        file, origin = ((folder / path).resolve() for path in (edit.path, edit.moved_from or edit.path))
        if (root := find_root(origin.parent)) and file.is_relative_to(root):
            path, old_path = (place.relative_to(root).as_posix() for place in (file, origin))
            moved_from = old_path if old_path != path else None
            by_root.setdefault(root, []).append(edit._replace(path=path, moved_from=moved_from))
        elif root:
            by_root.setdefault(root, []).append(Edit(origin.relative_to(root).as_posix(), None))
    for root, edits in by_root.items():
        memory = Memory(root)
        related = any(_is_related(edit, memory) for edit in edits)
        reply = None
        if event.moment == "after":
            reply = _after(memory) if related or not memory.is_current else None
        elif related or memory.awaits_list or not memory.is_current:
            from enforcer.integrations.agents.edits import check_edits

            reply = check_edits(edits, memory, related)
        if reply:
            return reply
    return None


def _is_related(edit: Edit, memory: Memory) -> bool:
    path = edit.path
    if edit.moved_from or path in memory.watched or may_matter(path) or path.lower().startswith(".git/"):
        return True
    # Any Markdown file can hold criteria, and nearly none does.
    file = memory.root / path
    return path.lower().endswith(".md") and (
        "ISC-" in edit.added or (file.is_file() and mentions_isc(file.read_bytes()))
    )
