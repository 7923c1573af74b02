"""A checked change as people see it on the host: its lines and links are those of the pushed commit."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import NamedTuple
from urllib.parse import quote

from enforcer.check.report import Report
from enforcer.core.findings import Finding
from enforcer.core.git import Repository, Snapshot, history
from enforcer.core.git.repository import decode_path, encode_path
from enforcer.core.git.snapshot import commit_snapshot, empty_snapshot
from enforcer.core.paths import AMENDMENTS_FOLDER, REQUESTS_FOLDER, TRACE_FOLDER
from enforcer.core.patterns import regex
from enforcer.evidence.levels import Proof
from enforcer.integrations.hosting.ranges import CheckTarget

_HEADER = regex(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)

_RECORDS = (TRACE_FOLDER, REQUESTS_FOLDER, AMENDMENTS_FOLDER)


class Hunk(NamedTuple):
    """Line numbers, from 1. An empty range starts at the line that follows the gap."""

    old: range
    new: range


def hunks(repository: Repository, old: str, new: str, context: int = 0) -> list[Hunk]:
    """The differences between two blobs, which are named by id."""
    if old == new:
        return []
    options = ("--text", "--no-color", "--no-ext-diff", "--no-textconv", "--inter-hunk-context=0")
    patch = repository.run("diff", *options, f"--unified={context}", old, new)
    return [Hunk(_span(*match[:2]), _span(*match[2:])) for match in _HEADER.findall(patch)]


def _span(start: bytes, length: bytes) -> range:
    count = int(length or 1)
    first = int(start) + (count == 0)
    return range(first, first + count)


def follow(changes: Sequence[Hunk], line: int) -> tuple[int, bool]:
    """Where an old line is in the new version, and whether it is intact there."""
    shift = 0
    for old, new in changes:
        if line in old:
            return max(1, min(new.start + line - old.start, new.stop - 1)), False
        if line >= old.stop:
            shift = new.stop - old.stop
    return line + shift, True


class View:
    """Findings count lines in the merge commit, and the host counts them in the pushed one. This converts them."""

    def __init__(self, repository: Repository, target: CheckTarget, web: str | None) -> None:
        """`web` is the address of the project's pages, up to `/blob`."""
        self.repository = repository
        self.target = target
        self.head = commit_snapshot(repository, target.head)
        self.tip = self.head if target.tip == target.head else commit_snapshot(repository, target.tip)
        self._web = web
        self.to_tip = cache(self._to_tip)

    @cached_property
    def fork_point(self) -> str | None:
        return self.repository.merge_base(self.target.base, self.target.tip) if self.target.base else None

    @cached_property
    def fork(self) -> Snapshot:
        """The old side of the diff that the host shows."""
        commit = self.fork_point
        return commit_snapshot(self.repository, commit) if commit else empty_snapshot(self.repository)

    @cached_property
    def changed(self) -> frozenset[str]:
        if not self.target.base:
            return frozenset(self.head.under())
        names = self.repository.run(
            "diff-tree", "-r", "-z", "--name-only", self.target.base, self.target.head
        )
        return frozenset(decode_path(names).split("\0")[:-1])

    def _to_tip(self, path: str) -> list[Hunk]:
        merged, pushed = self.head.blob_id(path), self.tip.blob_id(path)
        return hunks(self.repository, merged, pushed) if merged and pushed else []

    def as_seen(self, report: Report, notices: Sequence[str]) -> Report:
        return replace(
            report,
            findings=tuple(map(self._relocate, report.findings)),
            contracts=tuple(
                replace(entry, proofs={at: self._relocate_tests(proof) for at, proof in entry.proofs.items()})
                for entry in report.contracts
            ),
            notices=tuple(dict.fromkeys((*notices, *report.notices))),
            head=self.target.tip,
        )

    def deserves_comment(self, report: Report) -> bool:
        """A warning about a file that the change left alone is not enough."""
        return (
            not report.ok
            or any(entry.changed for entry in report.contracts)
            or any(finding.path in self.changed for finding in report.findings)
            or any(path.startswith(_RECORDS) for path in self.changed)
        )

    def _relocate(self, finding: Finding) -> Finding:
        line = finding.line and follow(self.to_tip(finding.path), finding.line)[0]
        commit = self.target.tip if finding.commit == self.target.head else finding.commit
        return replace(finding, line=line, commit=commit)

    def _relocate_tests(self, proof: Proof) -> Proof:
        tests = (test._replace(line=follow(self.to_tip(test.path), test.line)[0]) for test in proof.tests)
        return replace(proof, tests=tuple(tests)) if proof.tests else proof

    def link(self, path: str, line: int | None) -> str | None:
        """Names the commit that last changed the file, so that other pushes leave the comment as it is."""
        if not self._web or path not in self.tip:
            return None
        commit, blob = self._last_changes.get(path) or (self.fork_point, self.fork.blob_id(path))
        if blob != self.tip.blob_id(path):
            commit = self.target.tip
        # Markdown is shown rendered, without lines, unless asked.
        anchor = f"{'?plain=1' if path.lower().endswith('.md') else ''}#L{line}" if line else ""
        return f"{self._web}/blob/{commit}/{quote(encode_path(path))}{anchor}"

    @cached_property
    def _last_changes(self) -> dict[str, tuple[str, str | None]]:
        if not self.fork_point:
            return {}
        commits = history.log(self.repository, self.target.tip, f"^{self.target.base}")
        return {path: (commit.id, file.after) for commit in commits for path, file in commit.files.items()}
