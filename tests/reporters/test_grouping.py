from enforcer.reporters.phrases import group
from tests.support.reports import finding


def test_a_few_findings_are_all_shown():
    (kind,) = group(finding(number) for number in range(8))
    assert (len(kind.shown), kind.folded) == (8, ())


def test_many_fold_without_hiding_another_rule_or_severity():
    findings = [finding(0, severity="warning"), *map(finding, range(1, 201)), finding(7, "evidence-missing")]
    groups = group(findings)
    assert [(kind.rule, kind.severity, len(kind.shown), kind.total) for kind in groups] == [
        ("criterion-deleted", "error", 3, 200),
        ("evidence-missing", "error", 1, 1),
        ("criterion-deleted", "warning", 1, 1),
    ]
    assert groups[0].folded_summary.endswith("f-10, f-11 and 189 more in feature_list.json")


def test_findings_in_many_files_fold_too():
    (kind,) = group(finding(number, path=f"{number}.md", criterion=None) for number in range(200))
    assert kind.folded_summary == "3.md; 4.md; 5.md; and 194 more files"
