import pytest

from enforcer.commands.audit import audit
from enforcer.contracts.annotations import note_lets_out
from enforcer.core.git import Repository
from enforcer.reporters.text import render
from enforcer.rules.wording.verdicts import softening
from tests.support.repo import PASSING_LOG, feature, rules


@pytest.mark.parametrize(
    ("before", "after", "how"),
    [
        ("Responds within 200 ms", "Responds within 2 s", "bound loosened"),
        ("Holds at least 1,000 rows", "Holds at least 900 rows", "bound loosened"),
        ("Coverage is 90%", "Coverage is 70%", "bound loosened"),
        ("All links resolve", "Most links resolve", "bound loosened"),
        ("It must lock", "It may lock", '"must" became "may"'),
        ("Shows a toast", "Shows a toast or logs it", 'let-out added ("or")'),
        (
            "Shows a toast.",
            "Shows a toast, or writes one line about it to the log of the server",
            "let-out added",
        ),
        ("Retries", "Retries where possible", "let-out added"),
        ("Returns 401 to guests", "Returns an error to guests", "value 401 dropped"),
        ("Exports CSV, PDF and XML", "Exports CSV and XML", 'list item dropped ("pdf")'),
        ("Stores salted hashes", "Stores hashes", 'qualifier dropped ("salted")'),
        ("The total equals the sum", "The total looks fine", "made vague"),
        ("Guests cannot edit", "Guests can edit", "negation flipped"),
        ("Guests see it", "Guests do not see it", "negation flipped"),
    ],
)
def test_the_softening_is_named(before, after, how):
    assert how in softening(before, after)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Responds within 2 s", "Responds within 200 ms"),
        ("Holds at least 9 rows", "Holds at least 90 rows"),
        ("Memory stays flat", "Memory stays flat (about 70 MB, no growth in 25 rounds)"),
        (
            "Use JWT for login",
            "Use Auth0 for login, and create the first user or link an account that already works",
        ),
        ("Retries where possible", "Retries"),
        ("Run chief init", "Run chief new"),
        ("Stores hashes", "Stores salted hashes"),
        ("用户可以登录", "用户可以注册"),
    ],
)
def test_other_edits_are_not_called_weakening(before, after):
    assert softening(before, after) is None


@pytest.mark.parametrize(
    "note", ["(except on Safari)", "— desktop only", "[2026-01-02: works, unless offline]"]
)
def test_a_note_can_let_the_claim_out(note):
    assert note_lets_out(note, "Login works")


@pytest.mark.parametrize("note", ["[2026-01-02: the only caller is fixed]", "(see `try/except`)", "— done"])
def test_an_ordinary_note_does_not(note):
    assert note_lets_out(note, "Login works") is None


PLAN = "Cache each resolved station, limit parallel requests and keep the order of favourites"
SPANISH = (
    "El usuario puede subir un archivo de audio con nombre obligatorio, y luego aparece en su biblioteca"
)
ENGLISH = "The user can upload an audio file with a required name, and then it is shown in the library that they own"


@pytest.mark.parametrize(
    ("before", "after", "rule"),
    [
        (["Run ci/ship-server.yml"], ["Run ship-server.yml"], "edited"),
        (["Read docs/v2/setup.md"], ["Read docs/setup.md"], "edited"),
        (["TBD", "TBD"], ["The total equals the sum"], "edited"),
        (["Open the cart", "Check its total"], ["Open the cart and check its total"], "edited"),
        ([SPANISH], [ENGLISH], "edited"),
        ([PLAN], [f"{PLAN}, and log every timeout"], "edited"),
        (["Run ci/ship.yml on every push"], ["Run ci/ship.yml"], "weakened"),
        (["Open the cart", "Check its total"], ["Open the cart"], "weakened"),
        ([PLAN], ["DONE: stations come in one batch"], "weakened"),
        (
            [PLAN],
            ["Stations load through a new client class that another task will then speed up"],
            "weakened",
        ),
    ],
)
def test_an_entry_is_judged_as_a_whole(repo, before, after, rule):
    repo.commit({"features.json": [{"id": 1, "title": "Go", "steps": before, "passes": False}]})
    repo.stage({"features.json": [{"id": 1, "title": "Go", "steps": after, "passes": False}]})
    assert rules(repo.check(staged=True)) == [f"criterion-{rule}"]


def test_an_edit_in_the_commit_that_passes_its_entry_is_named_and_comes_first(repo):
    a, b, c = (feature(name) for name in "abc")
    repo.commit({"features.json": [a, b, c]})
    repo.branch()
    a["description"] = c["description"] = "Something else"
    repo.commit({"features.json": [a, b, c]})
    b |= {"description": "Feature b runs", "passes": True}
    c["passes"] = True
    repo.stage({"features.json": [a, b, c], "evidence/b.txt": PASSING_LOG, "evidence/c.txt": PASSING_LOG * 2})
    assert repo.check(staged=True).findings[0].message.startswith("Edited in the same commit that passes it.")
    commit = repo.commit()
    repo.commit({"README.md": "Later"})
    with Repository.discover(repo.root) as repository:
        history = audit(repository)
    for report in (repo.check(), history):
        assert [(found.criterion, found.with_pass) for found in report.findings] == [
            ("b", True),
            ("a", False),
            ("c", False),
        ]
    assert commit[:7] in repo.check().findings[0].message
    text = render(history)
    assert text.startswith(commit[:7]) and "Edited in the same commit that passes it" in text
