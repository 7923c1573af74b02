import pytest

from enforcer.commands import drafts
from enforcer.contracts.discovery import read_contract
from enforcer.core.text import normalise
from enforcer.rules.lint.request import split_request

REQUEST = "Update the README, fix the broken links, and remove Dana from the contributors. Don't touch src/."


@pytest.mark.parametrize(("path", "write"), [("ISC.md", drafts.as_markdown), ("isc.yaml", drafts.as_yaml)])
@pytest.mark.parametrize(
    "text",
    [
        REQUEST,
        'Say "hi": #1\n---\n- [x] ISC-9: add a \\ 🍇\n'
        "- never <!-- hide\x85 it\n- Show [DROPPED] | Verify: rows",
        "Run this:\n```\nmake\n```\nThen delete ~~old~~ files",
    ],
)
def test_a_draft_holds_the_request_and_every_part(path, write, text):
    parts = split_request(text)
    contract = read_contract(path, write(text, parts).encode())
    assert contract.draft
    assert contract.request == normalise(text)
    assert [(entry.state, entry.terms.negative) for entry in contract.criteria] == [
        ("open", part.forbids) for part in parts
    ]


def test_new_then_lint(repo):
    reflection = "GOAL Fix links\nREFLECT The list forgot the anchors\n"
    repo.commit({".enforcer/traces/old.trace": reflection})
    result = repo.enforcer("new", REQUEST)
    assert "isc/update-the-readme.isc.md, a draft with 4 criteria" in result.stdout
    assert "The list forgot the anchors (Fix links)" in result.stdout
    assert REQUEST in repo.read("isc/update-the-readme.isc.md")
    assert "update-the-readme-2.isc.md" in repo.enforcer("new", "-", stdin=REQUEST).stdout
    result = repo.enforcer("lint", "isc/update-the-readme.isc.md")
    assert result.returncode == 0
    assert "ISC-1 is not filled in yet" in result.stdout
    assert "Linted 4 criteria in 1 contract. No errors, 4 warnings." in result.stdout


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["Add a", "-o", "ISC.md"], "already exists"),
        (["Add a", "-o", "../ISC.md"], "outside the repository"),
        (["Add a", "-o", "plan.yaml"], "would not guard"),
        (["Add a"], "Git ignores"),
        ([" "], "empty"),
    ],
)
def test_new_refuses(repo, arguments, expected):
    repo.commit({"ISC.md": "mine", ".gitignore": "isc/\n"})
    result = repo.enforcer("new", *arguments)
    assert (result.returncode, expected in result.stderr) == (2, True)
    assert repo.git("status", "--porcelain", "--ignored") == ""


def test_mode_prints_the_mode_first(repo):
    assert repo.enforcer("mode", "Rename this variable").stdout.startswith("NATIVE\nIt needs 2 criteria")
    assert repo.enforcer("mode", *REQUEST.split()).stdout.startswith("ALGORITHM\n")


def test_new_names_what_got_no_criterion(repo):
    request = "The export is broken on Safari. Add a regression test. Also, the docs are out of date."
    printed = repo.enforcer("new", request).stdout
    assert "ISC-2: the docs are out of date" in printed
    assert 'background, with no criterion: "The export is broken on Safari".' in printed
    assert "does not read as English" in repo.enforcer("new", "Добавь тесты, обнови документацию").stdout
