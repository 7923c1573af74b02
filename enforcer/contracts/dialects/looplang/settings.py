"""Settings: the lines above the definitions, of which `git:` and `models:` may also stand in a loop."""

from enforcer.contracts.dialects.looplang.lines import Block, Line, LoopError, match
from enforcer.contracts.dialects.looplang.model import Phrase
from enforcer.core.text import quoted

MODEL_STEPS = ("plan", "act", "reflect", "also")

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


def parse_setting(block: Block) -> dict[str, Phrase] | None:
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


def _block(name: str, block: Block) -> dict[str, Phrase]:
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


def _models(text: str, line: Line) -> dict[str, Phrase]:
    everywhere, values = {}, {}
    for clause in filter(None, map(str.strip, text.split(","))):
        if found := match(r"(fast|strong) (\S+)", clause):
            values[f"model {found[1].lower()}"] = Phrase(found[2], line)
        elif found := match(rf"({'|'.join(MODEL_STEPS)}) (fast|strong)", clause):
            values[f"tier {found[1].lower()}"] = Phrase(found[2].lower(), line)
        elif found := match(r"all (fast|strong)", clause):
            everywhere = {f"tier {step}": Phrase(found[1].lower(), line) for step in MODEL_STEPS}
        elif not match(r"observe\b.*", clause):
            raise LoopError(
                f"{quoted(clause)} names no model or tier",
                line,
                "Write, for example, `models: fast haiku, strong opus, plan strong`.",
            )
    return everywhere | values
