"""The kinds of check, one class each, and which check proves a criterion."""

import json
import posixpath
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from enforcer.contracts.model import Criterion
from enforcer.core.config import Config
from enforcer.core.globs import lock_matcher
from enforcer.core.masking import mask
from enforcer.core.text import one_line
from enforcer.evidence.inventory import TEST_CODE, Inventory
from enforcer.evidence.receipts import Receipt
from enforcer.evidence.selection import Moves, Selection
from enforcer.runners.steps import in_words
from enforcer.source.model import SourceTest

if TYPE_CHECKING:
    from enforcer.runners.model import RunResult, Site

# Where a check is written: in the entry, on `verify`'s command line, in the names of tests, or as `[verify] run`.
Source = Literal["contract", "command", "suite", "project"]


@dataclass(frozen=True)
class Check:
    """What every kind of check answers. A kind overrides what is different for it.

    The runners load pydantic, so they are imported only when a check runs.
    """

    spec: dict[str, Any]  # in the form of a `verify` field
    source: Source

    # Its key in `verify`, which is also the name of its module in `runners`.
    key: ClassVar[str] = ""
    # Its tests are part of `[verify] suite`, and one run of that serves every such check.
    uses_suite: ClassVar[bool] = False
    runs_tests: ClassVar[bool] = False
    runs_code: ClassVar[bool] = True
    uses_server: ClassVar[bool] = False
    # It judges the change that passes it, from git's objects, and says nothing of later changes.
    judges_one_change: ClassVar[bool] = False

    @property
    def command(self) -> str | None:
        return None

    @property
    def named_tests(self) -> list[str]:
        return []

    @property
    def uploads(self) -> list[str]:
        return []

    @property
    def canonical(self) -> str:
        return json.dumps(self.spec, sort_keys=True, ensure_ascii=False)

    @property
    def in_full(self) -> str:
        """With nothing left out, for a person who is to approve it."""
        return self.canonical

    @property
    def summary(self) -> str:
        shown = {key: value for key, value in self.spec.items() if key not in ("locks", "timeout")}
        return one_line(json.dumps(shown, ensure_ascii=False), 200)

    @property
    def shown(self) -> str:
        """For a report. A command from an entry or an older receipt may hold a key."""
        return mask(self.summary)

    @property
    def locks_its_tests(self) -> bool:
        """A project-wide command's tests have to keep growing, and a command's `locks` replace its tests."""
        return self.source != "project" and (self.uses_suite or "locks" not in self.spec)

    @cached_property
    def selection(self) -> Selection:
        return Selection(self.command, self.named_tests) if self.locks_its_tests else Selection()

    @cached_property
    def lock_patterns(self) -> list[str]:
        """Its `locks`, or by default each path that it names or uploads."""
        if (given := self._given_locks) is not None:
            return given
        return sorted({*(place.path for place in self.selection.places), *self.uploads})

    @property
    def _given_locks(self) -> list[str] | None:
        locks = self.spec.get("locks")
        return _paths(locks) if isinstance(locks, list | str) else None

    def may_lock(self, path: str) -> bool:
        """Its own words name single files. `locks` also takes folders, and globs that reach into subfolders."""
        return (
            path in self.lock_patterns
            if self._given_locks is None
            else lock_matcher(self.lock_patterns)(path)
        )

    def locks_whole(self, path: str, index: Inventory, blob: str | None = None) -> bool:
        """Whether it locks the file byte for byte. It locks none of the work, and other files test by test."""
        if not self.may_lock(path):
            return False
        if self._given_locks is not None or path in self.uploads:
            return True
        if path in dict(self.selection.files) and index.tests_in(path, blob):
            return False
        return index.role(path, blob) in TEST_CODE

    def whole_files(self, index: Inventory) -> list[str]:
        starts = (re.split(r"[*?\[]", name)[0] for name in self._given_locks or ())
        paths = {*self.lock_patterns, *(path for start in starts for path in index.snapshot.under(start))}
        return sorted(path for path in paths if path in index.snapshot and self.locks_whole(path, index))

    def extends(self, spec: dict[str, Any] | None) -> bool:
        """Whether it is that check, perhaps with more tests."""
        return self.spec == spec

    def following(self, moves: Moves, index: Inventory) -> "Check":
        """The check as it is run once its tests have been moved or renamed."""
        return self

    def validate(self) -> None:
        """Raises DocumentError where it cannot run as it is written."""
        from enforcer.runners.spec import parse_spec

        parse_spec(self.spec)

    def run(self, site: "Site", only: Sequence[SourceTest] = (), brief: bool = False) -> "RunResult":
        """A failure is a result. What this machine cannot run raises EnforcerError.

        `only` narrows the suite, and `brief` spares the tracebacks of a run that should fail.
        """
        from enforcer.runners.server import carry_out
        from enforcer.runners.spec import parse_spec

        spec = parse_spec(self.spec)
        runner = import_module(f"enforcer.runners.{self.key}")
        site = replace(site, timeout=spec.timeout or site.settings.timeout)
        return carry_out(lambda at: runner.run(getattr(spec, self.key), at), site, self.wants_server(site))

    def wants_server(self, site: "Site") -> bool:
        return self.uses_server


class CommandCheck(Check):
    key, runs_tests = "run", True

    @property
    def command(self) -> str | None:
        run = self.spec["run"]
        command = run.get("command") if isinstance(run, dict) else run
        return command if isinstance(command, str) else None

    @property
    def in_full(self) -> str:
        return self.command if self.command and self.spec == {"run": self.command} else self.canonical

    @property
    def summary(self) -> str:
        return super().summary if self.command is None else self.command

    def following(self, moves: Moves, index: Inventory) -> Check:
        if self.command is None or all(old.id == new.id for old, new in moves):
            return self
        command, run = Selection(self.command).redirected(moves, index), self.spec["run"]
        return replace(
            self, spec=self.spec | {"run": run | {"command": command} if isinstance(run, dict) else command}
        )

    def wants_server(self, site: "Site") -> bool:
        from enforcer.runners.server import names_the_server

        run = self.spec["run"]
        return bool(isinstance(run, dict) and run.get("server")) or names_the_server(self.command or "", site)


class NamedTests(Check):
    """The tests of the suite that its entry names."""

    key, uses_suite, runs_tests = "tests", True, True

    @property
    def named_tests(self) -> list[str]:
        given = self.spec.get("tests")
        return [name for name in (given if isinstance(given, list) else [given]) if isinstance(name, str)]

    @property
    def summary(self) -> str:
        return one_line(", ".join(self.named_tests), 200)

    def run(self, site: "Site", only: Sequence[SourceTest] = (), brief: bool = False) -> "RunResult":
        from enforcer.runners.suites.suite import run_suite

        self.validate()
        return run_suite(replace(site, timeout=self.spec.get("timeout") or 0), only, brief)


class BoundTests(NamedTests):
    """The tests that `verify --test` or `adopt` bound to the criterion, with any that name it."""

    @classmethod
    def of(cls, ids: Iterable[str]) -> "BoundTests":
        return cls({"tests": list(dict.fromkeys(ids))}, "command")

    @property
    def in_full(self) -> str:
        return "\n".join(self.named_tests)

    def extends(self, spec: dict[str, Any] | None) -> bool:
        if spec is None or spec.keys() != {"tests"}:
            return spec in (self.spec, SUITE.spec)
        return set(BoundTests(spec, "command").named_tests) <= set(self.named_tests)


class SuiteCheck(NamedTests):
    """The tests of the suite that name the criterion. It stays the same check as they come and go."""

    key = "suite"
    summary = in_full = shown = "the tests that name it"

    def validate(self) -> None:
        """Nobody writes this check, so it cannot be malformed."""


class HttpCheck(Check):
    key, uses_server = "http", True


class BrowserCheck(Check):
    key, uses_server = "browser", True

    @property
    def shown(self) -> str:
        steps = self.spec["browser"]
        return mask("; ".join(map(in_words, steps))) if isinstance(steps, list) else super().shown

    @property
    def uploads(self) -> list[str]:
        steps = self.spec["browser"] if isinstance(self.spec["browser"], list) else []
        uploads = (step.get("upload") for step in steps if isinstance(step, dict))
        return [path for each in uploads if isinstance(each, dict) for path in _paths(each.get("file", []))]


class FileCheck(Check):
    key, runs_code = "file", False


class UnchangedCheck(Check):
    key, runs_code, judges_one_change = "unchanged", False, True


KINDS = (CommandCheck, NamedTests, HttpCheck, BrowserCheck, FileCheck, UnchangedCheck)
SUITE = SuiteCheck({"suite": True}, "suite")


def _paths(given: Any) -> list[str]:
    return [posixpath.normpath(str(path)) for path in (given if isinstance(given, list) else [given])]


def check_from(spec: dict[str, Any], source: Source) -> Check:
    """A spec of no known kind gives a plain `Check`, which says what is wrong with it when it is run."""
    if source != "contract" and spec == SUITE.spec:
        return SUITE
    if source == "command" and "tests" in spec:
        return BoundTests(spec, source)
    return next((kind for kind in KINDS if kind.key in spec), Check)(spec, source)


def recorded_check(receipt: Receipt | None) -> Check | None:
    """The check that lives only in a receipt: a command given after `--`, bound tests, or the suite."""
    if receipt is None or receipt.source in ("contract", "project") or not receipt.verification:
        return None
    return check_from(receipt.verification, "command")


def own_check(criterion: Criterion, receipt: Receipt | None = None) -> Check | None:
    """The entry's `verify`, else its probe, else what its receipt recorded from the first pass on."""
    if criterion.terms.verify is not None:
        return check_from(json.loads(criterion.terms.verify), "contract")
    if criterion.command is not None:
        return CommandCheck({"run": criterion.command}, "contract")
    return None if receipt and receipt.never_passed else recorded_check(receipt)


def check_for(
    criterion: Criterion, receipt: Receipt | None, config: Config, is_named: Callable[[], bool] = bool
) -> Check | None:
    """`is_named` says whether a test names the criterion. Finding out reads tests, so it is asked last."""
    if own := own_check(criterion, receipt):
        return own
    if config.verify.suites and is_named():
        return SUITE
    if (tried := recorded_check(receipt)) and tried != SUITE:
        return tried
    if criterion.planned_check:
        return CommandCheck({"run": criterion.planned_check}, "command")
    return CommandCheck({"run": config.verify.run}, "project") if config.verify.run else None
