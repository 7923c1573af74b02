"""Artifacts as something that a page can hold."""

import base64
import io
import re
from typing import Literal, NamedTuple

from enforcer.artifacts import kind_of
from enforcer.core import limits
from enforcer.core.documents.encoding import decode
from enforcer.core.errors import DocumentError
from enforcer.core.git import Snapshot
from enforcer.core.git.content import lfs_object
from enforcer.core.git.repository import is_oversized
from enforcer.core.masking import mask
from enforcer.core.patterns import regex

PAGE_BYTES = 24 * limits.MEGABYTE
_VIDEO_BYTES = 4 * limits.MEGABYTE
_PICTURE_BYTES = 300_000
_PICTURE_SIZE = (1600, 4000)
_LOG_START, _LOG_END = 2000, 8000
_PICTURE_TYPES = {"PNG": "png", "JPEG": "jpeg", "GIF": "gif", "WEBP": "webp"}
_VIDEO_TYPES = {"webm": "webm", "mp4": "mp4", "m4v": "mp4"}
_COLOUR_CODE = regex(r"\x1b\[[0-9;?]*[A-Za-z]")


class Exhibit(NamedTuple):
    path: str
    anchor: str
    # `content` is a data URI, text, or why there is only a name. A repeat links to the first one.
    form: Literal["picture", "video", "text", "name", "repeat"]
    content: str = ""


class Gallery:
    """Embeds each artifact once, until the page is full."""

    def __init__(self, snapshot: Snapshot | None) -> None:
        self._snapshot = snapshot
        self._room = PAGE_BYTES
        self._first: dict[str, Exhibit] = {}

    def exhibit(self, path: str) -> Exhibit:
        if first := self._first.get(path):
            return first if first.form == "name" else Exhibit(path, first.anchor, "repeat")
        self._first[path] = self._open(Exhibit(path, f"artifact-{len(self._first) + 1}", "name"))
        self._room -= len(self._first[path].content)
        return self._first[path]

    def _open(self, named: Exhibit) -> Exhibit:
        path, snapshot = named.path, self._snapshot
        if self._room <= 0:
            return named._replace(content="left out to keep this page small")
        content = None if snapshot is None or snapshot.is_link(path) else snapshot.read(path)
        if content is None:
            return named
        if is_oversized(content):
            return named._replace(content="too large to show")
        if lfs_object(content):
            return named._replace(content="stored in Git LFS")
        kind, extension = kind_of(path), path.rpartition(".")[2].lower()
        if kind == "picture" and (picture := _picture(content)):
            return named._replace(form="picture", content=picture)
        if kind == "video" and extension in _VIDEO_TYPES and len(content) <= _VIDEO_BYTES:
            return named._replace(form="video", content=_uri(f"video/{_VIDEO_TYPES[extension]}", content))
        if kind in ("log", "report") and (text := _excerpt(content)):
            return named._replace(form="text", content=text)
        return named._replace(content=f"{(kind or 'file').replace('-', ' ')}, {len(content):,} bytes")


def _uri(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def _picture(content: bytes) -> str | None:
    from PIL import Image

    try:
        with Image.open(io.BytesIO(content), formats=[*_PICTURE_TYPES, "BMP", "TIFF"]) as image:
            if image.format in _PICTURE_TYPES and len(content) <= _PICTURE_BYTES:
                return _uri(f"image/{_PICTURE_TYPES[image.format]}", content)
            if image.width * image.height > limits.PICTURE_PIXELS:
                return None
            image.thumbnail(_PICTURE_SIZE)
            smaller = io.BytesIO()
            image.convert("RGBA").save(smaller, "WEBP", quality=80, method=2)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    return _uri("image/webp", smaller.getvalue())


def _excerpt(content: bytes) -> str:
    """A long log keeps its start, which names the command, and its end, which has the result."""
    try:
        text = decode(content).text
    except DocumentError:
        text = content.decode(errors="replace")
    text = mask(_COLOUR_CODE.sub("", text))
    if (skipped := len(text) - _LOG_START - _LOG_END) > 0:
        text = f"{text[:_LOG_START]}\n\n[… {skipped:,} characters left out …]\n\n{text[-_LOG_END:]}"
    return re.sub(r"\r+\n?", "\n", text).strip("\n")
