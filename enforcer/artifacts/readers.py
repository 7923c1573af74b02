"""The reader of each kind of artifact."""

from collections.abc import Callable

from enforcer.artifacts import logs, pictures, recordings

# Each takes the extension and the content, and raises `Flaw`. A picture's returns the hash of its pixels.
READERS: dict[str, Callable[[str, bytes], str | None]] = {
    "picture": pictures.examine,
    "video": recordings.examine_video,
    "log": logs.examine,
    "report": logs.examine_report,
    "http-archive": recordings.examine_archive,
    "browser-trace": recordings.examine_trace,
}
