"""`enforcer loop show`: what each loop will really do."""

from collections.abc import Iterator
from typing import Any

from enforcer.commands.loops.files import shown
from enforcer.contracts.dialects.looplang.model import FlowStep, Loop, LoopFile

_LEVELS = {
    "loop": "set by the loop, line {line}",
    "file": "the file's default, line {line}",
    "project": "the project's default, {path}:{line}",
    "default": "the built-in default",
}


def as_data(path: str, file: LoopFile) -> dict[str, Any]:
    loops, steps = [], []
    for definition in file.definitions:
        for name, body in definition.units:
            entry = {"id": name, "name": body.name, "line": body.span[0] + 1}
            if isinstance(body, Loop):
                pipeline = definition.name if definition.kind == "pipeline" else None
                loops.append(entry | {"pipeline": pipeline} | _loop(path, body))
            else:
                steps.append(entry | {"flow": definition.name} | _step(body))
    return {"schema_version": 1, "path": path, "loops": loops, "flow_steps": steps}


def _loop(path: str, loop: Loop) -> dict[str, Any]:
    steps, level, line = loop.cycle
    where = shown(loop.settings.project_path or path) if level == "project" else path
    limits = [rule.tries for rule in loop.transitions if rule.on == "tries" and rule.stops]
    return {
        "goal": loop.goal.value,
        "cycle": list(steps),
        "cycle_level": level,
        "cycle_set_at": {"path": where, "line": line.number} if line else None,
        "done_when": [predicate.text for predicate in loop.predicates],
        "gates": [gate.value for gate in loop.gates] + [f"ask me before {x}" for x in loop.listed("ask")],
        "also": loop.listed("also"),
        "tries": min(limits, default=None),
    }


def _step(step: FlowStep) -> dict[str, Any]:
    return {"run": step.file.value, "for_each_in": step.each_in, "gates": [gate.value for gate in step.gates]}


def as_lines(path: str, file: LoopFile) -> Iterator[str]:
    data = as_data(path, file)
    entries = sorted(data["loops"] + data["flow_steps"], key=lambda entry: entry["line"])
    if not entries:
        yield f"{path} defines no loop."
    for entry in entries:
        yield f"{path}:{entry['line']}: {entry['id'] or 'a loop without a name'}"
        yield from (f"  {label + ':':<11}{value}" for label, value in _rows(entry))


def _rows(entry: dict[str, Any]) -> Iterator[tuple[str, str]]:
    if "run" in entry:
        each = f", for each item in {entry['for_each_in']}" if entry["for_each_in"] else ""
        yield "run", entry["run"] + each
    else:
        level = _LEVELS[entry["cycle_level"]].format(**entry["cycle_set_at"] or {})
        yield "goal", entry["goal"]
        yield "cycle", f"{', '.join(entry['cycle'])} ({level})"
        yield from (("done when", text) for text in entry["done_when"])
        yield from (("also", text) for text in entry["also"])
        if entry["tries"]:
            yield "tries", f"at most {entry['tries']}"
    yield from (("gate", text) for text in entry["gates"])
