"""The names that an `import` or a `require` brings in."""

from collections.abc import Iterator

from enforcer.core.patterns import regex
from enforcer.source.names import declared_by
from enforcer.source.outline import Definition, Import
from enforcer.source.terms import NOTHING, Term

_SOURCE_SUFFIX = regex(r"(?:/index)?(?:\.[cm]?[jt]sx?)?$")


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
