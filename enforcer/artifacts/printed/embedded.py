"""JSON and XML reports that were printed, or saved under a log's name."""

import json
from contextlib import suppress
from itertools import pairwise

from enforcer.artifacts.flaws import Flaw, Tally
from enforcer.artifacts.printed.lines import GAP
from enforcer.artifacts.reports import json_tally
from enforcer.artifacts.results import go
from enforcer.artifacts.results.model import tally_of
from enforcer.artifacts.xml_reports import xml_tally
from enforcer.core.patterns import regex

# Keys that an application's own JSON is unlikely to have. It may well say "passed" and "failed".
_REPORT_KEY = regex(
    r'"(?:num(?:Passed|Failed)Tests|passes|unexpected|example_count|exitcode|keyword|reportFormat)": ?[\d"]'
    r'|"results":\s*+\{\s*+"tool"'
)
_JSON_START = regex(r'(?m)^(?:\{|\[(?=\{|$|"end",))|\{"num(?:Failed|Total)TestSuites"')
_NUMBER = regex(r'"(\w{1,30})": ?(\d{1,18})')
_XML_START = regex(
    r"(?m)^[ \t]*+(?:<\?xml[^<>]*+>)?<(testsuites?|TestRun|test-run|assemblies|testng-results)[\s/>]"
)
_XML_CONFIGURATION = regex(r"<(?:directory|file)[ >]")
_XML_FAILURE = regex(r"<(?:failure|error)[\s/>]")


def take_reports(text: str) -> tuple[list[Tally], str]:
    """Their tallies, and the text without them: a report quotes what its tests printed."""
    tallies: list[Tally] = []
    if "<" in text:
        text = _take_xml(text, tallies)
    if '"Action":' in text:
        text = _take_go(text, tallies)
    if '":' in text and _REPORT_KEY.search(text):
        starts = [0, *(start.start() for start in _JSON_START.finditer(text)), len(text)]
        text = "".join(_take_json(text[start:end], tallies) for start, end in pairwise(starts))
    return tallies, text


def _take_json(piece: str, tallies: list[Tally]) -> str:
    if not (piece.startswith(("{", "[")) and _REPORT_KEY.search(piece)):
        return piece
    try:
        data, end = json.JSONDecoder().raw_decode(piece)
    except (ValueError, RecursionError):
        # A long report loses its middle when it is saved. Jest's and Mocha's totals come first.
        numbers = dict(reversed(_NUMBER.findall(piece, 0, 600)))
        known = {"numPassedTests", "numFailedTests"} <= set(numbers) or {"passes", "failures"} <= set(numbers)
        data, end = {**numbers, "stats": numbers} if known else None, 0
    if isinstance(data, list) and len(data) == 2 and data[0] == "end":  # Mocha's json-stream
        tally, end = json_tally({"stats": data[1]}), 0
    else:
        tally = json_tally(data) if not end or _REPORT_KEY.search(piece, 0, end) else None
    if tally is None:
        return piece
    tallies.append(tally)
    return piece[end:]


def _take_go(text: str, tallies: list[Tally]) -> str:
    lines = [(line, go.event_in(line)) for line in text.split("\n")]
    events = [event for _, event in lines if event]
    if not events:
        return text
    if GAP.search(text):
        # Tests and packages may have ended in the gap.
        actions = [event["Action"] for event in events if "Test" in event or event["Action"] == "fail"]
        tallies.append(Tally(actions.count("pass"), actions.count("fail")))
    else:
        tests = go.read(text) or []
        # A test whose subtests were all skipped is said to pass.
        parents = {(test.path, test.name[:-1]) for test in tests}
        tallies.append(tally_of(t for t in tests if t.status == "failed" or (t.path, t.name) not in parents))
    return "\n".join(line for line, event in lines if not event)


def _take_xml(text: str, tallies: list[Tally]) -> str:
    kept, at = [], 0
    while start := _XML_START.search(text, at):
        closing = f"</{start[1]}>"
        tag_end = text.find(">", start.end() - 1) + 1
        if text[tag_end - 2 : tag_end] == "/>":
            end = tag_end
        elif (end := text.find(closing, start.end()) + len(closing)) < len(closing):
            if not GAP.search(text, start.end()):
                raise Flaw("is cut off before its test report ends")
            end = len(text)
        report = text[start.start() : end]
        # PHPUnit's configuration also has <testsuites>.
        if "<testcase" in report or not _XML_CONFIGURATION.search(report):
            tallies.append(_xml_tally(report))
        kept.append(text[at : start.start()])
        at = end
    return "".join([*kept, text[at:]])


def _xml_tally(report: str) -> Tally:
    with suppress(Flaw):
        if tally := xml_tally(report.encode(errors="replace")):
            return tally
    # Its middle was cut, or a test printed into it.
    passed = report.count("<testcase") - report.count("<skipped")
    return Tally(max(0, passed), len(_XML_FAILURE.findall(report)))
