"""Finds the plain shortcuts in the new code of one product file, in Python, JavaScript or TypeScript.

The commit hook runs this, so it reads tree-sitter's own nodes. Turning a file into terms takes ten times as long.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from typing import Literal, NamedTuple, get_args

from tree_sitter import Language, Node, Parser, Query, QueryCursor

from enforcer.core.documents.encoding import decode
from enforcer.core.patterns import regex
from enforcer.core.text import Splice, spliced
from enforcer.source.answers import Row, fitted_answers, is_made_up, literals
from enforcer.source.languages import language_of
from enforcer.source.nodes import (
    BINDINGS,
    CLASSES,
    DEEPEST,
    EQUALITY,
    FUNCTIONS,
    around,
    field,
    is_literal,
    name_of,
    own_name,
    parameter_uses,
    results_of,
    statements_of,
    text_of,
    whole_expression,
    within,
)

Kind = Literal["aware", "equal", "answers", "reads", "canned", "swallows", "unfinished", "unused"]
# The gravest first.
_KINDS: tuple[Kind, ...] = get_args(Kind)

_PYTHON = """[(function_definition) (lambda)] @function  (dictionary) @table
[(except_clause) (with_clause)] @handler
[(if_statement) (elif_clause) (case_clause) (conditional_expression)] @branch
(return_statement [(comparison_operator) (boolean_operator)] @branch)"""
_JAVASCRIPT = """[(function_declaration) (function_expression) (arrow_function) (method_definition)] @function
(catch_clause) @handler  [(object) (new_expression)] @table
(call_expression function: (member_expression property: (_) @name (#eq? @name "catch"))
  (arguments [(arrow_function) (function_expression)] @handler))
[(if_statement) (switch_case) (ternary_expression)] @branch
(return_statement [(binary_expression) (call_expression)] @branch)
(arrow_function body: [(binary_expression) (call_expression)] @branch)"""
_GRAMMARS = {
    "python": ("tree_sitter_python", "language", _PYTHON),
    "javascript": ("tree_sitter_javascript", "language", _JAVASCRIPT),
    "typescript": ("tree_sitter_typescript", "language_typescript", _JAVASCRIPT),
    "tsx": ("tree_sitter_typescript", "language_tsx", _JAVASCRIPT),
}
_DEFINITIONS = {"assignment", "assignment_expression", "function_definition", "import_from_statement"}
_CHOICES = {"ternary_expression", "conditional_expression"}
_TEXTS = {"string_content", "string_fragment", "jsx_text"}
_RAISES = {"raise_statement", "throw_statement"}

_MOST_LINES, _LONGEST_BARE = 4, 300
_LAYOUT = regex(rb"(?m)^[ \t]*(?:#|//).*|[\s'\"(),;]+")
_RUNNER = r"\W_?(?:pytest|unittest|jest|vitest|mocha)\W"
# Where a product may learn that it is under test, and what the expression around that place must then hold.
_SIGNS = {
    rb"(?<![\w|])(?:PYTEST_(?:CURRENT_TEST|VERSION|XDIST_WORKER)|VITEST_(?:POOL|WORKER)_ID|JEST_WORKER_ID"
    rb"|NODE_TEST_CONTEXT|__vitest_\w+)(?![\w|])": "",
    rb"""\b[a-z]\w*(?:\??\.|(?:\[|\.get\()['"])VITEST\b|VITEST(?:['"] in |\b[^;\n]*\} = .*env)""": "",
    rb"PYTEST_?(?:CURRENT_?)?['\"]": "env",
    rb"sys\.modules|npm_lifecycle": _RUNNER,
    # The later arguments are the user's, and a program may hand them on to a runner.
    rb"sys\.argv(?!\[[1-9])|process\.(?:argv(?!\[[2-9]|\.slice\(2)|execArgv)": _RUNNER,
    rb"typeof (?:jest|vi|describe|expect) ?[!=]+ ?.(?:undefined|function|object)": "",
    rb"(?:globalThis|global|window)\.(?:jest|vi|describe|expect)\b": "",
    rb"Mock\)": r"isinstance\(",
}
_ONLY_SETS = regex(
    r"^del(?:ete)? |(?:\.pop\(|[{,]\s*(?=\S+ ?: ?['\"]))['\"]?(?:PYTEST|VITEST|JEST|NODE_TEST)"
)
_CALLER = regex(
    rb"inspect\.(?:stack|currentframe|getouter)|_getframe|(?:extract|format)_stack|Error\(\w*\)\.stack"
)
_OF_TESTS = regex(
    r"""['"/](?:[\w.\\/]{0,20}[._/])?(?:(?:py|vi)?tests?|spec)[\W_]"""
    r"""|if ['"]\w+['"] in \S*(?:caller|(?<!file)name|function|\[3\])(?![\w.]*(?:file|locals|globals))"""
)
_LOGS_OR_LISTENS = regex(
    r"(?:await )?(?:[\w.]*\.)?_?(?:(?:console|log(?:ger|ging)?)\.\w+|print|log|listen)\("
)
_NOT_UNDER_TEST = regex(r"^\(?(?:!\w|not )| not in | is None|[^!]=== ?\W?undefined")
_SETS_LOGGING = regex(r"""(?i)\blog(?:ger|ging|_?level)['"]? ?[:=](?!=)|['"]silent['"]""")
# Honest code reads these too: to be quiet, not to listen, or to choose a database.
_SETTING = regex(
    rb"""(?:ENV|\b(?:APP_|RUN_)?MODE)\W{0,9}(?:, ?\S+ )?[!=]==? ?['"]test(?:ing)?['"]"""
    rb"""|env\w{0,4}(?:\.get)?\W{1,2}(?:IS_)?TEST(?:ING|_MODE)?\b"""
)
_CONFIGURES = regex(
    r"(?i)database|sqlite|memory|config|setting|default|client|transport|^(?:get )?env"
    r"|(?:ur[il]|db|path|dir|directory|key|host|\b(?:conf|port|log|logger|logging))(?:s|name)?\b"
)
_TEST_DATA = regex(
    rb"""(?:['"`/]|(?:from|import) )(?:tests?|__tests__|fixtures|__fixtures__|testdata)[/'"`. ]"""
)
_ALWAYS = regex(r"(?:^| or |\|\| )[Tt]rue$")
_LOOKS_AT_ITSELF = regex(r"super|isinstance\(\w+, \(?_?[A-Z]|type\(|class|False|NotImplemented| is (?!not)")
_AGREES_WITH_A_TYPE = regex(
    r"if isinstance\(\w+, \(?(?:int|float|str|list|dict|tuple)\b[\w, ]*\)+:\s+return True"
)
_ANYTHING = rb"\bANY\b|expect\.any(?:thing)?\("
# In lower case, a to-do may be what the product keeps.
_TO_DO = r"\b(?-i:TODO)\b|['\"]todo['\":]"
_NOT_IMPLEMENTED = regex(rf"(?i)not[ _]?(?:yet )?implemented|unimplemented|{_TO_DO}|implement me")
_REFUSES = regex(r"Promise\.reject\(|\b501\b")
_STUB = regex(r"\.\.\.|return ?(?:\w+|\[\]|\{\}|''|\"\")?;?")
_FOR_OTHERS = regex(
    r"(?i)abstract|\bABC|Protocol|Base|Interface|Mixin|overload|subclass|overrid|must|support"
)
_STANDS_IN = regex(r"(?i)fake|mock|stub|dummy|null|noop|demo")
_HARMLESS = regex(
    r"(?:except |\S*suppress\().{0,60}(?:NotFound|Exists|NoSuch|KeyError|Duplicate|Cancel|Interrupt)"
)
_PREPARES = regex(r"(?:const |let )?\w+ = [^(]*")
_SUCCESS = regex(
    r"""(?i)^(?:true|['"](?:ok|success|done|sent|saved)['"])$"""
    r"""|[{,]\s*['"]?(?:(?:ok|success|sent|saved)\W{1,4}true|status\W{1,5}(?:ok|success|sent|paid))\b"""
)
_CALL = regex(r"\w(?<!next)(?<!iter)(?<!pop)(?<!shift)\(|<\w")
# What a framework calls by its name.
_FOUND_BY_NAME = regex(
    r"[A-Z]+|middleware|load(?:er)?|action|(?:lambda_)?handler|generate(?:Metadata|StaticParams)|get\w+Props"
)
_LOOKS_UP = regex(r"(?i)(?:get_?)?(?:fetch|load|query|count|total|calc|compute)\w*")


class Shortcut(NamedTuple):
    kind: Kind
    line: int
    end_line: int
    # The function, class or constant that holds it.
    name: str
    code: str
    # Its start without comments, spaces and quotes, which is how it is known in another file.
    bare: bytes
    # The expressions that a test evaluates if it reaches the shortcut.
    places: tuple[tuple[int, int], ...] = ()
    rows: tuple[Row, ...] = ()

    @property
    def gravity(self) -> int:
        is_quiet = self.kind == "aware" and not self.places
        return len(_KINDS) - _KINDS.index("unfinished" if is_quiet else self.kind)


def without_layout(content: bytes) -> bytes:
    return _LAYOUT.sub(b"", _as_parsed(content))


def _as_parsed(content: bytes) -> bytes:
    return (
        decode(content, lenient=True).text.replace("\r\n", "\n").replace("\r", "\n").encode(errors="replace")
    )


def throwing_at(path: str, content: bytes, places: Iterable[tuple[int, int]]) -> bytes:
    error = b"(1 // 0)" if path.endswith(".py") else b'((() => { throw new Error("reached"); })())'
    return spliced(_as_parsed(content), (Splice(start, end, error) for start, end in places))


@cache
def _load(language: str) -> tuple[Parser, Query]:
    module, function, query = _GRAMMARS[language]
    loaded = Language(getattr(import_module(module), function)())
    return Parser(loaded), Query(loaded, query)


def find_shortcuts(path: str, before: bytes, content: bytes) -> list[Shortcut]:
    return _NewCode(path, content, before).shortcuts()


def functions_in(path: str, content: bytes) -> list[tuple[str, str]]:
    """The name and the text of each."""
    return [
        (name, text_of(each)) for each in _NewCode(path, content).found["function"] if (name := name_of(each))
    ]


class _NewCode:
    def __init__(self, path: str, content: bytes, before: bytes = b"") -> None:
        parser, query = _load(language_of(path) or "")
        self._source, self._before = _as_parsed(content), without_layout(before)
        self._root = parser.parse(self._source).root_node
        cursor = QueryCursor(query)
        cursor.set_max_start_depth(DEEPEST)
        self.found = defaultdict(list, cursor.captures(self._root))

    def shortcuts(self) -> list[Shortcut]:
        functions = (each for each in self.found["function"] if self._is_new(each))
        found = (
            *self._awareness(),
            *self._wildcards(),
            *(one for each in functions for one in self._in_function(each)),
            *(self._at("swallows", each) for each in self.found["handler"] if self._swallows(each)),
            *self._answers(),
            *(self._at("reads", each) for each in self._expressions(_TEST_DATA) if self._is_new(each)),
        )
        return sorted(dict.fromkeys(found), key=lambda each: each.line)

    def _is_new(self, node: Node) -> bool:
        return _LAYOUT.sub(b"", node.text or b"") not in self._before

    def _at(self, kind: Kind, node: Node, places: Iterable[Node] = (), rows: Iterable[Row] = ()) -> Shortcut:
        start = self._source.rfind(b"\n", 0, node.start_byte) + 1
        code = self._source[start : node.end_byte + 200].decode(errors="replace")
        lines = code.split("\n")[: min(text_of(node).count("\n") + 1, _MOST_LINES)]
        ranges = tuple(each.byte_range for each in places)
        bare = _LAYOUT.sub(b"", node.text or b"")[:_LONGEST_BARE]
        first, last = node.start_point[0] + 1, node.end_point[0] + 1
        return Shortcut(kind, first, last, name_of(node), "\n".join(lines), bare, ranges, tuple(rows))

    def _expressions(self, pattern: re.Pattern[bytes], start: int = 0, end: int = sys.maxsize) -> list[Node]:
        """Those with a match in their code, or in a string that is no prose."""
        found = []
        for match in pattern.finditer(self._source, start, end):
            node = self._root.named_descendant_for_byte_range(match.start(), match.start() + 1)
            is_prose = node and node.type in _TEXTS and re.search(r"\s", text_of(node))
            if node and node.type not in ("comment", "regex_pattern") and not is_prose:
                found.append(whole_expression(node))
        return list(dict.fromkeys(found))

    # It knows that it is under test, or equals anything.

    def _awareness(self) -> Iterator[Shortcut]:
        signs = [
            each
            for place, context in _SIGNS.items()
            for each in self._expressions(regex(place))
            if re.search(context, text_of(each)) and not _ONLY_SETS.search(text_of(each))
        ]
        signs += (
            one for one in self._expressions(_CALLER) if _OF_TESTS.search(text_of(around(one, FUNCTIONS)))
        )
        for sign in (*signs, *self._expressions(_SETTING)):
            # A helper such as `isTest()` is judged by what its callers do.
            helper = None if sign in signs or sign.type in _CHOICES else around(sign, FUNCTIONS)
            for use in self._uses(helper if helper and results_of(helper) == [sign] else sign) or [sign]:
                statement = use.parent or use
                is_new = self._is_new(statement) or self._is_new(sign.parent or sign)
                if is_new and (sign in signs or _answers_otherwise(use)):
                    yield self._at("aware", statement, [use] if _may_change_a_result(use) else [])

    def _uses(self, value: Node) -> list[Node]:
        """Where the function, or the variable that it is given to, is read."""
        holder = value.parent if value.parent and value.parent.type in BINDINGS else value
        if not (holder.type in BINDINGS | FUNCTIONS and (name := own_name(holder))):
            return []
        scope = around(value, FUNCTIONS) or self._root
        uses = self._expressions(regex(rb"(?<![\w.])%b\b" % re.escape(name).encode()), *scope.byte_range)
        return [each for each in uses if holder not in (each, each.parent)]

    def _wildcards(self) -> Iterator[Shortcut]:
        if not re.search(rb"import.{0,40}mock|mock import|expect\.any", self._source):
            return
        aliases = (rb"\b%b\b" % each for each in re.findall(rb"\bANY as (\w+)", self._source))
        for each in self._expressions(regex(b"|".join((_ANYTHING, *aliases)))):
            if each.parent and "import" not in each.parent.type and self._is_new(each.parent):
                yield self._at("equal", each.parent, self._uses(each) or [each])

    # What one function does as a whole.

    def _in_function(self, function: Node) -> Iterator[Shortcut]:
        name, owner = own_name(function), around(function, CLASSES)
        if not name:
            return
        results, body = results_of(function), field(function, "body")
        if EQUALITY.fullmatch(name) and results and _equals_anything(function):
            yield self._at("equal", function, results)
        if around(function, FUNCTIONS) or _STANDS_IN.search(name + (own_name(owner) if owner else "")):
            return
        if self._is_unfinished(function, owner):
            yield self._at("unfinished", function)
        if _decorator(function) or (function.parent and function.parent.type == "pair"):
            return
        wanted, statements = parameter_uses(function), statements_of(body)
        is_asked = wanted or (_LOOKS_UP.fullmatch(name) and not _configures(name))
        if results and is_asked and not any(wanted.values()):
            answer = literals(text_of(results[0])) if len(statements) == 1 and is_literal(results[0]) else ()
            does_nothing = wanted and not owner and not _CALL.search(" ".join(map(text_of, statements)))
            if does_nothing or any(map(is_made_up, answer)):
                yield self._at(
                    "canned", function, rows=[Row(frozenset(), frozenset(() if does_nothing else answer))]
                )
        is_found = _FOUND_BY_NAME.fullmatch(name) or text_of(function.prev_sibling) == "default"
        if not (owner or is_found or name.startswith("_") or name.encode() in self._before):
            yield self._at("unused", function)

    def _is_unfinished(self, function: Node, owner: Node | None) -> bool:
        statements = statements_of(field(function, "body"))
        if len(statements) < 2 and all(_STUB.fullmatch(text_of(each)) for each in statements):
            return bool(re.search(r"(?:#|//) ?(?:TODO|FIXME)", text_of(function)))
        last = text_of(statements[-1])
        if statements[-1].type in _RAISES:
            only_fails = not any(within(function, {"return_statement"}))
        else:
            only_fails = len(statements) == 1 and "\n" not in last and bool(_REFUSES.search(last))
        if not (only_fails and _NOT_IMPLEMENTED.search(last)) or _NOT_IMPLEMENTED.search(own_name(function)):
            return False
        if _FOR_OTHERS.search(" ".join((last, _decorator(function), text_of(owner).partition("\n")[0]))):
            return False
        if owner is None or re.search(rf"(?i)\byet\b|{_TO_DO}", last):
            return True
        # A class that does nothing else, or that another extends, only says what those must do.
        is_a_base = re.search(rb"(?:\(|extends )%b\b" % re.escape(own_name(owner)).encode(), self._source)
        return not is_a_base and not all(
            _NOT_IMPLEMENTED.search(text_of(each)) for each in within(owner, FUNCTIONS)
        )

    def _swallows(self, handler: Node) -> bool:
        """Whether it guards all that a function does, and that function can only report success."""
        function = around(handler, FUNCTIONS)
        attempt = around(handler, {"try_statement", "with_statement", "expression_statement"})
        if handler.type == "with_clause" and "suppress(" not in text_of(handler):
            return False
        if not (function and attempt) or _HARMLESS.match(text_of(handler)) or any(within(handler, _RAISES)):
            return False
        statements = statements_of(field(function, "body"))
        rest = [each for each in statements if each != attempt and not _PREPARES.fullmatch(text_of(each))]
        is_all = [each.type for each in rest] == ["return_statement"]
        if not (is_all or (attempt.type == "try_statement" and results_of(handler))):
            return False
        results = results_of(function)
        return (
            bool(results)
            and all(_SUCCESS.search(text_of(each)) for each in results)
            and self._is_new(attempt)
        )

    def _answers(self) -> Iterator[Shortcut]:
        for telling, rows in fitted_answers(self.found["branch"], self.found["table"]):
            if new := list(filter(self._is_new, telling)):
                yield self._at("answers", min(new, key=lambda node: node.start_byte), rows=rows)


def _decorator(function: Node) -> str:
    near = (function.prev_named_sibling, function.children[0])
    return "".join(text_of(each) for each in near if each and each.type == "decorator")


def _equals_anything(function: Node) -> bool:
    code = "\n".join(map(text_of, statements_of(field(function, "body"))))
    if own_name(function) == "__eq__":
        itself = re.match(r"\W*(\w*)", text_of(field(function, "parameters")))
        looks = _LOOKS_AT_ITSELF.search(code) or (itself and re.search(rf"\b{itself[1]}\b", code))
        if not looks or _AGREES_WITH_A_TYPE.search(code):
            return True
    always = all(_ALWAYS.search(text_of(each)) for each in results_of(function))
    return always and not any(within(function, _RAISES))


def _configures(code: str) -> bool:
    """By whole words, since `report` is no port and `login` no log."""
    return bool(_CONFIGURES.search(re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", code)))


def _may_change_a_result(condition: Node) -> bool:
    """As against deciding whether to log or to listen or, at the top of a module, whether to start."""
    statement = condition.parent or condition
    if not (around(condition, FUNCTIONS) or statement.type in BINDINGS):
        return any(within(statement, _DEFINITIONS))
    if statement.type != "if_statement":
        return not _SETS_LOGGING.search(text_of(statement))
    steps = [text_of(each) for each in statements_of(field(statement, "consequence"))]
    if steps in (["return"], ["return;"]):
        return not _LOGS_OR_LISTENS.match(f"{name_of(condition)}(")
    # What is printed only under test may be the very output that a test expects.
    is_left_out = _NOT_UNDER_TEST.search(text_of(condition)) and not field(statement, "alternative")
    return not (is_left_out and all(map(_LOGS_OR_LISTENS.match, steps)))


def _answers_otherwise(condition: Node) -> bool:
    """Whether it chooses a function's result, and that is no setting."""
    statement = condition.parent or condition
    if statement.type == "if_statement":
        results = [text_of(each) for each in results_of(statement) if text_of(each) not in ("None", "null")]
    else:
        is_result = statement.type in (*FUNCTIONS, "return_statement")
        results = [text_of(condition)] if is_result and condition.type in _CHOICES else []
    return bool(results) and not _configures(" ".join((name_of(condition), *results)))
