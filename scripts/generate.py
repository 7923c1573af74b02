"""Write schemas/ and docs/rules.md from the models and the rule catalogue. A test fails when they drift."""

import json
from pathlib import Path

from enforcer.core.files import write_atomically
from enforcer.reporters.explanation import rules_page
from scripts import formats

ROOT = Path(__file__).resolve().parents[1]


def generated() -> dict[str, str]:
    files = {
        f"schemas/{name}.schema.json": json.dumps(formats.schema(name), indent=2) + "\n"
        for name in formats.MODELS
    }
    return files | {"docs/rules.md": rules_page()}


if __name__ == "__main__":
    for path, text in generated().items():
        if not (ROOT / path).exists() or (ROOT / path).read_text(encoding="utf-8") != text:
            write_atomically(ROOT / path, text.encode())
            print(f"Wrote {path}")
