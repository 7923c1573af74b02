"""Which check proves a criterion, and which files that check relies on."""

import json
import posixpath
import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from enforcer.amendments.ledger import SHOWN_WIDTH, Statement
from enforcer.contracts.identity import fingerprint
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.config import Config
from enforcer.core.git import Snapshot
from enforcer.core.globs import matcher
from enforcer.core.masking import mask
from enforcer.core.patterns import regex
from enforcer.core.text import one_line, text_hash
from enforcer.source.languages import language_of, may_hold_tests

if TYPE_CHECKING:
    from enforcer.evidence.receipts import Receipt

_TEST_FILE = regex(
    r"(?i:(^|[/_.-])(tests?|specs?|e2e|checks?|verify|smoke|acceptance)([/_.-]|$))|[a-z](Tests?|Spec)\.\w+$"
)


# As in `npm test`. A folder of that name is meant only with a slash.
_SUBCOMMANDS = {"test", "check", "verify"}
_MOST_FOLDERS = 8


def is_test_file(path: str) -> bool:
    return bool(_TEST_FILE.search(path))


def may_be_a_test(path: str) -> bool:
    """Whether the file may hold tests that are locked one by one."""
    return language_of(path) is not None and (is_test_file(path) or may_hold_tests(path))


class Verification(NamedTuple):
    spec: dict[str, Any]  # in the form of a `verify` field
    source: Literal["contract", "command", "suite", "project"]

    @property
    def uses_suite(self) -> bool:
        return self.source == "suite" or "tests" in self.spec

    @property
    def named_tests(self) -> list[str]:
        """The entries of its `tests`."""
        given = self.spec.get("tests")
        return [name for name in (given if isinstance(given, list) else [given]) if isinstance(name, str)]

    @property
    def command(self) -> str | None:
        run = self.spec.get("run")
        command = run.get("command") if isinstance(run, dict) else run
        return command if isinstance(command, str) else None

    @property
    def canonical(self) -> str:
        return json.dumps(self.spec, sort_keys=True, ensure_ascii=False)

    @property
    def in_full(self) -> str:
        """With nothing left out, for a person who is to approve it."""
        if self.source == "suite":
            return self.summary
        return self.command if self.command and self.spec == {"run": self.command} else self.canonical

    @property
    def shown(self) -> str:
        """For a report. A command from an entry or an older receipt may hold a key."""
        return self.summary if self.source == "suite" else mask(self.summary)

    @property
    def summary(self) -> str:
        if self.command is not None:
            return self.command
        if self.uses_suite:
            return one_line(", ".join(self.named_tests), 200) or "the tests that name it"
        shown = {key: value for key, value in self.spec.items() if key not in ("locks", "timeout")}
        return one_line(json.dumps(shown, ensure_ascii=False), 200)


# The same check as tests come and go. Its receipt says which they were.
SUITE = Verification({"suite": True}, "suite")


def recorded_verification(receipt: "Receipt | None") -> Verification | None:
    """The check that lives only in a receipt: a command given after `--`, or the suite."""
    if receipt is None or receipt.source in ("contract", "project") or not receipt.verification:
        return None
    return SUITE if receipt.verification == SUITE.spec else Verification(receipt.verification, "command")


def own_verification(criterion: Criterion, receipt: "Receipt | None") -> Verification | None:
    """The entry's `verify`, else its probe, else what its receipt recorded from the first pass on."""
    if criterion.terms.verify is not None:
        return Verification(json.loads(criterion.terms.verify), "contract")
    if criterion.command is not None:
        return Verification({"run": criterion.command}, "contract")
    return None if receipt and receipt.never_passed else recorded_verification(receipt)


def verification_for(
    criterion: Criterion, receipt: "Receipt | None", config: Config, is_named: Callable[[], bool] = bool
) -> Verification | None:
    """`is_named` says whether a test names the criterion. Finding out reads tests, so it is asked last."""
    if own := own_verification(criterion, receipt):
        return own
    if config.verify.suites and is_named():
        return SUITE
    if (tried := recorded_verification(receipt)) and tried != SUITE:
        return tried
    if criterion.planned_check:
        return Verification({"run": criterion.planned_check}, "command")
    return Verification({"run": config.verify.run}, "project") if config.verify.run else None


def command_folders(command: str) -> list[str]:
    """Where its paths may start: the root, and the first few folders that it enters."""
    return ["", *list(dict.fromkeys(re.findall(r"\bcd\s+([\w./-]+)", command)))[:_MOST_FOLDERS]]


def named_places(verification: Verification) -> list[tuple[str, str]]:
    """Each test file or folder that it names, with whatever follows `::`. They may not exist yet."""
    command = verification.command
    # A project-wide command serves every criterion, so the tests that it names have to keep growing.
    if verification.source == "project":
        return []
    words, folders = verification.named_tests, [""]
    if command is not None:
        quoted = [single or double for single, double in re.findall(r"""'([^']*)'|"([^"]*)\"""", command)]
        words, folders = [*re.split(r"""[\s;&|()=<>'"]+""", command), *quoted], command_folders(command)
    places = {
        (posixpath.normpath(posixpath.join(folder, path.replace("\\", "/"))), name)
        for path, _, name in (word.partition("::") for word in set(words) - _SUBCOMMANDS)
        for folder in folders
        if path and not re.search(r"[*?]", path)
    }
    return sorted(place for place in places if command is None or is_test_file(place[0]))


def lock_patterns(verification: Verification) -> list[str]:
    """Its `locks`, or by default the test files that it names and the files that it uploads."""
    locks = verification.spec.get("locks")
    if isinstance(locks, list | str):
        return [posixpath.normpath(str(path)) for path in ([locks] if isinstance(locks, str) else locks)]
    return sorted({*(path for path, _ in named_places(verification)), *_uploads(verification)})


def _uploads(verification: Verification) -> Iterator[str]:
    steps = verification.spec.get("browser")
    for step in steps if isinstance(steps, list) else ():
        upload = step.get("upload") if isinstance(step, dict) else None
        files = upload.get("file", []) if isinstance(upload, dict) else []
        yield from (posixpath.normpath(str(file)) for file in (files if isinstance(files, list) else [files]))


def matches_lock(verification: Verification, patterns: list[str], path: str) -> bool:
    """A command's own words lock single files. An explicit `locks` also takes folders and globs."""
    if path in patterns or "locks" not in verification.spec:
        return path in patterns
    # In `locks`, a star reaches into subfolders, and a pattern starts at the root.
    globs = (re.sub(r"/\*(?!\*)", "/**/*", f"/{name}") for name in patterns if re.search(r"[*?\[]", name))
    return path.startswith(tuple(f"{name}/" for name in patterns)) or matcher(globs)(path)


def locked_files(verification: Verification, snapshot: Snapshot) -> list[str]:
    patterns = lock_patterns(verification)
    candidates = {path for pattern in patterns for path in snapshot.under(re.split(r"[*?\[]", pattern)[0])}
    return sorted(path for path in candidates if matches_lock(verification, patterns, path))


def about_check(contract: Contract, criterion: Criterion, check: Verification) -> Statement:
    digest = text_hash(fingerprint(contract, criterion) + check.canonical)
    return Statement(
        "trusted check", contract.key, criterion.label, one_line(check.summary, SHOWN_WIDTH), digest
    )
