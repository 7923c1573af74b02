"""Gemini CLI's chats. A message is written again, whole, each time one of its tool calls moves on."""

import re
from functools import partial

from enforcer.core.patterns import regex
from enforcer.traces.transcripts.session import Record, Transcript, mapping, mappings, string, subject

_WRITERS = ("write_file", "replace")
_INJECTED = regex(r"<(session_context|hook_context)>.*?(?:</\1>|\Z)", re.DOTALL)
_STATUSES = {"cancelled": "deleted"}


class GeminiReader:
    agent = "Gemini CLI"

    def __init__(self, session: Transcript) -> None:
        self._session = session
        self._calls: set[str] = set()

    @staticmethod
    def recognises(record: Record) -> bool:
        is_message = (
            record.get("type") in ("user", "gemini") and {"id", "timestamp", "content"} <= record.keys()
        )
        return is_message or ("projectHash" in record and "messages" not in record)

    def take(self, record: Record) -> None:
        kind, content = record.get("type"), record.get("content")
        if kind == "user":
            texts = (
                [content]
                if isinstance(content, str)
                else [string(part.get("text")) for part in mappings(content)]
            )
            self._session.request(_INJECTED.sub("", "\n".join(texts)))
        elif kind == "gemini":
            for call in mappings(record.get("toolCalls")):
                self._call(call)
        elif kind is not None:
            self._session.skipped[string(kind) or "untyped"] += 1

    def _call(self, call: Record) -> None:
        key, name, given = string(call.get("id")), string(call.get("name")), mapping(call.get("args"))
        if not key or key not in self._calls:
            self._calls.add(key)
            if name != "write_todos":
                self._session.call(f"{name} {subject(given)}", name in _WRITERS)
            elif isinstance(given.get("todos"), list):
                todos = [
                    (todo.get("description"), string(todo.get("status"))) for todo in mappings(given["todos"])
                ]
                plan = [(string(text), _STATUSES.get(status, status)) for text, status in todos]
                self._session.plan_call(key, partial(self._session.replace_plan, plan))
        if call.get("status") in ("success", "error", "cancelled"):
            self._session.answer(key, call["status"] == "success")
