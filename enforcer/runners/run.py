"""The `run` runner: a shell command's exit code and output."""

from enforcer.artifacts.flaws import Flaw
from enforcer.artifacts.plain import on_screen
from enforcer.artifacts.summaries import read_summaries
from enforcer.core import processes
from enforcer.runners.expectations import observe_text
from enforcer.runners.model import Observation, RunResult, Site, result_of, set_apart
from enforcer.runners.spec import Run

_COULD_NOT_START = (126, 127, 9009)


def run(spec: Run, site: Site) -> RunResult:
    finished = processes.run(spec.command, cwd=site.root, env=site.env, timeout=site.timeout)
    output = on_screen(finished.output)
    output += "\n" if output and not output.endswith("\n") else ""
    flaw, ran_no_test = _read_tests(output)
    if finished.exit_code != spec.exit:
        instead = f", not {spec.exit}" if spec.exit and not finished.timed_out else ""
        judged = not (finished.timed_out or finished.exit_code in _COULD_NOT_START or ran_no_test)
        return RunResult(False, f"the command {finished.ending}{instead}", output, judged=judged)
    # A pipe, `|| true` or a filter that selects nothing all exit with 0. But a check may say what it
    # expects instead: a failure, or some text from a build that runs no tests.
    if flaw and spec.exit == 0 and not (ran_no_test and spec.contains):
        detail = f"the command exited with 0, but its output {flaw}"
        return RunResult(False, detail, output, judged=not ran_no_test)
    observations = [Observation(True, f"the command {finished.ending}")]
    observations += observe_text("the output", output, spec)
    if len(observations) == 1 and spec.exit == 0:
        return RunResult(True, observations[0].text, output)
    return result_of(observations, set_apart(output) if flaw else output)


def _read_tests(output: str) -> tuple[Flaw | None, bool]:
    """What any test summaries in the output hold against it, and whether that is that no test ran."""
    tally = None
    try:
        if (tally := read_summaries(output)) is not None:
            tally.require_success()
    except Flaw as flaw:
        return flaw, tally is not None and not tally.failed
    return None, False
