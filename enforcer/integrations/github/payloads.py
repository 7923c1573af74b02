"""The parts of GitHub's events and replies that Enforcer reads. Anything else in them is ignored."""

from typing import Annotated

from pydantic import AwareDatetime, BaseModel, StringConstraints

# Both reach git's command line or a URL, so they are held to their form.
Sha = Annotated[str, StringConstraints(pattern=r"^([0-9a-f]{40}|[0-9a-f]{64})$")]
FullName = Annotated[str, StringConstraints(pattern=r"^[\w.-]+/[\w.-]+$")]


def is_null(sha: str | None) -> bool:
    """GitHub writes "no commit" as zeros."""
    return not (sha or "").strip("0")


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
