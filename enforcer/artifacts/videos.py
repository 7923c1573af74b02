"""A video's container must be whole and hold frames. The frames themselves are not decoded."""

from enforcer.artifacts.flaws import Flaw

_TRUNCATED = "is a truncated video"
_NO_FRAMES = "is a video with no frames"
_EBML, _SEGMENT, _TRACKS, _CLUSTER = 0x1A45DFA3, 0x18538067, 0x1654AE6B, 0x1F43B675


def examine(extension: str, content: bytes) -> None:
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
