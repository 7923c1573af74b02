"""What replays saw, kept in the git folder, so that commands that run nothing give the same answer."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from enforcer import __version__
from enforcer.contracts.history.comparison import Comparison
from enforcer.core.errors import EnforcerError
from enforcer.core.files import write_atomically
from enforcer.core.findings import Change
from enforcer.core.git import Snapshot
from enforcer.core.masking import mask
from enforcer.core.paths import is_trace, state_folder
from enforcer.evidence.attachments import Pass
from enforcer.evidence.checks import SUITE
from enforcer.evidence.levels import DroppedTest, Grade, SupportChange, Trial
from enforcer.evidence.plans import Planner
from enforcer.evidence.proofs import Replayed
from enforcer.source.languages import hint_of, language_of

_Seen = SupportChange | DroppedTest


class RememberedReplay:
    """The last replay of `done`. `contract` is the one list that the replay covers, or None for all."""

    def __init__(self, comparison: Comparison, contract: str | None) -> None:
        self._comparison, self._contract = comparison, contract
        self._file = state_folder(comparison.repository.git_dir) / "done.json"

    @property
    def _tree(self) -> str:
        """The base and what differs from it are the whole tree, and cheap to name."""
        head, changed = self._comparison.head, sorted(self._comparison.changed)
        # A run writes its trace after the replay, and the gates read traces afresh each time.
        files = [
            (path, head.blob_id(path), _is_executable(head, path)) for path in changed if not is_trace(path)
        ]
        named = json.dumps([__version__, self._comparison.base.commit, repr(self._comparison.config), files])
        return hashlib.sha256(named.encode()).hexdigest()

    def keep(self, replays: Mapping[Pass, Replayed], support: Iterable[_Seen]) -> None:
        passes = {_name(passing): _stored(replayed) for passing, replayed in replays.items()}
        seen = list(map(_stored_change, support))
        _write(
            self._file, {"tree": self._tree, "contract": self._contract, "passes": passes, "support": seen}
        )

    def recall(
        self, passes: Iterable[Pass], planner: Planner
    ) -> tuple[dict[Pass, Replayed], list[_Seen]] | None:
        """None where `done` has not replayed this tree."""
        with suppress(OSError, ValueError, LookupError, TypeError):
            kept = json.loads(self._file.read_bytes())
            if kept["contract"] in (None, self._contract) and kept["tree"] == self._tree:
                stored = ((passing, kept["passes"].get(_name(passing))) for passing in passes)
                replays = {passing: _restored(data, passing, planner) for passing, data in stored if data}
                return replays, list(map(_restored_change, kept["support"]))
        return None


class RememberedRefusals:
    """The support files that the last replay refused, for `check --fix`, `ask`, `amend` and `review` to act on."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._file = state_folder(comparison.repository.git_dir) / "support.json"

    def _state(self, paths: Iterable[str]) -> dict[str, str]:
        """Those files, and the code that they were run with. Commands differ in their base, so this has none."""
        head = self._comparison.head
        code = [
            (path, head.blob_id(path)) for path in head.under() if language_of(path) and not hint_of(path)
        ]
        digest = hashlib.sha256(json.dumps(code).encode()).hexdigest()
        return {path: f"{digest} {head.blob_id(path)}" for path in paths}

    def keep(self, support: Iterable[_Seen]) -> None:
        refused = [each for each in support if isinstance(each, SupportChange) and each.kind != "followed"]
        if refused:
            state = self._state(each.change.contract for each in refused)
            _write(self._file, [(state[each.change.contract], _stored_change(each)) for each in refused])
        else:
            with suppress(OSError):
                self._file.unlink()

    def recall(self) -> list[_Seen]:
        """Those that this change touched, and that are still as replay saw them."""
        with suppress(OSError, ValueError, LookupError, TypeError):
            kept = [(then, _restored_change(data)) for then, data in json.loads(self._file.read_bytes())]
            state = self._state(
                self._comparison.changed.intersection(each.change.contract for _, each in kept)
            )
            return [each for then, each in kept if then == state.get(each.change.contract)]
        return []


def _is_executable(head: Snapshot, path: str) -> bool:
    entry = head.entry(path)
    return entry is not None and (
        bool(entry.source.lstat().st_mode & 0o100)
        if isinstance(entry.source, Path)
        else entry.mode == "100755"
    )


def _write(file: Path, content: object) -> None:
    # A read-only git folder only costs another replay.
    with suppress(OSError, EnforcerError):
        write_atomically(file, json.dumps(content).encode())


def _stored_change(seen: _Seen) -> dict[str, Any]:
    return seen._asdict() | {"detail": mask(seen.detail)}


def _restored_change(data: dict[str, Any]) -> _Seen:
    kind = SupportChange if "kind" in data else DroppedTest
    return kind(**data)._replace(change=Change(*data["change"]))


def _name(passing: Pass) -> str:
    return f"{passing.lineage.last_commit or ''}:{passing.contract.path}:{passing.criterion.position}"


def _stored(replayed: Replayed) -> dict[str, Any]:
    def trial(one: Trial) -> dict[str, Any]:
        texts = {"detail": mask(one.detail), "log": mask(one.log)}
        return one._asdict() | texts | {"tests": [test.id for test in one.tests]}

    failure = replayed.grade.failure
    return {
        "is_suite": replayed.plan.check is SUITE,
        "grade": replayed.grade._asdict() | {"failure": failure and trial(failure)},
        "on_head": trial(replayed.on_head),
        "old_form": replayed.old_form and trial(replayed.old_form),
    }


def _restored(data: dict[str, Any], passing: Pass, planner: Planner) -> Replayed:
    contract, criterion, receipt = passing.contract, passing.criterion, passing.evidence.receipt
    check = SUITE if data["is_suite"] else planner.check_of(contract, criterion, receipt)
    if check is None:
        raise LookupError(criterion.label)
    plan = planner.plan(contract, criterion, check, receipt)
    known = {test.id: test for test in (*plan.selected, *plan.required)}

    def trial(one: dict[str, Any]) -> Trial:
        return Trial(**one)._replace(tests=tuple(known[name] for name in one["tests"] if name in known))

    failure = data["grade"]["failure"]
    return Replayed(
        plan,
        Grade(**data["grade"] | {"failure": failure and trial(failure)}),
        trial(data["on_head"]),
        data["old_form"] and trial(data["old_form"]),
    )
