"""The same verdict in every kind of checkout, and a clear error where there can be none."""

import json

import pytest

from tests.support.repo import PASSING_LOG, Repo, feature, rules

LIST = "plans/feature_list.json"
WHOLE, CUT = {LIST: [feature("a"), feature("b")]}, {LIST: [feature("a")]}


@pytest.fixture
def origin(repo):
    repo.commit(WHOLE)
    repo.branch()
    repo.commit(CUT)
    repo.commit({"src/x": "1"})
    repo.git("config", "uploadpack.allowFilter", "true")
    return repo


def clone(origin, *options):
    target = origin.root.parent / "clone"
    origin.git("clone", "-q", *options, origin.root.as_uri(), target)
    return Repo(target)


@pytest.mark.parametrize("options", [["--sparse"], ["--filter=blob:none", "--sparse"]])
def test_sparse_and_partial_clones(origin, options):
    copy = clone(origin, *options)
    assert not (copy.root / LIST).exists()
    assert rules(copy.check(base="origin/main")) == ["criterion-deleted"]
    assert copy.check(staged=True).findings == ()


def test_a_shallow_clone_says_how_to_get_its_base(origin):
    copy = clone(origin, "--depth=1", "--no-single-branch")
    result = copy.enforcer("check", "--base", "origin/main")
    assert result.returncode == 2 and "git fetch --unshallow" in result.stderr
    assert copy.check(staged=True).ok


def test_a_detached_head_and_a_subdirectory(origin):
    origin.git("checkout", "-q", "--detach")
    result = origin.enforcer("check", "--format", "json", cwd="src")
    assert (result.returncode, rules(json.loads(result.stdout))) == (1, ["criterion-deleted"])


def test_a_rebase_in_progress(origin):
    origin.git("checkout", "-q", "main")
    origin.commit({LIST: [feature("a"), feature("b", notes="x")]})
    origin.git("checkout", "-q", "work")
    assert origin.run("git", "rebase", "main").returncode
    assert "merge conflict" in origin.enforcer("check", "--staged").stderr
    assert rules(origin.check()) == ["contract-unreadable"]
    origin.stage(CUT)
    assert rules(origin.check(staged=True)) == ["criterion-deleted"]


def test_sha256(tmp_path):
    repo = Repo.create(tmp_path / "project", "--object-format=sha256")
    repo.stage(WHOLE)
    assert repo.check(staged=True).ok
    repo.commit()
    repo.write({LIST: [feature("a", passes=True)], "evidence/a.txt": PASSING_LOG})
    assert rules(repo.check()) == ["criterion-deleted"]


def test_a_submodule_is_its_own_repository(origin, tmp_path):
    outer = Repo.create(tmp_path / "outer")
    outer.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", origin.root, "prd.json")
    assert outer.check(staged=True).contracts == outer.check().findings == ()
    assert rules(Repo(outer.root / "prd.json").check(base="origin/main")) == ["criterion-deleted"]


def test_a_file_that_is_only_promised_is_not_judged(repo):
    repo.commit()
    repo.write(WHOLE)
    repo.git("add", "--intent-to-add", LIST)
    assert repo.check(staged=True).findings == ()


def test_a_replacement_object_cannot_swap_the_base(origin):
    origin.git("replace", f"main:{LIST}", f"work:{LIST}")
    assert rules(origin.check()) == ["criterion-deleted"]


def test_git_settings_do_not_change_the_verdict(origin):
    for setting in (
        "log.showRoot=false",
        "log.follow=true",
        "diff.renames=copies",
        "color.ui=always",
        "log.decorate=full",
    ):
        origin.git("config", *setting.split("="))
    assert rules(origin.check()) == ["criterion-deleted"]


@pytest.mark.parametrize(
    ("files", "arguments", "cause", "remedy"),
    [
        ({}, ["--base", "nope"], "Unknown ref: nope", "git fetch"),
        ({}, ["--base=--help"], "Unknown ref", "git fetch"),
        ({}, ["--staged", "--base", "main"], "--staged", "Leave out"),
        (
            {"enforcer.toml": "[evidence]\nlevle = 1"},
            [],
            "unknown setting evidence.levle",
            "Did you mean level?",
        ),
        ({"enforcer.toml": '[rules]\ncriterion-delete = "off"'}, [], "unknown rule", "criterion-deleted"),
        ({"enforcer.toml": '[evidence]\nlevel = "high"'}, [], "'attached'", "Correct"),
        ({"enforcer.toml": "version = 2"}, [], "version 2", "Upgrade"),
        ({"enforcer.toml": "[rules"}, [], "not valid TOML", "Correct"),
    ],
)
def test_could_not_check_is_exit_2_with_a_cause_and_a_remedy(repo, files, arguments, cause, remedy):
    repo.commit({**WHOLE, **files})
    result = repo.enforcer("check", *arguments)
    first, second = result.stderr.splitlines()
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in first and remedy in second


def test_outside_a_repository(tmp_path):
    result = Repo(tmp_path).enforcer("check")
    assert result.returncode == 2 and "git init" in result.stderr


def test_a_broken_configuration_can_be_mended(repo):
    repo.commit({**WHOLE, "enforcer.toml": "[rules"})
    repo.stage({"enforcer.toml": "[rules]\n"})
    assert repo.check(staged=True).ok
