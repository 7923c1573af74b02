"""Judges how checkable a contract is. Every rule here prefers a miss to a nag."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from enforcer.contracts.model import Contract, Criterion
from enforcer.core.findings import Finding
from enforcer.core.patterns import regex
from enforcer.core.text import listed, quoted
from enforcer.rules.lint.self_report import done_too_early, progress_mismatch

PLACEHOLDER = "TODO"

_ASPIRATION = regex(
    r"\b(?:(?:is|are|be|feels?|looks?|seems?|stays?|remains?) (?:(?:very|more|really|reasonably|overall) )?"
    r"(?:good|great|nice|better|fine|right|ok|okay|modern|polished|professional|beautiful|elegant|intuitive"
    r"|fast|quick|snappy|smooth|efficient|performant|scalable|robust|reliable|secure|maintainable|readable"
    r"|simple|easy|improved|optimi[sz]ed|happy|delightful|natural)(?= to\b| and\b| enough\b|[.,;]|$)"
    r"|(?:code|codebase|design|ui|ux|api|architecture|layout) (?:is|should be|must be|looks?) clean(?:er)?"
    r"|user[- ]friendly|high[- ]quality|production[- ](?:ready|quality)|best practices|world[- ]class"
    r"|well[- ](?:written|designed|structured|organi[sz]ed|tested|documented)|works? well|as \w+ as possible"
    r"|(?:good|great|better) (?:ux|user experience|performance|quality)"
    r"|(?:improved?|optimi[sz]ed?) (?:the )?(?:ux|user experience|performance|quality)"
    r"|^(?:try|aim|strive) to|ideally|hopefully"
    r"|^(?:it|everything|all|the (?:app|code|feature|system)) "
    r"(?:should |must )?works?(?: \w+ly| as expected| fine)?\W*$)"
)
_HOLLOW_CHECK = regex(
    r"(?:(?:verify|check|confirm|ensure|make sure|see)(?: that| if)? )?"
    r"(?:(?:it|this|everything|all|(?:the )?\w+) )?(?:should |must )?"
    r"(?:(?:looks?|seems?|feels?) (?:right|good|fine|ok|okay|correct|nice|reasonable)(?: to me)?"
    r"|works?(?: fine| well| correctly| properly| as expected)?)"
    r"|(?:check|verify|test|try|eyeball|review|inspect|look at)(?: it)?(?: manually| by hand| visually)?"
    r"|manual(?:ly)?(?: check| review| test| testing)?|by inspection|visual (?:check|inspection)"
    r"|obvious|self-evident|trust me|common sense|lgtm|n/a|none|tbd|todo|\.\.\.|\?+"
)
# A bare "works" is a verdict, but "Verify login works" is how feature lists name a whole test.
_NAMES_ITS_SUBJECT = regex(r"\b(?!it|this|everything|all|should|must|that)\w+ (?:should |must )?works?")
_VERB = (
    r"(?:is|are|has|have|can|must|should|(?:return|show|exit|exist|contain|work|render|load|send|display"
    r"|appear|succeed|fail|include|redirect|compile|resolve|persist|receive|accept|reject)s?|pass(?:es)?)"
)
_SUBJECT = r"(?:(?!(?:and|or|that|which|it|they|then|when|if|to|so|does|do|never|not|only)\b)[\w./-]+ ){1,4}"
_ORDER = r"(?:add|fix|update|remove|delete|write|create|rename|send|deploy|document)"
_TWO_CLAIMS = regex(
    rf"\w \b{_VERB}\b[^.;:(),—]*?,? and (?P<second>{_SUBJECT}{_VERB}\b[^.;:(—]*)"
    rf"|(?: and also |^{_ORDER} [^.;:(]+ and (?={_ORDER} ))(?P<also>.+)"
)
_LITERAL = regex(r"`[^`]*`|\"[^\"]*\"|(?<!\w)'[^']*'")
_MEASURE = regex(r"\d|`|\"")
_LONGEST = 600

_RULE = "criterion-vague"
_NUMBERED = regex(r"(.*?)(\d{1,9})(?:\.\d+)*(?:-?[a-zA-Z])?")
_LONGEST_ID = 100
_MOST_PARTS = 10
_LONGEST_REQUEST = 20_000

_ONCE_LOCKED = 'once it is committed, `enforcer ask {} --reason "..."`'


class WordingFlaw(NamedTuple):
    problem: str
    advice: str


def find_flaw(criterion: Criterion, is_isc: bool) -> WordingFlaw | None:
    """The worst one only. Feature lists describe whole features, so they may join several claims."""
    claim, terms = criterion.claim[:_LONGEST], criterion.terms
    checks = [*terms.steps, *(probe.partition(": ")[2] for probe in terms.probes)]
    hollow = [check for check in checks[:50] if _is_hollow(check, is_isc)]
    # A sound check makes even a loose claim falsifiable, and in a feature list the claim is only a title.
    has_check = len(checks) > len(hollow) or terms.verify is not None
    prose = _LITERAL.sub("_", claim).lower()
    if PLACEHOLDER in hollow or claim == PLACEHOLDER:
        return WordingFlaw("is not filled in yet", "Say what will be true, and how to check it")
    wish = None if _MEASURE.search(claim) or (has_check and not is_isc) else _ASPIRATION.search(prose)
    if wish and terms.verify is None:
        return WordingFlaw(
            f"cannot be shown false: it says {quoted(wish[0])}", "Name something to observe or measure"
        )
    if hollow and not has_check:
        problem = f"has a verification, {quoted(hollow[0])}, that could never fail"
        return WordingFlaw(problem, "Name a command, a file or a page, and what it must show")
    if is_isc and (pair := _TWO_CLAIMS.search(prose)):
        second = quoted(pair["second"] or pair["also"], 50)
        return WordingFlaw(
            f"makes two claims, so half could pass for the whole: {second}", "Give each its own id"
        )
    return None


def _is_hollow(check: str, is_isc: bool) -> bool:
    if len(check) > 60:
        return False
    check = check.lower().rstrip(".!") or "..."
    return bool(_HOLLOW_CHECK.fullmatch(check)) and (is_isc or not _NAMES_ITS_SUBJECT.search(check))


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
        yield Finding(_RULE, contract.path, "The list has no anti-criterion.", fix, contract.criteria[0].line)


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
        yield Finding(_RULE, contract.path, message, fix, gaps[0][1])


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
            _RULE, contract.path, f"No criterion covers {quoted(part.text)} in the request.", fix, clause.line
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
        yield Finding(_RULE, contract.path, message, fix, criterion.line, criterion=criterion.label)


def _said(criterion: Criterion) -> str:
    terms = criterion.terms
    return " ; ".join([*(text for _, text in terms.texts), *terms.steps, *terms.probes])[:2000]


def lint(contract: Contract) -> Iterator[Finding]:
    """Every lint finding for one contract."""
    criteria = [criterion for criterion in contract.criteria if criterion.state != "skip"]
    yield from wording_flaws(contract, criteria)
    if contract.feature:
        from enforcer.rules.specs import check_plan, nothing_read

        yield from (*nothing_read(contract), *check_plan(contract))
    if contract.is_isc:
        yield from list_flaws(contract)
        yield from request_flaws(contract, criteria)
    yield from filter(None, (done_too_early(contract), progress_mismatch(contract)))


def wording_flaws(contract: Contract, criteria: Iterable[Criterion]) -> Iterator[Finding]:
    for criterion in criteria:
        if flaw := find_flaw(criterion, contract.is_isc):
            label = criterion.label
            fix = flaw.advice if contract.draft else f"{flaw.advice}; {_ONCE_LOCKED.format(label)}"
            yield Finding(
                _RULE, contract.path, f"{label} {flaw.problem}.", f"{fix}.", criterion.line, criterion=label
            )
