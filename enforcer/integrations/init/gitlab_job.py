"""Enforcer's job, added to whatever .gitlab-ci.yml holds."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import product
from typing import NamedTuple

import yaml

from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.git import Repository
from enforcer.core.git.snapshot import working_snapshot
from enforcer.core.paths import CONFIG_PATH, GITLAB_CI, UNKNOWN_OWNER
from enforcer.core.text import shell_word
from enforcer.integrations.init.plan import SetupPlan, unreadable
from enforcer.integrations.init.source import Source
from enforcer.integrations.toolchains import (
    USUAL_PYTHON,
    Toolchain,
    as_before_0_3,
    browser_installers,
    installers,
)
from enforcer.rules.policy import vendored
from enforcer.rules.policy.gitlab import CiFile, gitlab_guards, has_merge_request_pipelines, parse_ci

JOB = "enforcer"
_OLDEST_PYTHON = 11
# Each is Debian or Ubuntu, with git, so Python can be added to it.
_IMAGES = {
    "node": "node:{}",
    "go": "golang:{}",
    "rust": "rust:{}",
    "java": "maven:3-eclipse-temurin-{}",
    "gradle": "gradle:jdk{}",
    "dotnet": "mcr.microsoft.com/dotnet/sdk:{}",
}
_PYTHON_FROM_DEBIAN = (
    "apt-get update -qq && apt-get install -qq python3-venv python3-pip python-is-python3",
    "export PIP_BREAK_SYSTEM_PACKAGES=1",
)
_RULES = """\
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
"""
_NO_RULES = """\
  # It has no rules, so that it runs wherever the other jobs do. A rule for "merge_request_event" here alone
  # would start a second pipeline without them, and only that one would decide the merge.

"""
_TEMPLATE = """\
# Turn on "Pipelines must succeed". Until then this job only advises.
{job}:
  stage: {stage}
  image: {image}
  needs: []
  inherit:
    default: [tags, services]
  allow_failure: false
{rules}\
  # Install here the programs that your checks need. They run in a clean copy of the repository, so the
  # project's own dependencies go in `[verify] setup`, in enforcer.toml.
  before_script:{programs}
  script:
    - home=$(mktemp -d)
    - {0}
    - {1}
    - {2}
    - bash "$home/enforcer/requirements/install.sh" "$home"{browser}
    - >-
      "$home/venv/bin/python" -I -m enforcer check --replay
      --output gitlab=enforcer-code-quality.json --output junit=enforcer-junit.xml
  artifacts:
    when: always
    reports:
      codequality: enforcer-code-quality.json
      junit: enforcer-junit.xml
"""
# Only the job of an earlier release lacks this.
_SERVICES = ", services"
_BROWSER = ' browser\n    - |-\n      "$home/venv/bin/playwright" install --with-deps chromium'
_IN_BRANCH_PIPELINES = (
    "No merge request pipeline was found here, so the job runs with the others in each branch's pipeline, and "
    "compares with the default branch. If an included file starts one, give the job rules: see docs/ci.md."
)


class _WrittenJob(NamedTuple):
    text: str
    stage: str
    has_rules: bool


def is_on_gitlab(repository: Repository) -> bool:
    """By the remote's host. A GitLab of another name shows only in its pipeline's file."""
    remotes = (repository.ask("remote") or "").split()
    name = "origin" if "origin" in remotes else next(iter(remotes), "origin")
    url = repository.ask("remote", "get-url", "--", name) or ""
    found = re.match(r"(?:\w+://)?(?:[^/@]*@)?([^/:]*)", url.lower())
    host = found[1] if found else ""
    return "gitlab" in host or ("github" not in host and (repository.root / GITLAB_CI).is_file())


def plan_gitlab_job(
    plan: SetupPlan, source: Source | None, is_chosen: bool, toolchains: Sequence[Toolchain]
) -> None:
    """With no source, the job runs the vendored copy. One that is there keeps its own, unless `is_chosen`."""
    old, snapshot = plan.read(GITLAB_CI), working_snapshot(plan.repository)
    try:
        settings = parse_ci(old.text)
    except DocumentError as error:
        raise unreadable(GITLAB_CI, str(error)) from error
    if source:
        source.require_fetchable()
    fetch, text, file = fetch_lines(source), old.text, CiFile(snapshot)
    has_browser = "[verify.server]" in plan.planned(CONFIG_PATH)
    if any(gitlab_guards(snapshot)):
        if is_chosen or UNKNOWN_OWNER in text:
            text = _fetching(text, fetch)
            written = _job_as_written(text, old.newline, toolchains)
            if written and _SERVICES not in written.text:
                job = job_text(fetch, toolchains, written.stage, written.has_rules, has_browser)
                text = text.replace(written.text, job.replace("\n", old.newline))
    elif JOB in settings:
        raise EnforcerError(f"{GITLAB_CI} has a job `{JOB}` of its own.", "Rename it, or pass --no-workflow.")
    else:
        has_rules = _may_have_rules(file)
        job = job_text(fetch, toolchains, _stage(file), has_rules, has_browser)
        plan.notes += [] if has_rules else [_IN_BRANCH_PIPELINES]
        text = _with_job(text, job, old.newline)
        plan.notes += [
            f"The job's image has no {language}. Install it in the job's `before_script`."
            for language in _languages_without_image(toolchains)
        ]
    plan.write(GITLAB_CI, text)
    if source and text != old.text:
        plan.notes.append(
            f"The job runs {source.public_url}@{source.revision}. Check that you trust that repository. If it is "
            "private, give the job access, or run `enforcer init --vendor`: see docs/ci.md."
        )
    plan.notes.append('CI only advises until "Pipelines must succeed" is on: see docs/ci.md.')


def fetch_lines(source: Source | None) -> Sequence[str]:
    """The three lines of the script that put Enforcer into $home/enforcer."""
    if source is None:
        return vendored.GITLAB_SCRIPT
    return (
        'git init -q "$home/enforcer"',
        _scalar(
            f'git -C "$home/enforcer" fetch -q --depth=1 {shell_word(source.public_url)} {shell_word(source.revision)}'
        ),
        'git -C "$home/enforcer" checkout -q FETCH_HEAD',
    )


def _fetch_lines_in(text: str) -> Sequence[str] | None:
    found = re.search(r'git -C "\$home/enforcer" fetch -q --depth=1 (\S+) ([\w./+-]+)', text)
    lines = fetch_lines(Source(found[1].strip("'"), found[2]) if found else None)
    return lines if all(line in text for line in lines) else None


def _fetching(text: str, lines: Sequence[str]) -> str:
    if (old := _fetch_lines_in(text)) is None:
        raise EnforcerError(
            f"Enforcer's job is not in {GITLAB_CI} as `init` wrote it, so its source cannot be set.",
            "Nothing was changed. Edit the job, or delete it to have it written afresh.",
        )
    for before, after in zip(old, lines, strict=True):
        text = text.replace(before, after)
    return text


def plan_gitlab_job_removal(plan: SetupPlan, toolchains: Sequence[Toolchain]) -> None:
    old = plan.read(GITLAB_CI)
    if written := _job_as_written(old.text, old.newline, toolchains):
        before, _, after = old.text.partition(written.text)
        if before.endswith(2 * old.newline):
            before = before.removesuffix(old.newline)
        plan.write_or_remove(GITLAB_CI, before + after, is_empty=not (before + after).strip())
    elif _fetch_lines_in(old.text):
        plan.keep(GITLAB_CI)


def _job_as_written(text: str, newline: str, toolchains: Sequence[Toolchain]) -> _WrittenJob | None:
    """The job, if this release or an earlier one could have written all of it."""
    if (fetch := _fetch_lines_in(text)) is None:
        return None
    stages, either = re.findall(r"(?m)^  stage: (\S+)", text), (True, False)
    variants = product(((), as_before_0_3(toolchains), toolchains), stages, either, either)
    for steps, stage, has_rules, has_browser in variants:
        job = re.escape(job_text(fetch, steps, stage, has_rules, has_browser).replace("\n", newline))
        # Earlier releases took no services, and the Python that ran `init`.
        job = job.replace(re.escape(_SERVICES), f"(?:{_SERVICES})?")
        job = re.sub(r"python:3\\\.\d+", lambda _: r"python:3\.\d+", job)
        if found := re.search(job + r"(?![\r\n]*[ \t])", text):
            return _WrittenJob(found[0], stage, has_rules)
    return None


def _stage(file: CiFile) -> str:
    # GitLab starts no pipeline that has jobs in .pre and .post alone.
    stages = [str(name) for name in file.flat(file.settings.get("stages")) if name not in (".pre", ".post")]
    return "test" if "test" in stages or not stages else stages[0]


def _may_have_rules(file: CiFile) -> bool:
    """Rules of its own must not start a merge request pipeline that lacks the project's other jobs."""
    return has_merge_request_pipelines(file) or not (
        file.jobs() or file.settings.keys() & {"include", "workflow"}
    )


def _with_job(text: str, job: str, newline: str) -> str:
    gap = "" if not text.strip() else newline if text.endswith(("\n", "\r")) else 2 * newline
    changed = text + gap + job.replace("\n", newline)
    with suppress(DocumentError):
        settings = parse_ci(changed)
        if settings.pop(JOB, None) and _trimmed(settings) == _trimmed(parse_ci(text)):
            return changed
    raise EnforcerError(
        f"Cannot add a job at the end of {GITLAB_CI} as it is laid out.",
        "Write its top level as plain, unindented keys with no closing `...`, and run this again.",
    )


def _trimmed(settings: object) -> str:
    """A script that ended the file gains a line break, which changes nothing."""
    return repr(settings).replace("\\n", "")


def job_text(
    fetch: Sequence[str], toolchains: Sequence[Toolchain], stage: str, has_rules: bool, has_browser: bool
) -> str:
    image, python = _image_and_python(toolchains)
    programs = [*python, *installers(toolchains), *browser_installers(toolchains)]
    return _TEMPLATE.format(
        *fetch,
        job=JOB,
        stage=_scalar(stage),
        image=image,
        rules=_RULES if has_rules else _NO_RULES,
        programs="".join(f"\n    - {_scalar(command)}" for command in programs) or " []",
        browser=_BROWSER if has_browser else "",
    )


def _image_and_python(toolchains: Sequence[Toolchain]) -> tuple[str, list[str]]:
    """The image, and the commands that give it Enforcer's Python and the project's."""
    python = next((one for one in toolchains if one.language == "python"), None)
    minor = int((python.version if python else USUAL_PYTHON).partition(".")[2])
    image = f"python:3.{max(minor, _OLDEST_PYTHON)}"
    commands: list[str] = []
    if other := next((one for one in toolchains if one.language in _IMAGES), None):
        image = _IMAGES[other.language].format(other.version.removesuffix("/*") or 1)
        commands += _PYTHON_FROM_DEBIAN
        if other.language != "java" and any(one.language == "java" for one in toolchains):
            commands += ["apt-get install -qq default-jdk-headless maven"]
    if python and (other or minor < _OLDEST_PYTHON):
        own = f"UV_PYTHON_BIN_DIR=/usr/local/bin uv python install --force --default {python.version}"
        commands += [f"pip install uv && {own}"]
    return image, commands


def _languages_without_image(toolchains: Sequence[Toolchain]) -> list[str]:
    languages = list(dict.fromkeys(one.language for one in toolchains if one.language in _IMAGES))
    return [language for language in languages[1:] if language != "java"]


def _scalar(text: str) -> str:
    return yaml.safe_dump([text], width=10_000, allow_unicode=True).removeprefix("- ").rstrip("\n")
