"""A .gitlab-ci.yml as GitLab reads it: with its local includes, `extends`, `!reference` and `default`."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import yaml

from enforcer.core.errors import DocumentError
from enforcer.core.git import Snapshot
from enforcer.core.globs import matcher
from enforcer.core.paths import GITLAB_CI, is_gitlab_ci
from enforcer.rules.policy.documents import items, read_text, table

Table = dict[Any, Any]

_OLD_DEFAULTS = ("image", "services", "cache", "before_script", "after_script")
_NOT_JOBS = ("default", "include", "stages", "variables", "workflow", *_OLD_DEFAULTS)
_MOST_VALUES = 200_000
# GitLab's own limits.
_MOST_INCLUDES, _DEEPEST = 150, 11


class _Reference(tuple[Any, ...]):
    """The keys that lead to the value which a `!reference` stands for."""


class _Loader(yaml.SafeLoader):
    """Unlike the reader of contracts, it lets the last of two equal keys win, as GitLab does."""


_Loader.add_constructor("!reference", lambda loader, node: _Reference(loader.construct_sequence(node)))  # type: ignore[arg-type]


def parse_ci(text: str) -> Table:
    """The last document, since a `spec` header may come first. Raises `DocumentError`."""
    try:
        nodes = list(yaml.compose_all(text, _Loader))
        if not nodes or nodes[-1].tag.endswith(":null"):
            return {}
        if _size(nodes[-1], {}) > _MOST_VALUES:
            raise DocumentError("its aliases expand too far")
        data = _Loader("").construct_document(nodes[-1])
    except yaml.MarkedYAMLError as error:
        raise DocumentError(
            str(error.problem), error.problem_mark.line + 1 if error.problem_mark else 1
        ) from error
    # PyYAML fails in its own code on a value that does not fit its tag, as in `!!bool x`.
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, TypeError, RecursionError) as error:
        raise DocumentError("it is not YAML that GitLab reads") from error
    if not isinstance(data, dict):
        raise DocumentError("it is not a mapping of jobs")
    return data


def _size(node: yaml.Node, known: dict[int, int]) -> int:
    if isinstance(node, yaml.ScalarNode):
        return 1 + len(node.value) // 100
    if id(node) not in known:
        children = (
            node.value if isinstance(node, yaml.SequenceNode) else [n for pair in node.value for n in pair]
        )
        known[id(node)] = 1 + sum(_size(child, known) for child in children)
    return known[id(node)]


def ci_file_problem(snapshot: Snapshot, path: str) -> DocumentError | None:
    try:
        parse_ci(read_text(snapshot, path))
    except DocumentError as error:
        return error
    return None


class CiFile:
    """What cannot be read is empty, so that it guards nothing."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        # Each top-level key -> the file whose word on it counts most.
        self.homes: dict[Any, str] = {}
        self._seen: set[str] = set()
        self._budget = 10 * _MOST_VALUES
        self.settings: Table = {}
        with suppress(DocumentError, RecursionError):
            self.settings = self._file(GITLAB_CI)

    def _file(self, path: str) -> Table:
        self._seen.add(path)
        own = parse_ci(read_text(self._snapshot, path))
        merged: Table = {}
        for other in self._local_includes(own):
            if other not in self._seen and len(self._seen) < _MOST_INCLUDES:
                merged = _merged(merged, self._file(other))
        self.homes |= dict.fromkeys(own, path)
        return _merged(merged, own)

    def _local_includes(self, settings: Table) -> Iterator[str]:
        """Only those that always count, and whose changes are watched."""
        for include in items(settings.get("include")):
            name = table(include).get("local") if "rules" not in table(include) else None
            pattern = include if isinstance(include, str) else name
            if isinstance(pattern, str):
                matches = matcher(["/" + pattern.lstrip("/").replace("**.", "**/*.")])
                paths = self._snapshot.matching("gitlab")
                yield from (path for path in paths if is_gitlab_ci(path) and matches(path))

    @property
    def workflow_rules(self) -> list[Any] | None:
        rules = table(self.settings.get("workflow")).get("rules")
        return None if rules is None else self.flat(rules)

    def jobs(self) -> dict[Any, Table]:
        default = {key: self.settings[key] for key in _OLD_DEFAULTS if key in self.settings}
        default |= table(self.settings.get("default"))
        found = {}
        for name in self.settings:
            if name not in _NOT_JOBS and not str(name).startswith("."):
                job = {key: self._followed(value) for key, value in self._extended(name, 0).items()}
                variables = _inherited(table(self.settings.get("variables")), job, "variables")
                found[name] = _inherited(default, job, "default") | job
                found[name]["variables"] = variables | table(job.get("variables"))
        return found

    def _extended(self, name: object, depth: int) -> Table:
        self._budget -= 100
        is_sound = isinstance(name, str) and depth <= _DEEPEST and self._budget > 0
        own = table(self.settings.get(name)) if is_sound else {}
        merged: Table = {}
        for parent in items(own.get("extends")):
            merged = _merged(merged, self._extended(parent, depth + 1))
        return _merged(merged, own)

    def _followed(self, value: Any) -> Any:
        for _ in range(_DEEPEST):
            if not (isinstance(value, _Reference) and value):
                break
            keys, value = value[1:], self._extended(value[0], 0)
            for key in keys:
                value = table(value).get(str(key))
        return value

    def flat(self, value: Any, depth: int = 0) -> list[Any]:
        """A script or a list of rules, which may nest lists and references."""
        self._budget -= 1
        value = self._followed(value)
        if not isinstance(value, list):
            return items(value)
        is_sound = depth < _DEEPEST and self._budget > 0
        return [inner for item in value for inner in self.flat(item, depth + 1)] if is_sound else []


def _merged(under: Table, over: Table) -> Table:
    both = {
        key
        for key in under.keys() & over.keys()
        if isinstance(under[key], dict) and isinstance(over[key], dict)
    }
    return under | over | {key: _merged(under[key], over[key]) for key in both}


def _inherited(values: Table, job: Table, kind: str) -> Table:
    taken = table(job.get("inherit")).get(kind, True)
    return {key: value for key, value in values.items() if taken is True or key in items(taken)}
