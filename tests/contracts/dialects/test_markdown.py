import json
import random

import pytest

from enforcer.contracts.annotations import split_notes
from enforcer.contracts.dialects.markdown import blocks
from enforcer.contracts.dialects.markdown.isc import IdList
from enforcer.contracts.dialects.probes import as_command
from enforcer.contracts.discovery import read_contract
from enforcer.core.config import parse_config


def read(text, path="ISA.md"):
    return read_contract(path, text.encode())


@pytest.mark.parametrize(
    ("line", "identifier", "state", "negative"),
    [
        ("- [ ] ISC-1: It works", "ISC-1", "open", False),
        ("* [X] **ISC-7.1** It works", "ISC-7.1", "pass", False),
        ("1. [x] ISC-Auth-1 — It works", "ISC-Auth-1", "pass", False),
        ("- [ ] **ISC-11:** **Anti:** It\n  works", "ISC-11", "open", True),
        ("- [ ] Anti: ISC-3H: It works", "ISC-3H", "open", True),
        ("- [ ] ISC-A1: It works", "ISC-A1", "open", True),
        ("- ISC-4 (anti-criterion): It works", "ISC-4", "open", True),
        ("- **ISC-1:** It works", "ISC-1", "open", False),
        ("- [DEFERRED-VERIFY] ISC-2-a: It works", "ISC-2-a", "open", False),
        ("- [~] ISC-1: It works", "ISC-1", "skip", False),
        ("- [x] ~~ISC-1: It works~~", "ISC-1", "skip", False),
        ("- [ ] ISC-1: It works [DROPPED — see Decisions]", "ISC-1", "skip", False),
        ("- [ ] EQ-12: It works | Verify: Read it", "EQ-12", "open", False),
        ("- [ ] ISC-2: It works (after: ISC-1)", "ISC-2", "open", False),
        ("- [ ] It works", None, "open", False),
    ],
)
def test_spellings(line, identifier, state, negative):
    (entry,) = read(f"# Title\n\n## Claims\n\n{line}\n").criteria
    assert (entry.id, entry.claim, entry.state, entry.terms.negative) == (
        identifier,
        "It works",
        state,
        negative,
    )
    assert entry.line == 5


def test_comments_fences_and_commentary_hold_no_criteria():
    contract = read(
        "- [ ] ISC-1: Real\n\n<!--\n- [ ] ISC-2: Hidden\n-->\n\n```\n- [ ] ISC-3: Hidden\n```\n\n"
        "## Verification\n\n- ISC-1: evidence/a.png\n- [x] ISC-1: again\n\n## Decisions\n\n- ISC-9: dropped\n"
    )
    assert [entry.id for entry in contract.criteria] == ["ISC-1"]
    assert "evidence/a.png" in contract.criteria[0].citations


def test_a_page_that_only_mentions_isc_is_not_a_contract():
    assert read("Under the ISC-style licence.\n\n- ISC-1: is how ids look\n", "README.md") is None
    assert len(read("- [ ] ISC-1: Real\n", "docs/plan.md").criteria) == 1


def test_front_matter():
    contract = read(
        '<!-- x -->\n\n---\ntask: a: b\nphase: complete\nprogress: 3/4\nprincipal_stated_goal: "Say\n  \\"hi\\""\n'
        "draft: true # for now\n---\n- [ ] ISC-1: a\n"
    )
    assert (contract.request, contract.draft) == ('Say "hi"', True)
    assert (contract.complete_line, contract.progress, contract.criteria[0].line) == (5, (3, 4, 6), 11)


def test_a_test_strategy_row_is_locked_and_may_give_a_command():
    contract = read(
        "- [ ] ISC-1: a\n- [ ] ISC-2: b\n- [ ] ISC-3: c\n\n## Test Strategy\n\n| isc | threshold | tool |\n|-|-|-|\n"
        "| ISC-1..2 | exit 0 | `pytest -q` |\n| 3 | under 5 lines | `grep x y` |\n"
    )
    assert [entry.command for entry in contract.criteria] == ["pytest -q", "pytest -q", None]
    assert [(clause.criterion, clause.line) for clause in contract.clauses] == [("ISC-1", 9), ("ISC-3", 10)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ISC-1/2/A1: x", "1 2 A1"),
        ("**ISC-2–4**", "2 3 4"),
        ("ISC-1..3, ISC-5 ok", "1 2 3 5"),
        ("ISC-4 through ISC-5", "4 5"),
        ("2026-06-30 — built", ""),
    ],
)
def test_ranges(text, expected):
    ids = [f"ISC-{name}" for name in ("1", "2", "3", "4", "5", "A1")]
    assert IdList(ids).referenced(text)[0] == [f"ISC-{name}" for name in expected.split()]


@pytest.mark.parametrize(
    "note",
    [
        "[2026-06-24: 615 passing (0 failing)]",
        "*(2026-07-08: wired)*",
        "— verified: by hand",
        "[OPEN — needs a device]",
        "(evidence/a.png)",
        "![shot](evidence/a.png)",
        "✅",
    ],
)
def test_a_plain_note_is_no_part_of_the_claim(note):
    assert split_notes(f"Calls `f(x)` (twice). {note}") == ("Calls `f(x)` (twice).", (note,))


@pytest.mark.parametrize(
    "claim",
    [
        "Loads (within 200 ms)",
        "Links (open in a new tab)",
        "Scales — tested with 1,000 users",
        "Accepts dates (2026-01-01 or later)",
        "Loads *(within 200 ms)*",
    ],
)
def test_a_trailing_demand_stays_in_the_claim(claim):
    assert split_notes(claim) == (claim, ())


@pytest.mark.parametrize(
    ("probe", "command"),
    [
        ("Probe: `npm test` → 0 failed suites.", "npm test"),
        ("Verify: CLI: pytest tests/test_a.py", "pytest tests/test_a.py"),
        ("Probe: `rg -c x` returns 0", None),
        ("Verify: make sure it loads", None),
        ("Verify: grep the logs and read them", None),
        ("Probe: `app/index.js`", None),
        ("`./check.sh; echo $?`", None),
    ],
)
def test_only_a_plain_command_is_run(probe, command):
    assert as_command(probe) == command


def test_checklists():
    text = (
        "## Phase 1\n- [x] T001 [P] Set up\n- [ ] 2. Build\n  - [ ]* 2.1 Test\n"
        "    - _Requirements: 1_\n- [ ] Ship\n- [a](b)\n"
    )
    contract = read_contract("tasks.md", text.encode(), parse_config(b'[contracts]\nchecklists=["tasks.md"]'))
    assert [(entry.label, entry.claim, entry.state) for entry in contract.criteria] == [
        ("T001", "[P] Set up", "pass"),
        ("2", "Build", "open"),
        ("2.1", "(optional) Test", "open"),
        ("#4", "Ship", "open"),
    ]
    assert contract.criteria[2].terms.extras == (("sub-bullet", "_Requirements: 1_"),)


def test_public_files_have_the_expected_counts(corpus):
    cases = [case for case in json.loads((corpus / "cases.json").read_text()) if "total" in case]
    contracts = [read_contract(case["path"], (corpus / case["after"]).read_bytes()) for case in cases]
    assert [(len(entry.criteria), entry.passing) for entry in contracts] == [
        (case["total"], case["passing"]) for case in cases
    ]


def test_the_shortcut_for_one_line_items_reads_what_markdown_it_reads():
    quick, plain = blocks._parser(), blocks._parser.__wrapped__().disable("one_line_item")
    starts = [
        "- ",
        "- ",
        "- ",
        "* ",
        "+ ",
        "1. ",
        "-\t",
        "  - ",
        "   - ",
        "    - ",
        "\t- ",
        "> - ",
        "> ",
        "  ",
        "",
    ]
    rests = [
        "[ ] a",
        "[x] b  ",
        "**c** d\t",
        "e | f",
        "--|--",
        "- -",
        "[x]: u",
        "```",
        "<!--",
        "-->",
        "# g",
        "==",
        "",
    ]
    chance = random.Random(0)
    for _ in range(3000):
        text = "\n".join(chance.choice(starts) + chance.choice(rests) for _ in range(6))
        got, expected = (
            [(each.type, each.content, each.type == "inline" or each.map) for each in parser.parse(text)]
            for parser in (quick, plain)
        )
        assert got == expected, text
