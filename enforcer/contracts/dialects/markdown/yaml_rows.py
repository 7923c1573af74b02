"""A fenced YAML list, read as the rows of a table. Real ones are often not valid YAML, so this goes by lines."""

from collections.abc import Iterator

from enforcer.contracts.dialects.markdown.blocks import Block, yaml_value
from enforcer.contracts.dialects.markdown.isc_ids import ISC_ID
from enforcer.core.patterns import regex

_DASH = regex(r"( *)- ")
_ID_KEY = regex(rf" *[\"']?({ISC_ID})[\"']?:")
_MEMBER = regex(r"( *(?:- +)?)[\"']?(\w[\w -]{0,40})[\"']?:(?: |$)")
# The order of the table's columns, so that neither the order of keys nor the choice of form is a change.
_COLUMNS = ("isc", "id", "type", "check", "threshold", "tool", "anchors_to", "severity")


def rows_of(fence: Block) -> Iterator[Block]:
    lines = [
        (number, line.expandtabs(2))
        for number, line in enumerate(fence.text.split("\n"), fence.start + 1)
        if line.strip() and not line.lstrip().startswith("#")
    ]
    keyed = [index for index, (_, line) in enumerate(lines) if _ID_KEY.match(line)]
    dashes = {index: len(dash[1]) for index, (_, line) in enumerate(lines) if (dash := _DASH.match(line))}
    outermost = min(dashes.values(), default=0)
    starts = sorted({0, *(keyed or (index for index, depth in dashes.items() if depth == outermost))})
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True) if lines else ():
        if cells := _cells([line for _, line in lines[start:end]]):
            name = next(iter(cells.values()))
            yield Block(name, lines[start][0], lines[end - 1][0] + 1, fence.headings, cells=cells)


def _cells(lines: list[str]) -> dict[str, str]:
    members: list[tuple[str, list[str]]] = []
    if key := _ID_KEY.match(lines[0]):
        members, lines = [("isc", [key[1]]), ("check", [lines[0][key.end() :]])], lines[1:]
    depth = None
    for line in lines:
        member = _MEMBER.match(line)
        if member and depth in (None, len(member[1])):
            depth = len(member[1])
            members.append((member[2].strip().lower(), [line[member.end() :]]))
        elif members:
            members[-1][1].append(line)
        else:
            members.append(("check", [line]))
    cells: dict[str, str] = {}
    for name, parts in sorted(members, key=lambda member: _rank(member[0])):
        if text := yaml_value("\n".join(parts).strip()):
            cells[name] = f"{cells[name]} {text}" if name in cells else text
    return cells


def _rank(name: str) -> tuple[int, str]:
    return _COLUMNS.index(name) if name in _COLUMNS else len(_COLUMNS), name
