"""A fake GitHub on loopback: routes, paging and validation. `api.py` has what it knows."""

import json
import re
from urllib.parse import parse_qsl, unquote, urlencode

from tests.support.github import openapi
from tests.support.github.api import REPOSITORY, ROUTES, TOKEN, Api, Failure
from tests.support.hosts import FakeHost


class FakeGitHub(Api, FakeHost):
    """Served under /api/v3, as on GitHub Enterprise Server, so a path built any other way is not found."""

    API = "/api/v3"

    def __init__(self, repositories):
        Api.__init__(self, repositories / f"{REPOSITORY}.git")
        FakeHost.__init__(self, repositories)
        self.validated = 0

    @property
    def writes(self):
        return [r for r in self.requests if r.method != "GET" and r.path != "/api/graphql"]

    def api_reply(self, method, url, headers, body):
        if headers.get("Authorization") not in (f"token {TOKEN}", f"Bearer {TOKEN}"):
            return 401, {}, b'{"message": "Bad credentials"}'
        # GraphQL is not in the description.
        if (method, url.path, body) == ("POST", "/api/graphql", {"query": "{ viewer { login } }"}):
            return 200, {}, json.dumps({"data": {"viewer": {"login": self.identity}}}).encode()
        return self._route(method, url, body)

    def _route(self, method, url, body):
        query = dict(parse_qsl(url.query))
        for (verb, template), handler in ROUTES.items():
            match = re.fullmatch("/api/v3" + re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", template), url.path)
            if match and verb == method:
                values = {name: unquote(value) for name, value in match.groupdict().items()}
                status, data = self._handle(handler, method, values, query, body)
                data, headers = self._page(data, url.path, query)
                if openapi.DESCRIPTION.is_file():
                    operation = openapi.Operation(method, template)
                    data, problems = operation.reply(status, data)
                    problems += operation.request_problems(query, body)
                    if status < 400 and self.is_app and not operation.open_to_apps:
                        problems.append("closed to the tokens of apps")
                    self.violations += [f"{method} {template}: {problem}" for problem in problems]
                    self.validated += 1
                return status, headers, b"" if data is None else json.dumps(data).encode()
        self.violations.append(f"{method} {url.path} is not a route of the fake")
        return 404, {}, b'{"message": "Not Found"}'

    def _handle(self, handler, method, values, query, body):
        try:
            if method != "GET" and self.read_only:
                raise Failure(403, "Resource not accessible by integration")
            return handler(self, values, query if method == "GET" else body)
        except Failure as failure:
            return failure.status, {"message": failure.message, "documentation_url": self.url}

    def _page(self, data, path, query):
        if not isinstance(data, list):
            return data, {}
        size = min(int(query.get("per_page", 30)), 100)
        cursor = "after" if path.endswith("/activity") else "page"
        number = int(query.get(cursor, 1))
        link = f'<{self.url}{path}?{urlencode(query | {cursor: number + 1})}>; rel="next"'
        return data[(number - 1) * size : number * size], {"Link": link} if len(data) > number * size else {}

    def git_refusal(self, credentials):
        """Like GitHub, it refuses a second Authorization header."""
        return 400 if len(credentials) > 1 else None if credentials == [f"x-access-token:{TOKEN}"] else 401
