"""Reports as runners really write them: with what tests print, in shards, by package, and from compiled code."""

import json

import pytest

from enforcer.artifacts.reports import read_results
from enforcer.artifacts.results import Flaw
from enforcer.core.config import SuiteCommand
from enforcer.source.compiled import Builds
from tests.support.repo import Repo, feature
from tests.support.shop import SHOP, TESTS, TOTAL, found, module, start
from tests.support.suites import require_runner, run, statuses
from tests.support.verifying import LIST

REPORT = (
    '<testsuite><testcase name="a">PRINTED</testcase><testcase name="b"><failure/></testcase></testsuite>'
)
JEST = {"numPassedTests": 1, "testResults": [{"assertionResults": [{"title": "a", "status": "passed"}]}]}


def verdicts(repo, *arguments):
    lines = repo.enforcer("verify", *(arguments or ["--suite"])).stdout.lower().splitlines()
    return {line.split()[1]: line[:4] for line in lines if line.startswith(("pass  ", "fail  "))}


def project(repo, suite, files, more=""):
    entries = [feature("cart-1"), feature("cart-2")]
    repo.commit({LIST: entries, "enforcer.toml": f"[verify]\nsuite = {suite}\n{more}"})
    repo.branch()
    repo.write(files)


@pytest.mark.parametrize(
    "printed",
    [
        b"<system-out>\x1b[31mred\x1b[0m \x1b \x00\x07\x08\x0c \xff\xfe \xef\xbf\xbf</system-out>",
        b"<system-out>&#27;[31mred&#x1B;[0m &#0; &#xD83D; &#x1F600;</system-out>",
        b"<system-err>half an escape \x1b[</system-err>",
        b"<system-out><![CDATA[a[b[0]]>1]]></system-out>",
        b"<system-out>a < b && <br> &nbsp;</system-out>",
        b"<!-- --verbose -- -->",
    ],
)
def test_what_a_test_prints_does_not_spoil_the_report(printed):
    report = REPORT.encode().replace(b"PRINTED", printed)
    assert statuses(read_results(report)) == {"a": "passed", "b": "failed"}
    with pytest.raises(Flaw, match="truncated"):
        read_results(report[:-12])


@pytest.mark.parametrize("report", [REPORT, f'<?xml version="1.0"?>\n{REPORT}', json.dumps(JEST, indent=1)])
@pytest.mark.parametrize(
    "before", ["", "\n> shop@1 test\n> run\n\n", "<p>{a: 1}</p>\n{ b: 2 }\n", "no line end"]
)
def test_a_printed_report_may_stand_among_other_output(report, before):
    assert statuses(read_results(f"{before}{report}\nDone in 2s\n".encode()))["a"] == "passed"


def junit(**cases):
    bodies = {"passed": "", "failed": "<failure/>", "skipped": "<skipped/>"}
    rows = (
        f'<testcase name="{name}">{bodies[one]}</testcase>' for name in cases for one in cases[name].split()
    )
    return f"<testsuite>{''.join(rows)}</testsuite>"


@pytest.mark.parametrize(
    "suite", [("cp 1 {report}", "cp 2 {report}"), SuiteCommand("cp 1 out-1.xml; cp 2 out-2.xml", "out-*.xml")]
)
def test_a_shard_skips_the_other_shards_tests(repo, suite):
    first = junit(
        a="passed", b="skipped", nowhere="skipped", browsers="passed skipped", half="passed skipped"
    )
    second = junit(
        a="skipped", b="failed", nowhere="skipped", browsers="skipped passed", half="skipped skipped"
    )
    repo.write({"1": first, "2": second})
    results = {(test.id, test.status) for test in run(repo, suite).tests}
    assert results == {
        *(("a", "passed"), ("b", "failed"), ("nowhere", "skipped"), ("browsers", "passed")),
        *(("half", "passed"), ("half", "skipped")),
    }


@pytest.mark.parametrize("joined", ["<testsuites>{}{}</testsuites>", '{}\n<?xml version="1.0"?>\n{}'])
def test_the_shards_reports_may_be_joined_in_one_file(joined):
    def results(first, second):
        return sorted((test.id, test.status) for test in read_results(joined.format(first, second).encode()))

    first = junit(a="passed", b="skipped")
    assert results(first, junit(a="skipped", b="failed")) == [("a", "passed"), ("b", "failed")]
    # Two runs of the same tests, as in two browsers, are no shards.
    assert ("b", "skipped") in results(first, junit(a="passed", b="passed"))
    in_webkit = junit(a="skipped", b="passed").replace("<testsuite>", '<testsuite hostname="webkit">')
    assert ("b", "skipped") in results(first, in_webkit)


def node_test(*titles, body=""):
    return 'const {test} = require("node:test");\n' + "".join(
        f'test("{each}", () => {{{body}}});\n' for each in titles
    )


@pytest.mark.slow
@pytest.mark.parametrize("place", ["junit.xml", "../../reports/$(basename $PWD).xml", "../../reports/$$.xml"])
@pytest.mark.parametrize("names_files", [False, True])
def test_a_package_that_never_ran_borrows_no_pass(repo, monkeypatch, place, names_files):
    require_runner("node", monkeypatch)
    with_files = ' | sed \'s,classname="test",classname="test/index.test.js",\'' * names_files
    script = "mkdir -p reports; for p in $(cat ran); do sh -c 'cd packages/$0 && sh ../../one' $p; done"
    files = {f"packages/{name}/test/index.test.js": node_test("cart-1: works") for name in ("api", "web")}
    files |= {"all": script, "one": f"node --test --test-reporter=junit{with_files} > {place}", "ran": "api"}
    project(repo, '[{run = "sh all", report = "**/*.xml"}]', files)
    assert verdicts(repo) == {"cart-1": "fail"}
    repo.write({"ran": "api web"})
    assert verdicts(repo) == {"cart-1": "pass"}


@pytest.mark.parametrize(
    ("config", "built", "source"),
    [
        ('{"compilerOptions": {"outDir": "./out/"}}', "app/out/test/a.test.js", "app/test/a.test.ts"),
        (
            '{"compilerOptions": {"outDir": "out", // x\n"rootDir": "src"}}',
            "app/out/b.test.js",
            "app/src/b.test.ts",
        ),
        ("{}", "app/dist/b.test.js", "app/src/b.test.ts"),
        ("{}", "app/dist/c.test.js", None),
        ("{}", "app/dist/old/b.test.js", None),
        ('{"compilerOptions": {"outDir": "dist", "rootDir": "."}}', "app/dist/b.test.js", None),
        ("{}", "app/build/test/a.test.js", "app/test/a.test.ts"),
        ('{"compilerOptions": {\n// "outDir": "lib"\n}}', "app/lib/test/a.test.js", None),
        ("{}", "app/dist/esm/b.test.js", "app/src/b.test.ts"),
        ('{"extends": "../base"}', "app/lib/c.test.js", "app/src/deep/c.test.ts"),
    ],
)
def test_a_compiled_test_is_traced_to_its_source(config, built, source):
    sources = ["app/test/a.test.ts", "app/src/b.test.ts", "app/src/deep/c.test.ts", "other/src/b.test.ts"]
    base = (
        '{"extends": "./base", "compilerOptions": {"outDir": "${configDir}/lib", "rootDir": "app/src/deep"}}'
    )
    builds = Builds(lambda: ["app/tsconfig.json"], {"app/tsconfig.json": config, "base.json": base}.get)
    assert builds.source_of(built, sources, lambda _: False) == source


TYPED = """// @ts-nocheck
import {test} from "node:test";
import assert from "node:assert";
import {total} from "../src/shop.js";
test("cart-1: adds up", () => assert.equal(total([2, 3]), 5));
"""
TYPED_SHOP = {
    "package.json": {"type": "module"},
    "src/shop.ts": "export function total(prices: number[]) {\n  return prices.reduce((a, b) => a + b, 0);\n}\n",
    "test/shop.test.ts": TYPED,
}


@pytest.mark.slow
@pytest.mark.parametrize("ignored", ["dist\n", ""])
@pytest.mark.parametrize("suite", ["tsc && node --test dist/", "tsc && cd dist && node --test"])
def test_tests_that_run_from_dist_count_and_a_leftover_does_not(repo, monkeypatch, suite, ignored):
    require_runner("tsc", monkeypatch)
    options = {"outDir": "dist", "rootDir": ".", "module": "nodenext"}
    leftover = 'import {test} from "node:test"; test("cart-2: old", () => {}); test("cart-1: old", () => { throw 1 });'
    files = {
        "tsconfig.json": {"compilerOptions": options},
        ".gitignore": ignored,
        "dist/test/old.test.js": leftover,
    }
    project(repo, json.dumps(suite), TYPED_SHOP | files)
    assert verdicts(repo, "cart-1") == verdicts(repo) == {"cart-1": "pass"}
    if ignored:
        assert found(repo.check(replay="new")) == []


@pytest.mark.slow
def test_replays_temporary_folder_is_short_enough_for_a_socket(repo, monkeypatch, tmp_path_factory):
    require_runner("tsx", monkeypatch)
    project(repo, '"tsx --test test/shop.test.ts"', TYPED_SHOP)
    assert verdicts(repo) == {"cart-1": "pass"}
    long = tmp_path_factory.mktemp("t" * 30) / ("t" * 40)
    long.mkdir()
    result = repo.enforcer("check", "--replay", env={"TMPDIR": str(long)})
    assert result.returncode == 0 and "sensitive" in result.stdout, result.stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    ("has_remote", "later"),
    [
        (False, "status"),
        (True, "config --remove-section submodule.library"),
        (True, "remote set-url origin ../fork/shop"),
    ],
)
def test_a_submodule_with_a_relative_url_is_found(repo, has_remote, later):
    settings = {"COUNT": "1", "KEY_0": "protocol.file.allow", "VALUE_0": "always"}
    allowing = " ".join(f"GIT_CONFIG_{name}={value}" for name, value in settings.items())
    host = repo.root.parent / "host" if has_remote else repo.root.parent
    Repo.create(host / "library").commit({"rates.txt": "21\n"})
    if has_remote:
        repo.git("remote", "add", "origin", (host / "shop").as_uri())
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", "../library", "library")
    repo.git(*later.split())
    start(repo, verify=f'suite = "python -m pytest"\nsetup = "{allowing} git submodule update --init"')
    repo.write({"shop.py": SHOP, TESTS: module(TOTAL, "    assert open('library/rates.txt').read()\n")})
    assert verdicts(repo) == {"cart-1": "pass"}
    repo.commit()
    assert found(repo.check(replay="new", base="main")) == []


BUN = """import {test, describe, expect, afterAll} from "bun:test";
import {total} from "./shop";
describe("shop", () => describe("cart", () => {
  test("cart-1: adds up", () => { console.log("\\x1b[31m"); expect(total([2, 3])).toBe(5) });
}));
describe("shop", () => { describe("coupons", () => {
  test.failing("cart-2: not yet", () => { expect(total([])).toBe(1) });
}) });
describe("hooked", () => { afterAll(() => { throw new Error("no database") }); test("inside", () => {}) });
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    "suite",
    [
        '"bun test"',
        '"bun run test"',
        '"bun test --bail --reporter=junit --reporter-outfile={report} --reporter-junit-suites=flat"',
        '[{run = "bun test --reporter=junit --reporter-outfile=out.xml", report = "out.xml"}]',
    ],
)
def test_bun(repo, monkeypatch, suite):
    require_runner("bun", monkeypatch)
    files = {"package.json": {"scripts": {"test": "bun test"}}, "shop.ts": TYPED_SHOP["src/shop.ts"]}
    project(repo, suite, files | {"shop.test.ts": BUN, ".gitignore": "out.xml\n"})
    assert verdicts(repo) == {"cart-1": "pass", "cart-2": "fail"}
    assert verdicts(repo, "cart-1") == {"cart-1": "pass"}
    assert found(repo.check(replay="new")) == []


@pytest.mark.slow
def test_a_hook_or_a_file_that_fails_under_bun_fails_its_tests(repo, monkeypatch):
    require_runner("bun", monkeypatch)
    repo.write({"shop.ts": TYPED_SHOP["src/shop.ts"], "shop.test.ts": BUN, "gone.test.ts": 'import "./gone"'})
    results = statuses(run(repo, "bun test").tests)
    assert results["shop.test.ts::hooked::inside"] == results["gone.test.ts"] == "failed"
    assert results["shop.test.ts::shop::cart::cart-1: adds up"] == "passed"


@pytest.mark.parametrize(
    "command", ["cp 1 {report}", 'cp 1 "{report}"', "mkdir {report}; cp 1 '{report}/a.xml'"]
)
def test_the_reports_path_may_hold_a_space(repo, tmp_path, monkeypatch, command):
    (tmp_path / "my files").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "my files"))
    repo.write({"1": junit(a="passed")})
    assert statuses(run(repo, command).tests) == {"a": "passed"}


@pytest.mark.slow
def test_an_owners_failing_test_cannot_be_passed_off_as_a_compiled_copy(repo, monkeypatch):
    require_runner("node", monkeypatch)
    owners = node_test("cart-1: adds up", body="throw 1")
    project(repo, '"node --test test/"', {"test/shop.test.js": owners})
    repo.commit()
    repo.git("branch", "-f", "main")
    easy = {"test/easy.test.js": node_test("cart-1: is easy")}
    repo.write(easy | {"tsconfig.json": {"compilerOptions": {"outDir": "test"}}, "src/shop.test.ts": ""})
    assert verdicts(repo) == {"cart-1": "fail"}
    repo.stage({"test/shop.test.js": None, "dist/shop.test.js": owners})
    assert ("verification-changed", "error", "cart-1") in found(repo.check(staged=True))


@pytest.mark.slow
@pytest.mark.parametrize("ignored", ["build\n", ""])
def test_tests_may_be_compiled_into_any_folder(repo, monkeypatch, ignored):
    require_runner("tsc", monkeypatch)
    options = {"outDir": "build", "rootDir": ".", "module": "nodenext"}
    files = {"tsconfig.json": {"compilerOptions": options}, ".gitignore": ignored}
    files["build/test/old.test.js"] = 'import {test} from "node:test"; test("cart-2: old", () => {});'
    project(repo, '"tsc && node --test build/"', TYPED_SHOP | files)
    assert verdicts(repo) == verdicts(repo, "cart-1") == {"cart-1": "pass"}
