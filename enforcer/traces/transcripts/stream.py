"""Reading a log of any size, one JSON record a line, or else one document that lists its messages."""

import io
import json
from collections.abc import Iterable, Iterator
from typing import IO, Protocol

from enforcer.core import limits
from enforcer.core.documents.encoding import decode
from enforcer.core.documents.json_document import JsonDocument
from enforcer.core.errors import DocumentError
from enforcer.traces.model import Trace
from enforcer.traces.transcripts import claude, codex, copilot, gemini, opencode
from enforcer.traces.transcripts.session import Record, Transcript, mapping

_READERS = (
    *(claude.ClaudeReader, codex.CodexReader, copilot.CopilotReader),
    *(gemini.GeminiReader, opencode.OpenCodeReader),
)


class Reader(Protocol):
    def take(self, record: Record) -> None: ...


def read_transcript(file: IO[bytes]) -> Trace | None:
    """None if no record is an agent's. The file must be seekable, and is left open."""
    _, codec, mark = decode(file.read(4), lenient=True)
    for read in (_records, _messages):
        file.seek(len(mark))
        text = io.TextIOWrapper(file, codec, errors="replace")
        try:
            session = Transcript("")
            if _take(read(text, session), session):
                return session.trace()
        finally:
            text.detach()
    return None


def _take(records: Iterable[Record], session: Transcript) -> bool:
    reader: Reader | None = None
    for record in records:
        if reader is None and (kind := next((kind for kind in _READERS if kind.recognises(record)), None)):
            session.agent, reader = kind.agent, kind(session)
        if reader:
            reader.take(record)
        else:
            session.skipped[str(record.get("type", "untyped"))] += 1
    return reader is not None


def _messages(text: io.TextIOWrapper, session: Transcript) -> Iterator[Record]:
    try:
        document = JsonDocument(text.read(limits.ARTIFACT_BYTES))
        messages = mapping(document.data).get("messages")
    except DocumentError:
        return
    if isinstance(messages, list):
        counted_to, session.line = 0, 1
        for message, span in zip(messages, document.children(("messages",)), strict=False):
            session.line += document.text.count("\n", counted_to, span.start)
            counted_to = span.start
            yield mapping(message)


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
