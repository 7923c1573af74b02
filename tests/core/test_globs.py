import random

import pytest
from pathspec import GitIgnoreSpec

from enforcer.core.errors import EnforcerError
from enforcer.core.globs import lock_matcher, matcher, path_matcher
from tests.support.verifying import run_check


def test_it_matches_what_pathspec_does():
    rng, matches = random.Random(0), 0

    def name(pieces):
        return "".join(rng.choices(pieces, k=rng.randint(1, 4)))

    for _ in range(600):
        parts = [
            rng.choice(("**", name(["*", "*", "a", "b", "?", "[ab]", "."]))) for _ in range(rng.randint(1, 6))
        ]
        pattern = rng.choice(("", "/")) + "/".join(parts) + rng.choice(("", "", "/"))
        patterns = rng.choice(([pattern], ["*b", f"!{pattern}"]))
        paths = ["/".join(name("aab.") + "a" for _ in range(rng.randint(1, 7))) for _ in range(20)]
        expected = list(map(GitIgnoreSpec.from_lines(patterns).match_file, paths))
        assert list(map(matcher(patterns), paths)) == expected, patterns
        matches += sum(expected)
    assert 1000 < matches < 11_000


def test_locks_take_files_folders_and_globs_from_the_root():
    is_locked = lock_matcher(["run.sh", "data", "tests/*.py", "app/[id].ts"])
    assert all(map(is_locked, ["run.sh", "data/a/b.csv", "tests/a.py", "tests/unit/a.py", "app/[id].ts"]))
    assert not any(map(is_locked, ["bin/run.sh", "database", "tests/a.js", "old/tests/a.py"]))


def test_many_stars_do_not_try_every_split():
    """With backtracking, each of these takes years."""
    stars, folders = path_matcher(["*a" * 30 + "*b"]), matcher(["**/a/" * 30 + "**/b"])
    assert (stars("a" * 200), stars("a" * 200 + "b")) == (False, True)
    assert (folders("a/" * 100 + "c"), folders("a/" * 100 + "b")) == (False, True)


@pytest.mark.parametrize(
    ("pattern", "problem"), [("[" * 100_000, "characters long"), ("a\\", "cannot be read")], ids=len
)
def test_a_pattern_that_cannot_be_used_is_named(pattern, problem):
    with pytest.raises(EnforcerError, match=problem):
        matcher([pattern])


def test_a_file_check_keeps_to_its_timeout(repo):
    repo.write({"a.txt": "a"})
    outcome = run_check(repo, {"file": "*.txt", "timeout": 1e-6})
    assert (outcome.passed, outcome.judged, "timed out" in outcome.detail) == (False, False, True)
