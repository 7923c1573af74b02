"""The parts of a statement: cycles, predicates and actions."""

import re

from enforcer.contracts.dialects.looplang.lines import Line, LoopError, match, sequence
from enforcer.contracts.dialects.looplang.model import STEPS, Action, Predicate
from enforcer.core.text import quoted

_TIMES = r"(?: (\d{1,9}) times?)?"
_SKILL = (
    r'the skill "([^"]+)" (?:approves|scores (\d{1,9})(?: or more)?)'
    r"(?: on the (output|trajectory))?(?: by (\d{1,9}) judges?)?"
)
_ACTION_NAMES = {
    "edit": "edit(s|ing)?",
    "push": "push(es|ing)?",
    "deploy": "deploy(s|ments?)?",
    "migrate": "migrat(e|ions?)",
    "delete": "delet(es?|ions?)",
}


def parse_steps(text: str, line: Line) -> tuple[str, ...]:
    steps = tuple(step.lower() for step in sequence(text))
    if not steps:
        raise LoopError("the cycle has no steps", line, "Write `each cycle: plan, then act, then observe`.")
    for step in steps:
        if step not in STEPS:
            raise LoopError(
                f"{quoted(step)} is not a step: a cycle has only plan, act and observe", line, _instead(step)
            )
    return steps


def _instead(step: str) -> str:
    if all(word in (*STEPS, "and") for word in step.split()):
        return "Put a comma or `then` between the steps: `each cycle: plan, then act, then observe`."
    return (
        'Take it out of the cycle. For a check that must pass, write `done when "COMMAND" passes`; '
        f"for work that follows success, write `also: {step}`."
    )


def parse_predicate(text: str, line: Line) -> Predicate:
    if found := match(rf'the test "([^"]+)" passes{_TIMES}', text):
        return _repeated(Predicate("test", found[1], f'the test "{found[1]}" passes', line), found[2])
    if found := match(rf'"([^"]+)" (?:passes|succeeds){_TIMES}', text):
        return _repeated(_command(found[1], line), found[2])
    if found := match(rf'"([^"]+)" finds nothing{_TIMES}', text):
        return _repeated(Predicate("finds nothing", found[1], f'"{found[1]}" finds nothing', line), found[2])
    if found := match(r'a human confirms "([^"]+)"', text):
        return Predicate("human", found[1], f'a human confirms "{found[1]}"', line)
    if found := match(_SKILL, text):
        skill, score, subject, judges = found.groups("")
        spelling = f'the skill "{skill}" ' + (f"scores {int(score)} or more" if score else "approves")
        spelling += " on the trajectory" if subject.lower() == "trajectory" else ""
        spelling += f" by {int(judges)} judges" if int(judges or 1) > 1 else ""
        return Predicate("skill", skill, spelling, line)
    raise LoopError(
        f"{quoted(text)} is not a predicate",
        line,
        'Write `"COMMAND" passes`, `"COMMAND" finds nothing`, `the test "NAME" passes` or '
        '`a human confirms "TEXT"`. Inside the quotes, use single quotes.',
    )


def parse_check(text: str, line: Line) -> Predicate:
    """After `check:` a bare value is a command."""
    if match(rf'(the test|the skill|a human)\b.*|".*" (passes|succeeds|finds nothing){_TIMES}', text):
        return parse_predicate(text, line)
    found = match(r'"([^"]*)"', text)
    return _command(found[1] if found else text, line)


def _command(command: str, line: Line) -> Predicate:
    return Predicate("passes", command, f'"{command}" passes', line)


def _repeated(predicate: Predicate, times: str | None) -> Predicate:
    count = int(times or 1)
    return predicate._replace(text=f"{predicate.text} {count} times", times=count) if count > 1 else predicate


def parse_actions(text: str, line: Line) -> tuple[Action, ...]:
    return tuple(_action(part, line) for part in sequence(text) or [text])


def _action(text: str, line: Line) -> Action:
    if found := match(r'stop(?: and warn "([^"]+)")?', text):
        return Action("stop", found[1] or "")
    if found := match(r"reflect(?: on (.+))?", text):
        return Action("reflect", found[1] or "")
    if match(r"plan( again)?|replan", text):
        return Action("plan")
    if match(r"act( again)?", text):
        return Action("act")
    if match(r"observe", text):
        return Action("observe")
    if match(r"ask( a| the)? human", text):
        return Action("ask")
    raise LoopError(
        f"{quoted(text)} is not an action",
        line,
        'Use `stop`, `stop and warn "TEXT"`, `reflect`, `plan`, `act`, `observe` or `ask a human`.',
    )


def parse_action_classes(text: str) -> list[str]:
    """From `migrations or pushes`, migrate and push. Anything else stays as it was written."""
    parts = (part.strip(" \t.") for part in re.split(r"(?i),|\b(?:or|and)\b", text))
    names = [
        next((name for name, forms in _ACTION_NAMES.items() if match(forms, part)), None)
        for part in parts
        if part
    ]
    # "skipping, deleting, or loosening any test" is one thing, and its pieces make no sense alone.
    return [text.strip(" \t.")] if None in names else [name for name in names if name]
