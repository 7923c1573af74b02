"""Changing what one entry says, or taking it out, and leaving every other byte of its file alone."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

from enforcer.contracts.annotations import without_markup
from enforcer.contracts.dialects.markdown.blocks import split_lines
from enforcer.contracts.dialects.structured.vocabulary import role_of, without_box
from enforcer.contracts.discovery import ContractReader
from enforcer.contracts.features import Files
from enforcer.contracts.model import OPTIONAL, Contract, Criterion
from enforcer.core.config import Config
from enforcer.core.documents.document import Document, KeyPath
from enforcer.core.documents.formats import parse
from enforcer.core.documents.splices import remove
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.text import Splice, counted, normalise, quoted, spliced

_MARKUP = "*_\\"


def steps_of(criterion: Criterion) -> tuple[str, ...]:
    """In Markdown, its sub-bullets."""
    terms = criterion.terms
    return terms.steps or tuple(text for name, text in terms.extras if name == "sub-bullet")


def reread(contract: Contract, content: bytes, files: Files | None = None) -> Contract:
    """Another version of the same file; with `files`, a feature has its tasks. Raises `DocumentError`."""
    result = ContractReader(Config()).read(contract.path, content, contract.dialect, known=True, files=files)
    assert result
    return result


def reword(contract: Contract, criterion: Criterion, text: str) -> bytes:
    text = normalise(text)
    splices = _replacements(contract, criterion, criterion.claim.removeprefix(OPTIONAL), text, is_step=False)
    # In Markdown the text may end in a note or a probe, which is no part of the claim.
    return _checked(
        contract, criterion, splices, lambda new: _opens(text, new.claim.removeprefix(OPTIONAL) or "\0")
    )


def change_step(contract: Contract, criterion: Criterion, number: int, text: str | None) -> bytes:
    """Steps count from 1. None drops the step."""
    steps = list(steps_of(criterion))
    if not 1 <= number <= len(steps):
        raise EnforcerError(
            f"{criterion.label} has {counted(len(steps), 'step')}, so there is no step {number}.",
            "`enforcer next` numbers the steps. To change other text, name it with --replace.",
        )
    old, new = steps[number - 1], text and normalise(text)
    steps[number - 1 : number] = [new] if new else []
    splices = _replacements(contract, criterion, old, new, is_step=True)
    return _checked(contract, criterion, splices, lambda entry: list(steps_of(entry)) == steps)


def replace_text(contract: Contract, criterion: Criterion, old: str, new: str) -> bytes:
    """Replaces a piece of any of its text, such as a number in its description or a path in its check."""
    if contract.is_markdown:
        splices = list(_in_lines(contract, criterion, old, normalise(new)))
    else:
        document = parse(contract.path, contract.source.text)
        found = [(path, text) for path, text in _texts(document, criterion.place) if old in text]
        splices = [splice for path, text in found for splice in _set(document, path, text.replace(old, new))]
    if len({splice.start for splice in splices}) != 1:
        raise EnforcerError(
            f"{quoted(old)} is {'in several places' if splices else 'nowhere'} in {criterion.label}.",
            "Give --replace a piece of text that the entry has exactly once.",
        )
    return _checked(contract, criterion, splices, lambda entry: entry.terms != criterion.terms)


def drop(contract: Contract, criterion: Criterion) -> bytes:
    """Its subtasks go with it."""
    text = contract.source.text
    entries = reread(contract, contract.source.encode(text)).criteria
    if contract.is_markdown:
        start, end = _extent(contract, criterion)
        splices = [Splice(start, end, "")]
        inside = range(int(criterion.place[0]) + 1, int(criterion.place[1]) + 1)
        kept = [entry for entry in entries if entry.line not in inside]
    else:
        splices = _removed(parse(contract.path, text), criterion.place)
        depth = len(criterion.place)
        kept = [entry for entry in entries if entry.place[:depth] != criterion.place]
    for content, result in _results(contract, splices):
        if [(entry.claim, entry.state) for entry in result.criteria] == [
            (entry.claim, entry.state) for entry in kept
        ]:
            return content
    raise _cannot(contract, criterion)


def _opens(text: str, claim: str) -> bool:
    return without_markup(text).startswith(without_markup(claim))


def _replacements(
    contract: Contract, criterion: Criterion, old: str, new: str | None, is_step: bool
) -> Iterator[Splice[str]]:
    """Each way to make the edit. The same words can stand in several places, and YAML has several quotings."""
    if contract.is_markdown:
        yield from _in_lines(contract, criterion, old, new)
        return
    document = parse(contract.path, contract.source.text)
    for path, text in _texts(document, criterion.place):
        inner = path[len(criterion.place) :]
        is_in_steps = bool(inner) and role_of(str(inner[0])) == "steps"
        if is_in_steps == is_step and without_box(normalise(text)) == old:
            yield from _removed(document, path) if new is None else _set(document, path, new)


def _texts(document: Document, path: KeyPath) -> Iterator[tuple[KeyPath, str]]:
    value: Any = document.value(path)
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from _texts(document, (*path, key))


def _set(document: Document, path: KeyPath, text: str) -> Iterator[Splice[str]]:
    if span := document.span(path):
        is_bare = document.text[span.value_start] not in "\"'|>"
        if is_bare and re.fullmatch(r"[^\W\d][\w .,()/%-]*", text) and " " in text and text == text.strip():
            yield Splice(span.value_start, span.end, text)
        yield Splice(span.value_start, span.end, json.dumps(text, ensure_ascii=False))


def _removed(document: Document, path: KeyPath) -> list[Splice[str]]:
    span, parent = document.span(path), document.span(path[:-1])
    if span is None or parent is None:
        return []
    if len(document.children(path[:-1])) == 1:
        return [Splice(parent.value_start, parent.end, "[]" if isinstance(path[-1], int) else "{}")]
    return [remove(document, path[:-1], span)]


def _extent(contract: Contract, criterion: Criterion) -> tuple[int, int]:
    """Where a Markdown entry starts and ends, without the blank lines after it."""
    lines = split_lines(contract.source.text)
    first, last = int(criterion.place[0]), min(int(criterion.place[1]), len(lines))
    while last > first + 1 and not lines[last - 1].strip():
        last -= 1
    return sum(map(len, lines[:first])), sum(map(len, lines[:last]))


def _in_lines(contract: Contract, criterion: Criterion, old: str, new: str | None) -> Iterator[Splice[str]]:
    """The words may be wrapped over several lines. With no new text, their lines go."""
    text, extent = contract.source.text, _extent(contract, criterion)
    # A spec tool's requirement is read without its emphasis, so its words are not in the file as such.
    for start, end in list(_find(text, extent, old, "")) or _find(text, extent, old, _MARKUP):
        if new is None:
            line_end = text.find("\n", end)
            yield Splice(text.rfind("\n", 0, start) + 1, line_end + 1 or len(text), "")
        else:
            yield Splice(start, end, new)


def _find(text: str, extent: tuple[int, int], words: str, marks: str) -> Iterator[tuple[int, int]]:
    """Each place of the words, whatever spaces and `marks` lie between their letters, with the marks around them."""
    offsets = [index for index in range(*extent) if not text[index].isspace() and text[index] not in marks]
    letters = "".join(text[index] for index in offsets)
    wanted = "".join(letter for letter in words if not letter.isspace() and letter not in marks)
    found = letters.find(wanted) if wanted else -1
    while found >= 0:
        start, end = offsets[found], offsets[found + len(wanted) - 1] + 1
        yield len(text[:start].rstrip(marks)), len(text) - len(text[end:].lstrip(marks))
        found = letters.find(wanted, found + len(wanted))


def _results(contract: Contract, splices: Iterable[Splice[str]]) -> Iterator[tuple[bytes, Contract]]:
    for splice in splices:
        with suppress(DocumentError):
            content = contract.source.encode(spliced(contract.source.text, [splice]))
            yield content, reread(contract, content)


def _checked(
    contract: Contract,
    criterion: Criterion,
    splices: Iterable[Splice[str]],
    is_right: Callable[[Criterion], bool],
) -> bytes:
    """The first edit that reads back as meant, with every status and every other entry as it was."""
    original = reread(contract, contract.source.encode(contract.source.text))

    def rest(version: Contract) -> list[object]:
        return [
            (entry.id, entry.state, None if entry.position == criterion.position else entry.terms)
            for entry in version.criteria
        ]

    for content, result in _results(contract, splices):
        if rest(result) == rest(original) and is_right(result.criteria[criterion.position - 1]):
            return content
    raise _cannot(contract, criterion)


def _cannot(contract: Contract, criterion: Criterion) -> EnforcerError:
    return EnforcerError(
        f"{contract.path}:{criterion.line}: this cannot be written into {criterion.label} without changing more.",
        "Name only the words that change, with --replace OLD --propose NEW; or a person edits it.",
    )
