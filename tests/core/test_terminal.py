import pytest

from enforcer.core.git.bases import is_ci
from enforcer.core.terminal import is_unattended


@pytest.mark.parametrize(
    ("environment", "expected"),
    [
        ({}, False),
        ({"CI": "false"}, False),
        ({"CI": "0"}, False),
        ({"CI": "true"}, True),
        ({"TF_BUILD": "True"}, True),
    ],
)
def test_nobody_is_at_the_keyboard_in_ci(environment, expected):
    assert (is_ci(environment), is_unattended(environment)) == (expected, expected)
