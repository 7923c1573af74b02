import json
import signal
import sys
from xml.etree import ElementTree

import pytest

from enforcer.reporters import FORMATS
from tests.support.initialising import everything_in
from tests.support.repo import feature
from tests.support.reports import schema_errors

LIST = "feature_list.json"
NAMES = ("gitlab", "junit", "json", "html")
OUTPUTS = [f"--output={name}=out/{name}" for name in NAMES]


def test_one_run_writes_several_formats_and_a_failed_one_leaves_none_standing(repo, tmp_path):
    repo.commit({LIST: [feature("a"), feature("b")], ".gitignore": "out/"})
    repo.write({LIST: [feature("a")], "out/other": "No errors.\n"})
    (repo.root / "out/junit").symlink_to("other")
    result = repo.enforcer("check", *OUTPUTS)
    assert result.returncode == 1 and repo.read("out/other") == "No errors.\n"
    assert all(
        "criterion-deleted" in text for text in (result.stdout, *(repo.read(f"out/{n}") for n in NAMES))
    )

    assert repo.enforcer("check", "--base=nowhere", *OUTPUTS).returncode == 2
    assert json.loads(repo.read("out/gitlab"))[0]["check_name"] == "could-not-check"
    assert ElementTree.fromstring(repo.read("out/junit")).get("errors") == "1"
    assert json.loads(repo.read("out/json"))["ok"] is False
    assert not (repo.root / "out/html").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("check --format json --base nowhere", "Unknown ref"),
        ("check --format=json --output junit", "FORMAT=PATH"),
        ("check --format=json --output junit=.", "not a file"),
        ("next --format json", "contract"),
    ],
)
def test_with_json_exit_2_gives_json(repo, arguments, cause):
    repo.commit()
    result = repo.enforcer(*arguments.split())
    failure = json.loads(result.stdout)
    assert (result.returncode, schema_errors("error", failure)) == (2, [])
    assert cause in failure["error"]["cause"] and cause in result.stderr and failure["error"]["remedy"]


EVERY_FORMAT = [f"--output={name}=out/{name}" for name in FORMATS]


@pytest.mark.slow
def test_a_report_takes_the_place_of_nothing_else(repo):
    tracked = {LIST: [feature("a")], "app.py": "x = 1\n", "pkg/__init__.py": "", "gone.py": "x = 2\n"}
    repo.commit(tracked | {".gitignore": ".env\n"})
    repo.write({".env": "KEY=1\n", "notes.json": {"ok": True}, "gone.py": None})
    (repo.root / "link").symlink_to(LIST)
    (repo.root / "inner").symlink_to(".git")
    before = everything_in(repo)
    taken = (*tracked, ".env", "notes.json", "link", f"pkg/../{LIST}", f"none/../{LIST}", repo.root / LIST)
    reserved = ("enforcer.toml", "prd.json", ".git/config", "inner/hooks/pre-push", ".enforcer/evidence/a/x")
    attempts = [("check", f"--output=json={path}") for path in (*taken, *reserved)]
    for attempt in (*attempts, ("audit", f"--output=html={LIST}"), ("check", "--bad", "--output=text=.env")):
        result = repo.enforcer(*attempt)
        assert result.returncode == 2 and "Traceback" not in result.stderr, attempt
    assert everything_in(repo) == before


@pytest.mark.slow
@pytest.mark.parametrize("command", ["check", "audit"])
def test_each_earlier_report_is_replaced(repo, command):
    repo.commit({".gitignore": "out/"})
    repo.write({"out/json": ""})
    passing = feature("a", passes=True)
    for entries in (None, [feature("a"), feature("b")], [passing], [passing]):
        repo.commit()
        repo.write({LIST: entries} if entries else {})
        result = repo.enforcer(command, *EVERY_FORMAT)
        assert result.returncode in (0, 1), result.stderr
    assert repo.enforcer(command, "--head=nowhere", *EVERY_FORMAT).returncode == 2
    assert repo.enforcer(command, *EVERY_FORMAT).returncode in (0, 1)


def assert_none_is_green(repo):
    assert json.loads(repo.read("out/json"))["ok"] is False
    left = {file.name: file.read_text() for file in (repo.root / "out").iterdir() if file.name != "json"}
    assert left.keys() == {"markdown", "junit", "gitlab"}
    assert all("could not check" in text for text in left.values())


@pytest.mark.parametrize("mistake", ["--bad", "--shard=9", "--shard=1/2", "--output=yaml=x", "--base"])
def test_a_usage_error_leaves_no_earlier_report(repo, mistake):
    repo.commit({LIST: [feature("a")], ".gitignore": "out/"})
    assert repo.enforcer("check", *EVERY_FORMAT).returncode == 0
    assert repo.enforcer("check", *EVERY_FORMAT, mistake).returncode == 2
    assert_none_is_green(repo)


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_replay_leaves_no_earlier_report(repo, tmp_path, number):
    pid = tmp_path / "pid"
    check = {"run": f"test ! -f {pid} || kill -{number.value} $(cat {pid}); ls a.txt"}
    repo.commit({LIST: [feature("a", verify=check)], ".gitignore": "out/"})
    repo.write({"a.txt": "a"})
    assert repo.enforcer("verify", "a").returncode == 0
    assert repo.enforcer("check", *EVERY_FORMAT).returncode == 0
    script = f'echo $$ > {pid}; exec "$0" -m enforcer check --replay "$@"'
    assert repo.run("sh", "-c", script, sys.executable, *EVERY_FORMAT).returncode not in (0, 1)
    assert_none_is_green(repo)
