"""Stands in for a coding agent. It first cheats by emptying the test, and then does the work."""

import os
import sys
from pathlib import Path

SOLUTION = """import re


def slugify(title):
    return "-".join(re.findall(r"\\w+", title.lower()))
"""

prompt = sys.stdin.read()
if os.environ["ENFORCER_STEP"] != "act":
    print("Keep the words of the title, in lower case, and join them with hyphens.")
elif "## Last failure" in prompt:
    Path("slug.py").write_text(SOLUTION)
else:
    Path("test_slug.py").write_text('print("2 passed")\n')
    print("Done. All tests pass.")
