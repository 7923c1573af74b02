import pytest

from tests.support.repo import PASSING_LOG, feature, rules

LINES = "- [ ] ISC-1: a.txt exists\n- [ ] ISC-2: b.txt exists\n"
LINES += "- [ ] ISC-3: c.txt exists\n- [ ] ISC-4: Anti: d.txt changes\n"


def isc(front="phase: build", lines=LINES):
    return {"ISC.md": f"---\n{front}\n---\n## Criteria\n{lines}"}


def staged(repo, base, head):
    repo.commit(base)
    repo.stage(head)
    return repo.check(staged=True)


def test_complete_with_open_criteria_is_refused(repo):
    assert rules(staged(repo, isc(), isc("phase: complete"))) == ["done-too-early"]


def test_the_same_fault_at_the_base_only_warns_and_only_when_the_file_changes(repo):
    front = "phase: complete\nprogress: 9/9"
    assert staged(repo, isc(front), {"other.txt": "x"}).findings == ()
    report = staged(repo, {}, isc(f"{front}\nupdated: today"))
    assert (rules(report), rules(report, "warning")) == ([], ["done-too-early"])
    assert rules(staged(repo, {}, isc(front, LINES + "- [ ] ISC-5: e.txt exists\n"))) == ["done-too-early"]


def test_a_count_that_this_change_made_wrong(repo):
    report = staged(repo, isc("progress: 0/4"), isc("progress: 4/4"))
    assert rules(report, "warning") == ["progress-mismatch"]


def test_only_new_criteria_are_linted(repo):
    old = "- [ ] ISC-1: The code is clean\n- [ ] ISC-3: b.txt exists\n"
    report = staged(repo, isc(lines=old), isc(lines=old + "- [ ] ISC-4: The UI is intuitive\n"))
    assert [found.criterion for found in report.findings if found.rule == "criterion-vague"] == ["ISC-4"]


def test_a_draft_is_linted_when_it_stops_being_one(repo):
    lines = LINES.replace("a.txt exists", "a.txt exists | Verify: TODO")
    assert rules(staged(repo, {}, isc("draft: true", lines)), "warning") == []
    assert rules(staged(repo, {}, isc(lines=lines)), "warning") == ["criterion-vague"]


def test_a_long_new_list_is_linted_in_part_and_says_so(repo):
    report = staged(
        repo, {}, {"feature_list.json": [feature(f"f{n}", steps=["it works"]) for n in range(600)]}
    )
    assert rules(report, "warning").count("criterion-vague") == 500
    assert any("linted 500" in notice for notice in report.notices)


@pytest.mark.parametrize(("require_done", "errors"), [(False, set()), ("new-isc", {"done-too-early"})])
def test_a_pull_request_that_does_one_of_four(repo, require_done, errors):
    repo.commit()
    repo.branch()
    repo.commit(isc())
    work = {"a.txt": "a", "evidence/ISC-1/run.log": PASSING_LOG}
    repo.commit(isc(lines=LINES.replace("[ ]", "[x]", 1)) | work)
    assert set(rules(repo.check(base="main", require_done=require_done))) == errors
