"""The reader of each kind of artifact."""

from collections.abc import Callable

from enforcer.artifacts import archives, logs, pictures, traces, videos

# Each takes the extension and the content, and raises `Flaw`. A picture's returns the hash of its pixels.
READERS: dict[str, Callable[[str, bytes], str | None]] = {
    "picture": pictures.examine,
    "video": videos.examine,
    "log": logs.examine,
    "report": logs.examine_report,
    "http-archive": archives.examine,
    "browser-trace": traces.examine,
}
