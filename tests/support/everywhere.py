"""One change, judged at every entry point."""

from enforcer.commands.amend import record
from enforcer.commands.audit import audit
from enforcer.commands.proposals import pending_changes
from enforcer.core.git import Repository
from tests.support.repo import rules


def audited(repo):
    with Repository.discover(repo.root) as repository:
        return audit(repository)


def reports(repo, files=None, base="main"):
    """The commit hook's, and once it is committed those of `check`, `check --base` and `audit`."""
    repo.stage(files)
    hook = repo.check(staged=True)
    repo.commit()
    return hook, repo.check(), repo.check(base=base), audited(repo)


def errors(repo, files=None, base="main"):
    """The rules by which all four refuse the change. They must agree."""
    first, *others = (sorted(rules(report)) for report in reports(repo, files, base))
    assert others == [first] * 3, (first, *others)
    return first


def begin(repo, files):
    repo.commit(files)
    repo.branch()


def amend_as_a_person(repo):
    with Repository.discover(repo.root) as repository:
        record(
            repository,
            pending_changes(repository, None, signing_it=False),
            "Agreed",
            confirmed=True,
            key=None,
        )
