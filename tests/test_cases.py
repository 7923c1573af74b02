"""Every rule runs on every pair in tests/cases. Each `expected` line is `PATH:LINE SEVERITY RULE [CRITERION]`."""

from pathlib import Path

import pytest

from tests.support.repo import files_in

CASES = sorted((Path(__file__).parent / "cases").iterdir())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_pair_gives_its_findings_and_each_side_alone_gives_none(repo, case):
    for side in ("base", "head"):
        repo.commit(files_in(case / side))
        assert repo.check(base="HEAD").findings == ()
    found = [
        f"{entry.path}:{entry.line} {entry.severity} {entry.rule} {entry.criterion or ''}".strip()
        for entry in repo.check(base="HEAD~1").findings
    ]
    assert found == (case / "expected").read_text().splitlines()
