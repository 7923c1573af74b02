"""Makes JavaScript and TypeScript functions do nothing, or what they did before."""

from collections.abc import Iterator

from enforcer.core.text import Splice, spliced
from enforcer.source.grammars.common import class_body, leftovers, stub_result
from enforcer.source.grammars.javascript_syntax import imports, required
from enforcer.source.outline import Definition, Emptier, Function, Way
from enforcer.source.terms import NOTHING, Term, declared_by

# It hides the members by which promises and the runners' matchers recognise their own objects.
_DUMMY = (
    "(() => { const d = new Proxy(function () {}, { apply: () => d, construct: () => d, set: () => true, "
    "get: (t, k) => k === Symbol.toPrimitive || k === 'toString' ? () => '' : k === Symbol.iterator "
    "|| k === Symbol.asyncIterator ? function* () {} : k === 'length' ? 0 : typeof k === 'symbol' "
    "|| /^(then|asymmetricMatch|toJSON|nodeType|constructor|prototype|[$@_].*)$/.test(k) ? t[k] : d }); return d; })()"
)
_VALUES = {"nothing": "", "dummy": _DUMMY, "false": "false"}
# Whether a test's body is running, and no import or hook. A program that a test starts works while it loads.
_IN_A_TEST = (
    "((g) => { const task = g.__vitest_worker__?.current, main = g.process?.argv?.[1]?.replace(g.process.cwd(), '');"
    " if (task) return task.type === 'test' && !Object.values(task.result?.hooks ?? {}).includes('run')"
    " && !/runInlinedModule|directRequest|runModule/.test(stack());"
    " function stack() { const most = g.Error.stackTraceLimit; g.Error.stackTraceLimit = 200;"
    " const text = new g.Error().stack; g.Error.stackTraceLimit = most; return text; }"
    " return (main && !/node_modules|test|spec|check|verify/.test(main))"
    " || !/ModuleJob|[.]_compile|_execModule|_callCircusHook|TestHook|Hook[.]/.test(stack()); })(globalThis)"
)


def _is_wrapper(function: Term) -> bool:
    """Whether it only wraps a module, as in `(function () { ... })()`."""
    parent = function.parent or NOTHING
    call = parent.parent or NOTHING if parent.kind == "arguments" or parent.role == "member" else parent
    callee = call.part(0)
    return call.role == "call" and "function" in (callee.role, callee.part(0).role)


def _functions(root: Term) -> Iterator[Function]:
    for term in root.walk(lambda term: term.role != "function" or _is_wrapper(term)):
        if term.role == "function" and term["body"].parts and not _is_wrapper(term):
            yield Function(tuple(filter(None, map(_label, [*reversed(list(term.ancestors())), term]))), term)


def _label(term: Term) -> str:
    if term.role == "call":  # `app.get("/cart", ...)`
        return " ".join([term.dotted, *(each.value for each in term.arguments[:1] if each.kind == "string")])
    if term.kind in ("function_expression", "generator_function"):
        return ""
    name = term["name"] or term["key"] or term["left"] or term["property"]
    return (name.value or name.dotted) + ("=" if term.has("set") else "")


def _unchecked(source: bytes) -> Splice[bytes]:
    """A runner that checks types would refuse the copy."""
    start = source.find(b"\n") + 1 if source.startswith(b"#!") else 0
    return Splice(start, start, b"// @ts-nocheck\n")


def _opening(function: Term, source: bytes, text: bytes) -> list[Splice[bytes]]:
    """Puts text at the start of the body, which gets braces if it had none."""
    body = function["body"]
    if body.start == body.part(0).start:
        return [
            Splice(body.start, body.start, b"{ " + text + b" return ("),
            Splice(body.end, body.end, b"); }"),
        ]
    return [Splice(body.start + 1, body.start + 1, b" " + text)]


def _stub(function: Term, source: bytes, way: Way, only_in_tests: bool) -> list[Splice[bytes]]:
    text = (
        "throw new Error('emptied');"
        if way == "throw"
        else f"return {_VALUES[stub_result(function, source, way)]};"
    )
    statement = (f"if ({_IN_A_TEST}) {text}" if only_in_tests else text).encode()
    if call := next((each for each in function["body"].parts if each.part(0).kind == "super"), None):
        return [_unchecked(source), Splice(call.end, call.end, b"; " + statement)]
    return [_unchecked(source), *_opening(function, source, statement)]


def _revert(function: Term, source: bytes, old: Term, old_source: bytes) -> list[Splice[bytes]]:
    """The old parameters and body, with the real ones in a comment."""
    real = source[function.start : function.end].replace(b"*/", b"* /")
    was = spliced(old_source[: old.end], _opening(old, old_source, b"/* " + real + b" */"))[old.start :]
    if function.kind != old.kind:
        was = _recast(function, source, old, old_source, real)
    splices = [_unchecked(source), Splice(function.start, function.end, was)]
    definitions, methods = leftovers(function, source, old, old_source, _defined_by)
    for each in definitions:
        text = (
            each.imported.alone.encode()
            if each.imported
            else old_source[each.statement.start : each.statement.end]
        )
        splices.append(Splice(len(source), len(source), b"\n;" + text + b"\n"))
    at = class_body(function).end - 1
    return splices + [Splice(at, at, b";" + old_source[each.start : each.end]) for each in methods]


def _recast(function: Term, source: bytes, old: Term, old_source: bytes, real: bytes) -> bytes:
    """The old parameters and body in the new form, as when an arrow function has become a declaration."""
    parameters, body = (old_source[each.start : each.end] for each in (old["parameters"], old["body"]))
    if not parameters.startswith(b"("):
        parameters = b"(" + parameters + b")"
    if old["body"].start == old["body"].part(0).start:
        body = b"{ return (" + body + b"); }"
    arrow = b" => " if function.kind == "arrow_function" else b" "
    return (
        source[function.start : function["parameters"].start]
        + parameters
        + arrow
        + b"/* "
        + real
        + b" */"
        + body
    )


def _defined_by(statement: Term, source: bytes) -> Iterator[Definition]:
    inner = statement["declaration"] or statement
    if inner.kind == "import_statement":
        yield from imports(inner, source)
    for term in inner.parts if inner.kind == "declaration" else [inner]:
        if term["value"].part(0).value == "require":
            yield from required(term, inner, term["value"].part(1).part(0).value, source)
        else:
            yield from (Definition(name, inner) for name in declared_by(term["name"]))


EMPTIER = Emptier(_functions, _stub, _revert, filler=(b"//", b";"), dummy=_DUMMY.encode())
