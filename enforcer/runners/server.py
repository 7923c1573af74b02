"""What surrounds every run: the app server, the clock, and the masking of what comes out."""

import socket
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from urllib.parse import urljoin, urlsplit

from enforcer.artifacts.results import ReportedTest
from enforcer.core import processes
from enforcer.core.config import Backend, ServerSettings
from enforcer.core.errors import EnforcerError
from enforcer.core.masking import mask, secrets_in
from enforcer.core.text import one_line
from enforcer.core.turns import taking_turns
from enforcer.runners.model import RunResult, Site, cleaned, last_lines, patience, set_apart

URL_VARIABLE = "ENFORCER_URL"
_PORT = "{port}"

Action = Callable[[Site], RunResult]


class ServerFailed(Exception):
    def __init__(self, detail: str, log: str) -> None:
        super().__init__(detail)
        self.detail = detail
        self.log = log


def absolute_url(url: str, site: Site) -> str:
    if url.lower().startswith(("http://", "https://")):
        return url
    if "://" in url.partition("?")[0] or url.lower().startswith(("data:", "about:", "file:", "javascript:")):
        raise EnforcerError(f"{url} is not an http or https URL.", "Check the app through its server.")
    if site.server_url is None:
        raise EnforcerError(
            f"The check opens {url}, but no app server is configured.",
            "A person adds [verify.server] to enforcer.toml. An agent asks for it: `enforcer ask verify.server "
            """--reason "..." --propose '{run = "COMMAND", url = "http://localhost:PORT"}'`.""",
        )
    return urljoin(site.server_url, url)


def _address(url: str) -> tuple[str, int]:
    try:
        parts = urlsplit(url)
        return parts.hostname or "localhost", parts.port or (443 if parts.scheme == "https" else 80)
    except ValueError as error:
        raise EnforcerError(
            f"[verify.server] url is not valid: {error}.", "Correct enforcer.toml."
        ) from error


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def _is_taken(url: str) -> bool:
    try:
        socket.create_connection(_address(url), timeout=1).close()
    except OSError:
        return False
    return True


def _answers(url: str, seconds: float) -> bool:
    from enforcer.core.network import HttpClient, NetworkError

    try:
        return HttpClient(seconds).send(url, follow=False).status not in (502, 503, 504)
    except NetworkError:
        return False


@contextmanager
def serving(site: Site, server: ServerSettings) -> Iterator[tuple[Site, dict[str, processes.Process]]]:
    """Each check gets a new server, so that none sees what another left in memory. Processes go by their names."""
    wanted = {"backend": server.backend, "app server": server} if server.backend else {"app server": server}
    with ExitStack() as stack:
        if any(_PORT not in each.url for each in wanted.values()):
            stack.enter_context(taking_turns(site.repository, "server"))
        running = {}
        for name, each in wanted.items():
            served, running[name] = stack.enter_context(_started(name, each, site))
        yield served, running


@contextmanager
def _started(name: str, server: Backend, site: Site) -> Iterator[tuple[Site, processes.Process]]:
    url = server.url.replace(_PORT, str(_free_port()))
    port = str(_address(url)[1])
    if _is_taken(url):
        raise EnforcerError(
            f"Something already listens at {url}, and it may be serving other code.",
            "Stop it, or write {port} for the port in [verify.server] to use a free one.",
        )
    env = {**site.env, "PORT": port, URL_VARIABLE: url.rstrip("/")}
    command = server.run.replace(_PORT, port)
    with processes.Process(command, cwd=site.root, env=env, limit=100_000) as process:
        timeout = patience(server.timeout, site.pace.server, spare=2)
        deadline = time.monotonic() + timeout
        while not _answers(url, max(0.1, min(5, deadline - time.monotonic()))):
            exit_code = process.wait(0.05)
            if exit_code or time.monotonic() > deadline:
                process.end()
                why = f"exited with {exit_code}" if exit_code else f"did not answer in {timeout:g} s"
                raise ServerFailed(f"the {name} {why}", f"$ {command}\n{process.output}")
            if exit_code == 0:
                time.sleep(0.05)  # a start script has left the server running in the background
        yield replace(site, env=env, server_url=url), process


def carry_out(action: Action, site: Site, wants_server: bool) -> RunResult:
    started = time.monotonic()
    result = _with_server(action, site) if wants_server else action(site)
    return replace(
        result,
        detail=one_line(cleaned(mask(result.detail, secrets_in(result.log))), 300),
        log=cleaned(result.log),
        seconds=time.monotonic() - started,
        tests=result.tests and tuple(map(_cleaned_test, result.tests)),
    )


def names_the_server(command: str, site: Site) -> bool:
    """Other commands get none: a test suite often starts a server of its own on the same port."""
    if site.settings.server is None:
        return False
    port = urlsplit(site.settings.server.url).netloc.partition(":")[2]
    return URL_VARIABLE in command or (port != "" and f":{port}" in command)


def _cleaned_test(test: ReportedTest) -> ReportedTest:
    return replace(test, message=one_line(cleaned(test.message), 300)) if test.message else test


def _with_server(action: Action, site: Site) -> RunResult:
    if site.settings.server is None:
        return action(site)
    started = time.monotonic()
    try:
        with serving(site, site.settings.server) as (served, running):
            seconds = time.monotonic() - started
            result = action(served)
    except ServerFailed as failure:
        return RunResult(False, failure.detail, failure.log, judged=False, started=False)
    result = replace(result, pace=result.pace._replace(server=seconds))
    if result.passed:
        return result
    logs = (
        f"The {name}'s last output:\n{set_apart(last_lines(cleaned(process.output)))}\n"
        for name, process in running.items()
        if process.output.strip()
    )
    return replace(result, log="".join(logs) + result.log)
