import pytest

from enforcer.artifacts import inspect
from enforcer.core.config import ServerSettings
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.runners import browser
from enforcer.runners.spec import parse_spec
from tests.support.tools import require_chromium
from tests.support.verifying import run_check

pytestmark = pytest.mark.slow

SERVER = ServerSettings("python -m http.server {port} --bind 127.0.0.1", "http://127.0.0.1:{port}")
PAGE = """<label>Name <input></label> <button onclick="save()">Save</button> <p hidden>Hidden</p> <h1></h1>
<script>
  console.log("1 failed in 0.1s");
  const save = () => confirm("Sure?") && (document.querySelector("h1").textContent = "Saved", location.hash = "done");
</script>"""
FORM = """<style>
  @media (prefers-color-scheme: dark) { body { color: rgb(1, 2, 3) } }
  @media (max-width: 500px) { nav { display: none } }
  :not(:hover) > .tip { display: none }
</style>
<nav>Wide</nav> <ul><li>a<li>b<li hidden>c</ul> <p>Help <span class="tip">A tip</span></p> <output></output>
<label for="size">Size</label>
<select id="size" onchange="localStorage.size = value"><option value="s">Small<option value="l">Large</select>
<label><input type="checkbox">Agree</label> <label><input type="checkbox" checked>News</label>
<p draggable="true" ondblclick="say('editing')">Card</p> <p onpointerdown="moves = 0">Handle</p>
<div id="done" ondragover="return false" ondrop="say('dropped')" onpointerup="moves > 2 && say('slid')">Done</div>
<input id="file" type="file" multiple hidden onchange="read([...files])"> <button onclick="file.click()">Import</button>
<button onclick="fetch('/').then(() => document.querySelector('li[hidden]').hidden = false)">More</button>
<a download="all-rows.csv" href="data:text/csv,a,b">Export</a>
<script>
  var moves = -Infinity;
  onpointermove = () => moves++;
  const say = text => document.querySelector("output").textContent = text;
  const read = async files => say((await Promise.all(files.map(file => file.text()))).join("+"));
  size.value = localStorage.size || "s";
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

    from enforcer.runners.browser_driver import Tab, find_browser, follow
    from enforcer.runners.spec import BrowserStep

    wrong = (
        {"text": "Hidden"},
        {"text": {"role": "heading", "contains": "Save"}},
        {"url": "*#done"},
        {"visible": "Hidden"},
        {"visible": {"role": "button", "name": "Sav"}},
        {"focused": {"label": "Name"}},
        {"absent": {"role": "button"}},
        {"click": "Missing"},
        {"count": {"role": "listitem", "equals": 3}},
        {"count": {"role": "listitem", "equals": 0}},
        {"checked": {"label": "Agree"}},
        {"unchecked": {"label": "News"}},
        {"unchecked": {"label": "Missing"}},
        {"value": {"label": "Size", "value": "l"}},
        {"style": {"selector": "body", "css": {"display": "block", "color": "rgb(1, 2, 3)"}}},
        {"select": {"label": "Size", "value": "Huge"}},
        {"drag": {"from": "Card", "to": "Missing"}},
        {"upload": {"text": "Card", "file": "index.html"}},
        {"download": "Card"},
    )
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_browser(playwright, None)).new_page()
        tab = Tab(page, site.root)
        page.set_content(PAGE)
        assert follow(tab, [BrowserStep.model_validate({"text": "Save"})])["passed"]
        page.set_content(PAGE + FORM)
        page.set_default_timeout(100)
        expect.set_options(timeout=100)
        try:
            verdicts = [follow(tab, [BrowserStep.model_validate(step)])["passed"] for step in wrong]
            page.set_default_timeout(10_000)
            downloads = ({"text": "Export", "file": "*.pdf"}, {"text": "Export", "contains": "c,d"})
            details = [follow(tab, [BrowserStep(download=step)])["detail"] for step in downloads]
        finally:
            expect.set_options(timeout=None)
    assert verdicts == [False] * len(wrong)
    assert details[0].endswith('is called "all-rows.csv"') and details[1].endswith('does not contain "c,d"')


def test_forms_files_and_the_screen(site):
    site.write({"index.html": FORM, "data/a b.txt": "first", "data/c.txt": "second"})
    steps = [
        {"viewport": {"width": 400}},
        {"color_scheme": "dark"},
        {"open": "/"},
        {"absent": "Wide"},
        {"style": {"selector": "body", "css": {"color": "rgb(1, 2, 3)"}}},
        {"viewport": {"width": 900, "height": 900}},
        {"visible": "Wide"},
        {"count": {"role": "listitem", "equals": 2}},
        {"select": {"label": "Size", "value": "Large"}},
        {"check": {"label": "Agree"}},
        {"check": "Agree"},
        {"checked": {"label": "Agree"}},
        {"uncheck": {"role": "checkbox", "name": "News"}},
        {"unchecked": {"label": "News"}},
        {"hover": "Help"},
        {"text": "A tip"},
        {"double_click": "Card"},
        {"text": "editing"},
        {"drag": {"from": "Card", "to": {"selector": "#done"}}},
        {"text": "dropped"},
        {"drag": {"from": "Handle", "to": {"selector": "#done"}}},
        {"text": "slid"},
        {"upload": {"selector": "#file", "file": "data/a b.txt"}},
        {"text": "first"},
        {"upload": {"role": "button", "name": "Import", "file": ["data/c.txt", "data/a b.txt"]}},
        {"text": "second+first"},
        {"download": {"text": "Export", "file": "*-r*.csv", "contains": "a,b"}},
        {"reload": True},
        {"absent": "second"},
        {"value": {"label": "Size", "value": "l"}},
        {"url": "*://*:*/"},
        # The list has two items until the server has answered.
        {"click": "More"},
        {"count": {"role": "listitem", "equals": 2}},
    ]
    outcome = run_check(site, {"browser": steps}, server=SERVER)
    assert outcome.detail.startswith(f"step {len(steps)}, count"), outcome.log
    assert 'drag from=text="Card" to=selector="#done"' in outcome.log


def test_an_upload_is_a_file_of_the_repository(repo, tmp_path):
    def upload(name):
        steps = [{"open": "/"}, {"upload": {"label": "a", "file": name}}, {"text": "a"}]
        return run_check(repo, {"browser": steps}, server=SERVER)

    outcome = upload("gone.txt")
    assert (outcome.passed, outcome.judged, outcome.detail) == (
        False,
        False,
        "there is no file gone.txt to upload",
    )
    (tmp_path / "outside.txt").write_text("a")
    (repo.root / "link.txt").symlink_to(tmp_path / "outside.txt")
    for name in ("../outside.txt", "link.txt", str(tmp_path / "outside.txt")):
        with pytest.raises(EnforcerError, match="outside the repository"):
            upload(name)


@pytest.mark.parametrize(
    ("steps", "problem"),
    [
        ([{"color_scheme": "dark"}, {"text": "a"}], "must be `open`"),
        ([{"open": "/"}, {"reload": True}, {"check": "a"}], "need an assertion"),
        ([{"reload": False}], "reload: should be True"),
        ([{"colour_scheme": "dark"}], "did you mean `color_scheme`"),
        ([{"count": {"text": "a", "equal": 1}}], "did you mean `equals`"),
        ([{"count": {"equals": 1}}], "needs exactly one of role"),
        ([{"drag": {"to": "a"}}], "drag.from"),
    ],
)
def test_a_malformed_step_names_its_fault(steps, problem):
    with pytest.raises(DocumentError) as raised:
        parse_spec({"browser": steps})
    assert problem in raised.value.problem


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
