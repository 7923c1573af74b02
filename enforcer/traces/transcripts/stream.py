"""Reading a log of any size, one JSON record a line."""

import io
import json
from collections.abc import Iterator
from typing import IO, Protocol

from enforcer.core import limits
from enforcer.core.documents.encoding import detect
from enforcer.traces.model import Trace
from enforcer.traces.transcripts import claude, codex
from enforcer.traces.transcripts.session import Record, Transcript

READERS = (claude.ClaudeReader, codex.CodexReader)


class Reader(Protocol):
    def take(self, record: Record) -> None: ...


def read_transcript(file: IO[bytes]) -> Trace | None:
    """None if no record is an agent's. The file must be seekable, and is left open."""
    mark, codec = detect(file.read(4))
    file.seek(len(mark))
    text = io.TextIOWrapper(file, codec, errors="replace")
    session = Transcript("")
    reader: Reader | None = None
    try:
        for record in _records(text, session):
            if reader is None and (kind := next((kind for kind in READERS if kind.recognises(record)), None)):
                session.agent, reader = kind.agent, kind(session)
            if reader:
                reader.take(record)
            else:
                session.skipped[str(record.get("type", "untyped"))] += 1
    finally:
        text.detach()
    return session.trace() if reader else None


def _records(text: io.TextIOWrapper, session: Transcript) -> Iterator[Record]:
    """The log of a live session may end in half a record."""
    while line := text.readline(limits.CONTRACT_BYTES):
        session.line += 1
        if len(line) == limits.CONTRACT_BYTES:
            while line and not line.endswith("\n"):
                line = text.readline(limits.MEGABYTE)
            line = "too long"
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            record = None
        if isinstance(record, dict):
            yield record
        elif line.strip():
            session.broken_lines += 1
