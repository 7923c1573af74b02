"""What is wrong with a loop, on its own or through a change to the project's defaults."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import PurePosixPath

from enforcer.contracts.dialects.loop import OBSERVE
from enforcer.contracts.dialects.looplang.model import PLAN_GATE, REVIEW_GATE, FlowStep, Loop, Settings, Unit
from enforcer.contracts.dialects.looplang.parser import find_defaults, parse, parse_defaults
from enforcer.contracts.history.comparison import Comparison, Held, Lineage
from enforcer.contracts.history.differences import differences
from enforcer.contracts.model import Contract, Criterion, Terms
from enforcer.core.errors import DocumentError
from enforcer.core.findings import Change, Finding
from enforcer.core.git import Snapshot
from enforcer.core.git.snapshot import commit_snapshot
from enforcer.core.patterns import regex
from enforcer.core.text import quoted, shell_word
from enforcer.rules.lint.criteria import find_flaw
from enforcer.rules.wording.verdicts import EDITED, WEAKENED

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
            fault := blindness(path, name, body) or _missing_plan(path, name, body)
        ):
            yield fault


def _cycle_place(path: str, loop: Loop) -> tuple[str, int]:
    """The file and line that set the loop's cycle."""
    _, level, line = loop.cycle
    where = loop.settings.project_path if level == "project" else None
    return where or path, line.number if line else loop.span[0] + 1


def blindness(path: str, name: str | None, loop: Loop) -> Finding | None:
    steps = loop.cycle.steps
    if "observe" not in steps:
        where, line = _cycle_place(path, loop)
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


def _missing_plan(path: str, name: str | None, loop: Loop) -> Finding | None:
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


def _defaults_path(snapshot: Snapshot, path: str) -> str | None:
    return find_defaults(PurePosixPath(path), snapshot.__contains__)


def _defaults(snapshot: Snapshot, path: str) -> Settings | DocumentError | None:
    found = _defaults_path(snapshot, path)
    try:
        return parse_defaults(found, snapshot.read(found) or b"") if found else None
    except DocumentError as error:
        return error


def _bodies(snapshot: Snapshot, contract: Contract) -> list[Loop | FlowStep]:
    defaults = _defaults(snapshot, contract.path)
    inherited = None if isinstance(defaults, DocumentError) else defaults
    return [unit.body for unit in parse(contract.source.text, inherited).units]


class LoopChanges:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._bodies = cache(_bodies)
        self._at = cache(lambda commit: commit_snapshot(comparison.repository, commit))

    def findings(self) -> Iterator[Finding]:
        comparison = self._comparison
        for lineage in comparison.lineages:
            if not lineage.live or lineage.last.dialect != "loop":
                continue
            path = lineage.last.path
            defaults = _defaults_path(comparison.head, path)
            if comparison.changed.isdisjoint((path, defaults, _defaults_path(comparison.base, path))):
                continue
            if defaults and isinstance(error := _defaults(comparison.head, path), DocumentError):
                is_new = defaults in comparison.changed
                yield replace(invalid(defaults, error), severity="error" if is_new else "warning")
            yield from self._judge_file(lineage)

    def _judge_file(self, lineage: Lineage) -> Iterator[Finding]:
        contract = lineage.last
        for held, head in lineage.pairs:
            loop = self._bodies(self._comparison.head, contract)[head.position - 1] if head else None
            if head is None or not isinstance(loop, Loop):
                continue
            blind = blindness(contract.path, head.id, loop)
            unplanned = _missing_plan(contract.path, head.id, loop)
            if held and isinstance(before := self._before(held), Loop):
                inherited = list(_through_defaults(contract, held.criterion, head, before, loop))
                yield from inherited
                if blindness(contract.path, head.id, before) is None:
                    # One edit gives one finding: what made it blind is already refused.
                    blind = None if inherited or differences(held.criterion, head, False) else blind
                elif blind and held.at_base:
                    blind = replace(blind, severity="warning")
                if held.at_base and _missing_plan(contract.path, head.id, before):
                    unplanned = None
            if fault := blind or unplanned:
                yield fault

    def _before(self, held: Held) -> Loop | FlowStep:
        snapshot = self._at(held.born) if held.born else self._comparison.base
        return self._bodies(snapshot, held.origin)[held.criterion.position - 1]


def _through_defaults(
    contract: Contract, old: Criterion, new: Criterion, before: Loop, after: Loop
) -> Iterator[Finding]:
    """The terms know only the loop's own file, so these changes leave them as they were."""
    name = f"{quoted(new.label)} in {contract.path}"
    ask = f'or ask a person: `enforcer ask {shell_word(f"{contract.path}:{new.label}")} --reason "..."`.'
    if OBSERVE in before.cycle.steps and OBSERVE not in after.cycle.steps and OBSERVE in new.terms.probes:
        path, line = _cycle_place(contract.path, after)
        was, now = (", then ".join(loop.cycle.steps) for loop in (before, after))
        yield Finding(
            WEAKENED,
            path,
            f"Weakened: {name} now inherits a cycle with no `observe`.",
            f"Restore `each cycle: {was}`, {ask}",
            line,
            criterion=new.label,
            before=was,
            after=now,
            changes=(Change(contract.key, "inherited cycle", old.label, OBSERVE, None),),
        )
    if before.target != after.target and old.terms.texts == new.terms.texts:
        setting = after.settings.values.get("target")
        yield Finding(
            EDITED,
            (after.settings.project_path if setting else None) or contract.path,
            f"The checks of {name} now run in another folder, through the project's defaults.",
            f"Restore `target: {before.target}`, {ask}",
            setting.line.number if setting else new.line,
            criterion=new.label,
            before=before.target,
            after=after.target,
            changes=(Change(contract.key, "inherited target", old.label, before.target, after.target),),
        )
