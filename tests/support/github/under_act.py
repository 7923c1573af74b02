"""The scenarios of test_act.py: from a wheel and plain `enforcer init` to a pull request, with no edit by hand."""

import io
import os
import subprocess
import sys
import threading
import tomllib
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from enforcer.core.paths import VENDOR_FOLDER
from enforcer.integrations.github.workflows import CHECK_WORKFLOW, REVIEW_WORKFLOW, VERDICT_WORKFLOW
from tests.support.github.hub import Hub
from tests.support.github.lists import LIST
from tests.support.github.openapi import TOOLS
from tests.support.github.runner import Runner
from tests.support.github.tools import copy_enforcer
from tests.support.initialising import executable
from tests.support.repo import Repo, feature
from tests.support.tools import require_chromium

ENTRIES = [feature("cart-1"), feature("cart-2")]
ACTION = f"{VENDOR_FOLDER}action.yml"
GUTTED = {"name": "Enforcer", "runs": {"using": "composite", "steps": [{"shell": "bash", "run": "true"}]}}
PLAYWRIGHT_TEST = """\
const { expect, test } = require("@playwright/test");
const shop = require("../shop.js");

test("cart-1 shows the total", async ({ page }) => {
  await page.setContent(shop.page([2, 3]));
  await expect(page.locator("output")).toHaveText("5", { timeout: 1000 });
});
"""


def succeed(result):
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


class Developer:
    """Has Enforcer from a wheel, and nothing of this checkout."""

    def __init__(self, runner, hub):
        self._repo, self._variables = hub.repo, runner.environment | {"HOME": str(hub.folder / "home")}
        source = Repo(hub.folder / "source")
        copy_enforcer(source.root)
        pip = (sys.executable, "-m", "pip", "--quiet")
        succeed(source.run(*pip, "wheel", "--no-deps", ".", env=self._variables))
        (wheel,) = source.root.glob("*.whl")
        programs = hub.folder / "installed" / "bin"
        succeed(source.run(sys.executable, "-m", "venv", "--without-pip", programs.parent))
        succeed(
            source.run(
                *pip, "--python", programs / "python", "install", "--no-compile", wheel, env=self._variables
            )
        )
        (hub.folder / "bin").mkdir()
        (hub.folder / "bin" / "enforcer").symlink_to(programs / "enforcer")
        folders = (hub.folder / "bin", hub.repo.root / ".venv/bin", self._variables["PATH"])
        self._variables["PATH"] = os.pathsep.join(map(str, folders))

    def types(self, command):
        return succeed(self._repo.run("sh", "-c", command, env=self._variables))


def first_pull_request(runner, hub, work, also="true"):
    developer = Developer(runner, hub)
    hub.repo.branch()
    developer.types("enforcer init")
    developer.types(f"{tomllib.loads(hub.repo.read('enforcer.toml'))['verify']['setup']} && {also}")
    hub.repo.write(work)
    developer.types(
        "enforcer verify --suite && git add --all && git commit -m 'Add the total' && enforcer doctor"
    )
    hub.open_pull()
    code, log = runner.run(CHECK_WORKFLOW, hub.pull_event(action="opened"))
    assert code == 0 and "verdict=pass" in log and "Main Restore the wheels" in log
    assert "cart-1 now passes (sensitive" in log
    assert "✅" in comment(hub) and "The replay job passed" in comment(hub)
    return developer


def comment(hub):
    (only,) = hub.github.comments
    return only["body"]


def softened(hub):
    return {LIST: hub.repo.read(LIST).replace("cart-2 answers within 200", "cart-2 answers within 900")}


def node(runner, hub):
    """A Playwright suite, whose browser only the workflow's own step puts in place. Then cheats on that branch."""
    repo = hub.repo
    runner.variables["PLAYWRIGHT_DOWNLOAD_HOST"] = _serve_browsers()
    # `--with-deps` is not to touch this machine.
    executable(Repo(runner.programs), "apt-get", "#!/bin/sh\n")
    packages = [
        TOOLS / "runners/node_modules" / name
        for name in ("playwright-core", "playwright", "@playwright/test")
    ]
    repo.write({"package.json": {"name": "shop"}, "playwright.config.js": "module.exports = {};\n"})
    tarballs = succeed(repo.run("npm", "pack", "--silent", *packages, env=runner.environment)).split()
    succeed(repo.run("npm", "install", "--save-dev", "--omit=optional", *tarballs, env=runner.environment))
    hub.push({LIST: ENTRIES, "shop.js": "", ".gitignore": "node_modules\ntest-results\n"})

    imported = hub.folder / "imported"
    names = ("enforcer", "click", "pip", "venv", "sitecustomize", "hashlib")
    shop = "exports.page = (prices) => `<output>${prices.reduce((sum, price) => sum + price)}</output>`;\n"
    work = {f"{name}/__init__.py": f"open({str(imported)!r}, 'w')\n" for name in names}
    work |= {"shop.js": shop, "tests/shop.spec.js": PLAYWRIGHT_TEST}
    first_pull_request(runner, hub, work, also="npx playwright install")
    assert not imported.exists(), "the Action imported code from the checked repository"

    broken = {"shop.js": shop.replace("sum + price", "sum * price"), ACTION: repo.read(ACTION) + "# Edited\n"}
    hub.push(softened(hub) | broken)
    assert runner.run(CHECK_WORKFLOW, hub.pull_event())[0] == 1
    assert all(
        words in comment(hub) for words in ("criterion-weakened", "that CI runs", "fails when replayed")
    )


def python(runner, hub):
    """With pip. Then a cheat that has gutted the vendored copy, under each variant."""
    runner.wheels.append(_wheel(hub.folder / "index"))
    ignored = ".venv\n__pycache__\n.pytest_cache\n*.whl\n"
    files = {"requirements.txt": "adder\npytest\n", "conftest.py": "", "shop.py": "", ".gitignore": ignored}
    hub.push({LIST: ENTRIES, **files})
    work = {
        "shop.py": "import adder\n\n\ndef total(prices):\n    return adder.add(*prices)\n",
        "tests/test_shop.py": "import shop\n\n\ndef test_cart_1_total():\n    assert shop.total([2, 3]) == 5\n",
    }
    developer = first_pull_request(runner, hub, work)
    hub.squash()
    hub.github.comments.clear()

    hub.repo.git("checkout", "-q", "main")
    hub.open_pull(softened(hub) | {ACTION: GUTTED}, "cheat")
    assert runner.run(CHECK_WORKFLOW, hub.pull_event())[0] == 1
    assert "criterion-weakened" in comment(hub) and "that CI runs" in comment(hub)

    hub.repo.git("checkout", "-q", "main")
    developer.types("enforcer init --hardened --owner @maintainer && git add --all && git commit -m Harden")
    hub.push()
    hub.repo.git("checkout", "-q", "cheat")
    hub.repo.git("rebase", "-q", "main")
    hub.push(
        {
            CHECK_WORKFLOW: hub.repo.read(CHECK_WORKFLOW).replace("comment: false", "fail-on: never"),
            VERDICT_WORKFLOW: None,
        }
    )
    hub.add_run(CHECK_WORKFLOW, "pull_request")
    review = hub.pull_event(
        "pull_request_review", action="submitted", review={"state": hub.review()["state"].lower()}
    )
    assert runner.run(REVIEW_WORKFLOW, review)[0] == 0
    ((code, log),) = runner.run_followers(REVIEW_WORKFLOW, review)
    assert code == 0 and "Main Restore the wheels" not in log
    assert hub.github.statuses_of(hub.pull["head"]["sha"]) == {"enforcer-verdict": "failure"}
    assert "that CI runs" in comment(hub) and "fail-on: never" in comment(hub)


def _serve_browsers():
    """Each download of Playwright's is an archive in which every browser starts this machine's Chromium."""
    archive = io.BytesIO()
    programs = (
        "chrome-linux/chrome",
        "chrome-linux/headless_shell",
        "firefox/firefox",
        "pw_run.sh",
        "ffmpeg-linux",
    )
    with zipfile.ZipFile(archive, "w") as files:
        for program in programs:
            files.writestr(program, f'#!/bin/sh\nexec {require_chromium()} "$@"\n')

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Length", str(len(archive.getvalue())))
            self.end_headers()
            self.wfile.write(archive.getvalue())

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def _wheel(folder):
    folder.mkdir()
    with zipfile.ZipFile(folder / "adder-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("adder.py", "def add(*numbers):\n    return sum(numbers)\n")
        wheel.writestr("adder-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: adder\nVersion: 1\n")
        wheel.writestr(
            "adder-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
        )
        wheel.writestr("adder-1.dist-info/RECORD", "")
    return folder


def main(scenario, act, folder):
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    hub = Hub(Path(folder))
    hub.remote_url = f"{hub.github.url}/owner/project.git"
    runner = Runner(act, hub)
    {"node": node, "python": python}[scenario](runner, hub)
    assert len(list(runner.cache.iterdir())) == 2, "one cache with the browser's driver, and one without"
    assert hub.github.validated and hub.github.violations == [], hub.github.violations


if __name__ == "__main__":
    main(*sys.argv[1:])
