import pytest

from enforcer.commands.ask import Question, ask
from enforcer.commands.review.decisions import OpenReview, close
from enforcer.commands.review.inbox import open_inbox, scope
from enforcer.core.git import Repository
from tests.support.people import ssh_key


class Owner:
    """The agent's `ask` and the owner's decisions, in this process."""

    def __init__(self, repo, repository, folder):
        self.repo, self.repository = repo, repository
        self.key, self.signer = ssh_key(folder)

    def start(self, files, branch=True):
        self.repo.commit(
            {"enforcer.toml": "version = 1\n", ".enforcer/allowed_signers": self.signer, **files}
        )
        if branch:
            self.repo.branch()

    def ask(self, name, reason="It cannot be done", **options):
        with Repository.discover(self.repo.root) as repository:
            return ask(repository, Question(name, reason, **options))

    def sit(self):
        self.repository.__dict__.pop("branch", None)
        return OpenReview(open_inbox(self.repository, scope(self.repository, None, None, signing_it=True)))

    def ids(self):
        return [(item.kind, item.id) for item in self.sit().inbox.items]

    def record(self, sitting):
        outcome = sitting.conclude()
        close(sitting, outcome, "", False, self.key)
        return outcome

    def decide(self, accept=(), reject=()):
        sitting = self.sit()
        for name in accept:
            sitting.accept(sitting.inbox.find(name))
        for name in reject:
            sitting.reject(sitting.inbox.find(name), "Do it as written")
        return self.record(sitting)

    def commit(self):
        """What was staged must pass the hook, and then the branch must pass as CI would check it."""
        assert self.repo.check(staged=True).ok, self.repo.check(staged=True).findings
        self.repo.git("commit", "-qm", "OpenReview")
        assert self.repo.git("status", "--short") == ""
        report = self.repo.check(strict_approval=True)
        assert report.ok, report.findings
        return report


@pytest.fixture
def owner(repo, tmp_path):
    with Repository.discover(repo.root) as repository:
        yield Owner(repo, repository, tmp_path)
