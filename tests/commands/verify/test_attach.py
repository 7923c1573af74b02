import pytest

from enforcer.core.errors import EnforcerError
from tests.support.repo import PASSING_LOG, feature, picture, rules
from tests.support.verifying import FOLDER, LIST, invoke, passes, receipt


@pytest.fixture
def project(repo):
    repo.commit({LIST: [feature("a"), feature("b", depends_on=["a"])], ".gitignore": "*.log\nout/\n"})
    repo.write({"out/shot.png": picture(), "out/2/shot.png": picture(1), "out/run.log": PASSING_LOG})
    return repo


def names(repo):
    return sorted(path.removeprefix(f"{FOLDER}a/") for path in receipt(repo, "a")["artifacts"])


def test_files_are_copied_in_clear_of_ignore_lines(project):
    invoke(project, "attach", "a", "shot.png", "2/shot.png", "run.log", cwd="out")
    assert names(project) == ["2-shot.png", "run.txt", "shot.png"]
    project.stage()
    report = project.check(staged=True)
    assert rules(report) == [] and report.contracts[0].proofs[1].level == "attached"


def test_later_files_add_to_a_recorded_pass(project):
    invoke(project, "verify", "a", "--", "true")
    project.write({"out/output.txt": PASSING_LOG})
    invoke(project, "attach", "a", "out/shot.png", "out/output.txt")
    assert names(project) == ["2-output.txt", "output.txt", "shot.png"]
    assert receipt(project, "a")["source"] == "command"


def test_a_recorded_command_survives_but_does_not_count_as_run(project):
    project.write({"tests/a.sh": "exit 0"})
    invoke(project, "verify", "a", "--", "sh tests/a.sh")
    project.commit({LIST: project.read(LIST).replace("true", "false")})
    invoke(project, "attach", "a", "out/shot.png")
    recorded = receipt(project, "a")
    assert (recorded["source"], recorded["verification"]) == ("attached", {"run": "sh tests/a.sh"})
    assert names(project) == ["shot.png"] and rules(project.check()) == []
    project.commit()
    with pytest.raises(EnforcerError, match="already has a check"):
        invoke(project, "verify", "a", "--", "true")


def test_a_file_does_not_overrule_a_failed_check(project):
    invoke(project, "verify", "a", "--", "false")
    with pytest.raises(EnforcerError, match="last failed"):
        invoke(project, "attach", "a", "out/shot.png")


def test_a_masked_report_keeps_the_encoding_that_it_declares(project, monkeypatch):
    monkeypatch.setenv("API_TOKEN", "s3cret-value")
    report = '<?xml version="1.0" encoding="ISO-8859-1"?><testsuite><testcase name="café {}"/></testsuite>\n'
    project.write({"out/run.xml": report.format("s3cret-value").encode("latin-1")})
    invoke(project, "attach", "a", "out/run.xml")
    assert (project.root / FOLDER / "a/run.xml").read_bytes() == report.format("***").encode("latin-1")


def test_secrets_are_masked_in_the_copy(project, monkeypatch):
    monkeypatch.setenv("API_TOKEN", "s3cret-value")
    project.write({"out/run.log": f"using s3cret-value\r\n{PASSING_LOG}".encode("utf-16")})
    invoke(project, "attach", "a", "out/run.log")
    assert project.read(f"{FOLDER}a/run.txt") == f"using ***\n{PASSING_LOG}"


@pytest.mark.parametrize(
    ("name", "file", "content", "cause"),
    [
        ("a", "out/x.log", "=== 1 failed in 1s ===", "reports 1 failure"),
        ("a", "out/x.png", picture()[:99], "truncated"),
        ("a", "out/x.py", "print(1)", "is not a picture"),
        ("a", "out/x.png", None, "does not exist"),
        ("a", "out", None, "is a folder"),
        ("b", "out/run.log", None, "depends on a"),
    ],
    ids=range(6),
)
def test_one_bad_file_attaches_nothing(project, name, file, content, cause):
    project.write({file: content} if content else {})
    with pytest.raises(EnforcerError, match=cause):
        invoke(project, "attach", name, "out/shot.png", file)
    assert not any(passes(project).values()) and project.git("status", "--porcelain") == ""
