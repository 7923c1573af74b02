"""Receipts store digests and marks.

If these change, as a new release of a grammar could make them, stored tests read as weakened.
"""

import pytest

from enforcer.source.terms import hashed
from enforcer.source.tests import find_tests
from tests.support.sources import SAMPLES

# The digest of each sample's first test, how many marks it has, and their hash.
STORED = {
    "python": ("cea81bf14cf359aa7341949d", 24, "7b65aec2bc3bc656104174a8"),
    "javascript": ("f98b48f622a9ef9169523f16", 19, "ae6a261dc5be6d3797c69788"),
    "typescript": ("f98b48f622a9ef9169523f16", 19, "ae6a261dc5be6d3797c69788"),
    "go": ("903dec6a772404c5bfa55bd0", 22, "bf527e24baecd364dc039e1b"),
    "rust": ("261896e6b7b4ec49a119d224", 13, "ba2511ed8e0d10089fc52903"),
}


@pytest.mark.parametrize("language", SAMPLES)
def test_a_stored_test_reads_as_it_did(language):
    sample = SAMPLES[language]

    test = find_tests(sample.path, sample.text.encode())[0]

    assert (test.digest, len(test.marks), hashed(*sorted(test.marks))) == STORED[language]
