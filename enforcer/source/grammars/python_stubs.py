"""Makes Python functions do nothing, or what they did before."""

from collections.abc import Iterator

from enforcer.core.text import Splice
from enforcer.source.grammars.common import class_body, leftovers, stub_result
from enforcer.source.grammars.python_syntax import IMPORTS, imports
from enforcer.source.indents import before, indent_at, reindented
from enforcer.source.outline import Definition, Emptier, Function, Way
from enforcer.source.terms import Term, declared_by, outside_functions

# An expression, so that it needs no import and no name in the module.
_DUMMY = (
    "(lambda T: T('Dummy', (), {"
    "**{'__%s__' % n: lambda s, *a, **k: s for n in 'call getitem enter neg pos abs invert round'.split()},"
    "**{'__%s%s__' % (r, n): lambda s, *a: s for r in ('', 'r')"
    " for n in 'add sub mul truediv floordiv mod pow and or xor matmul'.split()},"
    "**{'__%s__' % n: lambda s, *a: None for n in 'setitem delitem setattr delattr exit'.split()},"
    "**{'__%s__' % n: lambda s, o: False for n in 'lt le gt ge'.split()},"
    "'__getattr__': lambda s, n: object.__getattribute__(s, n) if n[:2] == '__' else s,"
    "'__iter__': lambda s: (x for x in ()), '__await__': lambda s: (yield from ()) or s,"
    "'__len__': lambda s: 0, '__bool__': lambda s: True, '__index__': lambda s: 0, '__float__': lambda s: 0.0"
    "})())(().__class__.__class__)"
)
# Whether a test's body is running, and no import, fixture or set-up.
_IN_A_TEST = (
    "__import__('os').environ.get('PYTEST_CURRENT_TEST', '(call)').endswith('(call)') and not any("
    "f.f_code.co_name.startswith(('exec_module', 'setUp', 'tearDown', 'asyncSetUp', 'asyncTearDown', 'pytest_collect',"
    " 'pytest_configure', 'pytest_session')) for f, _ in "
    "__import__('traceback').walk_stack(__import__('sys')._getframe()))"
)
_VALUES = {"nothing": "None", "dummy": _DUMMY, "false": "False"}
# The interpreter insists on these, and some would otherwise never let a loop end.
_FIXED = {
    **dict.fromkeys(
        ("__init__", "__post_init__", "__init_subclass__", "__exit__", "__aexit__"), "return None"
    ),
    "__next__": "raise StopIteration",
    "__anext__": "raise StopAsyncIteration",
}
_TYPED_DUMMIES = {
    **dict.fromkeys(("__str__", "__repr__", "__format__"), "return ''"),
    **dict.fromkeys(("__len__", "__hash__", "__int__", "__index__"), "return 0"),
    "__bool__": "return True",
    "__iter__": "return iter(())",
}


def _functions(root: Term) -> Iterator[Function]:
    for term in root.walk(outside_functions):
        if term.kind == "function_definition" and not _is_declaration(term) and not _builds_classes(term):
            classes = [each["name"].value for each in term.ancestors() if each.role == "class"]
            yield Function((*reversed(classes), term["name"].value), term)


def _is_declaration(function: Term) -> bool:
    """An overload, or an abstract method: there is nothing in it to empty."""
    return all(each.kind == "ellipsis" for each in function["body"].parts)


def _builds_classes(function: Term) -> bool:
    """Without it, a `class` statement would fail, and the module with it."""
    name = function["name"].value
    bases = (class_body(function).parent or function)["superclasses"].parts
    is_metaclass = any(base.dotted == "type" or base.dotted.endswith(("Meta", "EnumType")) for base in bases)
    return name in ("__class_getitem__", "__mro_entries__", "__prepare__") or (
        name == "__new__" and is_metaclass
    )


def _inserting(function: Term, source: bytes, text: bytes) -> list[Splice[bytes]]:
    """Puts statements above the body and below its docstring."""
    body = function["body"]
    first = body.part(0).start
    if before(source, body.start).strip():  # `def f(): return 1`
        indent = b"\n" + _body_indent(function, source)
        return [Splice(body.start, body.start, indent + text + indent)]
    return [Splice(first, first, text + b"\n" + indent_at(source, first))]


def _body_indent(function: Term, source: bytes) -> bytes:
    start = function["body"].start
    return (
        indent_at(source, function.start) + b"    "
        if before(source, start).strip()
        else before(source, start)
    )


def _yields(function: Term) -> bool:
    return any(term.kind == "yield" for term in function["body"].walk(outside_functions))


def _stub(function: Term, source: bytes, way: Way, only_in_tests: bool) -> list[Splice[bytes]]:
    statement = "raise SystemError('emptied')" if way == "throw" else _return(function, source, way)
    return _inserting(
        function, source, (f"if {_IN_A_TEST}: {statement}" if only_in_tests else statement).encode()
    )


def _return(function: Term, source: bytes, way: Way) -> str:
    name, result = function["name"].value, stub_result(function, source, way)
    value = _DUMMY if _yields(function) and way != "nothing" else _VALUES[result]
    statement = _FIXED.get(name) or (result == "dummy" and _TYPED_DUMMIES.get(name)) or f"return {value}"
    if _yields(function):
        decorators = [each.part(0).dotted for each in (function.parent or function).parts]
        statement = (
            f"yield {value}; return"
            if any(each.endswith("contextmanager") for each in decorators)
            else "return"
        )
    elif name in ("__getattr__", "__getattribute__"):
        statement = "raise AttributeError"
    elif (identity := _as_decorator(function)) is not None:
        statement = f"return {identity}"
    return statement


def _as_decorator(function: Term) -> str | None:
    """What a function that its own module uses as a decorator must return, for the module to load."""
    *_, root = function.ancestors()
    name = function["name"].value
    for term in root.walk(outside_functions):
        if term.kind == "decorator" and term.part(0).dotted == name:
            return (
                "lambda f: f"
                if term.part(0).role == "call"
                else next(iter(declared_by(function["parameters"])), None)
            )
    return None


def _revert(function: Term, source: bytes, old: Term, old_source: bytes) -> list[Splice[bytes]]:
    indent = _body_indent(function, source)
    body = old["body"]
    text = reindented(old_source, body, (body.part(0).start, body.end), indent)
    now, was = function["parameters"], old["parameters"]
    if len(declared_by(was)) > len(declared_by(now)):
        # Its callers have their old bodies too, and pass what it has since lost.
        splices, lines = [Splice(now.start, now.end, old_source[was.start : was.end])], []
    else:
        splices, lines = [], list(_parameters(function, old, old_source))
    splices += _inserting(function, source, (b"\n" + indent).join([*lines, text, b"return"]))
    splices += _leftovers(function, source, old, old_source, [function, *function.ancestors()][-2].start)
    # The real body never runs, but its `yield`, its `global` and its local names would still count.
    start, end = function["body"].part(0).start, function["body"].end
    nested = reindented(source, function["body"], (start, end), indent + b" " * 4)
    header = (b"async " if function.has("async") else b"") + b"def _real_body():\n" + indent + b" " * 4
    return [*splices, Splice(start, end, header + nested)]


def _revive(root: Term, source: bytes, old: Term, old_source: bytes) -> list[Splice[bytes]]:
    """It is one of its own leftovers, since it names itself."""
    return [Splice(len(source), len(source), b"\n"), *_leftovers(root, source, old, old_source, len(source))]


def _leftovers(
    function: Term, source: bytes, old: Term, old_source: bytes, at: int
) -> Iterator[Splice[bytes]]:
    definitions, methods = leftovers(function, source, old, old_source, _defined_by)
    for each in definitions:
        if each.imported:  # what it imports may be gone too
            yield Splice(at, at, f"try: {each.imported.alone}\nexcept ImportError: pass\n".encode())
        else:
            yield Splice(at, at, _moved(each.statement, old_source, b"") + b"\n")
    for method in methods:
        at = class_body(function).part(0).start
        margin = indent_at(source, at)
        yield Splice(at, at, _moved(method, old_source, margin) + b"\n" + margin)


def _moved(statement: Term, source: bytes, indent: bytes) -> bytes:
    return reindented(source, statement, (statement.start, statement.end), indent)


def _defined_by(statement: Term, source: bytes) -> Iterator[Definition]:
    """Looks under `if` and `try` too."""
    for term in statement.walk(lambda term: term.role not in ("function", "class", "assign")):
        if term.kind in IMPORTS:
            yield from imports(term, source)
        elif term.role in ("function", "class", "assign"):
            whole = term.parent if term.field == "definition" and term.parent else term
            yield from (Definition(name, whole) for name in declared_by(term["name"] or term["left"]))


def _parameters(function: Term, old: Term, old_source: bytes) -> Iterator[bytes]:
    """Gives the old body the parameters that were since renamed or removed."""
    now = declared_by(function["parameters"])
    was = declared_by(old["parameters"])
    defaults = {
        each["name"].value: each["value"] for each in old["parameters"].parts if each.role == "default"
    }
    for index, name in enumerate(was):
        if name in now:
            continue
        if index < len(now) and now[index] not in was and name not in defaults:
            yield f"{name} = {now[index]}".encode()
        elif default := defaults.get(name):
            yield name.encode() + b" = " + old_source[default.start : default.end]


EMPTIER = Emptier(_functions, _stub, _revert, _revive, (b"#", b"pass"))
