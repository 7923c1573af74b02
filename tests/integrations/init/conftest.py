import pytest

from tests.support.initialising import LIST
from tests.support.repo import feature


@pytest.fixture
def listed(repo):
    repo.commit({LIST: [feature("a"), feature("b")]})
    return repo
