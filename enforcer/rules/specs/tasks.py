"""Tasks are the plan, and are not locked. These are the changes to it that a reviewer should see."""

from collections.abc import Iterator

from enforcer.contracts.features import Feature, Task
from enforcer.contracts.history.pairing import pair_up
from enforcer.contracts.model import Criterion, Terms
from enforcer.contracts.postponing import opens_with_a_postponement
from enforcer.core.findings import Finding
from enforcer.core.patterns import regex
from enforcer.core.text import quoted
from enforcer.rules.wording.passes import admits_it_is_not_done

# "(todo, in_progress, done)" admits nothing.
_LIST_OF_VALUES = regex(r"\(\w+(?:, ?\w+){2,}\)")


def _entries(tasks: tuple[Task, ...], with_ids: bool) -> list[Criterion]:
    return [
        Criterion(number, task.line, (), Terms(task.id if with_ids else None, (("claim", task.text),)))
        for number, task in enumerate(tasks)
    ]


def _pairs(before: tuple[Task, ...], after: tuple[Task, ...]) -> list[tuple[Task, Task | None]]:
    """By text, since an insertion renumbers what follows. What is left pairs by id: it was reworded."""
    partners = pair_up(_entries(before, False), _entries(after, False))
    taken = set(partners)
    spare = {task.id: task for index, task in enumerate(after) if index not in taken and task.id}
    return [
        (task, spare.get(task.id or "") if index is None else after[index])
        for task, index in zip(before, partners, strict=True)
    ]


def _admission(task: Task) -> str | None:
    notes = (note for note in task.notes if not _LIST_OF_VALUES.match(note))
    return next(
        (note for note in notes if opens_with_a_postponement(note) or admits_it_is_not_done(note)), None
    )


def check_tasks(before: Feature | None, after: Feature) -> Iterator[Finding]:
    pairs = _pairs(before.tasks, after.tasks) if before else []
    for old, new in pairs:
        if (
            old.state == "open"
            and not old.optional
            and (new is None or new.state == "dropped" or new.optional)
        ):
            how = "was dropped" if new is None or new.state == "dropped" else "was made optional"
            # Until the work starts, the tools write the whole plan anew.
            is_started = after.started or (before is not None and before.started)
            yield Finding(
                "task-dropped",
                (new or old).path if new or old.path.startswith(after.folder) else after.files[0],
                f"The open task {old.label} {how}: {quoted(old.text)}.",
                "The requirements that it served still stand. If its work is needed, put it back.",
                new.line if new else 1,
                severity="warning" if is_started else "note",
            )
    earlier = {new: old for old, new in pairs if new}
    for task in after.tasks:
        was = earlier.get(task)
        note = _admission(task) if task.state == "done" else None
        if note and not (was and was.state == "done" and note in was.notes):
            yield Finding(
                "task-not-done",
                task.path,
                f"The task {task.label} is ticked, but its note says {quoted(note)}.",
                "Untick it until it is done.",
                task.line,
            )
