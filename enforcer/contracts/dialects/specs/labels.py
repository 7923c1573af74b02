"""The signs by which a spec says where its criteria are: labels such as "Acceptance criteria", and words of demand."""

import posixpath
import re
from collections.abc import Callable, Iterator

from enforcer.contracts.dialects.specs.outline import Node
from enforcer.core.patterns import regex

_ACCEPTANCE = (
    r"acceptance[ -](?:criteri(?:a|on)|scenarios?)|crit[èe]res d['’]acceptation|criterios de aceptaci[óo]n"
    r"|crit[ée]rios de aceit(?:a[çc][ãa]o|e)|(?:akzeptanz|abnahme)kriterien|criteri di accettazione|"
    r"acceptatiecriteria|критерии при[её]мки|验收(?:标准|条件)|驗收(?:標準|條件)|"
    r"受け?入れ?(?:基準|条件)|(?:인수|수락|수용) ?(?:기준|조건)"
)
LABEL = regex(
    rf"(?i)[\W\d_]{{0,12}}(?:(?:additional|detailed|functional|non-functional|technical|bdd|story) )?"
    rf"(?:{_ACCEPTANCE}|ACs?(?=[*_]{{0,2}}(?:[:：][*_]{{0,2}})?$))"
    r"[*_]{0,2}(?: ?[*_]?[(（][^()（）]{0,80}[)）])?[*_]{0,3}(?:[:：][*_]{0,2} ?|$|(?<=\*\*) )"
)
# "Scenario 2: Lock", "AC 2", "Критерий 2", "2. Lock".
NUMBERED = regex(
    r"[*_~\[]{0,4}(?P<words>(?:[^\W\d_]{1,12}[ #-]{0,2}){0,2}?)(?P<number>\d{1,4}(?:\.\d{1,4}){0,2})[a-z]?\b"
    r"[*_\]]{0,2}\s?[:：.—–-]?[*_]{0,2}\s*"
)
CRITERION_WORDS = regex(
    r"(?i)(?:acceptance )?(?:ac(?:-[a-z]{1,4})?|criteri(?:on|a)|[es]{1,2}[cz][eé]nario|cen[aá]rio"
    r"|критерий|сценарий|场景|シナリオ)\W*"
)
STEP = regex(r"(?i)[*_]{0,2}(?:given|when|then|and|but)\b")
DEMAND = regex(r"\b(?:SHALL|MUST)\b|(?i:^[*_ ]*given\b.{1,1000}\bthen\b)|\bWHEN\b.{1,1000}\bTHEN\b")
_ANY_LABEL = regex(r"\*\*[^*]{1,60}\*\*[:：]?|[^.]{1,60}[:：][*_]{0,2}")
_TOPIC = regex(
    r"(?i)\W*(?:happy paths?|errors?|edge|failures?|security|performance|accessibility|usability|reliability"
    r"|(?:non-)?functional)(?: (?:cases?|handling|paths?|scenarios?|requirements?|criteria))?\W*"
)

# In order: what only one tool writes comes first.
_FORMS = {
    "openspec": regex(r"^### .{0,12}Requirement:.*\n(?:(?!### ).*\n)*?#{3,4} .{0,4}Scenario", re.MULTILINE),
    "spec-kit": regex(r"^\W{0,12}FR-\d", re.MULTILINE),
    "gsd": regex(r"^[-*] \[.\] \W{0,4}\*\*(?!AC)[A-Z][A-Z\d-]{0,30}-\d+\s*\*\*", re.MULTILINE),
    "bmad": regex(r"(?i)^# \W{0,4}story \d|<frozen-after-approval", re.MULTILINE),
    "kiro": regex(r"(?i)^#{1,6} \W{0,4}(?:requirement|req)[ -]?\d", re.MULTILINE),
}
_LABEL_LINE = regex(rf"(?i)^[\W\d]{{0,12}}(?:{_ACCEPTANCE})", re.MULTILINE)


def tools_by_form(path: str, text: str) -> list[str]:
    """The spec tools whose form a file at any path may have. A design or a plan only quotes requirements."""
    name = posixpath.basename(path).lower()
    if name in ("design.md", "tasks.md", "plan.md"):
        return []
    text = text.replace("\r", "\n")
    tools = [tool for tool, form in _FORMS.items() if form.search(text)]
    # With no sign of a tool, a label of criteria or the file's name is enough.
    if _LABEL_LINE.search(text) or name in ("requirements.md", "bugfix.md"):
        tools += ["kiro", "bmad"]
    return tools


def names_a_criterion(node: Node) -> bool:
    """As "AC 2" and "Scenario 2" do."""
    title = NUMBERED.match(node.text)
    return bool(title and CRITERION_WORDS.fullmatch(title["words"]))


def is_a_label(node: Node) -> bool:
    """Whether it only heads what follows, as `**Notes:**` does."""
    may_head = node.kind == "paragraph" or (node.kind == "item" and bool(node.inside))
    return may_head and bool(_ANY_LABEL.fullmatch(node.text))


def changes_the_subject(node: Node) -> bool:
    """As `**Dependencies:**` does. `**Edge cases:**` only heads more criteria."""
    return is_a_label(node) and not _TOPIC.fullmatch(node.text)


def _ends(label: Node, node: Node) -> bool:
    if label.kind == "item":
        return node.start >= label.until
    if node.kind == "heading":
        if label.kind == "heading" and node.depth > label.depth:
            return False
        return not (names_a_criterion(node) or any(map(names_a_criterion, node.headings[-1:])))
    if label.kind == "heading" or node.parent or names_a_criterion(node) or STEP.match(node.text):
        return False
    return node.kind == "paragraph" and changes_the_subject(node)


def labelled(nodes: list[Node]) -> dict[Node, list[Node]]:
    """By each heading or line that announces acceptance criteria: what follows under it."""
    found: dict[Node, list[Node]] = {}
    label = None
    for node in nodes:
        if label and not _ends(label, node):
            found[label].append(node)
        elif node.kind not in ("code", "row") and LABEL.match(node.text):
            label, found[node] = node, []
        else:
            label = None
    return found


def look_like_criteria(nodes: list[Node], may_demand: Callable[[Node], bool]) -> Iterator[Node]:
    """What is listed under a label of criteria, and each demand in a place where `may_demand` expects one."""
    listed = {node for members in labelled(nodes).values() for node in members}
    for node, following in zip(nodes, [*nodes[1:], None], strict=False):
        if node.kind == "heading" or node.is_quoted or is_a_label(node) or is_a_header(node, following):
            continue
        is_listed = node in listed and (node.kind in ("item", "row") or STEP.match(node.text.lstrip()))
        if is_listed or (DEMAND.search(node.text) and (node in listed or may_demand(node))):
            yield node


def is_a_header(node: Node, following: Node | None) -> bool:
    """Whether it is the first row of a table. The rule after that row is no node."""
    return following is not None and node.kind == following.kind == "row" and following.start == node.end + 1
