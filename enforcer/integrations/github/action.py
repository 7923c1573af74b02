"""One run of the Action, from the event to the exit code."""

from collections.abc import MutableMapping
from dataclasses import replace

from enforcer.integrations.github.client import Client
from enforcer.integrations.github.environment import Environment
from enforcer.integrations.github.inputs import Inputs
from enforcer.integrations.github.outputs import StepFiles
from enforcer.integrations.github.statuses import Status, events_behind
from enforcer.integrations.github.step import Log, Step, could_not_check
from enforcer.integrations.hosting.errors import in_public


def run_action(inputs: Inputs, variables: MutableMapping[str, str], log: Log) -> bool:
    """True if the step passes. `log` gets lines for the runner, workflow commands included."""
    files = StepFiles(variables)
    try:
        environment = Environment.take(variables)
        with Client(environment) as client:
            if inputs.task == "verdict":
                _give_verdicts(inputs, environment, client, files, log)
                # The status carries the verdict. A red job would show on the default branch's commit.
                return True
            return Step(inputs, environment, client, files, log).run().passes
    except Exception as error:
        could_not_check(error, files, log)
        raise


def _give_verdicts(
    inputs: Inputs, environment: Environment, client: Client, files: StepFiles, log: Log
) -> None:
    subjects = events_behind(client, environment.event)
    verdict = "pass" if subjects else "skipped"
    if not subjects:
        log("That run was for no open pull request's head and no merge queue, so there is nothing to report.")
    for context, events in subjects.items():
        status = Status(client, environment, context)
        # An earlier success must not stand if this run dies.
        status.set("pending", "Checking")
        try:
            results = [
                Step(inputs, replace(environment, event=one), client, files, log).run() for one in events
            ]
        except Exception as error:
            status.set("error", f"Could not check: {in_public(error)[0]}")
            raise
        # A status is on a commit, so it speaks for every pull request that has this head and base.
        worst = min(results)
        status.set("success" if worst.passes else "failure", worst.summary)
        verdict = verdict if worst.passes else "fail"
    files.set_outputs({"verdict": verdict})
