"""Enforcer's job in .gitlab-ci.yml."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from enforcer.core.git import Snapshot
from enforcer.core.paths import UNKNOWN_OWNER
from enforcer.core.patterns import regex
from enforcer.rules.policy.documents import items, settings_as_escapes, spelled, table
from enforcer.rules.policy.gitlab_files import CiFile, Table
from enforcer.rules.policy.guards import Guard
from enforcer.rules.policy.scripts import script_guards, steering_variables

# What is known of the variables in each kind of pipeline. A branch's name stands for any.
_PIPELINES: dict[str, dict[str, str]] = {
    "merge requests": {
        **dict.fromkeys(("CI_MERGE_REQUEST_ID", "CI_MERGE_REQUEST_IID", "CI_OPEN_MERGE_REQUESTS"), "1"),
        **dict.fromkeys(("CI_COMMIT_BRANCH", "CI_COMMIT_TAG"), ""),
        "CI_PIPELINE_SOURCE": "merge_request_event",
        "CI_DEFAULT_BRANCH": "\0default",
    },
    "the default branch": {
        **dict.fromkeys(
            ("CI_MERGE_REQUEST_ID", "CI_MERGE_REQUEST_IID", "CI_OPEN_MERGE_REQUESTS", "CI_COMMIT_TAG"), ""
        ),
        **dict.fromkeys(("CI_COMMIT_BRANCH", "CI_COMMIT_REF_NAME", "CI_DEFAULT_BRANCH"), "\0default"),
        "CI_PIPELINE_SOURCE": "push",
    },
}
# Where there are no merge request pipelines, that of its branch decides a merge.
_BRANCH = _PIPELINES["the default branch"] | {
    **dict.fromkeys(("CI_COMMIT_BRANCH", "CI_COMMIT_REF_NAME"), "\0work"),
    "CI_OPEN_MERGE_REQUESTS": "1",
}
_OPERAND = r"""\$\w+|"[^"]*"|'[^']*'|null"""
_TERM = regex(rf"({_OPERAND})(?: ?([=!])= ?({_OPERAND}))?")
_ADDRESS = regex(r"(?:https?|ssh|git|file)://[^\s'\"]+")
_RUNS = ("on_success", "always")


def gitlab_guards(snapshot: Snapshot) -> Iterator[Guard]:
    file = CiFile(snapshot)
    has_requests = has_merge_request_pipelines(file)
    pipelines = _PIPELINES if has_requests else _PIPELINES | {"merge requests": _BRANCH}
    for name, job in file.jobs().items():
        lines = [str(line) for key in ("before_script", "script") for line in file.flat(job.get(key))]
        source = _source(lines)
        for guard in script_guards(file.homes[name], "\n".join(lines), "", stops_on_error=True):
            guard = replace(guard, source=source).within(_ways_out(job))
            for kind, variables in pipelines.items():
                escapes = _ways_not_to_start(file, job, variables)
                yield replace(guard, duty=f"{guard.duty} on {kind}").within(escapes)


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
        holds = _holds(condition, _PIPELINES["merge requests"]) if condition else True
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
    return ", ".join(sorted(place for place in places if UNKNOWN_OWNER not in place)) or None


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
