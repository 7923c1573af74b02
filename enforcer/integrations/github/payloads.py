"""What Enforcer reads of the runner's variables, and of GitHub's events and replies."""

import tempfile
from collections.abc import MutableMapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import AwareDatetime, BaseModel, StringConstraints, ValidationError

from enforcer.core.documents.encoding import decode
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.patterns import regex
from enforcer.integrations.hosting.ranges import COMMIT_ID

# Both reach git's command line or a URL, so they are held to their form.
Sha = Annotated[str, StringConstraints(pattern=f"^({COMMIT_ID})$")]
FullName = Annotated[str, StringConstraints(pattern=r"^[\w.-]+/[\w.-]+$")]

# The branch of a merge queue's entry: the target, the pull request, and the commit that the entry builds on.
QUEUE_BRANCH = regex(rf"gh-readonly-queue/(?P<target>.+)/pr-(?P<number>\d+)-(?P<base>{COMMIT_ID})$")

_REQUIRED = ("GITHUB_EVENT_NAME", "GITHUB_EVENT_PATH", "GITHUB_REPOSITORY", "GITHUB_API_URL")
_ELSEWHERE = "`enforcer action` runs in GitHub Actions. Anywhere else, use `enforcer check --base REF`."


class User(BaseModel):
    login: str
    type: str = "User"

    @property
    def is_bot(self) -> bool:
        return self.type == "Bot" or self.login.endswith("[bot]")


class Repo(BaseModel):
    full_name: FullName | None = None
    default_branch: str | None = None


class Branch(BaseModel):
    ref: str
    sha: Sha
    repo: Repo | None = None  # None once a fork is deleted

    @property
    def home(self) -> str | None:
        return self.repo.full_name if self.repo else None


class Pull(BaseModel):
    number: int
    head: Branch
    base: Branch
    user: User | None = None
    state: str = "open"
    draft: bool = False
    created_at: AwareDatetime | None = None
    merged_at: str | None = None


class MergeGroup(BaseModel):
    base_sha: Sha
    head_sha: Sha
    head_ref: str


class WorkflowRun(BaseModel):
    id: int
    path: str
    event: str
    head_sha: Sha
    head_branch: str | None = None
    status: str | None = None
    conclusion: str | None = None
    run_attempt: int = 1


class PushedCommit(BaseModel):
    id: Sha


class Event(BaseModel):
    repository: Repo = Repo()
    pull_request: Pull | None = None
    merge_group: MergeGroup | None = None
    workflow_run: WorkflowRun | None = None
    ref: str = ""
    before: Sha | None = None
    after: Sha | None = None
    commits: list[PushedCommit] = []


class Comment(BaseModel):
    id: int
    body: str | None = None
    user: User | None = None
    html_url: str = ""
    in_reply_to_id: int | None = None


class Review(BaseModel):
    state: str
    user: User | None = None
    commit_id: Sha | None = None
    submitted_at: AwareDatetime | None = None


class Permission(BaseModel):
    permission: str


class Activity(BaseModel):
    activity_type: str
    before: Sha
    after: Sha
    timestamp: AwareDatetime


class ChangedFile(BaseModel):
    filename: str


@dataclass(frozen=True)
class Environment:
    event_name: str
    event: Event
    repository: str  # OWNER/NAME
    api_url: str
    graphql_url: str | None
    server_url: str | None
    run_id: str | None
    temporary: Path
    token: str = field(repr=False)

    @property
    def web_url(self) -> str | None:
        return self.server_url and f"{self.server_url}/{self.repository}"

    @property
    def is_privileged(self) -> bool:
        """Whether a pull request's run has the default branch's checkout and secrets, so that its code must not run."""
        if self.event_name == "workflow_run":
            return bool(self.event.pull_request or self.event.merge_group)
        return self.event_name == "pull_request_target"

    @classmethod
    def take(cls, variables: MutableMapping[str, str]) -> Self:
        """Removes the token from `variables`, so that no child process inherits it."""
        tokens = [variables.pop(name, "").strip() for name in ("ENFORCER_GITHUB_TOKEN", "GITHUB_TOKEN")]
        for name in _REQUIRED:
            if not variables.get(name):
                raise EnforcerError(f"{name} is not set.", _ELSEWHERE)
        address = urlsplit(variables["GITHUB_API_URL"])
        if address.scheme not in ("http", "https") or not address.hostname:
            raise EnforcerError("GITHUB_API_URL is not a web address.", "Leave it as the runner sets it.")
        return cls(
            event_name=variables["GITHUB_EVENT_NAME"],
            event=_read_event(Path(variables["GITHUB_EVENT_PATH"])),
            repository=variables["GITHUB_REPOSITORY"],
            api_url=variables["GITHUB_API_URL"].rstrip("/"),
            graphql_url=variables.get("GITHUB_GRAPHQL_URL") or None,
            server_url=variables.get("GITHUB_SERVER_URL", "").rstrip("/") or None,
            run_id=variables.get("GITHUB_RUN_ID"),
            temporary=Path(variables.get("RUNNER_TEMP") or tempfile.gettempdir()),
            token=tokens[0] or tokens[1],
        )


def _read_event(path: Path) -> Event:
    try:
        return Event.model_validate_json(decode(path.read_bytes()).text)
    except OSError as error:
        problem = error.strerror
    except DocumentError as error:
        problem = str(error)
    except ValidationError as error:
        first = error.errors()[0]
        problem = ": ".join(filter(None, (".".join(map(str, first["loc"])), first["msg"])))
    raise EnforcerError(f"Cannot read the event in {path}: {problem}.", _ELSEWHERE)
