"""Reads a file with tree-sitter, as terms."""

import warnings
from bisect import bisect_right
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from importlib import import_module
from itertools import accumulate

from tree_sitter import Language, Node, Parser

from enforcer.core.documents.encoding import decode
from enforcer.core.patterns import regex
from enforcer.source.indents import before
from enforcer.source.languages import LANGUAGES, language_of
from enforcer.source.outline import Grammar
from enforcer.source.terms import NOTHING, Term, hashed, tagged

_PUNCTUATION = frozenset("()[]{},;\n\0")
_COMMENTS = frozenset({"comment", "line_comment", "block_comment", "html_comment", "hash_bang_line"})
_ROLES = {"string": "literal", "number": "literal", "constant": "literal", "identifier": "name"}
_CODING = regex(rb"coding[:=][ \t]*+([-\w.]+)")
_ESCAPES = rb"\u000a +AAo-"
# Reading a term may take as long as it is deep, so whatever lies deeper is one literal.
_DEEPEST = 200


@dataclass(frozen=True, eq=False)
class SyntaxTree:
    path: str
    grammar: Grammar
    source: bytes  # in UTF-8 with plain newlines, which is what the terms' positions count in
    root: Term
    comments: list[tuple[int, int]]
    is_broken: bool

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.source.split(b"\n"))]

    @cached_property
    def _comments_by_end(self) -> dict[int, int]:
        return {start + len(self.source[start:end].rstrip()): start for start, end in self.comments}

    def line(self, position: int) -> int:
        return bisect_right(self._line_starts, position)

    def span(self, term: Term) -> tuple[int, int]:
        """Where a statement stands, with the comments right above it and at the end of its last line."""
        start, end = term.start, term.start + len(self.source[term.start : term.end].rstrip())
        while True:
            above = start
            while above and self.source[above - 1] in b" \t\n":
                above -= 1
            comment = self._comments_by_end.get(above)
            if (
                comment is None
                or self.source.count(b"\n", above, start) > 1
                or before(self.source, comment).strip()
            ):
                break
            start = comment
        rest = self.source[end : self._line_starts[self.line(end)] - 1].rstrip()
        if (comment := self._comments_by_end.get(end + len(rest))) is not None and not self.source[
            end:comment
        ].strip():
            end += len(rest)
        return start, end


def _in_utf_8(content: bytes) -> bytes:
    """A file with no byte-order mark stays as it is, because a compiler would not guess at its encoding."""
    decoded = decode(content, lenient=True)
    return decoded.text.encode() if decoded.mark else content


def _as_python_reads(source: bytes) -> bytes:
    """Under `# coding: unicode_escape` or `utf-7`, plain letters can end a comment and start a statement."""
    comments = (line for line in source.split(b"\n", 2)[:2] if line.lstrip().startswith(b"#"))
    for name in _CODING.findall(b"\n".join(comments))[:1]:
        with suppress(LookupError, ValueError):
            if _ESCAPES.decode(name.decode(), "replace") != _ESCAPES.decode():
                with warnings.catch_warnings(action="ignore"):
                    return source.decode(name.decode()).encode()
    return source


def saved_like(original: bytes, source: bytes) -> bytes:
    """A tree's `source`, with the line ends and the encoding of the file that it was read from."""
    decoded = decode(original, lenient=True)
    if decoded.text.count("\r\n") * 2 > decoded.text.count("\n"):
        source = source.replace(b"\n", b"\r\n")
    return decoded.encode(source.decode(errors="replace")) if decoded.mark else source


@cache
def _load(language: str) -> tuple[Grammar, Language]:
    module, _, name = LANGUAGES[language].grammar.partition(":")
    grammar: Grammar = getattr(import_module(f"enforcer.source.grammars.{module}"), name)
    return grammar, Language(grammar.load())


@lru_cache(maxsize=8)
def parse(path: str, content: bytes) -> SyntaxTree | None:
    if (language := language_of(path)) is None:
        return None
    grammar, loaded = _load(language)
    source = _in_utf_8(content).replace(b"\r\n", b"\n")
    if language == "python":
        source = _as_python_reads(source)
    if grammar.ends_lines_at_cr:
        source = source.replace(b"\r", b"\n")
    node = Parser(loaded).parse(source).root_node
    comments: list[tuple[int, int]] = []
    root = _convert(node, source, grammar, comments)
    _seal(root, grammar)
    return SyntaxTree(path, grammar, source, root, comments, node.has_error)


def _convert(root: Node, source: bytes, grammar: Grammar, comments: list[tuple[int, int]]) -> Term:
    cursor = root.walk()
    top = Term("top", 0, 0)
    stack = [top]
    while (node := cursor.node) is not None:
        kind, start, end = node.type, node.start_byte, node.end_byte
        if kind in _COMMENTS:
            comments.append((start, end))
        elif len(stack) > _DEEPEST and node.child_count:
            text = b"".join(source[start:end].split()).decode(errors="backslashreplace")
            stack[-1].children.append(tagged(cursor.field_name or "", Term("constant", start, end, text)))
        elif node.is_named or kind not in _PUNCTUATION or stack[-1].kind in grammar.punctuated:
            term = Term(kind if node.is_named else "token", start, end)
            term.field = cursor.field_name or ""
            if kind not in grammar.atoms and cursor.goto_first_child():
                stack.append(term)
                continue
            term.value = source[start:end].decode(errors="backslashreplace")
            _attach(term, stack[-1], source, grammar)
        while not cursor.goto_next_sibling():
            if not cursor.goto_parent():
                return top.part(0) or top
            _attach(stack.pop(), stack[-1], source, grammar)
    return top


def _attach(term: Term, parent: Term, source: bytes, grammar: Grammar) -> None:
    tidied = term if term.kind == "token" else grammar.tidy(term, source)
    if tidied is not None and tidied is not NOTHING:
        tidied.field = term.field
        parent.children.append(tidied)


def _seal(root: Term, grammar: Grammar) -> None:
    roles = {**_ROLES, **grammar.roles}
    leaves: dict[tuple[str, str], str] = {}
    for term in reversed(list(root.walk())):
        term.role = roles.get(term.kind, "")
        if term.children:
            term.digest = hashed(term.kind, term.value, *[child.digest for child in term.children])
            for child in term.children:
                child.parent = term
        else:
            key = (term.kind, term.value)
            term.digest = leaves.get(key) or leaves.setdefault(key, hashed(*key))
