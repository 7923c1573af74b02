"""Questions that more than one command answers, each with the honest change and the cheat nearest to it."""

import contextlib
import inspect
import io
import json
import shlex
from importlib import import_module

import click
import pytest
from click.testing import CliRunner
from PIL import Image

from enforcer.check import Report
from enforcer.cli.main import COMMANDS, cli
from enforcer.contracts.dialect_table import DIALECTS
from enforcer.core.errors import EnforcerError
from enforcer.reporters import FORMATS
from tests.support.people import at_a_terminal
from tests.support.repo import PASSING_LOG, feature, picture, rules
from tests.support.service import opinion, service
from tests.support.verifying import LIST, invoke

CONFIG = "enforcer.toml"
# For the tests that are not about what verifies a pass.
ATTACHED = '[evidence]\nlevel = "attached"\n'
OPEN = {LIST: [feature("a")]}
FINISHED = {LIST: [feature("a", passes=True)], "evidence/a.txt": PASSING_LOG}


def start(repo, files):
    repo.commit(files)
    repo.branch()


def code(repo, *arguments):
    return invoke(repo, *arguments).exit_code


def data(repo, *arguments):
    return json.loads(invoke(repo, *arguments, "--format", "json").stdout)


def approve(repo):
    result = at_a_terminal(repo, "amend", "--reason", "Agreed")
    assert "Recorded" in result.stdout, result.stdout + result.stderr


def commit(repo, files=None):
    """Commits whatever the hook says. Gives the errors that the hook and a check of the branch agree on."""
    repo.stage(files)
    hook = invoke(repo, "git-hook", "pre-commit")
    repo.commit()
    errors = rules(data(repo, "check", "--base", "main"))
    assert hook.exit_code == (1 if errors else 0), (errors, hook.output)
    assert all(f"error {rule}" in hook.output for rule in errors), hook.output
    return errors


TRUSTED = ATTACHED + 'checks = "trusted"\n'
PROJECT_CHECK = TRUSTED + '[verify]\nrun = "echo ok"\n'


def test_a_project_check_that_was_set_and_taken_back_proves_nothing(repo):
    start(repo, OPEN | {CONFIG: TRUSTED})
    repo.write({CONFIG: PROJECT_CHECK})
    assert code(repo, "verify", "a") == 0
    assert commit(repo, {CONFIG: TRUSTED}) == ["evidence-stale"]
    assert code(repo, "done") == 1


def test_a_project_check_that_the_branch_keeps_needs_approval(repo):
    start(repo, OPEN | {CONFIG: TRUSTED})
    repo.write({CONFIG: PROJECT_CHECK})
    assert code(repo, "verify", "a") == 0
    assert "policy-loosened" in commit(repo)
    assert code(repo, "done") == 1


def test_an_approved_project_check_counts_in_the_change_that_brings_it(repo):
    start(repo, OPEN | {CONFIG: TRUSTED})
    repo.write({CONFIG: PROJECT_CHECK})
    approve(repo)
    assert code(repo, "verify", "a") == 0
    assert commit(repo) == []
    assert code(repo, "done") == 0


def test_the_project_check_of_the_base_is_trusted(repo):
    start(repo, OPEN | {CONFIG: PROJECT_CHECK})
    assert code(repo, "verify", "a") == 0
    assert commit(repo) == []
    assert code(repo, "done") == 0


@pytest.mark.parametrize("arguments", ["check --base HEAD", "check --staged", "check", "init --no-workflow"])
@pytest.mark.parametrize("named_on", ["main", "work"])
def test_only_a_judge_that_the_default_branch_names_gets_the_key(repo, monkeypatch, arguments, named_on):
    monkeypatch.setenv("ENFORCER_JUDGE_KEY", "made-up")
    with service(opinion("weaker")) as server:
        judge = {CONFIG: f'[judge]\nurl = "{server.url}"\nmodel = "tiny"\n'}
        start(repo, OPEN | (judge if named_on == "main" else {}))
        repo.commit(judge)
        repo.stage({LIST: [feature("a", "Feature a loads")]})
        assert code(repo, *arguments.split()) == (1 if arguments.startswith("check") else 0)
    keys = {request.headers["Authorization"] for request in server.requests}
    assert keys == ({"Bearer made-up"} if named_on == "main" else set())


UNREADABLE = {"isc.yaml": "criteria: [\n", "ISC.md": b"- [ ] ISC-1: Every link resolves \xff\x00\n"}


@pytest.mark.parametrize("path", UNREADABLE)
def test_an_unchanged_unreadable_list_is_a_warning_in_every_format_and_is_not_done(repo, path):
    start(repo, FINISHED | {CONFIG: ATTACHED, path: UNREADABLE[path]})
    assert commit(repo, {"README.md": "# Shop\n"}) == []
    for name in FORMATS:
        result = invoke(repo, "check", "--format", name)
        assert (result.exit_code, path in result.stdout) == (0, True), name
        assert code(repo, "check", "--require-done", "--format", name) == 1, name
        assert code(repo, "done", "--format", name) == 1, name
    assert rules(data(repo, "check"), "warning") == ["contract-unreadable"]


def test_a_list_that_the_branch_made_unreadable_is_an_error_in_every_format(repo):
    start(repo, {"isc.yaml": "criteria:\n  - {id: ISC-1, claim: Links resolve, verification: Follow each}\n"})
    assert commit(repo, {"isc.yaml": UNREADABLE["isc.yaml"]}) == ["contract-unreadable"]
    assert {code(repo, "check", "--format", name) for name in FORMATS} == {1}


def blank_picture():
    buffer = io.BytesIO()
    Image.new("RGB", (64, 48), "white").save(buffer, "PNG")
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("screenshot", "proven"), [(blank_picture(), 0), (picture(), 1)], ids=["blank", "real"]
)
def test_an_old_screenshot_is_counted_the_same_everywhere(repo, screenshot, proven):
    start(repo, {LIST: [feature("a", passes=True)], "evidence/a.png": screenshot, CONFIG: ATTACHED})
    for arguments in ("check", "check --staged", "check --base main", "status", "done"):
        assert data(repo, *arguments.split())["contracts"][0]["proven"] == proven, arguments
    assert code(repo, "check") == 0
    assert code(repo, "done") == code(repo, "check", "--require-done") == 1 - proven


@pytest.mark.parametrize("severity", ["warning", "off"])
def test_no_setting_softens_an_explicit_demand_that_the_work_be_done(repo, severity):
    start(repo, OPEN | {CONFIG: f'{ATTACHED}[rules]\ndone-too-early = "{severity}"\n'})
    assert code(repo, "check") == 0
    assert (code(repo, "check", "--require-done"), code(repo, "done")) == (1, 1)
    repo.write(FINISHED)
    assert (code(repo, "check", "--require-done"), code(repo, "done")) == (0, 0)


def easy_list(**fields):
    story = {"id": "US-1", "title": "Show a title", "acceptanceCriteria": ["It is shown"], "passes": True}
    return {"prd.json": {**fields, "userStories": [story]}, "evidence/US-1.txt": "=== 1 passed in 0.3s ===\n"}


@pytest.mark.parametrize(
    "fields", [{}, {"branchName": "another"}, {"branchName": "work"}], ids=["no branch", "another", "this"]
)
def test_a_new_easy_list_does_not_stand_in_for_an_unfinished_one(repo, fields):
    start(repo, OPEN | {CONFIG: ATTACHED})
    assert commit(repo, easy_list(**fields)) == []
    done = invoke(repo, "done")
    assert (done.exit_code, LIST in done.output) == (1, True)
    assert data(repo, "status")["queue"]["done"] is False
    assert code(repo, "check", "--require-done") == 1
    assert code(repo, "done", "--contract", "prd.json") == 0
    repo.write(FINISHED)
    assert code(repo, "done") == 0


def test_the_list_that_names_this_branch_is_judged_alone_unless_another_is_damaged(repo):
    start(repo, {LIST: {"branchName": "earlier", "features": [feature("a")]}, CONFIG: ATTACHED})
    assert commit(repo, easy_list(branchName="work")) == []
    done = invoke(repo, "done")
    assert (done.exit_code, "all 1/1 verified" in done.output) == (0, True)
    assert code(repo, "check", "--require-done") == 0
    repo.write({LIST: {"branchName": "earlier", "features": [feature("a", "Feature a loads")]}})
    assert code(repo, "done") == 1


@pytest.mark.parametrize("is_committed", [True, False])
def test_next_prints_a_command_that_works_for_a_list_that_the_branch_includes(repo, is_committed):
    start(repo, FINISHED | {CONFIG: ATTACHED})
    plan = {"plans/shop.json": [feature("b", verify={"run": "grep open shop.txt"})], "shop.txt": "open\n"}
    add = repo.commit if is_committed else repo.write
    add(plan | {CONFIG: f'{ATTACHED}[contracts]\ninclude = ["plans/*.json"]\n'})
    _, _, advice = invoke(repo, "next").stdout.partition("Prove it: enforcer ")
    assert code(repo, "done") == 1
    assert code(repo, *shlex.split(advice.splitlines()[0])) == 0
    assert commit(repo) == []
    assert code(repo, "done") == 0


def test_a_list_that_the_branch_excludes_is_still_the_work(repo):
    start(repo, {LIST: [feature("a", verify={"run": "echo checked"})], CONFIG: "version = 1\n"})
    assert commit(repo, {CONFIG: f'[contracts]\nexclude = ["{LIST}"]\n'}) == ["policy-loosened"]
    assert "Prove it: enforcer verify a" in invoke(repo, "next").stdout
    assert code(repo, "verify", "a") == 0


def two_tasks(first_status):
    first = {"id": "a", "description": "Search works", "status": first_status}
    second = {"id": "b", "description": "Export works", "status": "pending", "depends_on": ["a"]}
    return {LIST: [first, second | {"verify": {"run": "grep rows export.txt"}}]}


@pytest.mark.parametrize("born_on", ["main", "work"])
def test_a_dependency_that_was_born_skipped_holds_nothing_up(repo, born_on):
    start(repo, two_tasks("deferred") if born_on == "main" else {"README.md": "# Shop\n"})
    repo.commit(two_tasks("deferred"))
    assert "b (open)" in invoke(repo, "status").stdout
    repo.write({"export.txt": "3 rows\n"})
    assert code(repo, "verify", "b") == 0
    assert "dependency-unmet" not in rules(data(repo, "check"))
    # The skip itself still has to come from the base, or from a person.
    assert code(repo, "done") == (0 if born_on == "main" else 1)


def test_an_open_dependency_is_waited_for_and_skipping_it_is_refused(repo):
    start(repo, two_tasks("pending"))
    assert "b (after a)" in invoke(repo, "status").stdout
    with pytest.raises(EnforcerError, match="depends on a"):
        invoke(repo, "verify", "b")
    assert commit(repo, two_tasks("deferred")) == ["criterion-skipped"]


def running(command, comment=""):
    return {CONFIG: f'{comment}[verify]\nrun = "{command}"\n'}


def test_a_setting_can_be_restored_after_a_later_commit_to_its_file(repo):
    start(repo, OPEN | running("make test"))
    assert commit(repo, running("true")) == ["policy-loosened"]
    repo.commit(running("true", "# Our checks\n"))
    assert commit(repo, running("make test", "# Our checks\n")) == []


def test_a_third_value_is_no_restoration(repo):
    start(repo, OPEN | running("make test"))
    repo.commit(running("true"))
    repo.commit(running("true", "# Our checks\n"))
    assert commit(repo, running("make lint", "# Our checks\n")) == ["policy-loosened"]


def test_undoing_a_setting_that_a_person_approved_is_no_restoration(repo):
    start(repo, OPEN | running("make lint"))
    repo.write(running("make test"))
    approve(repo)
    assert commit(repo) == []
    repo.commit(running("make test", "# Our checks\n"))
    repo.stage(running("make lint", "# Our checks\n"))
    hook = invoke(repo, "git-hook", "pre-commit")
    assert (hook.exit_code, "policy-loosened" in hook.output) == (1, True)


def agent_hook(repo, event, **fields):
    payload = {"hook_event_name": event, "session_id": "s1", "cwd": str(repo.root), **fields}
    with contextlib.chdir(repo.root):
        result = CliRunner().invoke(cli, ["hook", "claude"], json.dumps(payload), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.mark.parametrize("path", ["loop.config", ".looprc"])
@pytest.mark.parametrize(("cycle", "errors"), [("plan, act", ["criterion-weakened"]), ("act, observe", [])])
def test_the_agent_hook_guards_the_default_cycle_as_check_does(repo, path, cycle, errors):
    loop = 'loop "cart":\n  goal: the total includes tax\n  check: make\n'
    start(repo, {"cart.loop": loop, path: "each cycle: plan, act, observe\n"})
    agent_hook(repo, "SessionStart")
    content = f"each cycle: {cycle}\n"
    write = {"tool_name": "Write", "tool_input": {"file_path": str(repo.root / path), "content": content}}
    before = agent_hook(repo, "PreToolUse", **write)
    repo.write({path: content})
    after = agent_hook(repo, "PostToolUse", tool_name="Bash", tool_input={"command": "sh change.sh"})
    assert rules(data(repo, "check")) == errors
    for reply in (before, after):
        assert "criterion-weakened" in reply if errors else reply == ""


BROKEN = {CONFIG: "[rules\n"}
RUN = "GOAL Tag the release\nEXPECT tag=v2\nSUB s1: Tag the release\nACT s1: git tag v2\nRESULT tag=v2\n"


@pytest.mark.parametrize("arguments", ["check", "gate run.trace", "status", "next", "lint"])
def test_a_broken_configuration_stops_a_command_until_the_branch_mends_it(repo, arguments):
    start(repo, OPEN | BROKEN | {"run.trace": RUN})
    with pytest.raises(EnforcerError, match=CONFIG):
        invoke(repo, *arguments.split())
    repo.commit({CONFIG: "[rules]\n"})
    assert code(repo, *arguments.split()) == 0


def test_mending_the_configuration_cannot_switch_a_gate_off(repo):
    start(repo, OPEN | BROKEN | {"run.trace": RUN.replace("RESULT tag=v2", "RESULT tag=v1")})
    repo.commit({CONFIG: '[rules]\ngate-outcome = "off"\n'})
    assert code(repo, "gate", "run.trace") == 1


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_in_the_table_loads(name):
    assert isinstance(cli.get_command(click.Context(cli), name), click.Command)


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_in_the_table_renders(name):
    assert import_module(FORMATS[name]).render(Report()).strip()


@pytest.mark.parametrize("name", DIALECTS)
def test_every_dialect_in_the_table_has_its_reader(name):
    module = import_module(f"enforcer.contracts.dialects.{DIALECTS[name].reader}")
    middle = ("nodes",) if DIALECTS[name].feature_files else ("dialect", "entries")
    assert inspect.signature(module.read).bind("path", "source", *middle, "known").args
