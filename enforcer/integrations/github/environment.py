"""What the runner tells a step, read once."""

import tempfile
from collections.abc import MutableMapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from pydantic import ValidationError

from enforcer.core.documents.encoding import decode
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.integrations.github.payloads import Event

_REQUIRED = ("GITHUB_EVENT_NAME", "GITHUB_EVENT_PATH", "GITHUB_REPOSITORY", "GITHUB_API_URL")
_ELSEWHERE = "`enforcer action` runs in GitHub Actions. Anywhere else, use `enforcer check --base REF`."


@dataclass(frozen=True)
class Environment:
    event_name: str
    event: Event
    repository: str  # OWNER/NAME
    api_url: str
    graphql_url: str | None
    server_url: str | None
    run_id: str | None
    temporary: Path
    token: str = field(repr=False)

    @property
    def web_url(self) -> str | None:
        return self.server_url and f"{self.server_url}/{self.repository}"

    @property
    def is_privileged(self) -> bool:
        """Whether a pull request's run has the default branch's checkout and secrets, so that its code must not run."""
        if self.event_name == "workflow_run":
            return bool(self.event.pull_request or self.event.merge_group)
        return self.event_name == "pull_request_target"

    @classmethod
    def take(cls, variables: MutableMapping[str, str]) -> Self:
        """Removes the token from `variables`, so that no child process inherits it."""
        tokens = [variables.pop(name, "").strip() for name in ("ENFORCER_GITHUB_TOKEN", "GITHUB_TOKEN")]
        for name in _REQUIRED:
            if not variables.get(name):
                raise EnforcerError(f"{name} is not set.", _ELSEWHERE)
        address = urlsplit(variables["GITHUB_API_URL"])
        if address.scheme not in ("http", "https") or not address.hostname:
            raise EnforcerError("GITHUB_API_URL is not a web address.", "Leave it as the runner sets it.")
        return cls(
            event_name=variables["GITHUB_EVENT_NAME"],
            event=_read_event(Path(variables["GITHUB_EVENT_PATH"])),
            repository=variables["GITHUB_REPOSITORY"],
            api_url=variables["GITHUB_API_URL"].rstrip("/"),
            graphql_url=variables.get("GITHUB_GRAPHQL_URL") or None,
            server_url=variables.get("GITHUB_SERVER_URL", "").rstrip("/") or None,
            run_id=variables.get("GITHUB_RUN_ID"),
            temporary=Path(variables.get("RUNNER_TEMP") or tempfile.gettempdir()),
            token=tokens[0] or tokens[1],
        )


def _read_event(path: Path) -> Event:
    try:
        return Event.model_validate_json(decode(path.read_bytes()).text)
    except OSError as error:
        problem = error.strerror
    except DocumentError as error:
        problem = str(error)
    except ValidationError as error:
        first = error.errors()[0]
        problem = ": ".join(filter(None, (".".join(map(str, first["loc"])), first["msg"])))
    raise EnforcerError(f"Cannot read the event in {path}: {problem}.", _ELSEWHERE)
