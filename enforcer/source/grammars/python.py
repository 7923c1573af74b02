"""Python, with pytest and unittest."""

import builtins
from collections.abc import Iterator

import tree_sitter_python

from enforcer.core.patterns import regex
from enforcer.source.grammars.python_stubs import EMPTIER
from enforcer.source.grammars.python_syntax import IMPORTS, ROLES, imports, tidy
from enforcer.source.outline import (
    CONDITIONAL,
    EXPECTED_TO_FAIL,
    GENERATOR,
    SHADOWED,
    SKIPPED,
    Declared,
    Definition,
    Effect,
    Grammar,
    Obstacle,
    Scope,
)
from enforcer.source.terms import NOTHING, Term, declared_by, hashed, outside_functions

_ASSERTS = regex(r"(?:^|\.)(?:assert[^.]*|raises|warns|deprecated_call|fnmatch_lines)$|^expect\..")
_SKIPS = regex(
    r"^(?:\w+\.)?(?:skip|xfail|importorskip|skipTest|SkipTest)$|^(?:sys\.|pytest\.)?exit$|^os\._exit$"
)
_MOCKS = regex(
    r"^(?:(?:unittest\.)?mock\.|mocker\.)?patch(?:\.(?:object|dict|multiple))?$|^(?:monkeypatch|mp)\.(?:setattr|setitem)$"
    r"|^(?:setattr|exec|globals)$|^sys\.modules\.(?:update|setdefault)$"
)
_MOCK_SETTINGS = regex(
    r"\.(?:return_value|side_effect|__code__|assert\w*|fail)$|^(?:sys\.modules|globals|builtins\..*)$"
)
_SETUP = regex(
    r"(?:(?:async)?(?:[sS]etUp|[tT]earDown)(?:Class|Module|TestData)?|(?:setup|teardown)(?:_(?:method|class|function|module))?"
    r"|pytest_generate_tests)"
)
# Members by which a class or module takes over the running of its tests.
_TAKES_OVER = frozenset(
    {"run", "__call__", "_callTestMethod", "__getattribute__", "load_tests", "failureException"}
)
_HARMLESS_DECORATOR = regex(r"(?:^|\.)mark\.|(?:^|\.)(?:parametrize|given|example|settings|timeout)$")
_MIXIN = regex(r"Test|Mixin")
_MAIN = ["__name__", "==", "__main__"]
_COMPOUND = frozenset(
    {"if_statement", "elif_clause", "else_clause", "try_statement", "except_clause", "finally_clause"}
    | {"with_statement", "for_statement", "while_statement", "block", "ERROR"}
)


def _effect(term: Term) -> Effect:
    if term.kind == "assert_statement":
        return "asserts"
    if term.kind == "raise_statement":
        name = term.part(0).dotted
        return (
            "fails"
            if name == "AssertionError"
            else "skips"
            if name == "SystemExit" or _SKIPS.search(name)
            else ""
        )
    if term.kind == "with_statement":
        calls = (each for each in term.part(0).walk() if each.role == "call")
        return "asserts" if any(_ASSERTS.search(call.dotted) for call in calls) else ""
    if term.role == "assign":
        return "mocks" if term["left"].role != "name" and _MOCK_SETTINGS.search(term["left"].dotted) else ""
    return _effect_of_call(term) if term.role == "call" else ""


def _effect_of_call(call: Term) -> Effect:
    name = call.dotted
    if name in ("pytest.fail", "self.fail"):
        return "fails"
    if _ASSERTS.search(name):
        return "asserts"
    if _SKIPS.search(name) and (
        name.count(".") == 0 or call.root in ("pytest", "self", "unittest", "sys", "os")
    ):
        return "skips"
    if name.endswith((".mark.skip", ".mark.skipif", ".mark.xfail")):
        return "skips" if any(each.dotted.endswith("marker") for each in call.ancestors()) else ""
    return "mocks" if _MOCKS.search(name) else ""


def _essence(term: Term) -> list[Term]:
    if term.kind == "assert_statement":
        return [term.part(0)]
    if term.role == "call" and term.dotted.startswith("self.assert"):
        return [term.part(0), *(each for each in term.arguments if each["name"].value != "msg")]
    return [term]


def _declares(term: Term) -> list[Term]:
    if term.kind in ("function_definition", "lambda", "class_definition"):
        # A fixture's parameters name other fixtures.
        is_fixture = term.parent is not None and any(_is_fixture(each) for each in _decorators(term.parent))
        return [term["name"]] if is_fixture else [term["name"], term["parameters"]]
    if term.role == "assign" or term.kind in ("for_statement", "for_in_clause"):
        return [term["left"] or term["name"]]
    return [term] if term.kind == "as_pattern_target" else []


def _decorators(statement: Term) -> list[Term]:
    return [child for child in statement.children if child.kind == "decorator"]


def _is_fixture(decorator: Term) -> bool:
    return decorator.part(0).dotted.endswith("fixture")


def _keyword(call: Term, name: str) -> Term:
    return next((each["value"] for each in call.arguments if each["name"].value == name), NOTHING)


def _statements(body: Term) -> Iterator[Term]:
    """The statements of a module or class, with those under its `if` and `try`."""

    def enter(term: Term) -> bool:
        is_main = term.kind == "if_statement" and [each.value for each in term["condition"].children] == _MAIN
        return term is body or (term.kind in _COMPOUND and not is_main)

    for term in body.walk(enter):
        parent = term.parent or NOTHING
        if term is not body and term.kind not in _COMPOUND and parent.kind in ("block", "module", "ERROR"):
            yield term
        elif term.kind == "with_clause" or (term.field == "left" and parent.kind == "for_statement"):
            yield term  # it binds names too


def _outline(root: Term, source: bytes, path: str) -> list[Declared]:
    tests: list[Declared] = []
    classes: dict[str, Scope] = {}
    scopes = [Scope((), root, root)]
    for scope in scopes:
        held: dict[str, list[list[Obstacle]]] = {}
        for statement in _statements(scope.body):
            inner = statement["definition"] or statement
            name = inner["name"].value if inner.role in ("function", "class") else ""
            conditions = _conditions(statement, scope.body)
            for shadowed in [name] if name else _rebound(statement):
                for obstacles in held.get(shadowed, []):
                    obstacles.append(Obstacle(SHADOWED, term=statement))
            decorators = _decorators(statement)
            if inner.role == "function" and name.startswith("test") and not any(map(_is_fixture, decorators)):
                tests.append(test := _test(statement, inner, scope))
                test.obstacles += conditions
                held.setdefault(name, []).append(test.obstacles)
            elif inner.role == "class" and _holds_tests(inner, classes):
                scopes.append(child := _class(statement, inner, scope, classes))
                child.obstacles += conditions
                classes[name] = child
                held.setdefault(name, []).append(child.obstacles)
            else:
                _define(statement, inner, scope, source)
    inherited = {base for scope in scopes for base in scope.bases}
    uncollected = {scope for scope in scopes if scope not in inherited and not _is_collected(scope)}
    for scope in uncollected:
        scope.obstacles.append(Obstacle("is in a class that runs only if another file inherits from it"))
    return [test for test in tests if test.scope not in uncollected or _MIXIN.search(test.scope.name[-1])]


def _class(statement: Term, definition: Term, parent: Scope, classes: dict[str, Scope]) -> Scope:
    scope = parent.child(definition["name"].value, statement, definition["body"])
    for base in definition["superclasses"].parts:
        if base.value in classes:
            scope.bases.append(classes[base.value])
        elif base.dotted != "object" and not base.dotted.endswith("TestCase"):
            scope.setup.append(Definition("base", base, extends=True, harmless=True))
    for decorator in _decorators(statement):
        _apply_to_all(scope, decorator.part(0), decorator)
    members = (each["definition"] or each for each in _statements(scope.body))
    if not _is_collected(scope) or not any(each["name"].value.lower().startswith("test") for each in members):
        parent.define(Definition(scope.name[-1], statement))  # it may be no more than a helper
    return scope


def _holds_tests(definition: Term, classes: dict[str, Scope]) -> bool:
    """Whether a class has tests, or may be the base of one that has."""
    members = [each["definition"] or each for each in _statements(definition["body"])]
    bases = [base.dotted for base in definition["superclasses"].parts]
    return any(
        each["name"].value.startswith(("test", "Test")) or _SETUP.fullmatch(each["name"].value)
        for each in members
    ) or any(base.endswith("TestCase") or base in classes for base in bases)


def _is_collected(scope: Scope) -> bool:
    definition = scope.statement["definition"] or scope.statement
    has_base = any(base.dotted != "object" for base in definition["superclasses"].parts)
    return not scope.name or has_base or scope.name[-1].startswith("Test")


def _conditions(statement: Term, body: Term) -> list[Obstacle]:
    around = [
        each
        for each in statement.ancestors()
        if each.start >= body.start and each.role in ("if", "loop", "catch")
    ]
    return [Obstacle(CONDITIONAL, (each["condition"] or each["right"]).digest) for each in around]


def _rebound(statement: Term) -> list[str]:
    """The names that a statement deletes, assigns or tampers with."""
    if statement.kind == "delete_statement":
        return [term.value for term in statement.walk() if term.role == "name"]
    if statement.kind == "import_from_statement":
        return [(each["alias"] or each.part(0)).value for each in statement.children if each.field == "name"]
    return [statement["left"].root] if statement.role == "assign" else []


def _marker(expression: Term, statement: Term) -> Obstacle | None:
    """What a decorator, or a mark in `pytestmark`, does against a test."""
    name = expression.dotted
    last = name.rpartition(".")[2].lower()
    # The reason that is given for a skip may be reworded.
    arguments = [each for each in expression.arguments if each["name"].value != "reason"]
    if last not in ("skipif", "xfail"):
        arguments = [each for each in arguments if each.kind != "string"]
    detail = hashed(last, *[each.digest for each in arguments])
    if "skip" in last:
        return Obstacle(SKIPPED, detail, statement)
    if last in ("xfail", "expectedfailure"):
        return Obstacle(EXPECTED_TO_FAIL, detail, statement)
    if last == "parametrize":
        cases = expression.part(1).part(1)
        if cases.role == "list" and not cases.children:
            return Obstacle("has no cases to run", term=statement)
    if _HARMLESS_DECORATOR.search(name) or _MOCKS.search(name):
        return None
    return Obstacle(f"is wrapped by `{name}`", term=statement)


def _test(statement: Term, function: Term, scope: Scope) -> Declared:
    test = Declared(function["name"].value, statement, scope, function)
    parameters = function["parameters"]
    test.fixtures = [name for name in declared_by(parameters) if name != "self"]
    for decorator in _decorators(statement):
        expression = decorator.part(0)
        obstacle = _marker(expression, decorator)
        if obstacle:
            test.obstacles.append(obstacle)
        if not obstacle or obstacle.reason not in (SKIPPED, EXPECTED_TO_FAIL):
            test.extras.append(expression)
        if expression.dotted.endswith("usefixtures"):
            test.fixtures += [each.value for each in expression.arguments]
        elif expression.dotted.endswith("parametrize") and not _keyword(expression, "indirect"):
            test.tables.append(_keyword(expression, "argvalues") or expression.part(1).part(1))
            names = [each.value for each in expression.part(1).part(0).walk() if each.kind == "string"]
            test.given += ",".join(names).replace(" ", "").split(",")
    test.fixtures = [name for name in test.fixtures if name not in test.given]
    # A parameter with a default is no fixture: it stands in for whatever had that name.
    for each in parameters.parts:
        if each.role == "default":
            test.extras.append(each["value"])
            test.obstacles.append(Obstacle(f"uses a `{each['name'].value}` of its own"))
    if any(term.kind == "yield" for term in function["body"].walk(outside_functions)):
        test.obstacles.append(Obstacle(GENERATOR))
    return test


def _apply_to_all(scope: Scope, expression: Term, statement: Term) -> None:
    if obstacle := _marker(expression, statement):
        scope.obstacles.append(obstacle)
    if not obstacle or obstacle.reason not in (SKIPPED, EXPECTED_TO_FAIL):
        scope.setup.append(Definition("pytestmark", statement, extends=True))


def _define(statement: Term, inner: Term, scope: Scope, source: bytes) -> None:
    if statement.kind in IMPORTS:
        for definition in imports(statement, source):
            scope.bring_in(definition)
        return
    target = inner["name"] if inner.role in ("function", "class") else inner["left"]
    names = declared_by(statement if statement.field == "left" else target)
    if statement.kind == "with_clause":
        names = [
            name for each in statement.walk() for pattern in _declares(each) for name in declared_by(pattern)
        ]
    if names == ["pytestmark"]:
        value = inner["right"]
        for expression in value.parts if value.role == "list" else [value]:
            _apply_to_all(scope, expression, statement)
    elif names in (["__test__"], ["__unittest_skip__"]) or (names == ["__init__"] and not _has_bases(scope)):
        scope.obstacles.append(Obstacle("is not collected", inner["right"].digest, statement))
    elif names and names[0] in _TAKES_OVER and (scope.name or names[0] == "load_tests"):
        scope.obstacles.append(Obstacle(f"is run by a `{names[0]}` of its own", statement.digest, statement))
    elif any(_effect(term) in ("skips", "mocks") for term in inner.walk(_runs_on_import) if term.children):
        scope.setup.append(Definition(statement.dotted, statement))
    elif not names:
        scope.may_change(statement)
    _define_names(names, statement, scope)


def _runs_on_import(term: Term) -> bool:
    return term.role not in ("function", "class")


def _has_bases(scope: Scope) -> bool:
    return not scope.name or bool((scope.statement["definition"] or scope.statement)["superclasses"])


def _define_names(names: list[str], statement: Term, scope: Scope) -> None:
    fixture = next((each.part(0) for each in _decorators(statement) if _is_fixture(each)), NOTHING)
    for name in names:
        if _SETUP.fullmatch(name) or _keyword(fixture, "autouse").value == "True":
            scope.setup.append(Definition(name, statement))
        if scope.name:
            scope.define(Definition(f"self.{name}", statement))
        if not scope.name or fixture or statement.role == "assign":
            extends = statement.kind == "augmented_assignment"
            scope.define(Definition(_keyword(fixture, "name").value or name, statement, extends=extends))


PYTHON = Grammar(
    load=tree_sitter_python.language,
    atoms=frozenset({"string_content"}),
    roles=ROLES,
    tidy=tidy,
    outline=_outline,
    effect=_effect,
    essence=_essence,
    declares=_declares,
    builtins=frozenset({*dir(builtins), "Decimal", "Mock", "MagicMock", "mock.Mock", "mock.MagicMock"}),
    emptier=EMPTIER,
    ends_lines_at_cr=True,
)
