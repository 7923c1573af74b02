"""Task Master's `tasks.json`: tags that hold tasks that hold subtasks.

A subtask's id is `TASK.SUBTASK`, and an id outside the `master` tag starts with `TAG/`.
"""

from collections.abc import Iterator
from typing import Any

from enforcer.contracts.dialects.structured.locating import refuse_twins
from enforcer.contracts.dialects.structured.reading import EntryReader, assemble
from enforcer.contracts.dialects.structured.values import scalar_text
from enforcer.contracts.dialects.structured.vocabulary import keys_by_name
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.documents.document import Document, KeyPath
from enforcer.core.documents.encoding import Decoded, line_feeds
from enforcer.core.documents.parsing import parse


def _list_under(document: Document, path: KeyPath, name: str) -> KeyPath | None:
    value = document.value(path)
    key = keys_by_name(value).get(name)
    if key is None:
        return None
    refuse_twins(document, path, (name,))
    return (*path, key) if isinstance(value[key], list) else None


def _tags(document: Document) -> Iterator[tuple[str, KeyPath]]:
    if untagged := _list_under(document, (), "tasks"):
        yield "", untagged
    for tag in document.data if isinstance(document.data, dict) else ():
        if tasks := _list_under(document, (tag,), "tasks"):
            yield "" if tag == "master" else f"{tag}/", tasks


def _walk(
    document: Document, tasks: KeyPath, tag: str, parent: str
) -> Iterator[tuple[KeyPath, Any, str, set[str]]]:
    """Each task, then its subtasks: its place, its own fields, its id's prefix, and its siblings' ids."""
    entries = document.value(tasks)
    siblings = {scalar_text(entry.get("id")) for entry in entries if isinstance(entry, dict)}
    for index, entry in enumerate(entries):
        place = (*tasks, index)
        subtasks = _list_under(document, place, "subtasks")
        own = {key: value for key, value in entry.items() if key != subtasks[-1]} if subtasks else entry
        yield place, own, tag + parent, siblings
        if subtasks:
            yield from _walk(document, subtasks, tag, f"{parent}{scalar_text(entry.get('id'))}.")


def read(path: str, source: Decoded, dialect: str, entries: EntryReader, known: bool) -> Contract | None:
    document = parse(path, source.text)
    tags = list(_tags(document))
    criteria: list[Criterion] = []
    text, line, counted = line_feeds(source.text), 1, 0
    for tag, tasks in tags:
        for place, own, prefix, siblings in _walk(document, tasks, tag, ""):
            content, start = entries.content(document, place, own), document.offset(place)
            line, counted = line + text.count("\n", counted, start), start
            terms = content.terms._replace(
                id=content.terms.id and prefix + content.terms.id,
                depends_on=tuple(
                    (prefix if name in siblings else tag) + name for name in content.terms.depends_on
                ),
            )
            criteria.append(Criterion(len(criteria) + 1, line, place, *content._replace(terms=terms)))
    if not criteria and not (tags and known):
        return None
    return assemble(path, dialect, source, document, criteria, tuple(tasks for _, tasks in tags))
