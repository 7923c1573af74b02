"""Changing settings in `enforcer.toml`, with its comments and layout kept."""

import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from typing import Any, get_args, get_origin

import tomlkit

from enforcer.core.config import Config, parse_config
from enforcer.core.documents.encoding import decode, with_plain_spaces
from enforcer.core.errors import EnforcerError

Settings = Mapping[tuple[str, ...], Any]


def is_setting(name: str) -> bool:
    """Whether this dotted name is a table or a setting. `rules` and `schemas` take any key."""
    kind: Any = Config
    for key in name.split("."):
        section = next((option for option in (kind, *get_args(kind)) if is_dataclass(option)), None)
        if section is None:
            return get_origin(kind) is dict
        if (kind := next((field.type for field in fields(section) if field.name == key), None)) is None:
            return False
    return True


def read_settings(text: str, name: str | None = None) -> Settings:
    """Lines of TOML. With the `name` of a table they may be its keys, and with that of a setting its value."""
    path = tuple(name.split(".")) if name else ()
    # A shell passes \n on as two characters.
    for spelling in map(with_plain_spaces, (text, text.replace("\\n", "\n"))):
        with suppress(tomllib.TOMLDecodeError):
            data = tomllib.loads(spelling)
            is_whole = not path or path[0] in data
            if settings := dict(_leaves(data, () if is_whole else path)):
                _require_under(path, settings)
                return settings
    if not path:
        raise EnforcerError(
            "The proposal is not TOML.", 'Give the lines to add, such as: verify.setup = "npm ci"'
        )
    with suppress(tomllib.TOMLDecodeError):
        return dict(_leaves(tomllib.loads(f"value = {text}")["value"], path))
    return {path: text}


def _require_under(path: tuple[str, ...], settings: Settings) -> None:
    """Whoever accepts a request by its name must get that setting and no other."""
    for other in (other for other in settings if other[: len(path)] != path):
        raise EnforcerError(
            f"The proposal sets {'.'.join(other)}, which is not part of {'.'.join(path)}.",
            "Ask for that separately.",
        )


def _leaves(value: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(inner, (*path, key))
    else:
        yield path, value


def with_settings(content: bytes | None, settings: Settings) -> bytes:
    """None takes a setting out. Raises `EnforcerError` where the result is no valid configuration."""
    content = b"version = 1\n" if content is None else content
    parse_config(content)
    source = decode(content)
    document = tomlkit.parse(with_plain_spaces(source.text).replace("\r\n", "\n"))
    for path, value in settings.items():
        _put(document, path, value)
    result = source.encode(tomlkit.dumps(document).replace("\n", source.newline))
    parse_config(result)
    return result


def _put(table: Any, path: tuple[str, ...], value: Any) -> None:
    key, rest = path[0], path[1:]
    if rest and isinstance(table.get(key), dict):
        _put(table[key], rest, value)
        if value is None and not table[key]:
            del table[key]
    elif value is None:
        table.pop(key, None)
    else:
        for inner in reversed(rest):
            value = {inner: value}
        table[key] = value
