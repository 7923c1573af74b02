"""What is wrong with a loop on its own, whatever it was before."""

import re
from collections.abc import Iterable, Iterator

from enforcer.contracts.dialects.looplang.model import PLAN_GATE, REVIEW_GATE, Loop, Unit
from enforcer.contracts.model import Criterion, Terms
from enforcer.core.errors import DocumentError
from enforcer.core.findings import Finding
from enforcer.core.patterns import regex
from enforcer.core.text import quoted
from enforcer.rules.lint.wording import find_flaw

# A goal is often an order, which is vague when it gives a direction and no place to stop.
_OPEN_ENDED = regex(
    r"(?:improve|optimi[sz]e|refactor|clean ?up|polish|tidy|enhance|moderni[sz]e|simplify|speed up|tune)\b"
    r"(?!.*\b(?:so|until|to|into|under|below|without|by)\b).*"
    r"|make .*\b(?:better|faster|nicer|cleaner|prettier|simpler|good|nice|great|fast|more \w+)"
    r"|make (?:it|things|everything) work|(?:a )?(?:better|faster|cleaner|nicer)(?: \w+){1,2}"
    r"|fix (?:it|things|stuff|everything|(?:all )?(?:the )?(?:bugs|issues|problems|app|code))"
)


def invalid(path: str, error: DocumentError) -> Finding:
    fix = getattr(error, "fix", "Correct that line.")
    message = f"{error.problem[0].upper()}{error.problem[1:]}."
    return Finding("loop-invalid", path, message, fix, line=error.line, column=error.column)


def faults(path: str, units: Iterable[Unit]) -> Iterator[Finding]:
    for name, body in units:
        if isinstance(body, Loop) and (
            fault := blindness(path, name, body) or missing_plan(path, name, body)
        ):
            yield fault


def cycle_place(path: str, loop: Loop) -> tuple[str, int]:
    """The file and line that set the loop's cycle."""
    _, level, line = loop.cycle
    where = loop.settings.project_path if level == "project" else None
    return where or path, line.number if line else loop.span[0] + 1


def blindness(path: str, name: str | None, loop: Loop) -> Finding | None:
    steps = loop.cycle.steps
    if "observe" not in steps:
        where, line = cycle_place(path, loop)
        whose = (
            "The cycle"
            if loop.cycle.level == "loop"
            else f"The cycle that {_named(name, path, where)} inherits"
        )
        return Finding(
            "loop-blind",
            where,
            f"{whose} has no `observe`, so the loop can never see that it is done.",
            f"Write `each cycle: {', then '.join((*steps, 'observe'))}`.",
            line=line,
            criterion=name if loop.cycle.level == "loop" else None,
        )
    # Where nothing acts, an approved plan is itself the result.
    plan_is_result = loop.has_gate(PLAN_GATE) and "plan" in steps and "act" not in steps
    if loop.predicates or loop.has_gate(REVIEW_GATE) or plan_is_result:
        return None
    return Finding(
        "loop-blind",
        path,
        "There is nothing to observe, so the loop can never see that it is done.",
        f'Add `done when "COMMAND" passes`, or `{REVIEW_GATE}`.',
        line=loop.span[0] + 1,
        criterion=name,
    )


def _named(name: str | None, path: str, where: str) -> str:
    return (quoted(name) if name else "a loop") + (f" in {path}" if where != path else "")


def missing_plan(path: str, name: str | None, loop: Loop) -> Finding | None:
    steps = loop.cycle.steps
    if "plan" in steps or "act" not in steps or loop.settings.get("plan from"):
        return None
    if not _is_vague(loop.goal.value):
        return None
    return Finding(
        "criterion-vague",
        path,
        f"The cycle has no `plan`, and the goal {quoted(loop.goal.value)} is too vague to act on without one.",
        "Put `plan` back in the cycle. In a loop that is not yet committed, you can sharpen the goal instead.",
        line=loop.goal.line.number,
        criterion=name,
        severity="warning",
    )


def _is_vague(goal: str) -> bool:
    if not re.search(r"[\d`\"]", goal) and _OPEN_ENDED.fullmatch(goal[:300].lower().rstrip(".!")):
        return True
    return find_flaw(Criterion(1, 1, (), Terms(None, (("goal", goal),))), is_isc=False) is not None
