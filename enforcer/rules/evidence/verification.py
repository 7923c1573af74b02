"""Which check proves a criterion, and which files that check relies on."""

import json
import posixpath
import re
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from enforcer.contracts.identity import fingerprint
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.config import Config
from enforcer.core.git import Snapshot
from enforcer.core.globs import matcher
from enforcer.core.patterns import regex
from enforcer.core.text import one_line, text_hash
from enforcer.rules.amendments.statements import SHOWN_WIDTH, Statement

if TYPE_CHECKING:
    from enforcer.rules.evidence.receipt_format import Receipt

_TEST_FILE = regex(
    r"(?i:(^|[/_.-])(tests?|specs?|e2e|checks?|verify|smoke|acceptance)([/_.-]|$))|[a-z](Tests?|Spec)\.\w+$"
)


def is_test_file(path: str) -> bool:
    return bool(_TEST_FILE.search(path))


class Verification(NamedTuple):
    spec: dict[str, Any]  # in the form of a `verify` field
    source: Literal["contract", "command", "project"]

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
        return self.command if self.command and self.spec == {"run": self.command} else self.canonical

    @property
    def summary(self) -> str:
        if self.command is not None:
            return self.command
        shown = {key: value for key, value in self.spec.items() if key not in ("locks", "timeout")}
        return one_line(json.dumps(shown, ensure_ascii=False), 200)


def own_verification(criterion: Criterion, receipt: "Receipt | None") -> Verification | None:
    """The entry's `verify`, else its probe, else the command that `enforcer verify --` recorded."""
    if criterion.terms.verify is not None:
        return Verification(json.loads(criterion.terms.verify), "contract")
    if criterion.command is not None:
        return Verification({"run": criterion.command}, "contract")
    if receipt and receipt.source in ("command", "attached") and receipt.verification:
        return Verification(receipt.verification, "command")
    return None


def verification_for(criterion: Criterion, receipt: "Receipt | None", config: Config) -> Verification | None:
    if own := own_verification(criterion, receipt):
        return own
    return Verification({"run": config.verify.run}, "project") if config.verify.run else None


def lock_patterns(verification: Verification) -> list[str]:
    """Its `locks`, or by default the words of its command that name test files. They may not exist yet."""
    locks = verification.spec.get("locks")
    if isinstance(locks, list | str):
        return [posixpath.normpath(str(path)) for path in ([locks] if isinstance(locks, str) else locks)]
    command = verification.command
    # A project-wide command serves every criterion, so the tests that it names have to keep growing.
    if verification.source == "project" or command is None:
        return []
    quoted = [single or double for single, double in re.findall(r"""'([^']*)'|"([^"]*)\"""", command)]
    folders = ["", *re.findall(r"\bcd\s+([\w./-]+)", command)]
    paths = (
        posixpath.normpath(posixpath.join(folder, word.partition("::")[0].replace("\\", "/")))
        for word in (*re.split(r"""[\s;&|()=<>'"]+""", command), *quoted)
        for folder in folders
        if word
    )
    return sorted({path for path in paths if is_test_file(path) and not re.search(r"[*?]", path)})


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
