"""A different made-up secret in each source, every command that stores or reports, and none of them comes out."""

import base64
import io
import json
import subprocess
import zipfile

import pytest

from enforcer.reporters import FORMATS
from tests.support.repo import feature
from tests.support.service import opinion, service
from tests.support.shop import SUITE
from tests.support.tools import require_chromium
from tests.support.verifying import FOLDER, LIST

SOURCES = [
    "env",
    "id",
    "cookie",
    "bearer",
    "token",
    "password",
    "har",
    "basic",
    "header",
    "trace",
    "command",
    "reason",
    "agent",
]
SECRET = {
    name: f"{number}x{name[::-1]}Q7{name}9Zk{number}Wm{name[0]}4Tp" for number, name in enumerate(SOURCES)
}
SERVER = """
import json, os, sys
from http.server import *
secret = json.load(open(os.environ["PLANTED"]))
PAGE = "<h1>Shop</h1><script>const t = '%s'; fetch('/me', {headers: {Authorization: 'Bearer ' + t}});"
class App(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Set-Cookie", "visit=" + secret["cookie"])
        self.end_headers()
        page = PAGE % secret["bearer"] + "console.log(t, document.cookie)</script>"
        reply = json.dumps({"access_token": secret["token"], "user": {"password": secret["password"]}, "id": 7})
        self.wfile.write((page if self.path == "/" else reply).encode())
HTTPServer(("127.0.0.1", int(sys.argv[1])), App).serve_forever()
"""
TESTS = """
import os, pytest
def test_unrelated():
    assert open(".env").read().split("=")[1] == ""

@pytest.mark.parametrize("key", [os.environ["SHOP_TOKEN"]])
def test_key_1(key):
    assert key

@pytest.mark.parametrize("key", [os.environ["SHOP_TOKEN"]])
def test_key_2(key):
    assert key + " and a tail long enough for the runner to shorten" == ""
"""


def attachments(folder):
    basic = base64.b64encode(f"me:{SECRET['basic']}".encode()).decode()
    request = {"url": "http://shop/", "cookies": [{"name": "a", "value": SECRET["har"]}]}
    request["headers"] = [{"name": "Cookie", "value": f"a={SECRET['har']}"}]
    (folder / "calls.har").write_text(
        json.dumps({"log": {"entries": [{"request": request, "response": {"status": 200}}]}}, indent=1)
    )
    (folder / "curl.log").write_text(
        f"> GET / HTTP/1.1\n> Authorization: Basic {basic}\n> X-Api-Key: {SECRET['header']}\n< HTTP/1.1 200 OK\n"
    )
    with zipfile.ZipFile(folder / "trace.zip", "w") as trace:
        trace.writestr("a.trace", json.dumps({"type": "action", "value": SECRET["trace"]}))
        trace.writestr(
            "a.network", json.dumps({"headers": [{"name": "X-CSRF-Token", "value": SECRET["trace"]}]})
        )
    return basic, [folder / name for name in ("calls.har", "curl.log", "trace.zip")]


def objects(repo):
    every = subprocess.check_output(["git", "cat-file", "--batch-all-objects", "--batch"], cwd=repo.root)
    with zipfile.ZipFile(io.BytesIO((repo.root / FOLDER / "files/trace.zip").read_bytes())) as trace:
        return b"".join([every, *map(trace.read, trace.namelist())]).decode(errors="replace")


@pytest.mark.slow
def test_no_secret_is_committed_reported_or_sent(empty_hub, action, tmp_path, monkeypatch):
    require_chromium()
    hub, repo, said = empty_hub, empty_hub.repo, []
    (tmp_path / "planted.json").write_text(json.dumps(SECRET))
    monkeypatch.setenv("PLANTED", str(tmp_path / "planted.json"))
    monkeypatch.setenv("SHOP_TOKEN", SECRET["id"])
    entries = [
        *map(feature, ("key-1", "key-2", "files", "command")),
        feature("page", verify={"browser": [{"open": "/"}, {"absent": "Error"}]}),
        feature("api", verify={"http": {"url": "/me", "json": {"id": 7}}}),
        feature("login", verify={"http": {"url": "/me", "json": {"access_token": "other"}}}),
    ]
    policy = f'[verify]\n{SUITE}\n[verify.server]\nrun = "python app.py {{port}}"\nurl = "http://127.0.0.1:{{port}}"\n'
    hub.push({LIST: entries, "enforcer.toml": policy, ".gitignore": ".env\n__pycache__\n", "app.py": SERVER})
    repo.branch()
    repo.write({".env": f"STRIPE_KEY={SECRET['env']}", "test_keys.py": TESTS})
    basic, files = attachments(tmp_path)

    def run(code, *arguments, env=None):
        result = repo.enforcer(*arguments, env=env)
        assert result.returncode == code, result.stdout + result.stderr
        said.append(result.stdout + result.stderr)
        return said[-1]

    assert "The whole log is in .git/" in run(1, "verify", "--suite")
    trace = run(0, "verify", "page", "api").rpartition("trace is in ")[2].partition(",")[0]
    assert trace.startswith(".git/") and zipfile.is_zipfile(repo.root / trace)
    run(1, "verify", "login")
    run(0, "attach", "files", *files)
    assert "Use a variable" in run(2, "verify", "command", "--", f"echo 'X-Api-Key: {SECRET['command']}'")
    run(0, "ask", "command", "--reason", f"The server refuses api_key={SECRET['reason']}")
    # A pass that fails on replay puts its output in the reports.
    repo.write({LIST: repo.read(LIST).replace('"passes": false', '"passes": true', 1)})
    hub.open_pull({"notes.txt": "Done"})

    with service(opinion("weaker")) as outside:
        sending = {
            "ENFORCER_WEBHOOK_URL": outside.url,
            "ENFORCER_JUDGE_URL": outside.url,
            "ENFORCER_JUDGE_MODEL": "m",
        }
        repo.write({LIST: repo.read(LIST).replace("Feature command works", f"Feature takes {SECRET['env']}")})
        outputs = [f"--output={name}={tmp_path / name}.report" for name in FORMATS]
        run(1, "check", *outputs, env=sending)
        run(0, "digest", "--send", env=sending)
        repo.git("checkout", LIST)
    assert any(request.path.endswith("completions") for request in outside.requests)
    said += [request.body.decode() for request in outside.requests]
    said += [file.read_text() for file in tmp_path.glob("*.report")]
    for command in (["status"], ["done"], ["audit", "--format", "html"], ["review", "--list"]):
        said.append(repo.enforcer(*command).stdout)
    step = action("--replay=new")
    assert "verification-failed" in step.errors and hub.github.comments
    said += [step.log, step.summary, str(hub.github.comments), str(hub.github.review_comments), objects(repo)]

    loop = type(repo).create(tmp_path / "loop")
    loop.commit({LIST: [feature("a", verify="test -f done")]})
    loop.write({".env": f"A_KEY={SECRET['agent']}\n"})
    result = loop.enforcer(
        "run",
        "--commit",
        "--agent",
        'test "$ENFORCER_STEP" != act || (cat .env; echo B=1 >>.env; touch done)',
    )
    assert result.returncode == 0, result.stdout + result.stderr
    said.append(
        subprocess.check_output(["git", "cat-file", "--batch-all-objects", "--batch"], cwd=loop.root).decode(
            "latin-1"
        )
    )

    text = "\n".join(said)
    pieces = {**SECRET, "basic": basic}.items()
    assert [name for name, secret in pieces if secret[:9] in text or secret[-9:] in text] == []
    assert '"id": 7' in repo.read(f"{FOLDER}api/output.txt")
