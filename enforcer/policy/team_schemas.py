"""Changes to the JSON Schemas that `enforcer.toml` holds contracts to."""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

from enforcer.config import CONFIG_PATH, Config
from enforcer.git import Snapshot
from enforcer.policy.documents import read_data
from enforcer.policy.guards import Loosening, loosening

_ANNOTATIONS = {"title", "description", "$comment", "examples", "default", "deprecated"}
_FLOORS = {"minimum", "minLength", "minItems", "minProperties"}
_CEILINGS = {"maximum", "maxLength", "maxItems", "maxProperties"}
# Adding one of these can only reject more.
_CONSTRAINTS = {"required", "type", "enum", "const", "pattern", "uniqueItems", "additionalProperties"}


def schema_loosenings(before: Snapshot, old: Config, after: Snapshot, new: Config) -> Iterator[Loosening]:
    for pattern, old_path in old.contracts.schemas.items():
        was = read_data(before, old_path)
        new_path = new.contracts.schemas.get(pattern)
        now = read_data(after, new_path) if new_path else None
        subject = f"schema of {pattern}"
        if new_path is None:
            message = f"{pattern} is no longer held to {old_path}"
            yield loosening(CONFIG_PATH, subject, _digest(was), None, message, "schemas")
        elif was is not None and not _as_strict(was, now):
            message = f"the schema of {pattern} may now accept more"
            yield loosening(new_path, subject, _digest(was), _digest(now), message, "")


def _digest(schema: Any) -> str | None:
    text = json.dumps(schema, sort_keys=True, default=str)
    return None if schema is None else f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"


def _as_strict(old: Any, new: Any) -> bool:
    if not isinstance(old, dict) or not isinstance(new, dict):
        return old is True or new is False or old == new
    added = new.keys() - old.keys() - _ANNOTATIONS
    return added <= _CONSTRAINTS | _FLOORS | _CEILINGS and all(
        key in new and _keyword_as_strict(key, old, new) for key in old.keys() - _ANNOTATIONS
    )


def _keyword_as_strict(key: str, schema: dict[str, Any], changed: dict[str, Any]) -> bool:
    old, new = schema[key], changed[key]
    if key in ("items", "additionalProperties"):
        return _as_strict(old, new)
    if key == "properties" and isinstance(old, dict) and isinstance(new, dict):
        # Naming a property frees it from `additionalProperties`.
        closed = schema.get("additionalProperties", True) is not True or "unevaluatedProperties" in schema
        kept = all(name in new and _as_strict(inner, new[name]) for name, inner in old.items())
        return kept and not (closed and new.keys() - old.keys())
    if key in ("required", "enum") and isinstance(old, list) and isinstance(new, list):
        fewer, more = (old, new) if key == "required" else (new, old)
        return all(value in more for value in fewer)
    if key in _FLOORS | _CEILINGS and isinstance(old, int | float) and isinstance(new, int | float):
        return new >= old if key in _FLOORS else new <= old
    return bool(old == new)
