"""One spelling for what JavaScript and TypeScript can write in several ways, and the names that an import brings in."""

from collections.abc import Iterator

from enforcer.core.patterns import regex
from enforcer.source.grammars.common import unescaped
from enforcer.source.outline import Definition, Import
from enforcer.source.terms import NOTHING, Term, declared_by, in_block, joined, literal, number, tagged

ATOMS = frozenset({"string", "regex"})
ROLES = {
    "member_expression": "member",
    "subscript_expression": "index",
    "await_expression": "await",
    "statement_block": "block",
    "array": "list",
    "object": "record",
    "try_statement": "try",
    "catch_clause": "catch",
    "return_statement": "return",
    "switch_statement": "switch",
    **dict.fromkeys(("call_expression", "new_expression"), "call"),
    **dict.fromkeys(("class", "class_declaration", "abstract_class_declaration"), "class"),
    **dict.fromkeys(
        ("function_declaration", "function_expression", "arrow_function", "method_definition"), "function"
    ),
    **dict.fromkeys(("generator_function", "generator_function_declaration"), "function"),
    **dict.fromkeys(
        ("variable_declarator", "assignment_expression", "augmented_assignment_expression"), "assign"
    ),
    **dict.fromkeys(("if_statement", "switch_case", "switch_default"), "if"),
    **dict.fromkeys(("for_statement", "for_in_statement", "while_statement", "do_statement"), "loop"),
    **dict.fromkeys(("break_statement", "continue_statement"), "break"),
    **dict.fromkeys(("binary_expression", "ternary_expression"), "operation"),
    **dict.fromkeys(("assignment_pattern", "object_assignment_pattern"), "default"),
    **dict.fromkeys(
        ("shorthand_property_identifier", "shorthand_property_identifier_pattern", "this"), "name"
    ),
}
_KEYED = frozenset(
    {"pair", "pair_pattern", "method_definition", "field_definition", "public_field_definition"}
    | {"property_signature", "enum_assignment"}
)
_ASSOCIATIVE = ("&&", "||", "??")

_SOURCE_SUFFIX = regex(r"(?:/index)?(?:\.[cm]?[jt]sx?)?$")


def tidy(term: Term, source: bytes) -> Term | None:
    """The term in its one spelling. Types, which nothing runs, are dropped."""
    match term.kind:
        case "empty_statement" | "type_annotation":
            return None
        case "as_expression" | "satisfies_expression" | "non_null_expression":
            return term.becomes(term.kind, children=term.parts[:1]).unwrapped()
        case "parenthesized_expression" | "expression_statement" | "parenthesized_type" | "union_type":
            return term.unwrapped()
        case "required_parameter" | "optional_parameter":
            return _parameter(term)
        case "string" | "number" | "regex" | "true" | "false" | "null" | "undefined" | "template_string":
            return _literal(term)
        case "type_identifier":
            term.kind = "identifier"
        case "lexical_declaration" | "variable_declaration":
            return term.becomes("declaration", children=term.parts)
        case "jsx_element":
            _tidy_markup(term)
        case _:
            _tidy_children(term)
    return term


def _literal(term: Term) -> Term:
    if term.kind == "string":
        return literal(term, "string", unescaped(term.value[1:-1]))
    if term.kind == "number":
        return literal(term, "number", number(term).value.removesuffix(".0"))
    if term.kind == "regex":
        pattern, _, flags = term.value.rpartition("/")
        return literal(term, "constant", f"{pattern}/{''.join(sorted(flags))}")
    if term.kind == "template_string":
        return joined(
            term,
            [
                each if each.children else literal(each, "string", unescaped(each.value))
                for each in term.parts
            ],
        )
    return literal(term, "constant", term.value)


def _parameter(term: Term) -> Term:
    if not term["value"]:
        return term.becomes(term.kind, children=term.parts).unwrapped()
    left, right = tagged("left", term["pattern"]), tagged("right", term["value"])
    return term.becomes("assignment_pattern", children=[left, Term("token", left.end, left.end, "="), right])


def _tidy_children(term: Term) -> None:
    if term.kind in _KEYED:
        key = term["key"] or term["name"] or term["property"]
        if key.kind in ("string", "number"):
            key.kind = "property_identifier"
    elif term.kind == "arrow_function":
        _tidy_arrow(term)
    elif term.kind == "new_expression" and not term["arguments"]:
        term.children.append(tagged("arguments", Term("arguments", term.end, term.end)))
    elif term.kind == "call_expression" and term["arguments"].kind == "template":
        # Prettier lines up the columns of an `each` table, and lays out embedded HTML and CSS.
        for piece in term["arguments"].children:
            piece.value = "".join(piece.value.split())
    elif term.kind in ("if_statement", "for_statement", "for_in_statement", "while_statement"):
        in_block(term, "consequence" if term.kind == "if_statement" else "body", "statement_block")
    elif term.kind == "binary_expression" and term["operator"].value in _ASSOCIATIVE:
        operator = term["operator"].value
        term.children = [
            inner
            for child in term.children
            for inner in (child.children if child["operator"].value == operator else [child])
        ]


def _tidy_arrow(term: Term) -> None:
    for index, child in enumerate(term.children):
        if child.field == "parameter":
            term.children[index] = tagged("parameters", child.becomes("formal_parameters", children=[child]))
        elif child.field == "body" and child.kind != "statement_block":
            keyword = Term("token", child.start, child.start, "return")
            term.children[index] = tagged(
                "body", child.becomes("return_statement", children=[keyword, child])
            )
            child.field = ""
    in_block(term, "body", "statement_block")


def _tidy_markup(element: Term) -> None:
    """Prettier wraps text, and writes a space at the end of a line as `{" "}`."""
    children: list[Term] = []
    for child in element.children:
        is_space = (
            child.kind == "jsx_expression" and child.part(0).kind == "string" and child.part(0).value == " "
        )
        if child.kind != "jsx_text" and not is_space:
            children.append(child)
        elif words := child.value.split():
            earlier = [children.pop().value] if children and children[-1].kind == "string" else []
            children.append(literal(child, "string", " ".join(earlier + words)))
    element.children = children


def module_named(written: str) -> str:
    return (
        _SOURCE_SUFFIX.sub("", written, count=1) if written.startswith(".") else written.removeprefix("node:")
    )


def _text(term: Term, source: bytes) -> str:
    return source[term.start : term.end].decode(errors="replace")


def imports(statement: Term, source: bytes) -> Iterator[Definition]:
    if statement.has("type"):
        return
    kinds = ("identifier", "import_specifier", "namespace_import")
    names = [each for each in statement.walk(lambda term: term.kind not in kinds) if each.kind in kinds]
    module = next((each for each in statement.walk() if each.kind == "string"), NOTHING)
    if statement.part(0) is module:
        yield Definition(
            "*", statement, Import(module_named(module.value), "*", _text(statement, source), statement)
        )
    for each in names:
        written = f"{{ {_text(each, source)} }}" if each.kind == "import_specifier" else _text(each, source)
        alone = f"import {written} from {_text(module, source)};"
        imported = Import(
            module_named(module.value), each["name"].value, alone, each if len(names) > 1 else statement
        )
        yield Definition((each.part(-1) or each).value, statement, imported)


def required(declarator: Term, statement: Term, module: str, source: bytes) -> Iterator[Definition]:
    pattern, value = declarator["name"], declarator["value"]
    parts = pattern.parts if pattern.kind == "object_pattern" else [pattern]
    for part in parts:
        written = _text(part, source) if part is pattern else f"{{ {_text(part, source)} }}"
        member = value.dotted.partition(".")[2] + ("" if part is pattern else (part["key"] or part).value)
        alone = f"const {written} = {_text(value, source)};"
        for name in declared_by(part):
            yield Definition(
                name, statement, Import(module_named(module), member, alone, part if parts[1:] else statement)
            )
