"""`enforcer check` in a GitLab job."""

from collections.abc import Callable, MutableMapping
from dataclasses import replace

from enforcer.check import CheckOptions
from enforcer.check.report import Report
from enforcer.core.git import Repository
from enforcer.integrations.gitlab.notes import Notes
from enforcer.integrations.gitlab.pipeline import TOKEN_VARIABLE, Pipeline
from enforcer.integrations.gitlab.targets import find_target
from enforcer.integrations.hosting.errors import HostError, Refused, in_public
from enforcer.integrations.hosting.threads import ROOM
from enforcer.integrations.hosting.view import View
from enforcer.reporters import markdown

Check = Callable[[CheckOptions], Report]


def check_pipeline(
    repository: Repository, variables: MutableMapping[str, str], options: CheckOptions, check: Check
) -> Report:
    """Checks the pipeline's commit against the base that GitLab names, and keeps the note up to date."""
    pipeline = Pipeline.take(variables)
    if pipeline.commit and not repository.resolve(pipeline.commit):
        # Some other repository, such as one that the job's tests have made.
        return check(options)
    notices: list[str] = []
    if repository.ask("diff", "--quiet", "--ignore-submodules", pipeline.commit or "HEAD", "--") is None:
        notices.append("A pipeline checks its commit. To check the changed working tree, add --base REF.")
    try:
        view = View(repository, find_target(repository, pipeline, notices), pipeline.web_url)
        report = view.as_seen(check(_options(options, pipeline, view)), notices)
    except Exception as error:
        # An earlier green note must not stand for a commit that was never checked.
        _tell(pipeline, markdown.render_failure(*in_public(error)), create=False)
        raise
    if options.shard and options.shard[1] > 1:
        return report
    warnings = _tell(pipeline, markdown.render(report, ROOM, view.link), view.deserves_comment(report))
    return replace(report, notices=(*report.notices, *warnings))


def _options(options: CheckOptions, pipeline: Pipeline, view: View) -> CheckOptions:
    is_ready = pipeline.request is not None and not pipeline.request.is_draft
    return replace(
        options,
        exact_base=view.target.base,
        head=view.target.head,
        require_done=options.require_done or ("new-isc" if is_ready else False),
        # GitLab does not tie an approval to a commit, so only a signature counts.
        strict_approval=True,
        is_base_trusted=True,
    )


def _tell(pipeline: Pipeline, text: str, create: bool) -> list[str]:
    """Returns warnings. Nothing that goes wrong here changes the verdict."""
    if not (pipeline.token and pipeline.request_url):
        return []
    notes = Notes(pipeline.api_url, pipeline.request_url, pipeline.token)
    tip = (pipeline.request and pipeline.request.source_commit) or pipeline.commit
    try:
        if tip and not notes.is_open_at(tip):
            return ["The merge request has moved on since this pipeline began, so its note is left alone."]
        notes.keep_report(text, create)
    except HostError as error:
        warning = f"Warning: no note was written: {error}. The verdict stands."
        if isinstance(error, Refused):
            warning += f" {TOKEN_VARIABLE} must be an access token with the `api` scope."
        return [warning]
    return []
