"""What the readers of every agent's log build: requests, a to-do list and tool calls, turned into a trace."""

from collections import Counter, deque
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from enforcer.core import limits
from enforcer.core.errors import DocumentError
from enforcer.core.text import counted, listed, normalise, one_line
from enforcer.traces.model import Step, Trace

Record = dict[str, Any]
_LONGEST_GOAL = 20_000
# "Yes, go ahead" answers a question; the request came before it.
_SHORTEST_REQUEST = 5
_MOST_WAITING = 1000
# How Enforcer's own hooks begin, where an agent logs a refused stop as the user's words.
_OWN_WORDS = "Enforcer: "
_SUBJECTS = (
    "file_path",
    "filePath",
    "notebook_path",
    "command",
    "pattern",
    "path",
    "url",
    "query",
    "description",
)


def mapping(value: object) -> Record:
    """These formats are internal and change, so no value is assumed to have its usual type."""
    return value if isinstance(value, dict) else {}


def mappings(value: object) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def subject(arguments: Record) -> str:
    """What a tool call is about."""
    return next((text for key in _SUBJECTS if (text := string(arguments.get(key)))), "")


class Transcript:
    def __init__(self, agent: str) -> None:
        self.agent = agent
        self.line = 0
        self.skipped: Counter[str] = Counter()
        self.broken_lines = 0
        self._goal: Step | None = None
        self._requests = 0
        self._plan: dict[str, Step] = {}
        self._status: dict[str, str] = {}
        # The step most recently set in progress comes last.
        self._active: dict[str, None] = {}
        self._calls: list[Step] = []
        # Calls made while nothing was in progress, which the next step to be ticked off may claim.
        self._unclaimed: list[int] = []
        # A call to the plan counts only if it did not fail, so it and all that follows wait for its result.
        self._waiting: deque[tuple[str | None, int, Callable[[], None]]] = deque()
        self._results: dict[str | None, bool | None] = {}
        self._failed_plans = 0

    def plan_call(self, call: str, change: Callable[[], None]) -> None:
        self._results[call] = None
        self._wait(call, change)

    def answer(self, call: str, succeeded: bool) -> None:
        if call in self._results:
            self._results[call] = succeeded
            self._catch_up(everything=False)

    def _wait(self, call: str | None, action: Callable[[], None]) -> None:
        self._waiting.append((call, self.line, action))
        self._catch_up(everything=len(self._waiting) > _MOST_WAITING)

    def _catch_up(self, everything: bool) -> None:
        """With `everything`, a call whose result never came is taken to have worked."""
        now = self.line
        while self._waiting and (everything or self._results.get(self._waiting[0][0], True) is not None):
            call, self.line, action = self._waiting.popleft()
            if self._results.pop(call, True) is False:
                self._failed_plans += 1
            else:
                action()
        self.line = now

    def request(self, text: str) -> None:
        text = text.strip()[:_LONGEST_GOAL]
        if not text or text.startswith(_OWN_WORDS) or (self._goal and self._goal.text == text):
            return
        self._catch_up(everything=True)
        self._requests += 1
        if self._goal is None or (not self._plan and len(text.split()) >= _SHORTEST_REQUEST):
            self._goal = Step("goal", text=text, line=self.line)

    def replace_plan(self, items: Iterable[tuple[str, str]]) -> None:
        """A whole to-do list, as (text, status). It has no ids, so the text is the identity."""
        current = {normalise(text): status for text, status in items if text.strip()}
        for key in self._status.keys() - current.keys():
            self.update_step(key, "completed" if self._status[key] == "completed" else "deleted")
        for text, status in current.items():
            self.update_step(text, status, text)

    def update_step(self, key: str, status: str, text: str = "") -> None:
        if key not in self._plan:
            if not text.strip():
                return
            self._bound()
            self._plan[key] = Step("sub", f"s{len(self._plan) + 1}", normalise(text), self.line)
        elif text.strip():
            self._plan[key] = self._plan[key]._replace(text=normalise(text))
        if not status or status == self._status.get(key):
            return
        if status == "completed" and key not in self._active:
            for index in self._unclaimed:
                self._calls[index] = self._calls[index]._replace(name=self._plan[key].name)
            self._unclaimed = []
        self._status[key] = status
        self._active.pop(key, None)
        if status == "in_progress":
            self._active[key] = None
            self._unclaimed = []

    def call(self, text: str, writes: bool) -> None:
        self._wait(None, partial(self._credit, one_line(text, 200), writes))

    def _credit(self, text: str, writes: bool) -> None:
        self._bound()
        step = Step("act" if writes else "read", text=text, line=self.line)
        if self._plan and not self._active:
            self._unclaimed.append(len(self._calls))
        # With several steps in progress, nothing says which one the call serves.
        names = [self._plan[key].name for key in list(self._active)[-5:]]
        self._calls += [step._replace(name=name) for name in names] or [step]

    def _bound(self) -> None:
        if len(self._calls) + len(self._plan) >= limits.TRACE_LINES:
            raise DocumentError(f"the run is over the limit of {limits.TRACE_LINES:,} steps", self.line)

    def trace(self) -> Trace:
        self._catch_up(everything=True)
        plan = [
            step._replace(passed=self._status.get(key) == "completed") for key, step in self._plan.items()
        ]
        steps = [*([self._goal] if self._goal else []), *plan, *self._calls]
        return Trace(
            tuple(sorted(steps, key=lambda step: step.line or 0)), self.agent, tuple(self._remarks())
        )

    def _remarks(self) -> Iterable[str]:
        if self._goal:
            others = f", one of {self._requests}" if self._requests > 1 else ""
            yield f"Inferred: the goal is the request on line {self._goal.line}{others}."
        else:
            yield "Absent: a request from the user."
        calls = counted(len({(step.line, step.text) for step in self._calls}), "tool call")
        if self._plan:
            yield (
                f"Inferred: {counted(len(self._plan), 'sub-goal')} from the to-do list. Its {calls} "
                "are credited to the steps in progress, else to the next one ticked off."
            )
        else:
            yield f"Absent: a plan. The log has {calls} and no to-do list."
        if unfinished := [self._plan[key].name for key in self._plan if self._status.get(key) != "completed"]:
            yield f"Never ticked off: {listed(unfinished)}."
        if self._failed_plans:
            yield f"Skipped: {counted(self._failed_plans, 'call')} to the to-do list that failed."
        if self.skipped:
            kinds = listed([one_line(kind, 30) for kind, _ in self.skipped.most_common()], 3)
            yield f"Skipped: {counted(self.skipped.total(), 'record')} of other kinds ({kinds})."
        if self.broken_lines:
            yield f"Skipped: {counted(self.broken_lines, 'line')} that could not be read as a JSON record."
