import pytest

from tests.support.repo import rules


@pytest.mark.parametrize("name", ["Log in", 2])
def test_next_waits_for_a_dependency_named_by_title_or_position(repo, name):
    entries = [{"name": "Pay", "depends_on": [name], "passes": False}, {"name": "Log in", "passes": False}]
    repo.commit({"feature_list.json": entries})
    assert "Next: #2" in repo.enforcer("next").stdout
    repo.write({"feature_list.json": [entries[0] | {"passes": True}, entries[1]]})
    assert "dependency-unmet" in rules(repo.check())
