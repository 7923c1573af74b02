"""The `run` runner: a shell command's exit code and output, and its tests where it calls a known runner."""

from dataclasses import replace

from enforcer.artifacts.results import Flaw, Tally, tally_of
from enforcer.artifacts.summaries import read_summaries
from enforcer.core.calls import calls_in
from enforcer.core.processes import shortened
from enforcer.runners.model import Observation, RunResult, Site, result_of
from enforcer.runners.spec import CommandSpec, observe_text
from enforcer.runners.suites.suite import (
    Reported,
    Reporter,
    cause_of,
    could_not_start,
    known_calls,
    run_plainly,
)
from enforcer.runners.suites.tree import ProjectTree

# What is wrong with a run, and whether that is that no test ran.
_Objection = tuple[Flaw | None, bool]


def run(spec: CommandSpec, site: Site) -> RunResult:
    tree = ProjectTree(site.repository)
    calls = known_calls(spec.command, tree)
    # Asking for a report must not change what the check, or a later part of its command, looks at.
    reads_output = bool(spec.contains or spec.absent)
    would_disturb = any(runner.alters_output and (reads_output or call.is_piped) for runner, call in calls)
    is_plain = spec.exit != 0 or would_disturb
    ran = run_plainly(spec.command, site) if is_plain else Reporter(site, tree).run(spec.command)
    programs = [call for call in calls_in(spec.command, tree.root) if call.takes_arguments]
    is_all_reported = ran.tests is not None and len(calls) == len(programs)
    result = _judge(spec, ran, is_all_reported and not ran.flaw)
    return replace(result, tests=None if ran.tests is None or ran.flaw else tuple(ran.tests))


def _judge(spec: CommandSpec, ran: Reported, is_all_reported: bool) -> RunResult:
    finished, log = ran.finished, shortened(ran.output)
    flaw, ran_no_test = _held_against(ran, is_all_reported)
    if finished.exit_code != spec.exit:
        instead = f", not {spec.exit}" if spec.exit and not finished.timed_out else ""
        if could_not_start(ran) and not any(test.status == "failed" for test in ran.tests or ()):
            return RunResult(False, f"the command {finished.ending}", log, judged=False, started=False)
        judged = not (finished.timed_out or ran_no_test)
        detail = f"the command {finished.ending}{instead}"
        return RunResult(False, detail, log, judged=judged, timed_out=finished.timed_out)
    if finished.is_cut:
        return RunResult(False, "the command printed too much to be read; make it quieter", log, judged=False)
    # A pipe, `|| true` or a filter that selects nothing all exit with 0. But a check may say what it
    # expects instead: a failure, or some text from a build that runs no tests.
    if flaw and spec.exit == 0 and not (ran_no_test and spec.contains):
        return RunResult(
            False, f"the command exited with 0, but its output {flaw}", log, judged=not ran_no_test
        )
    if ran.flaw:
        return RunResult(False, f"the command {cause_of(ran)}", log, judged=False)
    observations = [Observation(True, f"the command {finished.ending}")]
    observations += observe_text("the output", ran.output, spec)
    if len(observations) == 1 and spec.exit == 0:
        return RunResult(True, observations[0].text, log)
    return result_of(observations, log)


def _held_against(ran: Reported, is_all_reported: bool) -> _Objection:
    """Its tests' results come first. The summaries in its output speak for whatever gave no report."""
    if ran.tests is not None and not ran.flaw:
        objection = _in_tally(tally_of(ran.tests))
        if objection[0] or is_all_reported:
            return objection
    return _in_summaries(ran.output)


def _in_summaries(output: str) -> _Objection:
    try:
        tally = read_summaries(output)
    except Flaw as flaw:
        return flaw, False
    return (None, False) if tally is None else _in_tally(tally)


def _in_tally(tally: Tally) -> _Objection:
    try:
        tally.require_success()
    except Flaw as flaw:
        return flaw, not tally.failed
    return None, False
