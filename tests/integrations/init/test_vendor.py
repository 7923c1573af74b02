"""The Action as files of the user's repository: writing, guarding, upgrading and removing it."""

import io
import re
import shlex
import zipfile
from pathlib import Path

import pytest

from enforcer import __version__
from enforcer.core.errors import EnforcerError
from enforcer.core.paths import GITLAB_CI, VENDOR_FOLDER
from enforcer.integrations.github.workflows import CHECK_WORKFLOW, VERDICT_WORKFLOW, workflow_files
from enforcer.integrations.init import vendor
from enforcer.rules.policy.vendored import ACTION
from tests.support.initialising import broken, everything_in, remove
from tests.support.initialising import init as init_with_a_source
from tests.support.people import at_a_terminal
from tests.support.repo import files_in, rules

WHEEL = f"{VENDOR_FOLDER}done_enforcer-{__version__}-py3-none-any.whl"
METADATA, SCRIPT = f"{VENDOR_FOLDER}action.yml", f"{VENDOR_FOLDER}requirements/install.sh"
# As 0.2.0 wrote them where it knew no source.
RELEASED = {
    name: content.decode() for name, content in files_in(Path(__file__).with_name("released")).items()
}
EARLIER = files_in(Path(__file__).with_name("released-earlier"))
on_both_hosts = pytest.mark.parametrize("ci", ["github", "gitlab"])


def init(repo, **options):
    return init_with_a_source(repo, **{"source": None, "git_hooks": False, **options})


def as_version(repo, version):
    repo.git("mv", WHEEL, WHEEL.replace(__version__, version))
    repo.stage({METADATA: "name: Another\n"})
    repo.git("commit", "--amend", "--no-edit")


@pytest.fixture
def vendored(listed):
    init(listed)
    listed.commit()
    return listed


@on_both_hosts
def test_it_is_the_default_repeats_quietly_and_uninstalls(listed, ci):
    before = everything_in(listed)
    init(listed, ci=ci, git_hooks=True)
    assert VENDOR_FOLDER[:-1] in listed.read(CHECK_WORKFLOW if ci == "github" else GITLAB_CI)
    assert broken(listed) == [] and listed.check().findings == ()
    assert init(listed, ci=ci).done == init(listed, ci=ci, vendor=True).done == []
    remove(listed)
    assert everything_in(listed) == before


def test_the_projects_own_git_settings_neither_hide_nor_alter_it(listed):
    attributes = "* text eol=crlf\n*.whl filter=lost\n"
    listed.commit({".gitignore": "*.whl\nrequirements/\n*.sh\n.git*\n", ".gitattributes": attributes})
    listed.git("add", "--force", ".gitattributes")
    listed.git("config", "filter.lost.clean", "echo pointer")
    init(listed)
    written = files_in(listed.root / VENDOR_FOLDER)
    listed.commit()
    listed.write({VENDOR_FOLDER + name: None for name in written})
    listed.git("checkout", "--", ".")
    assert files_in(listed.root / VENDOR_FOLDER) == written


@pytest.mark.parametrize("rule", [".enforcer/", "action/", ".*"])
def test_a_folder_that_git_ignores_is_refused(listed, rule):
    listed.write({".gitignore": rule})
    with pytest.raises(EnforcerError, match=r"\.gitignore:1"):
        init(listed)
    assert not (listed.root / ".github").exists()


def test_the_wheel_is_the_same_every_time_and_another_zlib_changes_nothing(vendored):
    packed = (vendored.root / WHEEL).read_bytes()
    vendored.write({WHEEL: None})
    init(vendored)
    assert vendored.git("status", "--porcelain") == ""
    repacked = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(packed)) as old, zipfile.ZipFile(repacked, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name))
    vendored.write({WHEEL: repacked.getvalue()})
    assert init(vendored).done == []
    for damaged in (packed[:1000], packed + b"x", packed[:5000] + b"xxxx" + packed[5004:]):
        vendored.write({WHEEL: damaged})
        init(vendored)
        assert vendored.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    "edit",
    [
        {WHEEL: b"PK"},
        {WHEEL: None},
        {METADATA: "runs: {}"},
        {SCRIPT: "exit 0"},
        {f"{VENDOR_FOLDER}prd.json": "[]"},
        {METADATA.replace("/action/", "/Action/"): "runs: {}"},
    ],
)
@pytest.mark.parametrize("is_in_the_base", [True, False])
def test_any_edit_loosens_the_policy_also_on_the_branch_that_brings_it(listed, edit, is_in_the_base):
    listed.branch()
    init(listed)
    first = listed.commit()
    assert listed.check(base="main", strict_approval=True).ok
    listed.stage(edit)
    assert rules(listed.check(staged=True)) == ["policy-loosened"]
    listed.commit()
    report = listed.check(base=first if is_in_the_base else "main", strict_approval=True)
    assert [(one.rule, one.path) for one in report.findings if one.severity == "error"] == [
        ("policy-loosened", *edit)
    ]


def test_fix_restores_it(vendored):
    vendored.write({WHEEL: b"PK", SCRIPT: None})
    assert vendored.enforcer("check", "--fix").returncode == 0
    assert vendored.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("ci", "old", "new"),
    [
        ("github", "          fetch-depth: 2\n", ""),
        (
            "github",
            "fetch-depth: 2",
            "fetch-depth: 2\n          ref: ${{ github.event.pull_request.head.sha }}",
        ),
        ("github", "--source=HEAD^", "--source=HEAD"),
        ("github", "        run: |\n", "        if: false\n        run: |\n"),
        ("github", "          fi\n", "          fi\n      - run: git checkout HEAD -- .enforcer/action\n"),
        ("github", "          fi\n", "          fi\n      - uses: actions/checkout@v7\n"),
        ("github", "uses: ./.enforcer/action", "uses: ./tools/enforcer"),
        ("gitlab", "FETCH_HEAD:", "HEAD:"),
        ("gitlab", '"$home/enforcer/requirements', '".enforcer/action/requirements'),
    ],
)
def test_ci_must_go_on_taking_it_from_the_base(listed, ci, old, new):
    init(listed, ci=ci)
    listed.commit()
    path = CHECK_WORKFLOW if ci == "github" else GITLAB_CI
    assert rules(listed.check(edits={path: listed.read(path).replace(old, new).encode()})) == [
        "policy-loosened"
    ]


def test_steps_of_the_users_and_hardening_loosen_nothing(vendored):
    text = vendored.read(CHECK_WORKFLOW).replace("fetch-depth: 2", "fetch-depth: 0\n          lfs: true")
    text = text.replace("          fi\n", "          fi\n      - run: make tools\n")
    assert vendored.check(edits={CHECK_WORKFLOW: text.encode()}).findings == ()
    init(vendored, hardened=True, owner="@owner")
    assert rules(vendored.check()) == [] and "HEAD^" not in vendored.read(VERDICT_WORKFLOW)
    assert f"/{VENDOR_FOLDER} @owner" in vendored.read(".github/CODEOWNERS")


def test_a_newer_init_upgrades_it_and_says_how_to_approve_that(vendored):
    as_version(vendored, "0.2.9")
    *_, command = "\n".join(init(vendored, git_hooks=True).notes).splitlines()
    assert [file.name for file in (vendored.root / VENDOR_FOLDER).glob("*.whl")] == [Path(WHEEL).name]
    assert set(rules(vendored.check())) == {"policy-loosened"}
    amended = at_a_terminal(vendored, *shlex.split(command)[1:])
    assert amended.returncode == 0 and amended.stdout.count("that CI runs was changed") == 1
    vendored.git("commit", "-m", "Upgrade")
    assert vendored.git("status", "--porcelain") == "" and vendored.check(base="HEAD^").ok
    for part in ({WHEEL: None}, {METADATA: b"name: Another\n"}):
        assert not vendored.check(base="HEAD^", edits=part).ok, "an approval is for the whole copy"


def test_whoever_owns_the_policy_owns_a_new_copy(listed):
    listed.commit({".github/CODEOWNERS": "/enforcer.toml @a @b\n"})
    init(listed)
    assert listed.read(".github/CODEOWNERS").endswith(f"\n/{VENDOR_FOLDER} @a @b\n")
    assert init(listed).done == [] and rules(listed.check()) == []
    remove(listed)
    assert listed.read(".github/CODEOWNERS") == "/enforcer.toml @a @b\n"


def test_an_older_init_leaves_it(vendored):
    as_version(vendored, "10.0")
    result = init(vendored, vendor=True)
    assert result.done == [] and "holds Enforcer 10.0" in " ".join(result.notes)


@on_both_hosts
def test_a_flag_moves_ci_from_one_source_to_another(listed, ci):
    path = CHECK_WORKFLOW if ci == "github" else GITLAB_CI
    init(listed, ci=ci)
    first = listed.read(path)
    listed.commit()
    for source in ("team/enforcer@v1", "team/fork@v2", "team/fork@v3"):
        init(listed, ci=ci, source=source)
        assert re.search(source.replace("@", "[@ ]"), listed.read(path)) and VENDOR_FOLDER[
            :-1
        ] not in listed.read(path)
        assert not (listed.root / VENDOR_FOLDER).exists() and set(rules(listed.check())) == {
            "policy-loosened"
        }
    init(listed, ci=ci, vendor=True)
    assert listed.read(path) == first and listed.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    "arguments",
    [
        "--source ./tools/enforcer@main",
        "--source ./tools/enforcer",
        "--source ../enforcer@main --ci gitlab",
        "--source /opt/enforcer@main --pre-commit",
        "--source https://example.com/team/enforcer@v1",
        "--source team/enforcer@v1 --vendor",
        "--source team/enforcer@v1 --no-workflow",
        "--source=",
    ],
)
def test_a_source_that_would_not_be_used_is_refused(listed, arguments):
    result = listed.enforcer("init", *arguments.split())
    assert result.returncode == 2 and "--source" in result.stderr
    assert listed.git("status", "--porcelain") == ""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_workflows_of_the_last_release_are_mended(listed, newline):
    workflows = {f".github/workflows/{name}": text for name, text in RELEASED.items() if "gitlab" not in name}
    listed.commit({path: text.replace("\n", newline) for path, text in workflows.items()})
    init(listed)
    written = {f".github/{name}": text.decode() for name, text in files_in(listed.root / ".github").items()}
    assert written == {
        path: text.replace("\n", newline) for path, text in workflow_files(ACTION, True).items()
    }
    assert rules(listed.check()) == []


def test_the_workflows_of_the_release_before_are_mended_and_keep_their_python(listed):
    files = {f".github/workflows/{name}": EARLIER[name] for name in ("enforcer.yml", "enforcer-review.yml")}
    listed.commit({**files, "requirements.txt": "pytest"})
    init(listed)
    text = listed.read(CHECK_WORKFLOW)
    assert 'python-version: "3.11"' in text and "replay-errors" in text
    assert rules(listed.check()) == [] and init(listed).done == []
    remove(listed)
    assert not (listed.root / ".github").exists()


def test_the_rerun_workflow_of_the_release_before_is_removed(listed):
    files = {name: text for name, text in RELEASED.items() if "gitlab" not in name}
    files["enforcer-rerun.yml"] = EARLIER["enforcer-rerun.yml"]
    listed.commit({f".github/workflows/{name}": text for name, text in files.items()})
    init(listed)
    assert not (listed.root / ".github/workflows/enforcer-rerun.yml").exists()
    assert rules(listed.check()) == []


def test_an_edited_workflow_of_the_last_release_keeps_its_edit(listed):
    edit = "      - run: make tools\n      # Install here"
    listed.commit({CHECK_WORKFLOW: RELEASED["enforcer.yml"].replace("      # Install here", edit)})
    init(listed)
    text = listed.read(CHECK_WORKFLOW)
    assert edit in text and text.count(f"uses: {ACTION}") == text.count("git restore") == 2
    assert rules(listed.check()) == []
    remove(listed)
    assert (listed.root / WHEEL).exists(), "the workflow that was kept still needs it"
    init(listed, source="team/enforcer@v1")
    assert edit in listed.read(CHECK_WORKFLOW) and not (listed.root / VENDOR_FOLDER).exists()


def test_a_pre_commit_entry_that_keeps_its_source_is_not_passed_over(listed):
    init(listed, git_hooks=True, pre_commit=True)
    assert "does not use --source" in " ".join(init(listed, source="team/enforcer@v1").notes)
    with pytest.raises(EnforcerError, match="does not use --source"):
        init(listed, source="team/enforcer@v1", workflow=False)


def test_the_gitlab_job_of_the_last_release_is_mended_and_removed(listed):
    listed.commit({GITLAB_CI: RELEASED["gitlab-ci.yml"]})
    init(listed, ci="gitlab")
    assert "_OWNER_" not in listed.read(GITLAB_CI) and (listed.root / WHEEL).exists()
    assert rules(listed.check()) == []
    remove(listed)
    assert not (listed.root / GITLAB_CI).exists() and not (listed.root / VENDOR_FOLDER).exists()


@pytest.mark.parametrize(
    ("files", "image"),
    [
        ({"pom.xml": "<java.version>21</java.version>"}, "maven:3-eclipse-temurin-21"),
        ({"pyproject.toml": '[project]\nrequires-python = ">=3.14"\ndependencies = ["a"]'}, "python:3.14"),
        ({"Pipfile": "", "Pipfile.lock": "{}"}, "pip install pipenv"),
    ],
)
def test_the_gitlab_job_of_the_last_release_gets_its_image_and_services(listed, files, image):
    others = "unit:\n  script: [make]\n\n"
    listed.commit({GITLAB_CI: others + RELEASED["gitlab-ci.yml"], **files})
    init(listed, ci="gitlab")
    text = listed.read(GITLAB_CI)
    assert text.startswith(others) and image in text and "[tags, services]" in text
    assert rules(listed.check()) == [] and init(listed, ci="gitlab").done == []


def test_an_edited_gitlab_job_of_the_last_release_gets_only_the_source(listed):
    listed.commit({GITLAB_CI: RELEASED["gitlab-ci.yml"].replace("python:3.13", "our/image")})
    init(listed, ci="gitlab")
    assert "our/image" in listed.read(GITLAB_CI) and "_OWNER_" not in listed.read(GITLAB_CI)


def test_a_folder_of_the_repository_is_not_taken_for_one_on_github(listed):
    listed.commit({"tools/enforcer/action.yml": "name: Enforcer"})
    with pytest.raises(EnforcerError, match="no repository that CI can fetch"):
        init(listed, source="tools/enforcer@main")


def test_the_advice_gets_the_wheel_past_a_hook_against_large_files(listed):
    hook = {
        "id": "check-added-large-files",
        "name": "Size",
        "language": "fail",
        "entry": "Big",
        "files": "whl$",
    }
    listed.commit({".pre-commit-config.yaml": {"repos": [{"repo": "local", "hooks": [hook]}]}})
    (command,) = (note.splitlines()[1] for note in init(listed, git_hooks=True).notes if "large" in note)
    result = listed.run("sh", "-c", f"{command} -m Start")
    assert result.returncode == 0, result.stdout + result.stderr


def test_nothing_names_the_strangers_package():
    install = re.compile(rb"(install|uvx|inject|--from|--with) +['\"]?enforcer(?![\w./-])|['\" ]enforcer\[")
    assert [name for name, content in vendor._package_files() if install.search(content)] == []
