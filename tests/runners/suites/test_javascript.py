import pytest

from enforcer.runners.suites.results import Results
from tests.support.suites import require_runner, run, source_test, statuses
from tests.support.tools import require_chromium

pytestmark = pytest.mark.slow

CART = """
let tries = 0;
describe("cart", () => {
  test("costs (1+1)", () => {});
  test("fails", () => { throw new Error("wrong total") });
  test.skip("skipped", () => {});
  test.todo("todo");
  for (const n of [1, 2]) test(`adds ${n}`, () => {});
  OWN
});
describe("hooked", () => { BEFORE(() => { throw new Error("no database") }); test("inside", () => {}) });
"""
FLAKY = 'if (++tries < 2) throw new Error("again")'
RUNNERS = {
    "vitest": (
        "vitest --globals",
        CART.replace("BEFORE", "beforeAll").replace(
            "OWN",
            f'test.fails("xfails", () => {{ throw 1 }}); test("flaky", {{retry: 1}}, () => {{ {FLAKY} }});',
        ),
    ),
    "jest": (
        "jest",
        "jest.retryTimes(1);"
        + CART.replace("BEFORE", "beforeAll").replace(
            "OWN", f'test.failing("xfails", () => {{ throw 1 }}); test("flaky", () => {{ {FLAKY} }});'
        ),
    ),
    "node": (
        "node --test test/*.js",
        'const {describe, test, before} = require("node:test");'
        + CART.replace("BEFORE", "before").replace("OWN", 'test.todo("xfails", () => { throw 1 });'),
    ),
}
PATH = "web/test/cart.test.js"


@pytest.fixture(params=RUNNERS)
def command(request, repo, monkeypatch):
    require_runner(request.param, monkeypatch, repo)
    command, cart = RUNNERS[request.param]
    repo.write(
        {
            "web/package.json": {"scripts": {"test": command}},
            PATH: cart,
            "web/test/broken.test.js": 'require("./missing");',
            "web/test/empty.test.js": "",
        }
    )
    return command


def test_every_test_gets_its_result(repo, command):
    result = run(repo, "cd web && npm test")
    assert result.passed, result.log
    found = statuses(result.tests)
    assert found.pop("web/test/empty.test.js") != "passed"
    assert found.pop(f"{PATH}::cart::flaky", "none") == ("none" if "node" in command else "flaky")
    assert found == {
        f"{PATH}::cart::costs (1+1)": "passed",
        f"{PATH}::cart::fails": "failed",
        f"{PATH}::cart::skipped": "skipped",
        f"{PATH}::cart::todo": "skipped",
        f"{PATH}::cart::xfails": "skipped",
        f"{PATH}::cart::adds 1": "passed",
        f"{PATH}::cart::adds 2": "passed",
        f"{PATH}::hooked::inside": "failed",
        "web/test/broken.test.js": "failed",
    }
    results = Results(result.tests)
    assert [test.name[-1] for test in results.of(source_test(PATH + "::cart::${title}", 8, 8))] == [
        "adds 1",
        "adds 2",
    ]
    assert "wrong total" in results.of(source_test(f"{PATH}::cart::fails"))[0].message
    assert "Cannot find module" in results.of(source_test("web/test/broken.test.js::a"))[0].message


def test_only_the_wanted_tests_run(repo, command):
    only = [f"{PATH}::cart::costs (1+1)", PATH + "::cart::adds ${n}"]
    result = run(repo, f"cd web && {command}", only, brief=True)
    found = statuses(result.tests)
    found.pop(f"{PATH}::hooked::inside", None)  # node runs a group's hooks even so
    assert found == {f"{PATH}::cart::{title}": "passed" for title in ("costs (1+1)", "adds 1", "adds 2")}


def test_node_shows_an_exit_in_the_middle_of_a_file(repo, monkeypatch):
    require_runner("node", monkeypatch)
    tests = 'test("a", () => {}); test("b", (t, done) => { setTimeout(process.exit, 100) });'
    repo.write({"a.test.js": f'const test = require("node:test"); {tests}'})
    assert statuses(run(repo, "node --test --test-reporter=dot").tests)["a.test.js"] != "passed"


@pytest.mark.parametrize("wanted", ["a.test.js::cart", "a.test.js::cart::adds"])
def test_a_subtest_of_node_runs_with_its_parent(repo, monkeypatch, wanted):
    require_runner("node", monkeypatch)
    tests = 'test("cart", (t) => t.test("adds", () => {})); test("other", () => {});'
    repo.write({"a.test.js": f'const test = require("node:test"); {tests}'})
    assert run(repo, "node --test", [wanted]).detail == "2 passed"


SPEC = """
const {test, expect} = require("@playwright/test");
test.describe("cart", () => {
  test("shows", async ({page}) => { await page.setContent("<h1>Cart</h1>") });
  test("xfails", () => { test.fail(); expect(1).toBe(2) });
  test("flaky", ({}, info) => { expect(info.retry).toBe(1) });
  test.fixme("skipped", () => {});
});
"""


def test_playwright_keeps_screenshots_and_gets_past_a_broken_file(repo, monkeypatch):
    require_runner("playwright", monkeypatch, repo)
    use = {"screenshot": "on", "launchOptions": {"executablePath": require_chromium()}}
    projects = [{"name": "wide"}, {"name": "narrow", "grep": "GREP"}]
    config = str({"testDir": "e2e", "retries": 1, "workers": 1, "use": use, "projects": projects})
    repo.write(
        {
            "playwright.config.js": "module.exports = " + config.replace("'GREP'", "/xfails/"),
            "package.json": {},
            "e2e/cart.spec.js": SPEC,
            "e2e/broken.spec.js": 'require("./missing");',
        }
    )
    result = run(repo, "npx playwright test")
    assert result.passed and statuses(result.tests) == {
        "e2e/broken.spec.js": "failed",
        "e2e/cart.spec.js::cart::shows": "passed",
        "e2e/cart.spec.js::cart::xfails": "skipped",
        "e2e/cart.spec.js::cart::flaky": "flaky",
        "e2e/cart.spec.js::cart::skipped": "skipped",
    }, result.log
    results = Results(result.tests)
    assert len(results.named("xfails")) == 2
    assert results.named("cart › shows")[0].files["wide-screenshot-1.png"].startswith(b"\x89PNG")
    assert not (repo.root / "test-results").exists()
    narrowed = run(repo, "playwright test e2e --project wide", ["e2e/cart.spec.js::cart::skipped"])
    assert narrowed.passed and narrowed.detail == "1 skipped"


def test_vitests_reporter_lies_where_vite_leaves_it_to_node(repo, monkeypatch):
    """Newer Vites refuse to load any other file from outside the project."""
    require_runner("vitest", monkeypatch, repo)
    config = 'import fs from "fs"; fs.writeFileSync("argv.txt", process.argv.join(" ")); export default {}'
    repo.write({"vitest.config.mjs": config, "a.test.js": 'test("a", () => {})'})
    assert list(statuses(run(repo, "vitest --globals").tests).values()) == ["passed"]
    assert "/node_modules/enforcer_probe" in repo.read("argv.txt")
