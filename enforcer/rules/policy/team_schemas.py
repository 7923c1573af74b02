"""Changes to the JSON Schemas that `enforcer.toml` holds contracts to."""

import hashlib
import json
import posixpath
from collections.abc import Iterator
from typing import Any

from enforcer.core.config import Config
from enforcer.core.git import Snapshot
from enforcer.core.paths import CONFIG_PATH
from enforcer.rules.policy.documents import read_data
from enforcer.rules.policy.guards import Loosening, loosening

_ANNOTATIONS = {"title", "description", "$comment", "examples", "default", "deprecated"}
_FLOORS = {"minimum", "minLength", "minItems", "minProperties"}
_CEILINGS = {"maximum", "maxLength", "maxItems", "maxProperties"}
# Adding one of these can only reject more.
_CONSTRAINTS = {"required", "type", "enum", "const", "pattern", "uniqueItems", "additionalProperties"}


def schema_loosenings(before: Snapshot, old: Config, after: Snapshot, new: Config) -> Iterator[Loosening]:
    for pattern, old_path in old.contracts.schemas.items():
        subject = f"schema of {pattern}"
        if pattern not in new.contracts.schemas:
            message = f"{pattern} is no longer held to {old_path}"
            yield loosening(CONFIG_PATH, subject, old_path, None, message, "schemas")
            continue
        pending = [(posixpath.normpath(old_path), posixpath.normpath(new.contracts.schemas[pattern]))]
        for source, target in pending:
            was, now = read_data(before, source), read_data(after, target)
            if was is not None and not _as_strict(was, now):
                message = f"the schema of {pattern} may now accept more"
                yield loosening(target, subject, _digest(was), _digest(now), message, "")
            for name in sorted(set(_references(was))):
                pair = (_beside(source, name), _beside(target, name))
                if pair not in pending:
                    pending.append(pair)


def _references(schema: Any) -> Iterator[str]:
    """The other files that it draws on."""
    if isinstance(schema, dict) and (name := str(schema.get("$ref", "")).partition("#")[0]):
        yield name
    for inner in schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ():
        yield from _references(inner)


def _beside(path: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), name))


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
