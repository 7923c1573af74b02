"""One spelling for what Python can write in several ways, and the names that an import brings in."""

import unicodedata
from collections.abc import Iterator

from enforcer.source.grammars.common import unescaped
from enforcer.source.outline import Definition, Import
from enforcer.source.terms import Term, joined, literal, number

ROLES = {
    "call": "call",
    "attribute": "member",
    "subscript": "index",
    "await": "await",
    "block": "block",
    "class_definition": "class",
    "dictionary": "record",
    "try_statement": "try",
    "except_clause": "catch",
    "with_statement": "with",
    "return_statement": "return",
    "future_import_statement": "header",
    **dict.fromkeys(("list", "tuple", "set"), "list"),
    **dict.fromkeys(("function_definition", "lambda"), "function"),
    **dict.fromkeys(("assignment", "augmented_assignment", "named_expression"), "assign"),
    **dict.fromkeys(("if_statement", "elif_clause", "match_statement", "case_clause"), "if"),
    **dict.fromkeys(
        ("for_statement", "while_statement", "list_comprehension", "generator_expression"), "loop"
    ),
    **dict.fromkeys(("break_statement", "continue_statement"), "break"),
    **dict.fromkeys(("binary_operator", "boolean_operator", "conditional_expression"), "operation"),
    "default_parameter": "default",
}

IMPORTS = ("import_statement", "import_from_statement")


def tidy(term: Term, source: bytes) -> Term | None:
    """The term in its one spelling. Docstrings and type hints are dropped."""
    match term.kind:
        case "line_continuation":
            return None
        case "parenthesized_expression" | "expression_statement":
            return term.unwrapped()
        case "tuple_pattern" if (
            len(term.children) == 1 and b"," not in source[term.children[0].end : term.end]
        ):
            return term.unwrapped()
        case "expression_list" | "pattern_list" | "tuple_pattern":
            term.kind = "tuple"
        case "identifier":
            term.value = unicodedata.normalize("NFKC", term.value)  # as Python does
        case "integer" | "float":
            return number(term)
        case "true" | "false" | "none":
            return literal(term, "constant", term.value)
        case "string" | "concatenated_string":
            return _string(term)
        case "block" | "module":
            term.children = [child for child in term.children if child.kind != "string"]
        case "function_definition" | "typed_parameter" | "typed_default_parameter" | "assignment":
            return _without_type(term)
        case _:
            _tidy_children(term)
    return term


def _without_type(term: Term) -> Term:
    if term["type"] or term["return_type"]:
        arrow = "->" if term["return_type"] else ":"
        term.children = [
            each
            for each in term.children
            if each.field not in ("type", "return_type") and (each.kind, each.value) != ("token", arrow)
        ]
    if term.kind == "typed_default_parameter":
        term.kind = "default_parameter"
    return term.unwrapped() if term.kind == "typed_parameter" else term


def _tidy_children(term: Term) -> None:
    if term.kind in ("attribute", "keyword_argument"):
        (term["attribute"] or term["name"] or term.becomes("")).kind = "property"
    elif term.kind == "class_definition":
        term.children = [child for child in term.children if child.children or child.field != "superclasses"]
    elif term.kind == "call" and (generator := term["arguments"]).kind == "generator_expression":
        term.children[-1] = generator.becomes("argument_list", children=[generator])
        term.children[-1].field, generator.field = "arguments", ""
    elif (
        term.kind == "with_clause"
        and len(term.children) == 1
        and (items := term.part(0).part(0)).kind == "tuple"
    ):
        term.children = [item.becomes("with_item", children=[item]) for item in items.children]


def _string(term: Term) -> Term:
    if term.kind == "concatenated_string":
        return joined(term, [piece for part in term.children for piece in part.children or [part]])
    prefix = term.part(0).value.lower()
    pieces = []
    for part in term.children[1:]:
        if part.kind == "interpolation":
            pieces.append(part)
        elif part.kind == "string_content":
            text = part.value.replace("{{", "{").replace("}}", "}") if "f" in prefix else part.value
            pieces.append(literal(part, "string", text if "r" in prefix else unescaped(text)))
    if "b" in prefix:
        # Spelled so that joining the halves of a split literal gives the same.
        pieces = [
            literal(piece, "string", "".join(f"{each}\u0332" for each in piece.value)) for piece in pieces
        ]
    return joined(term, pieces)


def imports(statement: Term, source: bytes) -> Iterator[Definition]:
    def text(term: Term) -> str:
        return source[term.start : term.end].decode(errors="replace")

    written = text(statement["module_name"])
    dots = len(written) - len(written.lstrip("."))
    module = "./" + "../" * (dots - 1) + written[dots:].replace(".", "/") if dots else written
    names = [child for child in statement.children if child.field == "name"]
    if statement.part(-1).kind == "wildcard_import":
        yield Definition("*", statement, Import(module, "*", text(statement), statement))
    for each in names:
        member = text(each["name"] or each)
        alone = f"from {written} import {text(each)}" if written else f"import {text(each)}"
        # `import a.b` and `import a.c` both give `a`, and a test that uses one does not care about the other.
        name = each["alias"].value or member.partition(".")[0]
        member = member if written or each["alias"] else name
        imported = Import(module or member, member, alone, each if len(names) > 1 else statement)
        yield Definition(name, statement, imported)
