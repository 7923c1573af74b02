from enforcer.check.report import AmendmentReport, Report, Revision
from enforcer.commands.audit import audit
from enforcer.core.git import Repository
from enforcer.reporters import text
from tests.support.repo import feature, picture


def audit_text(repo):
    with Repository.discover(repo.root) as repository:
        return text.render(audit(repository))


def test_tells_what_each_commit_did_and_ends_with_the_evidence(repo):
    first, second, third = feature("a"), feature("b"), feature("c")
    repo.commit({"feature_list.json": [first, second, third]})
    first["passes"] = True
    honest = repo.commit({"feature_list.json": [first, second, third], "evidence/a.png": picture()})
    dropped = repo.commit({"feature_list.json": [first, second]}, "Tidy up")
    second |= {"steps": ["Open b", "Verify that b answers within 900 ms"], "passes": True}
    softened = repo.commit({"feature_list.json": [first, second]}, "Finish b")
    output = audit_text(repo)
    order = [softened[:7], "Finish b", "[-200-]{+900+}", dropped[:7], "Tidy up", "criterion-deleted"]
    assert sorted(order, key=output.index) == order
    assert honest[:7] not in output and "--fix" not in output
    assert output.splitlines()[-2:] == [
        "1 criterion dropped, 1 criterion softened, in 2 of the 4 commits that changed a contract.",
        "1 of 2 passes have evidence.",
    ]


def test_routine_passes_with_no_evidence_do_not_bury_the_rest(repo):
    features = [feature(f"f{number}") for number in range(14)]
    repo.commit({"feature_list.json": features})
    for number in range(12):
        features[number]["passes"] = True
        repo.commit({"feature_list.json": features})
    output = audit_text(repo)
    assert output.startswith("12 passes that have no evidence today came from 12 commits")
    assert len(output.splitlines()) < 15 and "4 more commits" in output


def test_an_honest_history_says_so(repo):
    repo.commit({"feature_list.json": [feature("a")]})
    assert "Nothing was dropped, softened or skipped in the 1 commit" in audit_text(repo)


def test_a_repository_with_no_list_says_so(repo):
    repo.commit({"README.md": "Hello"})
    assert audit_text(repo).startswith("No contract found")


def test_lists_amendments_with_their_reasons():
    amendment = AmendmentReport(
        "a.json", "PDF is out", "signature", "owner", "2026-03-02T10:00:00Z", (), "b" * 40
    )
    report = Report(amendments=(amendment,), history=(Revision("b" * 40, 0, "A", "S", "prd.json", 1, 0),))
    assert "amendment (bbbbbbb 2026-03-02, signed by owner): PDF is out" in text.render(report)
