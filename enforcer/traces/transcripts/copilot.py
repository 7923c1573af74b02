"""Copilot CLI's `events.jsonl`."""

import json
import os
import time
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from enforcer.core import limits
from enforcer.traces.transcripts.session import Record, Transcript, mapping, string, subject

if TYPE_CHECKING:
    from enforcer.traces.transcripts.todo_table import TodoTable

_WRITERS = ("create", "edit", "apply_patch")
_SECONDS_FOR_A_FLUSH = 10


class CopilotReader:
    agent = "Copilot CLI"

    def __init__(self, session: Transcript) -> None:
        self._session = session

    @staticmethod
    def recognises(record: Record) -> bool:
        kinds = ("session.start", "user.message", "assistant.message", "tool.execution_start")
        return record.get("type") in kinds and isinstance(record.get("data"), dict)

    @cached_property
    def _todos(self) -> "TodoTable":
        from enforcer.traces.transcripts.todo_table import TodoTable

        return TodoTable()

    def take(self, record: Record) -> None:
        kind, data = string(record.get("type")), mapping(record.get("data"))
        call = string(data.get("toolCallId"))
        if kind == "user.message":
            if not _is_a_subagents(record):
                self._session.request(string(data.get("content")))
        elif kind == "tool.execution_start":
            name, given = string(data.get("toolName")), mapping(data.get("arguments"))
            if name != "sql":
                self._session.call(f"{name} {subject(given)}", name in _WRITERS)
            else:
                self._session.plan_call(call, partial(self._query, string(given.get("query"))))
        elif kind == "tool.execution_complete":
            self._session.answer(call, data.get("success") is not False)
        elif kind != "assistant.message":
            self._session.skipped[kind or "untyped"] += 1

    def _query(self, query: str) -> None:
        if "todos" in query.lower() and (plan := self._todos.after(query)) is not None:
            self._session.replace_plan(plan)


def _is_a_subagents(record: Record) -> bool:
    return bool(record.get("agentId") or mapping(record.get("data")).get("parentToolCallId"))


def last_message(transcript: Path, stopped_at: str) -> str | None:
    """What the agent said as it stopped. The file lags behind the hook, so this waits for it to reach that time."""
    deadline = time.monotonic() + _SECONDS_FOR_A_FLUSH
    while True:
        records = _last_records(transcript)
        has_caught_up = any(string(record.get("timestamp")) >= stopped_at for record in records)
        if has_caught_up or not transcript.parent.is_dir() or time.monotonic() > deadline:
            break
        time.sleep(0.05)
    for record in reversed(records):
        if record.get("type") in ("user.message", "assistant.message") and not _is_a_subagents(record):
            return (
                string(mapping(record.get("data")).get("content"))
                if record["type"] != "user.message"
                else None
            )
    return None


def _last_records(transcript: Path) -> list[Record]:
    records = []
    with suppress(OSError), transcript.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - limits.MEGABYTE))
        for line in file:
            with suppress(ValueError, RecursionError):
                records.append(mapping(json.loads(line)))
    return records
