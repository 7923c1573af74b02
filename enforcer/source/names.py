"""The names that terms use and declare."""

from enforcer.source.terms import Term


def names_in(term: Term) -> set[str]:
    """The variables that a term mentions, with members of `self` as `self.name`."""
    names = set()
    for each in term.walk():
        if each.role == "name":
            names.add(each.value)
        elif each.role == "member" and each.part(0).value in ("self", "cls"):
            names.add(f"self.{each.part(-1).value}")
    return names


def declared_by(pattern: Term) -> list[str]:
    """The names that a pattern or a list of parameters brings in, without their defaults and types."""

    def is_pattern(term: Term) -> bool:
        is_default = (
            term.field in ("right", "value") and term.parent is not None and term.parent.role == "default"
        )
        return term is pattern or not (is_default or term.field == "type")

    return [
        term.value
        for term in pattern.walk(lambda term: is_pattern(term) and term.role not in ("member", "index"))
        if term.role == "name" and is_pattern(term)
    ]
