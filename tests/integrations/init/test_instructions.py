import json

import pytest

from enforcer.core.errors import EnforcerError
from tests.support.initialising import LIST, everything_in, init, remove
from tests.support.people import at_a_terminal
from tests.support.repo import feature, rules


def instruct(repo, **options):
    done = init(repo, git_hooks=False, workflow=False, **options).done
    return [line.split()[-1] for line in done if line.endswith(".md")]


@pytest.mark.parametrize(
    ("files", "written"),
    [
        ({}, ["AGENTS.md"]),
        ({"CLAUDE.md": "# Ours"}, ["CLAUDE.md"]),
        ({"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": ""}, ["AGENTS.md"]),
        ({".gemini/.keep": "", ".cursorrules": ""}, ["AGENTS.md", "GEMINI.md"]),
    ],
)
def test_the_paragraph_goes_where_the_projects_agents_read(listed, files, written):
    listed.write(files)
    assert instruct(listed, instructions=False) == []
    assert instruct(listed) == written and instruct(listed) == []
    paragraph = " ".join(listed.read(written[0]).split())
    steps = (
        "`enforcer next`",
        "Write that test first",
        "`enforcer verify --suite`",
        "`enforcer done` succeeds",
    )
    assert sorted(steps, key=paragraph.index) == list(steps)


def test_a_web_apps_agents_are_shown_a_browser_check_that_is_valid(listed):
    instruct(listed)
    assert "browser" not in listed.read("AGENTS.md")
    listed.write({"index.html": "", "enforcer.toml": None})
    assert instruct(listed) == ["AGENTS.md"] and "[verify.server]" in listed.read("enforcer.toml")
    example = json.loads("{" + listed.read("AGENTS.md").split("```")[1] + "}")
    listed.write({LIST: [feature("a") | example, feature("b")]})
    assert rules(listed.check()) == []
    remove(listed)
    assert not (listed.root / "enforcer.toml").exists()


def test_a_link_gets_it_once(listed):
    listed.write({"CLAUDE.md": "# Ours\n"})
    (listed.root / "AGENTS.md").symlink_to("CLAUDE.md")
    instruct(listed)
    assert listed.read("AGENTS.md").count("enforcer:start") == 1 and (listed.root / "AGENTS.md").is_symlink()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_it_is_kept_up_to_date_and_leaves_no_trace(listed, encoding):
    listed.commit({"AGENTS.md": "# Zoë\r\n".encode(encoding)})
    before, file = everything_in(listed), listed.root / "AGENTS.md"
    instruct(listed)
    current = file.read_bytes()
    file.write_bytes(current.decode(encoding).replace("Never", "Seldom").encode(encoding))
    instruct(listed)
    assert file.read_bytes() == current and "\n" not in current.decode(encoding).replace("\r\n", "")
    remove(listed)
    assert everything_in(listed) == before


def test_a_lost_marker_costs_no_text(listed):
    listed.write({"AGENTS.md": "<!-- enforcer:start -->\nOurs\n"})
    with pytest.raises(EnforcerError, match="enforcer:end"):
        instruct(listed)


def test_a_person_is_offered_the_hooks_and_gets_the_paragraph(listed, tmp_path):
    listed.write({"CLAUDE.md": "# Ours\n"})
    asked = at_a_terminal(
        listed, "init", "--no-workflow", answer="y", env={"HOME": str(tmp_path)}, on_screen=True
    )
    assert asked.returncode == 0
    assert "enforcer hook claude" in listed.read(".claude/settings.json") and "enforcer next" in listed.read(
        "CLAUDE.md"
    )
