"""The process that drives the browser."""

import json
import re
import shutil
import sys
import time
from contextlib import chdir, redirect_stdout, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from playwright.sync_api import (
    Browser,
    Error,
    Locator,
    Page,
    Playwright,
    Request,
    Response,
    expect,
    sync_playwright,
)

from enforcer.artifacts.text import text_of
from enforcer.core.globs import tidy
from enforcer.core.masking import secrets_in
from enforcer.core.text import counted, quoted, slug
from enforcer.runners.model import set_apart
from enforcer.runners.spec import BrowserStep, Download, Drag, Target, Upload, has_text
from enforcer.runners.steps import in_words

# A long poll never ends, so the wait for answers has to.
_SETTLE_SECONDS = 3

_KEPT = Path("kept")
_CHROMIUMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_STAY_OFFLINE = ("--disable-quic", "--disable-background-networking", "--disable-component-update")


# What each browser step does to a page. A step that does not hold raises AssertionError or Playwright's Error.


class Tab:
    """A page, the repository that its uploads come from, and the requests that it still waits for."""

    def __init__(self, page: Page, root: Path, wait: float = 10) -> None:
        self.page, self.root, self._wait = page, root, wait
        self.slowest_step = 0.0
        self._pending: set[Request] = set()
        page.on("request", lambda request: self._pending.add(request))
        page.on("requestfinished", lambda request: self._pending.discard(request))
        page.on("requestfailed", lambda request: self._pending.discard(request))

    def settle(self) -> None:
        with suppress(Error):
            self.page.wait_for_load_state("networkidle", timeout=self._wait * 1000)
        # That state is reached once for each load, and says nothing of what a click has asked for since.
        deadline = time.monotonic() + _SETTLE_SECONDS
        self.page.wait_for_timeout(50)
        while self._pending and time.monotonic() < deadline:
            self.page.wait_for_timeout(50)
        self._pending.clear()


def act(tab: Tab, step: BrowserStep) -> None:
    page = tab.page
    if step.open:
        _require_loaded(page.goto(step.open))
    elif step.reload:
        # What the last step began to save would be cut off.
        tab.settle()
        _require_loaded(page.reload())
    elif step.viewport:
        page.set_viewport_size({"width": step.viewport.width, "height": step.viewport.height})
    elif step.color_scheme:
        page.emulate_media(color_scheme=step.color_scheme)
    elif step.drag:
        _drag(page, step.drag)
    elif step.upload:
        _upload(page, step.upload, tab.root)
    else:
        _use(page, step)


def _use(page: Page, step: BrowserStep) -> None:
    if step.click:
        _locate(page, step.click).click()
    elif step.double_click:
        _locate(page, step.double_click).dblclick()
    elif step.hover:
        _locate(page, step.hover).hover()
    elif step.fill:
        _locate(page, step.fill).fill(step.fill.value)
    elif step.select:
        _locate(page, step.select).select_option(step.select.value)
    elif box := step.check or step.uncheck:
        _set_checked(_locate(page, box), step.check is not None)
    elif step.press:
        (_locate(page, step.press) if step.press.is_given else page.keyboard).press(step.press.key)


def observe(tab: Tab, step: BrowserStep) -> None:
    page = tab.page
    if step.text:
        expect(_locate(page, step.text)).to_contain_text([step.text.contains], use_inner_text=True)
    elif step.url:
        _require_url(page, step.url)
    elif step.visible:
        expect(_locate(page, step.visible).first).to_be_visible()
    elif step.focused:
        expect(_locate(page, step.focused)).to_be_focused()
    elif counted := step.absent or step.count:
        # Everything is absent from a page that has not been drawn yet, and a list passes through every count.
        tab.settle()
        expect(_locate(page, counted)).to_have_count(step.count.equals if step.count else 0)
    elif box := step.checked or step.unchecked:
        expect(_locate(page, box)).to_be_checked(checked=step.checked is not None)
    elif step.value:
        expect(_locate(page, step.value)).to_have_value(step.value.value)
    elif step.style:
        for name, value in step.style.css.items():
            expect(_locate(page, step.style)).to_have_css(name, value)
    elif step.download:
        _download(page, step.download)


def _find(page: Page, target: Target) -> Locator:
    role: Any = target.role
    if role:
        return page.get_by_role(role, name=target.name, exact=True)
    if target.label:
        return page.get_by_label(target.label, exact=True)
    if target.text:
        return page.get_by_text(target.text)
    return page.locator(f"css={target.selector or 'body'}")


def _locate(page: Page, target: Target) -> Locator:
    found = _find(page, target)
    return found.locator("visible=true") if target.is_given else found


def _require_url(page: Page, url: str) -> None:
    try:
        expect(page).to_have_url(_wildcards(url if url.startswith("*") else urljoin(page.url, url)))
    except AssertionError as error:
        raise AssertionError(f"the page is at {page.url}") from error


def _wildcards(text: str) -> re.Pattern[str]:
    first, *rest = map(re.escape, text.split("*"))
    # A lookahead is never tried again, so many stars cost no more than one. JavaScript has no atomic group.
    middle = "".join(f"(?=(.*?{part}))(?:\\{number})" for number, part in enumerate(rest[:-1], 1))
    last = f".*{rest[-1]}" if rest else ""
    return re.compile(f"^{first}{middle}{last}$")  # noqa: TID251 (Playwright checks the type)


def _require_loaded(response: Response | None) -> None:
    if response and response.status >= 400:
        raise AssertionError(f"the page answered {response.status}")


def _set_checked(box: Locator, checked: bool) -> None:
    """Only clicks: a box may be ticked once the server agrees, or leave a filtered list when it is."""
    if box.is_checked() != checked:
        box.click()


def _drag(page: Page, drag: Drag) -> None:
    """In several moves, since most drag libraries ignore a pointer that jumps."""
    source, target = _locate(page, drag.source), _locate(page, drag.to)
    source.hover()
    page.mouse.down()
    target.scroll_into_view_if_needed()
    if (box := target.bounding_box()) is None:
        raise AssertionError("the place to drop it is not shown")
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=10)
    page.mouse.up()


def _upload(page: Page, upload: Upload, root: Path) -> None:
    files = [root / tidy(name) for name in upload.file]
    found = _find(page, upload)
    # Styled upload controls hide their input.
    element = found.and_(page.locator("css=input[type=file]")).or_(found.locator("visible=true"))
    if element.evaluate("element => element.matches('input[type=file]')"):
        element.set_input_files(files)
        return
    with page.expect_file_chooser() as chooser:
        element.click()
    chooser.value.set_files(files)


def _download(page: Page, wanted: Download) -> None:
    with page.expect_download() as started:
        _locate(page, wanted).click()
    name = started.value.suggested_filename
    if failure := started.value.failure():
        raise AssertionError(f"the download of {quoted(name)} failed: {failure}")
    if wanted.file and not _wildcards(wanted.file).match(name):
        raise AssertionError(f"the file is called {quoted(name)}")
    text = text_of(Path(started.value.path()).read_bytes()) if wanted.contains else ""
    for needle in wanted.contains:
        if not has_text(text, needle, ignore_case=False):
            raise AssertionError(f"{quoted(name)} does not contain {quoted(needle)}")


# The process that drives the browser. It takes each `order.json` that appears in its working folder, until it is
# ended. In the order's folder it leaves `log.txt`, the pictures and the trace in `kept/`, and last `verdict.json`.
# Its caller masks what it says.


def find_browser(playwright: Playwright, setting: str | None) -> str:
    names = (
        (str(Path(setting).expanduser()),) if setting else (playwright.chromium.executable_path, *_CHROMIUMS)
    )
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    raise Error(f"{setting} is not a program." if setting else "Chromium was not found.")


def log(text: str) -> None:
    sys.stdout.write(text)
    sys.stdout.flush()


def follow(tab: Tab, steps: list[BrowserStep]) -> dict[str, object]:
    for number, step in enumerate(steps, 1):
        log(f"step {number}: {in_words(step.as_written)}\n")
        started = time.monotonic()
        try:
            act(tab, step)
            observe(tab, step)
            if step.screenshot:
                tab.page.screenshot(path=_KEPT / f"{slug(step.screenshot.removesuffix('.png'))}.png")
        except (AssertionError, Error) as error:
            reason = str(error).partition("Call log:")[0].strip()
            log(set_apart(reason))
            detail = f"step {number}, {in_words(step.as_written)}: {reason.partition(chr(10))[0]}"
            return {"passed": False, "detail": detail, "judged": "net::ERR_" not in reason}
        tab.slowest_step = max(tab.slowest_step, time.monotonic() - started)
    return {"passed": True, "detail": f"all {counted(len(steps), 'browser step')} held", "judged": True}


def drive(browser: Browser, order: dict[str, Any]) -> dict[str, object]:
    """Each order gets a new context, which shares no cookie, storage or cache with another."""
    context = browser.new_context(base_url=order["server"], viewport={"width": 1280, "height": 720})
    if order["keeps_files"]:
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
    page.set_default_navigation_timeout(order["load"] * 1000)
    tab = Tab(page, Path(order["root"]), order["wait"])
    verdict = follow(tab, [BrowserStep.model_validate(step) for step in order["steps"]])
    if order["keeps_files"]:
        with suppress(Error):
            page.screenshot(path=_KEPT / "end.png", timeout=20_000)
        with suppress(Error):
            context.tracing.stop(path=(_KEPT / "trace.zip").absolute())
    with suppress(Error):
        sent.append(context.storage_state())
    context.close()
    return verdict | {
        "slowest": tab.slowest_step,
        "console": console,
        "secrets": list(secrets_in(json.dumps(sent))),
    }


def next_order() -> dict[str, Any]:
    file = Path("order.json")
    while not file.exists():
        time.sleep(0.02)
    order: dict[str, Any] = json.loads(file.read_bytes())
    file.unlink()
    return order


def main() -> None:
    order = next_order()
    try:
        with sync_playwright() as playwright:
            program = find_browser(playwright, order["browser"])
            browser = playwright.chromium.launch(executable_path=program, args=_STAY_OFFLINE)
            while True:
                folder = Path(order["folder"])
                with chdir(folder), Path("log.txt").open("w") as file, redirect_stdout(file):
                    _KEPT.mkdir()
                    Path("verdict").write_text(json.dumps(drive(browser, order)))
                (folder / "verdict").rename(folder / "verdict.json")
                order = next_order()
    except Error as error:
        raise SystemExit(error.message.splitlines()[0]) from error


if __name__ == "__main__":
    main()
