"""Expectations on text, which several runners share."""

from enforcer.core.text import normalise, quoted
from enforcer.runners.fields import TextExpectations
from enforcer.runners.model import Observation


def has_text(haystack: str, needle: str, ignore_case: bool) -> bool:
    """A name is still there when a line break falls in the middle of it."""
    haystack, needle = normalise(haystack), normalise(needle)
    return needle.casefold() in haystack.casefold() if ignore_case else needle in haystack


def observe_text(subject: str, text: str, expected: TextExpectations) -> list[Observation]:
    observations = []
    for needles, wanted in ((expected.contains, True), (expected.absent, False)):
        for needle in needles:
            found = has_text(text, needle, expected.ignore_case)
            verb = "contains" if found else "does not contain"
            observations.append(Observation(found == wanted, f"{subject} {verb} {quoted(needle)}"))
    return observations
