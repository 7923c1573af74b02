"""Changes to `enforcer.toml`, and to the JSON Schemas that it holds contracts to."""

import hashlib
import json
import posixpath
from collections.abc import Callable, Iterator
from dataclasses import asdict
from typing import Any

from enforcer.core.catalogue import RULES
from enforcer.core.config import SEVERITY_ORDER, Config, load_config, readable_config
from enforcer.core.git import Snapshot
from enforcer.core.paths import CONFIG_PATH
from enforcer.rules.policy.guards import Loosening, loosening, read_data

_ANNOTATIONS = {"title", "description", "$comment", "examples", "default", "deprecated"}
_FLOORS = {"minimum", "minLength", "minItems", "minProperties"}
_CEILINGS = {"maximum", "maxLength", "maxItems", "maxProperties"}
# Adding one of these can only reject more.
_CONSTRAINTS = {"required", "type", "enum", "const", "pattern", "uniqueItems", "additionalProperties"}

Allowed = Callable[[Any, Any], bool]


def _rises(*order: object) -> Allowed:
    return lambda old, new: order.index(new) >= order.index(old)


def _grows(old: tuple[str, ...], new: tuple[str, ...]) -> bool:
    # Beside a negated pattern the order matters, and one more pattern can match fewer files.
    if any(pattern.startswith("!") for pattern in (*old, *new)):
        return new[: len(old)] == old and not any(pattern.startswith("!") for pattern in new[len(old) :])
    return set(new) >= set(old)


def _shrinks(old: tuple[str, ...], new: tuple[str, ...]) -> bool:
    return _grows(new, old)


def _waits_longer(old: float | None, new: float | None) -> bool:
    # Where the whole table came or went, its other settings say so.
    return old is None or new is None or new >= old


def _free(old: object, new: object) -> bool:
    return True


# Which changes to a setting loosen nothing. One that is not listed may not change at all.
_ALLOWED: dict[str, Allowed] = {
    "rules": _rises(*SEVERITY_ORDER),
    "contracts.include": _grows,
    "contracts.checklists": _grows,
    "contracts.spec_tools": lambda old, new: bool(new or not old),
    "contracts.exclude": _shrinks,
    "contracts.free_fields": _shrinks,
    "contracts.schemas": _free,  # judged by their content
    "evidence.level": _rises("attached", "recorded", "replayed", "discriminating", None, "sensitive"),
    "evidence.checks": _rises("any", "trusted"),
    "agents.require_list": _rises(False, True),
    "verify.rerun": _free,
    "verify.timeout": _free,
    "verify.server.timeout": _free,
    "verify.server.backend.timeout": _free,
    "judge.timeout": _waits_longer,
    "webhook.timeout": _waits_longer,
}


def config_loosenings(before: Snapshot, after: Snapshot) -> Iterator[Loosening]:
    new_config = load_config(after)
    # A file that cannot be read sets nothing, and must not block the change that mends it.
    if (old_config := readable_config(before)) is None:
        return
    if CONFIG_PATH not in after:
        # Even with default settings: the next policy and signers would be accepted as the first.
        yield loosening(CONFIG_PATH, "file", "present", None, "the file was removed")
    yield from setting_loosenings(old_config, new_config)
    yield from _schema_loosenings(before, old_config, after, new_config)


def setting_loosenings(old_config: Config, new_config: Config) -> Iterator[Loosening]:
    old, new = _settings(old_config), _settings(new_config)
    for name in sorted(old.keys() | new.keys()):
        was, now = old.get(name), new.get(name)
        allowed = _ALLOWED.get("rules" if name.startswith("rules.") else name)
        if was != now and not (allowed and allowed(was, now)):
            message = f"{name} went from {_shown(was) or 'unset'} to {_shown(now) or 'unset'}"
            yield loosening(CONFIG_PATH, name, _shown(was), _shown(now), message, name.rpartition(".")[2])


def _settings(config: Config) -> dict[str, Any]:
    """Every effective value by its dotted name, so that writing out a default is no change."""
    data = asdict(config)
    data["rules"] = {name: config.rules.get(name, rule.adjustable_severity) for name, rule in RULES.items()}
    return dict(_flatten("", data))


def _flatten(prefix: str, data: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in data.items():
        if isinstance(value, dict) and prefix + key not in _ALLOWED.keys() - {"rules"}:
            yield from _flatten(f"{prefix}{key}.", value)
        elif value is not None:
            yield prefix + key, value


def _shown(value: object) -> str | None:
    return None if value is None else json.dumps(value, ensure_ascii=False)


def _schema_loosenings(before: Snapshot, old: Config, after: Snapshot, new: Config) -> Iterator[Loosening]:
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
