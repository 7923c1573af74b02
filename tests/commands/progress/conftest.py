import pytest

from enforcer.commands.progress.queue import next_criterion
from enforcer.commands.progress.task import describe_next
from enforcer.commands.progress.verdict import survey
from enforcer.core.git import Repository


@pytest.fixture
def opened(repo):
    with Repository.discover(repo.root) as repository:
        yield repository


@pytest.fixture
def upcoming(opened):
    """The label of the next criterion, and what `enforcer next` says."""

    def ask(contract=None):
        report, entry = survey(opened, contract)
        criterion = next_criterion(report, entry)
        return criterion and criterion.label, describe_next(report, entry, criterion)

    return ask
