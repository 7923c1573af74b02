"""Enforcer's steps in GitHub workflows, and what each enforces."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from enforcer.core.git import Snapshot
from enforcer.core.paths import UNKNOWN_OWNER, WORKFLOW_FOLDER, is_workflow
from enforcer.rules.policy import vendored
from enforcer.rules.policy.guards import (
    Duty,
    Guard,
    Trigger,
    items,
    read_data,
    read_text,
    settings_as_escapes,
    spelled,
    table,
)
from enforcer.rules.policy.scripts import script_guards, steering_variables

_NEUTRAL = ("comment", "suggestions", "token", "cache", "replay-errors")
# Input -> its default, and its values from the loosest to the strictest.
_ORDERED = {
    "fail-on": ("error", ("never", "error", "warning", "note")),
    "require-done": ("auto", ("false", "auto", "true")),
    "replay": ("none", ("none", "new", "all")),
}

Table = dict[Any, Any]

_REVIEW = "pull_request_review"
_USUAL_TYPES = ["opened", "synchronize", "reopened"]
_EVEN_AFTER_FAILURE = ("always()", "!cancelled()", "success() || failure()")
_NOT_AFTER_A_PUSH = "github.event.workflow_run.event != 'push'"
_NOT_SKIPPED = "github.event.workflow_run.conclusion != 'skipped'"
_HARMLESS_CONDITIONS = (
    *("true", "success()", "github.event.review.state != 'commented'", *_EVEN_AFTER_FAILURE),
    *(_NOT_AFTER_A_PUSH, _NOT_SKIPPED, f"{_NOT_AFTER_A_PUSH} && {_NOT_SKIPPED}"),
)


def _action_guards(path: str, action: str, step: Table, replay_results: set[str]) -> Iterator[Guard]:
    # Other actions have "enforcer" in their names. A step that is renamed stays known by its source.
    labels = (action.rstrip("/").rpartition("/")[2], spelled(step.get("id")), spelled(step.get("name")))
    ours = "enforcer" in map(str.lower, labels) or action == vendored.ACTION
    inputs = {str(name).lower(): spelled(value) for name, value in table(step.get("with")).items()}
    task = inputs.pop("task", "check")
    escapes = set()
    options = [""]
    for name, (default, order) in _ORDERED.items():
        value = inputs.pop(name, default)
        rank = order.index(value) if value in order else -1
        if rank < order.index(default):
            escapes.add(f"{name}: {value}")
        options += [f"{name}: {level}" for level in order[order.index(default) + 1 : rank + 1]]
    if inputs.get("replay-result") in replay_results:
        del inputs["replay-result"]
        options.append("replay-result")
    if held_out := inputs.pop("held-out", ""):
        options.append(f"held-out: {held_out}")
    for name, value in inputs.items():
        if name not in _NEUTRAL:
            escapes.add(f"{name}: {value}")
            options.append(f"{name}: {value}")
    source = None if ours and action.startswith(f"{UNKNOWN_OWNER}/") else action
    for option in options:
        yield Guard(path, Duty("action", task, option), frozenset(escapes), source=source, binding=ours)


def workflow_guards(snapshot: Snapshot) -> Iterator[Guard]:
    paths = list(filter(is_workflow, snapshot.under(WORKFLOW_FOLDER)))
    workflows = {
        path: table(read_data(snapshot, path))
        for path in paths
        if "enforcer" in read_text(snapshot, path).lower()
    }
    for path, workflow in workflows.items():
        triggers = dict(_triggers(workflow, list(workflows.values())))
        following = table(table(workflow.get("on")).get("workflow_run"))
        for job in map(table, table(workflow.get("jobs")).values()):
            for guard in _job_guards(path, workflow, job):
                if guard.duty.kind == "action" and guard.duty.name == "verdict":
                    yield from _verdict_guards(guard, following, triggers, list(workflows.values()))
                    continue
                for event, filters in triggers.items():
                    yield _triggered(guard, event, filters)


def _verdict_guards(
    guard: Guard, following: Table, triggers: Table, workflows: list[Table]
) -> Iterator[Guard]:
    """A verdict is given only at the end of another workflow's run, and none after a push."""
    if not following:
        return
    if "completed" in items(following.get("types", "completed")):
        following = {name: value for name, value in following.items() if name != "types"}
    guard = guard.within(settings_as_escapes(following, "types", "branches", "branches-ignore"))
    for event in triggers.keys() & {"pull_request", "merge_group"}:
        yield _triggered(guard, event, triggers[event])
    # After a review it starts the check again, as `task: rerun` does.
    if _REVIEW in triggers:
        escapes = frozenset(escape for escape in guard.escapes if escape.partition(":")[0] not in _ORDERED)
        rerun = replace(guard, duty=Duty("action", "rerun"), escapes=escapes)
        names = items(following.get("workflows"))
        signals = (
            one for one in workflows if one.get("name") in names and _REVIEW in dict(_triggers(one, []))
        )
        # A review whose own workflow is skipped starts no verdict.
        jobs = (table(job) for one in signals for job in table(one.get("jobs")).values())
        yield _triggered(
            rerun.within(way for job in jobs for way in _ways_out(job)), _REVIEW, triggers[_REVIEW]
        )


def _triggers(workflow: Table, others: list[Table]) -> Iterator[tuple[str, Table]]:
    on = workflow.get("on")
    for event, filters in (on if isinstance(on, dict) else dict.fromkeys(map(spelled, items(on)))).items():
        names = [str(name).replace("\\", "") for name in items(table(filters).get("workflows"))]
        followed = [other for other in others if other.get("name") in names]
        if event == "workflow_run" and followed:
            for other in followed:
                yield from _triggers(other, [])
        elif event not in ("workflow_dispatch", "schedule"):
            yield str(event), table(filters)


def _triggered(guard: Guard, event: str, filters: Table) -> Guard:
    """The guard as this event starts it, limited by the event's filters."""
    if event in ("pull_request", "pull_request_target"):
        filters = {"types": _USUAL_TYPES, **filters}
    only: dict[str, frozenset[str]] = {}
    escapes: list[str] = []
    for name, patterns in filters.items():
        values = list(map(spelled, items(patterns)))
        if any(value.startswith("!") for value in values):
            escapes.append(f"{name}: {spelled(values)}")
        elif str(name).endswith("-ignore"):
            escapes += [f"{name}: {value}" for value in values]
        elif name != "tags" and values != ["**"]:
            only[str(name)] = frozenset(values)
    if "tags" in filters and not filters.keys() & {"branches", "branches-ignore"}:
        only["branches"] = frozenset()
    return replace(guard, only=only).on(Trigger("github", event)).within(escapes)


def _job_guards(path: str, workflow: Table, job: Table) -> Iterator[Guard]:
    escapes = {*_ways_out(workflow), *_ways_out(job)}
    if job.get("needs") and spelled(job.get("if")) not in _EVEN_AFTER_FAILURE:
        escapes.add("it `needs` a job that may fail or be skipped, and a skipped job counts as a success")
    if "enforcer" in (called := spelled(job.get("uses")).partition("@")[0]).lower():
        yield Guard(path, Duty("workflow", called), frozenset(escapes | settings_as_escapes(job, "with")))
    steps = list(map(table, items(job.get("steps"))))
    for position, step in enumerate(steps):
        action = spelled(step.get("uses", "")).partition("@")[0]
        if action == vendored.ACTION and not _runs_the_bases_copy(workflow, steps[:position]):
            escapes.add(vendored.RUNS_ITS_OWN)
        if action == "actions/checkout" and "path" not in table(step.get("with")):
            chosen = settings_as_escapes(table(step.get("with")), "ref", "repository")
            escapes |= {f"checkout of {choice}" for choice in chosen if "pull_request.head" not in choice}
        if action:
            guards = _action_guards(path, action, step, _results_of_replays(workflow, job))
        else:
            guards = script_guards(path, str(step.get("run")), None, stops_on_error=True)
        for guard in guards:
            matrix = (
                table(job.get("strategy")) if "matrix." in spelled(step) and "shard" in spelled(step) else {}
            )
            yield guard.within([*escapes, *_ways_out(step), *settings_as_escapes(matrix, "matrix")])


def _runs_the_bases_copy(workflow: Table, earlier: list[Table]) -> bool:
    """Whether the steps before a vendored Action leave the base's copy in its place."""
    # Under `workflow_run`, the checkout is the default branch.
    is_the_bases = list(table(workflow.get("on"))) == ["workflow_run"]
    has_parent = False
    for step in earlier:
        if spelled(step.get("run")) == spelled("\n".join(vendored.GITHUB_SCRIPT)):
            is_the_bases = has_parent and step.keys() <= {"name", "run"}
        elif vendored.FOLDER in spelled(step) and not spelled(step.get("uses")).startswith(vendored.ACTION):
            is_the_bases = False
        elif spelled(step.get("uses")).startswith("actions/checkout@"):
            settings = table(step.get("with"))
            if "path" not in settings:
                is_plain = settings.keys().isdisjoint({"ref", "repository"})
                is_the_bases &= is_plain and not has_parent
                has_parent = is_plain and bool(
                    re.fullmatch(r"0|[2-9]|[1-9]\d+", spelled(settings.get("fetch-depth")))
                )
    return is_the_bases


def _results_of_replays(workflow: Table, job: Table) -> set[str]:
    """The expressions that give this job the result of a job that replays."""
    followed = (
        {"github.event.workflow_run.conclusion"} if "workflow_run" in table(workflow.get("on")) else set()
    )
    return followed | {
        f"needs.{name}.result"
        for name in map(spelled, items(job.get("needs")))
        for step in items(table(table(workflow.get("jobs")).get(name)).get("steps"))
        if table(table(step).get("with")).get("task") == "replay"
    }


def _ways_out(part: Table) -> Iterator[str]:
    """What a workflow, a job or a step says that can skip it or hide its failure."""
    if spelled(part.get("if", True)) not in _HARMLESS_CONDITIONS:
        yield from settings_as_escapes(part, "if")
    if spelled(part.get("continue-on-error", False)) != "false":
        yield from settings_as_escapes(part, "continue-on-error")
    if "run" in part or "defaults" in part:
        running = part if "run" in part else table(table(part["defaults"]).get("run"))
        yield from settings_as_escapes(running, "working-directory", "shell") - {"shell: bash", "shell: sh"}
    yield from (f"env {setting}" for setting in steering_variables(part.get("env")))
