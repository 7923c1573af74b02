import pytest

from enforcer.contracts.dialects.structured.entries import priority_of


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (2, 2),
        (1.5, 1.5),
        ("10", 10),
        ("P0", 0),
        ("P1 (MVP)", 1),
        (" High", 1),
        ("must-have", 1),
        ("low", 3),
        ("whenever", None),
        (True, None),
        (float("nan"), None),
        ([1], None),
    ],
)
def test_a_priority_is_read_as_a_number(written, expected):
    assert priority_of(written) == expected
