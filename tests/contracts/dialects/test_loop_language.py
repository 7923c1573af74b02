import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from enforcer.contracts.dialects import loop as dialect
from enforcer.contracts.dialects.looplang.model import LoopError
from enforcer.contracts.dialects.looplang.parser import parse, parse_defaults
from enforcer.core.documents.encoding import decode

HEAD = 'loop "a":\n  goal: it builds\n'


def body(statements, above=""):
    return parse(above + HEAD + statements).units[0].body


def terms(text):
    return dialect.read("a.loop", decode(text if isinstance(text, bytes) else text.encode())).terms


def test_the_corpus_reads(corpus):
    files = {path.name: parse(path.read_text()) for path in (corpus / "loops").glob("*.loop")}
    assert len(files) == 15
    assert [name for name, file in files.items() if not file.units] == ["project.loop"]
    seo = files["seo.loop"].units[0].body
    assert seo.goal.value.endswith("and valid JSON-LD.")
    assert seo.predicates[0].text.endswith("(no duplicates across the site).")
    assert [unit.body.parallel for unit in files["agentic-parallel.loop"].units] == [False, False, True, True]


@pytest.mark.parametrize(
    ("line", "steps"),
    [
        ("each cycle: act, then observe", ("act", "observe")),
        ("then Each Cycle:OBSERVE then plan,act", ("observe", "plan", "act")),
        ("each cycle: observe  # only look", ("observe",)),
    ],
)
def test_a_cycle_keeps_its_order(line, steps):
    assert body(f"  {line}\n").cycle.steps == steps


def test_the_nearest_level_sets_the_cycle_and_a_default_reaches_only_downwards():
    text = f"{HEAD}each cycle: act, observe\n{HEAD}{HEAD}  each cycle: observe\n"
    project = parse_defaults("loop.config", b"each cycle: plan, observe\n")
    assert [unit.body.cycle[:2] for unit in parse(text, project).units] == [
        (("plan", "observe"), "project"),
        (("act", "observe"), "file"),
        (("observe",), "loop"),
    ]
    assert body("").cycle[:2] == (("plan", "act", "observe"), "default")
    assert [unit.id for unit in parse(text).units] == ["a", "a (2)", "a (3)"]


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (f"{HEAD}  each cycle: plan, act, review\n", 3, "`also: review`"),
        (f"each cycle: plan, test\n{HEAD}", 1, "`done when"),
        (f"{HEAD}  each cycle: plan and act\n", 3, "comma"),
        (f"{HEAD}  each cycle:\n", 3, "no steps"),
        (f"{HEAD}  each cycle: act\n  each cycle: observe\n", 4, "already has a cycle"),
        (f"{HEAD}  goal: anything\n", 3, "already has a goal"),
        (f'{HEAD}  done when "make passes\n', 3, "not a predicate"),
        (f'{HEAD}\n  # why\n  done wen "make" passes\n', 5, "not a statement"),
        (f"{HEAD}  when it rains: stop\n", 3, "when it fails"),
        (f"{HEAD}  when it fails: give up\n", 3, "not an action"),
        (f"{HEAD}  after 0 tries: stop\n", 3, "at least one"),
        (f"{HEAD}  check: make\n    the bar: none\n", 4, "belongs to a skill"),
        (f'{HEAD}  hooks:\n    on stop: a human confirms "x"\n', 4, "command or a test"),
        (f"{HEAD}  git:\n    rebase\n", 4, "does not belong"),
        ('loop "a":\n  check: make\n', 1, "no goal"),
        ('pipeline "p":\n  goal: x\n', 2, "not a stage"),
        ('pipeline "p":\n', 1, "empty"),
        ('flow "f":\n  for each x in "a.yaml":\n', 2, "whole step"),
        ("  goal: x\n", 1, "indented"),
        ("target: src\n  goal: x\n", 2, "indented"),
        ("rigor: lax\n", 1, "unknown rigor"),
        ("<<<<<<< HEAD\n", 1, "neither"),
    ],
)
def test_an_error_names_its_line(text, line, words):
    with pytest.raises(LoopError) as caught:
        parse(text)
    assert caught.value.line == line
    assert words in caught.value.problem + caught.value.fix


def test_quotes_protect_hashes_commas_and_then():
    loop = body('  check: "grep -q #1 log" passes # ok\n  after 2 tries: stop and warn "stuck, then look"\n')
    assert loop.predicates[0].subject == "grep -q #1 log"
    assert loop.transitions[0].actions == (("stop", "stuck, then look"),)


def test_prose_wraps_but_an_indented_statement_is_still_one():
    loop = body('    when a user: asks for it\n    done when "make" passes\n')
    assert loop.goal.value == "it builds when a user: asks for it"
    assert [predicate.subject for predicate in loop.predicates] == ["make"]


@pytest.mark.parametrize(
    ("line", "allowed", "asked"),
    [
        ("allow edits automatically, but ask me before migrations or pushes", ["edit"], ["migrate", "push"]),
        ("ask me before deploys, but allow edits and deletes automatically", ["edit", "delete"], ["deploy"]),
        ("ask me before skipping or loosening a test.", [], ["skipping or loosening a test"]),
    ],
)
def test_permissions(line, allowed, asked):
    loop = body(f"  {line}\n")
    assert (loop.listed("allow"), loop.listed("ask")) == (allowed, asked)


def test_rigor_adds_a_limit_only_where_there_is_none():
    above = "rigor: agentic engineering\n"
    assert [rule.tries for rule in body("  check: make\n", above).transitions if rule.stops] == [8]
    own = body("  check: make\n  after 2 tries: stop\n", above)
    assert [rule.tries for rule in own.transitions if rule.stops] == [2]


@pytest.mark.parametrize(
    "spelling",
    ["check: make", 'verify: "make"', 'DONE  WHEN "make" succeeds 1 time', 'check: "make" passes # why'],
)
def test_every_spelling_of_a_predicate_gives_the_same_terms(spelling):
    assert terms(f"{HEAD}  {spelling}\n") == terms(f'{HEAD}  done when "make" passes\n')


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(codec, newline):
    text = f"{HEAD}    on every café's laptop\n  check: make\n"
    assert terms(text.replace("  ", "\t").replace("\n", newline).encode(codec)) == terms(text)


WORDS = [
    'loop "a":',
    "pipeline p:",
    "stage s:",
    "flow f:",
    'run "a"',
    "goal: x",
    "check: y",
    "git:",
    "hooks:",
]
WORDS += ["each cycle:", "act", "the bar:", "allow", "automatically", "when blocked:", "stop", '"', "#", ","]


@settings(max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from([*WORDS, " ", "\n", "\n  ", "\n    "]), max_size=25))
def test_any_text_reads_or_is_refused_with_a_line(pieces):
    text = "".join(pieces)
    try:
        assert all(unit.body.span[1] <= text.count("\n") + 1 for unit in parse(text).units)
    except LoopError as error:
        assert 1 <= error.line <= text.count("\n") + 1
