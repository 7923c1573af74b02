"""The ways in which a request to GitHub or GitLab fails, and how a failure is told there."""

from enforcer.core.errors import EnforcerError
from enforcer.core.masking import mask


class HostError(Exception):
    """The host did not do what was asked. The text completes a sentence and never holds the token."""


class Refused(HostError):
    """The host understood and said no, so nothing happened and asking again will not help."""

    def __init__(self, problem: str, status: int) -> None:
        super().__init__(problem)
        self.status = status


def in_public(error: Exception) -> tuple[str, str]:
    """The cause and the remedy, fit for a comment: the text of a crash could hold a secret."""
    if isinstance(error, EnforcerError):
        return mask(error.cause), error.remedy
    return f"Enforcer stopped with {type(error).__name__}.", "The job's log says why."
