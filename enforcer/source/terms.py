"""Syntax trees without the choices that a formatter makes, and the names in them.

Nothing here recurses, since trees can be deep.
"""

from collections.abc import Callable, Iterable, Iterator
from hashlib import blake2b

# Syntax trees without the choices that a formatter makes. Nothing here recurses, since trees can be deep.


def hashed(*parts: object) -> str:
    return blake2b("\0".join(map(str, parts)).encode(errors="surrogatepass"), digest_size=12).hexdigest()


class Term:
    """A node. `kind` is the grammar's; `role` is what it is in any language, such as "call" or "loop"."""

    __slots__ = ("children", "digest", "end", "field", "kind", "parent", "role", "start", "value")

    def __init__(
        self, kind: str, start: int, end: int, value: str = "", children: Iterable["Term"] = ()
    ) -> None:
        self.kind = kind
        self.role = ""
        self.start = start
        self.end = end
        self.value = value
        self.children = list(children)
        self.field = ""
        self.digest = ""
        self.parent: Term | None = None

    def __getitem__(self, field: str) -> "Term":
        """The child in that field, or `NOTHING`, as in a file with a syntax error."""
        return next((child for child in self.children if child.field == field), NOTHING)

    def __bool__(self) -> bool:
        return self is not NOTHING

    @property
    def parts(self) -> list["Term"]:
        """The children that are not keywords or operators."""
        return [child for child in self.children if child.kind != "token"]

    def part(self, index: int) -> "Term":
        parts = self.parts
        return parts[index] if -len(parts) <= index < len(parts) else NOTHING

    def has(self, token: str) -> bool:
        return any(child.kind == "token" and child.value == token for child in self.children)

    def becomes(self, kind: str, value: str = "", children: Iterable["Term"] = ()) -> "Term":
        return Term(kind, self.start, self.end, value, children)

    def unwrapped(self) -> "Term":
        """Its only part, over the same stretch of text."""
        if len(self.parts) != 1:
            return self
        inner = self.parts[0]
        inner.start, inner.end = self.start, self.end
        return inner

    def walk(self, enter: Callable[["Term"], bool] | None = None) -> Iterator["Term"]:
        """Itself and all below it, in the order of the text, except below those that `enter` refuses."""
        stack = [self]
        while stack:
            term = stack.pop()
            yield term
            if term.children and (enter is None or enter(term)):
                stack.extend(reversed(term.children))

    def ancestors(self) -> Iterator["Term"]:
        term = self.parent
        while term is not None:
            yield term
            term = term.parent

    @property
    def arguments(self) -> list["Term"]:
        return self["arguments"].parts

    @property
    def dotted(self) -> str:
        """The names along a chain of members and calls: `expect.not.toBe` for `expect(a).not.toBe(b)`."""
        names, term = [], self
        while term.role in ("call", "member", "index", "await"):
            if term.role == "member":
                names.append(term.part(-1).value)
            term = term.part(0)
        names.append(term.value if term.role == "name" else "")
        return ".".join(reversed(names))

    @property
    def root(self) -> str:
        return self.dotted.partition(".")[0]


NOTHING = Term("nothing", 0, 0)


def outside_functions(term: Term) -> bool:
    return term.role != "function"


def tagged(field: str, term: Term) -> Term:
    term.field = field
    return term


def in_block(term: Term, field: str, kind: str) -> None:
    """Gives braces to the child in `field`, where the language lets them be left out."""
    for index, child in enumerate(term.children):
        if child.field == field and child.kind != kind:
            term.children[index] = tagged(field, child.becomes(kind, children=[tagged("", child)]))


def literal(term: Term, kind: str, value: object) -> Term:
    """A "string", "number" or "constant", by its value rather than its spelling."""
    return term.becomes(kind, str(value))


def number(term: Term) -> Term:
    digits = term.value.lower().replace("_", "")
    try:
        return literal(term, "number", hex(int(digits, 0)) if len(digits) > 99 else int(digits, 0))
    except ValueError:
        try:
            return literal(term, "number", float(digits))
        except ValueError:
            return literal(term, "number", digits)


def joined(whole: Term, pieces: Iterable[Term]) -> Term:
    """One string from its pieces of text and its placeholders, however they were split."""
    merged: list[Term] = []
    for piece in pieces:
        if piece.kind == "string" and merged and merged[-1].kind == "string":
            merged[-1] = literal(piece, "string", merged[-1].value + piece.value)
        elif piece.kind != "string" or piece.value:
            merged.append(piece)
    if all(piece.kind == "string" for piece in merged):
        return literal(whole, "string", "".join(piece.value for piece in merged))
    return whole.becomes("template", children=merged)


def names_in(term: Term) -> set[str]:
    """The variables that a term mentions, with members of `self` as `self.name`."""
    names = set()
    for each in term.walk():
        if each.role == "name":
            names.add(each.value)
        elif each.role == "member" and each.part(0).value in ("self", "cls"):
            names.add(f"self.{each.part(-1).value}")
    return names


def declared_by(pattern: Term) -> list[str]:
    """The names that a pattern or a list of parameters brings in, without their defaults and types."""

    def is_pattern(term: Term) -> bool:
        is_default = (
            term.field in ("right", "value") and term.parent is not None and term.parent.role == "default"
        )
        return term is pattern or not (is_default or term.field == "type")

    return [
        term.value
        for term in pattern.walk(lambda term: is_pattern(term) and term.role not in ("member", "index"))
        if term.role == "name" and is_pattern(term)
    ]
