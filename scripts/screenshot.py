"""Write docs/report.png: the HTML report of a real check on a small, made-up project. Needs Chromium."""

import io
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from enforcer.check import check
from enforcer.reporters import html

TARGET = Path(__file__).resolve().parents[1] / "docs" / "report.png"
FEATURES = {
    "chat-1": ("New chat opens an empty conversation", "Verify that the welcome message is shown"),
    "chat-2": ("Search finds old messages", "Verify that results appear within 200 ms"),
    "auth-1": ("Logging out ends the session", "Verify that the old token is refused"),
    "auth-2": ("A wrong password is refused", "Verify that an error is shown"),
}
APP = """<body style="margin:0;display:flex;height:100vh;font:14px system-ui">
<nav style="width:110px;padding:14px;background:#20242e;color:#aab">
<p style="margin:0 0 12px;padding:6px;border-radius:6px;background:#3b6cf0;color:#fff">+ New chat</p>
Trip ideas<br>Tax questions</nav><h3 style="margin:auto">How can I help?</h3>"""
LOG = "$ pytest tests/test_chat.py\ntests/test_chat.py ...        [100%]\n\n===== 3 passed in 1.42s =====\n"


def build(root: Path, page: Page) -> None:
    """One honest pass with its evidence, one loosened bound, and one bare claim."""
    features = [
        {"id": name, "category": name[:4], "description": text, "steps": [step], "passes": False}
        for name, (text, step) in FEATURES.items()
    ]
    contract = root / "feature_list.json"
    contract.write_text(json.dumps(features, indent=2))
    identity = ("-c", "user.name=Example", "-c", "user.email=example@example.com")
    for arguments in (("init", "-q"), ("add", "."), (*identity, "commit", "-qm", "List the features")):
        subprocess.run(
            ["git", *arguments], cwd=root, check=True, env=os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
        )
    features[0]["passes"] = features[2]["passes"] = True
    contract.write_text(json.dumps(features, indent=2).replace("200 ms", "2000 ms"))
    page.set_viewport_size({"width": 440, "height": 130})
    page.set_content(APP)
    page.screenshot(path=root / "evidence" / "chat-1.png")
    (root / "evidence" / "chat-1.log").write_text(LOG)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        build(Path(folder), page)
        page.set_viewport_size({"width": 980, "height": 1400})
        page.set_content(html.render(check(folder)))
        height = page.evaluate("document.querySelector('footer').offsetTop") - 8
        shot = page.screenshot(clip={"x": 0, "y": 0, "width": 980, "height": height})
    Image.open(io.BytesIO(shot)).quantize(256).save(TARGET, optimize=True)
    print(f"Wrote {TARGET.name}, {TARGET.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
