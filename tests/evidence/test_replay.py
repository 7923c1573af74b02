import json
import re
import tempfile

import pytest

from enforcer.contracts.discovery import read_contract
from enforcer.contracts.history.comparison import Comparison
from enforcer.core.config import load_config
from enforcer.core.git import Repository, snapshot
from enforcer.evidence.checks import check_from
from enforcer.evidence.plans import Planner
from enforcer.evidence.proofs import Demands
from enforcer.evidence.replay import try_variants
from enforcer.evidence.store import EvidenceStore
from enforcer.evidence.variants import Subject
from tests.support.repo import Repo, feature
from tests.support.tools import require_chromium
from tests.support.verifying import LIST

CONTRACT = read_contract(LIST, json.dumps([feature("a")]).encode())
SERVER = '[verify.server]\nrun = "{}"\nurl = "http://127.0.0.1:{{port}}"\n'


def replayed(repo, *checks, head="commit", base="main", discriminate=True):
    with Repository.discover(repo.root) as repository:
        start = base and repository.commit(base)
        if head == "commit":
            pair = snapshot.against_commit(repository, start, repository.commit("HEAD"))
        else:
            pair = (snapshot.against_index if head == "index" else snapshot.against_working_tree)(
                repository, start
            )
        comparison = Comparison(repository, *pair, load_config(pair.base), (), ())
        specs = ({"run": check} if isinstance(check, str) else check for check in checks)
        base, head = (Planner(EvidenceStore(side, [CONTRACT]), [], comparison.config) for side in pair[:2])
        plans = (
            head.plan(CONTRACT, CONTRACT.criteria[0], check_from(spec, "contract"), None) for spec in specs
        )
        subjects = [Subject(plan, True, discriminate) for plan in plans]
        try_variants(subjects, comparison, head, base, Demands("new"))
        return [subject.grade for subject in subjects]


def verdicts(*arguments, **options):
    return [grade.doubt or grade.level for grade in replayed(*arguments, **options)]


def branch(repo, base, work):
    repo.commit({"app.txt": "old", **base})
    repo.branch()
    repo.commit({"app.txt": "new", **work})


REAL, VACUOUS, FAILS, UNJUDGED = "discriminating", "vacuous", "failed", "replayed"


def test_real_vacuous_and_failing_checks(repo):
    branch(repo, {}, {LIST: "passes"})
    checks = ("grep new app.txt", "true", "false", {"file": "app.txt"}, f"grep passes {LIST}", {"runn": "x"})
    found = verdicts(repo, *checks)
    assert found == [REAL, VACUOUS, FAILS, VACUOUS, VACUOUS, FAILS]
    assert verdicts(repo, "true", discriminate=False) == [UNJUDGED]


def test_the_checks_own_files_are_laid_over_the_base(repo):
    work = {
        "tests/empty.sh": ". tests/helper.sh",
        "tests/helper.sh": "true",
        "tests/real.sh": "grep new app.txt",
        "tests/broken.sh": None,
        "prove.sh": "true",
        "probe.sh": "grep new app.txt",
        "tool.sh": "echo 42",
    }
    branch(repo, {"tests/broken.sh": "false"}, work)
    checks = ("sh tests/empty.sh", "sh tests/real.sh", "test ! -e tests/broken.sh", "sh prove.sh")
    locked = {"run": "sh prove.sh", "locks": ["prove.sh"]}
    assert verdicts(repo, *checks, locked) == [VACUOUS, REAL, VACUOUS, VACUOUS, VACUOUS]
    # A new script is a check if it needs the work, and the work if the check needs what it does.
    assert verdicts(repo, "sh probe.sh", "sh tool.sh | grep 42") == [REAL, REAL]


@pytest.mark.parametrize(("head", "word"), [("commit", "new"), ("index", "staged"), ("tree", "edited")])
def test_head_is_a_commit_the_index_or_the_working_tree_and_stays_as_it_was(
    repo, monkeypatch, tmp_path, head, word
):
    branch(repo, {".gitignore": "ignored\n"}, {})
    repo.stage({"app.txt": "staged"})
    repo.write({"app.txt": "edited", "ignored": "", "untracked": ""})
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))

    def state():
        return {file: file.read_bytes() for file in repo.root.rglob("*") if file.is_file()}

    before = state()
    untracked = "-e" if head == "tree" else "! -e"
    check = f"git grep {word} && test ! -e ignored && test {untracked} untracked"
    check += " && git commit -qam x --allow-empty && rm *"
    assert verdicts(repo, check, head=head) == [REAL]
    assert state() == before and not any((tmp_path / "scratch").iterdir())


def test_modes_links_odd_names_and_export_ignored_files_arrive(repo):
    repo.commit({".gitattributes": "* export-ignore\n"})
    repo.branch()
    repo.write({"tests/é x.sh": "#!/bin/sh\ntest -L link"})
    (repo.root / "tests/é x.sh").chmod(0o755)
    (repo.root / "link").symlink_to("nowhere")
    assert verdicts(repo, "'tests/é x.sh'", head="tree") == [REAL]
    repo.commit()
    assert verdicts(repo, "'tests/é x.sh'") == [REAL]


def test_a_link_in_the_base_does_not_lead_a_write_out_of_the_copy(repo, tmp_path):
    (tmp_path / "outside").mkdir()
    (repo.root / "tests").symlink_to(tmp_path / "outside")
    repo.commit()
    repo.branch()
    repo.stage({"tests": None})
    repo.write({"tests/a.sh": "true"})
    assert verdicts(repo, "sh tests/a.sh", head="tree") == [VACUOUS]
    assert not any((tmp_path / "outside").iterdir())


@pytest.mark.parametrize(
    "preparation",
    [
        "touch planted",
        "touch $TMPDIR/planted",
        "touch deps/planted",
        "git tag planted",
        "cp -p app.txt .t && printf bad > app.txt && touch -r .t app.txt",
        "rm -r deps",
        "chmod 0 deps",
        "printf bad | tee app.txt ../../spare/replay/app.txt",
        "rm -rf $PWD",
    ],
)
def test_one_check_cannot_prepare_the_ground_for_another(repo, preparation):
    branch(repo, {"enforcer.toml": '[verify]\nsetup = "mkdir deps && touch deps/lib"\n'}, {})
    untouched = 'test -z "$(find . $TMPDIR -name planted)" && grep new app.txt && test -f deps/lib'
    assert verdicts(repo, preparation, untouched, discriminate=False) == [UNJUDGED] * 2


def test_set_up_runs_once_a_side_and_comes_from_the_base(repo, tmp_path):
    config = f'[verify]\nsetup = "cp app.txt built && cat built >> {tmp_path}/runs"\n'
    branch(repo, {"enforcer.toml": config}, {"enforcer.toml": '[verify]\nsetup = "false"\n'})
    assert (
        verdicts(repo, "grep new built && rm built", "grep -c new built", "grep -c new built") == [REAL] * 3
    )
    assert (tmp_path / "runs").read_text() == "newold"


def test_a_set_up_that_fails_on_head_fails_the_check(repo):
    branch(repo, {"enforcer.toml": '[verify]\nsetup = "echo why; exit 7"\n'}, {})
    [grade] = replayed(repo, "true")
    assert (grade.failure.detail, grade.failure.log) == ("the set-up command exited with 7", "why")


@pytest.mark.parametrize(
    ("check", "reason"),
    [
        ("grep new app.txt || echo 'no tests ran in 0.1s'", "no test ran"),
        ({"run": "grep new app.txt || sleep 600", "timeout": 2}, "timed out"),
    ],
)
def test_a_base_that_cannot_be_judged_is_neither_proof_nor_vacuity(repo, check, reason):
    branch(repo, {}, {})
    [grade] = replayed(repo, check)
    assert grade.level == UNJUDGED and reason in grade.remark


def test_a_program_or_a_server_that_is_missing_on_the_base_fails_there(repo):
    server = SERVER.format("python serve.py {port}")
    serve = (
        "import http.server as h, sys\ndef made():\n"
        "    return h.HTTPServer(('127.0.0.1', int(sys.argv[1])), h.SimpleHTTPRequestHandler)\n"
        "sys.exit(made().serve_forever() or 1)\n"
    )
    branch(repo, {"enforcer.toml": server}, {"serve.py": serve})
    assert verdicts(repo, {"http": {"url": "/app.txt", "contains": "new"}}) == [REAL]
    repo.commit({"serve.py": None})
    assert verdicts(repo, "grep new app.txt || no-such-runner") == [REAL]


def test_a_new_program_is_proven_by_what_it_prints(repo):
    work = {"app.py": "def version():\n    return '1.0'\nprint(version())\n", "plain.py": "print('1.0')\n"}
    branch(repo, {}, work)
    checks = ("python app.py | grep -F 1.0", "python plain.py | grep -F 1.0", "python -c 'import app'")
    assert verdicts(repo, *checks, "python app.py") == ["sensitive", "sensitive", "shallow", VACUOUS]


def test_a_broken_base_does_not_hide_a_check_of_nothing(repo):
    branch(repo, {"enforcer.toml": '[verify]\nsetup = "grep new app.txt"\n'}, {"requirements.txt": "other"})
    assert verdicts(repo, "grep new app.txt", "true") == [REAL, VACUOUS]


def test_each_side_gets_its_own_server(repo):
    branch(repo, {"enforcer.toml": SERVER.format("python -m http.server {port} -b 127.0.0.1")}, {})
    assert verdicts(repo, {"http": {"url": "/app.txt", "contains": "new"}}) == [REAL]


def test_unchanged_judges_the_checked_change(repo):
    branch(repo, {"LICENSE": "a"}, {})
    assert verdicts(repo, {"unchanged": "LICENSE"}, {"unchanged": "app.txt"}) == [VACUOUS, FAILS]


def test_no_token_hook_variable_or_path_into_the_working_tree_is_inherited(repo, monkeypatch):
    branch(repo, {}, {"src/new_module.py": ""})
    repo.git("config", "http.extraheader", "stored-credential")
    monkeypatch.setenv("GITHUB_TOKEN", "opaque-value")
    monkeypatch.setenv("GIT_INDEX_FILE", str(repo.root / ".git/index"))
    monkeypatch.setenv("PYTHONPATH", str(repo.root / "src"))
    clean = 'test -z "$GITHUB_TOKEN$GIT_INDEX_FILE$(git config http.extraheader)"'
    assert verdicts(repo, clean, "python -c 'import new_module'") == [VACUOUS, REAL]


def test_the_first_commit_a_shallow_clone_and_a_linked_worktree(repo, tmp_path):
    repo.stage({"app.txt": "new"})
    assert verdicts(repo, "grep new app.txt", head="index", base=None) == [REAL]
    branch(repo, {}, {})
    repo.git("clone", "-q", "--depth=1", "--no-single-branch", repo.root.as_uri(), tmp_path / "shallow")
    repo.git("worktree", "add", "-q", "--detach", tmp_path / "linked")
    for folder, base in (("shallow", "origin/main"), ("linked", "main")):
        assert verdicts(Repo(tmp_path / folder), "git log && git grep new", base=base) == [REAL]


def test_set_up_runs_once_where_it_only_installs_the_same_dependencies(repo, tmp_path):
    setup = f"mkdir node_modules && touch node_modules/app.txt && echo x >> {tmp_path}/runs"
    branch(repo, {"enforcer.toml": f'[verify]\nsetup = "{setup}"\n'}, {})
    assert verdicts(repo, "grep new app.txt", "grep -c new app.txt") == [REAL] * 2
    assert (tmp_path / "runs").read_text() == "x\n"


def test_a_server_that_never_answers_without_the_work_is_not_waited_out(repo):
    run = "grep -q new app.txt || sleep 99; python -m http.server {port} --bind 127.0.0.1"
    branch(repo, {"enforcer.toml": SERVER.format(run)}, {})
    (grade,) = replayed(repo, {"http": {"url": "/app.txt"}})
    assert 2 <= float(re.search(r"did not answer in (\S+) s", grade.remark)[1]) < 30


@pytest.mark.slow
def test_a_slow_page_gets_its_time_with_and_without_the_work(repo):
    require_chromium()
    page = "<body><script>setTimeout(() => document.body.append('Late {}'), 2500)</script>"
    config = SERVER.format("python -m http.server {port} --bind 127.0.0.1")
    branch(
        repo, {"enforcer.toml": config, "index.html": page.format("")}, {"index.html": page.format("work")}
    )
    checks = ({"browser": [{"open": "/"}, {"text": text}]} for text in ("Late work", "Late"))
    assert verdicts(repo, *checks) == [REAL, VACUOUS]


@pytest.mark.slow
def test_runs_that_share_a_browser_share_no_cookie_and_outlive_one_that_hangs(repo):
    require_chromium()
    config = SERVER.format("python -m http.server {port} --bind 127.0.0.1")
    page = "<body><script>document.body.append(document.cookie || 'First'); document.cookie = 'a=1'</script>"
    branch(repo, {"enforcer.toml": config, "index.html": page, "hang.html": "<script>for (;;);</script>"}, {})
    first = {"browser": [{"open": "/"}, {"text": "First"}]}
    hangs = {"browser": [{"open": "/hang.html"}, {"text": "a"}], "timeout": 3}
    assert verdicts(repo, hangs, first) == [FAILS, VACUOUS]
