"""What a check comes to in one snapshot: the command to run there, and the tests that decide it."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from enforcer.contracts.model import Contract, Criterion
from enforcer.core.config import Config
from enforcer.core.text import shell_word
from enforcer.evidence.binding import Binder
from enforcer.evidence.checks import Verification, command_folders, locked_files, verification_for
from enforcer.evidence.inventory import SourceIndex
from enforcer.evidence.recorded_tests import recorded_tests
from enforcer.evidence.selection import Selection, is_called
from enforcer.evidence.store import ArtifactStore
from enforcer.source.model import SourceTest

if TYPE_CHECKING:
    from enforcer.evidence.receipts import Receipt

Moves = list[tuple[SourceTest, SourceTest]]


@dataclass(frozen=True, eq=False)
class TestPlan:
    contract: Contract
    criterion: Criterion
    check: Verification
    # The check as it is run, with moved and renamed tests followed.
    spec: dict[str, Any]
    # Each of these must run and pass.
    required: tuple[SourceTest, ...] = ()
    # What a command's words seem to select. Its runner has the last word.
    selected: tuple[SourceTest, ...] = ()
    # Entries of `tests` that only the runner's report can find.
    unplaced: tuple[str, ...] = ()
    # Locked whole.
    files: tuple[str, ...] = ()

    @property
    def can_narrow(self) -> bool:
        """Whether running `required` is all that it needs of the suite."""
        return bool(self.required) and not self.unplaced and not (self.check.source == "suite" and self.files)


def whole_files(check: Verification, index: SourceIndex) -> list[str]:
    """The files that a check locks byte for byte."""
    selection = Selection(check)
    return [
        path
        for path in locked_files(check, index.snapshot)
        if not (selection.locks_by_test(path) and index.tests_in(path))
    ]


class Planner:
    def __init__(self, store: ArtifactStore, contracts: Sequence[Contract], config: Config) -> None:
        self.index, self.config = store.sources, config
        self.binder = Binder(store, contracts)

    def check_of(
        self, contract: Contract, criterion: Criterion, receipt: "Receipt | None"
    ) -> Verification | None:
        return verification_for(
            criterion, receipt, self.config, partial(self.binder.is_named, contract, criterion)
        )

    def plan(
        self, contract: Contract, criterion: Criterion, check: Verification, receipt: "Receipt | None"
    ) -> TestPlan:
        """`receipt` brings the tests that the check has passed with, under whatever names they have now."""
        if receipt and (receipt.verification != check.spec or receipt.never_passed):
            receipt = None
        known = self._followed(recorded_tests(receipt, self.index) if receipt else [])
        proven = [new for _, new in known]
        if check.source == "suite":
            tests = _distinct(*self.binder.tests(contract, criterion), *proven)
            files = tuple(self.binder.files(contract, criterion))
            return TestPlan(contract, criterion, check, check.spec, tests, files=files)
        selection, files = Selection(check), tuple(whole_files(check, self.index))
        moves = [*known, *self._followed(list(selection.departed(self.index)))]
        selected = _distinct(*selection.tests(self.index), *(new for _, new in moves))
        if check.uses_suite:
            found = [*selected, *(old for old, _ in moves)]
            unplaced = tuple(name for name in check.named_tests if not _names_one_of(name, found))
            return TestPlan(contract, criterion, check, check.spec, selected, (), unplaced, files)
        # A version 1 receipt does not say which of a file's tests ran.
        required = _distinct(*proven) if receipt and receipt.tests else ()
        return TestPlan(
            contract, criterion, check, self._redirected(check, moves), required, selected, files=files
        )

    def _followed(self, tests: list[SourceTest]) -> Moves:
        return [(old, new) for old in tests if (new := self.index.locate(old))]

    def _redirected(self, check: Verification, moves: Moves) -> dict[str, Any]:
        command, run = check.command, check.spec.get("run")
        if command is None or all(old.id == new.id for old, new in moves):
            return check.spec
        command = _with_new_names(command, moves, self.index)
        return check.spec | {"run": run | {"command": command} if isinstance(run, dict) else command}


def _distinct(*tests: SourceTest) -> tuple[SourceTest, ...]:
    return tuple(dict.fromkeys(tests))


def _names_one_of(entry: str, tests: list[SourceTest]) -> bool:
    return any(map(Selection(Verification({"tests": [entry]}, "contract")).selects, tests))


def _with_new_names(command: str, moves: Moves, index: SourceIndex) -> str:
    by_path = defaultdict(list)
    for old, new in moves:
        by_path[old.path].append((old, new))
    folders = command_folders(command)

    def rewritten(match: re.Match[str]) -> str:
        word = match[0].strip("'\"")
        path, _, name = word.partition("::")
        for folder in folders:
            place = posixpath.normpath(posixpath.join(folder, path))
            own = [(old, new) for old, new in by_path.get(place, ()) if is_called(old, name)]
            if any(old.id != new.id for old, new in own):
                homes = [place] if not name and place in index.snapshot else []
                homes += (new.id if name else new.path for _, new in own)
                return " ".join(shell_word(_from(folder, home)) for home in dict.fromkeys(homes))
        # A filter such as `-k coupon` or `-t "a coupon"`, which a renamed test no longer matches.
        renamed = [new for old, new in moves if word in old.name[-1] and word not in new.name[-1]]
        is_filter = re.search(
            r"(?:\s-[ktg]|-run|grep|attern)[= ]$", command[max(match.start() - 8, 0) : match.start()]
        )
        if not (renamed and is_filter):
            return match[0]
        joint = " or " if renamed[0].path.endswith(".py") else "|"
        names = (new.name[-1] if joint == " or " else re.escape(new.name[-1]) for new in renamed)
        return shell_word(joint.join((word, *names)).replace("\\ ", " "))

    return re.sub(r"""'[^']+'|"[^"]+"|[^\s;&|()=<>'"]+""", rewritten, command)


def _from(folder: str, test_id: str) -> str:
    path, separator, name = test_id.partition("::")
    return posixpath.relpath(path, folder or ".") + separator + name
