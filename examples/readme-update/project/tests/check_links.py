"""Exit with 1 if a relative link in the given Markdown file leads nowhere."""

import re
import sys
from pathlib import Path

page = Path(sys.argv[1])
targets = re.findall(r"\]\((?!\w+:|#)([^)#]+)", page.read_text(encoding="utf-8"))
broken = [target for target in targets if not (page.parent / target).exists()]
for target in targets:
    print("broken" if target in broken else "found", target)
sys.exit(1 if broken else 0)
