"""`evidence-reused`: one picture cannot show two things."""

from collections.abc import Sequence
from dataclasses import replace

from enforcer.evidence.artifacts import kind_of
from enforcer.evidence.attached import Case
from enforcer.evidence.phrasing import verify_command

# A hook compares every picture byte for byte, and decodes the old ones too only while they are few.
_PICTURES_DECODED_IN_A_HOOK = 40


def _pictures(case: Case) -> list[str]:
    return [path for path in case.dossier.artifacts if kind_of(path) == "picture"]


def judge_reuse(cases: Sequence[Case], staged: bool) -> None:
    """Adds to the findings of new passes. What Enforcer itself recorded is exempt: two runs may end on one screen."""
    suspects = [
        case
        for case in cases
        if case.is_new
        and case.dossier.artifacts
        and not case.dossier.recorded
        and all(finding.rule == "evidence-stale" for finding in case.findings)
    ]
    if not suspects:
        return
    is_suspect = set(map(id, suspects))
    settled = [case for case in cases if id(case) not in is_suspect]
    few = sum(len(_pictures(case)) for case in settled) <= _PICTURES_DECODED_IN_A_HOOK
    decode_old = any(map(_pictures, suspects)) and (few or not staged)
    owners: dict[str | None, str] = {}
    for case in (*settled, *suspects):
        decode = decode_old or case.is_new
        marks = {path: _marks(case, path, decode) for path in case.dossier.artifacts}
        if id(case) in is_suspect:
            shared = {path: owners[mark] for path, found in marks.items() for mark in found if mark in owners}
            _report(case, shared)
        for found in marks.values():
            owners.update({mark: case.criterion.label for mark in found if mark not in owners})


def _marks(case: Case, path: str, decode: bool) -> list[str | None]:
    blob = case.shelf.snapshot.blob_id(case.shelf.target(path) or path)
    return (
        [blob, case.shelf.inspect(path, True).identity] if decode and kind_of(path) == "picture" else [blob]
    )


def _report(case: Case, shared: dict[str, str]) -> None:
    pictures, command = _pictures(case), verify_command(case.criterion)
    if pictures and all(path in shared for path in pictures):
        case.findings, case.level = [], "none"
        case.refuse(
            "evidence-reused",
            f"{pictures[0]} is the same picture that proves {shared[pictures[0]]}.",
            f"Capture this criterion itself, or run {command}. Or set it back with `enforcer check --fix`.",
        )
    elif not case.findings and len(shared) == len(case.dossier.artifacts):
        path, owner = next(iter(shared.items()))
        case.refuse(
            "evidence-reused", f"{path} also proves {owner}.", f"A run of its own says more: {command}."
        )
        case.findings = [replace(case.findings[0], severity="warning")]
