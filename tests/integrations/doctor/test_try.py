import pytest
import tomlkit
from click.testing import CliRunner

from enforcer.cli.doctor import doctor_command
from tests.support.initialising import LIST, everything_in
from tests.support.repo import feature

pytestmark = pytest.mark.slow

SUITE = "python -m pytest -q"
SERVER = {"run": "python -m http.server {port}", "url": "http://127.0.0.1:{port}"}
PASSING = {"test_a.py": "def test_a(): assert 1 + 1 == 2\n"}
READS_DATA = {"test_b.py": "def test_b(): assert open('data.txt').read()\n", ".gitignore": "data.txt\n"}


@pytest.fixture
def tried(repo, monkeypatch):
    def run(files, **verify):
        repo.commit({LIST: [feature("a")], "enforcer.toml": tomlkit.dumps({"verify": verify}), **files})
        before = everything_in(repo)
        monkeypatch.chdir(repo.root)
        result = CliRunner().invoke(doctor_command, ["--try"], catch_exceptions=False)
        assert everything_in(repo) == before
        return result.exit_code, result.output

    return run


def test_a_project_that_works_in_a_clean_copy(tried):
    code, said = tried(PASSING | READS_DATA, setup="echo 1 > data.txt", suite=SUITE, server=SERVER)
    assert code == 0 and "ran in a clean copy: 2 passed" in said and "answered with 200" in said


def test_the_backend_answers_before_the_app_is_started(tried):
    backend = SERVER | {"run": "sleep 1; touch ready; python -m http.server {port}"}
    app = {"run": "test -f ready && python -m http.server {port}", "backend": backend}
    code, said = tried({}, server=SERVER | app)
    assert code == 0 and "answered with 200" in said


def test_a_failing_assertion_is_shown_and_breaks_nothing(tried):
    code, said = tried({"test_a.py": "def test_a(): assert 1 == 2\n"}, suite=SUITE)
    assert code == 0 and "unsure  suite" in said and "test_a.py::test_a: assert 1 == 2" in said


def test_the_cause_of_a_failed_set_up_is_shown_though_much_follows_it(tried):
    setup = "echo 'error: the lock file is out of date'; seq 100; exit 3"
    code, said = tried(PASSING, setup=setup, suite=SUITE)
    assert code == 1 and "exited with 3" in said and "the lock file is out of date" in said
    assert "suite:" not in said


@pytest.mark.parametrize(
    ("files", "verify", "cause"),
    [
        ({"test_b.py": "import leftpad\n"}, {"suite": SUITE}, "No module named 'leftpad'"),
        ({"test_b.py": "def test_b(): import leftpad\n"}, {"suite": SUITE}, "No module named 'leftpad'"),
        ({"test_b.py": "def test_b(): raise ConnectionRefusedError"}, {"suite": SUITE}, "ConnectionRefused"),
        ({"test_a.py": "import pytest\npytest.importorskip('leftpad')"}, {"suite": SUITE}, "'leftpad'"),
        ({}, {"suite": "no-such-runner --junit {report}"}, "no-such-runner: not found"),
        ({}, {"suite": f"{SUITE} -k nothing"}, "no test ran"),
        (READS_DATA | {"data.txt": "1"}, {"suite": SUITE}, "which CI will not have: data.txt"),
        ({"app.py": "import leftpad"}, {"server": SERVER | {"run": "python app.py"}}, "named 'leftpad'"),
        ({}, {"server": SERVER | {"run": "sleep 30", "timeout": 1}}, "did not answer in 1 s"),
        ({}, {"server": SERVER | {"backend": SERVER | {"run": "exit 4"}}}, "the backend exited with 4"),
    ],
)
def test_what_cannot_work_exits_with_1_and_says_why(tried, files, verify, cause):
    code, said = tried(PASSING | files, **verify)
    assert code == 1 and cause in said


def test_a_set_up_is_not_offered_for_what_it_cannot_cure(tried):
    code, said = tried(PASSING, suite=f"cd nowhere && {SUITE}")
    assert code == 1 and "fix: Correct `suite`" in said


def test_dependencies_that_only_this_clone_has_are_not_borrowed(tried, repo):
    files = {
        ".gitignore": "node_modules\n",
        "package.json": {"dependencies": {"pad": "1"}},
        "node_modules/pad/index.js": "",
        "a.test.js": 'require("pad"); require("node:test")("a", () => {})',
    }
    code, said = tried(files, suite="node --test")
    assert code == 1 and "CI will not have: node_modules" in said and 'setup = "npm install' in said


def test_a_policy_that_is_not_committed_yet_is_the_one_tried(repo, monkeypatch):
    repo.commit({LIST: [feature("a")]})
    repo.write({"enforcer.toml": f'[verify]\nsuite = "{SUITE}"\n', "data.json": "{}", **PASSING})
    monkeypatch.chdir(repo.root)
    said = CliRunner().invoke(doctor_command, ["--try"]).output
    assert "1 passed" in said and "git does not track them: data.json, test_a.py" in said
