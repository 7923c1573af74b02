"""The process that drives the browser.

It reads its order from standard input and logs to standard output. In its working folder it leaves
`verdict.json`, and the pictures and the trace in `kept/`. Its caller masks what it says.
"""

import json
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from playwright.sync_api import Error, Playwright, expect, sync_playwright

from enforcer.core.masking import secrets_in
from enforcer.core.text import counted, slug
from enforcer.runners.browser_page import Tab, act, observe
from enforcer.runners.model import set_apart
from enforcer.runners.steps import Step

_KEPT = Path("kept")
_CHROMIUMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_STAY_OFFLINE = ("--disable-quic", "--disable-background-networking", "--disable-component-update")


def find_browser(playwright: Playwright, setting: str | None) -> str:
    names = (
        (str(Path(setting).expanduser()),) if setting else (playwright.chromium.executable_path, *_CHROMIUMS)
    )
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    raise Error(f"{setting} is not a program." if setting else "Chromium was not found.")


def describe(step: Step) -> str:
    return f"{step.verb} {json.dumps(step.as_written[step.verb], ensure_ascii=False)}"


def log(text: str) -> None:
    sys.stdout.write(text)
    sys.stdout.flush()


def follow(tab: Tab, steps: list[Step]) -> dict[str, object]:
    for number, step in enumerate(steps, 1):
        log(f"step {number}: {describe(step)}\n")
        try:
            act(tab, step)
            observe(tab, step)
            if step.screenshot:
                tab.page.screenshot(path=_KEPT / f"{slug(step.screenshot.removesuffix('.png'))}.png")
        except (AssertionError, Error) as error:
            reason = str(error).partition("Call log:")[0].strip()
            log(set_apart(reason))
            detail = f"step {number}, {describe(step)}: {reason.partition(chr(10))[0]}"
            return {"passed": False, "detail": detail, "judged": "net::ERR_" not in reason}
    return {"passed": True, "detail": f"all {counted(len(steps), 'browser step')} held", "judged": True}


def drive(playwright: Playwright, order: dict[str, Any]) -> dict[str, object]:
    browser = playwright.chromium.launch(
        executable_path=find_browser(playwright, order["browser"]), args=_STAY_OFFLINE
    )
    context = browser.new_context(base_url=order["server"], viewport={"width": 1280, "height": 720})
    context.tracing.start(snapshots=True)
    console: list[str] = []
    sent: list[object] = []
    context.on("request", lambda request: sent.extend((request.url, request.headers)))
    page = context.new_page()
    page.on("console", lambda message: console.append(f"{message.type}: {message.text}"))
    page.on("pageerror", lambda error: console.append(f"uncaught: {error}"))
    # Without a listener, Playwright answers "Cancel" to every confirmation.
    page.on("dialog", lambda dialog: dialog.accept())
    page.set_default_timeout(order["wait"] * 1000)
    expect.set_options(timeout=order["wait"] * 1000)
    verdict = follow(Tab(page, Path(order["root"])), [Step.model_validate(step) for step in order["steps"]])
    with suppress(Error):
        page.screenshot(path=_KEPT / "end.png", timeout=20_000)
    with suppress(Error):
        context.tracing.stop(path=_KEPT / "trace.zip")
    with suppress(Error):
        sent.append(context.storage_state())
    browser.close()
    return verdict | {"console": console, "secrets": list(secrets_in(json.dumps(sent)))}


def main() -> None:
    _KEPT.mkdir()
    order = json.load(sys.stdin)
    try:
        with sync_playwright() as playwright:
            Path("verdict.json").write_text(json.dumps(drive(playwright, order)))
    except Error as error:
        raise SystemExit(error.message.splitlines()[0]) from error


if __name__ == "__main__":
    main()
