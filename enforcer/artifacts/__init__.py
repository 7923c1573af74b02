"""Opening an artifact: is it what its name says, and does it speak against the claim?"""

from typing import NamedTuple

from enforcer.artifacts.results import Flaw, NotEvidence
from enforcer.core import limits
from enforcer.core.git.repository import content_hash, is_oversized, lfs_object
from enforcer.core.patterns import regex

_KINDS = {
    "picture": ("png", "jpg", "jpeg", "gif", "webp", "bmp", "tif", "tiff"),
    "video": ("mp4", "m4v", "mov", "webm", "mkv", "avi"),
    "log": ("log", "txt", "out", "output", "stdout", "stderr", "jsonl", "ndjson"),
    "report": ("xml", "trx", "json", "tap"),
    "http-archive": ("har",),
    "browser-trace": ("zip",),
}
_KIND_BY_EXTENSION = {extension: kind for kind, known in _KINDS.items() for extension in known}
_PROJECT_FILES = regex(
    r"(requirements([-_.].*)?|constraints|cmakelists|robots|licen[cs]e|readme|(claude-)?progress|app_spec)\.txt"
    r"|(package(-lock)?|[jt]sconfig(\.\w+)?|composer|receipt)\.json|pom\.xml"
)
EMPTY = "is empty"
_NOT_EVIDENCE = {
    "svg": "is an SVG, which is text that anyone can type, not a capture",
    "md": "is prose, which is not evidence",
}


class Inspection(NamedTuple):
    kind: str | None  # None: no kind of evidence at all, as against a bad one of its kind
    problem: str | None  # completes "ARTIFACT ..."
    hash: str  # of the content
    identity: str  # of a picture, a hash of its pixels; otherwise `hash`


def _extension(path: str) -> str:
    _, dot, extension = path.rpartition("/")[2].rpartition(".")
    return extension.lower() if dot else ""


def kind_of(path: str) -> str | None:
    """What the name says that the file is. None: not evidence."""
    if _PROJECT_FILES.fullmatch(path.rpartition("/")[2].lower()):
        return None
    return _KIND_BY_EXTENSION.get(_extension(path))


def inspect(path: str, content: bytes) -> Inspection:
    kind, extension, digest = kind_of(path), _extension(path), content_hash(content)
    if kind is None:
        other = "is not a picture, video, log, test report, HTTP archive or browser trace"
        return Inspection(None, _NOT_EVIDENCE.get(extension, other), digest, digest)
    if is_oversized(content) or len(content) > limits.ARTIFACT_BYTES:
        return Inspection(
            kind, f"is over the limit of {limits.ARTIFACT_BYTES // limits.MEGABYTE} MB", digest, path
        )
    if pointer := lfs_object(content):
        return Inspection(kind, None if pointer[1] else EMPTY, digest, digest)
    if not content or content.isspace():
        return Inspection(kind, EMPTY, digest, digest)
    try:
        return Inspection(kind, None, digest, _examine(kind, extension, content) or digest)
    except Flaw as flaw:
        return Inspection(None if isinstance(flaw, NotEvidence) else kind, str(flaw), digest, digest)


def _examine(kind: str, extension: str, content: bytes) -> str | None:
    """Raises `Flaw`, or returns a picture's identity. Each reader loads late, since most checks need none."""
    if kind == "picture":
        from enforcer.artifacts import pictures

        return pictures.examine(extension, content)
    from enforcer.artifacts import logs, recordings

    if kind == "log":
        logs.examine_log(content)
    elif kind == "report":
        logs.examine_report(extension, content)
    elif kind == "video":
        recordings.examine_video(extension, content)
    elif kind == "http-archive":
        recordings.examine_archive(content)
    else:
        recordings.examine_trace(content)
    return None
