import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from enforcer.core import limits
from enforcer.core.errors import DocumentError
from enforcer.traces.lines import read_promises, read_trace

TEXT = """GOAL Send the summary
EXPECT sent=true
PHASE THINK
SUB s1: Send the summary
READ the ledger
ACT s1: mail it
VERIFY s1: pass it arrived
REFLECT Nothing was missed
RESULT sent=true
"""
DOCUMENT = {
    "version": 1,
    "goal": "Send the summary",
    "expect": {"sent": True},
    "steps": [
        {"kind": "phase", "name": "THINK"},
        {"kind": "sub", "id": "s1", "text": "Send the summary"},
        {"kind": "read", "text": "the ledger"},
        {"kind": "act", "sub": "s1", "text": "mail it"},
        {"kind": "verify", "sub": "s1", "passed": True, "text": "it arrived"},
        {"kind": "reflect", "text": "Nothing was missed"},
    ],
    "result": {"sent": "true"},
}


@pytest.mark.parametrize(
    "content",
    [
        TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        TEXT.replace("\n", "\r").encode(),
        TEXT.encode("utf-16"),
        ("VERSION 1\n# a comment\n\n" + TEXT.replace("\n", "  \n\n\t")).encode(),
        TEXT.replace("GOAL", "goal:").replace("SUB s1: ", "Sub s1:").replace("THINK", "think").encode(),
        TEXT.replace("sent=true", 'sent = "true"').encode(),
        (TEXT + "SUB s1: Send the summary").encode(),
        json.dumps(DOCUMENT).encode(),
        f"// A run\n{json.dumps(DOCUMENT)[:-1]},}}".encode(),
        json.dumps({"$schema": "trace.json", **DOCUMENT}, indent=2).encode("utf-16"),
    ],
)
def test_every_spelling_gives_the_same_trace(content):
    assert read_trace(content).content == read_trace(TEXT.encode()).content


@pytest.mark.parametrize(
    ("line", "fields"),
    [
        ("subject=Weekly summary #3", {"subject": "Weekly summary #3"}),
        ("url=https://example.com/?a=1&b=2", {"url": "https://example.com/?a=1&b=2"}),
        ("query=select 1 where a=b", {"query": "select 1 where a=b"}),
        ('a=1, b="two words" c=', {"a": "1", "b": "two words", "c": ""}),
        ('flags="a=1 b=2"', {"flags": "a=1 b=2"}),
        (r'path="C:\Users"', {"path": r"C:\Users"}),
        ("old key=revoked", {"old key": "revoked"}),
    ],
)
def test_fields(line, fields):
    trace = read_trace(f"GOAL g\nEXPECT {line}".encode())
    assert {name: step.text for name, step in trace.expected.items()} == fields


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("SUB collect the records", "SUB id: text"),
        ("ACT s1:", "ACT id: text"),
        ("EXPECT it works", "EXPECT field=value"),
        ("RESULT =3", "RESULT field=value"),
        ("RESLUT a=3", "RESULT field=value"),
        ("VERIFY s1: probably", "pass|fail"),
        ("PHASE DREAM", "OBSERVE|THINK"),
        ("and then we left", "one of GOAL"),
        ("GOAL another", "already stated differently on line 1"),
        ("VERSION 2", "upgrade"),
    ],
)
def test_a_malformed_line_gives_its_number_and_the_form(line, expected):
    with pytest.raises(DocumentError) as caught:
        read_trace(f"GOAL g\r\n\r\n{line}\r\n".encode())
    assert caught.value.line == 3
    assert expected in caught.value.problem


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("", "no goal"),
        ("GOAL " + "x" * 100_001, "limit of 100,000 characters"),
        ('{"goal": "g",\n "expect": {', "truncated.*line 2"),
        ('{"goal": "g", "expect": {"a": 1}, "expect": {}}', "twice|duplicate"),
        ('{"goal": "g", "expect": {"a": 1, "A": 2}}', "already stated"),
        ('{"goal": "g", "steps": [{"kind": "act", "text": "t"}]}', "steps.0.sub"),
        ('{"goal": "g", "version": 2}', "upgrade"),
        ("[" * 100_000, "nested"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_documents(content, expected):
    with pytest.raises(DocumentError, match=expected):
        read_trace(content.encode())


def test_steps_in_json_know_their_lines():
    trace = read_trace(
        b'{\r\n"goal": "g",\r\n"steps": [\r\n{"kind": "phase", "name": "ACT"}],\r\n"result": {"a": 1}}'
    )
    assert [step.line for step in trace.steps] == [2, 4, 5]


def test_the_limit_on_lines(monkeypatch):
    monkeypatch.setattr(limits, "TRACE_LINES", 3)
    assert len(read_trace(b"GOAL g\nREAD a\nREAD b\n").steps) == 3
    with pytest.raises(DocumentError, match="limit of 3 lines"):
        read_trace(b"GOAL g\nREAD a\nREAD b\nREAD c\n")


@pytest.mark.parametrize(
    "content",
    [b"oops \xff\nGOAL g\nEXPECT a=1\nEXPECT a=2", b'{"goal": "g", "expect": {"a": 1}, "steps": 4}'],
)
def test_a_faulty_trace_still_promises(content):
    assert [step.text for step in read_promises(content).values()] == ["g", "1"]


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.binary(max_size=12), st.integers(0, 200), st.sampled_from([TEXT, json.dumps(DOCUMENT)]))
def test_damage_never_crashes_a_reader(noise, place, text):
    content = text.encode()[:place] + noise + text.encode()[place:]
    promises = read_promises(content)
    try:
        trace = read_trace(content)
    except DocumentError:
        return
    assert [step.text for step in trace.of("goal", "expect")] == [step.text for step in promises.values()]
