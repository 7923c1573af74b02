"""Claude Code's transcripts."""

import re
from functools import partial

from enforcer.core.patterns import regex
from enforcer.traces.transcripts.session import Record, Transcript, mapping, mappings, string, subject

_WRITERS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
_INJECTED = regex(r"\s*(?:<[a-z]+[-_][a-z_-]+>|\[Request interrupted|Caveat: The messages below)")
_REMINDER = regex(r"<system-reminder>.*?(?:</system-reminder>|\Z)", re.DOTALL)


class ClaudeReader:
    agent = "Claude Code"

    def __init__(self, session: Transcript) -> None:
        self._session = session
        # TaskCreate's id comes back in its result: these calls await theirs.
        self._creating: set[str] = set()
        self._tasks: dict[str, str] = {}
        self._awaits_expansion = False

    @staticmethod
    def recognises(record: Record) -> bool:
        return record.get("type") in ("user", "assistant") and isinstance(record.get("message"), dict)

    def take(self, record: Record) -> None:
        if not self.recognises(record):
            self._session.skipped[string(record.get("type")) or "untyped"] += 1
            return
        content = record["message"].get("content")
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else mappings(content)
        # A subagent's prompt is not the request, nor its list the plan. Its calls are work all the same.
        is_main = not record.get("isSidechain")
        for block in blocks:
            if block.get("type") == "tool_use":
                self._tool(block, is_main)
            elif block.get("type") == "tool_result":
                self._task_created(block, record)
                self._session.answer(string(block.get("tool_use_id")), not block.get("is_error"))
        is_reply = any(block.get("type") == "tool_result" for block in blocks)
        if record["type"] == "user" and is_main and not (is_reply or record.get("isCompactSummary")):
            texts = [_REMINDER.sub("", string(block.get("text"))) for block in blocks]
            self._prompt([text for text in texts if text.strip()], bool(record.get("isMeta")))

    def _prompt(self, texts: list[str], is_meta: bool) -> None:
        text = "\n\n".join(texts)
        if "<command-name>" in text:
            # A slash command's request is its arguments; with none, it is the prompt that it expands to.
            arguments = text.partition("<command-args>")[2].partition("</command-args>")[0]
            self._session.request(arguments)
            self._awaits_expansion = not arguments.strip()
        elif texts:
            if not is_meta or self._awaits_expansion:
                self._session.request("\n\n".join(text for text in texts if not _INJECTED.match(text)))
            self._awaits_expansion = False

    def _tool(self, block: Record, is_main: bool) -> None:
        name, given = string(block.get("name")), mapping(block.get("input"))
        session, call = self._session, string(block.get("id"))
        if name not in ("TodoWrite", "TaskCreate", "TaskUpdate", "TaskList", "TaskGet"):
            session.call(f"{name} {subject(given)}", name in _WRITERS)
        elif name == "TodoWrite" and is_main and isinstance(given.get("todos"), list):
            plan = [
                (string(todo.get("content")), string(todo.get("status"))) for todo in mappings(given["todos"])
            ]
            session.plan_call(call, partial(session.replace_plan, plan))
        elif name == "TaskCreate" and is_main:
            self._creating.add(call)
            session.plan_call(call, partial(session.update_step, call, "pending", _task_text(given)))
        elif name == "TaskUpdate":
            task = next((str(given[key]) for key in ("taskId", "task_id", "id") if key in given), "")
            if task in self._tasks:
                session.plan_call(
                    call, partial(session.update_step, self._tasks[task], string(given.get("status")))
                )

    def _task_created(self, block: Record, record: Record) -> None:
        call = string(block.get("tool_use_id"))
        if call in self._creating:
            task = mapping(mapping(record.get("toolUseResult")).get("task")).get("id")
            spelled = re.search(r"#(\d+)", str(block.get("content")))
            self._tasks[str(task) if task is not None else spelled[1] if spelled else call] = call


def _task_text(given: Record) -> str:
    return ": ".join(filter(None, (string(given.get("subject")), string(given.get("description")))))
