"""A whole file: its settings, loops, pipelines and flows."""

from collections import Counter
from collections.abc import Iterator

from enforcer.contracts.dialects.looplang.body import CYCLE, parse_loop
from enforcer.contracts.dialects.looplang.lines import Block, Line, LoopError, blocks, match, read_lines
from enforcer.contracts.dialects.looplang.model import (
    ENTRY_GATE,
    Cycle,
    Definition,
    FlowStep,
    Loop,
    LoopFile,
    Phrase,
    Settings,
    Unit,
)
from enforcer.contracts.dialects.looplang.phrases import parse_steps
from enforcer.contracts.dialects.looplang.settings import parse_setting
from enforcer.core.text import normalise, quoted

_NAME = r'(?:\s*"([^"]*)"\s*:?|\s([^"]+?):?|:?)'
_RUN = r'(?:then )?run "([^"]+)"(?: with the result of ([^:]+))?:?'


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
            definitions.append(Definition(kind, name, line.number, units))
        else:
            settings = _apply(block, settings)
    return LoopFile(tuple(definitions), settings)


def _apply(block: Block, settings: Settings) -> Settings:
    line = block.header
    if found := line.match(CYCLE):
        settings = settings._replace(cycle=Cycle(parse_steps(found[1], line), "file", line))
    elif (values := parse_setting(block)) is not None:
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


def _misplaced(line: Line) -> LoopError:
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


def _bodies(kind: str, name: str | None, block: Block, settings: Settings) -> list[Loop | FlowStep]:
    if kind == "loop":
        return [parse_loop(name, block, settings)]
    if not block.body:
        example = "stage NAME:" if kind == "pipeline" else 'run "FILE.loop"'
        raise LoopError(f"the {kind} is empty", block.header, f"Indent `{example}` under it.")
    if kind == "pipeline":
        return list(_stages(block, settings))
    return [_flow_step(step) for step in blocks(block.body)]


def _stages(pipeline: Block, settings: Settings) -> Iterator[Loop]:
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
            loop = parse_loop(_name(found[1] or found[2]), stage, settings)
            loop.parallel = parallel
            yield loop


def _flow_step(block: Block) -> FlowStep:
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


def _flow_gate(line: Line, step: str) -> Phrase:
    if found := match(rf"a human approves(?: (?:the plan )?first)?|{ENTRY_GATE}(.+)", line.text):
        return Phrase(ENTRY_GATE + (found[1] or step), line)
    raise LoopError(
        f"{quoted(line.text)} does not belong under a step of a flow",
        line,
        "Only `a human approves first` may stand there. Move other statements into the loop that it runs.",
    )
