"""What the fake GitHub knows, and the rules of its endpoints."""

import itertools
import re
import subprocess
from datetime import UTC, datetime, timedelta

REPOSITORY = "owner/project"
TOKEN = "fake-token-0123456789"
ROUTES = {}


class Failure(Exception):
    def __init__(self, status, message):
        self.status, self.message = status, message


def route(method, path):
    def register(handler):
        ROUTES[method, path if path.startswith("/") else "/repos/{owner}/{repo}/" + path] = handler
        return handler

    return register


def user(login):
    return login and {"login": login, "type": "Bot" if login.endswith("[bot]") else "User"}


def _find(items, number, key="id"):
    for item in items:
        if item[key] == int(number):
            return item
    raise Failure(404, "Not Found")


class Api:
    def __init__(self, origin):
        self.origin = origin
        self.identity = "github-actions[bot]"
        self.read_only = False
        self.permissions = {"author": "write", "maintainer": "write", "visitor": "read"}
        self.pulls, self.comments, self.review_comments, self.runs = [], [], [], []
        self.reviews = {}
        # How a run that is started again ends. The first answer about it is still of the attempt before.
        self.next_conclusion, self._before_restart = "success", []
        # Each is a commit and what was set on it, oldest first.
        self.statuses = []
        # Repository -> its log of pushes, oldest first. One that is not here is private.
        self.activity = {REPOSITORY: []}
        # Commit -> the number of the pull request that it merged.
        self.merges = {}
        self._ids = itertools.count(1)

    @property
    def is_app(self):
        return self.identity.endswith("[bot]")

    def now(self):
        return f"{datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=next(self._ids)):%Y-%m-%dT%H:%M:%SZ}"

    def git(self, *arguments):
        return subprocess.run(["git", *arguments], cwd=self.origin, capture_output=True, text=True).stdout

    def add_comment(self, login, body, to=None, **fields):
        if len(body) > 65_536:
            raise Failure(422, "Validation Failed")
        number = next(self._ids)
        address = f"{self.url}/{REPOSITORY}/pull/1#comment-{number}"
        comment = {"id": number, "user": user(login), "body": body, "html_url": address, **fields}
        (self.comments if to is None else to).append(comment)
        return comment

    @route("GET", "/user")
    def _user(self, values, query):
        if self.is_app:
            raise Failure(403, "Resource not accessible by integration")
        return 200, user(self.identity)

    @route("GET", "issues/{issue_number}/comments")
    def _comments(self, values, query):
        return 200, self.comments

    @route("POST", "issues/{issue_number}/comments")
    def _create_comment(self, values, body):
        return 201, self.add_comment(self.identity, body["body"])

    @route("PATCH", "issues/comments/{comment_id}")
    def _edit_comment(self, values, body):
        if len(body["body"]) > 65_536:
            raise Failure(422, "Validation Failed")
        comment = _find(self.comments, values["comment_id"])
        comment["body"] = body["body"]
        return 200, comment

    @route("DELETE", "issues/comments/{comment_id}")
    def _delete_comment(self, values, body):
        self.comments.remove(_find(self.comments, values["comment_id"]))
        return 204, None

    @route("GET", "pulls/{pull_number}/comments")
    def _review_comments(self, values, query):
        return 200, self.review_comments

    @route("POST", "pulls/{pull_number}/comments")
    def _create_review_comment(self, values, body):
        base = _find(self.pulls, values["pull_number"], "number")["base"]["ref"]
        patch = self.git("diff", f"{base}...{body['commit_id']}", "--", body["path"])
        spans = re.findall(r"(?m)^@@ \S+ \+(\d+)(?:,(\d+))?", patch)
        first, last = body.get("start_line", body["line"]), body["line"]
        if not any(int(start) <= first <= last < int(start) + int(size or 1) for start, size in spans):
            raise Failure(422, "Validation Failed")
        fields = {name: value for name, value in body.items() if name != "body"}
        return 201, self.add_comment(self.identity, body["body"], self.review_comments, **fields)

    @route("PATCH", "pulls/comments/{comment_id}")
    def _edit_review_comment(self, values, body):
        comment = _find(self.review_comments, values["comment_id"])
        comment["body"] = body["body"]
        return 200, comment

    @route("DELETE", "pulls/comments/{comment_id}")
    def _delete_review_comment(self, values, body):
        self.review_comments.remove(_find(self.review_comments, values["comment_id"]))
        return 204, None

    @route("GET", "pulls")
    def _pulls(self, values, query):
        def label(pull):
            return f"{pull['head']['repo']['full_name'].partition('/')[0]}:{pull['head']['ref']}"

        state = query.get("state", "open")
        return 200, [p for p in self.pulls if p["state"] == state and query.get("head") in (None, label(p))]

    @route("GET", "pulls/{pull_number}")
    def _pull(self, values, query):
        return 200, _find(self.pulls, values["pull_number"], "number")

    @route("GET", "pulls/{pull_number}/reviews")
    def _reviews(self, values, query):
        return 200, self.reviews.get(int(values["pull_number"]), [])

    @route("GET", "pulls/{pull_number}/files")
    def _files(self, values, query):
        pull = _find(self.pulls, values["pull_number"], "number")
        names = self.git("diff", "--name-only", f"{pull['base']['ref']}...{pull['head']['sha']}")
        return 200, [{"filename": name} for name in names.splitlines()[:3000]]

    @route("GET", "commits/{commit_sha}/pulls")
    def _pulls_of_commit(self, values, query):
        commit = values["commit_sha"]
        if commit in self.merges:
            return 200, [_find(self.pulls, self.merges[commit], "number")]
        listed = (pull for pull in self.pulls if pull["state"] == "open" or pull["merged_at"])
        return 200, [
            p for p in listed if commit in self.git("rev-list", p["head"]["sha"], f"^{p['base']['sha']}")
        ]

    @route("GET", "collaborators/{username}/permission")
    def _permission(self, values, query):
        role = self.permissions.get(values["username"])
        if role is None:
            raise Failure(404, "Not Found")
        legacy = {"maintain": "write", "triage": "read"}.get(role, role)
        return 200, {"permission": legacy, "role_name": role, "user": user(values["username"])}

    @route("GET", "activity")
    def _activity(self, values, query):
        log = self.activity.get(f"{values['owner']}/{values['repo']}")
        if log is None:
            raise Failure(404, "Not Found")
        found = [entry for entry in log if entry["ref"] == query.get("ref", entry["ref"])]
        return 200, found if query.get("direction") == "asc" else found[::-1]

    @route("POST", "statuses/{sha}")
    def _create_status(self, values, body):
        if len(body.get("description", "")) > 140 or not self.git("cat-file", "-t", values["sha"]):
            raise Failure(422, "Validation Failed")
        self.statuses.append((values["sha"], body))
        return 201, body

    def statuses_of(self, commit):
        return {status["context"]: status["state"] for sha, status in self.statuses if sha == commit}

    @route("GET", "actions/runs")
    def _runs(self, values, query):
        runs = [run for run in reversed(self.runs) if run["head_sha"] == query.get("head_sha")]
        return 200, {"total_count": len(runs), "workflow_runs": runs}

    @route("GET", "actions/runs/{run_id}")
    def _run(self, values, query):
        # A run under way is finished by the time that anyone asks after it.
        run = _find(self.runs, values["run_id"])
        if self._before_restart:
            return 200, self._before_restart.pop()
        if run["conclusion"] is None:
            run["conclusion"] = self.next_conclusion
        run["status"] = "completed"
        return 200, run

    @route("POST", "actions/runs/{run_id}/rerun")
    def _rerun(self, values, body):
        run = _find(self.runs, values["run_id"])
        if run["status"] != "completed":
            raise Failure(403, "This workflow is already running")
        self._before_restart.append(dict(run))
        run |= {"status": "queued", "conclusion": None, "run_attempt": run["run_attempt"] + 1}
        return 201, {}
