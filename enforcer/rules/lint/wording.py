"""Whether one criterion could ever be shown to be false. Every rule here prefers a miss to a nag."""

from typing import NamedTuple

from enforcer.contracts.model import Criterion
from enforcer.core.patterns import regex
from enforcer.core.text import quoted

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
