"""`enforcer check` in a GitLab job: what the pipeline tells it, and what it compares."""

import re
from collections.abc import Callable, Mapping, MutableMapping
from dataclasses import dataclass, field, replace
from typing import Self
from urllib.parse import quote

from enforcer.check import CheckOptions
from enforcer.check.report import Report
from enforcer.core.errors import EnforcerError
from enforcer.core.git import Repository
from enforcer.integrations.gitlab.notes import Notes
from enforcer.integrations.hosting.ranges import COMMIT_ID, CheckTarget, Login, Ranges, Remote
from enforcer.integrations.hosting.threads import ROOM, HostError, Refused, in_public
from enforcer.integrations.hosting.view import View
from enforcer.reporters import markdown

_TOKEN_VARIABLE = "ENFORCER_GITLAB_TOKEN"
_DRAFT_TITLE = r"(?i)\s*(draft:|\[draft\]|\(draft\))"

_FETCH_REMEDY = 'Let the job fetch from the project that this merges into, or set `GIT_DEPTH: "0"` on it.'

Check = Callable[[CheckOptions], Report]


@dataclass(frozen=True)
class MergeRequest:
    # "detached", "merged_result" or "merge_train"
    kind: str
    target: str
    diff_base: str | None
    # These two are set only where the pipeline runs on a merge.
    source_commit: str | None
    target_commit: str | None
    # Set where the pipeline runs in a fork, whose own branches are anyone's to write.
    upstream_url: str | None
    is_draft: bool


@dataclass(frozen=True)
class Pipeline:
    commit: str | None
    branch: str | None
    default_branch: str | None
    # The branch's previous tip, for a push.
    before: str | None
    request: MergeRequest | None
    # The API's address of the open merge request, which a branch's pipeline may have too.
    request_url: str | None
    api_url: str
    server_url: str | None
    web_url: str | None
    job_token: str = field(repr=False)
    token: str = field(repr=False)

    @classmethod
    def take(cls, variables: MutableMapping[str, str]) -> Self:
        """Removes the access token from `variables`, so that no child process inherits it."""
        api_url, project = variables.get("CI_API_V4_URL", "").rstrip("/"), variables.get("CI_PROJECT_URL")
        is_push = variables.get("CI_PIPELINE_SOURCE") == "push"
        path = _request_path(variables)
        return cls(
            commit=_commit(variables, "CI_COMMIT_SHA"),
            branch=variables.get("CI_COMMIT_BRANCH"),
            default_branch=variables.get("CI_DEFAULT_BRANCH"),
            before=_commit(variables, "CI_COMMIT_BEFORE_SHA") if is_push else None,
            request=_merge_request(variables),
            request_url=path and f"{api_url}/{path}",
            api_url=api_url,
            server_url=variables.get("CI_SERVER_URL"),
            web_url=project and f"{project}/-",
            job_token=variables.get("CI_JOB_TOKEN", ""),
            token=variables.pop(_TOKEN_VARIABLE, "").strip(),
        )


def _commit(variables: Mapping[str, str], name: str) -> str | None:
    value = variables.get(name)
    if value and not re.fullmatch(COMMIT_ID, value):
        raise EnforcerError(f"{name} is not a commit's id.", "Leave it as GitLab sets it.")
    return value or None


def _merge_request(variables: Mapping[str, str]) -> MergeRequest | None:
    def variable(name: str) -> str:
        return variables.get(f"CI_MERGE_REQUEST_{name}", "")

    if not (variable("IID") or variable("DIFF_BASE_SHA")):
        return None
    is_fork = variable("PROJECT_ID") not in ("", variables.get("CI_PROJECT_ID", variable("PROJECT_ID")))
    return MergeRequest(
        kind=variable("EVENT_TYPE") or "detached",
        target=variable("TARGET_BRANCH_NAME"),
        diff_base=_commit(variables, "CI_MERGE_REQUEST_DIFF_BASE_SHA"),
        source_commit=_commit(variables, "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"),
        target_commit=_commit(variables, "CI_MERGE_REQUEST_TARGET_BRANCH_SHA"),
        upstream_url=f"{variable('PROJECT_URL')}.git" if is_fork else None,
        # Before GitLab 17.10, only the title says so.
        is_draft=variable("DRAFT") == "true" or bool(re.match(_DRAFT_TITLE, variable("TITLE"))),
    )


def _request_path(variables: Mapping[str, str]) -> str | None:
    project, number = (
        variables.get("CI_MERGE_REQUEST_PROJECT_ID", ""),
        variables.get("CI_MERGE_REQUEST_IID", ""),
    )
    if not number:
        # A list such as "group/project!3,group/project!8".
        project, _, number = variables.get("CI_OPEN_MERGE_REQUESTS", "").partition(",")[0].rpartition("!")
    if not (project and number.isdecimal()):
        return None
    return f"projects/{quote(project, safe='')}/merge_requests/{number}"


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
        view = View(repository, _find_target(repository, pipeline, notices), pipeline.web_url)
        report = view.as_seen(check(_options(options, pipeline, view)), notices)
    except Exception as error:
        # An earlier green note must not stand for a commit that was never checked.
        _keep_note(pipeline, markdown.render_failure(*in_public(error)), create=False)
        raise
    if options.shard and options.shard[1] > 1:
        return report
    warnings = _keep_note(pipeline, markdown.render(report, ROOM, view.link), view.deserves_comment(report))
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


def _keep_note(pipeline: Pipeline, text: str, create: bool) -> list[str]:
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
            warning += f" {_TOKEN_VARIABLE} must be an access token with the `api` scope."
        return [warning]
    return []


def _find_target(repository: Repository, pipeline: Pipeline, notices: list[str]) -> CheckTarget:
    """Fetches what the clone lacks. What it could not get goes into `notices`."""
    request, head = pipeline.request, repository.commit(pipeline.commit or "HEAD")
    if request and request.upstream_url:
        login = Login(pipeline.server_url, "gitlab-ci-token", pipeline.job_token)
        remote = Remote(repository, login, request.upstream_url)
    else:
        # The runner has given `origin` its credentials.
        remote = Remote(repository)
    ranges = Ranges(remote, notices, _FETCH_REMEDY)
    if request:
        return _request_target(request, head, remote, ranges, notices)
    if not (default := pipeline.default_branch):
        raise EnforcerError("This pipeline names no default branch.", "Name the base with --base REF.")
    if pipeline.branch == default and pipeline.before:
        return ranges.trunk_push(pipeline.before, head)
    if (trunk := remote.tip(default)) is None:
        raise ranges.missing(default)
    if pipeline.branch in (None, default) or ranges.is_on(trunk, head):
        return ranges.branch(trunk, head)
    # Where a project has no merge request pipelines, this one decides the merge.
    return ranges.merged(trunk, default, head)


def _request_target(
    request: MergeRequest, head: str, remote: Remote, ranges: Ranges, notices: list[str]
) -> CheckTarget:
    trunk = remote.tip(request.target) if request.target else None
    tip = ranges.need(request.source_commit or head)
    base = None if request.kind == "detached" else request.target_commit
    # A train's car is merged into the car ahead, which is on no branch yet and has a pipeline of its own.
    if base and (request.kind == "merge_train" or ranges.is_on(trunk or base, base)):
        # The merge may be a squash or a rebase, so the commits are read from the source branch.
        return ranges.already_merged(ranges.need(base), f"{head}^{{tree}}", tip)
    if trunk:
        return ranges.merged(trunk, request.target, tip)
    if not request.diff_base:
        raise ranges.missing(request.target)
    target = ranges.between(request.diff_base, tip)
    notices.append(
        "The target branch could not be fetched, so this was compared with the commit where it left that "
        "branch, under the policy of that time."
    )
    return target
