"""The rule catalogue as text for `enforcer explain`, and as Markdown."""

import textwrap
from difflib import get_close_matches
from itertools import groupby

from enforcer.core.catalogue import GATES, RULES, Rule
from enforcer.core.errors import EnforcerError

_WIDTH = 88


def find_rule(name: str) -> Rule:
    if rule := RULES.get(name.strip().lower().replace("_", "-")):
        return rule

    close = [known for known in RULES if name and name.lower() in known] or get_close_matches(name, RULES)
    hint = f"Did you mean {' or '.join(close[:3])}? " if close else ""
    raise EnforcerError(f"There is no rule named {name!r}.", f"{hint}`enforcer explain` lists them all.")


def explain(rule: Rule) -> str:
    paragraphs = [
        f"{rule.name} ({rule.severity})\n{rule.summary}",
        _wrapped(f"Why: {rule.reason}"),
        f"Before:\n{textwrap.indent(rule.before, '    ')}\nAfter:\n{textwrap.indent(rule.after, '    ')}",
        _wrapped(f"Remedy: {rule.remedy}"),
    ]
    return "\n\n".join(paragraphs)


def index() -> str:
    width = max(map(len, RULES))
    sections = (
        "\n".join([gate, *(f"  {rule.name:{width}}  {rule.severity:7}  {rule.summary}" for rule in rules)])
        for gate, rules in by_gate()
    )
    return "\n\n".join(
        [*sections, "`enforcer explain RULE` gives a rule's reason, an example and the remedy."]
    )


def markdown(rule: Rule) -> str:
    example = f"Before:\n\n```text\n{rule.before}\n```\n\nAfter:\n\n```text\n{rule.after}\n```"
    return f"{rule.reason}\n\n{example}\n\n**Remedy.** {rule.remedy}"


def by_gate() -> list[tuple[str, list[Rule]]]:
    ordered = sorted(RULES.values(), key=lambda rule: GATES.index(rule.gate))
    return [(gate, list(rules)) for gate, rules in groupby(ordered, key=lambda rule: rule.gate)]


def _wrapped(text: str) -> str:
    return textwrap.fill(text, _WIDTH, break_on_hyphens=False, break_long_words=False)
