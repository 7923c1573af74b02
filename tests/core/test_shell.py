import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from enforcer.core.shell import parse


@pytest.mark.parametrize(
    ("script", "commands"),
    [
        ('a \'b c\' "d\\"e" f\\ g # h', [["a", "b c", 'd"e', "f g"]]),
        ("a && b ||\n c; d | e &", [["a"], ["b"], ["c"], ["d"], ["e"]]),
        ("a \\\n b > out 2>&1", [["a", "b"]]),
        ("cat <<'END'\nrm -r x\nEND\nb", [["cat"], ["b"]]),
        ('a "$(b c)" `d`', [["b", "c"], ["d"], ["a", "$(b c)", "`d`"]]),
        ("a x#y ''", [["a", "x#y", ""]]),
    ],
)
def test_commands(script, commands):
    assert [command.words for command in parse(script)] == commands


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from([*"'\"`\\()\n\f;|&<>#$ a", "$(", "<<a", "${"]), max_size=60))
def test_any_text_is_read_to_its_end(pieces):
    assert all(command.words or command.outputs for command in parse("".join(pieces)))


def test_deep_nesting_is_bounded():
    assert parse("$(" * 5000 + "a")
