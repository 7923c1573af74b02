"""Copilot CLI's `events.jsonl`, and the to-do list that it keeps in SQLite."""

import json
import os
import sqlite3
import time
from contextlib import suppress
from functools import cached_property, partial
from itertools import count
from pathlib import Path

from enforcer.core import limits
from enforcer.traces.transcripts.session import Record, Transcript, mapping, string, subject

_WRITERS = ("create", "edit", "apply_patch")
_SECONDS_FOR_A_FLUSH = 10

_SCHEMA = """
CREATE TABLE todos (id TEXT PRIMARY KEY, title, description, status DEFAULT 'pending', created_at, updated_at);
CREATE TABLE todo_deps (todo_id, depends_on);
"""
# A transcript is anyone's text: it may change rows, and cannot attach a file or make a table.
_ALLOWED = (
    *(sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE),
    *(sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_TRANSACTION),
)
_LONGEST_VALUE = 20_000
_MOST_PAGES = 1000
_MOST_THOUSAND_STEPS = 200
_STATUSES = {"done": "completed"}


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


class TodoTable:
    def __init__(self) -> None:
        self._database = sqlite3.connect(":memory:")
        self._database.executescript(f"PRAGMA max_page_count = {_MOST_PAGES}; {_SCHEMA}")
        self._database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LONGEST_VALUE)
        self._database.set_authorizer(
            lambda action, *_: sqlite3.SQLITE_OK if action in _ALLOWED else sqlite3.SQLITE_DENY
        )

    def after(self, statements: str) -> list[tuple[str, str]] | None:
        """The list as (text, status), or None if the statements cannot be run here."""
        steps = count()
        self._database.set_progress_handler(lambda: next(steps) > _MOST_THOUSAND_STEPS, 1000)
        try:
            self._database.executescript(statements)
            rows = self._database.execute(
                "SELECT title, description, status FROM todos ORDER BY rowid"
            ).fetchall()
        except (sqlite3.Error, ValueError):
            return None
        return [
            (": ".join(str(part) for part in parts if part), _STATUSES.get(status, str(status)))
            for *parts, status in rows
        ]
