"""A picture must be what its name says, whole, and not blank."""

import hashlib
import io
import warnings
from collections.abc import Iterator

from PIL import Image, ImageSequence, UnidentifiedImageError

from enforcer.artifacts.results import Flaw
from enforcer.core import limits

_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "WEBP", "TIFF")
# Pillow's MPO is a JPEG with more pictures after the first, as cameras write.
_ALIASES = {"JPG": "JPEG", "MPO": "JPEG", "TIF": "TIFF"}
_SHORTEST_SIDE = 8
# A step of up to this much, out of 255, is compression noise or too faint to read.
_FAINT = 8
# Fewer pixels than a two-letter word takes in small type.
_LEAST_INK = 30
_TOO_LARGE = f"is a picture over the limit of {limits.PICTURE_PIXELS:,} pixels"


def examine(extension: str, content: bytes) -> str:
    """Returns a hash of the pixels, which the format, the compression and the metadata do not change."""
    named = _ALIASES.get(extension.upper(), extension.upper())
    digest, blank = hashlib.sha256(), True
    try:
        with warnings.catch_warnings(action="ignore"):
            for frame in _frames(content, named):
                digest.update(b"%d %d " % frame.size)
                digest.update(frame.tobytes())
                blank = blank and _is_blank(frame)
    except Flaw:
        raise
    except UnidentifiedImageError as error:
        raise Flaw(f"is not a {named} picture") from error
    except Image.DecompressionBombError as error:
        raise Flaw(_TOO_LARGE) from error
    except Exception as error:  # Pillow's decoders raise nearly every built-in kind
        raise Flaw("is a truncated or damaged picture") from error
    if blank:
        raise Flaw("is a blank picture")
    return digest.hexdigest()


def _frames(content: bytes, named: str) -> Iterator[Image.Image]:
    with Image.open(io.BytesIO(content), formats=_FORMATS) as image:
        actual = _ALIASES.get(str(image.format), image.format)
        if actual != named:
            raise Flaw(f"holds a {actual} picture, but is named as a {named}")
        # Pillow stops reading a PNG once it has the pixels.
        if actual == "PNG" and b"IEND\xaeB`\x82" not in content:
            raise Flaw("is a truncated picture")
        if min(image.size) < _SHORTEST_SIDE:
            raise Flaw(f"is a picture of {image.width}×{image.height} pixels, too small to show anything")
        if image.width * image.height > limits.PICTURE_PIXELS:
            raise Flaw(_TOO_LARGE)
        budget = limits.PICTURE_PIXELS
        for frame in ImageSequence.Iterator(image):
            budget -= frame.width * frame.height
            if budget < 0:
                return  # a long recording is judged by its start
            yield _as_seen(frame)


def _as_seen(frame: Image.Image) -> Image.Image:
    if frame.mode.startswith("I"):
        frame = frame.convert("I").point(lambda value: value / 256)
    if not frame.has_transparency_data:
        return frame.convert("RGB")
    # On grey, both black and white marks show, and whatever is under full transparency does not.
    return Image.alpha_composite(Image.new("RGBA", frame.size, "grey"), frame.convert("RGBA")).convert("RGB")


def _is_blank(frame: Image.Image) -> bool:
    histogram = frame.histogram()
    for start in (0, 256, 512):
        counts = histogram[start : start + 256]
        background = counts.index(max(counts))
        if sum(counts) - sum(counts[max(0, background - _FAINT) : background + _FAINT + 1]) >= _LEAST_INK:
            return False
    return True
