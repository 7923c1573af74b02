"""One model for every place that runs Enforcer: a duty, and the ways out of it."""

import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from enforcer.core import limits
from enforcer.core.documents.encoding import decode
from enforcer.core.documents.formats import parse
from enforcer.core.errors import DocumentError
from enforcer.core.findings import Change
from enforcer.core.git import Snapshot

# Amendments store a duty's sentence as the subject of their change, so these words are a file format.
# Code tells duties apart by their fields, never by these.
_DUTY_WORDS = {
    "command": "runs `enforcer {name}`",
    "action": "runs Enforcer's {name}",
    "workflow": "calls {name}",
    "review": "demands an owner's review of {name}",
}
_OPTION_WORDS = {"replay-result": "the replay's result"}
_TRIGGER_WORDS = {
    "script": "in {name}",
    "pre-commit": "at the {name} stage",
    "lefthook": "through Lefthook at {name}",
    "github": "on {name}",
    "gitlab-request": "on merge requests",
    "gitlab-default-branch": "on the default branch",
    "agent": "on {agent}'s {name}",
    "plugin": "in {agent}'s plugin",
}


class Loosening(NamedTuple):
    change: Change
    message: str
    # Text that marks the line to point at.
    marker: str = "enforcer"


def loosening(
    path: str, subject: str, before: str | None, after: str | None, message: str, marker: str = "enforcer"
) -> Loosening:
    return Loosening(Change(path, "policy", subject, before, after), message, marker)


class Trigger(NamedTuple):
    """What starts a guard."""

    kind: Literal[
        "script",
        "pre-commit",
        "lefthook",
        "github",
        "gitlab-request",
        "gitlab-default-branch",
        "agent",
        "plugin",
    ]
    # The script's path, the git hook, or the event.
    name: str = ""
    agent: str = ""


class Duty(NamedTuple):
    """What a guard does. Two guards with equal duties can replace each other."""

    kind: Literal["command", "action", "workflow", "review"]
    # The command's arguments, the Action's task, the called workflow, or the file to review.
    name: str
    # An input of the Action that is guarded in its own right, such as "fail-on: warning".
    option: str = ""
    trigger: Trigger | None = None

    @property
    def sentence(self) -> str:
        """Completes "this file no longer ...", as in "runs Enforcer's check on push"."""
        words = [_DUTY_WORDS[self.kind].format(name=self.name)]
        if self.option:
            words.append(f"with {_OPTION_WORDS.get(self.option, self.option)}")
        if self.trigger:
            words.append(_TRIGGER_WORDS[self.trigger.kind].format_map(self.trigger._asdict()))
        return " ".join(words)


@dataclass(frozen=True)
class Guard:
    path: str
    duty: Duty
    # Whatever can stop it from running, or its failure from counting.
    escapes: frozenset[str] = frozenset()
    # Those of the escapes that are taken every time.
    certain_escapes: frozenset[str] = frozenset()
    # Filters: name -> the only values for which it runs.
    only: Mapping[str, frozenset[str]] = field(default_factory=dict)
    # Where its code comes from, without the version.
    source: str | None = None
    # False for a guard that can stand in for another, but is free to go.
    binding: bool = True

    def within(self, escapes: Iterable[str]) -> "Guard":
        """The same guard, with these escapes added."""
        return replace(self, escapes=self.escapes.union(escapes))

    def on(self, trigger: Trigger) -> "Guard":
        return replace(self, duty=self.duty._replace(trigger=trigger))

    def terms(self) -> str:
        """Its source and its limits, as an amendment records them."""
        filters = (f"only {name}: {', '.join(sorted(values))}" for name, values in self.only.items())
        source = [f"from {self.source}"] if self.source else []
        return "; ".join([*source, *sorted([*self.escapes, *filters])]) or "always"

    def gaps(self, earlier: "Guard") -> list[str]:
        """Each way in which this holds less than `earlier` did."""
        gaps = sorted(self.escapes - earlier.escapes)
        for name, values in self.only.items():
            if name not in earlier.only or not values >= earlier.only[name]:
                gaps.append(f"only {name}: {', '.join(sorted(values)) or 'none'}")
        if earlier.source and (self.source or "").lower() != earlier.source.lower():
            gaps.append(f"its code comes from {self.source or 'elsewhere'}")
        return gaps


def compare_guards(before: Iterable[Guard], after: Iterable[Guard]) -> Iterator[Loosening]:
    """A guard survives if any file still does its duty as strictly, so moves and renames are silent."""
    remaining = list(after)
    for old in before:
        if not old.binding:
            continue
        duty = old.duty.sentence
        heirs = [
            (new.gaps(old), new)
            for new in remaining
            if new.duty == old.duty and (new.binding or new.source == old.source)
        ]
        if not heirs:
            yield loosening(old.path, duty, old.terms(), None, f"it no longer {duty}")
            continue
        gaps, nearest = min(heirs, key=lambda heir: len(heir[0]))
        if gaps:
            message = f"it is now limited or skipped ({'; '.join(gaps)})"
            yield loosening(nearest.path, duty, old.terms(), nearest.terms(), message)


def read_text(snapshot: Snapshot, path: str) -> str:
    content = None if snapshot.is_link(path) else snapshot.read(path)
    try:
        return decode(content or b"").text
    except DocumentError:
        return ""


def read_data(snapshot: Snapshot, path: str) -> Any:
    """The file's JSON, YAML or TOML. None where it is missing or cannot be read."""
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
    """The value if it is a mapping, or else an empty one."""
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
