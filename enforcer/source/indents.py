"""The indentation of source text, and moving lines to another indent."""

from enforcer.source.terms import Term


def before(source: bytes, position: int) -> bytes:
    """What precedes a position on its line."""
    return source[source.rfind(b"\n", 0, position) + 1 : position]


def indent_at(source: bytes, position: int) -> bytes:
    line = before(source, position)
    return line[: len(line) - len(line.lstrip())]


def reindented(source: bytes, term: Term, span: tuple[int, int], indent: bytes) -> bytes:
    """The text of `span`, to stand at another indent. Lines inside the strings of `term` stay as they are."""
    position, end = span
    old = indent_at(source, position)
    strings = [each for each in term.walk() if each.kind in ("string", "template")]
    strings = [each for each in strings if source.find(b"\n", each.start, each.end) >= 0]
    lines: list[bytes] = []
    for line in source[position:end].split(b"\n"):
        moves = lines and line.strip() and not any(each.start < position < each.end for each in strings)
        lines.append(indent + line.removeprefix(old) if moves else line)
        position += len(line) + 1
    return b"\n".join(lines)
