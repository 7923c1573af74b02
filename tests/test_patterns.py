"""Every pattern takes linear time, or its input is bounded."""

import re

import pytest

from tests.support.growth import Use, slow_input, uses

# What keeps each of these from a long text.
BOUNDED = {
    "contracts.annotations._TOKENS": "the first 20,000 characters of a claim",
    "core.shell._REDIRECT": "only matched, by `take`",
    "reporters.words._TOKEN": "lines are stripped, so no run of spaces ends one",
    "rules.lint.criteria._NUMBERED": "ids of up to 100 characters",
    "rules.lint.criteria._TWO_CLAIMS": "the first 600 characters of a claim",
    "rules.wording.criteria._CITATION": "the first 300 characters of a note",
}


def test_no_pattern_is_slow_on_runs_of_its_own_characters():
    found = uses()
    assert set(BOUNDED) <= {use.place for use in found}
    slow = {use.place: shape for use in found if use.place not in BOUNDED and (shape := slow_input(use))}
    assert slow == {}


@pytest.mark.parametrize("pattern", [r"(?m)^\S+::\S+ FAILED", r"\[.*?\]", r"\s+$"])
def test_a_slow_pattern_would_be_found(pattern):
    assert slow_input(Use("", re.compile(pattern), "findall"))
