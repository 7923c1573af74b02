import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from enforcer.core.config import ServerSettings
from enforcer.core.errors import EnforcerError
from tests.support.verifying import has_ended, pid_in, run_check, wait_until

STATIC = "echo $$ > pid; exec python -m http.server {port} --bind 127.0.0.1"
ANY_PORT = "http://127.0.0.1:{port}"


class App(BaseHTTPRequestHandler):
    def answer(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.answer(201, body, Set_Cookie="session=1", Content_Type=self.headers["Content-Type"])

    def do_GET(self):
        if self.path == "/me":
            self.answer(200 if self.headers["Cookie"] == "session=1" else 401)
        elif self.path in ("/old", "/loop"):
            self.answer(302, Location="/caf%C3%A9" if self.path == "/old" else "/loop")
        elif self.path == "/cut":
            self.answer(200, b"half", Content_Length=100)
        else:
            self.answer(200, '{"name": "café", "ok": true, "tags": [{"id": 1, "x": 2}]}'.encode())

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def app():
    with HTTPServer(("127.0.0.1", 0), App) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize(
    ("requests", "passed", "detail"),
    [
        ([{"url": "/café", "contains": "café", "json": {"tags": [{"id": 1}]}}], True, "expected values"),
        ([{"url": "/", "json": {"ok": 1}}], False, "$.ok is true, not 1"),
        ([{"url": "/", "json": {"tags": []}}], False, "$.tags is"),
        ([{"url": "/", "json": {"gone": None}}], False, "$.gone is missing"),
        ([{"url": "/", "json": None}], False, "not null"),
        ([{"url": "/", "absent": "café"}], False, "the body contains"),
        ([{"url": "/me"}], False, "answered 401, not 2xx"),
        ([{"url": "/me", "status": 401, "json": {}}], False, "the body is not JSON"),
        ([{"url": "/in", "method": "post", "body": {"a": 1}, "json": {"a": 1}}, {"url": "/me"}], True, "200"),
        ([{"url": "/old", "contains": "café"}, {"url": "/old", "status": 302}], True, "302"),
        ([{"url": "/loop"}], False, "no answer"),
        ([{"url": "/cut"}], False, "cut short"),
    ],
)
def test_requests(repo, app, requests, passed, detail):
    outcome = run_check(repo, {"http": [request | {"url": app + request["url"]} for request in requests]})
    assert outcome.passed == passed and detail in outcome.detail


def test_a_server_that_never_replies_times_out(repo):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        outcome = run_check(repo, {"http": f"http://127.0.0.1:{silent.getsockname()[1]}", "timeout": 0.2})
    assert (outcome.passed, outcome.judged) == (False, False) and "timed out" in outcome.detail


@pytest.mark.parametrize(("url", "problem"), [("/a", "no app server"), ("file:///a", "not an http")])
def test_a_url_that_cannot_be_opened(repo, url, problem):
    with pytest.raises(EnforcerError, match=problem):
        run_check(repo, {"http": url})


def test_the_app_server_is_started_awaited_and_stopped(repo):
    repo.write({"a.txt": "served"})
    server = ServerSettings(f"sleep 0.2; {STATIC}", ANY_PORT)
    assert run_check(repo, {"http": {"url": "/a.txt", "contains": "served"}}, server=server).passed
    wait_until(lambda: has_ended(pid_in(repo.root / "pid")))


def test_a_command_gets_the_server_only_if_it_asks(repo):
    server = ServerSettings(STATIC, ANY_PORT)
    assert run_check(repo, {"run": "test ! -e pid"}, server=server).passed
    assert run_check(repo, {"run": "test -e pid && echo $ENFORCER_URL"}, server=server).log.startswith(
        "http://"
    )


@pytest.mark.parametrize(
    ("command", "timeout", "detail"),
    [
        ("echo broken; exit 4", 60, "exited with 4"),
        ("echo broken; sleep 600", 0.5, "did not answer in 0.5 s"),
    ],
)
def test_a_server_that_does_not_start_fails_the_check(repo, command, timeout, detail):
    outcome = run_check(repo, {"http": "/"}, server=ServerSettings(command, ANY_PORT, timeout))
    assert not outcome.passed and detail in outcome.detail and "broken" in outcome.log


def test_another_server_on_the_port_is_not_taken_for_the_app(repo, app):
    with pytest.raises(EnforcerError, match="already listens"):
        run_check(repo, {"http": "/"}, server=ServerSettings("true", app))
