"""What GitLab tells a job, read once."""

import re
from collections.abc import Mapping, MutableMapping
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import quote

from enforcer.core.errors import EnforcerError
from enforcer.integrations.hosting.ranges import COMMIT_ID

TOKEN_VARIABLE = "ENFORCER_GITLAB_TOKEN"
_DRAFT_TITLE = r"(?i)\s*(draft:|\[draft\]|\(draft\))"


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
            token=variables.pop(TOKEN_VARIABLE, "").strip(),
        )


def _commit(variables: Mapping[str, str], name: str) -> str | None:
    value = variables.get(name)
    if value and not re.fullmatch(COMMIT_ID, value):
        raise EnforcerError(f"{name} is not a commit's id.", "Leave it as GitLab sets it.")
    return value or None


def _merge_request(variables: Mapping[str, str]) -> MergeRequest | None:
    def told(name: str) -> str:
        return variables.get(f"CI_MERGE_REQUEST_{name}", "")

    if not (told("IID") or told("DIFF_BASE_SHA")):
        return None
    is_fork = told("PROJECT_ID") not in ("", variables.get("CI_PROJECT_ID", told("PROJECT_ID")))
    return MergeRequest(
        kind=told("EVENT_TYPE") or "detached",
        target=told("TARGET_BRANCH_NAME"),
        diff_base=_commit(variables, "CI_MERGE_REQUEST_DIFF_BASE_SHA"),
        source_commit=_commit(variables, "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"),
        target_commit=_commit(variables, "CI_MERGE_REQUEST_TARGET_BRANCH_SHA"),
        upstream_url=f"{told('PROJECT_URL')}.git" if is_fork else None,
        # Before GitLab 17.10, only the title says so.
        is_draft=told("DRAFT") == "true" or bool(re.match(_DRAFT_TITLE, told("TITLE"))),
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
