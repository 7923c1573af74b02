"""`evidence-reused`: one picture cannot show two things."""

from collections.abc import Sequence
from dataclasses import replace

from enforcer.artifacts import kind_of
from enforcer.rules.evidence.collecting import STALE
from enforcer.rules.evidence.passes import Pass
from enforcer.rules.evidence.phrasing import verify_command

_RULE = "evidence-reused"


def check_reuse(passes: Sequence[Pass]) -> list[Pass]:
    """The same passes, in order. One that rests on another's files loses its support, or gains a warning."""
    doubted = set(filter(_is_open_to_doubt, passes))
    if not doubted:
        return list(passes)
    owners: dict[str, Pass] = {}
    checked: dict[Pass, Pass] = {}
    # A file belongs to the pass that had it first.
    for passing in sorted(
        passes, key=lambda passing: (passing in doubted, passing.is_claimed, passing.lineage.live)
    ):
        identities = {path: passing.store.inspect(path).identity for path in passing.evidence.artifacts}
        shared = {path: owners[identity] for path, identity in identities.items() if identity in owners}
        if shared and passing in doubted:
            checked[passing] = _check_shared(passing, shared)
        for identity in identities.values():
            owners.setdefault(identity, passing)
    return [checked.get(passing, passing) for passing in passes]


def _is_open_to_doubt(passing: Pass) -> bool:
    """Whether it rests on attached files alone. Two recorded runs may rightly end on one screen."""
    is_attached = (
        bool(passing.evidence.artifacts) and not passing.evidence.recorded and not passing.is_attested
    )
    return is_attached and (passing.objection is None or passing.objection.rule == STALE)


def _check_shared(passing: Pass, shared: dict[str, Pass]) -> Pass:
    pictures = [path for path in passing.evidence.artifacts if kind_of(path) == "picture"]
    command = verify_command(passing.criterion)
    fix = f"Capture this criterion itself, or run {command}. Or set it back with `enforcer check --fix`."
    if pictures and all(path in shared for path in pictures):
        if not passing.is_claimed:
            return replace(passing, is_supported=False, objection=None)
        message = f"{pictures[0]} is the same picture that proves {_name(shared[pictures[0]], passing)}."
        return passing.refused(_RULE, message, fix)
    if not passing.is_claimed or passing.objection or len(shared) < len(passing.evidence.artifacts):
        return passing
    path, owner = next(iter(shared.items()))
    if passing.lineage.live and all(_is_named_for(other, passing, file) for file, other in shared.items()):
        return passing.refused(
            STALE, f"Marked as passing, but {path} was made for {_name(owner, passing)}.", fix
        )
    message = f"{path} also proves {_name(owner, passing)}."
    finding = passing.finding(_RULE, message, f"A run of its own says more: {command}.")
    return replace(passing, objection=replace(finding, severity="warning"))


def _is_named_for(owner: Pass, passing: Pass, path: str) -> bool:
    """Whether the file is a retired list's, or another list's by the same id. Every Ralph list has a US-001."""
    is_namesake = owner.lineage is not passing.lineage and owner.criterion.label == passing.criterion.label
    return (is_namesake or not owner.lineage.live) and path in owner.evidence.artifacts


def _name(owner: Pass, passing: Pass) -> str:
    label = owner.criterion.label
    return label if owner.lineage is passing.lineage else f"{label} of {owner.contract.key}"
