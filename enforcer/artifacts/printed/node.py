"""TAP, and node:test's reporters."""

from collections.abc import Iterator

from enforcer.artifacts.flaws import Flaw, Tally
from enforcer.artifacts.printed.lines import GAP
from enforcer.core.patterns import regex

PLAN = regex(r"(?m)^1\.\.(\d{1,18})(?: *+#.*)?$")
_POINT = regex(r"(?m)^( *+)(not )?ok(?: |$)(\d++(?: |$))?(.*)")
_EXCUSED = regex(r"(?i)(?<!\\)# *+(?:skip|todo)")
_TOTALS = regex(r"(?m)^[#ℹ] (pass|fail|cancelled) ++(\d{1,18})$")
# node:test reports a file in which no test ran as one passing test, named by its path.
_FILE_AS_TEST = regex(r"(?m)^(?:✔|ok \d++ -) (?:(?:/|[A-Z]:\\).*|\S+)\.[cm]?[jt]sx?(?: \([\d.]{1,20}ms\))?$")
_DOTS_THEN_FAILURES = regex(r"(?m)^([.X]++)\n++Failed tests:$")
_CROSS = regex(r"(?m)^✖ (.*)")
_DOTS_WIDTH = 20


def tap(text: str) -> Iterator[Tally]:
    # node:test ends with its own totals, which leave out the suites that its TAP lines count.
    if " fail " in text and (rows := _TOTALS.findall(text)):
        passed = sum(int(number) for word, number in rows if word == "pass")
        if files := len(_FILE_AS_TEST.findall(text)):
            # Node 18 counts only files, and nests their tests.
            passed += sum(tally.passed for is_nested, tally in _points(text, False) if is_nested) - files
        yield Tally(max(0, passed), sum(int(number) for word, number in rows if word != "pass"))
    elif "ok" in text or "1.." in text:
        plans = [int(last) for last in PLAN.findall(text)]
        points = list(_points(text, bool(plans)))
        yield from (tally for _, tally in points)
        ran = sum(not is_nested for is_nested, _ in points)
        if ran < sum(plans) and (points or "TAP version" in text) and not GAP.search(text):
            raise Flaw(f"stops after {ran} of its {sum(plans)} planned tests")


def _points(text: str, is_planned: bool) -> Iterator[tuple[bool, Tally]]:
    for indent, negation, number, rest in _POINT.findall(text):
        if number or is_planned:
            outcome = Tally(failed=1) if negation else Tally(passed=1)
            yield bool(indent), Tally() if _EXCUSED.search(rest) else outcome


def dots(text: str) -> Iterator[Tally]:
    """The dot reporter prints no totals: an X for a failure, and a dot for anything else."""
    if "X" not in text:
        return
    if run := _DOTS_THEN_FAILURES.search(text):
        failures = [name for name in _CROSS.findall(text, run.end()) if not _EXCUSED.search(name)]
        yield Tally(int("." in run[1] or bool(marks_alone(text[: run.start()]))), len(failures))
    elif (marks := marks_alone(text)) and not marks.strip(".X"):
        # Older versions list no failures.
        yield Tally(marks.count("."), marks.count("X"))


def marks_alone(text: str) -> str:
    """The marks, where a run printed nothing else. A program's drawing has shorter or uneven rows."""
    rows = [row for row in text.split("\n") if row and not row.startswith(("$ ", "> ", "[enforcer] "))]
    widths = {len(row) for row in rows[:-1]}
    is_wrapped = len(widths) <= 1 and min(widths, default=_DOTS_WIDTH) >= _DOTS_WIDTH
    marks = "".join(rows)
    return marks if is_wrapped and not marks.strip(".sxXFE") else ""
