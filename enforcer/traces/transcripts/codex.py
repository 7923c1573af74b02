"""Codex's rollouts."""

import json
import re
from contextlib import suppress

from enforcer.core.patterns import regex
from enforcer.traces.transcripts.session import Record, Transcript, mapping, mappings, string

_CALLS = ("function_call", "custom_tool_call", "local_shell_call", "web_search_call")
_KNOWN = ("message", "function_call_output", "custom_tool_call_output")
_INJECTED = regex(r"\s*(?:<\w[\w -]*>|# AGENTS\.md)")
# Newer rollouts hold the plan in JavaScript: `await tools.update_plan({plan: [{step: "..", status: ".."}]})`.
_PROPERTY = regex(r"""\b(step|status)["']?\s*:\s*(["'`])((?:(?!\2)[^\\]|\\.)*)\2""", re.DOTALL)


class CodexReader:
    agent = "Codex"

    def __init__(self, session: Transcript) -> None:
        self._session = session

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
        elif kind not in _KNOWN:
            self._session.skipped[kind or "untyped"] += 1

    def _call(self, name: str, payload: Record) -> None:
        raw = string(payload.get("arguments")) or string(payload.get("input"))
        given = mapping(payload.get("action"))
        with suppress(ValueError, RecursionError):
            given = mapping(json.loads(raw))
        if name == "update_plan":
            if items := mappings(given.get("plan")):
                self._session.replace_plan(
                    (string(item.get("step")), string(item.get("status"))) for item in items
                )
        elif name == "exec" and "tools.update_plan(" in raw:
            self._script(raw)
        else:
            command = given.get("command") or given.get("cmd") or raw
            subject = " ".join(map(str, command)) if isinstance(command, list) else str(command)
            self._work(name, subject)

    def _script(self, source: str) -> None:
        """One script may update the plan and call other tools, in any order."""
        for piece in source.split("tools.")[1:]:
            name, _, arguments = piece.partition("(")
            if name != "update_plan":
                self._work(name, arguments)
                continue
            found = [(match[1], re.sub(r"\\(.)", r"\1", match[3])) for match in _PROPERTY.finditer(arguments)]
            steps = [text for key, text in found if key == "step"]
            if steps:
                self._session.replace_plan(
                    zip(steps, (text for key, text in found if key == "status"), strict=False)
                )

    def _work(self, name: str, subject: str) -> None:
        patched = re.findall(r"\*\*\* (?:Add|Update|Delete) File: ([^\n\\]+)", subject)
        self._session.call(f"{name} {', '.join(patched) or subject}", name == "apply_patch" or bool(patched))
