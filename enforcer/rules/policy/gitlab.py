"""Enforcer's job in .gitlab-ci.yml, read as GitLab reads it."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import yaml

from enforcer.core.errors import DocumentError
from enforcer.core.git import Snapshot
from enforcer.core.globs import matcher
from enforcer.core.paths import GITLAB_CI, UNKNOWN_OWNER, is_gitlab_ci
from enforcer.core.patterns import regex
from enforcer.rules.policy import vendored
from enforcer.rules.policy.guards import Guard, Trigger, items, read_text, settings_as_escapes, spelled, table
from enforcer.rules.policy.scripts import script_guards, steering_variables

Table = dict[Any, Any]

_OLD_DEFAULTS = ("image", "services", "cache", "before_script", "after_script")
_NOT_JOBS = ("default", "include", "stages", "variables", "workflow", *_OLD_DEFAULTS)
_MOST_VALUES = 200_000
# GitLab's own limits.
_MOST_INCLUDES, _DEEPEST = 150, 11

_ON_REQUEST, _ON_DEFAULT_BRANCH = Trigger("gitlab-request"), Trigger("gitlab-default-branch")
# What is known of the variables in each kind of pipeline. A branch's name stands for any.
_PIPELINES: dict[Trigger, dict[str, str]] = {
    _ON_REQUEST: {
        **dict.fromkeys(("CI_MERGE_REQUEST_ID", "CI_MERGE_REQUEST_IID", "CI_OPEN_MERGE_REQUESTS"), "1"),
        **dict.fromkeys(("CI_COMMIT_BRANCH", "CI_COMMIT_TAG"), ""),
        "CI_PIPELINE_SOURCE": "merge_request_event",
        "CI_DEFAULT_BRANCH": "\0default",
    },
    _ON_DEFAULT_BRANCH: {
        **dict.fromkeys(
            ("CI_MERGE_REQUEST_ID", "CI_MERGE_REQUEST_IID", "CI_OPEN_MERGE_REQUESTS", "CI_COMMIT_TAG"), ""
        ),
        **dict.fromkeys(("CI_COMMIT_BRANCH", "CI_COMMIT_REF_NAME", "CI_DEFAULT_BRANCH"), "\0default"),
        "CI_PIPELINE_SOURCE": "push",
    },
}
# Where there are no merge request pipelines, that of its branch decides a merge.
_BRANCH = _PIPELINES[_ON_DEFAULT_BRANCH] | {
    **dict.fromkeys(("CI_COMMIT_BRANCH", "CI_COMMIT_REF_NAME"), "\0work"),
    "CI_OPEN_MERGE_REQUESTS": "1",
}
_OPERAND = r"""\$\w+|"[^"]*"|'[^']*'|null"""
_TERM = regex(rf"({_OPERAND})(?: ?([=!])= ?({_OPERAND}))?")
_ADDRESS = regex(r"(?:https?|ssh|git|file)://[^\s'\"]+")
_RUNS = ("on_success", "always")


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


def gitlab_guards(snapshot: Snapshot) -> Iterator[Guard]:
    file = CiFile(snapshot)
    has_requests = has_merge_request_pipelines(file)
    pipelines = _PIPELINES if has_requests else _PIPELINES | {_ON_REQUEST: _BRANCH}
    for name, job in file.jobs().items():
        lines = [str(line) for key in ("before_script", "script") for line in file.flat(job.get(key))]
        source = _source(lines)
        runs_its_own = [vendored.RUNS_ITS_OWN] if _runs_the_branchs_copy(lines) else []
        for guard in script_guards(file.homes[name], "\n".join(lines), None, stops_on_error=True):
            guard = replace(guard, source=source).within([*_ways_out(job), *runs_its_own])
            for trigger, variables in pipelines.items():
                escapes = _ways_not_to_start(file, job, variables)
                yield guard.on(trigger).within(escapes)


def has_merge_request_pipelines(file: CiFile) -> bool:
    """Unless a rule asks for them, GitLab runs pipelines for branches and tags alone."""
    if file.workflow_rules is not None:
        return _admits_requests(file.workflow_rules)
    return any(
        _admits_requests(file.flat(job.get("rules"))) or "merge_requests" in spelled(job.get("only"))
        for job in file.jobs().values()
    )


def _admits_requests(rules: list[Any]) -> bool:
    for rule in map(table, rules):
        condition = spelled(rule.get("if", ""))
        holds = _holds(condition, _PIPELINES[_ON_REQUEST]) if condition else True
        if rule.get("when") == "never":
            if holds and rule.keys().isdisjoint({"changes", "exists"}):
                return False
        elif holds or (holds is None and "merge_request" in condition.lower()):
            return True
    return False


def _source(lines: list[str]) -> str | None:
    """Where the script fetches Enforcer from, without the revision."""
    found = (address for line in lines if "enforcer" in line for address in _ADDRESS.findall(line))
    places = {re.sub(r"(\.git)?(@[^/@]*)?$", "", address, count=1) for address in found}
    places |= {vendored.FOLDER for line in lines if vendored.FOLDER in line}
    return ", ".join(sorted(place for place in places if UNKNOWN_OWNER not in place)) or None


def _runs_the_branchs_copy(lines: list[str]) -> bool:
    return vendored.FOLDER in "\n".join(lines).replace("\n".join(vendored.GITLAB_SCRIPT), "")


def _ways_out(part: Table) -> Iterator[str]:
    """What a job or one of its rules says that can skip it, hide its failure or steer it."""
    if part.get("allow_failure"):
        yield from settings_as_escapes(part, "allow_failure")
    if part.get("when", _RUNS[0]) not in _RUNS:
        yield from settings_as_escapes(part, "when")
    yield from settings_as_escapes(part, "only", "except", "trigger", "hooks")
    yield from settings_as_escapes(table(part.get("image")), "entrypoint") - {"entrypoint: []"}
    yield from (f"variable {setting}" for setting in steering_variables(part.get("variables")))
    for row in items(table(part.get("parallel")).get("matrix")):
        yield from (f"variable {setting}" for setting in steering_variables(row))


def _ways_not_to_start(file: CiFile, job: Table, variables: Mapping[str, str]) -> Iterator[str]:
    workflow = file.workflow_rules
    if workflow is not None:
        yield from (f"workflow: {escape}" for escape in _ways_past(workflow, variables))
    if job.get("rules") is not None:
        yield from _ways_past(file.flat(job["rules"]), variables)
    elif (
        workflow is None
        and variables["CI_MERGE_REQUEST_IID"]
        and "merge_requests" not in spelled(job.get("only"))
    ):
        yield "it has no rule for the merge request pipelines that other jobs start"


def _ways_past(rules: list[Any], variables: Mapping[str, str]) -> Iterator[str]:
    """The first rule that matches decides. One that only may match counts where it would weaken the job."""
    doubtful = []
    for rule in map(table, rules):
        holds = _holds(spelled(rule["if"]), variables) if "if" in rule else True
        if holds is False:
            continue
        if holds and rule.keys().isdisjoint({"changes", "exists"}):
            yield from _ways_out(rule)
            return
        condition = "; ".join(sorted(settings_as_escapes(rule, "if", "changes", "exists")))
        yield from (f"{escape} ({condition})" for escape in _ways_out(rule))
        doubtful.append(condition)
    yield f"it runs only with {doubtful[0]}" if doubtful else "no rule starts it"


def _holds(condition: str, variables: Mapping[str, str]) -> bool | None:
    """None where that depends on more than the kind of pipeline, or is past this simple reading."""
    if re.search(r"[()/]", condition) or any(
        re.search(r"[&|]", text) for text in re.findall(_OPERAND, condition)
    ):
        return None
    choices = [
        [_term(term.strip(), variables) for term in choice.split("&&")] for choice in condition.split("||")
    ]
    if any(all(terms) for terms in choices):
        return True
    return False if all(False in terms for terms in choices) else None


def _term(term: str, variables: Mapping[str, str]) -> bool | None:
    if not (match := _TERM.fullmatch(term)):
        return None
    left, right = (_value(operand, variables) for operand in (match[1], match[3] or "null"))
    if left is None or right is None:
        return None
    # The name of the default branch is not known here.
    if left.startswith("\0") != right.startswith("\0") and left and right:
        return None
    return (left == right) == (match[2] == "=")


def _value(operand: str, variables: Mapping[str, str]) -> str | None:
    return (
        variables.get(operand[1:]) if operand.startswith("$") else "" if operand == "null" else operand[1:-1]
    )
