"""Whose a test is. The owner's are locked, and an agent's may follow the product."""

from collections import defaultdict
from contextlib import suppress
from functools import cache, cached_property

from enforcer.amendments.ledger import Ledger, Statement
from enforcer.contracts.discovery import ContractReader
from enforcer.contracts.folders import unmarked
from enforcer.contracts.history.comparison import Comparison, Held, Lineage
from enforcer.contracts.identity import criterion_name, has_fingerprint
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.git import bases
from enforcer.core.git.history import AS_MERGED, Commit, log
from enforcer.core.git.snapshot import commit_snapshot
from enforcer.core.paths import EVIDENCE_FOLDER, RECEIPT_NAME
from enforcer.evidence.checks import Check, own_check
from enforcer.evidence.inventory import Inventory, is_note
from enforcer.evidence.store import committed_receipt
from enforcer.evidence.timeline import AT_BASE
from enforcer.source.model import SourceTest

_MOST_BOOKKEEPING = 5


class Ownership:
    """A test is the owner's if the default branch had it before its criterion passed, if the entry there
    names it, or if a person approved it. One that came with its pass is the agent's.
    """

    def __init__(self, comparison: Comparison, ledger: Ledger, head: Inventory) -> None:
        self._comparison, self._ledger, self._head = comparison, ledger, head
        self._repository = comparison.repository
        self.owns_all = comparison.config.evidence.checks == "trusted"
        self.before_its_pass, self._before = cache(self._find_before_its_pass), cache(self._find_before)
        self._index = cache(lambda commit: Inventory(commit_snapshot(self._repository, commit), head))

    def owns_test(self, lineage: Lineage, held: Held, test: SourceTest, since: int) -> bool:
        """`since` is the moment at which the test had this form."""
        if self.owns_all or self._was_approved(test):
            return True
        entry = self._check_on_trunk(lineage, held)
        if entry and (entry.selection.selects(test) or test.path in dict(entry.selection.files)):
            return True
        if (cutoff := self.before_its_pass(lineage, held)) is None:
            return False
        commit = self._commit_at(since)
        if self.is_on_trunk(since) and commit and self._repository.merge_base(commit, cutoff) == commit:
            return True
        index = self._index(cutoff)
        name = test.name[-1].encode(errors="replace")
        # A file may have moved since. Only those that have the test's name are worth parsing.
        likely = [path for path in index.paths if name in (index.snapshot.read(path) or b"")]
        return any(
            other.name == test.name for other in index.tests(likely) if self._is_same_file(other, test)
        ) or ((found := index.locate(test, likely)) is not None and found.digest == test.digest)

    def owns_file(self, lineage: Lineage, held: Held, path: str) -> bool:
        """For a test file that is locked whole."""
        if self.owns_all or self._check_on_trunk(lineage, held) or path in self._approved_files:
            return True
        cutoff = self.before_its_pass(lineage, held)
        return cutoff is not None and path in self._index(cutoff).snapshot

    def is_on_trunk(self, moment: int) -> bool:
        return self._commit_at(moment) in self._trunk_commits

    def _commit_at(self, moment: int) -> str | None:
        return self._comparison.base.commit if moment == AT_BASE else self._comparison.commits[moment].id

    def _is_same_file(self, old: SourceTest, test: SourceTest) -> bool:
        return old.path == test.path or old.id not in self._head.tests_in(old.path)

    @cached_property
    def _trunk(self) -> str | None:
        """The last commit of the default branch that this work has."""
        comparison, repository = self._comparison, self._repository
        tip = repository.resolve("HEAD")
        if comparison.head.commit or tip is None:
            return comparison.base.commit
        if (default := bases.default_branch(repository)) is None:
            return comparison.base.commit if repository.ask("remote") else tip
        # The owner's own copy of that branch may be ahead of the remote's.
        local = repository.resolve("refs/heads/" + default.removeprefix("refs/heads/").split("/", 3)[-1])
        return repository.merge_base(tip, default, *filter(None, [local])) or comparison.base.commit

    @cached_property
    def _trunk_commits(self) -> set[str]:
        base, trunk = self._comparison.base.commit, self._trunk
        if trunk is None:
            return set()
        later = self._repository.ask(
            "rev-list", "--first-parent", trunk, *([f"^{base}"] if base else []), "--"
        )
        has_base = base is not None and self._repository.merge_base(base, trunk) == base
        return {*(later or "").split(), *([base] if base and has_base else [])}

    def _find_before_its_pass(self, lineage: Lineage, held: Held) -> str | None:
        """The last commit of the default branch before the one that brought the criterion's first pass."""
        if self._trunk is None:
            return None
        history = self._receipt_history.get(criterion_name(held.origin, held.criterion), ())
        first = next((commit for commit, blob in history if self._passes(blob, lineage, held)), None)
        return self._before(first.id, first.parents) if first else self._trunk

    @cached_property
    def _receipt_history(self) -> dict[str, list[tuple[Commit, str]]]:
        """By the name of its criterion: each receipt that the default branch has had, with its commit."""
        found, receipts = defaultdict(list), f":(glob){EVIDENCE_FOLDER}*/*/{RECEIPT_NAME}"
        for commit in log(self._repository, *AS_MERGED, self._trunk or "HEAD", paths=[receipts]):
            for path, change in commit.files.items():
                if change.after:
                    found[unmarked(path.split("/")[-2])].append((commit, change.after))
        return found

    def _find_before(self, first: str, parents: tuple[str, ...]) -> str | None:
        if not parents:
            # Where a shallow clone hides what came before, no test is known to have come with its pass.
            return first if self._repository.parents(first) else None
        # Many loops commit the work with its tests, and the pass just after.
        for commit in reversed(log(self._repository, *AS_MERGED, f"-{_MOST_BOOKKEEPING}", first)):
            roles = {
                self._head.role(path, one.after) for path, one in commit.files.items() if not is_note(path)
            }
            if "work" in roles and commit.parents:
                return commit.parents[0]
            if roles - {"bookkeeping"}:
                break
        return parents[0]

    def _passes(self, blob: str, lineage: Lineage, held: Held) -> bool:
        receipt = committed_receipt(self._repository, blob)
        if receipt is None or receipt.result != "pass":
            return False
        is_reworded = receipt.contract in lineage.keys and held.criterion.terms.id is not None
        return is_reworded or has_fingerprint(held.origin, held.criterion, receipt.fingerprint)

    def _check_on_trunk(self, lineage: Lineage, held: Held) -> Check | None:
        """The check that its entry names on the default branch."""
        if self._trunk is None or not (written := own_check(held.criterion)):
            return None
        snapshot, name = self._index(self._trunk).snapshot, criterion_name(held.origin, held.criterion)
        reader = ContractReader(self._comparison.config)
        for path in dict.fromkeys((lineage.last.path, held.origin.path)):
            with suppress(DocumentError, EnforcerError):
                contract = reader.read(path, snapshot.read(path) or b"", files=snapshot)
                for entry in contract.criteria if contract else ():
                    if contract and criterion_name(contract, entry) == name and own_check(entry):
                        return written
        return None

    def _was_approved(self, test: SourceTest) -> bool:
        """Before this change. An approval within it counts from its own step on."""
        name = test.name[-1]
        for change in self._ledger.earlier_changes:
            if change.aspect == "test" and change.subject.endswith(f"::{name}") and change.after:
                return True
            said = Statement.of(change)
            if said and said.kind == "trusted check" and test.id in said.text.split(", "):
                return True
        return False

    @cached_property
    def _approved_files(self) -> set[str]:
        return {change.contract for change in self._ledger.earlier_changes if change.aspect == "file"}
