"""What one use of the Action enforces, going by its inputs."""

from collections.abc import Iterator
from typing import Any

from enforcer.core.paths import UNKNOWN_OWNER
from enforcer.rules.policy.documents import spelled, table
from enforcer.rules.policy.guards import Guard

_NEUTRAL = ("comment", "suggestions", "token", "cache")
# Input -> its default, and its values from the loosest to the strictest.
_ORDERED = {
    "fail-on": ("error", ("never", "error", "warning", "note")),
    "require-done": ("auto", ("false", "auto", "true")),
    "replay": ("none", ("none", "new", "all")),
}


def action_guards(
    path: str, action: str, step: dict[Any, Any], replay_results: set[str], hardened: bool
) -> Iterator[Guard]:
    # Other actions have "enforcer" in their names. A step that is renamed stays known by its source.
    labels = (action.rstrip("/").rpartition("/")[2], spelled(step.get("id")), spelled(step.get("name")))
    ours = "enforcer" in map(str.lower, labels)
    inputs = {str(name).lower(): spelled(value) for name, value in table(step.get("with")).items()}
    task = f"runs Enforcer's {inputs.pop('task', 'check')}"
    escapes = set()
    qualifiers = {"": ours}
    for name, (default, order) in _ORDERED.items():
        value = inputs.pop(name, default)
        rank = order.index(value) if value in order else -1
        if rank < order.index(default):
            escapes.add(f"{name}: {value}")
        qualifiers |= {f" with {name}: {level}": ours for level in order[order.index(default) + 1 : rank + 1]}
    if inputs.get("replay-result") in replay_results or hardened:
        # Under pull_request_target, the workflows make the replay a required check of its own.
        qualifiers[" with the replay's result"] = ours and inputs.pop("replay-result", None) is not None
    for name, value in inputs.items():
        if name not in _NEUTRAL:
            escapes.add(f"{name}: {value}")
            qualifiers[f" with {name}: {value}"] = ours
    source = None if ours and action.startswith(f"{UNKNOWN_OWNER}/") else action
    for qualifier, binding in qualifiers.items():
        yield Guard(path, task + qualifier, frozenset(escapes), source=source, binding=binding)
