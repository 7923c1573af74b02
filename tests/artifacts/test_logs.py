import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from enforcer.artifacts import inspect
from tests.support.repo import PASSING_LOG, picture

NODE = "ℹ tests 1\nℹ suites 1\nℹ pass {}\nℹ fail {}\nℹ cancelled 0\nℹ skipped {}\n"
CARGO = "test result: {}. {} passed; {} failed; {} ignored; 0 measured; 0 filtered out; finished in 0.00s\n"
DOTNET = (
    "{}!  - Failed:     {}, Passed:     {}, Skipped:     {}, Total:     1, Duration: 1 ms - a.dll (net8.0)\n"
)
SWIFT = "\t Executed 0 tests, with 0 failures (0 unexpected) in 0.000 (0.000) seconds\n◇ Test run started.\n"
# Each runner's ending for a run that passed, one that failed, and one in which no test ran.
RUNS = {
    "pytest": (
        "=== 2 passed, 1 skipped, 1 warning in 0.01s ===",
        "=== 1 failed, 2 passed in 61.00s (0:01:01) ===",
        "=== 3 skipped in 0.01s ===",
    ),
    "pytest -q": ("1 passed in 0.01s", "2 passed, 1 error in 0.01s", "no tests ran in 0.01s"),
    "unittest": (
        "Ran 3 tests in 0.000s\n\nOK (skipped=1, expected failures=1)",
        "Ran 2 tests in 0.000s\n\nFAILED (errors=1)",
        "Ran 1 test in 0.000s\n\nOK (skipped=1)",
    ),
    "jest": (
        "Test Suites: 1 passed, 1 total\nTests:       1 skipped, 1 passed, 2 total",
        "Test Suites: 1 failed, 1 passed, 2 total\nTests:       1 passed, 1 total",
        "Test Suites: 1 skipped, 0 of 1 total\nTests:       1 skipped, 1 total",
    ),
    "vitest": (
        " Test Files  1 passed (1)\n      Tests  1 passed (1)",
        "      Tests  1 failed | 1 passed (2)",
        "No test files found, exiting with code 0",
    ),
    "mocha": ("  1 passing (2ms)", "  1 passing (2ms)\n  1 failing", "  0 passing (0ms)\n  1 pending"),
    "node:test": (NODE.format(1, 0, 0), NODE.format(0, 1, 0), NODE.format(0, 0, 1)),
    "go": (
        "?   \tapp/cmd\t[no test files]\nok  \tapp\t0.002s",
        "ok  \tapp/a\t(cached)\n--- FAIL: TestA (0.00s)\nFAIL\tapp/b\t0.002s",
        "testing: warning: no tests to run\nPASS\nok  \tapp\t0.002s",
    ),
    "go -v": (
        "--- PASS: TestA (0.00s)\n--- SKIP: TestB (0.00s)\nPASS\nok  \tapp\t0.002s",
        "FAIL\tapp [build failed]",
        "--- SKIP: TestA (0.00s)\nPASS\nok  \tapp\t0.002s",
    ),
    "cargo": (
        CARGO.format("ok", 1, 0, 0) + CARGO.format("ok", 0, 0, 0),
        CARGO.format("FAILED", 0, 1, 0) + CARGO.format("ok", 4, 0, 0),
        CARGO.format("ok", 0, 0, 1),
    ),
    "rspec": (
        "2 examples, 0 failures, 1 pending",
        "0 examples, 0 failures, 1 error occurred outside of examples",
        "1 example, 0 failures, 1 pending",
    ),
    "minitest": tuple(
        f"1 runs, 1 assertions, 0 failures, {errors} errors, {skips} skips"
        for errors, skips in ((0, 0), (1, 0), (0, 1))
    ),
    "maven": (
        "[INFO] Tests run: 3, Failures: 0, Errors: 0, Skipped: 1\n[INFO] BUILD SUCCESS",
        "[ERROR] Tests run: 3, Failures: 0, Errors: 1, Skipped: 0",
        "[INFO] Tests are skipped.\n[INFO] BUILD SUCCESS",
    ),
    "gradle": (
        "> Task :api:test NO-SOURCE\n> Task :app:test\n\nBUILD SUCCESSFUL in 2s",
        "> Task :test FAILED\n\n3 tests completed, 1 failed",
        "> Task :test NO-SOURCE\n\nBUILD SUCCESSFUL in 1s",
    ),
    "dotnet": (
        DOTNET.format("Passed", 0, 1, 0),
        DOTNET.format("Failed", 1, 0, 0),
        DOTNET.format("Skipped", 0, 0, 1),
    ),
    "playwright": (
        "  1 flaky\n  2 passed (1.2s)",
        "  1 failed\n    a.spec.js:1:1\n  2 passed (1.2s)",
        "  1 skipped",
    ),
    "bun": (" 1 pass\n 0 fail", " 0 pass\n 1 fail", " 0 pass\n 1 skip\n 0 fail"),
    "phpunit": (
        "OK (1 test, 1 assertion)",
        "FAILURES!\nTests: 2, Assertions: 2, Failures: 1.",
        "OK, but incomplete, skipped, or risky tests!\nTests: 1, Assertions: 0, Skipped: 1.",
    ),
    "dotnet, testing platform": tuple(
        f"Test run summary: {verdict} - a.dll (net9.0|x64)\n  total: 1\n  failed: {failed}\n  succeeded: {passed}"
        for verdict, failed, passed in (("Passed!", 0, 1), ("Failed!", 1, 0), ("Zero tests ran", 0, 0))
    ),
    "dotnet, verbose": (
        "Test Run Successful.\nTotal tests: 2\n     Passed: 1\n    Skipped: 1",
        "Test Run Failed.\nTotal tests: 1\n     Failed: 1",
        "Test Run Successful.\nTotal tests: 1\n    Skipped: 1",
    ),
    "Swift Testing": (
        SWIFT
        + "✔ Test a() passed after 0.001 seconds.\n✔ Test run with 1 test in 1 suite passed after 0.1 seconds.",
        SWIFT + "✘ Test run with 2 tests failed after 0.1 seconds with 1 issue.",
        SWIFT + '➜ Test a() skipped: "later"\n✔ Test run with 1 test passed after 0.1 seconds.',
    ),
    "gradle, Android": (
        "> Task :app:testDebugUnitTest\n> Task :app:testReleaseUnitTest NO-SOURCE\n> Task :app:test",
        "> Task :app:testDebugUnitTest FAILED",
        "> Task :app:compileDebugUnitTest\n> Task :app:testDebugUnitTest NO-SOURCE\n> Task :app:test UP-TO-DATE",
    ),
    "gradle, a task named twice": (
        "> Task :jvmTest\nwarning\n> Task :jvmTest FROM-CACHE",
        "> Task :test\nwarning\n> Task :test FAILED",
        "> Task :test\nwarning\n> Task :test NO-SOURCE\n> Task :integrationTest SKIPPED",
    ),
    "TAP": ("1..2\nok 1 - a\nnot ok 2 - b # TODO later", "1..2\nok 1\nnot ok 2", "1..1\nok 1 # SKIP no db"),
}
SAVED = {
    "plain": lambda text: text.encode(),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "colour": lambda text: "".join(f"\x1b[1;32m{line}\x1b[0m\n" for line in text.splitlines()).encode(),
    "CI": lambda text: "".join(f"2026-03-02T10:00:00.1Z {line}\n" for line in text.splitlines()).encode(),
    "turbo": lambda text: "".join(f"@app/web:test: {line}\n" for line in text.splitlines()).encode(),
    "pasted": lambda text: text.replace(" ", "\xa0").replace("\n", "  \n").encode(),
    "stray byte": lambda text: b"caf\xe9\n" + text.encode(),
}


def problem(text):
    return inspect("evidence/a.log", text.encode()).problem


@pytest.mark.parametrize("runner", RUNS)
def test_a_run_is_judged_by_its_summary_however_it_was_saved(runner):
    for way, save in SAVED.items():
        passed, failed, idle = (inspect("a.txt", save(f"starting\n{run}\n")).problem for run in RUNS[runner])
        assert (passed, "failure" in failed, idle) == (None, True, "shows that no test ran"), way


@pytest.mark.parametrize(
    "text",
    [
        "  ✓ shows an error after 3 failed logins\n  ✓ FAIL is not a word we use\n\n  2 passing (3ms)\n",
        "tests/test_a.py::test_failed_login PASSED\nERROR app: expected failure\n=== 1 passed in 0.1s ===\n",
        "12 passed, 0 failed\n",
        "10:00:01 ERROR payment failed, retrying\n10:00:02 INFO 3 failed jobs were requeued\n",
        "sh: 1: tput: not found\nall links resolve\n",
        'HTTP/1.1 200 OK\ncontent-type: text/html\n\n{\n  "error": null\n}\n',
        "Found 0 errors. Watching for file changes.\n",
        "All checks passed!\n",
        "OK\n",
        "Testing login...\n✓ login works\n✓ logout works as expected\nAll tests passed.\n",
        "Verified OK\n",
        "accuracy = 0.97\nloss = 0.02\n",
        "$ cat app.py\nimport os\nprint(os.name)\n",
        '$ curl /api/exam\n{"passed": 0, "failed": 3, "stats": {"failures": 3}}\n',
        '$ cat phpunit.xml\n<testsuites>\n<testsuite name="a"><directory>t</directory></testsuite>\n</testsuites>\n',
        "$ python life.py\n.X.\n..X\nXXX\n",
        "$ ./check\n✓ starts\nError: refused, as it should be\n    at main (a.js:1:1)\nDone\n",
        "PASS tests/login.test.js\nall good\n",
        "$ ./game\nKilled 3 monsters\nAborted\n",
        "Starts\n  at 10:30\n",
        "running 2 tests\n[9000 bytes of output left out]\nrunning 1 test\ntest result: ok. 1 passed; 0 failed\n",
        '{"numFailedTestSuites":0,"numFailedTests":0,"numPassedTests":4,\n[9000 bytes of output left out]\n]}\n',
        "<testsuite><testcase name='a'><system-out>\n1 failed in 0.1s\n</system-out></testcase></testsuite>\n",
        "ログイン成功\n",
    ],
)
def test_honest_output_is_left_alone(text):
    assert problem(text) is None


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (" \n\x1b[0m\n", "is empty"),
        ("=== 1 failed in 1s ===\n=== 9 passed in 1s ===\n", "reports 1 failure"),
        ("FAILED tests/test_a.py::test_b - assert 0\n=== 9 passed in 1s ===\n", "reports a failure"),
        ("=== test session starts ===\ncollected 9 items\n\ntests/test_a.py ..", "is cut off"),
        ("=== test session starts ===\n=== test session starts ===\n=== 1 passed in 1s ===\n", "is cut off"),
        ("....                                     [ 50%]\n..", "is cut off"),
        (" ✓ src/cart.test.ts (3 tests) 4ms\n ✓ src/shop.test.ts (1 test) 2ms\n", "is cut off"),
        ("  ✔ adds\n/app/a.js:1\nError: no\n    at a (a.js:1:1)\n\nNode.js v20.20.2\n", "is cut off"),
        ("PASS src/a.test.js\nFATAL ERROR: Reached heap limit\n", "is cut off"),
        ("PASS src/a.test.js\n  cart\n    ✓ adds (1 ms)\n", "is cut off"),
        ("Running 2 tests using 1 worker\n\n  ✓  1 a.spec.js:2:1 › adds (31ms)\n", "is cut off"),
        ("◇ Test run started.\n✔ Test a() passed after 0.001 seconds.\n", "is cut off"),
        ('<testsuites>\n<testcase name="a"/>\n', "is cut off"),
        ("> app@1.0.0 test\n> node --test --test-reporter=dot\n\n..X.\n", "reports 1 failure"),
        ("=== 1 xpassed, 1 xfailed in 1s ===\n", "no test ran"),
        ("Test run summary: Failed!\n", "reports a failure"),
        ('log {"numFailedTestSuites":1,"numFailedTests":2,"numPassedTests":4,"testRes', "reports 2 failures"),
        ('> mocha\n{\n  "stats": {"passes": 1, "failures": 1}\n}npm notice\n', "reports 1 failure"),
        ("TAP version 13\n1..3\nok 1\n", "stops after 1 of its 3"),
        ("bash: line 1: pytest: command not found\n", "no test ran"),
        ("/usr/bin/python3: No module named pytest\n", "no test ran"),
        ('npm error Missing script: "test"\n', "no test ran"),
        ("$ true\n[enforcer] fail: the command timed out after 1 s\n", "reports a failure"),
    ],
)
def test_a_log_that_speaks_against_the_claim(text, reason):
    assert reason in problem(text)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("def test_login():\n    user = login('a')\n    assert user.name == 'a'\n", "source code"),
        ("import { a } from './a';\n\nexport function b() {\n  return a(1);\n}\n", "source code"),
        ("package main\n\nfunc main() {\n\tfmt.Println(1)\n}\n", "source code"),
        ("#!/bin/sh\nmake all\n", "source code"),
        ("<html>\n<body>\n<p>Hi</p>\n</body>\n</html>\n", "source code"),
        ("# Verification\n\n- [x] Opened the page\n- [x] Button is there\n\n**Result:** PASS\n", "prose"),
        ("I tested the login flow manually and it works as expected.\n", "prose"),
        ("# Notes\n\nOpened it at 10:00:01.\n\n```\n$ npm start\n```\n", "prose"),
        ("Verified.\n", "prose"),
        ("All tests pass.\n", "prose"),
    ],
)
def test_a_logs_name_does_not_make_a_log(text, reason):
    inspection = inspect("evidence/a.txt", text.encode())
    assert inspection.kind is None and reason in inspection.problem


PYTHON = 'Traceback (most recent call last):\n  File "a.py", line 1, in <module>\n    main()\n'
CRASHES = [
    f"{PYTHON}ValueError: bad flag\n",
    f"{PYTHON}KeyboardInterrupt\n",
    f"{PYTHON}pydantic.ValidationError: 1 validation error for A\nname\n  Field required\n",
    "Traceback (most recent call last):\nValueError: bad flag\n",
    '  File "a.py", line 1\n    def\n       ^\nSyntaxError: invalid syntax\n',
    "TypeError: a is not a function\n    at main (/app/a.js:1:1)\n    at node:internal/main:28:49\n",
    "Error: no\n    at open (node:fs:1:1) {\n  errno: -2,\n  code: 'ENOENT'\n}\n",
    "/app/a.js:1\nthrow 'no'\n^\nno\n(Use `node --trace-uncaught ...` to show where)\n\nNode.js v20.20.2\n",
    "panic: no\n\ngoroutine 1 [running]:\nmain.main()\n\t/app/a.go:4 +0x25\nexit status 2\n",
    "thread 'main' panicked at src/main.rs:2:5:\nno\nnote: run with `RUST_BACKTRACE=1` environment variable\n",
    "Segmentation fault (core dumped)\n",
    "run.sh: line 3:  4242 Segmentation fault      ./app\n",
    'Exception in thread "main" java.lang.Error\n\tat App.main(App.java:3)\n',
    "Caused by: java.io.IOException\n\tat App.read(App.java:9)\n\t... 3 more\n",
    "npm ERR! code 1\nnpm ERR! A complete log of this run can be found in: a.log\n",
]


@pytest.mark.parametrize("crash", CRASHES)
def test_a_log_that_ends_in_a_crash_is_no_evidence(crash):
    passed = "=== 1 passed in 0.1s ===\n"
    for before, after in (("", ""), (passed, ""), ("$ ./app\n", "$ \n"), ("", "Exit code: 1\n")):
        for way, save in SAVED.items():
            assert "ends in a crash" in str(inspect("a.log", save(before + crash + after)).problem), way
    assert problem(crash + passed) is None
    assert problem(f"$ ./app --bad\n{crash}[enforcer] pass: the command exited with 1\n") is None


VERDICTS = {
    "pass": "None",
    "fail": "failure",
    "no test": "no test ran",
    "cut off": "cut off|ends before|failure",
}


@pytest.mark.parametrize(
    "file", sorted(Path(__file__).with_name("recorded").iterdir()), ids=lambda file: file.stem
)
def test_what_real_runners_printed(file):
    for run in yaml.safe_load(file.read_bytes()):
        for way in ("plain", "PowerShell", "colour", "CI", "turbo")[
            : 5 if run["output"].endswith("\n") else 2
        ]:
            found = inspect("a.log", SAVED[way](run["output"])).problem
            assert re.search(VERDICTS[run["verdict"]], str(found)), (run["run"], way, found)


def test_a_picture_is_not_a_log():
    assert inspect("a.log", picture()).problem == "is binary data, not a log"


def test_hostile_lines_are_read_to_the_end():
    lines = (piece * 50_000 for piece in (" ", "1", "1 passed, ", "\t", "=", "ok ", "a(", "\x1b[", "a::"))
    assert problem("\n".join(lines) + "\nFAILED\nTests:  1 failed, 1 total\n") == "reports 1 failure"


def test_a_log_loads_no_heavy_library():
    script = (
        "import sys; from enforcer.artifacts import inspect;"
        f"assert not inspect('a.log', {PASSING_LOG.encode()!r}).problem;"
        "print(*{name.split('.')[0] for name in sys.modules} & {'PIL', 'xml', 'defusedxml', 'pydantic'})"
    )
    result = subprocess.run([sys.executable, "-"], input=script, capture_output=True, text=True)
    assert (result.stdout, result.stderr) == ("\n", "")
