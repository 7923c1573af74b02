"""What a loop's locked terms cannot show: blind loops, and changes made through the project's defaults."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import PurePosixPath

from enforcer.contracts.dialects.loop import OBSERVE
from enforcer.contracts.dialects.looplang.model import FlowStep, Loop, Settings
from enforcer.contracts.dialects.looplang.parser import parse
from enforcer.contracts.dialects.looplang.project import find_defaults, parse_defaults
from enforcer.contracts.history.comparison import Comparison, Held, Lineage
from enforcer.contracts.history.differences import differences
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.errors import DocumentError
from enforcer.core.findings import Change, Finding
from enforcer.core.git import Snapshot
from enforcer.core.git.sides import commit_snapshot
from enforcer.core.text import quoted, shell_word
from enforcer.rules.loops.faults import blindness, cycle_place, invalid, missing_plan
from enforcer.rules.wording.naming import EDITED, WEAKENED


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
            unplanned = missing_plan(contract.path, head.id, loop)
            if held and isinstance(before := self._before(held), Loop):
                inherited = list(_through_defaults(contract, held.criterion, head, before, loop))
                yield from inherited
                if blindness(contract.path, head.id, before) is None:
                    # One edit gives one finding: what made it blind is already refused.
                    blind = None if inherited or differences(held.criterion, head, False) else blind
                elif blind and held.at_base:
                    blind = replace(blind, severity="warning")
                if held.at_base and missing_plan(contract.path, head.id, before):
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
        path, line = cycle_place(contract.path, after)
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
