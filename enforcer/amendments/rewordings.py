"""The wordings that amendments and `ask --keep` replaced. An entry keeps its tests and receipts through them."""

import json
import re
from collections import defaultdict
from contextlib import suppress
from functools import cached_property

from enforcer.amendments.ledger import amendment_paths
from enforcer.contracts.identity import criterion_name, former_names, wording_name
from enforcer.contracts.model import Contract, Criterion, Terms
from enforcer.core.git import Snapshot
from enforcer.core.paths import REQUESTS_FOLDER


class Rewordings:
    """Approval is not asked for: a name only adds tests to an entry, and the ledger reports what lacks it."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._by_contract: dict[Contract, dict[str, list[str]]] = {}

    def earlier_names(self, contract: Contract, criterion: Criterion) -> list[str]:
        """The latest first."""
        former = former_names(contract, criterion)
        if criterion.terms.id is not None or not self._recorded:
            return former
        if contract not in self._by_contract:
            self._by_contract[contract] = self._steps_back(contract)
        steps, names = self._by_contract[contract], [criterion_name(contract, criterion), *former]
        for name in names:
            names += (earlier for earlier in steps.get(name, ()) if earlier not in names)
        return names[1:]

    def was_amended(self, earlier: Criterion) -> bool:
        return any(before == earlier.terms.wording for before, _ in self._recorded)

    @cached_property
    def _recorded(self) -> list[tuple[str, str]]:
        """Each wording, before and after. Read as plain JSON, since the hooks come here and must start fast."""
        found = []
        keys = dict.fromkeys(amendment_paths(self._snapshot), "changes")
        keys |= dict.fromkeys(self._snapshot.under(REQUESTS_FOLDER), "kept")
        for path, key in keys.items():
            with suppress(ValueError, KeyError, TypeError, RecursionError):
                for change in json.loads(self._snapshot.read(path) or b"")[key]:
                    before, after = change["before"], change["after"]
                    if change["aspect"] == "wording" and isinstance(before, str) and isinstance(after, str):
                        found.append((before, after))
        return found

    def _steps_back(self, contract: Contract) -> dict[str, list[str]]:
        fields = {field for entry in contract.criteria for field, _ in entry.terms.texts}
        taken = {criterion_name(contract, entry) for entry in contract.criteria}
        steps = defaultdict(list)
        for wordings in reversed(self._recorded):
            before, after = (wording_name(contract, _entry(wording, fields)) for wording in wordings)
            # An entry that has the old wording now has its tests too.
            if before not in taken:
                steps[after].append(before)
        return steps


def _entry(wording: str, fields: set[str]) -> Criterion:
    """Undoes `Terms.wording`. A text may have several lines, so only a known field starts a new one."""
    labels = "|".join(map(re.escape, ("id", "step", "polarity", *fields)))
    pieces = re.split(rf"(?:^|\n)({labels}): ", wording)
    lines = list(zip(pieces[1::2], pieces[2::2], strict=True))
    terms = Terms(
        dict(lines).get("id"),
        tuple((label, text) for label, text in lines if label in fields),
        tuple(text for label, text in lines if label == "step"),
        ("polarity", "negative") in lines,
    )
    return Criterion(0, 0, (), terms)
