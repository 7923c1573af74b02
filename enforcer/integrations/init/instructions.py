"""Enforcer's paragraph, between markers in the files that agents read their instructions from."""

import re
import textwrap
from collections.abc import Iterable
from pathlib import Path

from enforcer.core.agents import AGENTS
from enforcer.core.patterns import regex
from enforcer.integrations.agents.briefing import RULES_FOR_AGENTS
from enforcer.integrations.agents.readiness import is_used
from enforcer.integrations.init.plan import Plan, unreadable

_START, _END = "<!-- enforcer:start -->", "<!-- enforcer:end -->"
_MARKER = regex(rf"(?m)^(?:{_START}|{_END})(?=[ \t]*\r?$)")
_SHARED = "AGENTS.md"
FILES = tuple(sorted({agent.instructions for agent in AGENTS.values()}))


def files_with_paragraph(root: Path) -> list[str]:
    return [name for name in FILES if _START.encode() in _content(root / name)]


def files_to_instruct(root: Path, agents: Iterable[str] = ()) -> list[str]:
    """One for each agent in use, less those that only link to another or import it."""
    names = {agent.instructions for agent in AGENTS.values() if agent.name in agents or is_used(agent, root)}
    if not names or (root / _SHARED).exists():
        names.add(_SHARED)
    by_target: dict[Path, str] = {}
    for name in sorted(names, key=lambda name: (root / name).is_symlink()):
        imports = name != _SHARED and re.search(rb"(?m)^@(\./)?AGENTS\.md\b", _content(root / name))
        if not (imports and _SHARED in names):
            by_target.setdefault((root / name).resolve(), name)
    return sorted(by_target.values())


def plan_instructions(plan: Plan, names: Iterable[str]) -> None:
    for name in {plan.inside(name).resolve(): name for name in names}.values():
        old = plan.read(name)
        lines = textwrap.wrap(RULES_FOR_AGENTS, 100, break_long_words=False, break_on_hyphens=False)
        block = old.newline.join([_START, "", *lines, "", _END])
        if not (span := _span(name, old.text)):
            gap = "" if not old.text else old.newline * (1 if old.text.endswith(("\n", "\r")) else 2)
            plan.write(name, old.text + gap + block + old.newline)
        # A formatter may have wrapped it otherwise.
        elif old.text[span[0] : span[1]].split() != block.split():
            plan.write(name, old.text[: span[0]] + block + old.text[span[1] :])


def plan_instructions_removal(plan: Plan) -> None:
    for name in FILES:
        is_there = name in files_with_paragraph(plan.repository.root) and not plan.inside(name).is_symlink()
        if is_there and (span := _span(name, (old := plan.read(name)).text)):
            before, after = old.text[: span[0]], old.text[span[1] :].removeprefix(old.newline)
            before = before.removesuffix(old.newline) if before.endswith(2 * old.newline) else before
            plan.write_or_remove(name, before + after, is_empty=not (before + after).strip())


def _span(name: str, text: str) -> tuple[int, int] | None:
    markers = list(_MARKER.finditer(text))
    if markers and [marker[0] for marker in markers] != [_START, _END]:
        raise unreadable(name, f"it must have {_START} once, and {_END} once after it")
    return (markers[0].start(), markers[1].end()) if markers else None


def _content(file: Path) -> bytes:
    return file.read_bytes().replace(b"\0", b"") if file.is_file() else b""
