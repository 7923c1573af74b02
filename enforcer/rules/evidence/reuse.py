"""`evidence-reused`: one picture cannot show two things."""

from collections.abc import Sequence
from dataclasses import replace

from enforcer.artifacts import kind_of
from enforcer.rules.evidence.case import Case
from enforcer.rules.evidence.collecting import STALE
from enforcer.rules.evidence.phrasing import verify_command

# A hook compares every picture byte for byte, and decodes the old ones too only while they are few.
_PICTURES_DECODED_IN_A_HOOK = 40
_RULE = "evidence-reused"


def _pictures(case: Case) -> list[str]:
    return [path for path in case.dossier.artifacts if kind_of(path) == "picture"]


def _is_open_to_doubt(case: Case) -> bool:
    """What Enforcer itself recorded is exempt: two runs may end on one screen."""
    is_attached = bool(case.dossier.artifacts) and not case.dossier.recorded and case.level != "attested"
    return is_attached and all(finding.rule == STALE for finding in case.findings)


def judge_reuse(cases: Sequence[Case], staged: bool, thorough: bool) -> None:
    """Adds to the findings of what this change claims. `thorough` also disbelieves old passes, silently."""
    doubted = {case for case in cases if (case.is_claimed or thorough) and _is_open_to_doubt(case)}
    if not doubted:
        return
    few = sum(len(_pictures(case)) for case in cases if case not in doubted) <= _PICTURES_DECODED_IN_A_HOOK
    decode_old = any(map(_pictures, doubted)) and (few or not staged)
    owners: dict[str | None, Case] = {}
    # A file belongs to the pass that had it first.
    for case in sorted(cases, key=lambda case: (case in doubted, case.is_claimed, case.lineage.live)):
        marks = {path: _marks(case, path, decode_old or case.is_claimed) for path in case.dossier.artifacts}
        shared = {path: owners[mark] for path, found in marks.items() for mark in found if mark in owners}
        if shared and case in doubted:
            _judge(case, shared)
        for found in marks.values():
            owners.update({mark: case for mark in found if mark not in owners})


def _marks(case: Case, path: str, decode: bool) -> list[str | None]:
    marks = [case.shelf.snapshot.blob_id(case.shelf.target(path) or path)]
    if decode and kind_of(path) == "picture":
        marks.append(case.shelf.inspect(path, True).identity)
    return marks


def _judge(case: Case, shared: dict[str, Case]) -> None:
    pictures, command = _pictures(case), verify_command(case.criterion)
    fix = f"Capture this criterion itself, or run {command}. Or set it back with `enforcer check --fix`."
    if pictures and all(path in shared for path in pictures):
        message = f"{pictures[0]} is the same picture that proves {_name(shared[pictures[0]], case)}."
        case.level, case.findings = "none", [case.finding(_RULE, message, fix)] if case.is_claimed else []
    elif case.is_claimed and not case.findings and len(shared) == len(case.dossier.artifacts):
        path, owner = next(iter(shared.items()))
        if case.lineage.live and all(_is_left_by(other, file) for file, other in shared.items()):
            case.level = "none"
            case.refuse(STALE, f"Marked as passing, but {path} was made for {_name(owner, case)}.", fix)
        else:
            message = f"{path} also proves {_name(owner, case)}."
            finding = case.finding(_RULE, message, f"A run of its own says more: {command}.")
            case.findings = [replace(finding, severity="warning")]


def _is_left_by(owner: Case, path: str) -> bool:
    """Every Ralph list has a US-001, so the last list's files lie where the next one's belong."""
    return not owner.lineage.live and path in owner.dossier.artifacts


def _name(owner: Case, case: Case) -> str:
    label = owner.criterion.label
    return label if owner.lineage is case.lineage else f"{label} of {owner.contract.key}"
