"""Bounds on input, far above real use. Past one, Enforcer refuses instead of hanging."""

MEGABYTE = 1024 * 1024

CONTRACT_BYTES = 64 * MEGABYTE
NESTING = 100
ARTIFACT_BYTES = 256 * MEGABYTE
OUTPUT_BYTES = 64 * MEGABYTE
# What a pass commits of a log. The rest stays in the git folder.
COMMITTED_LOG_BYTES = 16_000
PICTURE_PIXELS = 100_000_000
TRACE_LINES = 100_000
