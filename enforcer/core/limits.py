"""Bounds on input, far above real use. Past one, Enforcer refuses instead of hanging."""

MEGABYTE = 1024 * 1024

CONTRACT_BYTES = 64 * MEGABYTE
NESTING = 100
ARTIFACT_BYTES = 256 * MEGABYTE
OUTPUT_BYTES = 64 * MEGABYTE
PICTURE_PIXELS = 100_000_000
TRACE_LINES = 100_000
