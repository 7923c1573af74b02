"""Runs that began and never ended: the process crashed, was killed or called exit, or the log was cut."""

from enforcer.artifacts.printed.compiled import GO_RESULT, SWIFT_SUMMARY
from enforcer.artifacts.printed.lines import GAP, line_start
from enforcer.artifacts.printed.node import PLAN, marks_alone
from enforcer.artifacts.printed.python import PROGRESS, PYTEST_END
from enforcer.core.patterns import regex

_VITEST_END = line_start(r"Tests  ++(?:\d|no tests)|No test files found|BENCH ++Summary")
# Each row is (a word to look for first, a line, the line that ends its run). These come once in a run:
_OPENINGS = (
    ("test session starts", line_start(r"=++ test session starts ="), PYTEST_END),
    (
        "RUN ",
        line_start(r"RUN ++v\d++\.\d"),
        _VITEST_END,
    ),
    ("running ", line_start(r"running \d++ tests?$"), regex(r"test result: \w")),
    ("TAP version", regex(r"(?m)^TAP version \d"), PLAN),
    ("Test run started", line_start(r"\S{1,2} ++Test run started\."), SWIFT_SUMMARY),
    ('["start"', line_start(r'\["start",\{"total":'), line_start(r'\["end",\{')),
)
# And these any number of times:
_STEPS = (
    ("::", line_start(r"(?=\S*\.py::)\S++ (?:PASSED|SKIPPED|XFAIL|XPASS)\b"), PYTEST_END),
    (") ... ", line_start(r"test\w*+ \([\w.]++\) \.\.\."), regex(r"(?m)^Ran \d++ tests? in ")),
    ("✓", line_start(r"✓ (?:\|?[\w@/-]++\|? ++)?\S+\.[cm]?[jt]sx? ++(?:\(\d++ tests?\b|> )"), _VITEST_END),
    (
        "PASS ",
        line_start(r"PASS ++\S+\.[cm]?[jt]sx?(?: \([\d.]++ m?s\))?\n(?: .*+\n){0,5}? ++[✓√] "),
        line_start("Tests: "),
    ),
    (
        " worker",
        line_start(r"Running \d++ tests? using \d++ worker"),
        line_start(r"\d++ (?:passed|failed|skipped|flaky)"),
    ),
    ("[ RUN      ]", line_start(r"\[ RUN {6}\]"), line_start(r"\[ ++(?:PASSED|FAILED) ++\] \d")),
)
_GO_START = regex(r"(?m)^=== RUN ++((?:Test|Example)\S*+)")
_TICK = line_start(r"[✓✔√] |PASS ++\S")
_CRASH = line_start(
    r"Node\.js v\d|FATAL ERROR: |Fatal Python error|(?:Killed|Aborted|Segmentation fault)(?: \(core dumped\)|: \d++)?$"
    r"|at .*:\d++:\d++\)?$|\w*Error(?: \[\w++\])?: |\d++: 0x[\da-f]{6}|ELIFECYCLE |error Command failed"
)


def is_cut_off(text: str, has_summary: bool) -> bool:
    # A run that began before the gap may have ended in it.
    text = GAP.split(text)[-1]
    for word, opening, end in _OPENINGS:
        if word in text and len(opening.findall(text)) > len(end.findall(text)):
            return True
    for word, step, end in _STEPS:
        steps = list(step.finditer(text)) if word in text else []
        if steps and not end.search(text, steps[-1].start()):
            return True
    return _go_test_is_open(text) or _progress_stops(text) or (not has_summary and _dies(text))


def _go_test_is_open(text: str) -> bool:
    return "=== RUN" in text and not set(_GO_START.findall(text)) <= {
        name for _, name in GO_RESULT.findall(text)
    }


def _progress_stops(text: str) -> bool:
    lines = list(PROGRESS.finditer(text)) if "]" in text else []
    if not lines or PYTEST_END.search(text, lines[-1].end()):
        return False
    return int(lines[-1][2]) != int(lines[-1][3] or 100)


def _dies(text: str) -> bool:
    """Marks that stop in the middle of a line, or ticks and then a crash as the last word."""
    if not text.endswith("\n") and "." in marks_alone(text):
        return True
    last = next((row for row in reversed(text.split("\n")) if row and not row.startswith("[enforcer] ")), "")
    return bool(_CRASH.match(last) and _TICK.search(text))
