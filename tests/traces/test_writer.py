import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from enforcer.core.errors import EnforcerError
from enforcer.core.text import normalise
from enforcer.traces import TraceWriter, new_trace_path
from enforcer.traces.lines import read_steps, read_trace, write_step
from enforcer.traces.model import Step
from enforcer.traces.records import record_observed, was_observed


def test_a_run_is_written_line_by_line(tmp_path):
    trace = TraceWriter(new_trace_path(tmp_path, "Send it!"), "Send\nit", {"sent": True, "count": 3})
    trace.phase("THINK")
    trace.sub("master:1", "Send it")
    trace.read("the ledger")
    trace.act("master:1", "mail it\nRESULT sent=true")
    trace.verify("master:1", False, "bounced")
    trace.reflect("Check the address")
    trace.result({"sent": False})
    assert trace.path.parent == tmp_path / ".enforcer/traces"
    assert trace.path.read_text().splitlines() == [
        *("VERSION 1", "GOAL Send it", "EXPECT sent=true", "EXPECT count=3", "PHASE THINK"),
        *("SUB master:1: Send it", "READ the ledger", "ACT master:1: mail it RESULT sent=true"),
        *("VERIFY master:1: fail bounced", "REFLECT Check the address", "RESULT sent=false"),
    ]
    assert list(read_trace(trace.path.read_bytes()).sub_goals) == ["master:1"]
    assert new_trace_path(tmp_path, "Send it!") != trace.path


def test_only_the_same_run_is_continued(tmp_path):
    path = tmp_path / "run.trace"
    path.write_text("GOAL Send it\nEXPECT sent=true")
    with pytest.raises(EnforcerError, match="another GOAL or EXPECT"):
        TraceWriter(path, "Send it", {"sent": False})
    TraceWriter(path, "Send it", {"sent": True}).sub("s1", "Send it")
    assert path.read_text() == "GOAL Send it\nEXPECT sent=true\nSUB s1: Send it\n"


def test_a_step_that_could_not_be_read_back_is_refused(tmp_path):
    trace = TraceWriter(tmp_path / "run.trace", "Send it")
    with pytest.raises(EnforcerError, match="ACT id: text"):
        trace.act("s1", " ")
    assert trace.path.read_text() == "VERSION 1\nGOAL Send it\n"


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.text('ab=" \\,\n#é', max_size=12))
def test_any_value_is_read_back(value):
    line = write_step(Step("result", "field", value))
    assert list(read_steps(line)) == [Step("result", "field", normalise(value), 1)]


def test_an_observation_covers_only_the_result_that_was_seen(tmp_path):
    trace = TraceWriter(tmp_path / "run.trace", "Send it", {"sent": True})
    trace.result({"sent": False})
    record_observed(tmp_path / ".git", trace.path)
    trace.reflect("It bounced")
    assert was_observed(tmp_path / ".git", read_trace(trace.path.read_bytes()))
    trace.result({"sent": True})
    assert not was_observed(tmp_path / ".git", read_trace(trace.path.read_bytes()))
