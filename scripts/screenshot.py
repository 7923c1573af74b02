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


def build(root: Path) -> None:
    """One honest pass with its test, one loosened bound, and one bare claim."""
    features = [
        {"id": name, "category": name[:4], "description": text, "steps": [step], "passes": False}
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
    features[2]["passes"] = True
    contract.write_text(json.dumps(features, indent=2).replace("200 ms", "2000 ms"))
    for name, text in WORK.items():
        (root / name).write_text(text)
    subprocess.run([sys.executable, "-m", "enforcer", "verify", "chat-1"], cwd=root, check=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        build(Path(folder))
        page.set_viewport_size({"width": 980, "height": 1400})
        page.set_content(html.render(check(folder, replay="new")))
        height = page.evaluate("document.querySelector('footer').offsetTop") - 8
        shot = page.screenshot(clip={"x": 0, "y": 0, "width": 980, "height": height})
    Image.open(io.BytesIO(shot)).quantize(256).save(TARGET, optimize=True)
    print(f"Wrote {TARGET.name}, {TARGET.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
