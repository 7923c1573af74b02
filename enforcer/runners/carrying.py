"""What surrounds every run: the app server, the clock, and the masking of what comes out."""

import time
from collections.abc import Callable
from dataclasses import replace
from urllib.parse import urlsplit

from enforcer.artifacts.results.model import ReportedTest
from enforcer.core.masking import mask, secrets_in
from enforcer.core.text import one_line
from enforcer.runners.model import RunResult, Site, cleaned, last_lines, set_apart
from enforcer.runners.server import URL_VARIABLE, ServerFailed, serving

Action = Callable[[Site], RunResult]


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
    try:
        with serving(site, site.settings.server) as (served, process):
            result = action(served)
    except ServerFailed as failure:
        return RunResult(False, failure.detail, failure.log, judged=False, started=False)
    if result.passed or not process.output.strip():
        return result
    server_log = set_apart(last_lines(cleaned(process.output)))
    return replace(result, log=f"The app server's last output:\n{server_log}\n{result.log}")
