"""What `opencode export` prints: each message with its parts."""

from enforcer.traces.transcripts.session import Record, Transcript, mapping, mappings, string, subject

_WRITERS = ("write", "edit", "apply_patch")


class OpenCodeReader:
    agent = "OpenCode"

    def __init__(self, session: Transcript) -> None:
        self._session = session

    @staticmethod
    def recognises(record: Record) -> bool:
        return "role" in mapping(record.get("info")) and isinstance(record.get("parts"), list)

    def take(self, record: Record) -> None:
        parts = mappings(record.get("parts"))
        if mapping(record.get("info")).get("role") == "user":
            own = (part for part in parts if part.get("type") == "text" and not part.get("synthetic"))
            self._session.request("\n".join(string(part.get("text")) for part in own))
        for part in parts:
            if part.get("type") == "tool":
                self._call(string(part.get("tool")), mapping(part.get("state")))

    def _call(self, name: str, state: Record) -> None:
        given = mapping(state.get("input"))
        if name != "todowrite":
            self._session.call(f"{name} {subject(given)}", name in _WRITERS)
        elif state.get("status") != "error" and isinstance(given.get("todos"), list):
            todos = mappings(given["todos"])
            self._session.replace_plan(
                [(string(todo.get("content")), string(todo.get("status"))) for todo in todos]
            )
