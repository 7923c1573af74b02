"""Changes to `enforcer.toml`. A setting that is not listed here as ordered may not change at all."""

import json
from collections.abc import Callable, Iterator
from dataclasses import asdict
from typing import Any, get_args

from enforcer.core.catalogue import RULES
from enforcer.core.config import Config, load_config
from enforcer.core.config.loading import readable_config
from enforcer.core.config.settings import SEVERITY_ORDER, RequiredLevel
from enforcer.core.git import Snapshot
from enforcer.core.paths import CONFIG_PATH
from enforcer.rules.policy.guards import Loosening, loosening
from enforcer.rules.policy.team_schemas import schema_loosenings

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


_ALLOWED: dict[str, Allowed] = {
    "rules": _rises(*SEVERITY_ORDER),
    "contracts.include": _grows,
    "contracts.checklists": _grows,
    "contracts.spec_tools": lambda old, new: bool(new or not old),
    "contracts.exclude": _shrinks,
    "contracts.free_fields": _shrinks,
    "contracts.schemas": _free,  # judged by their content
    "evidence.level": _rises(*get_args(RequiredLevel)),
    "evidence.checks": _rises("any", "trusted"),
    "agents.require_list": _rises(False, True),
    "verify.rerun": _rises(False, True),
    "verify.timeout": _free,
    "verify.server.timeout": _free,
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
    yield from schema_loosenings(before, old_config, after, new_config)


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
    data["rules"] = {name: config.rules.get(name, rule.severity) for name, rule in RULES.items()}
    return dict(_flatten("", data))


def _flatten(prefix: str, data: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in data.items():
        if isinstance(value, dict) and prefix + key not in _ALLOWED.keys() - {"rules"}:
            yield from _flatten(f"{prefix}{key}.", value)
        elif value is not None:
            yield prefix + key, value


def _shown(value: object) -> str | None:
    return None if value is None else json.dumps(value, ensure_ascii=False)
