"""Adding to a user's JSON, YAML or TOML settings and taking out again, with their comments and layout kept."""

import json
import re
from typing import Any

import tomlkit
import yaml
from tomlkit.items import AoT, Array

from enforcer.core.documents import splices
from enforcer.core.documents.document import Document, KeyPath
from enforcer.core.documents.formats import parse
from enforcer.core.errors import DocumentError
from enforcer.core.text import spliced


class _Dumper(yaml.SafeDumper):
    """Indents a list under its key, as pre-commit's own examples do."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)


_Dumper.add_representer(
    list,
    lambda dumper, values: dumper.represent_sequence(
        "tag:yaml.org,2002:seq", values, flow_style=all(isinstance(value, str) for value in values)
    ),
)


def is_blank(text: str) -> bool:
    """Whether it holds comments at most, which the parser refuses as a file that was lost."""
    return not re.search(r"(?m)^[^\S\n]*+[^#\s-]", text)


def add(path: str, text: str, keys: tuple[str, ...], values: list[Any]) -> str:
    """Extend the list at `keys`, making it and its parents as needed. Raises `DocumentError`."""
    if path.endswith(".toml"):
        return _add_to_toml(text, keys[0], values)
    depth, found = _deepest(parse(path, text), keys)
    if depth < len(keys) or not found:
        return put(path, text, keys, values)
    for value in values:
        text = _insert(parse(path, text), keys, _fragment(path, text, 0, value))
    return text


def put(path: str, text: str, keys: tuple[str, ...], value: Any) -> str:
    """Give a value to `keys`, which has none, making its parents as needed. Raises `DocumentError`."""
    if is_blank(text):
        gap = "\n" if text and not text.endswith("\n") else ""
        return text + gap + put(path, "{}", keys, value)
    document = parse(path, text)
    depth, found = _deepest(document, keys)
    place = keys[:depth]
    for key in reversed(keys[depth:]):
        value = {key: value}
    if found:
        return _insert(document, place, _fragment(path, text, keys[depth], value[keys[depth]]))
    span = document.span(place)
    if not place or span is None:
        return _dump(path, text, value) + "\n"
    fragment = _fragment(path, text, place[-1], value)
    return spliced(text, [splices.replace(document, place[:-1], span, fragment)])


def take_out(path: str, text: str, keys: KeyPath) -> str:
    """Remove what is at `keys`, and the parents that hold nothing else. Raises `DocumentError`."""
    if path.endswith(".toml"):
        return _take_out_of_toml(text, keys)
    document = parse(path, text)
    while len(keys) > 1 and len(document.children(keys[:-1])) == 1:
        keys = keys[:-1]
    if (span := document.span(keys)) is None:
        raise document.error(keys, "Enforcer's entry comes from an alias")
    parent = keys[:-1]
    if len(document.children(parent)) > 1:
        return spliced(text, [splices.remove(document, parent, span)])
    return "{}\n" if document.is_flow(parent) else text[: span.start] + text[span.end :].lstrip()


def _add_to_toml(text: str, key: str, values: list[Any]) -> str:
    """To a list at the top level."""
    document = tomlkit.parse(text)
    found = document.get(key)
    if isinstance(found, AoT):
        gap = "\n" if text.endswith("\n") else "\n\n"
        return toml_like(text, text + gap + tomlkit.dumps({key: values}))
    if found is None:
        # Before any table, and after the comments that open the file.
        opening = re.match(r"(?:#.*\n)*", text)
        at = opening.end() if opening else 0
        array = tomlkit.array()
        array.extend(values)
        return toml_like(text, text[:at] + tomlkit.dumps({key: array}) + text[at:])
    if not isinstance(found, Array):
        raise DocumentError(f"{key} is not written as a list")
    found.extend(values)
    return toml_like(text, document.as_string())


def _take_out_of_toml(text: str, keys: KeyPath) -> str:
    holder: Any = (document := tomlkit.parse(text))
    for key in keys[:-1]:
        holder = holder[key]
    # A table that `add` appended goes as text: tomlkit would take the comments that follow it along.
    if len(keys) == 2 and isinstance(holder, AoT):
        added = "\n" + tomlkit.dumps({str(keys[0]): [holder[int(keys[1])].unwrap()]})
        if (added := toml_like(text, added)) in text:
            return text.replace(added, "")
    del holder[keys[-1]]
    return document.as_string()


def toml_like(old: str, new: str) -> str:
    """tomlkit ends the lines that it adds with LF, also in a file that has CRLF."""
    is_crlf = old.count("\r\n") == old.count("\n") > 0
    return re.sub(r"\r?\n", "\r\n", new) if is_crlf else new


def _deepest(document: Document, keys: tuple[str, ...]) -> tuple[int, Any]:
    """How many of the keys exist, and the value that they lead to."""
    depth = 0
    found: Any = document.data
    while True:
        kind, name = (list, "a list") if depth == len(keys) else (dict, "an object")
        if found is not None and not (type(found) is kind and (not found or document.children(keys[:depth]))):
            raise document.error(
                keys[:depth], f"{'.'.join(keys[:depth]) or 'the file'} is not written as {name}"
            )
        if depth == len(keys) or not found or keys[depth] not in found:
            return depth, found
        depth += 1
        found = document.value(keys[:depth])


def _insert(document: Document, place: tuple[str, ...], fragment: splices.Fragment) -> str:
    return spliced(document.text, [splices.insert(document, place, document.children(place)[-1], fragment)])


def _fragment(path: str, text: str, key: str | int, value: Any) -> splices.Fragment:
    origin = parse(path, _dump(path, text, [value] if isinstance(key, int) else {key: value}))
    return splices.Fragment(key, value, origin, (key,))


def _dump(path: str, text: str, value: Any) -> str:
    if not path.endswith(".json"):
        flat = isinstance(value, list) and isinstance(value[0], str)
        return (
            f"- {value[0]}" if flat else yaml.dump(value, Dumper=_Dumper, sort_keys=False, width=200).rstrip()
        )
    indent = re.search(r"(?m)^[ \t]+(?=\")", text)
    return json.dumps(value, indent=indent[0] if indent else 2)
