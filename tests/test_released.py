"""Both promises, held against the released code itself, which is taken from this repository's history."""

import io
import json
import subprocess
import sys
import tarfile

import pytest
import yaml

from tests.support.people import at_a_terminal
from tests.support.places import ROOT
from tests.support.repo import feature, picture
from tests.support.shop import COUPON, SHOP, TESTS, TOTAL, found, module
from tests.support.verifying import LIST

RELEASED = "7847425"
SURFACE = """
import dataclasses, json, pathlib, sys, click
from enforcer import check, traces
from enforcer.cli.main import cli

def options(command, name):
    yield from (f"{name} {flag}" for one in command.params if isinstance(one, click.Option) for flag in one.opts)
    context = click.Context(command)
    for inner in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield f"{name} {inner}"
        yield from options(command.get_command(context, inner), f"{name} {inner}")

# Only what the manual shows is promised.
manual = "".join(page.read_text() for page in pathlib.Path(sys.argv[1], "docs").glob("*.md"))
names = [*(name for name in (*check.__all__, *traces.__all__) if name in manual), *options(cli, "enforcer")]
for shape in (check.CheckOptions, check.Finding, check.Report):
    fields = (field.name for field in dataclasses.fields(shape))
    names += [f"{shape.__name__}.{name}" for name in fields if f"`{name}`" in manual]
print(json.dumps(names))
"""


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    archive = subprocess.run(["git", "archive", RELEASED], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("this copy lacks the released commit; fetch the whole history")
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return folder


def keys(data, path=""):
    if isinstance(data, dict):
        return {path}.union(*(keys(value, f"{path}.{key}") for key, value in data.items()))
    return {path}.union(*(keys(item, path) for item in data)) if isinstance(data, list) else {path}


def test_every_released_name_is_still_there(released):
    def surface(root):
        names = json.loads(subprocess.check_output([sys.executable, "-c", SURFACE, released], cwd=root))
        action = yaml.safe_load((root / "action.yml").read_text())
        rule_names = [
            line for line in (root / "docs/rules.md").read_text().splitlines() if line.startswith("### ")
        ]
        return {
            *names,
            *rule_names,
            *(f"{part}.{name}" for part in ("inputs", "outputs") for name in action[part]),
        }

    old, new = surface(released), surface(ROOT)
    assert old < new, old - new


@pytest.mark.slow
def test_a_repository_that_the_released_version_set_up_and_used_still_works(repo, released):
    old = {"PYTHONPATH": str(released)}

    def succeeds(*command, env=None):
        result = repo.run(*command, env=env)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def commit(env=None):
        repo.stage()
        return repo.run("git", "commit", "-qm", "Work", env=env)

    entries = [
        feature("a"),
        feature("b"),
        feature("c"),
        feature("d", verify=f"pytest {TESTS}::test_cart_2_coupon"),
    ]
    repo.commit({LIST: entries, "conftest.py": "", ".gitignore": "__pycache__\n.pytest_cache\n"})
    assert "0.1.0" in succeeds("enforcer", "--version", env=old)
    succeeds("enforcer", "init", "--agent", "claude", "--source", "team/enforcer@v1", env=old)
    assert commit(old).returncode == 0
    repo.branch()
    repo.write({"shop.py": SHOP, TESTS: module(TOTAL, COUPON), "../shot.png": picture()})
    succeeds("enforcer", "verify", "a", "--", "pytest", f"{TESTS}::test_cart_1_total", env=old)
    succeeds("enforcer", "attach", "b", "../shot.png", env=old)
    succeeds("enforcer", "ask", "d", "--reason", "Unclear", env=old)
    repo.write({LIST: repo.read(LIST).replace("Feature c works", "Feature c starts")})
    assert at_a_terminal(repo, "amend", "--reason", "Agreed", env=old).returncode == 0
    assert commit(old).returncode == 0

    for command, code in ((["check", "--replay"], 1), (["next"], 0)):
        before = json.loads(succeeds("enforcer", *command, "--format", "json", env=old))
        after = repo.enforcer(*command, "--format", "json")
        assert after.returncode == code and keys(before) <= keys(json.loads(after.stdout))
    report = repo.check()
    assert (report.findings, report.contracts[0].proven) == ((), 2)
    assert [len(each) for each in (report.amendments, report.requests)] == [1, 1]

    # Its hooks now run this version, which lets a test be added beside a locked one.
    repo.write({TESTS: module(TOTAL, COUPON, "\n\ndef test_more():\n    assert shop.total([]) == 0\n")})
    succeeds("enforcer", "verify", "d")
    assert commit().returncode == 0
    # Only the screenshot falls short: with no level stated, it is self-reported.
    assert found(repo.check(replay="new")) == [("evidence-insufficient", "error", "b")]
    repo.write({TESTS: repo.read(TESTS).replace("== 5", ">= 0")})
    refused = commit()
    assert refused.returncode == 1 and "verification-changed" in refused.stdout + refused.stderr
