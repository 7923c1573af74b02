import io

import pytest
from PIL import Image, ImageDraw, PngImagePlugin

from enforcer.artifacts import inspect, kind_of
from enforcer.core import limits
from tests.support.repo import picture

FORMATS = {"png": "PNG", "jpg": "JPEG", "gif": "GIF", "webp": "WEBP", "bmp": "BMP", "tiff": "TIFF"}


def saved(image, kind="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def page(text="", ink="black", paper="white", mode="RGB"):
    image = Image.new(mode, (640, 360), paper)
    ImageDraw.Draw(image).text((10, 10), text, fill=ink)
    return image


@pytest.mark.parametrize(("extension", "kind"), FORMATS.items())
def test_each_format_whole_cut_and_blank(extension, kind):
    content = picture(kind=kind)
    assert inspect(f"a.{extension.upper()}", content)[:2] == ("picture", None)
    assert "truncated" in inspect(f"a.{extension}", content[: len(content) // 2]).problem
    assert inspect(f"a.{extension}", saved(page(), kind)).problem == "is a blank picture"


def test_near_blank_pictures():
    hidden = Image.open(io.BytesIO(picture())).convert("RGBA")
    hidden.putalpha(0)
    for image in (page("."), page("Logged in", ink="#fdfdfd"), page(paper="black"), hidden):
        assert inspect("a.png", saved(image)).problem == "is a blank picture"
    assert "too small" in inspect("a.png", saved(Image.new("RGB", (1, 1)))).problem


def test_a_page_with_one_word_is_not_blank():
    images = (
        page("Saved"),
        page("Saved", ink="#ddd", paper="#111"),
        page("Saved", ink="#f00", paper="#008200"),
        page("Saved", paper=(0, 0, 0, 0), mode="RGBA"),
        page("Saved", ink=30000, paper=60000, mode="I").convert("I;16"),
    )
    assert [inspect("a.png", saved(image)).problem for image in images] == [None] * 5


def test_an_animation_may_start_blank():
    content = saved(page(), "GIF", save_all=True, append_images=[page("Logged in")])
    assert inspect("a.gif", content).problem is None


def test_a_cameras_jpeg_with_several_pictures_is_a_jpeg():
    content = saved(page("Logged in"), "MPO", save_all=True, append_images=[page("Logged in")])
    assert inspect("a.jpg", content).problem is None


def test_the_name_must_be_true():
    assert inspect("a.png", picture(kind="JPEG")).problem == "holds a JPEG picture, but is named as a PNG"
    assert inspect("a.png", b"screenshot of the page").problem == "is not a PNG picture"
    assert inspect("a.png", b"").problem == "is empty"


def test_identity_follows_the_pixels():
    image, notes = page("Logged in"), PngImagePlugin.PngInfo()
    notes.add_text("for", "another criterion")
    copies = [
        ("a.png", saved(image)),
        ("b.png", saved(image.convert("RGBA"), compress_level=1, pnginfo=notes) + b"padding"),
        ("c.webp", saved(image, "WEBP", lossless=True)),
    ]
    identities = {inspect(*copy).identity for copy in copies}
    assert len(identities) == 1
    assert inspect("d.png", saved(page("Logged out"))).identity not in identities


def test_limits(monkeypatch):
    monkeypatch.setattr(limits, "PICTURE_PIXELS", 100)
    assert "over the limit" in inspect("a.png", picture()).problem
    monkeypatch.setattr(limits, "ARTIFACT_BYTES", 100)
    assert "over the limit" in inspect("a.log", b"x" * 101).problem


def test_an_lfs_pointer_stands_for_its_object():
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize "
    assert inspect("a.png", f"{pointer}12\n".encode()) == ("picture", None, "a" * 64, "a" * 64)
    assert inspect("a.png", f"{pointer}0\n".encode()).problem == "is empty"


@pytest.mark.parametrize(
    "path",
    ["a.svg", "a.md", "a.py", "a.html", "log", "a.png/b", "requirements.txt", "progress.txt", "package.json"],
)
def test_what_is_never_evidence(path):
    assert kind_of(path) is None
    assert inspect(path, b"<svg/>").problem
