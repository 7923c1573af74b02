"""Loop files as contracts: each loop, stage and flow step is a criterion."""

from typing import NamedTuple

from enforcer.contracts.dialects.looplang.edits import Draft
from enforcer.contracts.dialects.looplang.model import FlowStep, Loop, Phrase, Unit
from enforcer.contracts.dialects.looplang.parser import parse
from enforcer.contracts.model import Contract, Criterion, Terms
from enforcer.core.documents.encoding import Decoded
from enforcer.core.text import normalise

OBSERVE = "observe"


class Locked(NamedTuple):
    """What a unit may not lose, each part with the line that says it."""

    goal: Phrase
    steps: list[Phrase]
    # These only ever restrain the agent, so they may be added freely.
    safeguards: list[Phrase]


def read(path: str, source: Decoded, *_: object) -> Contract | None:
    criteria = tuple(
        Criterion(position, unit.body.span[0] + 1, unit.body.span, _terms(unit))
        for position, unit in enumerate(parse(source.text).units, 1)
    )
    return Contract(path, "loop", source, criteria) if criteria else None


def _locked(body: Loop | FlowStep) -> Locked:
    if isinstance(body, FlowStep):
        return Locked(body.goal, body.gates, [])
    predicates = [Phrase(f"done when {check.text}", check.line) for check in body.predicates]
    hooks = [Phrase(f"{point}: {check.text}", check.line) for point, check in body.hooks]
    asks = [Phrase(f"ask me before {action}", line) for action, line in body.lists.get("ask", ())]
    return Locked(body.goal, predicates + body.gates, hooks + asks)


def _spellings(statements: list[Phrase]) -> list[str]:
    # Every predicate must hold, so neither their order nor a repeat means anything.
    return sorted({normalise(statement.value) for statement in statements})


def _terms(unit: Unit) -> Terms:
    goal, steps, safeguards = _locked(unit.body)
    texts = [("goal", normalise(goal.value))]
    probes = _spellings(safeguards)
    if isinstance(unit.body, Loop):
        probes += [OBSERVE] if OBSERVE in unit.body.cycle.steps else []
        # The same command in another folder is another check.
        if unit.body.target != ".":
            texts.append(("target", unit.body.target))
    return Terms(unit.id, tuple(texts), tuple(_spellings(steps)), probes=tuple(probes))


def restore(head: Contract, criterion: Criterion, origin: Contract, held: Criterion) -> str:
    """The whole text of `head`, with that criterion as `origin` has it. Honest edits to it stay."""
    draft, donor = Draft(head.source, criterion.position), Draft(origin.source, held.position)
    _restore_heading(draft, donor)
    old, new = donor.body, draft.body
    lost = set(_spellings(_locked(old).safeguards)).difference(_spellings(_locked(new).safeguards))
    if isinstance(old, Loop) and isinstance(new, Loop) and old.name == new.name and not lost:
        _restore_statements(draft, donor, _locked(old))
    else:
        draft.paste(*new.span, donor.copy(*old.span))
    if isinstance(old, Loop):
        _restore_cycle(draft, donor, old)
        _restore_target(draft, old)
    return str(draft)


def _restore_heading(draft: Draft, donor: Draft) -> None:
    """The name of a pipeline or a flow is part of the id of each unit in it."""
    old, new = donor.definition, draft.definition
    is_lost = all(one.name != old.name for one in draft.definitions)
    is_new = all(one.name != new.name for one in donor.definitions)
    if old.kind == new.kind != "loop" and is_lost and is_new:
        draft.paste(new.line - 1, new.line, donor.copy(old.line - 1, old.line))


def _restore_statements(draft: Draft, donor: Draft, old: Locked) -> None:
    new = _locked(draft.body)
    wanted, present = _spellings(old.steps), _spellings(new.steps)
    for step in sorted(new.steps, key=lambda step: step.line, reverse=True):
        if normalise(step.value) not in wanted:
            draft.replace(step.line, [])
    if _spellings([old.goal]) != _spellings([new.goal]):
        draft.replace(draft.body.goal.line, donor.copy_of(old.goal.line))
    gone = [
        line
        for step in old.steps
        if normalise(step.value) not in present
        for line in donor.copy_of(step.line)
    ]
    if gone:
        draft.insert_after(draft.body.goal.line, gone)


def _restore_cycle(draft: Draft, donor: Draft, old: Loop) -> None:
    """Mend the line that took `observe` away, be it the loop's own or a default above it."""
    while (
        OBSERVE in old.cycle.steps and isinstance(new := draft.body, Loop) and OBSERVE not in new.cycle.steps
    ):
        assert new.cycle.line
        if old.cycle.level == "loop" and new.cycle.level == "file":
            draft.insert_after(new.goal.line, donor.copy_of(old.cycle.line))
        else:
            draft.replace(
                new.cycle.line, donor.copy_of(old.cycle.line) if old.cycle.level == new.cycle.level else []
            )


def _restore_target(draft: Draft, old: Loop) -> None:
    while isinstance(new := draft.body, Loop) and new.target != old.target:
        lines = [f"target: {old.settings.get('target')}"] if "target" in old.settings.values else []
        if setting := new.settings.values.get("target"):
            draft.replace(setting.line, lines)
        else:
            draft.insert_setting(lines)
