import re
from collections import Counter

import pytest
import yaml

from enforcer.contracts.discovery import read_contract
from enforcer.core.errors import DocumentError
from enforcer.rules.lint.criteria import lint
from tests.support.repo import feature

ANTI = "- [ ] ISC-A1: Anti: The licence file changes\n"


def markdown(lines, front="task: t"):
    return list(lint(read_contract("ISC.md", f"---\n{front}\n---\n## Criteria\n{lines}".encode())))


def structured(claim, verification):
    criteria = [
        {"id": "ISC-1", "claim": claim, "verification": verification},
        {"id": "ISC-2", "claim": "The licence changes", "verification": "git diff", "polarity": "negative"},
    ]
    return list(lint(read_contract("isc.yaml", yaml.dump({"criteria": criteria}).encode())))


@pytest.mark.parametrize(
    ("claim", "verification", "expected"),
    [
        ("The code is clean", "read it twice", "cannot be shown false"),
        ("The page should be fast and user-friendly", "open /", "cannot be shown false"),
        ("Everything works properly", "run it all", "cannot be shown false"),
        ("The footer shows the year", "Looks right.", "could never fail"),
        ("The footer shows the year", "check manually", "could never fail"),
        ("The footer shows the year", "TODO", "not filled in"),
        ("The README is updated and the links are fixed", "run linkcheck", "two claims"),
        ("Tests pass and docs are updated", "run pytest", "two claims"),
        ("Update the README and fix the links", "run linkcheck", "two claims"),
    ],
)
def test_flaws_in_wording(claim, verification, expected):
    (finding,) = structured(claim, verification)
    assert (finding.rule, finding.criterion) == ("criterion-vague", "ISC-1")
    assert expected in finding.message


@pytest.mark.parametrize(
    "claim",
    [
        "Search is fast: under 200 ms",
        "The working tree is clean",
        'The banner says "everything is fine"',
        "The cookie has the Secure and HttpOnly flags",
        "Names and addresses are encrypted",
        "`make` exits 0 and prints nothing",
        "The form has a name and an email that is required",
    ],
)
def test_checkable_claims_are_left_alone(claim):
    assert structured(claim, "run ./check.sh") == []


def test_the_shape_of_a_list():
    gap, anti = markdown("- [ ] ISC-1: a.txt exists\n- [ ] ISC-4: b.txt exists\n")
    assert "skip ISC-2 to ISC-3" in gap.message
    assert "no anti-criterion" in anti.message
    assert markdown("- [ ] ISC-1: a exists\n- [ ] ISC-A2: Anti: b goes\n- [ ] ISC-3.1: c exists\n") == []


def test_the_request_and_the_list_are_held_together():
    lines = (
        "- [ ] ISC-1: README names the flag\n- [ ] ISC-2: No link is broken\n- [ ] ISC-3: The logo is blue\n"
    )
    request = "request: Update the README, fix the broken links, and remove Dana from the contributors"
    dropped, stray = markdown(lines + ANTI, request)
    assert 'covers "remove Dana from the contributors"' in dropped.message
    assert stray.criterion == "ISC-3"


def test_isc_advice_is_not_given_to_a_feature_list():
    entries = [
        feature("f-1", "The page loads and the form is shown"),
        feature("f-5", "The UI is polished"),
        feature("f-6", "Login", steps=["Verify login works"]),
        feature("f-7", "Logout", steps=["Check that it works"]),
    ]
    findings = lint(read_contract("feature_list.yaml", yaml.dump(entries).encode()))
    assert [finding.criterion for finding in findings] == ["f-7"]


@pytest.mark.parametrize(
    ("front", "rules"),
    [
        ("progress: 1/3", []),
        ("progress: 1/2", []),
        ("progress: 2/3", ["progress-mismatch"]),
        ("progress: 1/4", ["progress-mismatch"]),
        ("phase: complete", ["done-too-early"]),
    ],
)
def test_what_a_file_says_of_itself(front, rules):
    findings = markdown(f"- [x] ISC-1: a exists\n- [ ] ISC-2: b exists\n{ANTI}", front)
    assert [finding.rule for finding in findings] == rules


def test_the_rate_on_public_files(corpus):
    """With `-s`, prints the figures of benchmarks/README.md."""
    for folder in ("isc", "lists"):
        contracts = {}
        for file in sorted([*(corpus / folder).rglob("*.md"), *(corpus / folder).rglob("*.json")]):
            content = file.read_bytes()
            name = (
                "ISA.md" if folder == "isc" else "prd.json" if b"userStories" in content else "features.json"
            )
            try:
                contract = read_contract(name, content)
            except DocumentError:
                continue
            if contract and contract.criteria:
                contracts[file.parent if re.match(r"\d{3}-", file.name) else file] = contract
        total = sum(len(contract.criteria) for contract in contracts.values())
        found = Counter(finding.rule for contract in contracts.values() for finding in lint(contract))
        print(f"{folder}: {len(contracts)} files, {total} criteria, {dict(found)}")
        assert total > 500
        assert found["criterion-vague"] < total * 0.03
