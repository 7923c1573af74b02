import pytest

from enforcer.core.config import parse_config
from enforcer.core.errors import EnforcerError
from enforcer.core.git import Repository
from enforcer.integrations.init.policy import is_as_init_wrote_it
from enforcer.integrations.init.setup import InitOptions, initialise

QUOTED = 'pytest -k "not slow" --ignore=a\\b'


def init(repo, **options):
    with Repository.discover(repo.root) as repository:
        notes = initialise(repository, InitOptions(git_hooks=False, workflow=False, **options)).notes
    return parse_config((repo.root / "enforcer.toml").read_bytes()), " ".join(notes)


def test_a_new_policy_gets_the_proposed_suite_and_keeps_it_when_made_gentle(repo):
    repo.commit({"go.mod": "", "pom.xml": ""})
    config, notes = init(repo)
    assert config.evidence.level is None and "`go test ./...`" in notes
    assert "rerun" not in repo.read("enforcer.toml")
    assert [command.report for command in config.verify.suites] == [
        None,
        "**/target/surefire-reports/TEST-*.xml",
    ]
    gentle, _ = init(repo, gentle=True)
    assert gentle.verify == config.verify and gentle.rules["evidence-missing"] == "warning"
    assert gentle.evidence.level == "attached" and is_as_init_wrote_it(repo.read("enforcer.toml"))


def test_a_suite_can_be_named_later_but_is_not_replaced(repo):
    assert "enforcer init --suite" in init(repo)[1]
    assert init(repo, suites=(QUOTED,))[0].verify.suite == QUOTED
    config, notes = init(repo, suites=("jest",))
    assert config.verify.suite == QUOTED and 'suite = "jest"' in notes


@pytest.mark.parametrize(
    "policy", ["version = 1\r\n", "[verify]", "[verify.server]\nrun = 'a'\nurl = 'http://localhost'"]
)
def test_an_existing_policy_gains_only_what_is_asked_for(repo, policy):
    repo.commit({"go.mod": "", "enforcer.toml": policy})
    assert not init(repo)[0].verify.suites
    verify = init(repo, suites=("jest", "pytest"))[0].verify
    assert verify.suite == ("jest", "pytest") and not verify.rerun


@pytest.mark.parametrize(
    "policy",
    [
        "# Ours\nverify.rerun = true\nverify.timeout = 9\n\n[rules]\n",
        "verify = {rerun = true}  # Ours\n",
        "[verify]  # Ours\r\nrerun = true\r\n\r\n[rules]\r\n",
        "[verify]\nrerun = true  # Ours\n[rules]\n[verify.server]\nrun = 'a'\nurl = 'http://localhost'\n",
    ],
)
def test_a_suite_is_added_however_the_table_is_written(repo, policy):
    repo.commit({"enforcer.toml": policy})
    verify = init(repo, suites=("jest",))[0].verify
    assert verify.suite == "jest" and verify.rerun
    written = (repo.root / "enforcer.toml").read_bytes()
    assert b"# Ours" in written and written.count(b"\r\n") in (0, written.count(b"\n"))


def test_one_command_with_a_report_is_written_on_one_line(repo):
    repo.commit({"pom.xml": ""})
    assert init(repo)[0].verify.suites[0].report == "**/target/surefire-reports/TEST-*.xml"
    assert is_as_init_wrote_it(repo.read("enforcer.toml"))


@pytest.mark.parametrize("suite", ["make test", " "])
def test_a_suite_that_could_give_no_report_is_refused(repo, suite):
    with pytest.raises(EnforcerError, match="calls no test runner"):
        init(repo, suites=(suite,))
    assert not (repo.root / "enforcer.toml").exists()


def test_a_django_half_is_not_left_out_in_silence(repo):
    repo.commit({"api/manage.py": "import django", "api/requirements.txt": "django", "go.mod": "module a"})
    assert "add `cd api && pytest` to `suite`" in init(repo)[1]
