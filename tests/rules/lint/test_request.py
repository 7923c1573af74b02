import pytest

from enforcer.commands.drafts import choose_mode
from enforcer.rules.lint.request import split_request

THREE = "Update the README, fix the broken links, and remove a name from the contributors list"


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (THREE, "Update the README|fix the broken links|remove a name from the contributors list"),
        ("Find and fix the leak in parser.c", "Find and fix the leak in parser.c"),
        (
            "Add tests for login, logout and signup",
            "Add tests for login|Add tests for logout|Add tests for signup",
        ),
        ("Update docs, tests, changelog", "Update docs|Update tests|Update changelog"),
        ("Export as CSV, JSON or XML", "Export as CSV, JSON or XML"),
        ("Update the README and the changelog", "Update the README|Update the changelog"),
        ("Compare the old plan and the new plan", "Compare the old plan and the new plan"),
        (
            "Add a toggle, but don't rename it or touch the CSS",
            "Add a toggle|!don't rename it|!don't touch the CSS",
        ),
        ("Never log names, emails, or tokens", "!Never log names|!Never log emails|!Never log tokens"),
        ("Don't forget to tag the release", "tag the release"),
        ("It is slow. Can you profile it without adding tools?", "profile it|!without adding tools"),
        ("If the build fails, retry it and tell Sam", "If the build fails, retry it|tell Sam"),
        ("Rename `foo, and fix` to baz; run the tests", "Rename `foo, and fix` to baz|run the tests"),
        (
            "Do the following:\r\n- The footer is blue\r\n- no new colours\r\n\r\nThanks!",
            "The footer is blue|!no new colours",
        ),
        ("1. Add search 2. Add filters 3. Ship v1.2", "Add search|Add filters|Ship v1.2"),
        ("1. Add search.\n2. Add filters.", "Add search|Add filters"),
        ("Users must sign in, and guests must not post", "Users must sign in|!guests must not post"),
        ("Frobnicate the cache and defrag the disk", "Frobnicate the cache|defrag the disk"),
        ("Обнови README. Исправь ссылки.", "Обнови README|Исправь ссылки"),
        ("please", "please"),
    ],
)
def test_parts(text, parts):
    assert ["!" * part.forbids + part.text for part in split_request(text)] == parts.split("|")


@pytest.mark.parametrize(
    "text",
    [
        "Rename this variable",
        "Fix the typo in README.md",
        "Run the tests",
        "What does this function do?",
        "Please bump the version and update the changelog",
    ],
)
def test_small_requests_are_native(text):
    assert choose_mode(text).name == "NATIVE"


@pytest.mark.parametrize(
    ("text", "why"),
    [
        (THREE, "4 criteria"),
        ("Make it better", "open-ended"),
        ("Fix the bug", "how much work"),
        ("Refactor the parser", "not plainly one small edit"),
        ("Delete the production database", "costly"),
        ("Rename x to y everywhere", "open-ended"),
        ("The header overlaps. Rename x to y.", "one more thing"),
        ("Переименуй переменную", "English"),
        ("Actualiza el README y arregla los enlaces rotos", "English"),
    ],
)
def test_anything_doubtful_is_algorithm(text, why):
    mode = choose_mode(text)
    assert mode.name == "ALGORITHM"
    assert why in mode.reasons[0]
