"""Rust, with `#[test]` and the attributes that end in `::test`."""

from collections.abc import Iterator

import tree_sitter_rust

from enforcer.core.patterns import regex
from enforcer.core.text import Splice
from enforcer.source.grammars.common import unescaped
from enforcer.source.languages import hint_of
from enforcer.source.outline import (
    EXPECTED_TO_FAIL,
    SKIPPED,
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
from enforcer.source.terms import NOTHING, Term, declared_by, in_block, literal, number

_ROLES = {
    **dict.fromkeys(("index_expression", "generic_function"), "index"),
    "await_expression": "await",
    "block": "block",
    "return_expression": "return",
    "binary_expression": "operation",
    "type_identifier": "name",
    "inner_attribute_item": "header",
    **dict.fromkeys(("call_expression", "macro_invocation"), "call"),
    **dict.fromkeys(("field_expression", "scoped_identifier"), "member"),
    **dict.fromkeys(("array_expression", "tuple_expression"), "list"),
    **dict.fromkeys(("function_item", "closure_expression", "async_block"), "function"),
    **dict.fromkeys(("impl_item", "trait_item"), "class"),
    **dict.fromkeys(("let_declaration", "assignment_expression", "compound_assignment_expr"), "assign"),
    **dict.fromkeys(("const_item", "static_item"), "assign"),
    **dict.fromkeys(("if_expression", "match_arm"), "if"),
    **dict.fromkeys(("for_expression", "while_expression", "loop_expression"), "loop"),
    **dict.fromkeys(("break_expression", "continue_expression"), "break"),
}
_TEST_ATTRIBUTE = regex(r"(?:^|\.)(?:test|rstest|test_case|wasm_bindgen_test|quickcheck)$")
_ASSERTS = regex(r"(?:^|\.)(?:debug_|prop_)?assert(?:_\w+)?$")
_UNWRAPS = ("unwrap", "expect", "unwrap_err", "expect_err")
_CONTINUATION = regex(r"\\\n\s*")
_COMPILED_OUT = "is under a `cfg` condition"


def _is_for_tests(term: Term) -> bool:
    attributes = term.children[:-1] if term.kind == "attributed" else []
    return any(word.value == "test" for attribute in attributes for word in attribute.walk())


def _functions(root: Term) -> Iterator[Function]:
    for term in root.walk(lambda term: term.role != "function" and not _is_for_tests(term)):
        # The compiler itself may run a `const fn`, and would refuse the copy.
        if (
            term.kind == "function_item"
            and term["body"].parts
            and not any(each.has("const") for each in term.parts[:2])
        ):
            owners = [
                each["name"].value or each["trait"].digest + each["type"].digest for each in term.ancestors()
            ]
            yield Function((*filter(None, reversed(owners)), term["name"].value), term)


def _stub(function: Term, source: bytes, way: Way, _: bool) -> list[Splice[bytes]]:
    """Only a panic fits every type. The dummy does not compile where a type has no default."""
    result = function["return_type"]
    outer = result["type"] or result
    is_result = (outer["name"] or outer).value == "Result"
    dummy = b"Ok(Default::default())" if is_result else b"Default::default()"
    value = dummy if way in ("dummy", "denial") else b"unimplemented!()"
    start = function["body"].start + 1
    return [Splice(start, start, b" if true { return %s; }" % value)]


def _revert(function: Term, source: bytes, old: Term, old_source: bytes) -> list[Splice[bytes]]:
    start, body = function["body"].start + 1, old["body"]
    return [Splice(start, start, b" if true { return %s; }" % old_source[body.start : body.end])]


EMPTIER = Emptier(_functions, _stub, _revert)


def _tidy(term: Term, source: bytes) -> Term | None:
    match term.kind:
        case "empty_statement":
            return None
        case "parenthesized_expression" | "expression_statement":
            return term.unwrapped()
        case "string_literal" | "char_literal":
            return literal(term, "string", unescaped(_CONTINUATION.sub("", term.value)))
        case "raw_string_literal":
            prefix, _, rest = term.value.partition("r")
            return literal(term, "string", prefix + rest.strip("#"))
        case "integer_literal" | "float_literal":
            return number(term)
        case "boolean_literal":
            return literal(term, "constant", term.value)
        case "use_declaration":
            return term.becomes(
                term.kind, children=sorted(_paths(term["argument"]), key=lambda path: path.value)
            )
        case _:
            _tidy_children(term)
    return term


def _tidy_children(term: Term) -> None:
    if term.kind == "token_tree":
        _tidy_tokens(term)
    elif term.kind in ("closure_expression", "match_arm"):
        in_block(term, "body" if term.kind == "closure_expression" else "value", "block")
    elif term.kind == "scoped_identifier" and len(term.parts) > 1:
        term.part(-1).kind = "field_identifier"
    elif term.kind in ("source_file", "declaration_list", "block"):
        term.children = list(_with_attributes(term.children))
        if term.kind == "block":  # rustfmt sorts them
            uses = [each for each in term.children if each.kind == "use_declaration"]
            uses.sort(key=lambda use: [path.value for path in use.children])
            term.children = uses + [each for each in term.children if each.kind != "use_declaration"]


def _tidy_tokens(tree: Term) -> None:
    """Inside a macro, rustfmt adds and removes trailing commas, and the braces of closures and match arms."""
    tokens: list[Term] = []
    for child in tree.children:
        if child.kind == "token_tree" and child.has("{"):
            tokens += [each for each in child.children if each.kind != "token" or each.value not in "{},;"]
            continue
        if (
            child.kind == "identifier"
            and tokens
            and tokens[-1].kind == "token"
            and tokens[-1].value in (".", "::")
        ):
            child.kind = "field_identifier"
        tokens.append(child)
    if len(tokens) > 2 and tokens[-2].kind == "token" and tokens[-2].value == ",":
        del tokens[-2]
    tree.children = tokens


def _with_attributes(children: list[Term]) -> Iterator[Term]:
    """Makes one statement of an item and the attributes above it."""
    attributes: list[Term] = []
    for child in children:
        if child.kind == "attribute_item":
            attributes.append(child)
        elif attributes:
            child.field = "item"
            yield Term("attributed", attributes[0].start, child.end, children=[*attributes, child])
            attributes = []
        else:
            yield child


def _paths(argument: Term) -> Iterator[Term]:
    """Each path that a `use` brings in, written out."""
    stack = [(argument, "")]
    while stack:
        term, prefix = stack.pop()
        if term.kind == "scoped_use_list":
            stack.append((term["list"], prefix + _spelled(term["path"]) + "::"))
        elif term.kind == "use_list":
            stack += [(each, prefix) for each in term.parts]
        else:
            yield term.becomes("use_path", (prefix + _spelled(term)).removesuffix("::self"))


def _spelled(term: Term) -> str:
    return "".join(" as " if each.value == "as" else each.value for each in term.walk())


def _effect(term: Term) -> Effect:
    if term.kind == "attribute":
        return "asserts" if term.part(0).value == "should_panic" else ""
    if term.kind == "attributed":
        return (
            "skips"
            if any(each.reason == _COMPILED_OUT for each in _obstacles(term))
            and term.parent
            and term.parent.role == "block"
            else ""
        )
    if _unwrapped(term):
        return "asserts"
    if term.role != "call":
        return ""
    name = term.dotted
    if term.kind == "macro_invocation":
        return "asserts" if _ASSERTS.search(name) else "fails" if name in ("panic", "unreachable") else ""
    return "skips" if name.endswith("process.exit") else ""


def _unwrapped(term: Term) -> Term:
    """The value that `unwrap()`, `expect()` or `?` insists on."""
    if term.kind == "try_expression":
        return term.part(0)
    is_unwrap = term.kind == "call_expression" and term.part(0)["field"].value in _UNWRAPS
    return term.part(0).part(0) if is_unwrap else NOTHING


def _essence(term: Term) -> list[Term]:
    if value := _unwrapped(term):
        # The call may be renamed along with the work, as it could if nothing insisted on it.
        literals = [each for each in value.walk() if each.role == "literal"]
        return [term.part(0)["field"], *literals] if term.dotted.endswith("_err") else literals
    operands = {"assert": 1, "assert_eq": 2, "assert_ne": 2}.get(term.dotted)
    if operands is None:
        return [term]
    tokens = term.part(-1).children[1:-1]
    commas = [index for index, each in enumerate(tokens[:-1]) if each.kind == "token" and each.value == ","]
    message = commas[operands - 1] if len(commas) >= operands else None
    return [term.part(0), *(tokens[:message] if message and tokens[message + 1].kind == "string" else tokens)]


def _declares(term: Term) -> list[Term]:
    if term.kind in ("let_declaration", "let_condition", "for_expression", "parameter"):
        return [term["pattern"]]
    if term.kind == "closure_parameters":
        return [term]
    return [term["name"]] if term.kind.endswith("_item") or term.kind == "macro_definition" else []


def _attributes(statement: Term) -> list[Term]:
    items = [statement] if statement.kind == "inner_attribute_item" else statement.children
    return [each.part(0) for each in items if each.kind.endswith("attribute_item")]


def _is_only_for_tests(attribute: Term) -> bool:
    return attribute.part(0).value == "cfg" and [each.value for each in attribute.part(1).parts] == ["test"]


def _obstacles(statement: Term) -> Iterator[Obstacle]:
    for attribute in _attributes(statement):
        name, whole = attribute.part(0).value, attribute.parent or NOTHING
        words = {each.value for each in attribute.walk()} if name == "cfg_attr" else {name}
        if "ignore" in words:
            yield Obstacle(SKIPPED, attribute.digest if name == "cfg_attr" else "", whole)
        elif "should_panic" in words:
            yield Obstacle(EXPECTED_TO_FAIL, term=whole)
        elif "cfg" in words and not _is_only_for_tests(attribute):
            yield Obstacle(_COMPILED_OUT, attribute.digest, whole)


def _outline(root: Term, source: bytes, path: str) -> list[Declared]:
    tests = []
    # Beside a module of tests stands the work itself, which is no part of them.
    scopes = [
        (
            Scope((), root, root),
            hint_of(path) == "sure" or path.endswith(("tests.rs", "/test.rs", "_test.rs")),
        )
    ]
    for scope, is_for_tests in scopes:
        for statement in scope.body.parts:
            item = statement["item"] or statement
            attributes = _attributes(statement)
            is_support = is_for_tests or any(map(_is_only_for_tests, attributes))
            if item.kind == "inner_attribute_item":
                scope.obstacles += _obstacles(item)
            elif item.kind == "mod_item" and item["body"]:
                scopes.append((inner := scope.child(item["name"].value, statement, item["body"]), is_support))
                inner.obstacles += _obstacles(statement)
            elif item.kind == "function_item" and any(
                _TEST_ATTRIBUTE.search(each.part(0).dotted) for each in attributes
            ):
                extras = [
                    each for each in attributes if each.part(0).value in ("should_panic", "case", "test_case")
                ]
                test = Declared(
                    item["name"].value, statement, scope, item, extras, list(_obstacles(statement))
                )
                test.fixtures = declared_by(item["parameters"])
                tests.append(test)
            elif is_support:
                _define(statement, item, scope)
    return tests


def _define(statement: Term, item: Term, scope: Scope) -> None:
    if item.kind == "use_declaration":
        for each in item.children:
            path, _, alias = each.value.partition(" as ")
            module, _, member = path.rpartition("::")
            imported = Import(module, member, f"use {each.value};", each if item.children[1:] else statement)
            scope.bring_in(Definition(alias or member, statement, imported))
    elif item.kind == "impl_item":
        name = next((each.value for each in item["type"].walk() if each.role == "name"), "")
        scope.define(Definition(name, statement, extends=True))
    elif item["name"]:
        scope.define(Definition(item["name"].value, statement))


RUST = Grammar(
    load=tree_sitter_rust.language,
    atoms=frozenset({"string_literal", "raw_string_literal", "char_literal", "boolean_literal", "lifetime"}),
    roles=_ROLES,
    tidy=_tidy,
    outline=_outline,
    effect=_effect,
    declares=_declares,
    builtins=frozenset(
        {"Some", "Ok", "Err", "vec", "String.from", "String.new", "Vec.new", ".to_string", ".into"}
    ),
    essence=_essence,
    emptier=EMPTIER,
    punctuated=frozenset({"token_tree", "token_tree_pattern"}),
)
