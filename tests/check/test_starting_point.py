import pytest

from enforcer.check.starting_point import adoption
from enforcer.core.git import Repository
from tests.support.people import at_a_terminal
from tests.support.repo import feature
from tests.support.verifying import LIST


@pytest.mark.parametrize("is_approved", [True, False])
def test_only_an_approved_removal_of_the_policy_starts_history_afresh(repo, is_approved):
    first = repo.commit({LIST: [feature("a")], "enforcer.toml": ""})
    repo.write({"enforcer.toml": None})
    if is_approved:
        repo.commit()
        assert at_a_terminal(repo, "amend", "--reason", "A pause").returncode == 0
    else:
        repo.write({".enforcer/amendments/note.json": "{}"})
    repo.commit()
    second = repo.commit({"enforcer.toml": ""})
    with Repository.discover(repo.root) as repository:
        assert adoption(repository, second) == (second if is_approved else first)
