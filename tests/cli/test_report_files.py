import json
from xml.etree import ElementTree

import pytest

from tests.support.repo import feature
from tests.support.reports import schema_errors

LIST = "feature_list.json"
NAMES = ("gitlab", "junit", "json", "html")
OUTPUTS = [f"--output={name}=out/{name}" for name in NAMES]


def test_one_run_writes_several_formats_and_a_failed_one_leaves_none_standing(repo, tmp_path):
    repo.commit({LIST: [feature("a"), feature("b")], ".gitignore": "out/"})
    repo.write({LIST: [feature("a")], "out/other": "mine"})
    (repo.root / "out/junit").symlink_to("other")
    result = repo.enforcer("check", *OUTPUTS)
    assert result.returncode == 1 and repo.read("out/other") == "mine"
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
