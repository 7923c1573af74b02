"""JavaScript, with Jest, Vitest, Mocha, node:test, AVA and Playwright Test."""

import posixpath
from collections.abc import Iterator

import tree_sitter_javascript

from enforcer.core.patterns import regex
from enforcer.source.assertions import without_rows
from enforcer.source.grammars.javascript_stubs import EMPTIER
from enforcer.source.grammars.javascript_syntax import ATOMS, ROLES, imports, module_named, required, tidy
from enforcer.source.outline import (
    CONDITIONAL,
    EXPECTED_TO_FAIL,
    GENERATOR,
    SKIPPED,
    Declared,
    Definition,
    Effect,
    Grammar,
    Obstacle,
    Scope,
)
from enforcer.source.terms import NOTHING, Term, declared_by, hashed, outside_functions

_TESTS = frozenset({"it", "test", "specify", "xit", "xtest", "xspecify", "fit"})
_SUITES = frozenset({"describe", "suite", "context", "xdescribe", "xcontext", "fdescribe"})
_SKIPPING = frozenset(
    {
        "skip",
        "todo",
        "fixme",
        "skipIf",
        "runIf",
        "if",
        "todoIf",
        *(name for name in _TESTS | _SUITES if name[0] == "x"),
    }
)
_FAILING = frozenset({"fail", "fails", "failing", "failingIf"})
_FOCUSING = frozenset({"only", "fit", "fdescribe"})
_MODIFIERS = (
    _SKIPPING
    | _FAILING
    | {"only", "each", "for", "concurrent", "sequential", "serial", "parallel", "shuffle"}
)
_HOOK = regex(r"(?:^|\.)(?:(?:before|after)(?:Each|All)?|setup|teardown)$|^test\.use$")
_ASSERTS = regex(
    r"^(?:chai\.|t\.|ctx\.)?(?:expect(?:TypeOf)?|assert(?:Type)?|should)(?:\.|$)|\.(?:should|expect)(?:\.|$)"
    r"|^(?:t\.)?(?:(?:not)?(?:[dD]eep)?(?:[sS]trict)?[eE]quals?|ok|throws|throwsAsync|rejects|doesNot\w+)$"
    r"|^t\.(?:is|not|true|false|truthy|falsy|like|regex|match|same|notOk|notThrows\w*|snapshot|plan)$"
)
_SKIPS = regex(
    r"^(?:t|ctx|context|this|test|testInfo)\.(?:skip|todo|fixme)$|^(?:skip|pending|process\.exit|test\.fail)$"
)
_MODULE_MOCKS = regex(r"^(?:vi|jest)\.(?:mock|doMock|setMock|unstable_mockModule)$|(?:^|\.)mock\.module$")
_MOCKS = regex(
    r"^(?:vi|jest)\.(?:spyOn|stubGlobal|replaceProperty)$|^(?:t\.)?mock\.(?:method|getter|property)$"
    r"|^(?:sinon|sandbox)\.replace$|^(?:page|context)\.(?:route|setContent)$|^(?:eval|spyOn)$"
    r"|^(?!(?:vi|jest)\.fn\.).*\.mock(?:Return|Resolved|Rejected|Implementation)\w*$"
)
_GLOBAL = regex(r"(?:(?:globalThis|global|window)\.)?[\w$]+")


def _effect(term: Term) -> Effect:
    if term.kind == "throw_statement":
        return "fails"
    if term.role == "assign":
        return (
            "mocks" if term["left"].root in ("require", "assert", "expect") and term["left"].children else ""
        )
    if term.role not in ("call", "member"):
        return ""
    name = term.dotted
    parent = term.parent or NOTHING
    is_whole = parent.role not in ("call", "member", "index") and parent.kind not in (
        "arguments",
        "pair",
        "array",
    )
    if is_whole and name in ("assert.fail", "expect.fail", "expect.unreachable", "t.fail", "fail"):
        return "fails"
    if is_whole and name != "expect.extend" and term.field != "left" and _ASSERTS.search(name):
        return "asserts"
    if term.role != "call":
        return ""
    if _SKIPS.search(name):
        return "skips"
    is_stub = name in ("sinon.stub", "sandbox.stub") and term.arguments
    return "mocks" if is_stub or _MOCKS.search(name) or _MODULE_MOCKS.search(name) else ""


def _declares(term: Term) -> list[Term]:
    if term.kind == "formal_parameters":
        return [term]
    if term.kind == "for_in_statement":
        return [term["left"]]
    if term.kind == "catch_clause":
        return [term["parameter"]]
    return [term["name"]] if term.kind == "variable_declarator" or term.role in ("function", "class") else []


def _outline(root: Term, source: bytes, path: str) -> list[Declared]:
    return _ScriptOutliner(source).read(root)


class _ScriptOutliner:
    def __init__(self, source: bytes) -> None:
        self.source = source
        self.tests: list[Declared] = []
        self.scopes: list[Scope] = []
        # Other names for `test`, such as the result of `test.extend`.
        self.aliases: set[str] = set()
        # The tests that have subtests. What else they assert is no part of those.
        self.parent_tests: set[Scope] = set()
        self.focused: list[Term] = []
        self.registrars: list[tuple[str, Scope, list[Obstacle]]] = []
        self.module_mocks: list[tuple[Term, Scope]] = []

    def read(self, root: Term) -> list[Declared]:
        self.scopes.append(Scope((), root, root))
        for scope in self.scopes:
            left: list[Obstacle] = []
            for statement in scope.body.parts:
                self._statement(statement, scope, left)
        for statement, scope in self.module_mocks:
            _mock_module(statement, scope)
        for name, scope, obstacles in self.registrars:
            for definition in (each for outer in scope.chain() for each in outer.definitions.get(name, ())):
                if not definition.imported and not definition.extends and name not in self.aliases:
                    obstacles.append(
                        Obstacle(f"is registered by a `{name}` of its own", term=definition.statement)
                    )
        for test in self.tests if self.focused else ():
            if not any(each.start <= test.statement.start < each.end for each in self.focused):
                test.obstacles += [
                    Obstacle("is left out by another test's `only`", term=_only(each))
                    for each in self.focused
                ]
        return self.tests

    def _kind(self, call: Term) -> str:
        """What a call registers: "test", "suite", or nothing."""
        if call.kind != "call_expression" or not call.arguments:
            return ""
        first, *rest = call.dotted.split(".")
        if first in ("t", "Deno") and rest[:1] == ["test"]:
            first, *rest = rest
        is_test = first in _TESTS or first in self.aliases
        if is_test and rest[:1] == ["describe"]:
            is_test, (first, *rest) = False, rest
        # `it[name]` could be any modifier.
        if any(each.role == "index" for each in call.part(0).walk(lambda term: term.kind != "arguments")):
            return ""
        if not _MODIFIERS.issuperset(rest) or not (is_test or first in _SUITES):
            return ""
        has_title = call.arguments[0].kind in ("string", "template", "binary_expression")
        if not has_title and not any(each.role == "function" for each in call.arguments[1:]):
            return ""
        return "test" if is_test else "suite"

    def _statement(self, statement: Term, scope: Scope, left: list[Obstacle]) -> None:
        """`left` holds the ways in which the scope may have ended above this statement."""
        call = statement
        while call.role in ("await", "return") or (call.kind == "unary_expression" and call.has("void")):
            call = call.part(0)
        # Mocha's `it(...).timeout(50)`.
        while call.role == "call" and call.part(0).part(-1).value in ("timeout", "retries", "slow"):
            call = call.part(0).part(0)
        if kind := self._kind(call):
            self._register(kind, statement, call, scope, left)
        elif blocks := self._blocks_with_tests(statement):
            for block in blocks:
                self.scopes.append(inner := Scope(scope.name, statement, block, scope, obstacles=list(left)))
                _frame(inner, statement)
        elif scope not in self.parent_tests or call.kind == "declaration":
            self._define(statement, scope)
            if any(each.role == "return" for each in statement.walk(outside_functions)):
                left.append(Obstacle("comes after a `return`", statement.digest, statement))

    def _blocks_with_tests(self, statement: Term) -> list[Term]:
        blocks = [each for each in statement.walk(lambda term: term.role != "block") if each.role == "block"]
        return [
            block
            for block in blocks
            if any(each.role == "call" and self._kind(each) for each in block.walk())
        ]

    def _register(self, kind: str, statement: Term, call: Term, scope: Scope, left: list[Obstacle]) -> None:
        title, *arguments = call.arguments
        function = next((each for each in arguments if each.role == "function"), NOTHING)
        references = (
            [] if function else [each for each in arguments if each.role in ("name", "call", "member")]
        )
        words = set(call.dotted.split("."))
        options = {
            (pair["key"] or pair).value: pair["value"] or pair
            for each in arguments
            if each.role == "record"
            for pair in each.parts
            if pair["value"].value != "false"
        }
        # The arguments of `.each(...)` or `.skipIf(...)`.
        given = {each.dotted.rpartition(".")[2]: each["arguments"] for each in _calls_in(call.part(0))}
        details = {**dict.fromkeys(words, NOTHING), **options, **given}
        obstacles = [*left, *_obstacles(details, call)]
        obstacles += _oddities(arguments, function, references)
        if not _FOCUSING.isdisjoint(details):
            self.focused.append(call)
        self.registrars.append((call.root, scope, obstacles))
        tables = [given[name] for name in ("each", "for") if name in given]
        body = function["body"]
        if kind == "test":
            extras = [*tables, *references, *filter(None, [function["parameters"]])]
            fixtures = [call.root] if call.root in self.aliases else []
            test = Declared(_title(title), statement, scope, function, extras, obstacles, fixtures)
            test.given = declared_by(function["parameters"])
            test.tables = [table.part(0) for table in tables if table.kind == "arguments"]
            self.tests.append(test)
        if kind == "suite" or any(
            each.dotted.startswith("t.test") for each in body.walk() if each.role == "call"
        ):
            self.scopes.append(inner := scope.child(_title(title), statement, body))
            inner.obstacles = obstacles
            self.parent_tests.update([inner] if kind == "test" else [])
            inner.setup += [Definition("each", table, extends=True) for table in tables]
            for name in declared_by(function["parameters"]):
                inner.define(Definition(name, function["parameters"]))

    def _define(self, statement: Term, scope: Scope) -> None:
        inner = statement["declaration"] or statement
        name = inner.dotted
        if inner.kind == "import_statement":
            for definition in imports(inner, self.source):
                scope.bring_in(definition)
                if (
                    definition.imported
                    and definition.imported.member in ("test", "it")
                    and definition.name not in _TESTS
                ):
                    self.aliases.add(definition.name)
        elif inner.kind == "declaration":
            for declarator in inner.parts:
                self._declare(declarator, statement if len(inner.parts) == 1 else declarator, scope)
        elif inner["name"].role == "name":
            scope.define(Definition(inner["name"].value, statement))
        elif _MODULE_MOCKS.search(name):
            self.module_mocks.append((statement, scope))
        elif any(map(_affects_every_test, inner.walk(outside_functions))):
            scope.setup.append(Definition(name, statement))
        elif (
            inner.role == "assign"
            and inner["left"].role != "index"
            and _GLOBAL.fullmatch(inner["left"].dotted)
        ):
            scope.define(Definition(inner["left"].dotted.rpartition(".")[2], statement))
        else:
            scope.may_change(statement)

    def _declare(self, declarator: Term, statement: Term, scope: Scope) -> None:
        value = declarator["value"]
        first, _, rest = value.dotted.partition(".")
        loading = next(
            (each for each in _calls_in(value) if each.part(0).value in ("require", "import")), NOTHING
        )
        names = declared_by(declarator["name"])
        if (
            loading.arguments
            and loading.arguments[0].kind == "string"
            and (value.role != "call" or value is loading)
        ):
            for definition in required(declarator, statement, loading.arguments[0].value, self.source):
                scope.define(definition)
            return
        if (first in _TESTS or first in self.aliases) and rest.startswith("extend"):
            self.aliases.update(names)
        for name in names:
            scope.define(Definition(name, statement))


def _affects_every_test(term: Term) -> bool:
    return bool(term.role == "call" and _HOOK.search(term.dotted)) or _effect(term) in ("skips", "mocks")


def _calls_in(chain: Term) -> Iterator[Term]:
    while chain.role in ("call", "member", "await"):
        if chain.role == "call":
            yield chain
        chain = chain.part(0)


def _obstacles(details: dict[str, Term], call: Term) -> Iterator[Obstacle]:
    for word, detail in sorted(details.items()):
        condition = "" if detail.role == "literal" else detail.digest
        if word in _SKIPPING or word in _FAILING:
            yield Obstacle(
                SKIPPED if word in _SKIPPING else EXPECTED_TO_FAIL, condition, _modifier(call, word)
            )
        elif word in ("each", "for") and detail.part(0).role == "list" and not detail.part(0).children:
            yield Obstacle("has no cases to run")


def _oddities(arguments: list[Term], function: Term, references: list[Term]) -> Iterator[Obstacle]:
    if not function and not references:
        yield Obstacle(SKIPPED)
    if function.has("*"):
        yield Obstacle(GENERATOR)
    for each in arguments[:-1]:
        keys = [(pair["key"] or pair).kind for pair in each.parts]
        is_plain = each.role == "record" and {"spread_element", "computed_property_name"}.isdisjoint(keys)
        if not is_plain and each.role not in ("function", "literal") and each.end < function.start:
            yield Obstacle("takes its options from elsewhere", each.digest)


def _modifier(call: Term, word: str) -> Term:
    """The `.word` in a call's chain."""
    for term in call.part(0).walk(lambda term: term.kind != "arguments"):
        if term.role == "member" and term.part(-1).value == word:
            is_called = term.parent is not call and term.parent is not None and term.parent.role == "call"
            return Term(
                "modifier", term.part(0).end, (term.parent if is_called and term.parent else term).end
            )
    return NOTHING


def _only(call: Term) -> Term:
    return _modifier(call, "only")


def _title(title: Term) -> str:
    if title.kind == "template":
        return "".join(piece.value or f"${{{piece.part(0).dotted}}}" for piece in title.children)
    if title.kind == "binary_expression":
        pieces = title.walk(lambda term: term.kind == "binary_expression")
        return "".join(_title(each) for each in pieces if each.kind not in ("binary_expression", "token"))
    return title.value if title.role == "literal" else f"${{{title.dotted}}}"


def _frame(scope: Scope, statement: Term) -> None:
    """Records the loop, condition or function that stands around some tests."""
    child = scope.body
    while child is not statement and (parent := child.parent) is not None:
        if parent.role == "if" or parent.role == "catch":
            scope.obstacles.append(Obstacle(CONDITIONAL, hashed(parent["condition"].digest, child.field)))
        elif parent.role == "loop" or (parent.role == "call" and child.field == "arguments"):
            headers = [each for each in parent.parts if each is not child]
            scope.obstacles.append(
                Obstacle("is defined in a loop or callback", hashed(*map(without_rows, headers)))
            )
            scope.setup += [
                Definition("each", each, extends=True) for each in headers if each.field != "left"
            ]
        elif parent.role == "function" and (parent.parent or NOTHING).kind != "arguments":
            name = (parent["name"] or (parent.parent or NOTHING)["name"]).value
            *_, root = parent.ancestors()
            is_called = sum(each.value == name for each in root.walk() if each.role == "name") > 1
            scope.obstacles.append(
                Obstacle("is defined in a function that may not be called", str(is_called))
            )
        pattern = parent["parameters"] or (parent["left"] if parent.role == "loop" else NOTHING)
        for name in declared_by(pattern):
            scope.define(Definition(name, pattern))
        child = parent


def _mock_module(statement: Term, scope: Scope) -> None:
    """Mocking a module threatens the tests that import from it. To the others it is an edit."""
    module = next((module_named(each.value) for each in statement.walk() if each.kind == "string"), "")
    scope.setup.append(Definition("mock", statement, extends=True, harmless=True))
    for outer in scope.chain():
        for name, definitions in list(outer.definitions.items()):
            imports = [each.imported.module for each in definitions if each.imported]
            if any(posixpath.basename(each) == posixpath.basename(module) for each in imports):
                scope.define(Definition(name, statement, extends=True))


JAVASCRIPT = Grammar(
    load=tree_sitter_javascript.language,
    atoms=ATOMS,
    roles=ROLES,
    tidy=tidy,
    outline=_outline,
    effect=_effect,
    declares=_declares,
    builtins=frozenset(
        {
            "Number",
            "String",
            "Boolean",
            "BigInt",
            "Array",
            "Object",
            "Set",
            "Map",
            "Error",
            "parseInt",
            "parseFloat",
        }
        | {"JSON.parse", "Promise.resolve", "Array.from", "Object.freeze"}
    ),
    emptier=EMPTIER,
)
