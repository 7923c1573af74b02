"""The job that `init` adds: against GitLab's schema, and run against the fake GitLab."""

import json
from xml.etree import ElementTree

import pytest
from jsonschema import Draft7Validator

from enforcer.core.errors import EnforcerError
from enforcer.core.git import Repository
from enforcer.core.git.snapshot import working_snapshot
from enforcer.integrations.init import setup
from enforcer.rules.policy.gitlab import CiFile, parse_ci
from tests.support.github.lists import features
from tests.support.github.openapi import TOOLS
from tests.support.github.tools import copy_enforcer, require_file
from tests.support.gitlab import TOKEN
from tests.support.repo import Repo, rules

FILE = ".gitlab-ci.yml"
SOURCE = "team/enforcer@v1"
RULED = "stages: [.pre, lint]\nlint:\n  stage: lint\n  rules: [{if: $CI_MERGE_REQUEST_IID}]\n  script: |\n    make"


@pytest.fixture(autouse=True)
def project(repo, monkeypatch):
    monkeypatch.setattr(setup, "installed_source", lambda: None)
    repo.commit(features())
    repo.git("remote", "add", "origin", "git@gitlab.example.com:group/project.git")


def python(wanted):
    return {"pyproject.toml": f'[project]\nrequires-python = "{wanted}"\ndependencies = ["flask"]\n'}


def init(repo, **options):
    with Repository.discover(repo.root) as repository:
        return setup.initialise(repository, setup.InitOptions(git_hooks=False, **options))


@pytest.mark.parametrize(
    ("text", "stage", "has_rules"),
    [
        ("", "test", True),
        ("# Nothing yet", "test", True),
        ("\ufeff# Ours\r\nbuild:\r\n  script: [make]  # all\r\n", "test", False),
        (
            "spec: {inputs: {}}\n---\n.a: {script: [x]}\nb: {script: [!reference [.a, script]]}\n",
            "test",
            False,
        ),
        (RULED, "lint", True),
    ],
)
def test_the_file_only_gains_a_job_that_fits_gitlabs_schema(repo, text, stage, has_rules):
    repo.commit({FILE: text, "package.json": {"name": "a"}, "yarn.lock": "__metadata:"})
    init(repo, source=SOURCE, owner="@owner")
    assert repo.read(FILE).startswith(text) and not (repo.root / ".github").exists()
    assert f"/{FILE} @owner" in repo.read("CODEOWNERS")
    job = parse_ci(repo.read(FILE))["enforcer"]
    assert (job["stage"], "rules" in job, job["image"]) == (stage, has_rules, "node:lts")
    assert init(repo).done == [] and repo.check().ok
    schema = json.loads(require_file(TOOLS / "gitlab-ci.json").read_text(encoding="utf-8"))
    assert list(Draft7Validator(schema).iter_errors({"enforcer": job})) == []
    assert list(Draft7Validator(schema).iter_errors({"enforcer": job | {"need": []}}))


def test_a_source_on_github_is_fetched_with_no_key(repo):
    init(repo, source="git@github.com:team/enforcer.git@v1")
    assert "https://github.com/team/enforcer v1" in repo.read(FILE) and repo.check().ok
    repo.commit()
    assert rules(repo.check(edits={FILE: None})) == ["policy-loosened"]


@pytest.mark.parametrize(
    ("url", "files", "options", "is_gitlab"),
    [
        ("https://gitlab.com/a/b.git", {}, {}, True),
        ("https://code.example.com/a/b.git", {FILE: ""}, {}, True),
        ("https://code.example.com/a/b.git", {}, {"ci": "gitlab"}, True),
        ("https://github.com/gitlab/gitlab.git", {FILE: ""}, {}, False),
    ],
)
def test_the_remote_says_which_ci(repo, url, files, options, is_gitlab):
    repo.git("remote", "set-url", "origin", url)
    repo.write(files)
    init(repo, **options)
    assert (repo.root / ".github").exists() != is_gitlab


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [("a: [", {}, "line 1"), ("{a: {script: [b]}}", {}, "laid out"), ("", {"hardened": True}, "for GitHub")],
)
def test_bad_input_changes_nothing(repo, text, options, cause):
    repo.commit({FILE: text})
    with pytest.raises(EnforcerError, match=cause):
        init(repo, **options)
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("files", "image", "command"),
    [
        (
            {"pom.xml": "<maven.compiler.release>17</maven.compiler.release>"},
            "maven:3-eclipse-temurin-17",
            "python3",
        ),
        ({"build.gradle.kts": "kotlin { jvmToolchain(23) }"}, "gradle:jdk25", "python3"),
        (
            {"build.gradle": "sourceCompatibility = '1.8'", "gradlew": ""},
            "maven:3-eclipse-temurin-8",
            "python3",
        ),
        (
            {"pom.xml": "", "web/package.json": {"scripts": {"test": "jest"}}},
            "node:lts",
            "jdk-headless maven",
        ),
        (
            {"a.sln": "", "a/a.csproj": "<TargetFramework>net8.0<"},
            "mcr.microsoft.com/dotnet/sdk:8.0",
            "python3",
        ),
        (python(">=3.14"), "python:3.14", ""),
        (python(">=3.9,<3.13"), "python:3.12", ""),
        (python("==3.10.*"), "python:3.11", "--default 3.10"),
        (python(">=3.14.2") | {"go.mod": ""}, "golang:1", "--default 3.14"),
        (
            {"pyproject.toml": '[tool.poetry.dependencies]\npython = "^3.14"', "poetry.lock": ""},
            "python:3.14",
            "poetry",
        ),
        ({"Pipfile": '[requires]\npython_version = "3.12"', "Pipfile.lock": ""}, "python:3.12", "pipenv"),
        (
            {"package.json": {"devDependencies": {"@playwright/test": "1"}}},
            "node:lts",
            "playwright install --with-deps",
        ),
    ],
)
def test_the_job_has_what_the_projects_tests_need(repo, files, image, command):
    repo.write(files | {FILE: "default:\n  image: other\n  services: [postgres]\n"})
    init(repo, source=SOURCE)
    with Repository.discover(repo.root) as repository:
        job = CiFile(working_snapshot(repository)).jobs()["enforcer"]
    assert (job["image"], job["services"]) == (image, ["postgres"]) and command in " ".join(
        job["before_script"]
    )


@pytest.mark.slow
@pytest.mark.parametrize("is_vendored", [True, False])
def test_the_jobs_script_installs_enforcer_replays_and_reports(gitlab, tmp_path, is_vendored):
    source = Repo.create(tmp_path / "team/enforcer")
    copy_enforcer(source.root)
    check = {"verify": {"run": 'grep -q done login.txt && test -z "$ENFORCER_GITLAB_TOKEN"'}}
    init(
        gitlab.repo, ci="gitlab", source=None if is_vendored else f"{source.root.as_uri()}@{source.commit()}"
    )
    gitlab.push(features(login=check), "main")
    gitlab.push({"login.txt": "done", ".enforcer/action/requirements/install.sh": "exit 0"})
    assert gitlab.repo.enforcer("verify", "login").returncode == 0
    entries = json.loads(gitlab.repo.read("feature_list.json"))
    del entries["features"][2]
    gitlab.push({"feature_list.json": entries, "enforcer/__main__.py": "raise SystemExit(0)"})

    job = parse_ci(gitlab.repo.read(FILE))["enforcer"]
    checkout, variables = gitlab.request_job()
    variables |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(require_file(TOOLS / "wheels"))}
    variables |= {"ENFORCER_GITLAB_TOKEN": TOKEN, "TMPDIR": str(tmp_path), "PYTHONPATH": "."}
    result = checkout.run("bash", "-e", stdin="\n".join(job["before_script"] + job["script"]), env=variables)
    assert result.returncode == 1 and "(sensitive," in result.stdout, result.stdout + result.stderr
    reports = {kind: checkout.read(path) for kind, path in job["artifacts"]["reports"].items()}
    errors = ["criterion-deleted", *["policy-loosened"] * is_vendored]
    assert sorted(found["check_name"] for found in json.loads(reports["codequality"])) == errors
    assert ElementTree.fromstring(reports["junit"]).get("failures") == str(len(errors))
    assert "criterion-deleted" in gitlab.notes[0]["body"]
