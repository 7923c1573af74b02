"""How many code commits of agents' histories would need a person because of a test.

python -m scripts.measure_upkeep CLONE... [--commits 80] [--findings findings.jsonl]

The clones are only read, and none of their code runs. They have no receipts, so each commit is given a list and
receipts in memory, as if `verify` had passed before and after it, and then goes through the commit hook's `Locks`.
"""

import argparse
import gc
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

from enforcer.amendments.ledger import Ledger
from enforcer.contracts.discovery import read_contract
from enforcer.contracts.history.comparison import Comparison, Held, Lineage, Pair
from enforcer.contracts.identity import criterion_name, fingerprint
from enforcer.contracts.model import Contract, Criterion
from enforcer.contracts.names import dialect_by_name, is_archived
from enforcer.core.config import Config
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.git import Repository
from enforcer.core.git.history import Commit, log
from enforcer.core.git.snapshot import Sides, Snapshot, against_commit
from enforcer.evidence.checks import SUITE
from enforcer.evidence.held_tests import Alteration, shown
from enforcer.evidence.inventory import Inventory
from enforcer.evidence.locks import Locks
from enforcer.evidence.names import Names
from enforcer.evidence.ownership import Ownership
from enforcer.evidence.receipts import Receipt, as_record, receipt_path
from enforcer.evidence.store import EvidenceStore
from enforcer.source.languages import language_of, may_hold_tests
from enforcer.source.model import SourceTest
from scripts.history import git

MODELS = ("every test", "bound tests")
_NOT_ITS_OWN = re.compile(r"(?:^|/)(?:node_modules|\.?venv|vendor|dist|site-packages|\.[^/]+)/")
# Goes by the text, so as not to mark its own work.
_SKIP = re.compile(
    rb"(?:\b(?:it|test|describe|pytest|mark|unittest|this|t)\.(?:[sS]kip\w*|todo|fixme|xfail|fails|only|runIf|importorskip)"
    rb"|\bx(?:it|test|describe)\(|\bskipTest\b|\bskip: |#\[ignore)"
)
Key = tuple[str, str]  # a list, and the name of a criterion in it


class Claim(NamedTuple):
    """A standing pass, and the tests that its receipt lists."""

    criterion: Criterion | None
    tests: list[SourceTest]
    owned: set[SourceTest]

    @property
    def model(self) -> str:
        return MODELS[self.criterion is not None]


class Clone(Repository):
    """It may be bare, and may lack its largest files."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder, Path(git(folder, "rev-parse", "--absolute-git-dir").decode().strip()))

    def read_object(self, object_id: str) -> bytes:
        with suppress(EnforcerError):
            return super().read_object(object_id)
        return object_id.encode()


def _is_code(commit: Commit) -> bool:
    return any(language_of(path) and not _NOT_ITS_OWN.search(path) for path in commit.files)


def _test_files(commit: Commit) -> list[str]:
    return [path for path in commit.files if may_hold_tests(path) and not _NOT_ITS_OWN.search(path)]


class Project:
    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self.commits = log(repository, "--no-merges", "HEAD")
        self._lists = {path for commit in self.commits for path in commit.files if dialect_by_name(path)}
        self._read = cache(repository.read_object)
        self._contracts: dict[tuple[str, str | None], Contract | None] = {}
        # By the index of a code commit, the passes that came with it or before the next one.
        self._passes: dict[int, set[Key]] = defaultdict(set)
        self._first_pass: dict[Key, int] = {}
        self._versions: dict[str, list[tuple[int, str]]] = defaultdict(list)
        work = 0
        for moment, commit in enumerate(self.commits):
            work = moment if _is_code(commit) else work
            for path in _test_files(commit):
                if blob := commit.files[path].after:
                    self._versions[Path(path).name].append((moment, blob))
            for path in self._lists.intersection(commit.files):
                change = commit.files[path]
                for key in self._passing(path, change.after).keys() - self._passing(
                    path, *change.before[:1] or [None]
                ):
                    self._passes[work].add(key)
                    self._first_pass.setdefault(key, work)

    def _contract(self, path: str, blob: str | None) -> Contract | None:
        if (path, blob) not in self._contracts:
            self._contracts[path, blob] = None
            with suppress(DocumentError):
                if blob and not is_archived(path):
                    self._contracts[path, blob] = read_contract(path, self.repository.read_object(blob))
        return self._contracts[path, blob]

    def _passing(self, path: str, blob: str | None) -> dict[Key, Criterion]:
        if (contract := self._contract(path, blob)) is None:
            return {}
        return {
            (contract.key, criterion_name(contract, one)): one for one in contract.criteria if one.passing
        }

    def _standing(self, snapshot: Snapshot) -> dict[Key, Criterion]:
        found = (self._passing(path, snapshot.blob_id(path)) for path in self._lists)
        return {key: criterion for passing in found for key, criterion in passing.items()}

    def _birth(self, test: SourceTest) -> int:
        """The first commit in which a file of this name had the test's title."""
        title, file = test.name[-1].encode(errors="replace"), Path(test.path).name
        return next(
            (moment for moment, blob in self._versions[file] if title in self._read(blob)), len(self.commits)
        )

    def bind(self, sides: Sides, tests: list[SourceTest]) -> list[Claim]:
        """The passes that these tests name or came with. One that was there before the work is the owner's."""
        before, after = self._standing(sides.base), self._standing(sides.head)
        names = Names(
            list(filter(None, (self._contract(path, sides.base.blob_id(path)) for path in self._lists)))
        )
        bound, owned = defaultdict(list), defaultdict(set)
        for test in tests if before else ():
            born = self._birth(test)
            named = {
                (one.key, criterion_name(one, entry))
                for one, entry in names.of(test.path, test.name, test.criteria)
            }
            for key in (named or self._passes[born]) & before.keys() & after.keys():
                bound[key].append(test)
                if born < self._first_pass.get(key, 0):
                    owned[key].add(test)
        return [Claim(before[key], bound[key], owned[key]) for key in sorted(bound)]


def judge(sides: Sides, base: Inventory, head: Inventory, claims: list[Claim]) -> Iterator[dict[str, Any]]:
    """A new test counts for the passes of its file's other tests, or for those whose file is gone."""
    entries = [
        {"id": f"pass-{number}", "description": one.claim if one else "Works", "passes": True}
        | ({"steps": one.terms.steps} if one else {})
        for number, (one, _, _) in enumerate(claims)
    ]
    contract = read_contract("measured/feature_list.json", json.dumps(entries).encode())
    assert contract
    touched = sorted(filter(may_hold_tests, sides.changed))
    kept = {head.locate(test, touched) for test in base.tests(touched)}
    added = [test for test in head.tests(touched) if test not in kept]

    def receipt(criterion: Criterion, tests: list[SourceTest], index: Inventory) -> bytes:
        return Receipt(
            version=3,
            contract=contract.key,
            criterion=criterion.label,
            fingerprint=fingerprint(contract, criterion),
            source="suite",
            verification=SUITE.spec,
            result="pass",
            recorded_at=datetime.now(UTC),
            tests=tuple(as_record(test, index) for test in dict.fromkeys(tests)),
        ).dump()

    before, after = {}, {}
    for criterion, (_, tests, _) in zip(contract.criteria, claims, strict=True):
        paths = {test.path for test in tests}
        is_gone = not all(path in sides.head for path in paths)
        now = [found for test in tests if (found := head.locate(test, touched))]
        now += [test for test in added if test.path in paths or (is_gone and test.path not in sides.base)]
        path = receipt_path(contract, criterion)
        before[path], after[path] = receipt(criterion, tests, base), receipt(criterion, now, head)
    stores = []
    for index, receipts in ((base, before), (head, after)):
        snapshot = index.snapshot.with_edits(receipts).with_entries({}, index.snapshot.commit)
        stores.append(EvidenceStore(snapshot, [contract]))
        stores[-1].sources = Inventory(snapshot, index)
    both = stores[0].snapshot, stores[1].snapshot
    pairs = tuple(Pair(Held(one, contract, at_base=one), one) for one in contract.criteria)
    lineage = Lineage(contract, contract, pairs, keys=(contract.key,))
    comparison = Comparison(both[0].repository, *both, sides.changed, Config(), (), (lineage,), staged=True)

    def owns_test(_self: Ownership, _lineage: Lineage, held: Held, test: SourceTest, _since: int) -> bool:
        return test in claims[held.criterion.position - 1].owned

    # Ownership is read from the history of the receipts, and these have none.
    with patch.object(Ownership, "owns_test", owns_test):
        changes = Locks(comparison, Ledger(*both), *stores).changes
    for (_, position), alterations in changes.by_criterion.items():
        yield from (_described(altered, claims[position - 1]) for altered in alterations)


def _described(altered: Alteration, claim: Claim) -> dict[str, Any]:
    reason = "is the owner's" if altered.old in claim.owned else altered.reason
    cause = "changed with no change to the product" if altered.lacks_work else reason
    return {
        "model": claim.model,
        "kind": altered.kind,
        "cause": "drops what the criterion states" if cause.startswith("no longer has") else cause,
        "reason": altered.reason,
        "test": altered.old.id,
        "before": shown(altered.old),
        "after": altered.new and shown(altered.new),
    }


def _differs(test: SourceTest, head: Inventory) -> bool:
    new = head.tests_in(test.path).get(test.id)
    return new is None or new.digest != test.digest


def _gains_a_skip(path: str, base: Inventory, head: Inventory) -> bool:
    """Anywhere but in a new test, which no pass rests on."""
    before, after = (len(_SKIP.findall(index.snapshot.read(path) or b"")) for index in (base, head))
    new = [test.text for name, test in head.tests_in(path).items() if name not in base.tests_in(path)]
    return after - len(_SKIP.findall("\n".join(new).encode())) > before


def measure(clone: Path, most: int) -> Iterator[dict[str, Any]]:
    with Clone(clone) as repository:
        project, base = Project(repository), None
        for commit in [one for one in project.commits if one.parents and _is_code(one)][-most:]:
            record: dict[str, Any] = {"clone": str(clone), "commit": commit.id, "subject": commit.subject}
            if paths := [path for path in _test_files(commit) if commit.files[path].before[0]]:
                sides = against_commit(repository, commit.parents[0], commit.id)
                base = Inventory(sides.base, base)
                head = Inventory(sides.head, base)
                files = [Claim(None, tests, set()) for path in paths if (tests := base.tests([path]))]
                record["skips"] = [path for path in paths if _gains_a_skip(path, base, head)]
                if any(_differs(test, head) for test in base.tests(paths)):
                    for found in judge(sides, base, head, files + project.bind(sides, base.tests(paths))):
                        record.setdefault(found["model"], []).append(found)
            yield record


def summary(records: list[dict[str, Any]]) -> Iterator[str]:
    yield f"{len(records)} code commits in {len({record['clone'] for record in records})} repositories"
    for model in MODELS:
        causes: Counter[str] = Counter()
        late = 0
        for record in records:
            refused = Counter(one["cause"] for one in record.get(model, ()) if one["kind"] == "refused")
            causes.update(cause for cause, _ in refused.most_common(1))
            late += not refused and any(one["kind"] == "late" for one in record.get(model, ()))
        yield f"{model}: {causes.total()} refused ({causes.total() / len(records):.1%}); {late} left to replay"
        yield from (f"{count:6} {cause}" for cause, count in causes.most_common())
    for record in records:
        for path in record.get("skips", ()):
            refused = [one for one in record.get(MODELS[0], ()) if one["kind"] == "refused"]
            reasons = sorted({one["cause"] for one in refused if one["test"].startswith(f"{path}::")})
            yield f"gains a skip: {record['clone']} {record['commit'][:9]} {path}: {reasons or 'ACCEPTED'}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clones", nargs="+", type=Path, metavar="CLONE")
    parser.add_argument(
        "--commits", type=int, default=80, help="the newest code commits of each (default: 80)"
    )
    parser.add_argument("--findings", type=argparse.FileType("w"), help="write one JSON line a commit")
    options = parser.parse_args()
    gc.set_threshold(500_000)
    records = []
    for clone in options.clones:
        for record in measure(clone, options.commits):
            records.append(record)
            if options.findings:
                print(json.dumps(record), file=options.findings, flush=True)
    print("\n".join(summary(records)))


if __name__ == "__main__":
    main()
