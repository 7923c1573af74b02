"""Copilot keeps its to-do list in SQLite, so its statements are run again on a table in memory."""

import sqlite3
from itertools import count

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
