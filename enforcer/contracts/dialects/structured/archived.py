"""The entries in a JSON or YAML archive, which may have any shape."""

from collections.abc import Iterator
from typing import Any

from enforcer.contracts.dialects.structured.locating import is_whole_entry
from enforcer.contracts.dialects.structured.reading import EntryReader
from enforcer.contracts.dialects.structured.subtasks import tasks_under
from enforcer.contracts.dialects.structured.vocabulary import names_an_archive
from enforcer.contracts.model import Criterion
from enforcer.core.documents.document import KeyPath
from enforcer.core.documents.encoding import Decoded
from enforcer.core.documents.parsing import parse


def _collections(value: Any, path: KeyPath, is_archive: bool) -> Iterator[tuple[KeyPath, Any]]:
    """Each list or mapping that lies in an archive, outermost first."""
    if isinstance(value, dict | list):
        if is_archive:
            yield path, value
        for key, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _collections(member, (*path, key), is_archive or names_an_archive(str(key)))


def archived_entries(
    path: str, source: Decoded, entries: EntryReader, whole_file: bool, with_subtasks: bool
) -> Iterator[Criterion]:
    """Those in the whole file, or only under a key such as `archived`."""
    document = parse(path, source.text, several=True)
    for place, members in _collections(document.data, (), whole_file):
        if with_subtasks:
            if isinstance(members, list) and all(map(is_whole_entry, members)) and "subtasks" not in place:
                for task, content in tasks_under(document, place, "", entries):
                    yield Criterion(0, 0, task, *content)
            continue
        for key, member in members.items() if isinstance(members, dict) else enumerate(members):
            if is_whole_entry(member):
                content = entries.content(document, (*place, key), member)
                if isinstance(key, str) and content.terms.id is None:
                    content = content._replace(terms=content.terms._replace(id=key))
                yield Criterion(0, 0, (*place, key), *content)
