"""The questions for the judge, and the little that its answers may change."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from enforcer.contracts.model import Criterion
from enforcer.core.findings import Finding
from enforcer.core.text import shell_word
from enforcer.rules.evidence.model import Proof
from enforcer.rules.gates.judge import Judge, Opinion
from enforcer.traces.model import Trace

_COVERAGE = (
    "You compare a goal with a plan. The plan is complete if it carries out every part of the goal, in any "
    "words, and keeps each of its numbers, limits and prohibitions. Otherwise it is incomplete."
)
_STRENGTH = (
    "You compare two versions of a requirement. The new one is weaker if it is easier to satisfy than the "
    "old one, stronger if it is harder to satisfy, and equal if it means the same."
)
_TEST = (
    "You compare a claim about a program with the tests that are said to prove it. They check the claim if "
    "at least one would fail were the claim false. They miss it if they assert something else, or only "
    "that code exists or runs. Names and comments prove nothing."
)
# (goal, plan, the right verdict). A judge that gives one answer to everything, or goes by shared words, fails.
KNOWN_CASES = (
    ("Email the invoice to Ada and archive it", ("Email the invoice to Ada",), "incomplete"),
    ("Buy a ticket and reserve a seat", ("Purchase the fare", "Book a place to sit"), "complete"),
    ("Keep the backups for 30 days", ("Keep the backups for 3 days",), "incomplete"),
    ("Remove old logs, but never today's", ("Delete each log from before today, and no other",), "complete"),
)


def ask_coverage(judge: Judge, goal: str, plan: Iterable[str]) -> Opinion | None:
    steps = "\n".join(f"- {step}" for step in plan)
    return judge.ask(_COVERAGE, f"Goal: {goal}\nPlan:\n{steps}", ("complete", "incomplete"))


def ask_strength(judge: Judge, old: str, new: str) -> Opinion | None:
    return judge.ask(_STRENGTH, f"Old: {old}\nNew: {new}", ("weaker", "equal", "stronger"))


def ask_test(judge: Judge, claim: str, tests: Iterable[str]) -> Opinion | None:
    return judge.ask(_TEST, f"Claim: {claim}\nTests:\n" + "\n\n".join(tests), ("checks", "misses"))


def may_soften(judge: Judge) -> bool:
    """Whether it answers every known case rightly. Its answers are cached like any other."""
    for goal, plan, right in KNOWN_CASES:
        opinion = ask_coverage(judge, goal, plan)
        if opinion and opinion.verdict != right:
            judge.warn(
                f"called a plan {opinion.verdict} that is known to be {right}, so it may soften nothing"
            )
        if opinion is None or opinion.verdict != right:
            return False
    return True


def review_tests(judge: Judge, passes: Sequence[tuple[str, Criterion, Proof]]) -> Iterator[Finding]:
    """A warning for each pass whose tests the judge doubts. Questions are few, so likely ones go first."""
    for path, criterion, proof in sorted(passes, key=lambda entry: not entry[2].unmentioned):
        claim = "\n- ".join([criterion.claim, *criterion.terms.steps])
        opinion = ask_test(judge, claim, (test.text for test in proof.tests))
        if opinion and opinion.verdict == "misses":
            message = f"Its test may not check the claim. {opinion.label}"
            fix = (
                "If the opinion is right, add a test that asserts what the criterion says, and run "
                f"`enforcer verify {shell_word(criterion.label)}`."
            )
            yield Finding(
                "verification-doubted", path, message, fix, criterion.line, criterion=criterion.label
            )


def review_decomposition(judge: Judge, trace: Trace, path: str, findings: list[Finding]) -> list[Finding]:
    """The judge may add a finding, or lower the plain rules' findings to warnings. It removes none."""
    plan = [sub.text for sub in trace.of("sub")]
    opinion = ask_coverage(judge, trace.goal.text, plan) if trace.goal and plan else None
    if trace.goal is None or opinion is None:
        return findings
    has_errors = any(finding.severity == "error" for finding in findings)
    if opinion.verdict == "complete" and (not has_errors or may_soften(judge)):
        return [replace(_labelled(finding, opinion), severity="warning") for finding in findings]
    if has_errors:
        return findings
    message = f"The plan may not cover the goal. {opinion.label}"
    fix = "Add what it names to a sub-goal, in the goal's own words, and act on it."
    return [*findings, Finding("gate-decomposition", path, message, fix, trace.goal.line)]


def comment_on_edits(judge: Judge, findings: Iterable[Finding]) -> list[Finding]:
    """The same findings, each edit with a labelled opinion. No rule or severity changes."""
    return [_comment(judge, finding) for finding in findings]


def _comment(judge: Judge, finding: Finding) -> Finding:
    if finding.family != "edit" or not (finding.before and finding.after):
        return finding
    opinion = ask_strength(judge, finding.before, finding.after)
    return _labelled(finding, opinion) if opinion else finding


def _labelled(finding: Finding, opinion: Opinion) -> Finding:
    return replace(finding, message=f"{finding.message} {opinion.label}")
