import pytest

from enforcer.commands import progress as queue
from enforcer.core.git import Repository


@pytest.fixture
def opened(repo):
    with Repository.discover(repo.root) as repository:
        yield repository


@pytest.fixture
def upcoming(opened):
    """The label of the next criterion, and what `enforcer next` says."""

    def ask(contract=None):
        report, entry = queue.survey(opened, contract)
        criterion = queue.next_criterion(report, entry)
        return criterion and criterion.label, queue.describe_next(report, entry, criterion)

    return ask
