"""What each kind of pipeline compares."""

from enforcer.core.errors import EnforcerError
from enforcer.core.git import Repository
from enforcer.integrations.gitlab.pipeline import MergeRequest, Pipeline
from enforcer.integrations.hosting.ranges import CheckTarget, Ranges
from enforcer.integrations.hosting.remote import Login, Remote

_FETCH_REMEDY = 'Let the job fetch from the project that this merges into, or set `GIT_DEPTH: "0"` on it.'


def find_target(repository: Repository, pipeline: Pipeline, notices: list[str]) -> CheckTarget:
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
        return _of_a_request(request, head, remote, ranges, notices)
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


def _of_a_request(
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
