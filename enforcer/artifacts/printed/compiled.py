"""Go, Gradle, Swift Testing and dotnet, whose results take more than one line to tell."""

from collections.abc import Iterator

from enforcer.artifacts.flaws import Tally
from enforcer.artifacts.printed.lines import line_start
from enforcer.core.patterns import regex

GO_RESULT = regex(r"--- (PASS|FAIL|SKIP): (\S++)")
_GO_OK = line_start(r"ok[ \t]++\S++[ \t]++(?:[\d.]++s|\(cached\))(?!.*\[no tests to run\])")
_GRADLE_TASK = regex(r"(?m)^(?:> Task )?((?::[\w.-]++)++)(?: (UP-TO-DATE|FROM-CACHE|NO-SOURCE|SKIPPED))?$")
_GRADLE_TEST = regex(
    r"test(?:\w*UnitTest)?|connected\w*AndroidTest"
    r"|(?:unit|int|integration|functional|acceptance|e2e|smoke|jvm|js|wasm|ios|macos|linux|native|desktop)\w*Test"
)
SWIFT_SUMMARY = line_start(
    r"(?:\S{1,2} ++)?Test run with (\d{1,18}) tests?(?: in \d++ suites?)? (passed|failed)"
)
_SWIFT_SKIP = line_start(r"\S{1,2} ++Test .{1,300} skipped(?:\.?$|: )")
# The testing platform's block of counts, and VSTest's.
_DOTNET = line_start(
    r"(?:Test (?:run )?summary: (?:Passed!|Failed!|Zero tests ran).*+|Total tests: \d++)"
    r"((?:\n{1,2}+[ \t]*+[A-Za-z]++: \d++$){0,8})"
)
_DOTNET_COUNT = regex(r"([a-z]{1,20}): (\d{1,18})")


def go(text: str) -> Iterator[Tally]:
    # Go prints "ok" even for a package in which every test was skipped or filtered out.
    if "--- SKIP: " in text or "testing: warning: no tests to run" in text:
        results = GO_RESULT.findall(text)
        # A test whose subtests were all skipped is said to pass.
        parents = {name.rpartition("/")[0] for _, name in results}
        yield Tally(passed=sum(outcome == "PASS" and name not in parents for outcome, name in results))
    elif "ok" in text and (packages := len(_GO_OK.findall(text))):
        yield Tally(passed=packages)


def gradle(text: str) -> Iterator[Tally]:
    """A success has no totals. A task that prints something is named again with its outcome, so the last line holds."""
    if "> Task" not in text and "BUILD SUCCESSFUL" not in text:
        return
    outcomes = dict(_GRADLE_TASK.findall(text))
    tasks = [task for task in outcomes if _GRADLE_TEST.fullmatch(task.rpartition(":")[2])]
    # On Android, `test` only gathers the tasks that do the work.
    gathering = {f"{task.rpartition(':')[0]}:test" for task in tasks if task.endswith("UnitTest")}
    for task in tasks:
        if task not in gathering:
            yield Tally(passed=int(outcomes[task] not in ("NO-SOURCE", "SKIPPED")))


def swift(text: str) -> Iterator[Tally]:
    """Swift Testing's total includes the tests that it skipped."""
    if "Test run with " in text and (runs := SWIFT_SUMMARY.findall(text)):
        passed = sum(int(total) for total, outcome in runs if outcome == "passed")
        failed = sum(outcome == "failed" for _, outcome in runs)
        yield Tally(max(0, passed - len(_SWIFT_SKIP.findall(text))), failed)


def dotnet(text: str) -> Iterator[Tally]:
    for block in _DOTNET.finditer(text) if "summary: " in text or "Test Run Successful." in text else ():
        counts = {name: int(number) for name, number in _DOTNET_COUNT.findall(block[1].lower())}
        passed = counts.get("succeeded", counts.get("passed", int(not counts and "Passed!" in block[0])))
        yield Tally(passed, counts.get("failed", 0))
