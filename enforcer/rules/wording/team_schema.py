"""Validating a contract against the JSON Schema that the team's configuration names."""

import posixpath
from collections.abc import Iterator
from typing import Any

from jsonschema import Draft202012Validator, SchemaError
from jsonschema.validators import validator_for
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from enforcer.contracts.history.comparison import Comparison
from enforcer.contracts.model import Contract, Criterion
from enforcer.core.documents.encoding import decode
from enforcer.core.documents.formats import parse
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.globs import matcher
from enforcer.core.text import one_line

_REMEDY = "Correct the schema, or its path under `[contracts.schemas]` in enforcer.toml."


def _load(comparison: Comparison, path: str) -> Any:
    """From the base, like all configuration. Never from the network."""
    path = posixpath.normpath(path)
    content = comparison.base.read(path) or comparison.head.read(path)
    if content is None:
        raise EnforcerError(f"The schema {path} is not in the repository.", _REMEDY)
    try:
        return parse(path, decode(content).text).data
    except DocumentError as error:
        raise EnforcerError(f"The schema {path} cannot be read: {error}.", _REMEDY) from error


def _errors(comparison: Comparison, path: str, data: Any) -> list[Any]:
    def retrieve(uri: str) -> Resource[Any]:
        neighbour = _load(comparison, posixpath.join(posixpath.dirname(path), uri))
        return Resource.from_contents(neighbour, DRAFT202012)

    schema = _load(comparison, path)
    validator = (
        validator_for(schema, Draft202012Validator) if isinstance(schema, dict) else Draft202012Validator
    )
    try:
        validator.check_schema(schema)
        registry: Registry[Any] = Registry(retrieve=retrieve)  # type: ignore[call-arg]
        return list(validator(schema, registry=registry).iter_errors(data))
    except (SchemaError, Unresolvable) as error:
        raise EnforcerError(f"The schema {path} is not usable: {one_line(str(error))}.", _REMEDY) from error


def schema_faults(
    contract: Contract, comparison: Comparison
) -> Iterator[tuple[str, str, Criterion | None, int]]:
    """For each violation: the problem, its fix, the entry that it is in, and its line."""
    if contract.is_markdown or not contract.has_statuses:
        return
    by_place = {entry.place: entry for entry in contract.criteria}
    for pattern, path in comparison.config.contracts.schemas.items():
        if matcher([pattern])(contract.path):
            document = parse(contract.path, contract.source.text, several=True)
            for error in _errors(comparison, path, document.data):
                place = tuple(error.absolute_path)
                entry = next(
                    (by_place[place[:n]] for n in range(len(place), 0, -1) if place[:n] in by_place), None
                )
                field = f"{place[-1]}: " if place and isinstance(place[-1], str) else ""
                problem = f"Breaks {path}: {field}{one_line(error.message, 160)}"
                yield problem, f"Make it satisfy {path}.", entry, document.line(place)
