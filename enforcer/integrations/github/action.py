"""One run of the Action: the check that its event calls for, its reports, and its exit code."""

import tempfile
import uuid
from collections.abc import Callable, Mapping, MutableMapping
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from enforcer import reporters
from enforcer.check import CheckOptions, run_check
from enforcer.check.report import Report
from enforcer.commands.fix.repairs import plan_repairs
from enforcer.core import limits
from enforcer.core.errors import EnforcerError
from enforcer.core.files import write_atomically
from enforcer.core.git import Repository
from enforcer.integrations.github.approvals import Approvals
from enforcer.integrations.github.client import Client
from enforcer.integrations.github.feedback import Feedback, plan_suggestions
from enforcer.integrations.github.inputs import Inputs
from enforcer.integrations.github.payloads import Environment, Event
from enforcer.integrations.github.replays import errors_to_hand_on, share_of
from enforcer.integrations.github.statuses import Status, deciding_run, events_behind, rerun_checks
from enforcer.integrations.github.targets import Targets
from enforcer.integrations.hosting.ranges import CheckTarget, Login, Remote
from enforcer.integrations.hosting.threads import ROOM, in_public
from enforcer.integrations.hosting.view import View
from enforcer.integrations.webhook import notify
from enforcer.reporters import annotations, markdown, phrases, text

# The runner drops a larger summary without a word.
_SUMMARY_ROOM = limits.MEGABYTE - 1024

Log = Callable[[str], None]


class _StepFiles:
    """The files in which the runner collects a step's summary and outputs."""

    def __init__(self, variables: Mapping[str, str]) -> None:
        self._outputs = variables.get("GITHUB_OUTPUT")
        self._summary = variables.get("GITHUB_STEP_SUMMARY")

    def summarise(self, markdown: str) -> None:
        _append(self._summary, markdown + "\n")

    def set_outputs(self, values: Mapping[str, object]) -> None:
        delimiter = uuid.uuid4().hex
        _append(
            self._outputs,
            "".join(f"{name}<<{delimiter}\n{value}\n{delimiter}\n" for name, value in values.items()),
        )


def _append(path: str | None, text: str) -> None:
    if path:
        with Path(path).open("ab") as file:
            file.write(text.encode(errors="backslashreplace"))


def run_action(inputs: Inputs, variables: MutableMapping[str, str], log: Log) -> bool:
    """True if the step passes. `log` gets lines for the runner, workflow commands included."""
    files = _StepFiles(variables)
    try:
        environment = Environment.take(variables)
        with Client(environment) as client:
            if inputs.task == "verdict":
                _give_verdicts(inputs, environment, client, files, log)
                # The status carries the verdict. A red job would show on the default branch's commit.
                return True
            return _ActionStep(inputs, environment, client, files, log).run().passes
    except Exception as error:
        _could_not_check(error, files, log)
        raise


def _give_verdicts(
    inputs: Inputs, environment: Environment, client: Client, files: _StepFiles, log: Log
) -> None:
    subjects = events_behind(client, environment.event)
    if not subjects:
        log("That run was for no open pull request's head and no merge queue, so there is nothing to report.")
        files.set_outputs({"verdict": "skipped"})
        return
    unsettled = {context: Status(client, environment, context) for context in subjects}
    # An earlier success must not stand while a check runs again, or if this run dies.
    for status in unsettled.values():
        status.set("pending", "Checking")
    verdict = "pass"
    try:
        run = deciding_run(client, environment.event)
        if inputs.replay_result and run != environment.event.workflow_run:
            inputs = replace(inputs, replay_result=run.conclusion or "unknown")
        for context, events in subjects.items():
            places = (
                replace(environment, event=one.model_copy(update={"workflow_run": run})) for one in events
            )
            # A status is on a commit, so it speaks for every pull request that has this head and base.
            worst = min(_ActionStep(inputs, place, client, files, log).run() for place in places)
            unsettled.pop(context).set("success" if worst.passes else "failure", worst.summary)
            verdict = verdict if worst.passes else "fail"
    except Exception as error:
        for status in unsettled.values():
            status.set("error", f"Could not check: {in_public(error)[0]}")
        raise
    files.set_outputs({"verdict": verdict})


class _StepResult(NamedTuple):
    passes: bool
    summary: str


def _could_not_check(error: Exception, files: _StepFiles, log: Log) -> None:
    cause, remedy = in_public(error)
    log(annotations.command("error", f"{cause}\n{remedy}", title="Enforcer could not check"))
    files.summarise(markdown.render_failure(cause, remedy))
    files.set_outputs({"verdict": "error"})


class _ActionStep:
    def __init__(
        self, inputs: Inputs, environment: Environment, client: Client, files: _StepFiles, log: Log
    ) -> None:
        self._inputs = inputs
        self._environment = environment
        self._client = client
        self._files = files
        self._log = log
        self._notices: list[str] = []
        pull = environment.event.pull_request
        self._feedback = (
            Feedback(client, pull, log) if pull and inputs.comment and inputs.speaks_for_all else None
        )

    def run(self) -> _StepResult:
        try:
            return self._rerun() if self._inputs.task == "rerun" else self._check()
        except Exception as error:
            # An earlier green comment must not stand for a commit that was never checked.
            if self._feedback:
                self._feedback.comment(markdown.render_failure(*in_public(error)), create=False)
            raise

    def _rerun(self) -> _StepResult:
        done, warnings = rerun_checks(self._client, self._environment.event)
        for line in done:
            self._log(line)
        for warning in warnings:
            self._warn(warning)
        return _StepResult(True, "")

    def _check(self) -> _StepResult:
        environment, inputs = self._environment, self._inputs
        if environment.is_privileged and inputs.replays != "none":
            raise EnforcerError(
                f"Replay is refused under {environment.event_name}, where a fork's code would get your secrets.",
                "Set `replay: elsewhere` here, and replay in a workflow that runs on pull_request.",
            )
        with Repository.discover() as repository:
            remote = Remote(repository, Login(environment.server_url, "x-access-token", environment.token))
            target = Targets(environment, self._client, remote, self._notices).find(inputs.base)
            if target is None:
                self._log("The branch was deleted, so there is nothing to check.")
                self._files.set_outputs({"verdict": "skipped"})
                return _StepResult(True, "")
            approvals = Approvals(environment, self._client, remote, target, self._notices)
            options = _check_options(environment.event, inputs, target, approvals)
            view = View(repository, target, environment.web_url)
            report = run_check(repository, options)
            report = share_of(view.as_seen(report, self._notices), inputs, approvals)
            passed = not any(finding.severity in inputs.failing for finding in report.findings)
            self._report(report, view, passed)
            if inputs.speaks_for_all:
                self._announce(report, view, options)
        return _StepResult(passed or inputs.fail_on == "never", phrases.tally(report))

    def _report(self, report: Report, view: View, passed: bool) -> None:
        """Writes the log, the annotations, the summary and the outputs, none of which needs a token."""
        self._log(text.render(report))
        # What the Action could not see or count is a warning. The check's own notices are only news.
        if self._notices:
            self._warn("\n".join(dict.fromkeys(self._notices)))
        news = tuple(notice for notice in report.notices if notice not in self._notices)
        for line in annotations.commands(replace(report, notices=news)):
            self._log(line)
        summary = markdown.render(report, _SUMMARY_ROOM, view.link, self._inputs.failing)
        paths = _write_reports(report, summary, self._environment.temporary)
        self._files.summarise(
            summary + ("\n\nThis job reports the replay alone." if self._inputs.task == "replay" else "")
        )
        self._files.set_outputs({"verdict": "pass" if passed else "fail", **_counts(report), **paths})
        if self._inputs.task == "replay":
            self._files.set_outputs({"replay-errors": errors_to_hand_on(report)})

    def _announce(self, report: Report, view: View, options: CheckOptions) -> None:
        if self._feedback:
            footer = self._link_to_a_failed_replay()
            body = (
                markdown.render(report, ROOM - len(footer.encode()), view.link, self._inputs.failing) + footer
            )
            if address := self._feedback.comment(body, view.deserves_comment(report)):
                self._files.set_outputs({"comment-url": address})
                if self._inputs.suggestions:
                    self._suggest(self._feedback, report, view, options)
        for warning in notify(report.config, report):
            self._warn(warning)

    def _link_to_a_failed_replay(self) -> str:
        environment = self._environment
        run = environment.event.workflow_run.id if environment.event.workflow_run else environment.run_id
        if self._inputs.replay_result in (None, "success") or not (environment.web_url and run):
            return ""
        return f"\n\n[The run that replayed]({environment.web_url}/actions/runs/{run})"

    def _suggest(self, feedback: Feedback, report: Report, view: View, options: CheckOptions) -> None:
        # Undoing a change is no fix while it waits for a review, so here every one has had it.
        options = replace(
            options,
            held_out=None,
            replay_elsewhere=self._inputs.replay != "none",
            reviewer=lambda path, content: "anyone",
            approver=lambda files: "anyone",
        )
        try:
            repairs = {} if report.ok else plan_repairs(view.repository, options)
            suggestions = plan_suggestions(view, report, repairs)
        except Exception as error:
            # The verdict is already given, and no fault in a convenience may take it back.
            self._warn(f"No suggestions could be worked out: {type(error).__name__}: {error}")
            return
        feedback.suggest(suggestions)

    def _warn(self, message: str) -> None:
        self._log(annotations.command("warning", message, title="Enforcer"))


def _check_options(event: Event, inputs: Inputs, target: CheckTarget, approvals: Approvals) -> CheckOptions:
    return CheckOptions(
        exact_base=target.base,
        head=target.head,
        earlier_heads=target.earlier_heads,
        replay=inputs.replays,
        shard=inputs.shard,
        held_out=inputs.held_out,
        replay_elsewhere=inputs.replay == "elsewhere" and inputs.replays == "none",
        require_done=_require_done(event, inputs),
        strict_approval=True,
        is_base_trusted=True,
        reviewer=approvals.reviewer,
        gates_merge=True,
        approver=approvals.approver,
    )


def _require_done(event: Event, inputs: Inputs) -> bool | Literal["new-isc"]:
    if inputs.require_done != "auto":
        return inputs.require_done == "true"
    return "new-isc" if event.pull_request and not event.pull_request.draft else False


def _counts(report: Report) -> dict[str, object]:
    rated = [entry for entry in report.contracts if entry.contract.has_statuses]
    return {
        "errors": report.count("error"),
        "warnings": report.count("warning"),
        "total": sum(entry.total for entry in rated),
        "passing": sum(entry.passing for entry in rated),
        "proven": sum(entry.proven for entry in rated),
        "verified": sum(proof.verified for entry in rated for proof in entry.proofs.values()),
    }


def _write_reports(report: Report, markdown: str, temporary: Path) -> dict[str, object]:
    """Returns each report's path by its output's name. They avoid the workspace, which may hold a planted link."""
    folder = Path(tempfile.mkdtemp(prefix="enforcer-reports-", dir=temporary))
    paths: dict[str, object] = {}
    for name in ("json", "markdown", "sarif", "html"):
        path = folder / f"enforcer.{'md' if name == 'markdown' else name}"
        text = markdown if name == "markdown" else reporters.render(report, name)
        write_atomically(path, f"{text}\n".encode(errors="backslashreplace"))
        paths[f"{name}-report"] = path
    return paths
