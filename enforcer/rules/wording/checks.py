"""The stage of `check` that refuses a malformed `verify` before it is locked in."""

import json
from collections.abc import Iterator

from enforcer.contracts.history.comparison import Comparison, Lineage
from enforcer.core.errors import DocumentError
from enforcer.core.findings import Finding
from enforcer.core.text import shell_word


def check_verify_fields(comparison: Comparison) -> Iterator[Finding]:
    for lineage in comparison.lineages:
        if lineage.live and lineage.changed and not lineage.last.draft:
            yield from _check_list(lineage)


def _check_list(lineage: Lineage) -> Iterator[Finding]:
    was_judged = lineage.base is not None and not lineage.base.draft
    for pair in lineage.pairs:
        criterion, base = pair.head, pair.base
        if criterion is None or criterion.terms.verify is None:
            continue
        inherited = was_judged and base is not None and base.terms.verify == criterion.terms.verify
        # An old fault is worth a word only when its criterion moves.
        if inherited and base is not None and base.state == criterion.state:
            continue
        if problem := _problem(criterion.terms.verify):
            yield Finding(
                "contract-invalid",
                lineage.last.path,
                f"The check of {criterion.label} cannot run: {problem}.",
                f'Ask to have it corrected: enforcer ask {shell_word(criterion.label)} --reason "..."'
                if pair.held and pair.held.criterion.terms.verify is not None
                else 'Correct it, as in "verify": {"run": "pytest tests/test_login.py"}.',
                line=criterion.line,
                criterion=criterion.label,
                severity="warning" if inherited else "error",
            )


def _problem(verify: str) -> str | None:
    spec = json.loads(verify)
    # A bare command, which is what most entries have, is not worth loading pydantic for.
    if (
        isinstance(spec, dict)
        and spec.keys() == {"run"}
        and isinstance(spec["run"], str)
        and spec["run"].strip()
    ):
        return None
    from enforcer.runners.spec import parse_spec

    try:
        parse_spec(spec)
    except DocumentError as error:
        return error.problem
    return None
