"""The names that a Python import brings in."""

from collections.abc import Iterator

from enforcer.source.outline import Definition, Import
from enforcer.source.terms import Term

IMPORTS = ("import_statement", "import_from_statement")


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
