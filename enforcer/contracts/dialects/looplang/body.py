"""The body of a loop or a stage."""

from collections.abc import Callable, Iterator, Sequence
from re import Match
from typing import Literal

from enforcer.contracts.dialects.looplang import phrases
from enforcer.contracts.dialects.looplang.lines import Block, Line, LoopError, block_at, items, match
from enforcer.contracts.dialects.looplang.model import (
    ENTRY_GATE,
    PLAN_GATE,
    REVIEW_GATE,
    Action,
    Cycle,
    Hook,
    Loop,
    Phrase,
    Settings,
    Transition,
)
from enforcer.contracts.dialects.looplang.settings import parse_setting
from enforcer.core.text import normalise, quoted

CYCLE = r"(?:then )?each cycle:\s*(.*)"
_HOOK = r"(before each cycle|after plan|after act|after observe|on commit|on push|on stop):\s*(.+)"
_CONDITIONS: dict[Literal["pass", "fail", "blocked"], str] = {
    "pass": "it passes(?: and (?:the )?goal is met)?",
    "fail": "it (?:fails|breaks)",
    "blocked": "(?:it is |it gets )?(?:blocked|stuck)",
}
_LISTS = {
    "look at": "look at|look in|files|context|in",
    "examples": "examples?",
    "knowledge": "knowledge",
    "also": "also(?: do)?",
    "skills": "use skills?",
}
# Prose and lists may go on over deeper lines.
_WRAPS = rf"(?:goal|the bar|{'|'.join(_LISTS.values())}):.*"
_RIGOROUS_TRIES = 8


def parse_loop(name: str | None, block: Block, inherited: Settings) -> Loop:
    loop = Loop(name, block.span, inherited, Phrase("", block.header))
    for statement in _statements(block.body):
        line = statement.header
        if line.match(r"hooks:?"):
            _hooks(loop, statement)
        elif line.match(r"git:?|models:.+"):
            loop.settings = loop.settings.overridden(parse_setting(statement) or {})
        elif reading := _recognise(line):
            reading[0](loop, reading[1], line)
        else:
            raise LoopError(f"{quoted(line.text)} is not a statement of a loop", line, _suggest(line))
    if not loop.goal.value:
        raise LoopError(f"{quoted(name or 'the loop')} has no goal", block.header, "Add a `goal:` line.")
    if loop.settings.get("rigor", "vibe coding") != "vibe coding":
        _add_rigor(loop)
    return loop


def _statements(lines: Sequence[Line]) -> Iterator[Block]:
    """A deeper line that reads as a statement is one, so indenting cannot hide a predicate in prose."""
    position = 0
    while position < len(lines):
        line = lines[position]
        if line.match(r"(git|hooks):?"):
            block = block_at(lines, position)
            position += 1 + len(block.body)
            yield block
            continue
        start, position = position, position + 1
        if line.match(_WRAPS):
            while (
                position < len(lines) and lines[position].indent > line.indent and _is_prose(lines[position])
            ):
                position += 1
        wrapped = lines[start:position]
        yield Block(line._replace(last=wrapped[-1].last, text=" ".join(part.text for part in wrapped)), ())


def _is_prose(line: Line) -> bool:
    return not (_recognise(line) or line.match(r"(git|hooks):?|models:.+"))


def _goal(loop: Loop, found: Match[str], line: Line) -> None:
    if loop.goal.value:
        raise LoopError("the loop already has a goal", line, "Keep one `goal:` line, or start another loop.")
    loop.goal = Phrase(found[1], line)


def _cycle(loop: Loop, found: Match[str], line: Line) -> None:
    if loop.cycle.level == "loop":
        raise LoopError("the loop already has a cycle", line, "Keep one `each cycle:` line.")
    loop.settings = loop.settings._replace(cycle=Cycle(phrases.parse_steps(found[1], line), "loop", line))


def _done_when(loop: Loop, found: Match[str], line: Line) -> None:
    loop.predicates.append(phrases.parse_predicate(found[1], line))


def _check(loop: Loop, found: Match[str], line: Line) -> None:
    loop.predicates.append(phrases.parse_check(found[1], line))


def _bar(loop: Loop, found: Match[str], line: Line) -> None:
    last = loop.predicates[-1] if loop.predicates else None
    if not last or last.kind != "skill" or line.indent <= last.line.indent:
        raise LoopError("`the bar:` belongs to a skill", line, 'Indent it under `done when the skill "…"`.')
    loop.predicates[-1] = last._replace(
        text=f"{last.text}; the bar: {found[1]}", line=last.line._replace(last=line.last)
    )


def _gate(loop: Loop, found: Match[str], line: Line) -> None:
    text = ENTRY_GATE + found[1] if found[1] else normalise(line.text.lower())
    loop.gates.append(Phrase(text, line))


def _list(loop: Loop, found: Match[str], line: Line) -> None:
    name = next(name for name, pattern in _LISTS.items() if match(pattern, found[1]))
    loop.lists.setdefault(name, []).extend(Phrase(item, line) for item in items(found[2]))


def _tools(loop: Loop, found: Match[str], line: Line) -> None:
    loop.lists.setdefault("tools", []).append(Phrase(found[1], line))


def _policy(loop: Loop, found: Match[str], line: Line) -> None:
    for name, pattern in (("allow", _ALLOW), ("ask", _ASK)):
        if part := line.match(pattern):
            classes = phrases.parse_action_classes(part[1])
            loop.lists.setdefault(name, []).extend(Phrase(text, line) for text in classes)


def _file(loop: Loop, found: Match[str], line: Line) -> None:
    name = "plan from" if found[1].lower().startswith("plan") else "remember in"
    loop.settings = loop.settings.overridden({name: Phrase(found[2], line)})


def _when(loop: Loop, found: Match[str], line: Line) -> None:
    event = next(event for event, pattern in _CONDITIONS.items() if match(pattern, found[1]))
    loop.transitions.append(Transition(event, phrases.parse_actions(found[2], line), line=line))


def _after(loop: Loop, found: Match[str], line: Line) -> None:
    if not int(found[1]):
        raise LoopError("a loop needs at least one try", line, "Write a number of 1 or more.")
    loop.transitions.append(Transition("tries", phrases.parse_actions(found[2], line), int(found[1]), line))


# Atomic, so that a long line is not searched again from every later "allow".
_ALLOW = r"(?>.*?\ballow )(.+?)\sautomatically\b.*"
_ASK = r"(?>.*?\bask me before )(.+?)(?:[,;.]?\s(?:but |and )?allow .*)?"
_Reader = Callable[[Loop, Match[str], Line], None]
_STATEMENTS: dict[str, _Reader] = {
    r"goal:\s*(.*)": _goal,
    CYCLE: _cycle,
    r"done when (.+)": _done_when,
    r"(?:check|verify):\s*(.+)": _check,
    r"the bar:\s*(.*)": _bar,
    rf"{PLAN_GATE}|{REVIEW_GATE}|{ENTRY_GATE}(.+)": _gate,
    rf"({'|'.join(_LISTS.values())}):\s*(.*)": _list,
    r'use tools from (?:the )?"([^"]+)"(?: server)?': _tools,
    r"allow\b.*\s(?:automatically\b|ask me before\s).*|ask me before .+": _policy,
    r'(remember in|keep a memory in|plan from) "([^"]+)"': _file,
    rf"when ({'|'.join(_CONDITIONS.values())})\s*:\s*(.+)": _when,
    r"after (\d{1,9}) (?:tries|try)\s*:\s*(.+)": _after,
}


def _recognise(line: Line) -> tuple[_Reader, Match[str]] | None:
    return next(((read, found) for form, read in _STATEMENTS.items() if (found := line.match(form))), None)


def _suggest(line: Line) -> str:
    if line.match(r"when\b.*"):
        return "Write `when it passes:`, `when it fails:` or `when blocked:`, and then the actions."
    if line.match(r"(loop|pipeline|flow|stage)\b.*:"):
        return "Indent it less, so that it is not inside this loop."
    return "Correct the line, or make it a comment with `#`; docs/loops.md lists the statements."


def _hooks(loop: Loop, block: Block) -> None:
    fix = 'Indent lines such as `after act: "COMMAND" passes` under `hooks:`.'
    if not block.body:
        raise LoopError("the `hooks:` block is empty", block.header, fix)
    for line in block.body:
        found = line.match(_HOOK)
        if not found:
            raise LoopError(f"{quoted(line.text)} is not a hook", line, fix)
        predicate = phrases.parse_predicate(found[2], line)
        if predicate.kind in ("human", "skill"):
            raise LoopError("a hook must be a command or a test", line, fix)
        loop.hooks.append(Hook(normalise(found[1].lower()), predicate))


def _add_rigor(loop: Loop) -> None:
    events = {transition.on for transition in loop.transitions}
    if loop.predicates and "fail" not in events:
        loop.transitions.append(Transition("fail", (Action("reflect"), Action("plan"))))
        events.add("fail")
    if "fail" in events and "tries" not in events:
        loop.transitions.append(Transition("tries", (Action("stop", "thrashing"),), _RIGOROUS_TRIES))
