import io
import random
import re

import pytest
from PIL import Image

from enforcer.check.report import Report
from enforcer.core.git import Repository
from enforcer.core.git.snapshot import working_snapshot
from enforcer.evidence.levels import Proof
from enforcer.reporters import html
from tests.support.repo import PASSING_LOG, feature, picture
from tests.support.reports import contract_report, criterion, finding, hostile_report
from tests.support.tools import require_chromium

LIST = "feature_list.json"
# Each piece of text's colour and the background behind it, as the browser paints them.
PAINTS = """() => {
  const canvas = document.createElement("canvas").getContext("2d", {willReadFrequently: true});
  const rgba = (colour) => {
    canvas.clearRect(0, 0, 1, 1); canvas.fillStyle = colour; canvas.fillRect(0, 0, 1, 1);
    return [...canvas.getImageData(0, 0, 1, 1).data];
  };
  const behind = (node) => {
    const colour = rgba(getComputedStyle(node).backgroundColor);
    return colour[3] ? colour : behind(node.parentElement);
  };
  return [...document.body.querySelectorAll(":not(script, svg *)")]
    .filter((node) => [...node.childNodes].some((child) => child.nodeType === 3 && child.data.trim()))
    .map((node) => [node.textContent, rgba(getComputedStyle(node).color), behind(node)]);
}"""


@pytest.fixture(scope="module")
def browser():
    chromium = require_chromium()
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page from disk. It must load nothing else, and neither complain nor raise a dialog."""
    page, file, surprises = browser.new_page(), tmp_path / "report.html", []
    page.on("request", lambda request: request.url == file.as_uri() or surprises.append(request.url))
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda surprise: surprises.append(str(surprise)))

    def open_page(source):
        file.write_text(source, encoding="utf-8")
        page.goto(file.as_uri())
        return page

    yield open_page
    page.close()
    assert surprises == []


@pytest.fixture
def reviewed(repo):
    """A branch with one honest pass, one bare claim, and one loosened bound."""
    repo.commit({LIST: [feature(name) for name in ("login", "logout", "search", "export")]})
    repo.branch()
    repo.commit(
        {
            LIST: [
                feature("login", passes=True, notes="Seen in Firefox"),
                feature("logout", passes=True),
                feature("search", steps=["Open search", "Verify that search answers within 900 ms"]),
                feature("export"),
            ],
            "evidence/login.png": picture(),
            "evidence/login.log": "\x1b[32m" + PASSING_LOG,
        },
        "Speed up search",
    )
    return repo


def labels(page):
    return page.locator(".criterion:visible summary > code").all_text_contents()


def test_shows_progress_diffs_screenshots_and_logs(visit, reviewed):
    result = reviewed.enforcer("check", "--format", "html")
    page = visit(result.stdout)
    assert (result.returncode, page.inner_text("h1")) == (1, "2 errors")
    assert "2 of 4 passing" in page.inner_text(".progress")
    assert (page.inner_text("del"), page.inner_text("ins")) == ("200", "900")
    proven = page.locator(".topic", has_text="Seen in Firefox")
    assert proven.locator("img:visible").evaluate("image => image.naturalWidth") == 64
    assert proven.locator("pre:visible").text_content() == PASSING_LOG.strip()
    assert "Files only: it is self-reported, and nothing was run" in proven.text_content()


def test_kinds_of_proof_differ_in_word_and_colour(visit):
    proofs = {
        "replayed": Proof("sensitive", True, verified=True),
        "screenshot only": Proof("attached", True, artifacts=("a.png",)),
        "not replayed": Proof("recorded", True, artifacts=("b.png",)),
        "attested": Proof("attested", True, verified=True),
        "unproven": Proof(),
    }
    entry = contract_report(
        [criterion(n, state="pass") for n in range(1, 6)], dict(enumerate(proofs.values(), 1))
    )
    badges = visit(html.render(Report((entry,)))).locator(".criterion .state")
    assert badges.all_text_contents() == list(proofs)
    assert len(set(badges.evaluate_all("all => all.map(one => getComputedStyle(one).color)"))) == 5


def test_the_morning_page_has_each_decision_with_its_picture(visit, reviewed):
    result = reviewed.enforcer("review", "--list", "--format", "html")
    page = visit(result.stdout)
    assert (result.returncode, page.inner_text("h1")) == (0, "To decide: 1 pending edit, 2 weak passes")
    assert page.locator(".topic h3 code").all_text_contents() == ["search", "login", "logout"]
    assert "900 ms" in page.inner_text(".topic ins")
    assert page.locator(".topic img").evaluate("image => image.naturalWidth") == 64
    assert reviewed.git("status", "--short") == ""


def test_the_filter_narrows_criteria_and_findings(visit, reviewed):
    page = visit(html.render(reviewed.check()))
    page.get_by_role("searchbox").fill("SEARCH")
    assert (labels(page), page.locator(".finding:visible").count()) == (["search"], 1)
    page.get_by_role("searchbox").fill("")
    for choice, expected in {
        "Unproven": ["logout"],
        "Weak": ["login", "logout"],
        "Proven": ["login"],
        "Open": ["search", "export"],
    }.items():
        page.get_by_role("radio", name=choice, exact=True).check()
        assert labels(page) == expected
    assert page.inner_text("output") == "2 of 7 shown"


def test_the_filter_reaches_folded_findings(visit):
    page = visit(html.render(Report(findings=tuple(map(finding, range(1, 201))))))
    assert page.locator(".finding:visible").count() == 5
    page.get_by_role("searchbox").fill("f-187")
    assert "f-187" in page.inner_text(".topic:visible")


def test_an_audit_charts_the_history_and_links_each_mark_to_its_commit(visit, reviewed):
    page = visit(reviewed.enforcer("audit", "--format", "html").stdout)
    assert "1 of 2 passes have evidence" in page.inner_text("header")
    passing, total = (
        page.locator(f".chart .{line}").evaluate("n => n.getBBox().y") for line in ("passing", "total")
    )
    floor = page.locator(".chart .grid").first.evaluate("n => n.getBBox().y")
    assert floor - passing == pytest.approx((floor - total) / 2)
    page.get_by_role("searchbox").fill("nothing like this")
    page.locator(".marker circle").click()
    assert "Speed up search" in page.inner_text(".episode:target:visible")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_is_readable_in_both_schemes_and_on_a_phone(visit, reviewed, scheme):
    def luminance(colour):
        linear = [
            ((value / 255 + 0.055) / 1.055) ** 2.4 if value > 10 else value / 3294.6 for value in colour
        ]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    page = visit(html.render(reviewed.check()))
    page.emulate_media(color_scheme=scheme)
    paints = [(text, luminance(ink), luminance(paper)) for text, ink, paper in page.evaluate(PAINTS)]
    assert [text for text, ink, paper in paints if max(ink / paper, paper / ink) < 4.5] == []
    assert (paints[0][2] < 0.5) == (scheme == "dark")
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.parametrize("audit", [False, True])
def test_users_text_stays_text(visit, audit):
    source = html.render(hostile_report(audit))
    page = visit(source)
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
    assert "<img src=x onerror=alert(1)>" in page.text_content(".claim")
    assert not re.search(r"[\x1b\r\u202e]|##\[|^\s*::", source, re.MULTILINE)


def page_with(repo, files, criteria=1):
    repo.write(files)
    numbers = range(1, criteria + 1)
    proofs = dict.fromkeys(numbers, Proof("attached", True, new=True, artifacts=tuple(files)))
    entry = contract_report([criterion(number, state="pass") for number in numbers], proofs)
    return html.render(Report((entry,), snapshot=working_snapshot(Repository.discover(repo.root))))


def test_a_shared_log_is_embedded_once_with_both_ends(repo):
    source = page_with(repo, {"all.log": ("first\n" + "line\n" * 99_000 + "last").encode("utf-16")}, 50)
    assert (source.count("first\nline"), source.count("line\nlast")) == (1, 1)
    assert len(source) < 80_000


def test_large_pictures_shrink_and_a_full_page_says_what_it_left_out(repo, monkeypatch):
    large = io.BytesIO()
    Image.frombytes("L", (2000, 400), random.Random(0).randbytes(800_000)).save(large, "PNG")
    monkeypatch.setattr(html, "_PAGE_BYTES", 1000)
    source = page_with(repo, {"broken.png": b"no", "large.png": large.getvalue(), "next.png": picture()})
    assert source.count("data:image/") == 1 and len(source) < len(large.getvalue())
    assert "left out to keep this page small" in source


def test_a_link_is_never_followed(repo, tmp_path):
    (tmp_path / "private.log").write_text("not for the page")
    (repo.root / "out.log").symlink_to(tmp_path / "private.log")
    entry = contract_report([criterion(1, state="pass")], {1: Proof(artifacts=("out.log",))})
    source = html.render(Report((entry,), snapshot=working_snapshot(Repository.discover(repo.root))))
    assert "out.log" in source and "not for the page" not in source and "private.log" not in source
