import pytest

from enforcer.core import limits
from enforcer.core.errors import EnforcerError
from enforcer.core.git import Repository
from enforcer.core.git.repository import is_oversized


def test_reading_ahead_changes_no_answer(repo, monkeypatch):
    monkeypatch.setattr(limits, "ARTIFACT_BYTES", 200_000)
    contents = [
        b"",
        b"x" * 100_000,
        *(b"%d\n" % number * 500 for number in range(150)),
        b"y" * 300_000,
        b"last",
    ]
    repo.commit({f"{number:03}": content for number, content in enumerate(contents)})
    ids, missing = repo.git("ls-tree", "--object-only", "HEAD").split(), "1" * 40
    with Repository.discover(repo.root) as repository:
        repository.read_ahead([missing, *ids])
        *read, huge, last = map(repository.read_object, ids)
        assert (read, is_oversized(huge), last) == (contents[:-2], True, b"last")
        with pytest.raises(EnforcerError, match=missing):
            repository.read_object(missing)
