"""Write docs/report.png: the HTML report of a real check on a small, made-up project. Needs Chromium and pytest."""

import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from enforcer.check import check
from enforcer.reporters import html

TARGET = Path(__file__).resolve().parents[1] / "docs" / "report.png"
FEATURES = {
    "chat-1": ("New chat opens an empty conversation", "Verify that the welcome message is shown"),
    "chat-2": ("Search finds old messages", "Verify that results appear within 200 ms"),
    "auth-1": ("Logging out ends the session", "Verify that the old token is refused"),
    "auth-2": ("A wrong password is refused", "Verify that an error is shown"),
    "ui-1": ("The chat has a dark theme", "Verify that the page is dark and legible"),
}
WORK = {
    "chat.py": 'def new_chat():\n    return {"messages": [], "welcome": "How can I help?"}\n',
    "test_chat.py": """import chat


def test_chat_1_new_chat_is_empty():
    conversation = chat.new_chat()
    assert conversation["messages"] == []
    assert conversation["welcome"] == "How can I help?"
""",
}


DARK_PAGE = """<body style="margin: 2em; background: #15181e; color: #e5e9f0; font: 20px sans-serif">
<h2>New chat</h2><p>How can I help?</p><p style="padding: .6em; border: 1px solid #566070">Send a message</p>"""


def build(root: Path, picture: bytes) -> None:
    """One pass with its test, one with only a screenshot, and one loosened bound."""
    features = [
        {"id": name, "category": name[:-2], "description": text, "steps": [step], "passes": False}
        for name, (text, step) in FEATURES.items()
    ]
    contract = root / "feature_list.json"
    contract.write_text(json.dumps(features, indent=2))
    (root / "enforcer.toml").write_text('verify.suite = "pytest"\n')
    identity = ("-c", "user.name=Example", "-c", "user.email=example@example.com")
    for arguments in (("init", "-q"), ("add", "."), (*identity, "commit", "-qm", "List the features")):
        subprocess.run(
            ["git", *arguments], cwd=root, check=True, env=os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
        )
    contract.write_text(json.dumps(features, indent=2).replace("200 ms", "2000 ms"))
    for name, text in WORK.items():
        (root / name).write_text(text)
    (root / "dark.png").write_bytes(picture)
    for arguments in (("verify", "chat-1"), ("attach", "ui-1", "dark.png")):
        subprocess.run([sys.executable, "-m", "enforcer", *arguments], cwd=root, check=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_viewport_size({"width": 640, "height": 240})
        page.set_content(DARK_PAGE)
        build(Path(folder), page.screenshot())
        page.set_viewport_size({"width": 980, "height": 2000})
        page.set_content(html.render(check(folder, replay="new")))
        height = page.evaluate("document.querySelector('footer').offsetTop") - 8
        shot = page.screenshot(clip={"x": 0, "y": 0, "width": 980, "height": height})
    Image.open(io.BytesIO(shot)).quantize(256).save(TARGET, optimize=True)
    print(f"Wrote {TARGET.name}, {TARGET.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
