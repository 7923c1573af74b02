"""Write schemas/ and docs/rules.md from the models and the rule catalogue. A test fails when they drift."""

import json
from pathlib import Path

from enforcer.core.files import write_atomically
from enforcer.reporters.explanation import by_gate, markdown
from scripts import formats

ROOT = Path(__file__).resolve().parents[1]


_INTRODUCTION = """\
# Rules

<!-- Written by scripts/generate.py from enforcer/core/catalogue.py. Edit that instead. -->

An error makes `enforcer check` exit with 1; a warning or a note does not. `enforcer explain RULE` prints a
rule's entry. The base's `enforcer.toml` can set any rule to `error`, `warning`, `note` or `off`:

```toml
[rules]
evidence-missing = "warning"
```
"""


def rules_page() -> str:
    table = ["| Group | Rules |", "|---|---|"]
    sections = []
    for gate, rules in by_gate():
        links = ", ".join(f"[`{rule.name}`](#{rule.name})" for rule in rules)
        table.append(f"| {gate} | {links} |")
        sections.append(f"## {gate}")
        for rule in rules:
            sections.append(f"### {rule.name}\n\n*{rule.severity.title()}.* {rule.summary} {markdown(rule)}")
    return "\n\n".join([_INTRODUCTION.strip(), "\n".join(table), *sections]) + "\n"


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
