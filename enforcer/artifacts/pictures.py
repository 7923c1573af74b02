"""A picture must be what its name says, whole, and not blank."""

from enforcer.artifacts.results import Flaw

_SIGNATURES = {
    "PNG": (b"\x89PNG\r\n\x1a\n",),
    "JPEG": (b"\xff\xd8\xff",),
    "GIF": (b"GIF87a", b"GIF89a"),
    "BMP": (b"BM",),
    "TIFF": (b"II*\0", b"MM\0*"),
}
_ALIASES = {"JPG": "JPEG", "TIF": "TIFF"}


def format_of(content: bytes) -> str | None:
    if content.startswith(b"RIFF") and content[8:12] == b"WEBP":
        return "WEBP"
    return next((name for name, starts in _SIGNATURES.items() if content.startswith(starts)), None)


def examine(extension: str, content: bytes) -> str:
    """Returns the hash of its pixels."""
    named = _ALIASES.get(extension.upper(), extension.upper())
    actual = format_of(content)
    if actual is None:
        raise Flaw(f"is not a {named} picture")
    if actual != named:
        raise Flaw(f"holds a {actual} picture, but is named as a {named}")
    if actual == "PNG" and b"IEND\xaeB`\x82" not in content:
        raise Flaw("is a truncated picture")
    from enforcer.artifacts.pixels import pixel_hash  # Pillow is slow to load

    return pixel_hash(content, actual)
