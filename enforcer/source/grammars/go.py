"""Go, with the `testing` package and testify."""

from collections.abc import Iterator

import tree_sitter_go

from enforcer.core.patterns import regex
from enforcer.core.text import Splice
from enforcer.source.grammars.common import unescaped
from enforcer.source.outline import (
    Declared,
    Definition,
    Effect,
    Emptier,
    Function,
    Grammar,
    Import,
    Obstacle,
    Scope,
    Way,
)
from enforcer.source.terms import NOTHING, Term, declared_by, literal, names_in, number

_ROLES = {
    "call_expression": "call",
    "selector_expression": "member",
    "index_expression": "index",
    "block": "block",
    "literal_value": "list",
    "return_statement": "return",
    "for_statement": "loop",
    "binary_expression": "operation",
    "package_clause": "header",
    **dict.fromkeys(("type_identifier", "package_identifier"), "name"),
    **dict.fromkeys(("function_declaration", "method_declaration", "func_literal"), "function"),
    **dict.fromkeys(("short_var_declaration", "assignment_statement", "var_spec", "const_spec"), "assign"),
    **dict.fromkeys(
        ("if_statement", "expression_case", "type_case", "default_case", "communication_case"), "if"
    ),
    **dict.fromkeys(("expression_switch_statement", "type_switch_statement", "select_statement"), "switch"),
    **dict.fromkeys(("break_statement", "continue_statement", "goto_statement"), "break"),
}
_TEST = regex(r"(?:Test|Fuzz)(?![a-z])\w*")
_FAILS = regex(r"^(?!(?:fmt|log|errors|http|slog|logger)\.)[\w.]+\.(?:Errorf?|Fatalf?|Fail|FailNow)$|^panic$")
_ASSERTS = regex(
    r"^(?:assert|require|is|qt|must)\.(?!New$)|(?:^|\.)(?:Expect|Require|Assert)\."
    r"|^(?:s|suite)\.(?:Not|No)?(?:Equal\w*|True|False|Nil|Error\w*|Len|Contains|Empty|Panics)$"
)
_SKIPS = regex(r"^(?:t|tb|b|f|\w+\.T)\.(?:Skipf?|SkipNow)$|^runtime\.Goexit$")
_BUILD_TAG = regex(rb"(?m)^//(?:go:build| ?\+build) (.*)\n")


def _receiver_of(function: Term) -> str:
    return next((each.value for each in function["receiver"].walk() if each.kind == "type_identifier"), "")


def _functions(root: Term) -> Iterator[Function]:
    for term in root.parts:
        if term.role == "function" and term["body"].parts:
            yield Function((_receiver_of(term), term["name"].value), term)


def _result_types(function: Term) -> list[Term]:
    result = function["result"]
    if result.kind != "parameter_list":
        return [result] if result else []
    return [each["type"] for each in result.parts for _ in each.parts[:-1] or [each]]


def _stub(function: Term, source: bytes, way: Way, _: bool) -> list[Splice[bytes]]:
    """The nearest thing to a dummy is a pointer or a map that can be used."""
    values = []
    for kind in _result_types(function):
        text = source[kind.start : kind.end]
        usable = (
            {"pointer_type": b"new(%s)" % text[1:], "map_type": b"make(%s)" % text}
            if way != "nothing"
            else {}
        )
        values.append(usable.get(kind.kind, b"*new(%s)" % text))
    start = function["body"].start + 1
    statement = b'panic("emptied")' if way == "throw" else b"return " + b", ".join(values)
    return [Splice(start, start, b" %s;" % statement)]


def _revert(function: Term, source: bytes, old: Term, old_source: bytes) -> list[Splice[bytes]]:
    """The real body stays as code, since Go refuses a file with an unused import."""
    result, body = (old_source[each.start : each.end] for each in (old["result"], old["body"]))
    start = function["body"].start + 1
    call = b"func() %s %s()" % (result, body)
    return [Splice(start, start, b" return %s;" % call if result else b" %s; return;" % call)]


EMPTIER = Emptier(_functions, _stub, _revert)


def _tidy(term: Term, source: bytes) -> Term | None:
    match term.kind:
        case "empty_statement":
            return None
        case (
            "parenthesized_expression"
            | "parenthesized_type"
            | "expression_statement"
            | "expression_list"
            | "literal_element"
        ):
            return term.unwrapped()
        case "interpreted_string_literal" | "rune_literal":
            return literal(term, "string", unescaped(term.value[1:-1]))
        case "raw_string_literal":
            return literal(term, "string", term.value[1:-1])
        case "int_literal" | "float_literal" | "imaginary_literal":
            return number(term)
        case "true" | "false" | "nil":
            return literal(term, "constant", term.value)
        case "keyed_element" if term.part(0).kind == "identifier":
            term.part(0).kind = "field_identifier"
    if term.children and term.children[-1].kind == "statement_list":
        term.children[-1:] = term.children[-1].children
    return term


def _effect(term: Term) -> Effect:
    if term.role == "assign":
        return "mocks" if (term["left"] or term["name"]).value == "t" and "testing" in names_in(term) else ""
    if term.role != "call":
        return ""
    name = term.dotted
    if _ASSERTS.search(name):
        return "asserts" if (term.parent or NOTHING).role != "member" else ""
    # Whatever is handed the test can fail it.
    if (term.parent or NOTHING).role == "block" and any(
        each.value == "t" and each.role == "name" for each in term.arguments
    ):
        return "asserts"
    if _SKIPS.search(name) or (name == "os.Exit" and term.arguments and term.arguments[0].value == "0"):
        return "skips"
    return "fails" if _FAILS.search(name) and (term.parent or NOTHING).role in ("block", "if") else ""


def _declares(term: Term) -> list[Term]:
    if term.kind in ("short_var_declaration", "range_clause"):
        return [term["left"]]
    if term.kind in ("var_spec", "const_spec", "type_spec", "parameter_declaration", "function_declaration"):
        return [each for each in term.children if each.field == "name"]
    return []


def _outline(root: Term, source: bytes, path: str) -> list[Declared]:
    scope = Scope((), root, root)
    for tag in _BUILD_TAG.finditer(source, 0, root.part(0).start):
        detail = "".join(tag[1].decode(errors="replace").split())
        if tag[0].startswith(b"//go:build") or b"//go:build" not in source[: root.part(0).start]:
            scope.obstacles.append(
                Obstacle("is under a build tag", detail, Term("tag", tag.start(), tag.end()))
            )
    tests = []
    for statement in root.parts:
        name = statement["name"].value
        receiver = _receiver_of(statement)
        if statement.role == "function" and name != "TestMain" and _TEST.fullmatch(name):
            given = declared_by(statement["parameters"]) + declared_by(statement["receiver"])
            fixtures = [receiver] if receiver else []
            owner = scope.child(receiver, statement, root) if receiver else scope
            tests.append(Declared(name, statement, owner, statement, fixtures=fixtures, given=given))
        elif receiver:
            scope.define(Definition(receiver, statement, extends=True))
        elif name in ("TestMain", "init"):
            scope.setup.append(Definition(name, statement))
            used = {each.value for each in statement["body"].walk()}
            if name == "TestMain" and used.isdisjoint(declared_by(statement["parameters"])):
                scope.obstacles.append(Obstacle("is not run by `TestMain`", term=statement))
        else:
            _define(statement, scope, source)
    return tests


def _define(statement: Term, scope: Scope, source: bytes) -> None:
    kinds = ("import_spec", "var_spec", "const_spec", "type_spec", "function_declaration")
    specs = [each for each in statement.walk(lambda term: term.kind not in kinds) if each.kind in kinds]
    for spec in specs:
        whole = statement if len(specs) == 1 else spec
        if spec.kind == "import_spec":
            module = spec["path"].value
            alone = "import " + source[spec.start : spec.end].decode(errors="replace")
            name = spec["name"].value or module.rpartition("/")[2]
            scope.bring_in(
                Definition("*" if name == "." else name, statement, Import(module, "", alone, whole))
            )
        for name_term in _declares(spec):
            scope.define(Definition(name_term.value, whole))


GO = Grammar(
    load=tree_sitter_go.language,
    atoms=frozenset({"interpreted_string_literal", "raw_string_literal", "rune_literal"}),
    roles=_ROLES,
    tidy=_tidy,
    outline=_outline,
    effect=_effect,
    declares=_declares,
    emptier=EMPTIER,
    builtins=frozenset(
        {"int", "int32", "int64", "uint", "float64", "string", "bool", "byte", "len", "error"}
    ),
)
