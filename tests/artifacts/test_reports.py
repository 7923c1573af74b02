import io
import json
import zipfile

import pytest

from enforcer.artifacts import inspect

CASE = '<testsuites><testsuite name="a" {}><testcase name="error">{}</testcase></testsuite></testsuites>'
TRX = '<TestRun xmlns="urn:trx"><Results><UnitTestResult outcome="{}"/></Results></TestRun>'
FAILURE, IDLE = "reports 1 failure", "shows that no test ran"


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (CASE.format('failures="0"', "<system-err>error</system-err>"), None),
        (CASE.format('failures="0"', "<failure/>"), FAILURE),
        (CASE.format('errors="1"', ""), FAILURE),
        (CASE.format("", "<skipped/>"), IDLE),
        ('<testsuite tests="9" failures="0"/>', IDLE),
        (CASE.format("", "")[:-9], "is truncated, or is not XML"),
        (
            '<!DOCTYPE a [<!ENTITY b "c">]><testsuite/>',
            "declares XML entities, which Enforcer does not expand",
        ),
        (TRX.format("Passed"), None),
        (TRX.format("Failed"), FAILURE),
        (TRX.format("NotExecuted"), IDLE),
        ('<test-run><test-case result="Failed"/></test-run>', FAILURE),
        ("<project/>", "is not a test report in a known format"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_xml(text, problem, encoding):
    assert (
        inspect("a.xml", f'<?xml version="1.0" encoding="utf-8"?>\r\n{text}'.encode(encoding)).problem
        == problem
    )


@pytest.mark.parametrize(
    "report",
    [
        lambda passed, failed: {"numPassedTests": passed, "numFailedTests": failed, "success": not failed},
        lambda passed, failed: {"stats": {"passes": passed, "failures": failed, "pending": 1}},
        lambda passed, failed: {"stats": {"expected": passed, "unexpected": failed}, "errors": []},
        lambda passed, failed: {"stats": {"passes": float(passed), "failures": str(failed)}},
        lambda passed, failed: {"results": {"summary": {"passed": passed, "failed": failed}}},
        lambda passed, failed: {"summary": {"collected": 2, "passed": passed, "error": failed}},
        lambda passed, failed: {"summary": {"example_count": passed + failed, "failure_count": failed}},
        lambda passed, failed: [
            {"elements": [{"steps": [{"result": {"status": status}}]}]}
            for status in ["skipped"] + ["passed"] * passed + ["failed"] * failed
        ],
    ],
)
def test_json(report):
    found = [inspect("a.json", json.dumps(report(*run)).encode()).problem for run in ((2, 0), (2, 1), (0, 0))]
    assert found == [None, FAILURE, IDLE]


@pytest.mark.parametrize("text", ['{"verified": true}', '{"passed": true}', "[1]", "null", '{"stats": []}'])
def test_other_json_is_not_evidence(text):
    assert inspect("a.json", text.encode())[:2] == (None, "is not a test report in a known format")


def test_an_expected_failure_is_no_pass_whatever_the_totals_say():
    test = {"title": "a", "status": "passed", "failing": True}
    report = {"numPassedTests": 1, "numFailedTests": 0, "testResults": [{"assertionResults": [test]}]}
    assert [inspect(name, json.dumps(report).encode()).problem for name in ("a.json", "a.log")] == [
        IDLE,
        IDLE,
    ]


def test_go_and_tap():
    events = '{"Action":"run","Test":"A"}\n{"Action":"%s","Test":"A"}\n'
    found = [inspect("a.json", (events % action).encode()).problem for action in ("pass", "fail", "skip")]
    assert found == [None, FAILURE, IDLE]
    assert inspect("a.tap", b"1..1\nok 1 - a\n")[:2] == ("report", None)
    assert inspect("a.tap", b"it works\n").kind is None
    assert inspect("a.json", b"[" * 100_000).problem == "is truncated, or is not JSON"


def test_http_archives():
    def problem(*statuses):
        entries = [{"request": {"url": "/"}, "response": {"status": status}} for status in statuses]
        return inspect("a.har", json.dumps({"log": {"entries": entries}}).encode()).problem

    assert problem(0, 401) is None
    assert "no request was answered" in problem(0)
    assert "with no request" in problem()
    assert inspect("a.har", b"{}").problem == "is not an HTTP archive"


def test_browser_traces():
    def packed(name, *events):
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            archive.writestr(name, "\n".join(map(json.dumps, events)))
        return buffer.getvalue()

    good = packed("trace.trace", {"type": "before"})
    assert inspect("trace.zip", good)[:2] == ("browser-trace", None)
    assert "truncated" in inspect("trace.zip", good[:-30]).problem
    assert "nothing happened" in inspect("a.zip", packed("a.trace", {"type": "context-options"})).problem
    assert (
        "failed test" in inspect("a.zip", packed("test.trace", {"type": "before"}, {"type": "error"})).problem
    )
    assert inspect("a.zip", packed("app.py")).kind is None


def box(name, body):
    return (len(body) + 8).to_bytes(4) + name + body


def element(name, body):
    return bytes.fromhex(name) + bytes([0x80 + len(body)]) + body


def test_videos():
    start = box(b"ftyp", b"isom") + box(b"moov", b"vide")
    tracks = element("1654AE6B", b"track")
    header, cluster = element("1A45DFA3", b"webm"), element("1F43B675", b"frame")
    live = header + bytes.fromhex("18538067FF") + tracks + cluster
    for name, whole, empty in (
        ("a.mp4", start + box(b"mdat", b"frame" * 9), start),
        ("a.webm", header + element("18538067", tracks + cluster), header + element("18538067", tracks)),
        ("a.webm", live, header),
    ):
        assert inspect(name, whole)[:2] == ("video", None)
        assert inspect(name, whole[:-2]).problem == "is a truncated video"
        assert inspect(name, empty).problem == "is a video with no frames"
    assert inspect("a.mp4", live).problem == "is not a video in the MP4 format"
