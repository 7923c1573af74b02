"""The words that every format uses for the same facts, and folding many findings into a few.

Users' text is not escaped here.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple

from enforcer.artifacts import kind_of
from enforcer.check.report import AmendmentReport, ContractReport, Report
from enforcer.contracts.model import Criterion
from enforcer.core.catalogue import Severity
from enforcer.core.findings import Change, Finding
from enforcer.core.text import counted, listed, one_line
from enforcer.evidence.checks import SUITE
from enforcer.evidence.levels import Level, Proof, reaches
from enforcer.reporters.blocks import is_to_a_test

SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")

NO_CONTRACT = (
    "No contract found (feature_list.json, prd.json, a spec, an ISC file); "
    "name others under [contracts] in enforcer.toml."
)
SELF_REPORTED, INDEPENDENT, PERSONAL = "self-reported", "checked independently", "on a person's word"
# Its check held when replayed, but was not shown to depend on the work.
INCONCLUSIVE = "inconclusive"
ELSEWHERE = "replayed in another job"
# The kinds of proof, the weakest first.
KINDS = (
    *("unproven", "suspect code", "screenshot only", "files only", "inconclusive", "not replayed"),
    *("accepted", "attested", "replayed"),
)
# What each level has shown, and no more.
MEANINGS: dict[Level, str] = {
    "none": "no valid evidence backs it",
    "attached": "it is self-reported, and nothing was run",
    "recorded": "it is self-reported that its check passed",
    "replayed": "its check passed again in a clean copy",
    "discriminating": "its check passes in a clean copy and fails on the base, as any use of new code does",
    "sensitive": "its check passes in a clean copy, and fails when the new code does nothing",
    "attested": "a person judged it to be met",
    "accepted": "a person let it stand without evidence",
}
_APPROVALS = {"terminal": "confirmed at a terminal", "signature": "signed", "review": "approved in review"}


class Group(NamedTuple):
    """The findings of one rule at one severity."""

    rule: str
    severity: Severity
    shown: tuple[Finding, ...]
    folded: tuple[Finding, ...]

    @property
    def total(self) -> int:
        return len(self.shown) + len(self.folded)

    @property
    def folded_summary(self) -> str:
        """Where the folded ones are: "a, b and 190 more in prd.json"."""
        labels: dict[str, dict[str, None]] = {}
        for finding in self.folded:
            names = labels.setdefault(finding.path, {})
            if finding.criterion is not None:
                names[finding.criterion] = None
        most = 8 if len(labels) == 1 else 3
        places = [
            f"{listed([one_line(name, 40) for name in names], most)} in {path}" if names else path
            for path, names in labels.items()
        ]
        if len(places) > 4:
            places[3:] = [f"and {counted(len(places) - 3, 'more file')}"]
        return "; ".join(places)


def group(findings: Iterable[Finding], most: int = 8, examples: int = 3) -> list[Group]:
    """Errors first, then in order of appearance. A kind with more than `most` shows only `examples`."""
    kinds: dict[tuple[str, Severity], list[Finding]] = {}
    for finding in findings:
        kinds.setdefault((finding.rule, finding.severity), []).append(finding)
    groups = []
    for (rule, severity), members in kinds.items():
        count = len(members) if len(members) <= most else examples
        groups.append(Group(rule, severity, tuple(members[:count]), tuple(members[count:])))
    return sorted(groups, key=lambda found: SEVERITIES.index(found.severity))


def tally(report: Report) -> str:
    """Such as "2 errors, 1 warning" or "No errors, 1 note"."""
    counts = Counter(finding.severity for finding in report.findings)
    parts = [counted(counts[severity], severity) for severity in SEVERITIES if counts[severity]]
    return ", ".join(parts if counts["error"] else ["No errors", *parts])


def place(finding: Finding) -> str:
    numbers = (finding.line, finding.column) if finding.line else ()
    return ":".join([finding.path, *(str(number) for number in numbers if number)])


def statement(finding: Finding) -> str:
    """The message, led by its criterion unless it names that itself."""
    label = finding.criterion
    if label is None or re.match(rf"(?i:criterion )?{re.escape(label)}(?![\w-]|\.\w)", finding.message):
        return finding.message
    return f"{label}: {finding.message}"


def claim(criterion: Criterion) -> str:
    return f"{'Anti: ' if criterion.terms.negative else ''}{criterion.claim}"


def source(proof: Proof) -> str:
    """Whose word a pass rests on."""
    if proof.level in ("attested", "accepted"):
        return PERSONAL
    if proof.verified:
        return INDEPENDENT
    if proof.replayed_elsewhere:
        return ELSEWHERE
    return INCONCLUSIVE if reaches(proof.level, "replayed") else SELF_REPORTED


def kind(proof: Proof) -> str:
    """One of `KINDS`."""
    whose = source(proof)
    if whose == PERSONAL:
        return proof.level
    if proof.level == "none":
        return "unproven"
    if proof.suspects:
        return "suspect code"
    if whose != SELF_REPORTED:
        return INCONCLUSIVE if whose == INCONCLUSIVE else "replayed"
    if proof.level == "recorded" or proof.awaits_replay:
        return "not replayed"
    return "screenshot only" if set(map(kind_of, proof.artifacts)) == {"picture"} else "files only"


def title(proof: Proof) -> str:
    words = kind(replace(proof, suspects=())).capitalize()
    if not proof.proven:
        return words if proof.level == "none" else f"{words}, which is not enough"
    return f"{words}, but its code is suspect" if proof.suspects else words


def meaning(proof: Proof) -> str:
    """Its level in plain words, to follow its `title`."""
    if source(proof) == ELSEWHERE:
        return "another job ran its check again in a clean copy, and that job passed."
    if proof.level in ("none", kind(proof)) and not proof.approver:
        return f"{MEANINGS[proof.level]}."
    approver = f", {_APPROVALS['review']} by {proof.approver}" if proof.approver else ""
    return f"{MEANINGS[proof.level]} ({proof.level}{approver})."


def standing(proof: Proof) -> str:
    if proof.level == "none":
        return "accepted without evidence" if proof.proven else "no valid evidence"
    if proof.level == "accepted":
        return "accepted by a person, without evidence"
    if not proof.proven:
        return f"{proof.level}, which is not enough here"
    whose = f"{_APPROVALS['review']} by {proof.approver}" if proof.approver else source(proof)
    is_awaited = proof.awaits_replay and not proof.replayed_elsewhere
    facts = (proof.level, whose, is_awaited and "awaiting replay", proof.flaky and "flaky")
    return ", ".join(fact for fact in facts if fact)


def caveats(proof: Proof) -> list[str]:
    """What a reviewer should weigh against a pass, as sentences."""
    found = [f"Suspect code in {one.path}: {one_line(one.message, 400)}" for one in proof.suspects]
    if proof.flaky:
        found.append("A test passed only on a retry.")
    if proof.locks_nothing:
        found.append("Its check locks no test or file, so what it runs can still be changed.")
    if proof.caveat:
        found.append(f"{proof.caveat[0].upper()}{one_line(proof.caveat[1:], 400)}.")
    if proof.remark:
        remark = one_line(proof.remark, 400).removesuffix(".")
        lead = "Replay could not verify it" if proof.approver else "Replay could show no more"
        found.append(f"{lead}: {remark}.")
    return found


def check_used(proof: Proof) -> str:
    """What kind of check it is, to go before its command."""
    if proof.project_wide:
        return "project-wide check (weaker proof)"
    return "agent-chosen check" if proof.agent_chosen else "check"


def is_only_its_tests(proof: Proof) -> bool:
    """Whether naming the check would only repeat the tests that are shown."""
    listed_tests = sorted((proof.check or "").split(", ")) == sorted(test.id for test in proof.tests)
    return bool(proof.tests) and (listed_tests or proof.check == SUITE.summary)


def test_used(proof: Proof) -> str:
    return "agent-chosen test" if proof.agent_chosen and is_only_its_tests(proof) else "test"


def sources(contracts: Iterable[ContractReport]) -> str:
    """Such as "38 self-reported, 2 checked independently", of the proven passes."""
    counts = Counter(source(proof) for entry in contracts for proof in entry.proofs.values() if proof.proven)
    if len(counts) == 1:
        return ("all " if counts.total() > 1 else "") + next(iter(counts))
    kinds = (SELF_REPORTED, INCONCLUSIVE, ELSEWHERE, INDEPENDENT, PERSONAL)
    return ", ".join(f"{counts[kind]} {kind}" for kind in kinds if counts[kind])


def progress(entry: ContractReport) -> str:
    """Such as "41 of 200 passing (was 39), 40 proven (all self-reported)"."""
    if not entry.contract.has_statuses:
        return f"{counted(entry.total, 'requirement' if entry.contract.feature else 'loop')} locked"
    words = f"{entry.passing} of {entry.total} passing"
    if entry.base and len(entry.base.criteria) != entry.total:
        words += f" (was {entry.base.passing} of {len(entry.base.criteria)})"
    elif entry.base and entry.base.passing != entry.passing:
        words += f" (was {entry.base.passing})"
    if entry.passing:
        words += f", {entry.proven} proven ({sources([entry])})" if entry.proven else ", none proven"
    if skipped := sum(criterion.state == "skip" for criterion in entry.contract.criteria):
        words += f", {skipped} skipped"
    return words + (", a draft" if entry.contract.draft else "")


def approval(amendment: AmendmentReport) -> str:
    if amendment.approval is None:
        return "not approved"
    how = _APPROVALS.get(amendment.approval, amendment.approval)
    return f"{how} by {amendment.approver}" if amendment.approver else how


def when(amendment: AmendmentReport) -> str:
    return " ".join(filter(None, [(amendment.commit or "")[:7], amendment.time[:10]]))


def changed(changes: Iterable[Change]) -> str:
    """What an amendment covers, in a few words."""
    names = (
        one_line(change.subject, 120)
        if is_to_a_test(change)
        else f"{change.contract}:{one_line(change.subject, 40)}".rstrip(":")
        for change in changes
    )
    return listed(list(dict.fromkeys(names)), 4)


def day(timestamp: int) -> str:
    try:
        return datetime.fromtimestamp(timestamp, UTC).date().isoformat()
    except (OverflowError, ValueError, OSError):
        # Git stores whatever date it is given.
        return "undated"
