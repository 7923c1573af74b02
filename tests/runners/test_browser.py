import pytest

from enforcer.artifacts import inspect
from enforcer.core.config.settings import ServerSettings
from enforcer.core.errors import EnforcerError
from enforcer.runners import browser
from tests.support.tools import require_chromium
from tests.support.verifying import run_check

SERVER = ServerSettings("python -m http.server {port} --bind 127.0.0.1", "http://127.0.0.1:{port}")
PAGE = """<label>Name <input></label> <button onclick="save()">Save</button> <p hidden>Hidden</p> <h1></h1>
<script>
  console.log("1 failed in 0.1s");
  const save = () => confirm("Sure?") && (document.querySelector("h1").textContent = "Saved", location.hash = "done");
</script>"""


@pytest.fixture
def site(repo):
    require_chromium()
    repo.write({"index.html": PAGE})
    return repo


def test_every_step_and_what_is_kept(site):
    steps = [
        {"open": "/"},
        {"fill": {"role": "textbox", "name": "Name", "value": "a"}},
        {"focused": {"selector": "input"}},
        {"screenshot": "../filled"},
        {"click": "Save"},
        {"text": {"role": "heading", "contains": "Saved"}},
        {"url": "*#done"},
        {"absent": "Hidden"},
    ]
    outcome = run_check(site, {"browser": steps}, server=SERVER)
    assert outcome.passed, outcome.log
    kinds = sorted(inspect(name, content).kind for name, content in outcome.files.items() if "/" not in name)
    assert kinds == ["browser-trace", "log", "picture", "picture"]
    assert b"log: 1 failed" in outcome.files["console.txt"]


def test_each_assertion_can_fail(site):
    """One browser for all of them: the runner's own process would stop at the first."""
    from playwright.sync_api import expect, sync_playwright

    from enforcer.runners.browser_driver import find_browser, follow
    from enforcer.runners.steps import Step

    wrong = (
        {"text": "Hidden"},
        {"text": {"role": "heading", "contains": "Save"}},
        {"url": "*#done"},
        {"visible": "Hidden"},
        {"visible": {"role": "button", "name": "Sav"}},
        {"focused": {"label": "Name"}},
        {"absent": {"role": "button"}},
        {"click": "Missing"},
    )
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_browser(playwright, None)).new_page()
        page.set_content(PAGE)
        assert follow(page, [Step.model_validate({"text": "Save"})])["passed"]
        page.set_default_timeout(100)
        expect.set_options(timeout=100)
        try:
            verdicts = [follow(page, [Step.model_validate(step)])["passed"] for step in wrong]
        finally:
            expect.set_options(timeout=None)
    assert verdicts == [False] * len(wrong)


def test_nothing_is_absent_from_an_error_page(site):
    outcome = run_check(site, {"browser": [{"open": "/missing"}, {"absent": "Save"}]}, server=SERVER)
    assert (outcome.passed, outcome.judged) == (False, True)
    assert outcome.detail == 'step 1, open "/missing": the page answered 404'


def test_a_missing_browser_or_playwright_is_asked_for(repo, monkeypatch):
    check = {"browser": [{"open": "/"}, {"text": "a"}]}
    with pytest.raises(EnforcerError, match="no-such-browser is not a program") as raised:
        run_check(repo, check, server=SERVER, browser="no-such-browser")
    assert "install chromium" in raised.value.remedy
    monkeypatch.setattr(browser, "find_spec", lambda name: None)
    with pytest.raises(EnforcerError, match="need Playwright"):
        run_check(repo, check, server=SERVER)
