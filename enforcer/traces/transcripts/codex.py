"""Codex's rollouts."""

import json
import re
from collections import Counter
from contextlib import suppress
from functools import partial

from enforcer.core.patterns import regex
from enforcer.traces.transcripts.session import Record, Transcript, mapping, mappings, string

_CALLS = ("function_call", "custom_tool_call", "local_shell_call", "web_search_call")
_RESULTS = ("function_call_output", "custom_tool_call_output")
# A script may also fail after its plan was updated, so the cause must be the plan's own.
_PLAN_FAILED = regex(
    r"(?:^|Script error:\n)[^\n]{0,40}(?:failed to parse function arguments|unsupported call|update_plan)"
)
_INJECTED = regex(r"\s*(?:<\w[\w -]*>|<hook_prompt |# AGENTS\.md)")
# Newer rollouts hold the plan in JavaScript: `await tools.update_plan({plan: [{step: "..", status: ".."}]})`.
_PROPERTY = regex(r"""\b(step|status)["']?\s*:\s*(["'`])((?:(?!\2)[^\\]|\\.)*)\2""", re.DOTALL)


class CodexReader:
    agent = "Codex"

    def __init__(self, session: Transcript) -> None:
        self._session = session
        # For each call that awaits its result: how many times it updates the plan.
        self._updates: Counter[str] = Counter()

    @staticmethod
    def recognises(record: Record) -> bool:
        kinds = ("session_meta", "turn_context", "response_item", "event_msg")
        return record.get("type") in kinds and isinstance(record.get("payload"), dict)

    def take(self, record: Record) -> None:
        payload = mapping(record.get("payload"))
        kind = string(payload.get("type")) or string(record.get("type"))
        if kind == "user_message":
            self._session.request(string(payload.get("message")))
        elif kind == "message" and payload.get("role") == "user":
            texts = (string(block.get("text")) for block in mappings(payload.get("content")))
            self._session.request("\n".join(text for text in texts if text and not _INJECTED.match(text)))
        elif kind in _CALLS:
            self._call(string(payload.get("name")) or kind, payload)
        elif kind in _RESULTS:
            self._result(string(payload.get("call_id")), payload.get("output"))
        elif kind != "message":
            self._session.skipped[kind or "untyped"] += 1

    def _call(self, name: str, payload: Record) -> None:
        raw = string(payload.get("arguments")) or string(payload.get("input"))
        given, call = mapping(payload.get("action")), string(payload.get("call_id"))
        with suppress(ValueError, RecursionError):
            given = mapping(json.loads(raw))
        if name == "update_plan":
            if items := mappings(given.get("plan")):
                self._plan(call, [(string(item.get("step")), string(item.get("status"))) for item in items])
        elif name == "exec" and "tools.update_plan(" in raw:
            self._script(call, raw)
        else:
            command = given.get("command") or given.get("cmd") or raw
            subject = " ".join(map(str, command)) if isinstance(command, list) else str(command)
            self._work(name, subject)

    def _plan(self, call: str, plan: list[tuple[str, str]]) -> None:
        self._updates[call] += 1
        self._session.plan_call(f"{call} {self._updates[call]}", partial(self._session.replace_plan, plan))

    def _result(self, call: str, output: object) -> None:
        for number in range(1, self._updates.pop(call, 0) + 1):
            texts = [string(output), *(string(block.get("text")) for block in mappings(output))]
            self._session.answer(f"{call} {number}", not _PLAN_FAILED.search("".join(texts)))

    def _script(self, call: str, source: str) -> None:
        """One script may update the plan and call other tools, in any order."""
        for piece in source.split("tools.")[1:]:
            name, _, arguments = piece.partition("(")
            if name != "update_plan":
                self._work(name, arguments)
                continue
            found = [(match[1], re.sub(r"\\(.)", r"\1", match[3])) for match in _PROPERTY.finditer(arguments)]
            steps = [text for key, text in found if key == "step"]
            if steps:
                statuses = (text for key, text in found if key == "status")
                self._plan(call, list(zip(steps, statuses, strict=False)))

    def _work(self, name: str, subject: str) -> None:
        patched = re.findall(r"\*\*\* (?:Add|Update|Delete) File: ([^\n\\]+)", subject)
        self._session.call(f"{name} {', '.join(patched) or subject}", name == "apply_patch" or bool(patched))
