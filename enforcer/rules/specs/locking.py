"""Where the wording rules are milder for a feature: in planning, and for the tools' own steps."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from enforcer.contracts.annotations import note_lets_out
from enforcer.contracts.dialects.specs.requirements import HOLE
from enforcer.contracts.history.comparison import Comparison, Lineage
from enforcer.contracts.history.differences import differences, missing
from enforcer.contracts.model import Criterion
from enforcer.contracts.postponing import postponement_in
from enforcer.core.findings import Finding
from enforcer.core.text import counted, quoted
from enforcer.rules.specs.deltas import Deltas

_PLANNING = (
    "No task is ticked yet, so this is planning. Land it before the work: "
    "a started feature is held to the wording that its branch began with."
)


def in_planning(finding: Finding) -> Finding:
    return replace(finding, severity="warning", fix=_PLANNING)


def regraded(findings: Iterable[Finding], lineage: Lineage, comparison: Comparison) -> Iterator[Finding]:
    """The wording rules' findings on one feature, as they stand for it."""
    contract, deltas = lineage.last, Deltas(lineage.last, comparison)
    edited = {head.line: (held.criterion, head) for held, head in lineage.pairs if held and head}
    gone = {held.criterion.terms.wording: held.criterion for held, head in lineage.pairs if held and not head}
    for finding in findings:
        old, new = edited.get(finding.line or 0, (None, None)) if finding.criterion else (None, None)
        if finding.rule == "criterion-deleted":
            old, new = gone.get(finding.changes[0].before or ""), None
        if finding.family not in ("edit", "deletion"):
            if not (finding.rule == "criterion-regressed" and new and _has_a_new_task(lineage, new)):
                yield finding
        elif old and (superseded := deltas.superseding(finding, old)):
            yield superseded
        elif old and new and (added := _added_scenarios(old, new)):
            message = f"{counted(len(added), 'scenario')} added: {quoted(added[0])}."
            yield Finding("criterion-added", contract.path, message, line=new.line, criterion=new.label)
        elif old and new and _only_fills_holes(old, new):
            continue
        elif lineage.is_planning:
            yield (
                replace(finding, severity="note", fix="") if _was_clarified(lineage) else in_planning(finding)
            )
        else:
            yield deltas.demanded(finding)


def _was_clarified(lineage: Lineage) -> bool:
    """spec-kit's `clarify` records a person's answers, and rewrites what they settle."""
    before, after = lineage.base and lineage.base.feature, lineage.last.feature
    return bool(before and after and after.clarifications > before.clarifications)


def _has_a_new_task(lineage: Lineage, entry: Criterion) -> bool:
    """More work was planned for it, as `converge` does. Nothing that was done came undone."""
    before, after = lineage.base and lineage.base.feature, lineage.last.feature
    if entry.has_box or not (before and after):
        return False
    known = {task.text for task in before.tasks}
    return any(task.state == "open" and task.text not in known for task in after.serving[entry.position])


def _added_scenarios(old: Criterion, new: Criterion) -> list[str]:
    """Where that is all that changed. A scenario stands alone, so a new one cannot redefine the others."""
    added = missing(new.terms.steps, old.terms.steps)
    rest = new._replace(terms=new.terms._replace(steps=old.terms.steps))
    is_harmless = not missing(old.terms.steps, new.terms.steps) and not differences(
        old, rest, in_markdown=True
    )
    return added if is_harmless and not any(map(postponement_in, added)) else []


def _only_fills_holes(old: Criterion, new: Criterion) -> bool:
    """Whether each `[NEEDS CLARIFICATION]` got an answer, and every word around them stayed."""
    first, *parts = (part.strip(" .") for part in HOLE.split(old.claim))
    rest = new._replace(terms=new.terms._replace(texts=old.terms.texts))
    if not parts or not new.claim.startswith(first) or differences(old, rest, in_markdown=True):
        return False
    text, answers = new.claim[len(first) :].rstrip(" ."), []
    for part in parts[:-1]:
        answer, found, text = text.partition(part) if part else ("", " ", text)
        if not found:
            return False
        answers.append(answer)
    answers.append(text.removesuffix(parts[-1]))
    lets_out = any(postponement_in(answer) or note_lets_out(answer, old.claim) for answer in answers)
    return text.endswith(parts[-1]) and not lets_out
