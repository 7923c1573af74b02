import json

import pytest

from enforcer.core.agents import AGENTS
from tests.support.initialising import LIST, everything_in, executable, init, remove
from tests.support.people import at_a_terminal, ssh_key
from tests.support.repo import feature, rules

FRAMEWORK = ".pre-commit-config.yaml"
THEIRS = {"matcher": "Bash", "hooks": [{"type": "command", "command": "./audit"}]}
OTHER = "repos:\n-   repo: meta  # first\n    hooks:\n    -   id: identity\n"
BUSY = {
    ".claude/settings.json": {"permissions": {"allow": ["Read"]}, "hooks": {"PreToolUse": [THEIRS]}},
    ".gemini/settings.json": '{\r\n\t// Ours\r\n\t"theme": "Zoë"\r\n}\r\n',
    ".github/CODEOWNERS": "* @team\n/.github/ @owner\n",
    ".github/workflows/test.yml": "on: push\n",
    ".gitlab-ci.yml": "test:\n  script: [make]\n",
    "CLAUDE.md": "# Ours\n",
    "go.mod": "module a\ngo 1.21\n",
}


@pytest.mark.parametrize(
    ("files", "options"),
    [
        ({}, {"pre_commit": True, "source": None}),
        ({}, {"ci": "gitlab", "gentle": True}),
        (BUSY, {"ci": "github", "hardened": True}),
        (BUSY, {"ci": "gitlab"}),
        ({FRAMEWORK: "default_stages: [pre-commit, manual]\n" + OTHER}, {}),
        ({FRAMEWORK: "default_install_hook_types: [pre-commit, commit-msg]\nrepos: []\n"}, {}),
        ({".husky/pre-commit": "npm test\n"}, {}),
    ],
)
def test_it_leaves_the_repository_as_it_was(listed, tmp_path, files, options):
    listed.commit(files)
    executable(listed, ".git/hooks/pre-push", "#!/usr/bin/env python3\n")
    executable(listed, ".git/hooks/pre-merge-commit", "#!/bin/sh\nmake\n")
    if FRAMEWORK in files:
        listed.run("pre-commit", "install")
    before = everything_in(listed)
    key, _ = ssh_key(tmp_path)
    init(listed, agents=tuple(AGENTS), instructions=True, owner="@owner", signing_key=key, **options)
    listed.commit()
    notes = remove(listed).notes
    after = everything_in(listed)
    assert {
        path: (before.get(path), after.get(path))
        for path in {*before, *after}
        if before.get(path) != after.get(path)
    } == {}
    assert len(notes) == 1 and "enforcer amend" in notes[0]
    assert set(rules(listed.check())) == {"policy-loosened"}
    assert remove(listed).done == []


def test_what_the_user_added_since_stays(listed):
    init(listed, agents=("claude",))
    settings = json.loads(listed.read(".claude/settings.json"))
    settings["hooks"]["Stop"][0]["hooks"] += THEIRS["hooks"]
    workflow = ".github/workflows/enforcer.yml"
    edits = {
        path: listed.read(path) + "# Ours\n" for path in ("enforcer.toml", workflow, ".git/hooks/pre-commit")
    }
    listed.write({**edits, ".claude/settings.json": settings, ".enforcer/evidence/a/log.txt": ""})
    notes = " ".join(remove(listed).notes)
    assert json.loads(listed.read(".claude/settings.json")) == {
        "hooks": {"Stop": [{"hooks": THEIRS["hooks"]}]}
    }
    assert listed.read(".git/hooks/pre-commit") == "#!/bin/sh\n# Ours\n"
    for path in ("enforcer.toml", workflow):
        assert listed.read(path) == edits[path] and f"{path} is not as `init` wrote it" in notes
    assert (listed.root / ".enforcer/evidence/a/log.txt").exists() and "amend" not in notes


STORED_POLICY = """\
# Enforcer's policy. Tighten it freely; loosening it takes a person's approval.
version = 1

[contracts]
# Guard the requirements of spec-kit, Kiro, OpenSpec, GSD and BMAD.
spec_tools = true

[verify]
suite = "pytest"
# `enforcer done` runs the checks again.
rerun = true

[rules]
# Every pass has evidence, so one without can only have got round the check.
evidence-inherited = "error"
"""


def test_it_knows_the_policy_that_an_earlier_release_wrote(listed):
    listed.commit({"enforcer.toml": STORED_POLICY})
    remove(listed)
    assert not (listed.root / "enforcer.toml").exists()


@pytest.mark.parametrize("approved", ["with the removal", "after it", "never"])
def test_setting_up_again_does_not_leave_done_failing(listed, approved):
    def amend():
        result = at_a_terminal(listed, "amend", "--reason", "Agreed")
        assert result.returncode == 0, result.stdout + result.stderr

    def refusals():
        return rules(json.loads(listed.enforcer("done", "--format", "json").stdout))

    init(listed)
    listed.commit()
    remove(listed)
    if approved == "after it":
        listed.commit()
    if approved != "never":
        amend()
    listed.commit()
    listed.commit({LIST: [feature("a")]})
    is_told = any("enforcer amend" in note for note in init(listed).notes)
    listed.commit()
    assert is_told == ("criterion-deleted" in refusals()) == (approved == "never")
    if is_told:
        amend()
        listed.commit()
    assert refusals() == ["done-too-early"]


def test_it_takes_no_other_option(listed):
    assert listed.enforcer("init", "--uninstall", "--agent", "claude").returncode == 2


@pytest.mark.parametrize("again", [False, True])
def test_no_edit_inside_what_init_wrote_is_lost(listed, again):
    options = {"agents": ("claude", "opencode"), "instructions": True, "suites": ("pytest -q",)}
    init(listed, **options)
    changes = {
        "enforcer.toml": ("pytest -q", "pytest -q OURS"),
        ".git/hooks/pre-commit": ("# <<<", "make OURS\n# <<<"),
        "CLAUDE.md": ("<!-- enforcer:end", "OURS\n<!-- enforcer:end"),
        ".claude/settings.json": ('"timeout"', '"statusMessage": "OURS", "timeout"'),
        ".github/workflows/enforcer.yml": ("checkout@", "checkout@OURS"),
        AGENTS["opencode"].settings[0]: ("\n", "\n// OURS\n"),
    }
    edits = {path: listed.read(path).replace(*change, 1) for path, change in changes.items()}
    listed.write(edits)
    done = (init(listed, **options) if again else remove(listed)).done
    (saved,) = (listed.root / ".git/enforcer/backups").iterdir()
    assert saved.name in done[0]
    for path, text in edits.items():
        copies = [file.read_text() for file in (listed.root / path, saved / path) if file.exists()]
        assert "OURS" in text and text in copies, path
