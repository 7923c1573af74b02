"""One way in to every runner: the timeout, the app server, and the masking of what comes out."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from enforcer.artifacts.plain import on_screen
from enforcer.core.text import one_line, printable
from enforcer.runners import browser, file, http, run, unchanged
from enforcer.runners.masking import mask
from enforcer.runners.model import RunResult, Site, last_lines, set_apart
from enforcer.runners.server import URL_VARIABLE, ServerFailed, serving
from enforcer.runners.spec import VerifySpec

# By the key of `verify` that each one carries out.
RUNNERS: dict[str, Callable[[Any, Site], RunResult]] = {
    "run": run.run,
    "http": http.run,
    "file": file.run,
    "unchanged": unchanged.run,
    "browser": browser.run,
}


def run_spec(spec: VerifySpec, site: Site) -> RunResult:
    """A check that fails is a RunResult. One that this machine cannot run raises EnforcerError."""
    started = time.monotonic()
    outcome = _with_server(spec, replace(site, timeout=spec.timeout or site.settings.timeout))
    return replace(
        outcome,
        detail=one_line(cleaned(outcome.detail), 300),
        log=cleaned(outcome.log),
        seconds=time.monotonic() - started,
    )


def cleaned(text: str) -> str:
    """Fit to be committed and printed."""
    return printable(mask(on_screen(text)))


def _run(spec: VerifySpec, site: Site) -> RunResult:
    return RUNNERS[spec.runner](getattr(spec, spec.runner), site)


def _wants_server(spec: VerifySpec, url: str) -> bool:
    if spec.run:
        # Other commands get none: a test suite often starts a server of its own on the same port.
        port = urlsplit(url).netloc.partition(":")[2]
        return (
            spec.run.server
            or URL_VARIABLE in spec.run.command
            or (port != "" and f":{port}" in spec.run.command)
        )
    return spec.runner in ("http", "browser")


def _with_server(spec: VerifySpec, site: Site) -> RunResult:
    server = site.settings.server
    if server is None or not _wants_server(spec, server.url):
        return _run(spec, site)
    try:
        with serving(site, server) as (served, process):
            outcome = _run(spec, served)
    except ServerFailed as failure:
        return RunResult(False, failure.detail, failure.log, judged=False)
    if outcome.passed or not process.output.strip():
        return outcome
    server_log = set_apart(last_lines(cleaned(process.output)))
    return replace(outcome, log=f"The app server's last output:\n{server_log}\n{outcome.log}")
