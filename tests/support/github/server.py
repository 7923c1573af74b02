"""A fake GitHub on loopback: HTTP, paging, limits and injected faults. `api.py` has what it knows."""

import json
import os
import re
import subprocess
import threading
from base64 import b64encode
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from tests.support.github import openapi
from tests.support.github.api import REPOSITORY, ROUTES, TOKEN, Api, Failure


class Request(NamedTuple):
    method: str
    path: str
    body: object


@dataclass
class Fault:
    """Status 0 drops the connection. With `acted`, the request takes effect first."""

    method: str
    path: str
    status: int
    times: float = float("inf")
    acted: bool = False
    headers: dict = field(default_factory=dict)
    body: bytes = b'{"message": "Injected fault"}'


class FakeGitHub(Api):
    """Served under /api/v3, as on GitHub Enterprise Server, so a path built any other way is not found."""

    def __init__(self, repositories):
        super().__init__(repositories / f"{REPOSITORY}.git")
        self.repositories = repositories
        self.requests = []
        self.faults = []
        # Where a request or a reply departed from the OpenAPI description.
        self.violations = []
        self.validated = 0
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.github = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self._server.shutdown()
        self._server.server_close()

    def fail(self, method, path, status, **options):
        self.faults.append(Fault(method, path, status, **options))

    @property
    def writes(self):
        return [r for r in self.requests if r.method != "GET" and r.path != "/api/graphql"]

    def answer(self, method, url, headers, raw):
        """The status, headers and body."""
        if not url.path.startswith("/api/"):
            return self._git(method, url, headers, raw)
        body = json.loads(raw) if raw else None
        path = url.path.removeprefix("/api/v3")
        self.requests.append(Request(method, path, body))
        for fault in self.faults:
            if fault.times and re.fullmatch(fault.method, method) and re.search(fault.path, path):
                fault.times -= 1
                if fault.acted:
                    self._route(method, url, body)
                return fault.status, fault.headers, fault.body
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

    def _git(self, method, url, headers, raw):
        """A private repository over HTTP. Like GitHub, it refuses a second Authorization header."""
        given = headers.get_all("Authorization") or []
        if given != ["basic " + b64encode(f"x-access-token:{TOKEN}".encode()).decode()]:
            return 400 if len(given) > 1 else 401, {}, b""
        variables = {
            "GIT_PROJECT_ROOT": str(self.repositories),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": headers.get("Git-Protocol", ""),
            "PATH_INFO": url.path,
            "QUERY_STRING": url.query,
            "REQUEST_METHOD": method,
            "CONTENT_TYPE": headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": headers.get("Content-Encoding", ""),
        }
        reply = subprocess.run(
            ["git", "http-backend"], env=os.environ | variables, input=raw, capture_output=True
        )
        head, _, content = reply.stdout.partition(b"\r\n\r\n")
        fields = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return int(fields.pop("Status", "200")[:3]), fields, content


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        try:
            status, headers, body = self.server.github.answer(
                self.command, urlsplit(self.path), self.headers, raw
            )
        except Exception as error:
            self.server.github.violations.append(f"the fake broke on {self.path}: {error!r}")
            raise
        if status:
            self.send_response(status)
            for name, value in {
                "Content-Type": "application/json",
                **headers,
                "Content-Length": len(body),
            }.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

    do_GET = do_POST = do_PATCH = do_DELETE = _serve

    def log_message(self, *_):
        pass
