"""How often `adopt` proposes tests for a pass that has some, and how often they are the right ones.

    python -m scripts.measure_proposals CLONES           the figures, from the labels in measure_proposals.txt
    python -m scripts.measure_proposals CLONES --sample  the passes to label, with what is proposed for each

CLONES holds a clone of each held-out repository of measure_upkeep.txt, under its own name. Nothing of theirs is run.
"""

import random
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from enforcer.contracts.discovery import find_contracts
from enforcer.contracts.history.versions import Versions
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.config import Config
from enforcer.core.git import Repository
from enforcer.core.git.snapshot import commit_snapshot
from enforcer.core.text import one_line
from enforcer.evidence.origins import Origins
from enforcer.evidence.plans import Planner
from enforcer.evidence.relevance import Relevance
from enforcer.evidence.store import EvidenceStore
from enforcer.source.model import SourceTest

HERE = Path(__file__).parent
PER_PROJECT, STRANGERS = 6, 10


def rows(file: str) -> list[list[str]]:
    return [line.split() for line in (HERE / file).read_text().splitlines() if not line.startswith("#")]


def sample(clones: Path) -> Iterator[tuple[str, Relevance, list[SourceTest], Contract, Criterion]]:
    for _, project, commit in (row for row in rows("measure_upkeep.txt") if row[0] == "held-out"):
        with Repository.discover(clones / project.partition("/")[2]) as repository:
            tip, config = repository.commit(commit), Config()
            snapshot = commit_snapshot(repository, tip)
            contracts = [each for each in find_contracts(snapshot, config) if each.has_statuses]
            planner = Planner(EvidenceStore(snapshot, contracts), contracts, config)
            relevance = Relevance(
                planner, contracts, Origins(Versions(repository, config), planner.index, tip)
            )
            passes = [(each, entry) for each in contracts for entry in each.criteria if entry.passing]
            for contract, entry in random.Random(project).sample(passes, min(PER_PROJECT, len(passes))):
                yield (
                    f"{project}:{contract.path}:{entry.position}",
                    relevance,
                    planner.index.tests(),
                    contract,
                    entry,
                )


def main(clones: Path, wants_sample: bool) -> None:
    labels = {} if wants_sample else {name: label for label, name in rows("measure_proposals.txt")}
    counts: Counter[str] = Counter()
    guesses: Counter[bool] = Counter()
    connected: Counter[tuple[str, bool]] = Counter()
    for name, relevance, tests, contract, entry in sample(clones):
        proposal = relevance.propose(contract, entry)
        if wants_sample:
            print(name, one_line(entry.claim, 150), *proposal.reasons)
            print("".join(f"    {test.id}\n" for test in proposal.tests), end="")
        elif bool(proposal.tests) != labels[name].startswith(("right", "wrong")):
            sys.exit(f"{name} was labelled for another proposal.")
        else:
            counts[labels[name]] += 1
            if proposal.tests and proposal.is_guess:
                guesses[labels[name] == "right"] += 1
            others = [test for test in tests if test not in proposal.tests]
            strangers = random.Random(name).sample(others, min(STRANGERS, len(others)))
            for kind, bound in (("proposed", proposal.tests), ("other", strangers)):
                connected.update(
                    (
                        kind,
                        relevance.cites(test, contract, entry) or relevance.is_about(test, contract, entry),
                    )
                    for test in bound
                )
    if not wants_sample:
        proposed = counts["right"] + counts["wrong"] + counts["wrong-untested"]
        tested = counts["right"] + counts["wrong"] + counts["missed"]
        print(f"{counts.total()} passes: {dict(counts)}")
        print(f"Proposed for {tested - counts['missed']} of the {tested} that have tests.")
        print(
            f"{counts['right']} of {proposed} proposals are right; of guesses, {guesses[True]} of {guesses.total()}."
        )
        for kind in ("proposed", "other"):
            yes, no = connected[kind, True], connected[kind, False]
            print(f"Bound with --test, {yes} of {yes + no} {kind} tests would count as about the criterion.")


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--sample" in sys.argv)
