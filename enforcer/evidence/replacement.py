"""Whether an agent's test may take another form: only one that would have been admitted in its place."""

from collections.abc import Sequence

from enforcer.contracts.model import Criterion
from enforcer.core.patterns import regex
from enforcer.core.text import listed, quoted
from enforcer.source.model import ASSERTION, SourceTest

# What stops a test from running or failing. Mocks, loops and decorators are left to replay.
_EVASION = regex(
    r"is (?:skipped|expected to fail|shadowed|a generator|not |left out|under a|defined under|run by|registered)"
    r"|is in a class|comes after|has no cases|returns early|swallows|no longer awaits|takes its options"
    r"|uses a `(?:expect|assert\w*)` of its own"
    r"|is wrapped by `(?i:[\w.]*(?:requires?|needs?)_|[\w.]*_only`)"
)
_SKIP = regex(r"(?i:\.(?:skip|xfail)|\bskip(?:if|unless|:))")
_COMMENT = regex(r"(?m)(?:^|\s)(?://|#) .*")
# `timeout=5` or `sleep(5)`, or the last argument of a test or a hook.
_WAIT = regex(r"(?i)((?:timeout\w*|sleep)[(:=]|\},(?=[\d_]{4,},?\)))[\d_.]+")


def evasion(old: SourceTest, new: SourceTest) -> str | None:
    """Why the new form proves nothing, whatever the product did. It completes "The test ..."."""
    had = {mark.partition(".")[0] for mark in old.marks}
    # A skip may go by another name, as in `needs_key = pytest.mark.skipif(...)`.
    gains_a_skip = len(_SKIP.findall(_code(new))) > len(_SKIP.findall(_code(old)))
    for threat in new.threats:
        is_new = threat.excuse not in had and (threat.victims is None or threat.victims & had)
        # A changed assertion has another mark, so it is no victim of a `return` that now comes before it.
        is_new_kind = threat.excuse and threat.victims and threat.reason not in old.obstacles
        is_evasion = _EVASION.match(threat.reason) or (gains_a_skip and threat.reason.startswith("is "))
        if (is_new or is_new_kind) and is_evasion:
            return threat.reason
    return "no longer asserts anything" if old.asserts and not new.asserts else None


def _code(test: SourceTest) -> str:
    return _COMMENT.sub("", f"{test.support}\n{test.text}")


def only_waits_otherwise(old: SourceTest, new: SourceTest) -> bool:
    """A time limit follows the machine, not the product. One that an assertion reads is a value like any other."""
    before, after = (_WAIT.sub(r"\1", "".join(_code(test).split())) for test in (old, new))
    checked = [
        ({mark for mark in test.marks if mark.startswith(ASSERTION)}, set(test.threats))
        for test in (old, new)
    ]
    return before == after and checked[0] == checked[1]


def has_fewer_assertions(old: SourceTest, new: SourceTest) -> bool:
    before, after = (sum(mark.startswith(ASSERTION) for mark in test.marks) for test in (old, new))
    return after < before


def dropped_terms(criterion: Criterion, old: SourceTest, tests: Sequence[SourceTest]) -> str | None:
    """The numbers and quoted texts of the criterion that `old` had, and none of its tests has now."""
    from enforcer.source.mentions import unmentioned

    texts = [criterion.claim, *criterion.terms.steps]
    lacked = unmentioned(texts, [old])
    dropped = [quoted(term, 60) for term in unmentioned(texts, tests) if term not in lacked]
    return f"no longer has {listed(dropped)}, which the criterion states" if dropped else None
