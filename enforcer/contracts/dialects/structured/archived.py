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
from enforcer.core.patterns import regex

# These search the text backwards, so that they start at a colon, which is quick to find.
_JSON_KEY = regex(r':\s*+"([^"]{1,200}+)')
_YAML_KEY = regex(r":([^\n:]{1,200}+)")


def _collections(value: Any, path: KeyPath, is_archive: bool) -> Iterator[tuple[KeyPath, Any]]:
    """Each list or mapping that lies in an archive, outermost first."""
    if is_archive:
        yield path, value
    for key, member in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(member, dict | list):
            yield from _collections(
                member, (*path, key), is_archive or (isinstance(key, str) and names_an_archive(key))
            )


def archived_entries(
    path: str, source: Decoded, entries: EntryReader, whole_file: bool, with_subtasks: bool
) -> Iterator[Criterion]:
    """Those in the whole file, or only under a key such as `archived`."""
    # Most lists have no such key, and need not be parsed again to find that out.
    keys = (_YAML_KEY if path.lower().endswith((".yaml", ".yml")) else _JSON_KEY).findall(source.text[::-1])
    if not whole_file and not any(names_an_archive(key[::-1]) for key in set(keys)):
        return
    document = parse(path, source.text, several=True)
    is_collection = isinstance(document.data, dict | list)
    for place, members in _collections(document.data, (), whole_file) if is_collection else ():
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
