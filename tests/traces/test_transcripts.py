import io
import json
import threading

import pytest

from enforcer.core import limits
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.rules.gates.verdicts import run_gates
from enforcer.traces.files import read_run, supplement
from enforcer.traces.transcripts.copilot import last_message

REQUEST = "Update the README, fix the broken links, and tag the release"


def read(*records, encoding="utf-8"):
    lines = (record if isinstance(record, str) else json.dumps(record) for record in records)
    return read_run(io.BytesIO("\r\n".join(lines).encode(encoding)), "log")


def user(content, **fields):
    return {"type": "user", "message": {"content": content}, **fields}


def tool(name, call="c", sidechain=False, **given):
    block = {"type": "tool_use", "id": call, "name": name, "input": given}
    return {"type": "assistant", "isSidechain": sidechain, "message": {"content": [block]}}


def todos(*statuses, **options):
    names = ("Update the README", "Fix broken links", "Tag the release")
    items = [{"content": name, "status": status} for name, status in zip(names, statuses, strict=False)]
    return tool("TodoWrite", todos=items, **options)


def codex(kind, **payload):
    return {"type": "response_item", "payload": {"type": kind, **payload}}


def errors(trace):
    return [finding.message for finding in run_gates(trace, "log").findings if finding.severity == "error"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_claude_drops_a_part(encoding):
    trace = read(
        {"type": "novel"},
        user("Injected context that nobody typed here", isMeta=True),
        user(f"<system-reminder>x</system-reminder>{REQUEST}"),
        user("yes, go on"),
        todos("in_progress", "pending"),
        tool("Edit", file_path="README.md"),
        todos("pending", "pending", "pending", sidechain=True),
        todos("completed", "pending"),
        '{"type": "assist',
        encoding=encoding,
    )
    assert errors(trace) == [
        'No sub-goal takes up "tag the release".',
        'Step s2, "Fix broken links", was planned and never worked on.',
    ]
    assert trace.goal.line == 3
    assert "1 record of other kinds (novel)" in trace.remarks[-2]
    assert "1 line that could not be read" in trace.remarks[-1]


def test_calls_go_to_the_next_step_ticked_off_when_none_is_in_progress():
    work = tool("Write", file_path="a")
    trace = read(user(REQUEST), todos("pending", "pending"), work, todos("pending", "completed"), work)
    assert [step.name for step in trace.of("act")] == ["s2", ""]
    assert "1 write ran while no step" in run_gates(trace, "log").findings[-1].message


def test_claude_tasks():
    created = user([{"type": "tool_result", "tool_use_id": "c"}], toolUseResult={"task": {"id": "7"}})
    trace = read(
        user("Tag the release"),
        tool("TaskCreate", subject="Tag the release"),
        created,
        tool("TaskUpdate", task_id=7, status="in_progress"),
        tool("Bash", command="git tag v1"),
    )
    assert [verdict.state for verdict in run_gates(trace, "log").verdicts] == ["pass", "pass", "not-judged"]
    assert errors(supplement(trace, None, ["tag=v2"], ["tag=v1"])) == ['tag is "v1", and "v2" was expected.']


PLAN = [{"step": "Update the README", "status": "in_progress"}]
PATCH = "*** Begin Patch\n*** Update File: README.md\n*** End Patch"


@pytest.mark.parametrize(
    "calls",
    [
        [
            codex("function_call", name="update_plan", arguments=json.dumps({"plan": PLAN})),
            codex("custom_tool_call", name="apply_patch", input=PATCH),
        ],
        [
            codex(
                "custom_tool_call",
                name="exec",
                input="await tools.update_plan({plan:[{status:'in_progress',step:\"Update the README\"}]});"
                f"await tools.apply_patch({json.dumps(PATCH)})",
            )
        ],
    ],
)
def test_codex_plans(calls):
    texts = [
        {"text": "<environment_context>one two three four five</environment_context>"},
        {"text": REQUEST},
    ]
    trace = read(codex("message", role="user", content=texts), *calls)
    assert (trace.inferred_from, trace.goal.text) == ("Codex", REQUEST)
    assert [step[:3] for step in trace.of("act")] == [("act", "s1", "apply_patch README.md")]
    assert len(errors(trace)) == 2


@pytest.mark.parametrize("odd", [None, 3, "x", [], [3], {}, {"type": []}, [{"type": "tool_use", "input": 3}]])
def test_values_of_any_type(odd):
    claude = read(user("Ship"), user(odd), {"type": odd}, tool(odd, todos=odd), tool("TodoWrite", todos=odd))
    other = read(
        codex("user_message", message="Ship"),
        codex(odd),
        codex("function_call", name=odd, arguments=odd, action=odd),
    )
    assert [errors(trace) for trace in (claude, other)] == [
        ["No gate could judge this run: the run recorded no plan."]
    ] * 2


def test_limits(monkeypatch):
    monkeypatch.setattr(limits, "CONTRACT_BYTES", 200)
    assert read(user("x" * 1000), user("Ship")).goal.line == 2
    monkeypatch.setattr(limits, "TRACE_LINES", 2)
    with pytest.raises(DocumentError, match="limit of 2 steps"):
        read(*[tool("Read")] * 3)


def test_a_trace_cannot_be_given_another_expectation():
    with pytest.raises(EnforcerError, match="for transcripts"):
        supplement(read('{"goal": "Ship"}'), None, ["a=1"], [])


def test_the_public_samples(corpus):
    found = {}
    for path in sorted(corpus.glob("transcripts/*/*.jsonl")):
        with path.open("rb") as file:
            trace = read_run(file, path.name)
        assert trace.goal and trace.of("act", "read")
        run = run_gates(trace, path.name)
        found[path.name.split("-")[1]] = (trace.inferred_from, len(trace.sub_goals), run.failed)
    assert found == {
        "1.0.108": ("Claude Code", 4, False),
        "1.0.98": ("Claude Code", 5, False),
        "2.1.x": ("Claude Code", 0, True),
        "0.146": ("Codex", 0, True),
    }


def result(call, failed):
    return user([{"type": "tool_result", "tool_use_id": call, "is_error": failed}])


def gemini(call, name, status, **given):
    calls = [{"id": call, "name": name, "args": given, "status": status}]
    return {"id": call, "timestamp": "", "type": "gemini", "content": "", "toolCalls": calls}


def copilot(call, name, success=True, **given):
    return (
        {"type": "tool.execution_start", "data": {"toolCallId": call, "toolName": name, "arguments": given}},
        {"type": "tool.execution_complete", "data": {"toolCallId": call, "success": success}},
    )


def plan_and_work(trace):
    return [(step.kind, step.name, step.text) for step in trace.of("sub", "act")]


def test_a_call_to_the_plan_counts_only_if_it_worked():
    refused = read(user(REQUEST), todos("in_progress", call="a"), result("a", True))
    assert not refused.of("sub") and "Skipped: 1 call to the to-do list that failed." in refused.remarks
    side_by_side = read(
        *(user(REQUEST), todos("in_progress", call="a"), tool("Edit", "b", file_path="README.md")),
        *(result("b", False), result("a", False)),
    )
    assert plan_and_work(side_by_side) == [
        ("sub", "s1", "Update the README"),
        ("act", "s1", "Edit README.md"),
    ]


@pytest.mark.parametrize(
    ("error", "planned"),
    [("TypeError: tools.update_plan is not a function", False), ("Command blocked by PreToolUse hook", True)],
)
def test_a_codex_script_may_fail_before_or_after_its_plan(error, planned):
    script = (
        'await tools.update_plan({plan: [{step: "Tag it", status: "pending"}]}); await tools.exec_command({})'
    )
    output = [{"text": "Script failed\nOutput:\n"}, {"text": f"Script error:\n{error}"}]
    trace = read(
        codex("custom_tool_call", name="exec", call_id="a", input=script),
        codex("custom_tool_call_output", call_id="a", output=output),
    )
    assert bool(trace.of("sub")) == planned


@pytest.mark.parametrize("as_one_document", [False, True])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_gemini(as_one_document, encoding):
    plan = {"todos": [{"description": "Update the README", "status": "in_progress"}]}
    said = [{"text": f"<hook_context>Enforcer: the rules</hook_context>\n\n{REQUEST}"}]
    messages = [
        {"id": "1", "timestamp": "", "type": "user", "content": said},
        *(gemini("a", "write_todos", status, **plan) for status in ("scheduled", "success")),
        *(gemini("b", "replace", status, file_path="README.md") for status in ("scheduled", "success")),
    ]
    head = {"sessionId": "s", "projectHash": "p"}
    records = [json.dumps({**head, "messages": messages}, indent=2)] if as_one_document else [head, *messages]
    trace = read(*records, encoding=encoding)
    assert (trace.inferred_from, trace.goal.text) == ("Gemini CLI", REQUEST)
    assert plan_and_work(trace) == [("sub", "s1", "Update the README"), ("act", "s1", "replace README.md")]


def test_copilots_statements_change_its_list_and_nothing_else(tmp_path):
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n, todos"
    trace = read(
        {"type": "user.message", "data": {"content": REQUEST}},
        *copilot(
            "a", "sql", query="INSERT INTO todos (id, title) VALUES ('r', 'Update the README'), ('t', 'Tag')"
        ),
        *copilot("b", "sql", query="UPDATE todos SET status = 'in_progress' WHERE id = 'r'"),
        *copilot("c", "sql", query=f"ATTACH '{tmp_path}/todos' AS other; CREATE TABLE other.t (a)"),
        *copilot("d", "sql", query=f"VACUUM INTO '{tmp_path}/todos'"),
        *copilot("e", "sql", query=endless),
        *copilot("f", "edit", path="README.md"),
    )
    assert plan_and_work(trace) == [
        *(("sub", "s1", "Update the README"), ("sub", "s2", "Tag"), ("act", "s1", "edit README.md"))
    ]
    assert not list(tmp_path.iterdir())


def test_copilots_last_message_is_awaited(tmp_path):
    def said(second, text):
        record = {"type": "assistant.message", "data": {"content": text}, "timestamp": f"00:00:0{second}Z"}
        return json.dumps(record) + "\n"

    file, earlier = tmp_path / "events.jsonl", said(1, "All features are complete.")
    file.write_text(earlier + '{"type": "us')
    threading.Timer(0.2, file.write_text, [earlier + said(2, "I was wrong.")]).start()
    assert last_message(file, "00:00:02Z") == "I was wrong."
    assert last_message(tmp_path / "gone" / "events.jsonl", "00:00:02Z") is None
