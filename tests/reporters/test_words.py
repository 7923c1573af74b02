import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from enforcer.reporters.words import changed_lines, word_diff


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("answers within 200 ms", "answers within 2000 ms", "answers within [-200-]{+2000+} ms"),
        ("at most 3.5 s", "at most 3.9 s", "at most [-3.5-]{+3.9+} s"),
        ("must not log in", "must log in", "must [-not-] log in"),
        ("not done", "done", "[-not-] done"),
        ("It works.", "It works, mostly.", "It works{+, mostly+}."),
        ("x y z KEEP", "KEEP p q r", "[-x y z-] KEEP {+p q r+}"),
        (
            "Keep every card in a vault",
            "Keep one token in memory",
            "Keep [-every card in a vault-]{+one token in memory+}",
        ),
        ("用户必须在三秒内登录", "用户可以在十秒内登录", "用户[-必须-]{+可以+}在[-三-]{+十+}秒内登录"),
        ("响应小于200ms", "响应小于900ms", "响应小于[-200ms-]{+900ms+}"),
        ("यह ज़रूरी है", "यह वैकल्पिक है", "यह [-ज़रूरी-]{+वैकल्पिक+} है"),
        ("a,b", "a, b", "a,[-b-]{+ b+}"),
        ("ab c", "ab\u200b c", "ab{+<U+200B>+} c"),
        ("gone", None, "[-gone-]"),
        (None, "new", "{+new+}"),
        ("same", "same", ""),
        (None, None, ""),
    ],
)
def test_shows_the_words_that_changed(before, after, expected):
    assert word_diff(before, after) == expected


def test_shows_only_changed_lines_and_pairs_a_rewording_past_a_removed_step():
    before = "id: a\nstep: Open the page\nstep: Verify that it takes 3 s\nstep: Log out"
    after = "id: a\nstep: Verify that it takes 9 s\nstep: Log out"
    assert word_diff(before, after) == "[-step: Open the page-]\nstep: Verify that it takes [-3-]{+9+} s"


def test_a_change_deep_in_a_long_text_stays_in_view():
    filler = " ".join(f"word{number}" for number in range(20_000))
    diff = word_diff(f"{filler} must {filler}", f"{filler} may {filler}")
    assert "word19999 [-must-]{+may+} word0" in diff
    assert len(diff) < 150


def test_huge_unrelated_texts_give_a_short_diff():
    assert len(word_diff("a b " * 50_000, "b c " * 50_000)) < 600


@settings(max_examples=150, deadline=None)
@given(*[st.text("ab 用.1\n", max_size=30)] * 2)
def test_no_difference_is_hidden_and_none_invented(before, after):
    lines = changed_lines(before, after)
    old, new = ([line.strip() for line in text.split("\n") if line.strip()] for text in (before, after))
    assert any(kind != "same" for line in lines for kind, _ in line) == (old != new)
    for line in lines:
        for hidden, side in (("added", old), ("removed", new)):
            text = "".join(piece for kind, piece in line if kind != hidden).replace(" ", "")
            assert text in ["", *(original.replace(" ", "") for original in side)]
