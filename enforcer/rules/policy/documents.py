"""Other tools' settings files, read leniently: whatever is missing or malformed guards nothing."""

import tomllib
from collections.abc import Mapping
from typing import Any

from enforcer.core import limits
from enforcer.core.documents.encoding import decode
from enforcer.core.documents.parsing import parse
from enforcer.core.errors import DocumentError
from enforcer.core.git import Snapshot


def read_text(snapshot: Snapshot, path: str) -> str:
    content = None if snapshot.is_link(path) else snapshot.read(path)
    try:
        return decode(content or b"").text
    except DocumentError:
        return ""


def read_data(snapshot: Snapshot, path: str) -> Any:
    text = read_text(snapshot, path)
    try:
        if text and path.endswith(".toml"):
            return tomllib.loads(text)
        return parse(path, text).data if text else None
    except (DocumentError, ValueError, RecursionError):
        return None


def syntax_problem(snapshot: Snapshot, path: str) -> DocumentError | None:
    try:
        if path.endswith((".json", ".yaml", ".yml")):
            parse(path, decode(snapshot.read(path) or b"").text)
    except DocumentError as error:
        return error
    return None


def table(value: object) -> dict[Any, Any]:
    return value if isinstance(value, dict) else {}


def items(value: object) -> list[Any]:
    """A list, where the format also allows one bare value."""
    return value if isinstance(value, list) else [] if value is None else [value]


def spelled(value: object, depth: int = 0) -> str:
    """A setting as text, without the spacing and `${{ }}` that do not change its meaning."""
    if depth > limits.NESTING:
        return "…"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, dict):
        members = sorted(f"{key}: {spelled(inner, depth + 1)}" for key, inner in value.items())
        return "{" + ", ".join(members) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(spelled(inner, depth + 1) for inner in value) + "]"
    return " ".join(str(value).replace("${{", " ").replace("}}", " ").split())


def settings_as_escapes(settings: Mapping[Any, Any], *names: str) -> set[str]:
    return {f"{name}: {spelled(settings[name])}" for name in names if name in settings}
