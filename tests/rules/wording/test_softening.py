import pytest

from enforcer.contracts.annotations import note_lets_out
from enforcer.rules.wording.softening import softening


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
