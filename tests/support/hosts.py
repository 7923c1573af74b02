"""What the fake GitHub and GitLab share: HTTP on loopback, private git repositories, and injected faults."""

import json
import os
import re
import subprocess
import threading
from base64 import b64decode
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import urlsplit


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


class FakeHost:
    """A subclass gives `API`, `api_reply` and `git_refusal`."""

    def __init__(self, repositories):
        self.repositories = repositories
        self.requests = []
        self.faults = []
        # Where a request or a reply departed from the host's API.
        self.violations = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.host = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self._server.shutdown()
        self._server.server_close()

    def fail(self, method, path, status, **options):
        self.faults.append(Fault(method, path, status, **options))

    def answer(self, method, url, headers, raw):
        """The status, headers and body."""
        if not url.path.startswith("/api/"):
            return self._git_reply(method, url, headers, raw)
        body = json.loads(raw) if raw else None
        path = url.path.removeprefix(self.API)
        self.requests.append(Request(method, path, body))
        for fault in self.faults:
            if fault.times and re.fullmatch(fault.method, method) and re.search(fault.path, path):
                fault.times -= 1
                if fault.acted:
                    self.api_reply(method, url, headers, body)
                return fault.status, fault.headers, fault.body
        return self.api_reply(method, url, headers, body)

    def _git_reply(self, method, url, headers, raw):
        given = [
            b64decode(header.split()[1] + "==").decode("latin-1")
            for header in headers.get_all("Authorization", [])
        ]
        if status := self.git_refusal(given):
            return status, {"WWW-Authenticate": 'Basic realm="git"'}, b""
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
            status, headers, body = self.server.host.answer(
                self.command, urlsplit(self.path), self.headers, raw
            )
        except Exception as error:
            self.server.host.violations.append(f"the fake broke on {self.path}: {error!r}")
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

    do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = _serve

    def log_message(self, *_):
        pass
