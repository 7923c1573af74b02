"""Reads a loop file: its settings, loops, pipelines and flows, with the project's defaults."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import PurePath
from re import Match
from typing import Literal

from enforcer.contracts.dialects.looplang.model import (
    ENTRY_GATE,
    PLAN_GATE,
    REVIEW_GATE,
    STEPS,
    Action,
    Cycle,
    FlowStep,
    Hook,
    Loop,
    LoopDefinition,
    LoopError,
    LoopFile,
    LoopLine,
    Phrase,
    Predicate,
    Settings,
    StatementBlock,
    Transition,
    Unit,
    block_at,
    blocks,
    items,
    match,
    read_lines,
    sequence,
)
from enforcer.contracts.names import companion_paths
from enforcer.core.documents.encoding import decode
from enforcer.core.text import normalise, quoted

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

_MODEL_STEPS = ("plan", "act", "reflect", "also")

_SINGLE = {
    "live": r"live\s*=\s*(true|false)",
    "use": r"use (?:the )?(.+?)(?:\smethod)?",
    "run with": r"(?:run with|runner) (.+)",
    "schedule": r"schedule:\s*(.+)",
    "target": r"target:\s*(.+)",
    "notify": r"notify:\s*(.+)",
    "rigor": r"rigor:\s*(vibe coding|structured ai-assisted|agentic engineering)",
    "mode": r"mode:\s*(conductor|orchestrator)",
    "runs as": r"runs as:\s*(.+)",
}
_KEYWORDS = ("live", "rigor", "mode")
# For each block: a line's pattern, the setting that it gives, and the value. None: the line itself.
_BLOCKS: dict[str, list[tuple[str, str, str | None]]] = {
    "git": [
        (r"work in place", "git work", "in place"),
        (r'work on a branch(?: "(?P<branch>[^"]+)")?', "git work", "branch"),
        (r'work in a worktree(?: "(?P<branch>[^"]+)")?', "git work", "worktree"),
        (r"commit when (the goal is met|done)", "git commit", "done"),
        (r"commit each cycle", "git commit", "cycle"),
        (r"commit each story", "git commit", "story"),
        (r"commit never|do not commit", "git commit", "never"),
        (r"push( when done)?", "git push", "true"),
        (r"do not push", "git push", "false"),
        (r"open a (pull request|pr)", "git pull request", "true"),
    ],
    "observe": [
        (r"trace( every cycle)?", "trace", "true"),
        (r"meter (tokens and cost|cost|tokens)", "meter", None),
        (r"stop and warn if cost exceeds .+", "cost limit", None),
    ],
    "sandbox": [
        (r'no network( access)?|allow egress to "[^"]+"( only)?|(cap|cannot reach)\b.*', "sandbox", None)
    ],
}
_EXAMPLES = {"git": "commit when the goal is met", "observe": "trace every cycle", "sandbox": "no network"}

_CYCLE = r"(?:then )?each cycle:\s*(.*)"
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

_NAME = r'(?:\s*"([^"]*)"\s*:?|\s([^"]+?):?|:?)'
_RUN = r'(?:then )?run "([^"]+)"(?: with the result of ([^:]+))?:?'


def _parse_steps(text: str, line: LoopLine) -> tuple[str, ...]:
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


def _parse_predicate(text: str, line: LoopLine) -> Predicate:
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


def _parse_check(text: str, line: LoopLine) -> Predicate:
    """After `check:` a bare value is a command."""
    if match(rf'(the test|the skill|a human)\b.*|".*" (passes|succeeds|finds nothing){_TIMES}', text):
        return _parse_predicate(text, line)
    found = match(r'"([^"]*)"', text)
    return _command(found[1] if found else text, line)


def _command(command: str, line: LoopLine) -> Predicate:
    return Predicate("passes", command, f'"{command}" passes', line)


def _repeated(predicate: Predicate, times: str | None) -> Predicate:
    count = int(times or 1)
    return predicate._replace(text=f"{predicate.text} {count} times", times=count) if count > 1 else predicate


def _parse_actions(text: str, line: LoopLine) -> tuple[Action, ...]:
    return tuple(_action(part, line) for part in sequence(text) or [text])


def _action(text: str, line: LoopLine) -> Action:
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


def _parse_action_classes(text: str) -> list[str]:
    """From `migrations or pushes`, migrate and push. Anything else stays as it was written."""
    parts = (part.strip(" \t.") for part in re.split(r"(?i),|\b(?:or|and)\b", text))
    names = [
        next((name for name, forms in _ACTION_NAMES.items() if match(forms, part)), None)
        for part in parts
        if part
    ]
    # "skipping, deleting, or loosening any test" is one thing, and its pieces make no sense alone.
    return [text.strip(" \t.")] if None in names else [name for name in names if name]


def _parse_setting(block: StatementBlock) -> dict[str, Phrase] | None:
    """None if the header is no setting."""
    line = block.header
    if found := line.match(r"(git|observe|sandbox):?"):
        return _block(found[1].lower(), block)
    if found := line.match(r"models:\s*(.+)"):
        return _models(found[1], line)
    for name, pattern in _SINGLE.items():
        if found := line.match(pattern):
            value = " ".join(found[1].lower().split()) if name in _KEYWORDS else found[1].strip()
            return {name: Phrase(value, line)}
    if line.match(r"rigor:.*"):
        raise LoopError(
            "unknown rigor", line, "Use vibe coding, structured ai-assisted or agentic engineering."
        )
    return None


def _block(name: str, block: StatementBlock) -> dict[str, Phrase]:
    fix = f"Indent lines such as `{_EXAMPLES[name]}` under it; docs/loops.md lists them."
    if not block.body:
        raise LoopError(f"the `{name}:` block is empty", block.header, fix)
    values = {}
    for line in block.body:
        for pattern, setting, value in _BLOCKS[name]:
            if found := line.match(pattern):
                values[setting] = Phrase(value or line.text, line)
                if branch := found.groupdict().get("branch"):
                    values["git branch"] = Phrase(branch, line)
                break
        else:
            raise LoopError(f"{quoted(line.text)} does not belong in a `{name}:` block", line, fix)
    return values


def _models(text: str, line: LoopLine) -> dict[str, Phrase]:
    everywhere, values = {}, {}
    for clause in filter(None, map(str.strip, text.split(","))):
        if found := match(r"(fast|strong) (\S+)", clause):
            values[f"model {found[1].lower()}"] = Phrase(found[2], line)
        elif found := match(rf"({'|'.join(_MODEL_STEPS)}) (fast|strong)", clause):
            values[f"tier {found[1].lower()}"] = Phrase(found[2].lower(), line)
        elif found := match(r"all (fast|strong)", clause):
            everywhere = {f"tier {step}": Phrase(found[1].lower(), line) for step in _MODEL_STEPS}
        elif not match(r"observe\b.*", clause):
            raise LoopError(
                f"{quoted(clause)} names no model or tier",
                line,
                "Write, for example, `models: fast haiku, strong opus, plan strong`.",
            )
    return everywhere | values


def _parse_loop(name: str | None, block: StatementBlock, inherited: Settings) -> Loop:
    loop = Loop(name, block.span, inherited, Phrase("", block.header))
    for statement in _statements(block.body):
        line = statement.header
        if line.match(r"hooks:?"):
            _hooks(loop, statement)
        elif line.match(r"git:?|models:.+"):
            loop.settings = loop.settings.overridden(_parse_setting(statement) or {})
        elif reading := _recognise(line):
            reading[0](loop, reading[1], line)
        else:
            raise LoopError(f"{quoted(line.text)} is not a statement of a loop", line, _suggest(line))
    if not loop.goal.value:
        raise LoopError(f"{quoted(name or 'the loop')} has no goal", block.header, "Add a `goal:` line.")
    if loop.settings.get("rigor", "vibe coding") != "vibe coding":
        _add_rigor(loop)
    return loop


def _statements(lines: Sequence[LoopLine]) -> Iterator[StatementBlock]:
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
        yield StatementBlock(
            line._replace(last=wrapped[-1].last, text=" ".join(part.text for part in wrapped)), ()
        )


def _is_prose(line: LoopLine) -> bool:
    return not (_recognise(line) or line.match(r"(git|hooks):?|models:.+"))


def _goal(loop: Loop, found: Match[str], line: LoopLine) -> None:
    if loop.goal.value:
        raise LoopError("the loop already has a goal", line, "Keep one `goal:` line, or start another loop.")
    loop.goal = Phrase(found[1], line)


def _cycle(loop: Loop, found: Match[str], line: LoopLine) -> None:
    if loop.cycle.level == "loop":
        raise LoopError("the loop already has a cycle", line, "Keep one `each cycle:` line.")
    loop.settings = loop.settings._replace(cycle=Cycle(_parse_steps(found[1], line), "loop", line))


def _done_when(loop: Loop, found: Match[str], line: LoopLine) -> None:
    loop.predicates.append(_parse_predicate(found[1], line))


def _check(loop: Loop, found: Match[str], line: LoopLine) -> None:
    loop.predicates.append(_parse_check(found[1], line))


def _bar(loop: Loop, found: Match[str], line: LoopLine) -> None:
    last = loop.predicates[-1] if loop.predicates else None
    if not last or last.kind != "skill" or line.indent <= last.line.indent:
        raise LoopError("`the bar:` belongs to a skill", line, 'Indent it under `done when the skill "…"`.')
    loop.predicates[-1] = last._replace(
        text=f"{last.text}; the bar: {found[1]}", line=last.line._replace(last=line.last)
    )


def _gate(loop: Loop, found: Match[str], line: LoopLine) -> None:
    text = ENTRY_GATE + found[1] if found[1] else normalise(line.text.lower())
    loop.gates.append(Phrase(text, line))


def _list(loop: Loop, found: Match[str], line: LoopLine) -> None:
    name = next(name for name, pattern in _LISTS.items() if match(pattern, found[1]))
    loop.lists.setdefault(name, []).extend(Phrase(item, line) for item in items(found[2]))


def _tools(loop: Loop, found: Match[str], line: LoopLine) -> None:
    loop.lists.setdefault("tools", []).append(Phrase(found[1], line))


def _policy(loop: Loop, found: Match[str], line: LoopLine) -> None:
    for name, pattern in (("allow", _ALLOW), ("ask", _ASK)):
        if part := line.match(pattern):
            classes = _parse_action_classes(part[1])
            loop.lists.setdefault(name, []).extend(Phrase(text, line) for text in classes)


def _file(loop: Loop, found: Match[str], line: LoopLine) -> None:
    name = "plan from" if found[1].lower().startswith("plan") else "remember in"
    loop.settings = loop.settings.overridden({name: Phrase(found[2], line)})


def _when(loop: Loop, found: Match[str], line: LoopLine) -> None:
    event = next(event for event, pattern in _CONDITIONS.items() if match(pattern, found[1]))
    loop.transitions.append(Transition(event, _parse_actions(found[2], line), line=line))


def _after(loop: Loop, found: Match[str], line: LoopLine) -> None:
    if not int(found[1]):
        raise LoopError("a loop needs at least one try", line, "Write a number of 1 or more.")
    loop.transitions.append(Transition("tries", _parse_actions(found[2], line), int(found[1]), line))


# Atomic, so that a long line is not searched again from every later "allow".
_ALLOW = r"(?>.*?\ballow )(.+?)\sautomatically\b.*"
_ASK = r"(?>.*?\bask me before )(.+?)(?:[,;.]?\s(?:but |and )?allow .*)?"
_Reader = Callable[[Loop, Match[str], LoopLine], None]
_STATEMENTS: dict[str, _Reader] = {
    r"goal:\s*(.*)": _goal,
    _CYCLE: _cycle,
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


def _recognise(line: LoopLine) -> tuple[_Reader, Match[str]] | None:
    return next(((read, found) for form, read in _STATEMENTS.items() if (found := line.match(form))), None)


def _suggest(line: LoopLine) -> str:
    if line.match(r"when\b.*"):
        return "Write `when it passes:`, `when it fails:` or `when blocked:`, and then the actions."
    if line.match(r"(loop|pipeline|flow|stage)\b.*:"):
        return "Indent it less, so that it is not inside this loop."
    return "Correct the line, or make it a comment with `#`; docs/loops.md lists the statements."


def _hooks(loop: Loop, block: StatementBlock) -> None:
    fix = 'Indent lines such as `after act: "COMMAND" passes` under `hooks:`.'
    if not block.body:
        raise LoopError("the `hooks:` block is empty", block.header, fix)
    for line in block.body:
        found = line.match(_HOOK)
        if not found:
            raise LoopError(f"{quoted(line.text)} is not a hook", line, fix)
        predicate = _parse_predicate(found[2], line)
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


def parse(text: str, inherited: Settings | None = None) -> LoopFile:
    """Raises LoopError. `inherited` holds the project's defaults."""
    settings = inherited or Settings(Cycle(), {})
    definitions = []
    seen: Counter[str] = Counter()
    for block in blocks(read_lines(text)):
        line = block.header
        if line.indent:
            raise _misplaced(line)
        if found := line.match(rf"(loop|pipeline|flow){_NAME}"):
            kind, name = found[1].lower(), _name(found[2] or found[3])
            units = tuple(
                Unit(_identify(body.name if kind == "loop" else f"{name or kind}/{body.name}", seen), body)
                for body in _bodies(kind, name, block, settings)
            )
            definitions.append(LoopDefinition(kind, name, line.number, units))
        else:
            settings = _apply(block, settings)
    return LoopFile(tuple(definitions), settings)


def _apply(block: StatementBlock, settings: Settings) -> Settings:
    line = block.header
    if found := line.match(_CYCLE):
        settings = settings._replace(cycle=Cycle(_parse_steps(found[1], line), "file", line))
    elif (values := _parse_setting(block)) is not None:
        settings = settings.overridden(values)
    else:
        raise LoopError(
            f"{quoted(line.text)} is neither a definition nor a setting",
            line,
            'Start a definition with `loop "NAME":`, and indent its statements under it.',
        )
    if block.body and not line.match(r"(git|observe|sandbox):?"):
        raise _misplaced(block.body[0])
    return settings


def _misplaced(line: LoopLine) -> LoopError:
    return LoopError(
        "this line is indented, but belongs to no definition",
        line,
        'Remove the indentation, or put `loop "NAME":` above it.',
    )


def _name(text: str | None) -> str | None:
    return normalise(text or "") or None


def _identify(name: str | None, seen: Counter[str]) -> str | None:
    if name is None:
        return None
    seen[name] += 1
    return name if seen[name] == 1 else _identify(f"{name} ({seen[name]})", seen)


def _bodies(kind: str, name: str | None, block: StatementBlock, settings: Settings) -> list[Loop | FlowStep]:
    if kind == "loop":
        return [_parse_loop(name, block, settings)]
    if not block.body:
        example = "stage NAME:" if kind == "pipeline" else 'run "FILE.loop"'
        raise LoopError(f"the {kind} is empty", block.header, f"Indent `{example}` under it.")
    if kind == "pipeline":
        return list(_stages(block, settings))
    return [_flow_step(step) for step in blocks(block.body)]


def _stages(pipeline: StatementBlock, settings: Settings) -> Iterator[Loop]:
    for block in blocks(pipeline.body):
        parallel = bool(block.header.match(r"stages in parallel:?") and block.body)
        for stage in blocks(block.body) if parallel else [block]:
            found = stage.header.match(r'stage (?:"([^"]+)"\s*|(.+)):')
            if not found:
                raise LoopError(
                    f"{quoted(stage.header.text)} is not a stage",
                    stage.header,
                    "A pipeline holds only `stage NAME:` blocks. Indent the line under one of them.",
                )
            loop = _parse_loop(_name(found[1] or found[2]), stage, settings)
            loop.parallel = parallel
            yield loop


def _flow_step(block: StatementBlock) -> FlowStep:
    line = block.header
    if found := line.match(_RUN):
        stem = found[1].rpartition("/")[2]
        name = stem[:-5] if stem.lower().endswith(".loop") else stem
        gates = [_flow_gate(child, name) for child in block.body]
        return FlowStep(name, block.span, Phrase(found[1], line), gates, result_of=_name(found[2]))
    each = line.match(r'(?:then )?for each (\w+) in "([^"]+)":')
    runs = [Phrase(run[1], child) for child in block.body if (run := child.match(r'run "([^"]+)"'))]
    if not each or len(runs) != 1:
        raise LoopError(
            f"{quoted(line.text)} is not a whole step of a flow",
            line,
            'Write `run "FILE.loop"`, or `for each item in "FILE":` with one `run` line indented under it.',
        )
    gates = [_flow_gate(child, each[1]) for child in block.body if child != runs[0].line]
    return FlowStep(each[1], block.span, runs[0], gates, each_in=each[2])


def _flow_gate(line: LoopLine, step: str) -> Phrase:
    if found := match(rf"a human approves(?: (?:the plan )?first)?|{ENTRY_GATE}(.+)", line.text):
        return Phrase(ENTRY_GATE + (found[1] or step), line)
    raise LoopError(
        f"{quoted(line.text)} does not belong under a step of a flow",
        line,
        "Only `a human approves first` may stand there. Move other statements into the loop that it runs.",
    )


def find_defaults(loop_path: PurePath, exists: Callable[[str], bool]) -> str | None:
    return next(filter(exists, companion_paths(str(loop_path), "loop")), None)


def parse_defaults(path: str, content: bytes) -> Settings:
    """Raises DocumentError."""
    settings = parse(decode(content).text).settings
    cycle = settings.cycle._replace(level="project") if settings.cycle.line else settings.cycle
    return Settings(cycle, settings.values, path, frozenset(settings.values))
