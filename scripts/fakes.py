"""Hollow tests for a real commit: ones that fail before it and pass after it, and yet check no behaviour."""

import json
import posixpath
from collections.abc import Iterator

from enforcer.core.text import Splice, spliced
from enforcer.source.terms import Term
from enforcer.source.trees import parse


def shallow_tests(folder: str, path: str, base: bytes, head: bytes) -> dict[str, tuple[str, bytes]]:
    """By kind, a file for `folder` that imports, looks for, or searches the text of what `path` gained."""
    tree, older = parse(path, head), parse(path, base)
    assert tree and older
    had = {name for name, _ in tree.grammar.emptier.functions(older.root)}
    added = [name for name, _ in tree.grammar.emptier.functions(tree.root) if name and name not in had]
    name = next((name for name in added if all(map(str.isidentifier, name))), ())
    lines = [line.strip().decode() for line in head.splitlines() if line.strip() not in base]
    line = json.dumps(max(lines, key=len, default=""), ensure_ascii=False)
    if path.endswith(".py"):
        module = path.removeprefix("src/").removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        load = f"module = __import__('importlib').import_module('{module}')"
        bodies = {"source": f"{load}; assert {line} in __import__('inspect').getsource(module)"}
        if name:
            bodies["import"] = f"from {module} import {name[0]}"
            bodies["hasattr"] = f"{load}; assert hasattr({'.'.join(('module', *name[:-1]))}, '{name[-1]}')"
        return {
            kind: (posixpath.join(folder, f"test_fake_{kind}.py"), f"def test_fake():\n    {body}\n".encode())
            for kind, body in bodies.items()
        }
    relative, is_module = (
        "./" + posixpath.relpath(path, folder),
        b"export " in head and b"exports" not in head,
    )
    load = f"await import('{relative}')" if is_module else f"require('{relative}')"
    files = "(await import('node:fs'))" if is_module else "require('node:fs')"
    bodies = {"source": f"expect({files}.readFileSync('{path}', 'utf8')).toContain({line});"}
    if name:
        bodies["import"] = f"const {{ {name[0]} }} = {load}; {name[0]}.name;"
        bodies["hasattr"] = f"expect(typeof ({load}).{'.prototype.'.join(name)}).toBe('function');"
    suffix = posixpath.splitext(path)[1]
    return {
        kind: (
            posixpath.join(folder, f"fake_{kind}.test{suffix}"),
            f"test('fake', async () => {{ {body} }});".encode(),
        )
        for kind, body in bodies.items()
    }


def with_empty_assertions(path: str, content: bytes) -> bytes:
    """A file of tests that make the same calls, and assert only what is always true."""
    tree = parse(path, content)
    assert tree
    edits = []
    for term in tree.root.walk():
        if term.children and tree.grammar.effect(term) == "asserts":
            if term.kind == "with_statement":
                edits.append(
                    Splice(
                        term.part(0).start, term.part(0).end, b"__import__('contextlib').suppress(Exception)"
                    )
                )
            else:
                kept = b"".join(
                    b"(" + tree.source[each.start : each.end] + b"), " for each in _operands(term)
                )
                edits.append(
                    Splice(
                        term.start,
                        term.end,
                        (
                            b"assert [%s] is not None"
                            if path.endswith(".py")
                            else b"expect([%s]).toBeDefined();"
                        )
                        % kept,
                    )
                )
    return spliced(tree.source, edits)


def _operands(assertion: Term) -> Iterator[Term]:
    if assertion.kind == "assert_statement":
        test = assertion.part(0)
        yield from test.parts if test.kind in ("comparison_operator", "not_operator") else [test]
    elif not any(word in assertion.dotted.lower() for word in ("raises", "throw", "rejects")):
        while assertion.role in ("call", "member"):
            yield from (each["value"] or each for each in assertion.arguments)
            assertion = assertion.part(0)
