"""Recordings of a session: HTTP archives, Playwright traces and videos."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

from enforcer.artifacts.results import Flaw, NotEvidence
from enforcer.artifacts.text import dig, json_of
from enforcer.core import limits
from enforcer.core.text import quoted

_TRUNCATED = "is a truncated video"
_NO_FRAMES = "is a video with no frames"
_EBML, _SEGMENT, _TRACKS, _CLUSTER = 0x1A45DFA3, 0x18538067, 0x1654AE6B, 0x1F43B675


def examine_archive(content: bytes) -> None:
    """An error status is no flaw, because the claim may be that a request is refused."""
    entries = dig(json_of(content), "log", "entries")
    if not isinstance(entries, list):
        raise Flaw("is not an HTTP archive")
    if not entries:
        raise Flaw("is an HTTP archive with no request")
    statuses = (dig(entry, "response", "status") for entry in entries if dig(entry, "request", "url"))
    if not any(isinstance(status, int) and status >= 100 for status in statuses):
        raise Flaw("is an HTTP archive in which no request was answered")


def examine_trace(content: bytes) -> None:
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


def examine_video(extension: str, content: bytes) -> None:
    """The container must be whole and hold frames. The frames themselves are not decoded."""
    if extension in ("webm", "mkv") and content.startswith(_EBML.to_bytes(4)):
        _examine_matroska(content)
    elif extension == "avi" and content.startswith(b"RIFF") and content[8:12] == b"AVI ":
        _examine_avi(content)
    elif extension in ("mp4", "m4v", "mov") and content[4:8] in (b"ftyp", b"moov", b"mdat", b"wide", b"free"):
        _examine_boxes(content)
    else:
        raise Flaw(f"is not a video in the {extension.upper()} format")


def _examine_boxes(content: bytes) -> None:
    largest: dict[bytes, int] = {}
    offset = 0
    while offset + 8 <= len(content):
        size, name = int.from_bytes(content[offset : offset + 4]), content[offset + 4 : offset + 8]
        if size == 1:
            size = int.from_bytes(content[offset + 8 : offset + 16])
        elif size == 0:
            size = len(content) - offset
        if size < 8 or offset + size > len(content):
            raise Flaw(_TRUNCATED)
        largest[name] = max(size, largest.get(name, 0))
        offset += size
    if b"moov" not in largest:
        raise Flaw(_TRUNCATED)
    if largest.get(b"mdat", 0) <= 16 or b"vide" not in content:
        raise Flaw(_NO_FRAMES)


def _number(content: bytes, offset: int) -> tuple[int, int]:
    """A Matroska number, with its length marker, and its length in bytes."""
    length = 9 - content[offset].bit_length() if offset < len(content) else 9
    if length > 8 or offset + length > len(content):
        raise Flaw(_TRUNCATED)
    return int.from_bytes(content[offset : offset + length]), length


def _examine_matroska(content: bytes) -> None:
    seen, offset = set(), 0
    while offset < len(content):
        name, name_length = _number(content, offset)
        marked, size_length = _number(content, offset + name_length)
        offset += name_length + size_length
        marker = 1 << 7 * size_length
        size = marked - marker
        seen.add(name)
        if size == marker - 1:
            continue  # a live recording does not know its sizes, so its children follow directly
        if offset + size > len(content):
            raise Flaw(_TRUNCATED)
        offset += 0 if name == _SEGMENT else size
    if not {_TRACKS, _CLUSTER} <= seen:
        raise Flaw(_NO_FRAMES)


def _examine_avi(content: bytes) -> None:
    if int.from_bytes(content[4:8], "little") + 8 > len(content):
        raise Flaw(_TRUNCATED)
    frames = content.partition(b"movi")[2]
    if b"00dc" not in frames and b"00db" not in frames:
        raise Flaw(_NO_FRAMES)
