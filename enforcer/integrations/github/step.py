"""The check of one event, and all that is told of it."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from enforcer.check import CheckOptions, run_check
from enforcer.check.report import Report
from enforcer.commands.fix.planning import plan_repairs
from enforcer.core.errors import EnforcerError
from enforcer.core.git import Repository
from enforcer.integrations.github import outputs
from enforcer.integrations.github.approvals import Approvals
from enforcer.integrations.github.client import Client
from enforcer.integrations.github.environment import Environment
from enforcer.integrations.github.feedback import Feedback
from enforcer.integrations.github.inputs import Inputs
from enforcer.integrations.github.rerun import rerun_checks
from enforcer.integrations.github.suggestions import plan_suggestions
from enforcer.integrations.github.targets import Targets
from enforcer.integrations.github.verdict import check_options, share_of
from enforcer.integrations.hosting.errors import in_public
from enforcer.integrations.hosting.remote import Login, Remote
from enforcer.integrations.hosting.threads import ROOM
from enforcer.integrations.hosting.view import View
from enforcer.integrations.webhook import notify
from enforcer.reporters import annotations, markdown, phrases, text

Log = Callable[[str], None]


class StepResult(NamedTuple):
    passes: bool
    summary: str


def could_not_check(error: Exception, files: outputs.StepFiles, log: Log) -> None:
    cause, remedy = in_public(error)
    log(annotations.command("error", f"{cause}\n{remedy}", title="Enforcer could not check"))
    files.summarise(markdown.render_failure(cause, remedy))
    files.set_outputs({"verdict": "error"})


class Step:
    def __init__(
        self, inputs: Inputs, environment: Environment, client: Client, files: outputs.StepFiles, log: Log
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

    def run(self) -> StepResult:
        try:
            return self._rerun() if self._inputs.task == "rerun" else self._check()
        except Exception as error:
            # An earlier green comment must not stand for a commit that was never checked.
            if self._feedback:
                self._feedback.comment(markdown.render_failure(*in_public(error)), create=False)
            raise

    def _rerun(self) -> StepResult:
        done, warnings = rerun_checks(self._client, self._environment.event)
        for line in done:
            self._log(line)
        for warning in warnings:
            self._warn(warning)
        return StepResult(True, "")

    def _check(self) -> StepResult:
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
                return StepResult(True, "")
            approvals = Approvals(environment, self._client, remote, target, self._notices)
            options = check_options(environment.event, inputs, target, approvals)
            view = View(repository, target, environment.web_url)
            report = share_of(view.as_seen(run_check(repository, options), self._notices), inputs)
            passed = not any(finding.severity in inputs.failing for finding in report.findings)
            self._report(report, view, passed)
            if inputs.speaks_for_all:
                self._announce(report, view, options)
        return StepResult(passed or inputs.fail_on == "never", phrases.tally(report))

    def _report(self, report: Report, view: View, passed: bool) -> None:
        """Everything that needs no token."""
        self._log(text.render(report))
        # What the Action could not see or count is a warning. The check's own notices are only news.
        if self._notices:
            self._warn("\n".join(dict.fromkeys(self._notices)))
        news = tuple(notice for notice in report.notices if notice not in self._notices)
        for line in annotations.commands(replace(report, notices=news)):
            self._log(line)
        summary = markdown.render(report, outputs.SUMMARY_ROOM, view.link, self._inputs.failing)
        paths = outputs.write_reports(report, summary, self._environment.temporary)
        self._files.summarise(
            summary + ("\n\nThis job reports the replay alone." if self._inputs.task == "replay" else "")
        )
        self._files.set_outputs({"verdict": "pass" if passed else "fail", **outputs.counts(report), **paths})

    def _announce(self, report: Report, view: View, options: CheckOptions) -> None:
        if self._feedback:
            body = markdown.render(report, ROOM, view.link, self._inputs.failing)
            if address := self._feedback.comment(body, view.deserves_comment(report)):
                self._files.set_outputs({"comment-url": address})
                if self._inputs.suggestions:
                    self._suggest(self._feedback, report, view, options)
        for warning in notify(report.config, report):
            self._warn(warning)

    def _suggest(self, feedback: Feedback, report: Report, view: View, options: CheckOptions) -> None:
        # Undoing a change is no fix while its amendment waits for a review, so here every one has had it.
        options = replace(
            options, replay_elsewhere=self._inputs.replay != "none", reviewer=lambda path, content: "anyone"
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
