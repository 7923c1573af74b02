"""Opening an artifact: is it what its name says, and does it speak against the claim?

Each format's reader is imported only when a file of that format is opened.
"""

from importlib import import_module
from typing import NamedTuple

from enforcer.artifacts.flaws import Flaw, NotEvidence
from enforcer.core import limits
from enforcer.core.git.content import content_hash, lfs_object
from enforcer.core.git.repository import is_oversized
from enforcer.core.patterns import regex

# Kind -> the module with its `examine(extension, content)`, and its extensions.
_KINDS = {
    "picture": ("pictures", ("png", "jpg", "jpeg", "gif", "webp", "bmp", "tif", "tiff")),
    "video": ("videos", ("mp4", "m4v", "mov", "webm", "mkv", "avi")),
    "log": ("logs", ("log", "txt", "out", "output", "stdout", "stderr", "jsonl", "ndjson")),
    "report": ("reports", ("xml", "trx", "json", "tap")),
    "http-archive": ("archives", ("har",)),
    "browser-trace": ("traces", ("zip",)),
}
_KIND_BY_EXTENSION = {extension: kind for kind, (_, known) in _KINDS.items() for extension in known}
_PROJECT_FILES = regex(
    r"(requirements([-_.].*)?|constraints|cmakelists|robots|licen[cs]e|readme|(claude-)?progress|app_spec)\.txt"
    r"|(package(-lock)?|[jt]sconfig(\.\w+)?|composer|receipt)\.json|pom\.xml"
)
_NOT_EVIDENCE = {
    "svg": "is an SVG, which is text that anyone can type, not a capture",
    "md": "is prose, which is not evidence",
}


class Inspection(NamedTuple):
    kind: str | None  # None: no kind of evidence at all, as against a bad one of its kind
    problem: str | None  # completes "ARTIFACT ..."
    identity: str  # of a decoded picture, a hash of its pixels; otherwise of the content


def _extension(path: str) -> str:
    _, dot, extension = path.rpartition("/")[2].rpartition(".")
    return extension.lower() if dot else ""


def kind_of(path: str) -> str | None:
    """What the name says that the file is. None: not evidence."""
    if _PROJECT_FILES.fullmatch(path.rpartition("/")[2].lower()):
        return None
    return _KIND_BY_EXTENSION.get(_extension(path))


def inspect(path: str, content: bytes, deep: bool = True) -> Inspection:
    """Without `deep`, a picture is judged by its signature and not decoded."""
    kind, extension, identity = kind_of(path), _extension(path), content_hash(content)
    if kind is None:
        other = "is not a picture, video, log, test report, HTTP archive or browser trace"
        return Inspection(None, _NOT_EVIDENCE.get(extension, other), identity)
    if is_oversized(content) or len(content) > limits.ARTIFACT_BYTES:
        return Inspection(kind, f"is over the limit of {limits.ARTIFACT_BYTES // limits.MEGABYTE} MB", path)
    if pointer := lfs_object(content):
        return Inspection(kind, None if pointer[1] else "is empty", identity)
    if not content or content.isspace():
        return Inspection(kind, "is empty", identity)
    try:
        import_module(f"{__name__}.{_KINDS[kind][0]}").examine(extension, content)
        if deep and kind == "picture":
            from enforcer.artifacts.pixels import pixel_hash

            identity = pixel_hash(content)
    except Flaw as flaw:
        return Inspection(None if isinstance(flaw, NotEvidence) else kind, str(flaw), identity)
    return Inspection(kind, None, identity)
