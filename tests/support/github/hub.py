"""A project hosted on the fake GitHub: pushes, pull requests and reviews, and the events that they raise."""

import copy
import itertools
import json
from typing import NamedTuple

from tests.support.github.api import REPOSITORY, TOKEN, user
from tests.support.github.server import FakeGitHub
from tests.support.repo import Repo

NULL = "0" * 40


class Event(NamedTuple):
    name: str
    payload: dict
    sha: str  # what actions/checkout would check out


class Hub:
    """`repo` is the developer's clone."""

    def __init__(self, folder):
        self.folder = folder
        self.origin = Repo.create(folder / "hosted" / f"{REPOSITORY}.git", "--bare")
        self.repo = Repo.create(folder / "developer")
        self.github = FakeGitHub(folder / "hosted")
        self.remote_url = self.origin.root.as_uri()
        self._numbers = itertools.count(1)

    def _tip(self, branch):
        return self.origin.git("for-each-ref", "--format=%(objectname)", f"refs/heads/{branch}") or NULL

    def _event(self, name, sha, **payload):
        repository = {"full_name": REPOSITORY, "default_branch": "main"}
        return Event(name, copy.deepcopy({"repository": repository, **payload}), sha)

    def push(self, files=None):
        """Commits the files, if any, and force-pushes the current branch."""
        if files:
            self.repo.commit(files)
        branch, after = self.repo.git("branch", "--show-current"), self.repo.git("rev-parse", "HEAD")
        before = self._tip(branch)
        self.repo.git("push", "-q", "--force", "--no-verify", self.origin.root, branch)
        forced = (
            before != NULL and self.origin.run("git", "merge-base", "--is-ancestor", before, after).returncode
        )
        kind = "branch_creation" if before == NULL else "force_push" if forced else "push"
        change = {"ref": f"refs/heads/{branch}", "before": before, "after": after}
        self.github.activity[REPOSITORY].append(
            {**change, "activity_type": kind, "timestamp": self.github.now()}
        )
        for pull in self.github.pulls:
            if pull["state"] == "open" and pull["head"]["ref"] == branch:
                pull["head"]["sha"] = after
        return self._event("push", after, **change, forced=bool(forced), commits=[{"id": after}])

    def open_pull(self, files=None, branch="work", author="author", draft=False, fork=None, base="main"):
        if self.repo.git("branch", "--show-current") != branch:
            self.repo.branch(branch)
        head = self.push(files).sha
        if fork:
            self.github.activity[fork] = self.github.activity[REPOSITORY]
        self.pull = {
            "number": len(self.github.pulls) + 1,
            "state": "open",
            "draft": draft,
            "created_at": self.github.now(),
            "merged_at": None,
            "user": user(author),
            "head": {"ref": branch, "sha": head, "repo": {"full_name": fork or REPOSITORY}},
            "base": {"ref": base, "sha": self._tip(base), "repo": {"full_name": REPOSITORY}},
        }
        self.github.pulls.append(self.pull)

    def retarget(self, base):
        self.pull["base"] |= {"ref": base, "sha": self._tip(base)}

    def push_to_main(self, files):
        """The pull request's `base.sha` stays behind, as it can on GitHub."""
        self.repo.git("checkout", "-q", "main")
        event = self.push(files)
        self.repo.git("checkout", "-q", "-")
        return event

    def _merge(self, ref, squash=False):
        base, head = self._tip(self.pull["base"]["ref"]), self.pull["head"]["sha"]
        tree = self.origin.git("merge-tree", "--write-tree", base, head)
        commit = self.origin.git(
            "commit-tree", tree, "-m", "Merge", "-p", base, *([] if squash else ["-p", head])
        )
        self.origin.git("update-ref", ref, commit)
        return base, commit

    def pull_event(self, name="pull_request", **payload):
        merge_ref = f"refs/pull/{self.pull['number']}/merge"
        sha = self._tip("main") if name == "pull_request_target" else self._merge(merge_ref)[1]
        return self._event(name, sha, number=self.pull["number"], pull_request=self.pull, **payload)

    def queue_event(self):
        ref = f"refs/heads/gh-readonly-queue/main/pr-{self.pull['number']}-{self._tip('main')}"
        base, head = self._merge(ref, squash=True)
        group = {"base_sha": base, "head_sha": head, "base_ref": "refs/heads/main", "head_ref": ref}
        return self._event("merge_group", head, merge_group=group)

    def add_run(self, path, event, status="completed", conclusion="success"):
        run = {"id": len(self.github.runs) + 1, "path": path, "event": event, "status": status}
        self.github.runs.append(
            run | {"head_sha": self.pull["head"]["sha"], "conclusion": conclusion, "run_attempt": 1}
        )

    def run_event(self, event, conclusion="success", path=".github/workflows/enforcer.yml"):
        """The end of the run that `event` started. As for a fork, it lists no pull request."""
        restarted = (
            run["path"] for run in self.github.runs if run["run_attempt"] > 1 and run["event"] == event.name
        )
        assert path not in restarted, "a run that a workflow's token started again raises no event"
        pull, group = event.payload.get("pull_request"), event.payload.get("merge_group", {})
        run = {
            "id": 1,
            "path": path,
            "event": event.name,
            "head_sha": pull["head"]["sha"] if pull else event.sha,
            "head_branch": pull["head"]["ref"]
            if pull
            else group.get("head_ref", "").removeprefix("refs/heads/"),
            "conclusion": conclusion,
            "pull_requests": [],
        }
        return self._event("workflow_run", self._tip("main"), action="completed", workflow_run=run)

    def squash(self):
        before, after = self._merge("refs/heads/main", squash=True)
        self.pull |= {"state": "closed", "merged_at": self.github.now()}
        self.github.merges[after] = self.pull["number"]
        self.repo.git("fetch", "-q", self.origin.root, "main:main")
        return self._event("push", after, ref="refs/heads/main", before=before, after=after)

    def review(self, login="maintainer", state="APPROVED"):
        review = {
            "user": user(login),
            "state": state,
            "commit_id": self.pull["head"]["sha"],
            "submitted_at": self.github.now(),
        }
        self.github.reviews.setdefault(self.pull["number"], []).append(review)
        return review

    def forget_unreachable(self):
        for ref in self.origin.git("for-each-ref", "--format=%(refname)", "refs/pull").split():
            self.origin.git("update-ref", "-d", ref)
        self.origin.git("gc", "-q", "--prune=now")

    def checkout(self, event, depth=1):
        """As actions/checkout does by default: one commit, no branch."""
        workspace = Repo.create(self.folder / f"run-{next(self._numbers)}" / "workspace")
        workspace.git(
            "fetch", "-q", *[f"--depth={depth}"] * bool(depth), self.origin.root.as_uri(), event.sha
        )
        workspace.git("checkout", "-q", "--detach", event.sha)
        workspace.git("remote", "add", "origin", self.remote_url)
        return workspace

    def variables(self, event, workspace):
        folder = workspace.root.parent
        (folder / "event.json").write_text(json.dumps(event.payload))
        return {
            "GITHUB_EVENT_NAME": event.name,
            "GITHUB_EVENT_PATH": str(folder / "event.json"),
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_SERVER_URL": self.github.url,
            "GITHUB_API_URL": f"{self.github.url}/api/v3",
            "GITHUB_GRAPHQL_URL": f"{self.github.url}/api/graphql",
            "GITHUB_OUTPUT": str(folder / "output"),
            "GITHUB_STEP_SUMMARY": str(folder / "summary"),
            "GITHUB_RUN_ID": "77",
            "RUNNER_TEMP": str(folder),
            "ENFORCER_GITHUB_TOKEN": TOKEN,
        }
