"""The scenarios of test_act.py: from `enforcer init` to a first pull request, with no edit by hand."""

import os
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

from enforcer.integrations.github.workflows import CHECK_WORKFLOW, VERDICT_WORKFLOW
from tests.support.github.hub import Hub
from tests.support.github.lists import LIST
from tests.support.github.runner import REFERENCE, Runner
from tests.support.repo import Repo, feature

ENTRIES = [feature("cart-1"), feature("cart-2")]
NODE_TEST = """\
const assert = require("node:assert");
const { test } = require("node:test");
const shop = require("../shop.js");

test("cart-1 adds the prices up", () => {
  assert.strictEqual(shop.total([2, 3]), 5);
});
"""


def succeed(result):
    assert result.returncode == 0, result.stdout + result.stderr


def first_pull_request(runner, hub, work, *options, fork=None):
    repo = hub.repo
    repo.branch()
    succeed(repo.enforcer("init", "--source", REFERENCE, *options))
    # As a developer would, in their own clone.
    succeed(
        repo.run(
            "sh", "-c", tomllib.loads(repo.read("enforcer.toml"))["verify"]["setup"], env=runner.environment
        )
    )
    repo.write(work)
    activated = {"PATH": f"{repo.root / '.venv/bin'}{os.pathsep}{os.environ['PATH']}"}
    succeed(repo.enforcer("verify", "--suite", env=activated))
    repo.stage()
    repo.git("commit", "-m", "Add Enforcer, and the total")
    hub.open_pull(fork=fork)
    event = hub.pull_event(action="opened")
    code, log = runner.run(CHECK_WORKFLOW, event)
    assert code == 0 and "verdict=pass" in log and "Main Restore the wheels" in log
    assert "cart-1 now passes (sensitive, checked independently)" in log


def node(runner, hub):
    """The normal variant, with npm. The dependency is a package that only `npm ci` puts in place."""
    repo, library = hub.repo, Repo(hub.folder / "library")
    library.write(
        {"package.json": {"name": "adder", "version": "1.0.0"}, "index.js": "exports.add = (a, b) => a + b;"}
    )
    repo.write({"package.json": {"name": "shop", "scripts": {"test": "node --test"}}})
    succeed(library.run("npm", "pack", "--pack-destination", repo.root, env=runner.environment))
    succeed(repo.run("npm", "install", "./adder-1.0.0.tgz", env=runner.environment))
    hub.push({LIST: ENTRIES, "shop.js": "", ".gitignore": "node_modules\n"})

    imported = hub.folder / "imported"
    names = ("enforcer", "click", "pip", "venv", "sitecustomize", "hashlib")
    work = {f"{name}/__init__.py": f"open({str(imported)!r}, 'w')\n" for name in names} | {
        "shop.js": 'const { add } = require("adder");\nexports.total = (prices) => prices.reduce(add, 0);\n',
        "test/shop.test.js": NODE_TEST,
    }
    first_pull_request(runner, hub, work)
    (comment,) = hub.github.comments
    assert "✅" in comment["body"] and "The replay job passed" in comment["body"]
    assert not imported.exists(), "the Action imported code from the checked repository"


def python(runner, hub):
    """The hardened variant, with pip, from a fork. Then a cheat that has gutted its own workflow."""
    runner.wheels.append(_wheel(hub.folder / "index"))
    ignored = ".venv\n__pycache__\n.pytest_cache\n"
    files = {"requirements.txt": "adder\npytest\n", "conftest.py": "", "shop.py": "", ".gitignore": ignored}
    hub.push({LIST: ENTRIES, **files})
    work = {
        "shop.py": "import adder\n\n\ndef total(prices):\n    return adder.add(*prices)\n",
        "tests/test_shop.py": "import shop\n\n\ndef test_cart_1_total():\n    assert shop.total([2, 3]) == 5\n",
    }
    first_pull_request(runner, hub, work, "--hardened", "--owner", "@maintainer", fork="someone/project")
    assert hub.github.writes == []
    hub.squash()

    hub.repo.git("checkout", "-q", "main")
    gutted = hub.repo.read(CHECK_WORKFLOW).replace("comment: false", "fail-on: never")
    weaker = hub.repo.read(LIST).replace("cart-2 answers within 200", "cart-2 answers within 900")
    hub.open_pull(
        {CHECK_WORKFLOW: gutted, VERDICT_WORKFLOW: None, LIST: weaker}, "cheat", fork="someone/project"
    )
    code, log = runner.run(VERDICT_WORKFLOW, hub.run_event(hub.pull_event()))
    assert code == 0 and "Main Restore the wheels" not in log
    assert hub.github.statuses_of(hub.pull["head"]["sha"]) == {"enforcer-verdict": "failure"}
    (comment,) = hub.github.comments
    assert "criterion-weakened" in comment["body"] and "policy-loosened" in comment["body"]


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
