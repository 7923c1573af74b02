"""Counts the real commits that get `work-suspect`, and prints each finding to be read.

    python -m scripts.measure_suspects [--most N] CLONE...

Of each clone, it takes the newest N commits that change product code in a language that the rule reads.
Every test counts as bound to a criterion. The clones are only read.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from enforcer.core.git import Repository
from enforcer.core.git.derived import Derived
from enforcer.core.git.snapshot import against_commit
from enforcer.evidence.inventory import Inventory
from enforcer.evidence.suspects import Suspect, Suspects
from scripts.history import git


def commits_to_the_product(clone: Path) -> Iterator[tuple[str, list[Suspect]]]:
    git_dir = Path(git(clone, "rev-parse", "--absolute-git-dir").decode().strip())
    with TemporaryDirectory() as cache, Repository(clone, git_dir) as repository:
        repository.derived = Derived(Path(cache))
        for line in git(
            clone, "rev-list", "--no-merges", "--min-parents=1", "--parents", "HEAD"
        ).splitlines():
            commit, parent = line.decode().split()
            sides = against_commit(repository, parent, commit)
            suspects = Suspects(sides, Inventory(sides.head))
            if suspects.code:
                yield commit, suspects.found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--most", type=int, default=30)
    arguments = parser.parse_args()
    counts: Counter[str] = Counter()
    for clone in arguments.clones:
        for commit, found in islice(commits_to_the_product(clone), arguments.most):
            counts.update(
                ["commits", *(["flagged"] if found else []), *{each.shortcut.kind for each in found}]
            )
            for path, shortcut, _, test in found:
                print(
                    f"{clone} {commit[:10]} {path}:{shortcut.line} {shortcut.kind} {shortcut.name} {test and test.id}"
                )
                print(*shortcut.code.splitlines()[:8], sep="\n")
    print(dict(counts))


if __name__ == "__main__":
    main()
