import re

import pytest

from enforcer.check.report import Report
from enforcer.evidence.levels import Proof
from enforcer.reporters import text
from tests.support.repo import feature, picture
from tests.support.reports import contract_report, criterion, finding, hostile_report


def test_a_finding_has_its_place_diff_and_fix():
    found = finding(
        18, "criterion-weakened", message="A bound was loosened.", before="in 2 s", after="in 9 s"
    )
    assert text.render(Report((contract_report([criterion(1)]),), (found,))) == (
        "feature_list.json:18: error criterion-weakened: f-18: A bound was loosened.\n"
        "    | in [-2-]{+9+} s\n"
        "    fix: Restore it.\n"
        "\n"
        "feature_list.json: 0 of 1 passing\n"
        "1 error."
    )


def test_says_whose_word_each_new_pass_rests_on():
    criteria = [
        criterion(number, state="pass", notes=("only on Linux",) * (number == 1)) for number in range(1, 5)
    ]
    proofs = {
        1: Proof("recorded", True, new=True, artifacts=("a.log",), check="pytest -k one", agent_chosen=True),
        2: Proof(
            "replayed",
            True,
            new=True,
            artifacts=("e/a.log", "e/b.png", "e/c.png"),
            check="make test",
            project_wide=True,
        ),
        3: Proof("attested", True),
        4: Proof(),
    }
    assert text.render(Report((contract_report([*criteria, criterion(5)], proofs),))).splitlines() == [
        "feature_list.json: 4 of 5 passing, 3 proven (1 self-reported, 1 inconclusive, 1 on a person's word)",
        "  + f-1 now passes (recorded, self-reported): a.log",
        "      agent-chosen check: pytest -k one",
        "      note: only on Linux",
        "  + f-2 now passes (replayed, inconclusive): 3 files in e/",
        "      project-wide check (weaker proof): make test",
        "No errors.",
    ]


def test_twenty_thousand_of_a_kind_are_a_summary_that_keeps_the_one_note():
    numbers = range(1, 20_001)
    criteria = [criterion(number, state="pass", notes=("flaky",) * (number == 19_000)) for number in numbers]
    entry = contract_report(criteria, dict.fromkeys(numbers, Proof("attached", True, new=True)))
    output = text.render(Report((entry,), tuple(map(finding, numbers))))
    assert len(output.splitlines()) < 25
    assert "19997 more" in output and "20000 errors" in output and "note: flaky" in output


def test_many_untouched_contracts_take_one_line():
    entries = [contract_report([criterion(1)], path=f"{n}/ISA.md", changed=n == 7) for n in range(40)]
    assert text.render(Report(tuple(entries))).splitlines() == [
        "7/ISA.md: 0 of 1 passing",
        "39 other contracts: 0 of 39 passing, 0 proven",
        "No errors.",
    ]


def test_no_contract_is_one_line():
    assert re.fullmatch("No contract found.*", text.render(Report()))


@pytest.mark.parametrize("audit", [False, True])
def test_users_text_cannot_command_a_terminal_or_a_runner(audit):
    output = text.render(hostile_report(audit))
    assert "forged" in output and output.encode()
    assert not re.search(r"[\x1b\r\u202e]|##\[|^\s*::", output, re.MULTILINE)


def test_colour_adds_nothing_but_colour():
    report = hostile_report()
    coloured = text.render(report, colour=True)
    plain = re.sub(r"\x1b\[[\d;]+m", "", coloured)
    assert plain != coloured
    assert plain.replace(" ", "") == text.render(report).replace(" ", "")


@pytest.mark.parametrize("format_name", ["text", "json"])
def test_a_real_check_reports_without_the_slow_libraries(repo, format_name):
    repo.commit({"feature_list.json": [feature("a"), feature("b")]})
    changed = [
        feature("a", passes=True),
        feature("b", steps=["Open b", "Verify that b answers within 900 ms"]),
    ]
    repo.write({"feature_list.json": changed, "evidence/a.png": picture()})
    result = repo.enforcer("check", "--format", format_name, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert result.returncode == 1 and "900" in result.stdout and "evidence/a.png" in result.stdout
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "click" in imported and not imported & {"pydantic", "rich", "jinja2", "jsonschema"}


def test_loops_are_counted_as_locked_and_never_as_passing(repo):
    loop = 'loop "a":\n  goal: It builds\n  done when "make" passes\n'
    repo.commit({"0.loop": loop})
    assert "0.loop: 1 loop locked" in repo.enforcer("check").stdout
    repo.commit({f"{number}.loop": loop for number in range(12)})
    assert "12 contracts: locked" in repo.enforcer("check").stdout
