"""Going through the inbox at a terminal, one key an item."""

import os
from contextlib import suppress
from pathlib import PurePosixPath

from enforcer.commands.amend import showing
from enforcer.commands.review.inbox import Item
from enforcer.commands.review.showing import describe_item
from enforcer.commands.review.sitting import Sitting, is_vacuous
from enforcer.core.errors import EnforcerError
from enforcer.core.terminal import Terminal, edit_copy
from enforcer.reporters.terminal import Pen

_WORDS = {
    "a": "[a]ccept",
    "x": "it e[x]isted before",
    "e": "[e]dit",
    "d": "[d]rop it",
    "t": "a[t]test",
    "r": "[r]eject",
    "l": "[l]eave",
    "u": "[u]ndo",
    "q": "[q]uit",
}


class Walk:
    def __init__(self, sitting: Sitting, terminal: Terminal, pen: Pen) -> None:
        self.sitting, self._terminal, self._pen = sitting, terminal, pen
        self._position = 0
        # Each item that was passed, and the sitting as it stood before it.
        self._history: list[tuple[int, Sitting]] = []
        # What was typed in the editor and refused, to go on from.
        self._unsaved: bytes | None = None

    def go_on(self) -> None:
        items = self.sitting.inbox.items
        while self._position < len(items):
            item, before = items[self._position], self.sitting.copy()
            if self.sitting.is_moot(item):
                self._position += 1
                continue
            number = f"[{self._position + 1}/{len(items)}] "
            self._terminal.write(f"\n{describe_item(self.sitting, item, self._pen, number)}\n")
            key = self._settle(item)
            if key == "q":
                return
            if key == "u":
                self.undo()
            else:
                self._history.append((self._position, before))
                self._position += 1

    def undo(self) -> None:
        self._position, self.sitting = self._history.pop()

    def _settle(self, item: Item) -> str:
        keys, self._unsaved = self._keys(item), None
        prompt = "  ".join(words for key, words in _WORDS.items() if key in keys)
        # For a pass, to accept it is to give your word on it.
        keys += "a" if item.kind == "pass" else ""
        while True:
            key, before = self._terminal.key(f"{prompt} > ", keys), self.sitting.copy()
            try:
                if self._act(key, item):
                    return key
            except EnforcerError as error:
                self.sitting = before
                self._terminal.write(self._pen(f"{error.cause} {error.remedy}", "warning") + "\n")

    def _keys(self, item: Item) -> str:
        sitting = self.sitting
        keys = "rlq" + ("u" if self._history else "")
        if item.kind == "pass":
            return keys + ("xt" if is_vacuous(item) else "t")
        with suppress(EnforcerError):
            keys += (
                "a" if sitting.proposed(item) is not None or sitting.undecided(item) or item.amendment else ""
            )
        keys += "e" if item.path in sitting.head and not item.amendment else ""
        if (found := sitting.current(item)) and found[0].has_statuses:
            is_asked_about = item.request is not None and not item.is_about_a_file
            keys += "d" if is_asked_about else ""
            keys += "t" if is_asked_about or (found[1].passing and not item.request) else ""
        return keys

    def _act(self, key: str, item: Item) -> bool:
        """False where the person thought better of it."""
        if key == "a":
            self.sitting.accept(item)
        elif key == "d":
            self.sitting.drop(item)
        elif key in "tx":
            self.sitting.give_word(item, "attested" if key == "t" else "existing")
        elif key == "e":
            return self._edit(item)
        elif key == "r":
            if not (note := self._terminal.line("Note for the agent (empty to go back): ")):
                return False
            self.sitting.reject(item, note)
        return True

    def _edit(self, item: Item) -> bool:
        head = self.sitting.head
        old = start = head.read(item.path) or b""
        with suppress(EnforcerError):
            start = self.sitting.proposed(item) or old
        found = None if item.is_about_a_file else self.sitting.current(item)
        line = found[1].line if found else next((one.line for one in item.findings if one.line), 1)
        editor = (
            os.environ.get("VISUAL") or os.environ.get("EDITOR") or head.repository.ask("var", "GIT_EDITOR")
        )
        self._unsaved = content = edit_copy(
            editor or "vi", PurePosixPath(item.path).name, self._unsaved or start, line
        )
        # Leaving the editor without saving must not accept the proposal that it opened with.
        if content == start:
            self._terminal.write("You changed nothing.\n")
            return False
        self.sitting.write(item, content)
        self._terminal.write(
            "".join(f"{row}\n" for row in showing.painted(showing.file_diff(old, content, 0), self._pen))
        )
        return True
