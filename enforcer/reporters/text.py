"""The report for a terminal, a hook or an agent: findings, progress, verdict."""

from collections.abc import Iterator

from enforcer.check.report import ContractReport, Report
from enforcer.contracts.discovery import feature_paths
from enforcer.core.text import counted, listed, one_line
from enforcer.reporters import phrases
from enforcer.reporters.agenda import urgency
from enforcer.reporters.phrases import group
from enforcer.reporters.terminal import Pen, page

_MOST_CONTRACTS = 10
_MOST_PASSES = 8
_MOST_NOTES = 3
_MOST_TESTS = 3


def render(report: Report, colour: bool = False) -> str:
    pen = Pen(colour)
    if report.history is not None:
        from enforcer.reporters import history

        return history.render_audit(report, pen)
    is_bare = not report.contracts and not _has_unread_features(report)
    if is_bare and not (report.findings or report.amendments or report.notices):
        return phrases.NO_CONTRACT
    groups = group(report.findings)
    verdict = pen(f"{phrases.tally(report)}.", "good" if report.ok else "error")
    if report.ok and is_bare:
        verdict += " There is no list of criteria here."
    if any(kind.folded for kind in groups):
        verdict += " `--format json` lists every finding."
    return page(
        pen.findings(groups),
        [*pen.requests(report.requests), *pen.amendments(report.amendments), *pen.notices(report.notices)],
        [*_contracts(report.contracts, pen), verdict],
    )


def _has_unread_features(report: Report) -> bool:
    """A commit's check reads only the features that the commit could harm."""
    is_narrow = report.head == "index" and report.config.contracts.spec_tools
    return bool(is_narrow and report.snapshot and feature_paths(report.snapshot))


def _contracts(contracts: tuple[ContractReport, ...], pen: Pen) -> Iterator[str]:
    shown = list(contracts)
    if len(shown) > _MOST_CONTRACTS:
        shown = [entry for entry in contracts if entry.changed][:_MOST_CONTRACTS]
    for entry in shown:
        yield f"{pen(entry.path, 'strong')}: {phrases.progress(entry)}"
        yield from _new_passes(entry, pen)
    paths = {entry.path for entry in shown}
    if rest := [entry for entry in contracts if entry.path not in paths]:
        line = counted(len(rest), "other contract" if shown else "contract")
        if rated := [entry for entry in rest if entry.contract.has_statuses]:
            passing, total = sum(entry.passing for entry in rated), sum(entry.total for entry in rated)
            yield f"{line}: {passing} of {total} passing, {sum(entry.proven for entry in rated)} proven"
        else:
            yield f"{line}: locked"


def _new_passes(entry: ContractReport, pen: Pen) -> Iterator[str]:
    # An unproven pass already has its finding, so it is repeated only to show its note.
    passes = [pair for pair in entry.new_passes if pair[1].proven or pair[0].notes]
    if len(passes) > _MOST_PASSES:
        passes.sort(key=lambda pair: (not pair[0].notes, urgency(pair[1]), not pair[1].agent_chosen))
    for criterion, proof in passes[:_MOST_PASSES]:
        line = f"{criterion.label} now passes ({phrases.standing(proof)})"
        if proof.artifacts:
            line += f": {_artifacts(proof.artifacts)}"
        yield f"  {pen('+', 'added' if proof.proven else 'removed')} {pen(line)}"
        if proof.check and not phrases.is_only_its_tests(proof):
            yield f"      {phrases.check_used(proof)}: {pen(one_line(proof.check, 300))}"
        for test in proof.tests[:_MOST_TESTS]:
            yield f"      {phrases.test_used(proof)}: {pen(one_line(test.id, 300))} (line {test.line})"
        if proof.tests[_MOST_TESTS:]:
            yield "      … and more tests"
        for caveat in phrases.caveats(proof):
            yield f"      {pen(caveat, 'warning')}"
        for note in criterion.notes[:_MOST_NOTES]:
            yield f"      note: {pen(one_line(note, 200))}"
    if rest := passes[_MOST_PASSES:]:
        labels = listed([one_line(criterion.label, 40) for criterion, _ in rest], _MOST_PASSES)
        yield f"  … {counted(len(rest), 'more new pass', 'more new passes')}: {pen(labels)}"


def _artifacts(paths: tuple[str, ...]) -> str:
    folders = {path.rpartition("/")[0] for path in paths}
    if len(paths) > 2 and len(folders) == 1:
        return f"{len(paths)} files in {folders.pop() or '.'}/"
    return listed(list(paths), 2)
