"""Questions about tree-sitter's own nodes, for Python, JavaScript and TypeScript alike."""

import re
from collections.abc import Iterator
from itertools import chain

from tree_sitter import Node

from enforcer.core.patterns import regex

DEEPEST = 80
FUNCTIONS = {
    "function_definition",
    "lambda",
    "function_declaration",
    "function_expression",
    "arrow_function",
    "method_definition",
}
CLASSES = {"class_definition", "class_declaration", "abstract_class_declaration", "class"}
BINDINGS = {
    "assignment",
    "assignment_expression",
    "variable_declarator",
    "field_definition",
    "public_field_definition",
}
_BLOCKS = {"block", "statement_block"}
_CONSTANTS = {"true", "false", "none", "null", "undefined", "property_identifier", "comment"}
_HOLDERS = {
    *("list", "tuple", "set", "dictionary", "expression_list", "argument_list"),
    *("array", "object", "arguments", "pair", "parenthesized_expression"),
}
_BUILDS_A_VALUE = regex(r"(?:\w+\.)?(?:[A-Z]\w*|date|datetime|time)|Promise\.resolve")
EQUALITY = regex(r"__eq__|__contains__|equals?|isEqual|eq|asymmetricMatch")
_EXPECTED_UNUSED = regex(r"_.*|self|cls|this|req|request|event|context|ctx|args|kwargs|options|props")


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def field(node: Node, *names: str) -> Node | None:
    return next(filter(None, map(node.child_by_field_name, names)), None)


def _ancestors(node: Node) -> Iterator[Node]:
    """The nearest first. Each takes as long to find as the node is deep, so they are limited."""
    above = node.parent
    for _ in range(DEEPEST):
        if above is None:
            return
        yield above
        above = above.parent


def around(node: Node, kinds: set[str]) -> Node | None:
    return next((each for each in _ancestors(node) if each.type in kinds), None)


def within(top: Node, kinds: set[str]) -> Iterator[Node]:
    """In the order of the text, outside any inner function."""
    stack = top.named_children[::-1]
    while stack:
        node = stack.pop()
        if node.type in kinds:
            yield node
        if node.type not in FUNCTIONS:
            stack += node.named_children[::-1]


def statements_of(body: Node | None) -> list[Node]:
    """Without comments, a docstring and `pass`."""
    parts = body.named_children if body and body.type in _BLOCKS else filter(None, [body])
    return [
        part
        for part in parts
        if part.type not in ("comment", "pass_statement")
        and not (part.type == "expression_statement" and part.children[0].type == "string")
    ]


def results_of(top: Node) -> list[Node]:
    body = field(top, "body")
    if top.type in FUNCTIONS and body and body.type not in _BLOCKS:
        return [body]
    return [each.named_children[0] for each in within(top, {"return_statement"}) if each.named_children]


def own_name(node: Node) -> str:
    holder = node.parent if node.parent and node.parent.type in (*BINDINGS, "pair") else node
    name = field(node, "name") or field(holder, "name", "left", "key", "property")
    return text_of(name).strip("'\"").rpartition(".")[2]


def name_of(node: Node) -> str:
    """What a test would call the code around it."""
    for above in chain([node], _ancestors(node)):
        is_constant = above.type in BINDINGS and not around(above, FUNCTIONS | CLASSES)
        name = own_name(above) if is_constant or above.type in FUNCTIONS | CLASSES else ""
        if name and not (name.startswith("__") or name == "constructor" or EQUALITY.fullmatch(name)):
            return name
    return ""


def whole_expression(node: Node) -> Node:
    """The whole condition, value or result that it is part of."""
    ends = (
        "statement",
        "elif_clause",
        "case_clause",
        "declaration",
        "block",
        "parameter",
        "module",
        "program",
        "ERROR",
        "body",
    )
    for above in _ancestors(node):
        if above.type.endswith(ends) or above.type in BINDINGS | FUNCTIONS:
            break
        node = above
    return node


def is_literal(top: Node) -> bool:
    stack = [top]
    while stack:
        node = stack.pop()
        if node.type in _HOLDERS or node.type.startswith("unary"):
            stack += node.named_children
        elif node.type == "as_expression":
            stack.append(node.named_children[0])
        elif _BUILDS_A_VALUE.fullmatch(text_of(field(node, "function", "constructor"))):
            stack += node.named_children[1:]
        elif node.type == "keyword_argument":
            stack.append(node.named_children[-1])
        elif node.type in ("string", "template_string"):
            if any(child.type in ("interpolation", "template_substitution") for child in node.children):
                return False
        elif node.type not in (*_CONSTANTS, "integer", "float", "number"):
            return False
    return True


def parameter_uses(function: Node) -> dict[str, int]:
    """How often its body names each parameter."""
    listed, body = field(function, "parameters", "parameter"), text_of(field(function, "body"))
    parts = (listed.named_children or [listed]) if listed else []
    names = (found[0] for each in parts if (found := re.match(r"\w+", text_of(each))))
    return {
        name: len(re.findall(rf"\b{name}\b", body)) for name in names if not _EXPECTED_UNUSED.fullmatch(name)
    }
