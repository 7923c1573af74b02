"""What the agent is told at each step."""

from collections.abc import Iterable, Mapping

from enforcer.commands.loops.agent import AgentStep
from enforcer.contracts.dialects.looplang.model import Loop

BLOCKED = "BLOCKED:"
_LONGEST_OUTPUT = 4000
_LONGEST_REPLY = 20_000
_READ_ONLY = "This step is read-only: if any file changes, the whole run fails."
_JOBS: dict[AgentStep, str] = {
    "plan": f"Plan the smallest change that meets the goal, and reply with the plan. {_READ_ONLY}",
    "act": "Change the project so that it meets the goal, and no further.",
    "reflect": f"The last try failed. Reply with why, and with what the next try should do. {_READ_ONLY}",
    "also": "The goal is met. Do the finishing pass below, and keep the goal met.",
}
_RULES = (
    "Enforcer decides when the goal is met, by running the checks as they stood at the start. Saying that "
    "you are done ends nothing, and a change to the goal or its checks is undone."
)
_LISTS = {
    "look at": "Look at",
    "examples": "Examples to follow",
    "knowledge": "Reference, to read and never edit",
    "skills": "Skills to use",
    "allow": "Allowed without asking",
}


def prompt(step: AgentStep, loop: Loop, sections: Mapping[str, str]) -> str:
    rules = _RULES
    if any(rule.on == "blocked" for rule in loop.transitions):
        rules += f" If you cannot go on without a person, make your last line `{BLOCKED} what you need`."
    lists = {title: _bullets(_without_failure(loop.listed(name))) for name, title in _LISTS.items()}
    checks = _bullets(predicate.text for predicate in loop.predicates)
    parts = {"Goal": loop.goal.value, "Done when": checks, **lists, **sections}
    written = [f"## {title}\n{text.strip()}" for title, text in parts.items() if text.strip()]
    return "\n\n".join([_JOBS[step], *written, rules]) + "\n"


def _without_failure(items: list[str]) -> list[str]:
    # The last failure is always given, in a section of its own.
    return [item for item in items if item.lower() != "the last failure"]


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def clipped_output(text: str) -> str:
    return _clipped(text, _LONGEST_OUTPUT)


def clipped_reply(text: str) -> str:
    return _clipped(text, _LONGEST_REPLY)


def _clipped(text: str, most: int) -> str:
    """Test runners put their summary last, so more of the end is kept."""
    text = text.strip()
    if len(text) <= most:
        return text
    return f"{text[: most // 4]}\n[{len(text) - most} characters left out]\n{text[most // 4 - most :]}"
