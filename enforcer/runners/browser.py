"""The `browser` runner. Playwright runs in a process of its own, so that a timeout can end it."""

import json
import sys
import time
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path

from enforcer.artifacts import inspect
from enforcer.core import limits, processes
from enforcer.core.errors import EnforcerError
from enforcer.core.globs import tidy
from enforcer.core.masking import mask
from enforcer.core.scratch import scratch_folder
from enforcer.core.text import counted, one_line
from enforcer.runners.model import (
    Pace,
    RunResult,
    Series,
    Site,
    cleaned,
    patience,
    set_apart,
    untrusted_environment,
)
from enforcer.runners.server import absolute_url
from enforcer.runners.spec import BrowserStep

_STEP_SECONDS, _LOAD_SECONDS = 10, 60


def run(steps: list[BrowserStep], site: Site) -> RunResult:
    if find_spec("playwright") is None:
        raise EnforcerError(
            "Browser checks need Playwright, which is not installed.",
            'Install Enforcer with its browser extra: `pip install ".[browser]"` in a clone of it.',
        )
    for url in filter(None, (step.open for step in steps)):
        absolute_url(url, site)  # refuses what cannot be opened, before a browser starts
    uploads = {name: _upload(name, site) for step in steps if step.upload for name in step.upload.file}
    if missing := [name for name, path in uploads.items() if not path.is_file()]:
        return RunResult(False, f"there is no file {missing[0]} to upload", judged=False)
    order = {
        "steps": [step.as_written for step in steps],
        "root": str(site.root),
        "server": site.server_url,
        "browser": site.settings.browser,
        "wait": patience(min(_STEP_SECONDS, site.timeout / 4), site.pace.step),
        "load": patience(_LOAD_SECONDS, site.pace.step, spare=3),
        "keeps_files": site.series is None,
    }
    with scratch_folder() as folder, Series() as own:
        is_finished = _carry_out(order | {"folder": str(folder)}, folder, site.series or own, site.timeout)
        output = (folder / "log.txt").read_text(encoding="utf-8", errors="replace")
        if not is_finished:
            detail = f"the browser timed out after {site.timeout:g} s"
            return RunResult(False, detail, output, judged=False, timed_out=True)
        verdict = json.loads((folder / "verdict.json").read_bytes())
        files = {file.name: file.read_bytes() for file in sorted((folder / "kept").iterdir())}
    # A check may rightly end on an empty page, and that picture must not spoil its evidence.
    files = {name: content for name, content in files.items() if not inspect(name, content).problem}
    console = f"$ browser console ({counted(len(verdict['console']), 'message')})\n"
    console += set_apart(processes.shortened("\n".join(verdict["console"])))
    detail, log, console = (mask(text, verdict["secrets"]) for text in (verdict["detail"], output, console))
    files["console.txt"] = processes.shortened(cleaned(console), limits.COMMITTED_LOG_BYTES).encode()
    return RunResult(
        verdict["passed"], detail, log, files, verdict["judged"], pace=Pace(step=verdict["slowest"])
    )


def _carry_out(order: Mapping[str, object], folder: Path, series: Series, timeout: float) -> bool:
    """False if time ran out before the driver left its verdict in the folder."""
    if series.browser is None or series.browser[0].wait(0) is not None:
        home = series.enter_context(scratch_folder())
        command = (sys.executable, "-X", "utf8", "-m", "enforcer.runners.browser_driver")
        env = untrusted_environment() | {"TMPDIR": str(home)}
        series.browser = series.enter_context(processes.Process(command, cwd=home, env=env)), home
    (driver, home), deadline = series.browser, time.monotonic() + timeout
    (folder / "log.txt").touch()
    (folder / "order.json").write_text(json.dumps(order))
    (folder / "order.json").rename(home / "order.json")
    while not (folder / "verdict.json").exists():
        if driver.wait(0.02) is not None:
            raise EnforcerError(
                f"The browser did not run: {one_line(driver.output.strip().rpartition(chr(10))[2], 300)}",
                "Install Chromium (`sudo apt-get install chromium` or `playwright install chromium`), "
                "or name its program as `browser` under [verify] in enforcer.toml.",
            )
        if time.monotonic() > deadline:
            driver.end()
            return False
    return True


def _upload(name: str, site: Site) -> Path:
    path = (site.root / tidy(name)).resolve()
    # The page could show the file, and its picture is committed.
    if Path(name).is_absolute() or not path.is_relative_to(site.root.resolve()):
        raise EnforcerError(
            f"The check uploads {name}, which leads outside the repository.", "Name a file inside it."
        )
    return path
