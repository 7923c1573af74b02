"""Who approved an amendment or a pass in a review. An approval that cannot be read is not granted."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from urllib.parse import quote

from enforcer.core.git.history import literal
from enforcer.integrations.github.client import Client
from enforcer.integrations.github.payloads import QUEUE_BRANCH, Environment, Permission, Pull, Review, User
from enforcer.integrations.github.targets import head_at
from enforcer.integrations.hosting.ranges import CheckTarget, Remote
from enforcer.integrations.hosting.threads import HostError, Refused

_DECISIONS = ("APPROVED", "CHANGES_REQUESTED", "DISMISSED")


def standing_approvals(reviews: Iterable[Review]) -> list[tuple[User, Review]]:
    """Each person's latest decision, where it is an approval. A mere comment decides nothing."""
    latest = {
        review.user.login: (review.user, review)
        for review in reviews
        if review.user and review.state in _DECISIONS
    }
    return [pair for pair in latest.values() if pair[1].state == "APPROVED"]


class Approvals:
    """`reviewer` and `approver` are callbacks of `check`, so nothing is asked of GitHub until it is needed."""

    def __init__(
        self,
        environment: Environment,
        client: Client,
        remote: Remote,
        target: CheckTarget,
        notices: list[str],
    ) -> None:
        self._environment = environment
        self._client = client
        self._remote = remote
        self._target = target
        self._notices = notices
        self._standing: dict[int, list[tuple[User, Review]]] = {}
        self.reviewer = cache(self._reviewer)
        self._can_write = cache(self._read_can_write)
        self._approver_of = cache(self._find_approver)

    def _reviewer(self, path: str, content: bytes) -> str | None:
        login, objections = self._first(self._pulls(path), partial(self._unseen, path=path, content=content))
        self._notices.extend(objections)
        return login

    def approver(self, files: tuple[str, ...] = (), explain: bool = True) -> str | None:
        """Who approved the last commit of the pull request that brings these files."""
        event, target = self._environment.event, self._target
        commit = None
        if files and not (event.pull_request or event.merge_group):
            # One push can hold several merges, and each review speaks for its own alone.
            span = f"{target.base}..{target.tip}" if target.base else target.tip
            commit = self._remote.repository.ask(
                "rev-list", "-1", "--first-parent", span, "--", *map(literal, files)
            )
        login, objections = self._approver_of(commit or target.tip)
        if explain:
            self._notices.extend(objections)
        return login

    def _find_approver(self, commit: str) -> tuple[str | None, list[str]]:
        return self._first(self._bringing(commit), self._outdated)

    def _first(
        self, pulls: Iterable[Pull], against: Callable[[Pull, Review], str | None]
    ) -> tuple[str | None, list[str]]:
        """The login of an approval that counts, or why none does."""
        objections = []
        try:
            for pull in pulls:
                for user, review in self._approvals(pull):
                    objection = self._against_person(pull, user) or against(pull, review)
                    if not objection:
                        return user.login, []
                    objections.append(f"The approval by {user.login} does not count: {objection}.")
        except HostError as error:
            objections.append(f"The reviews could not be read ({error}), so none counts. Run the job again.")
        return None, objections

    def _pulls(self, path: str) -> Iterator[Pull]:
        """The event's pull request, then those that brought the commit which last changed the amendment."""
        event, target = self._environment.event, self._target
        if own := self._own_pull():
            yield own
        on_branch = self._environment.event_name == "push" and not self._is_on_default_branch
        commit = self._remote.repository.ask("rev-list", "-1", target.tip, "--", literal(path))
        for pull in self._pulls_with(commit or target.tip):
            if pull.merged_at or (pull.state == "open" and (on_branch or event.merge_group)):
                yield pull

    def _bringing(self, commit: str) -> Iterator[Pull]:
        """Pull requests merged into a branch do not speak for it, since anything may have followed them."""
        if own := self._own_pull():
            yield own
            return
        tip, ref = self._target.tip, self._environment.event.ref
        for pull in self._pulls_with(commit):
            if pull.merged_at and ref == f"refs/heads/{pull.base.ref}":
                if self._is_on_default_branch or commit == tip:
                    yield pull
            elif pull.state == "open" and pull.head.sha == tip:
                yield pull

    @property
    def _is_on_default_branch(self) -> bool:
        event = self._environment.event
        return event.ref == f"refs/heads/{event.repository.default_branch}"

    def _own_pull(self) -> Pull | None:
        event = self._environment.event
        if event.merge_group and (queued := QUEUE_BRANCH.search(event.merge_group.head_ref)):
            return self._client.get(Pull, f"pulls/{queued['number']}")
        return event.pull_request

    def _pulls_with(self, commit: str) -> Iterator[Pull]:
        # In a fork, the list also holds pull requests to the parent, whose numbers mean nothing here.
        pulls, here = self._client.each(Pull, f"commits/{commit}/pulls"), self._environment.repository.lower()
        return (pull for pull in pulls if (pull.base.home or "").lower() == here)

    def _approvals(self, pull: Pull) -> list[tuple[User, Review]]:
        if pull.number not in self._standing:
            reviews = self._client.each(Review, f"pulls/{pull.number}/reviews")
            self._standing[pull.number] = standing_approvals(reviews)
        return self._standing[pull.number]

    def _against_person(self, pull: Pull, user: User) -> str | None:
        if user.is_bot:
            return "that account is a bot"
        if pull.user and pull.user.login.lower() == user.login.lower():
            return "they wrote the pull request"
        return None if self._can_write(user.login) else "they have no write access"

    def _read_can_write(self, login: str) -> bool:
        try:
            found = self._client.get(Permission, f"collaborators/{quote(login, safe='')}/permission")
        except Refused as error:
            if error.status == 404:
                return False
            raise
        return found.permission in ("admin", "write")

    def _unseen(self, pull: Pull, review: Review, path: str, content: bytes) -> str | None:
        if review.commit_id is None:
            return "GitHub no longer says which commit they saw, so ask them to approve again"
        # GitHub can move a review to a later head, so the head at the time must hold the amendment too.
        for commit in dict.fromkeys((review.commit_id, self._head_then(pull, review) or review.commit_id)):
            if not self._remote.obtain([commit]):
                return f"the commit that they saw, {commit[:7]}, is gone, so ask them to approve again"
            found = self._remote.repository.find_object(f"{commit}:{path}")
            if found is None or found[1] != content:
                return f"{path} was added or changed after it, so ask them to approve again"
        return None

    def _outdated(self, pull: Pull, review: Review) -> str | None:
        head = pull.head.sha
        if review.commit_id == head and self._head_then(pull, review) in (None, head):
            return None
        return f"a pass needs an approval of the last commit, {head[:7]}, so ask them to approve again"

    def _head_then(self, pull: Pull, review: Review) -> str | None:
        if pull.head.home is None or review.submitted_at is None:
            return None
        try:
            return head_at(self._client, pull.head.home, pull.head.ref, review.submitted_at)
        except Refused:
            # The log of a private fork is closed to this token for good.
            return None
