"""The parts of GitHub's events and replies that Enforcer reads. Anything else in them is ignored."""

from typing import Annotated

from pydantic import AwareDatetime, BaseModel, StringConstraints

from enforcer.core.patterns import regex
from enforcer.integrations.hosting.ranges import COMMIT_ID

# Both reach git's command line or a URL, so they are held to their form.
Sha = Annotated[str, StringConstraints(pattern=f"^({COMMIT_ID})$")]
FullName = Annotated[str, StringConstraints(pattern=r"^[\w.-]+/[\w.-]+$")]


# The branch of a merge queue's entry: the target, the pull request, and the commit that the entry builds on.
QUEUE_BRANCH = regex(rf"gh-readonly-queue/(?P<target>.+)/pr-(?P<number>\d+)-(?P<base>{COMMIT_ID})$")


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


class Run(BaseModel):
    id: int
    path: str
    event: str
    head_sha: Sha
    head_branch: str | None = None
    status: str | None = None


class PushedCommit(BaseModel):
    id: Sha


class Event(BaseModel):
    repository: Repo = Repo()
    pull_request: Pull | None = None
    merge_group: MergeGroup | None = None
    workflow_run: Run | None = None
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
