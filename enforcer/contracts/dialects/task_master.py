"""Task Master's `tasks.json`: tags that hold tasks. An id outside the `master` tag starts with `TAG/`."""

from collections.abc import Iterator

from enforcer.contracts.dialects.structured.criteria import EntryReader, assemble, list_under, tasks_under
from enforcer.contracts.dialects.structured.vocabulary import names_an_archive
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.documents.document import Document, KeyPath
from enforcer.core.documents.encoding import Decoded, line_feeds
from enforcer.core.documents.formats import parse


def _tags(document: Document) -> Iterator[tuple[str, KeyPath]]:
    if untagged := list_under(document, (), "tasks"):
        yield "", untagged
    for tag in document.data if isinstance(document.data, dict) else ():
        if tasks := list_under(document, (tag,), "tasks"):
            yield "" if tag == "master" else f"{tag}/", tasks


def read(path: str, source: Decoded, dialect: str, entries: EntryReader, known: bool) -> Contract | None:
    document = parse(path, source.text)
    tags = list(_tags(document))
    criteria: list[Criterion] = []
    text, line, counted = line_feeds(source.text), 1, 0
    for tag, tasks in tags:
        found = list(tasks_under(document, tasks, tag, entries))
        if names_an_archive(tag, alone=True) and all(content.state == "pass" for _, content in found):
            continue
        for place, content in found:
            start = document.offset(place)
            line, counted = line + text.count("\n", counted, start), start
            criteria.append(Criterion(len(criteria) + 1, line, place, *content))
    if not criteria and not (tags and known):
        return None
    return assemble(path, dialect, source, document, criteria, tuple(tasks for _, tasks in tags))
