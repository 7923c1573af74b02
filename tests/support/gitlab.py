"""A project on a fake GitLab: its merge request's notes, and the checkout and variables of each kind of pipeline."""

import itertools
import json
import re
from typing import NamedTuple
from urllib.parse import parse_qsl

from tests.support.hosts import FakeHost
from tests.support.repo import Repo

PROJECT, TOKEN, JOB_TOKEN = "group/project", "made-up-access-token", "made-up-job-token"


class Job(NamedTuple):
    checkout: Repo
    variables: dict


class FakeGitLab(FakeHost):
    """`repo` is the developer's clone. The one merge request is from its branch `work`."""

    API = "/api/v4"

    def __init__(self, folder):
        super().__init__(folder / "hosted")
        self.folder = folder
        self.origin = Repo.create(self.repositories / f"{PROJECT}.git", "--bare")
        self.repo = Repo.create(folder / "developer")
        self.notes, self.quick_actions = [], []
        self._numbers = itertools.count(1)

    def git_refusal(self, credentials):
        return None if credentials == [f"gitlab-ci-token:{JOB_TOKEN}"] else 401

    def add_note(self, username, body):
        self.notes.append({"id": next(self._numbers), "body": body, "author": {"username": username}})
        return self.notes[-1]

    def api_reply(self, method, url, headers, body):
        if headers.get("PRIVATE-TOKEN") != TOKEN:
            return 401, {}, b'{"message": "401 Unauthorized"}'
        path = re.sub(
            r"^/projects/(7|group%2Fproject)/merge_requests/3", "MR", url.path.removeprefix(self.API)
        )
        self.quick_actions += re.findall(r"(?m)^/\w+", (body or {}).get("body", "").replace("\r", ""))
        status, data = self._route(method, path.split("/"), dict(parse_qsl(url.query)), body)
        return status, {}, b"" if data is None else json.dumps(data).encode()

    def _route(self, method, path, query, body):
        match method, path:
            case "GET", ["", "user"]:
                return 200, {"username": "project_7_bot"}
            case "GET", ["MR"]:
                return 200, {"state": "opened", "sha": self.origin.git("rev-parse", "work")}
            case "GET", ["MR", "notes"]:
                size, page = min(int(query.get("per_page", 20)), 100), int(query.get("page", 1))
                notes = self.notes if query.get("sort") == "asc" else self.notes[::-1]
                return 200, notes[(page - 1) * size : page * size]
            case "POST", ["MR", "notes"]:
                return 201, self.add_note("project_7_bot", body["body"].strip())
            case "PUT" | "DELETE", ["MR", "notes", number]:
                (note,) = (note for note in self.notes if note["id"] == int(number))
                if method == "DELETE":
                    self.notes.remove(note)
                    return 204, None
                note["body"] = body["body"].strip()
                return 200, note
        self.violations.append(f"{method} {path} is not a route of the fake")
        return 404, {"message": "404 Not Found"}

    def push(self, files=None, branch="work"):
        """Commits on that branch, which starts from the current one, and force-pushes it."""
        if self.repo.git("branch", "--show-current") != branch:
            self.repo.git(
                "checkout", "-q", *([] if self.repo.git("branch", "--list", branch) else ["-b"]), branch
            )
        commit = self.repo.commit(files)
        self.repo.git("push", "-q", "--force", self.origin.root, branch)
        return commit

    def merge(self, base, head, squash=False):
        tree = self.origin.git("merge-tree", "--write-tree", base, head)
        commit = self.origin.git(
            "commit-tree", tree, "-m", "Merge", "-p", base, *([] if squash else ["-p", head])
        )
        self.origin.git("update-ref", f"refs/merge-requests/{next(self._numbers)}/merge", commit)
        return commit

    def request_job(self, kind="detached", merged_into=None, project=PROJECT):
        """A train's car is squashed, as it may be on GitLab."""
        head, target = self.origin.git("rev-parse", "work", merged_into or "main").split()
        is_merged = kind != "detached"
        told = {
            "IID": "3",
            "PROJECT_ID": "7",
            "PROJECT_URL": f"{self.url}/{PROJECT}",
            "EVENT_TYPE": kind,
            "TITLE": "Work",
            "TARGET_BRANCH_NAME": "main",
            "DIFF_BASE_SHA": self.origin.git("merge-base", "main", "work"),
            "SOURCE_BRANCH_SHA": head if is_merged else "",
            "TARGET_BRANCH_SHA": target if is_merged else "",
        }
        commit = self.merge(target, head, squash=kind == "merge_train") if is_merged else head
        variables = {f"CI_MERGE_REQUEST_{name}": value for name, value in told.items()}
        return self.job(commit, project, CI_PIPELINE_SOURCE="merge_request_event", **variables)

    def job(self, commit, project=PROJECT, **variables):
        """As the runner leaves it: one commit deep, detached, and with no branch."""
        checkout = Repo.create(self.folder / f"build-{next(self._numbers)}")
        checkout.git(
            "remote",
            "add",
            "origin",
            f"{self.url}/{project}.git".replace("//", f"//gitlab-ci-token:{JOB_TOKEN}@"),
        )
        checkout.git("fetch", "-q", "--depth=1", "origin", commit)
        checkout.git("checkout", "-q", "--detach", commit)
        usual = {
            "CI": "true",
            "GITLAB_CI": "true",
            "CI_API_V4_URL": self.url + self.API,
            "CI_COMMIT_BEFORE_SHA": "0" * 40,
            "CI_COMMIT_SHA": commit,
            "CI_DEFAULT_BRANCH": "main",
            "CI_JOB_TOKEN": JOB_TOKEN,
            "CI_PIPELINE_SOURCE": "push",
            "CI_PROJECT_ID": "7" if project == PROJECT else "8",
            "CI_PROJECT_URL": f"{self.url}/{project}",
            "CI_SERVER_URL": self.url,
        }
        return Job(checkout, usual | variables)
