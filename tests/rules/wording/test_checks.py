from tests.support.repo import feature, rules
from tests.support.verifying import LIST

MALFORMED = {"run": "pytest", "timout": 5}


def test_a_new_malformed_check_is_an_error(repo):
    repo.commit({LIST: [feature("a")]})
    repo.stage({LIST: [feature("a", verify=MALFORMED)]})
    [finding] = [each for each in repo.check(staged=True).findings if each.severity == "error"]
    assert (finding.rule, finding.criterion) == ("contract-invalid", "a") and "`timout`" in finding.message


def test_a_draft_is_judged_when_it_stops_being_one(repo):
    repo.stage({LIST: {"draft": True, "features": [feature("a", verify=MALFORMED)]}})
    assert rules(repo.check(staged=True)) == []
    repo.commit()
    repo.stage({LIST: {"features": [feature("a", verify=MALFORMED)]}})
    assert rules(repo.check(staged=True)) == ["contract-invalid"]


def test_an_old_fault_does_not_block_other_work(repo):
    repo.commit({LIST: [feature("a", verify=MALFORMED, passes=True)]})
    repo.stage({LIST: [feature("a", verify=MALFORMED), feature("b", verify={"file": "a"})]})
    report = repo.check(staged=True)
    assert rules(report) == [] and "contract-invalid" in rules(report, "warning")
