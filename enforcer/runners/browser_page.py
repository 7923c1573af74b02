"""What each browser step does to a page. A step that does not hold raises AssertionError or Playwright's Error."""

import re
import time
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from playwright.sync_api import Error, Locator, Page, Request, Response, expect

from enforcer.artifacts.plain import text_of
from enforcer.core.globs import tidy
from enforcer.core.text import quoted
from enforcer.runners.expectations import has_text
from enforcer.runners.steps import Download, Drag, Step, Target, Upload

_LOAD_MILLISECONDS = 60_000
# A long poll never ends, so the wait for answers has to.
_SETTLE_SECONDS = 3


class Tab:
    """A page, the repository that its uploads come from, and the requests that it still waits for."""

    def __init__(self, page: Page, root: Path) -> None:
        self.page, self.root = page, root
        self._pending: set[Request] = set()
        page.on("request", lambda request: self._pending.add(request))
        page.on("requestfinished", lambda request: self._pending.discard(request))
        page.on("requestfailed", lambda request: self._pending.discard(request))

    def settle(self) -> None:
        with suppress(Error):
            self.page.wait_for_load_state("networkidle")
        # That state is reached once for each load, and says nothing of what a click has asked for since.
        deadline = time.monotonic() + _SETTLE_SECONDS
        self.page.wait_for_timeout(50)
        while self._pending and time.monotonic() < deadline:
            self.page.wait_for_timeout(50)
        self._pending.clear()


def act(tab: Tab, step: Step) -> None:
    page = tab.page
    if step.open:
        _require_loaded(page.goto(step.open, timeout=_LOAD_MILLISECONDS))
    elif step.reload:
        # What the last step began to save would be cut off.
        tab.settle()
        _require_loaded(page.reload(timeout=_LOAD_MILLISECONDS))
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


def _use(page: Page, step: Step) -> None:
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


def observe(tab: Tab, step: Step) -> None:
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
