"""One way in to every runner."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from enforcer.runners import browser, file, http, run, unchanged
from enforcer.runners.model import RunResult, Site
from enforcer.runners.server import carry_out, names_the_server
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
    if spec.run:
        wants_server = spec.run.server or names_the_server(spec.run.command, site)
    else:
        wants_server = spec.runner in ("http", "browser")
    action = partial(RUNNERS[spec.runner], getattr(spec, spec.runner))
    return carry_out(action, replace(site, timeout=spec.timeout or site.settings.timeout), wants_server)
