"""Enforcer as users install it, outside this checkout. These fetch its dependencies, so they are few."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support.github.tools import copy_enforcer
from tests.support.places import ROOT
from tests.support.repo import Repo, feature, files_in

LIST = "feature_list.json"


@pytest.fixture
def origin(tmp_path):
    """A git repository of the files that a user's clone has."""
    origin = Repo.create(tmp_path / "origin")
    copy_enforcer(origin.root)
    for file in (".gitignore", ".pre-commit-hooks.yaml"):
        shutil.copy(ROOT / file, origin.root)
    origin.commit()
    return origin


@pytest.fixture
def cheat(repo):
    repo.commit({LIST: [feature("a"), feature("b")]})
    repo.stage({LIST: [feature("a")]})
    return repo


def output(repo, *command, **options):
    result = repo.run(*command, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def assert_vendors_the_same(repo):
    """As this checkout does, which is an editable install."""
    folder = repo.root / ".enforcer/action"
    installed = files_in(folder)
    shutil.rmtree(folder)
    output(repo, "enforcer", "init", "--vendor")
    assert files_in(folder) == installed


def assert_refuses(result):
    assert result.returncode == 1
    assert "criterion-deleted" in result.stdout + result.stderr


@pytest.mark.slow
def test_a_wheel_with_pip(origin, cheat, tmp_path):
    output(origin, sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, ".")
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        packed = set(archive.namelist())
    schemas = {f"enforcer/schemas/{file.name}" for file in (ROOT / "schemas").glob("*.json")}
    assert schemas
    assert {"enforcer/py.typed", *schemas} <= packed

    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    programs = tmp_path / "venv" / "bin"
    output(
        cheat, sys.executable, "-m", "pip", "--python", programs / "python", "install", "--no-compile", wheel
    )
    enforcer, alone = programs / "enforcer", {"PATH": f"{Path(shutil.which('git')).parent}:/usr/bin:/bin"}
    assert output(cheat, enforcer, "--version").split() == ["enforcer", wheel.name.split("-")[1]]
    assert "evidence-missing" in output(cheat, enforcer, "demo", env=alone)
    output(cheat, enforcer, "init", env=alone)
    assert_refuses(cheat.run("git", "commit", "-m", "Cheat", env=alone))
    assert_vendors_the_same(cheat)


@pytest.mark.slow
def test_a_git_url_with_uvx(origin, cheat, tmp_path):
    origin.git("remote", "add", "origin", "https://github.com/team/enforcer")
    origin.git("update-ref", "refs/remotes/origin/main", "HEAD")
    uvx = (
        "uvx",
        "--cache-dir",
        tmp_path / "uv",
        "--python",
        sys.executable,
        "--from",
        f"git+{origin.root.as_uri()}",
    )
    assert_refuses(cheat.run(*uvx, "enforcer", "check", "--staged"))
    output(cheat, *uvx, "enforcer", "init")
    assert f"team/enforcer@{origin.git('rev-parse', 'HEAD')}" in cheat.read(".github/workflows/enforcer.yml")
    output(cheat, *uvx, "enforcer", "init", "--vendor")
    assert_vendors_the_same(cheat)


@pytest.mark.slow
def test_a_git_url_with_pre_commit(origin, cheat, tmp_path):
    source = f"{origin.root.as_uri()}@{origin.git('rev-parse', 'HEAD')}"
    output(cheat, "enforcer", "init", "--pre-commit", "--source", source)
    assert "repo: local" not in cheat.read(".pre-commit-config.yaml")
    cheat.stage()
    assert_refuses(cheat.run("git", "commit", "-m", "Cheat"))
    remote = Repo.create(tmp_path / "remote.git", "--bare").root
    cheat.git("push", "--no-verify", remote, "main")
    cheat.commit()
    assert_refuses(cheat.run("git", "push", remote, "main"))


@pytest.mark.parametrize(
    ("words", "expected"), [("enforcer in", "init"), ("enforcer init --agent cu", "cursor")]
)
def test_shell_completion(repo, words, expected):
    request = {
        "_ENFORCER_COMPLETE": "bash_complete",
        "COMP_WORDS": words,
        "COMP_CWORD": str(words.count(" ")),
    }
    assert output(repo, "enforcer", env=request).split() == [f"plain,{expected}"]
