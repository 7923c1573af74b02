"""Tests in the languages whose syntax Enforcer does not read. Their runners write JUnit or TRX."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from enforcer.core.documents.encoding import decode
from enforcer.core.patterns import regex
from enforcer.source.model import criteria_in

SUFFIXES = (
    *(".java", ".kt", ".scala", ".groovy", ".clj", ".cs", ".fs", ".vb", ".rb", ".php", ".swift", ".dart"),
    *(".c", ".cc", ".cpp", ".exs", ".lua", ".jl", ".r", ".bats", ".ps1", ".feature", ".robot"),
)
_LONGEST_LINE = 300
_COMMENT = regex(r"(?://|/\*|\*|#(?!\[))")
_SWITCHED_OFF = regex(r"(?://|#(?!\[))(?:.*[{};]|\s*end)$")
_ANNOTATIONS = regex(r"""(?:(?:@[\w.]++(?:\((?:"[^"]*+"|[^()"])*+\))?|#?\[(?:"[^"]*+"|[^\]"])*+\])\s*+)*+""")
_DECLARATION = regex(
    r"(?:\w++\s++){0,4}?(?:class\s++(\w+)|(?:void|Task|fun|func|function|def)\s++(?:`([^`]+)`|(\w+))"
    r"""|(?:it|test)[ (]++["'](.+?)["'])"""
)
# What is marked as a test is a method, whatever it returns.
_METHOD = regex(r"[^(=]*?\b(\w++)\s*+\(")
_MARKS_A_TEST = regex(r"[@\[](?:\w*(?:Test|Fact|Theory|TestMethod)|Test(?:Case|Factory|Template))\b")


class Passage(NamedTuple):
    """A line that may name a criterion."""

    # Its parts between quotes, and the ids in its `criterion:` comment.
    pieces: tuple[str, ...]
    criteria: tuple[str, ...]
    # The method or class that it annotates, comments on or declares, and whether that is marked as a test.
    declared: str = ""
    is_test: bool = False
    # The file's other classes that declare that name too.
    rivals: frozenset[str] = frozenset()

    def of(self, declaration: "Passage") -> "Passage":
        return declaration._replace(pieces=self.pieces, criteria=self.criteria)


def passages(content: bytes) -> Iterator[Passage]:
    found, owners = list(_with_classes(content)), defaultdict(set)
    for passage, owner in found:
        owners[passage.declared].add(owner)
    for passage, owner in found:
        rivals = owners[passage.declared] - {owner} if passage.declared else ()
        yield passage._replace(rivals=frozenset(rivals))


def _with_classes(content: bytes) -> Iterator[tuple[Passage, str]]:
    """Each passage, and the class around it, going by the indents."""
    above: list[Passage] = []
    classes: dict[int, str] = {}
    owner, is_annotated = "", False
    last, margin, is_test, open_brackets = Passage((), ()), 0, False, 0
    for whole in decode(content, lenient=True).text.splitlines():
        line, indent = whole.strip()[:_LONGEST_LINE], len(whole) - len(whole.lstrip())
        passage = Passage(tuple(re.split(r"[\"'`]", line)), criteria_in(line))
        if not is_annotated and (not line or _SWITCHED_OFF.match(line)):
            # What stands apart, or above code that is commented out, is not about the next test.
            yield from ((each, "") for each in (*above, passage) if not each.criteria or line)
            above = [each for each in above if each.criteria and not line]
            continue
        if _COMMENT.match(line):
            # Prose may use an id such as `login` as a plain word.
            if passage.criteria or re.search(r"\d", line):
                above.append(passage)
            else:
                yield passage, ""
            continue
        annotations = _ANNOTATIONS.match(line)
        rest = line[annotations.end() if annotations else 0 :]
        is_test |= bool(_MARKS_A_TEST.search(line))
        is_annotation = open_brackets > 0 or rest.startswith(("@", "[", "#["))
        if found := _DECLARATION.match(rest) or (is_test and not is_annotation and _METHOD.match(rest)):
            name = next(filter(None, found.groups()))
            classes = {at: outer for at, outer in classes.items() if at < indent}
            owner = classes[max(classes)] if classes else ""
            if "class" in found[0].split():
                classes[indent] = name
            last, margin = Passage((), (), name, is_test and indent not in classes), indent
            yield from ((each.of(last), owner) for each in (*above, passage))
        elif open_brackets > 0 or not rest or line.startswith(("@", "[", "#[")):
            bare = re.sub(r'"[^"]*"', "", line)
            open_brackets += bare.count("(") - bare.count(")")
            above.append(passage)
            is_annotated = True
            continue
        else:
            # A `criterion:` comment inside a method is that method's. One after its end is not.
            if indent <= margin and line not in ("{", "}", "end"):
                last = Passage((), ())
            for each in (*above, passage):
                yield each.of(last) if each.criteria else each, owner
        above, is_test, is_annotated, open_brackets = [], False, False, 0
    yield from ((each, "") for each in above)
