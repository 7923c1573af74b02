"""Whether an ISC list as a whole answers its request."""

from collections.abc import Iterator
from itertools import pairwise

from enforcer.contracts.model import Contract, Criterion
from enforcer.core.findings import Finding
from enforcer.core.patterns import regex
from enforcer.core.text import listed, quoted

RULE = "criterion-vague"
_NUMBERED = regex(r"(.*?)(\d{1,9})(?:\.\d+)*(?:-?[a-zA-Z])?")
_LONGEST_ID = 100
_MOST_PARTS = 10
_LONGEST_REQUEST = 20_000


def list_flaws(contract: Contract) -> Iterator[Finding]:
    if not contract.criteria:
        return
    yield from _gaps(contract)
    if not any(criterion.terms.negative for criterion in contract.criteria):
        example = (
            "a line `- [ ] ISC-N: Anti: ...`"
            if contract.dialect == "isc-markdown"
            else "`polarity: negative`"
        )
        fix = f"Add one, with {example}, for what this work must not break or touch."
        yield Finding(RULE, contract.path, "The list has no anti-criterion.", fix, contract.criteria[0].line)


def _gaps(contract: Contract) -> Iterator[Finding]:
    series: dict[str, dict[int, Criterion]] = {}
    for criterion in contract.criteria:
        name = criterion.id or ""
        if len(name) <= _LONGEST_ID and (match := _NUMBERED.fullmatch(name)):
            series.setdefault(match[1], {}).setdefault(int(match[2]), criterion)
    # ISC-1, ISC-2, ISC-A3, ISC-4 share one pool of numbers.
    pool = {number for numbered in series.values() for number in numbered}
    shared = len(pool) == sum(map(len, series.values()))
    gaps = []
    for prefix, numbered in series.items():
        for low, high in pairwise(sorted(pool if shared else numbered)):
            if high - low > 1 and high in numbered:
                name = f"{prefix}{low + 1}" + (f" to {prefix}{high - 1}" if high - low > 2 else "")
                gaps.append((name, numbered[high].line))
    if gaps:
        message = f"The ids skip {listed([name for name, _ in gaps])}, so a criterion may have been lost."
        fix = "Add what is missing. Committed ids never change, so renumber only before the first commit."
        yield Finding(RULE, contract.path, message, fix, gaps[0][1])


def request_flaws(contract: Contract, criteria: list[Criterion]) -> Iterator[Finding]:
    """Parts of the request that nothing covers, and those of `criteria` that serve no part."""
    clause = next((clause for clause in contract.clauses if clause.name == "request"), None)
    if clause is None:
        return
    from enforcer.rules.lint.request import split_request, uncovered
    from enforcer.rules.lint.terms import Vocabulary, is_english, key_terms

    request = clause.text[:_LONGEST_REQUEST]
    if not is_english(request):
        return
    parts = split_request(request)
    live = [criterion for criterion in contract.criteria if criterion.state != "skip"]
    for part in uncovered(parts, Vocabulary(map(_said, live)))[:_MOST_PARTS]:
        fix = f"Add {'an anti-criterion' if part.forbids else 'a criterion'} for it."
        yield Finding(
            RULE, contract.path, f"No criterion covers {quoted(part.text)} in the request.", fix, clause.line
        )
    asked = Vocabulary([request])
    # An anti-criterion guards what the request left unsaid.
    wanted = [criterion for criterion in criteria if not criterion.terms.negative]
    strays = [entry for entry in wanted if not any(term.stem in asked for term in key_terms(_said(entry)))]
    # A broad request, such as "build the spec", shares no words with most of its honest criteria.
    if len(strays) > 3 and len(strays) * 3 > len(wanted):
        return
    for criterion in strays:
        message = f"{criterion.label} serves no part of the request: {quoted(criterion.claim, 60)}"
        fix = "Say which part it serves, or leave it out before it is committed."
        yield Finding(RULE, contract.path, message, fix, criterion.line, criterion=criterion.label)


def _said(criterion: Criterion) -> str:
    terms = criterion.terms
    return " ; ".join([*(text for _, text in terms.texts), *terms.steps, *terms.probes])[:2000]
