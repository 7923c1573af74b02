"""Reading `enforcer.toml`, with errors that name the setting."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any, get_args

from enforcer.core.catalogue import RULES
from enforcer.core.config.settings import Config
from enforcer.core.documents.encoding import decode
from enforcer.core.documents.shapes import build_exactly
from enforcer.core.documents.toml_text import with_plain_spaces
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.git import Snapshot
from enforcer.core.paths import CONFIG_PATH

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

_REMEDY = "Correct it; docs/configuration.md lists every setting."


def load_config(snapshot: Snapshot) -> Config:
    content = snapshot.read(CONFIG_PATH)
    return Config() if content is None else parse_config(content)


def readable_config(snapshot: Snapshot) -> Config | None:
    """None where the file is absent or cannot be read."""
    with suppress(EnforcerError):
        return load_config(snapshot) if CONFIG_PATH in snapshot else None
    return None


@lru_cache(maxsize=4)
def parse_config(content: bytes) -> Config:
    import tomllib

    try:
        data = _as_meant(tomllib.loads(with_plain_spaces(decode(content).text)))
    except (ValueError, DocumentError, RecursionError) as error:
        raise EnforcerError(f"{CONFIG_PATH} is not valid TOML: {error}.", "Correct that line.") from error
    config = build_exactly(Config, data) or _validate(data)
    for name in config.rules.keys() - RULES.keys():
        raise EnforcerError(f"{CONFIG_PATH}: [rules] names an unknown rule, {name}.", _suggest(name, RULES))
    return config


def _validate(data: dict[str, Any]) -> Config:
    from pydantic import TypeAdapter, ValidationError

    try:
        return TypeAdapter(Config).validate_python(data)
    except ValidationError as error:
        raise _explain(error.errors()[0]) from error


def _as_meant(data: dict[str, Any]) -> dict[str, Any]:
    """A version in quotes, and a severity or a level in capitals, can mean only one thing."""
    if isinstance(version := data.get("version"), str) and version.strip().isdecimal():
        data["version"] = int(version)
    for table in (data[name] for name in ("rules", "evidence") if isinstance(data.get(name), dict)):
        for name, word in table.items():
            if isinstance(word, str):
                table[name] = "warning" if word.strip().lower() == "warn" else word.strip().lower()
    return data


def _explain(problem: "ErrorDetails") -> EnforcerError:
    location = [str(part) for part in problem["loc"]]
    name = ".".join(location)
    if problem["type"] == "unexpected_keyword_argument":
        return EnforcerError(
            f"{CONFIG_PATH}: unknown setting {name}.", _suggest(location[-1], _settings_in(location[:-1]))
        )
    if name == "version":
        is_later = isinstance(problem["input"], int) and problem["input"] > 1
        return EnforcerError(
            f"{CONFIG_PATH} has version {problem['input']!r}, and this Enforcer reads version 1.",
            "Upgrade Enforcer, or set `version = 1`."
            if is_later
            else "Set `version = 1`: it is the version of this file's format, not Enforcer's release.",
        )
    expected = problem["msg"].replace("a valid tuple", "a list").replace("Input should", "should")
    return EnforcerError(f"{CONFIG_PATH}: {name}: {expected[0].lower()}{expected[1:]}.", _REMEDY)


def _settings_in(tables: list[str]) -> list[str]:
    section: Any = Config
    for table in tables:
        kind = next(field.type for field in fields(section) if field.name == table)
        section = next(option for option in (kind, *get_args(kind)) if is_dataclass(option))
    return [field.name for field in fields(section)]


def _suggest(name: str, known: Iterable[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(name, list(known), n=1)
    return f"Did you mean {close[0]}?" if close else _REMEDY
