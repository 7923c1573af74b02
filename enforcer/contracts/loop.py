"""Loop files as contracts: each loop, stage and flow step is a criterion."""

import posixpath
from typing import NamedTuple

from enforcer.contracts.looplang.model import FlowStep, Loop, Statement, Unit
from enforcer.contracts.looplang.parser import parse
from enforcer.contracts.model import Contract, Criterion, Terms
from enforcer.documents.encoding import Decoded
from enforcer.text import normalise

OBSERVE = "observe"


class Locked(NamedTuple):
    """What a unit may not lose, each part with the line that says it."""

    goal: Statement
    steps: list[Statement]
    # These only ever restrain the agent, so they may be added freely.
    safeguards: list[Statement]


def read(path: str, source: Decoded) -> Contract | None:
    criteria = tuple(
        Criterion(position, unit.body.span[0] + 1, unit.body.span, _terms(unit))
        for position, unit in enumerate(parse(source.text).units, 1)
    )
    return Contract(path, "loop", source, criteria) if criteria else None


def _locked(body: Loop | FlowStep) -> Locked:
    if isinstance(body, FlowStep):
        return Locked(body.goal, body.gates, [])
    predicates = [Statement(f"done when {check.text}", check.line) for check in body.predicates]
    hooks = [Statement(f"{point}: {check.text}", check.line) for point, check in body.hooks]
    asks = [Statement(f"ask me before {action}", line) for action, line in body.lists.get("ask", ())]
    return Locked(body.goal, predicates + body.gates, hooks + asks)


def _spellings(statements: list[Statement]) -> list[str]:
    # Every predicate must hold, so neither their order nor a repeat means anything.
    return sorted({normalise(statement.value) for statement in statements})


def _terms(unit: Unit) -> Terms:
    goal, steps, safeguards = _locked(unit.body)
    texts = [("goal", normalise(goal.value))]
    probes = _spellings(safeguards)
    if isinstance(unit.body, Loop):
        probes += [OBSERVE] * (OBSERVE in unit.body.cycle.steps)
        # The same command in another folder is another check.
        if (target := posixpath.normpath(unit.body.settings.get("target", "."))) != ".":
            texts.append(("target", target))
    return Terms(unit.id, tuple(texts), tuple(_spellings(steps)), probes=tuple(probes))
