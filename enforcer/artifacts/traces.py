"""Playwright traces: a zip file whose `.trace` members hold one event a line."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

from enforcer.artifacts.flaws import Flaw, NotEvidence
from enforcer.artifacts.plain import dig
from enforcer.core import limits
from enforcer.core.text import quoted


def examine(extension: str, content: bytes) -> None:
    acted = False
    try:
        for event in _events(content):
            # Only the test runner writes these. An action's own error may have been expected and caught.
            if dig(event, "type") == "error":
                raise Flaw(f"is the trace of a failed test: {quoted(str(dig(event, 'message')))}")
            acted = acted or dig(event, "type") in ("before", "action", "frame-snapshot", "screencast-frame")
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        raise Flaw("is a truncated or damaged browser trace") from error
    if not acted:
        raise Flaw("is a browser trace in which nothing happened")


def _events(content: bytes) -> Iterator[Any]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = [member for member in archive.infolist() if member.filename.endswith(".trace")]
        if not members:
            raise NotEvidence("is a zip file, but not a Playwright trace")
        if sum(member.file_size for member in members) > limits.ARTIFACT_BYTES:
            raise Flaw(f"unpacks to over the limit of {limits.ARTIFACT_BYTES // limits.MEGABYTE} MB")
        for member in members:
            with archive.open(member) as lines:
                yield from (json.loads(line) for line in lines if line.strip())
