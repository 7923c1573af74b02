import shutil

import pytest
import yaml

from enforcer.cli.hooks import action_command
from enforcer.core.errors import EnforcerError
from enforcer.integrations.github.workflows import (
    CHECK_WORKFLOW,
    VERDICT_WORKFLOW,
    codeowners_lines,
    workflow_files,
)
from enforcer.integrations.toolchains import Toolchain
from enforcer.rules.policy.vendored import ACTION as VENDORED
from tests.support.github.tools import require_program
from tests.support.places import ROOT
from tests.support.tools import require_tool

ACTION = yaml.safe_load((ROOT / "action.yml").read_text(encoding="utf-8"))
SCRIPTS = [step["run"] for step in ACTION["runs"]["steps"] if "run" in step]
SCRIPTS.append((ROOT / "requirements/install.sh").read_text(encoding="utf-8"))
TOOLCHAINS = [
    Toolchain("node", "", True, "npm install --global pnpm@10", "lts/*", None, "npx playwright install"),
    Toolchain("python", "", True, "pip install uv", "3.12", ".python-version"),
    Toolchain("go", "", True, version_file="go.mod"),
    Toolchain("java", "", False, version="21"),
]
PINNED = "OWNER/enforcer@" + "0123456789" * 4
both_variants = pytest.mark.parametrize("hardened", [False, True], ids=["normal", "hardened"])


def workflows(hardened):
    # YAML 1.1 reads the key `on` as True.
    return [yaml.safe_load(text) for text in workflow_files(PINNED, hardened).values()]


@both_variants
def test_replay_runs_with_no_write_token_and_never_under_a_privileged_event(hardened):
    (workflow, job), *others = (
        (workflow, job)
        for workflow in workflows(hardened)
        for job in workflow["jobs"].values()
        if any(step.get("with", {}).get("task") == "replay" for step in job["steps"])
    )
    assert not others and set(job["permissions"].values()) == {"read"}
    assert set(workflow[True]) == {"pull_request", "push", "merge_group"}


@both_variants
def test_a_review_starts_a_workflow_that_cannot_pass_for_the_check(hardened):
    (review,) = (workflow for workflow in workflows(hardened) if "pull_request_review" in workflow[True])
    assert {job["name"] for job in review["jobs"].values()}.isdisjoint({"enforcer", "enforcer-replay"})
    if hardened:
        assert review["name"] in workflows(True)[1][True]["workflow_run"]["workflows"]


def test_the_hardened_check_comes_from_the_default_branch_and_checks_out_no_fork():
    files = workflow_files(PINNED, hardened=True)
    check, verdict = (yaml.safe_load(files[path]) for path in (CHECK_WORKFLOW, VERDICT_WORKFLOW))
    assert verdict[True] == {
        "workflow_run": {"workflows": [check["name"], "Enforcer review"], "types": ["completed"]}
    }
    assert verdict["jobs"]["verdict"]["steps"][0]["with"] == {"persist-credentials": False}
    assert "pull_request_target" not in str(files) and "write" not in str(check["jobs"])


@both_variants
def test_a_pull_request_reports_both_older_required_checks_itself_so_that_a_switch_can_merge(hardened):
    jobs = [job for one in workflows(hardened) if "pull_request" in one[True] for job in one["jobs"].values()]
    assert {job["name"] for job in jobs} == {"enforcer", "enforcer-replay"}
    # With no job of that name, removing the workflow leaves the required status unset.
    assert "enforcer-verdict" not in {
        job["name"] for one in workflows(hardened) for job in one["jobs"].values()
    }


def test_a_branch_name_stays_a_name():
    text = workflow_files(PINNED, default_branch='c++/"main",#1')[CHECK_WORKFLOW]
    assert yaml.safe_load(text)[True]["push"]["branches"] == ['c\\+\\+/"main",#1']


@pytest.mark.parametrize("reference", ["", "enforcer", "OWNER/enforcer", f"{PINNED}\n      - run: x"])
def test_a_bad_action_reference_is_refused(reference):
    with pytest.raises(EnforcerError):
        workflow_files(reference)


def test_code_owners_own_the_workflows_the_policy_and_themselves():
    assert {"/.github/ @org/team", "/enforcer.toml @org/team", "/CODEOWNERS @org/team"} < set(
        codeowners_lines("org/team")
    )
    assert codeowners_lines("a@example.com")[0] == "/.github/ a@example.com"
    with pytest.raises(EnforcerError):
        codeowners_lines("two words")


def test_every_input_reaches_the_command_through_the_environment():
    """act sets INPUT_* in a composite action and GitHub does not, so a run under act cannot show this."""
    step = ACTION["runs"]["steps"][-1]
    for parameter in action_command.params:
        name = parameter.opts[0].removeprefix("--")
        (variable,) = (key for key, value in step["env"].items() if value == f"${{{{ inputs.{name} }}}}")
        assert f'--{name}="${variable}"' in step["run"]
        assert ACTION["inputs"][name]["default"] == str(parameter.to_info_dict()["default"] or "").lower()
    assert not any("${{" in script or "INPUT_" in script for script in SCRIPTS)


@both_variants
def test_actionlint_passes(repo, hardened):
    """With a local reference, actionlint also checks action.yml and the inputs that the workflows give it."""
    actionlint, shellcheck = require_program("actionlint"), require_program("shellcheck")
    repo.write(
        workflow_files(VENDORED, hardened, toolchains=TOOLCHAINS)
        | {f"{VENDORED}/action.yml": (ROOT / "action.yml").read_bytes()}
    )
    result = repo.run(actionlint, f"-shellcheck={shellcheck}", "-pyflakes=")
    assert result.returncode == 0, result.stdout + result.stderr


def test_shellcheck_passes_on_the_action(repo):
    for script in SCRIPTS:
        result = repo.run(require_program("shellcheck"), "--shell=bash", "-", stdin="set -e\n" + script)
        assert result.returncode == 0, result.stdout


@both_variants
@pytest.mark.parametrize("action", [PINNED, VENDORED])
def test_zizmor_passes(repo, hardened, action):
    zizmor = require_tool("zizmor", "pip install -e '.[dev]'")
    repo.write(workflow_files(action, hardened, toolchains=TOOLCHAINS))
    shutil.copy(ROOT / "action.yml", repo.root)
    result = repo.run(zizmor, "--offline", "--persona=pedantic", "--strict-collection", "--format=plain", ".")
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_release_publishes_only_a_tag_and_only_once_it_is_switched_on(repo):
    path = ".github/workflows/release.yml"
    release = yaml.safe_load((ROOT / path).read_bytes())
    build, publish = release["jobs"].values()
    assert release[True] == {"push": {"tags": ["v*"]}} and build["if"] == "vars.PUBLISH_TO_PYPI == 'true'"
    assert publish["needs"] == "build" and not any("run" in step for step in publish["steps"])
    repo.write({path: (ROOT / path).read_bytes()})
    for command in (
        (require_program("actionlint"), f"-shellcheck={require_program('shellcheck')}", "-pyflakes="),
        (require_tool("zizmor", "pip install -e '.[dev]'"), "--offline", "--persona=pedantic", "."),
    ):
        result = repo.run(*command)
        assert result.returncode == 0, result.stdout + result.stderr
