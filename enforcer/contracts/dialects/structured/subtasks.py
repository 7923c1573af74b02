"""Tasks that hold subtasks, as Task Master writes them. A subtask's id is `TASK.SUBTASK`."""

from collections.abc import Iterator

from enforcer.contracts.dialects.structured.entries import Content
from enforcer.contracts.dialects.structured.locating import refuse_twins
from enforcer.contracts.dialects.structured.reading import EntryReader
from enforcer.contracts.dialects.structured.values import scalar_text
from enforcer.contracts.dialects.structured.vocabulary import keys_by_name
from enforcer.core.documents.document import Document, KeyPath


def list_under(document: Document, path: KeyPath, name: str) -> KeyPath | None:
    value = document.value(path)
    key = keys_by_name(value).get(name)
    if key is None:
        return None
    refuse_twins(document, path, (name,))
    return (*path, key) if isinstance(value[key], list) else None


def tasks_under(
    document: Document,
    tasks: KeyPath,
    tag: str,
    entries: EntryReader,
    parent: str = "",
    priority: float | None = None,
) -> Iterator[tuple[KeyPath, Content]]:
    """Each task, then its subtasks, which share its priority unless they have their own."""
    values = document.value(tasks)
    siblings = {scalar_text(entry.get("id")) for entry in values if isinstance(entry, dict)}
    for index, entry in enumerate(values):
        place = (*tasks, index)
        subtasks = list_under(document, place, "subtasks")
        own = {key: value for key, value in entry.items() if key != subtasks[-1]} if subtasks else entry
        content = entries.content(document, place, own)
        terms = content.terms._replace(
            id=content.terms.id and tag + parent + content.terms.id,
            depends_on=tuple(
                tag + (parent if name in siblings else "") + name for name in content.terms.depends_on
            ),
        )
        rank = priority if content.priority is None else content.priority
        # Some versions store a subtask's id whole.
        is_whole = parent and (content.terms.id or "").startswith(parent)
        short_id = f"{tag}{content.terms.id}" if is_whole else None
        yield place, content._replace(terms=terms, priority=rank, short_id=short_id, logs_in_details=True)
        if subtasks:
            inner = f"{parent}{scalar_text(entry.get('id'))}."
            yield from tasks_under(document, subtasks, tag, entries, inner, rank)
