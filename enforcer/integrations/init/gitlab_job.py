"""Enforcer's job, added to whatever .gitlab-ci.yml holds."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import product

import yaml

from enforcer import __version__
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.git import Repository
from enforcer.core.git.snapshot import working_snapshot
from enforcer.core.paths import GITLAB_CI, UNKNOWN_OWNER
from enforcer.core.text import shell_word
from enforcer.integrations.init.plan import SetupPlan, unreadable
from enforcer.integrations.init.source import Source
from enforcer.integrations.toolchains import Toolchain, installers
from enforcer.rules.policy.gitlab import CiFile, gitlab_guards, has_merge_request_pipelines, parse_ci

JOB = "enforcer"
_OLDEST_PYTHON, _USUAL_PYTHON = 11, 13
_IMAGES = {"node": "node", "go": "golang", "rust": "rust"}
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
    default: [tags]
  allow_failure: false
{rules}\
  # Install here the programs that your checks need. They run in a clean copy of the repository, so the
  # project's own dependencies go in `[verify] setup`, in enforcer.toml.
  before_script:{programs}
  script:
    - home=$(mktemp -d)
    - git init -q "$home/enforcer"
    - {fetch}
    - git -C "$home/enforcer" checkout -q FETCH_HEAD
    - bash "$home/enforcer/requirements/install.sh" "$home"
    - >-
      "$home/venv/bin/python" -I -m enforcer check --replay
      --output gitlab=enforcer-code-quality.json --output junit=enforcer-junit.xml
  artifacts:
    when: always
    reports:
      codequality: enforcer-code-quality.json
      junit: enforcer-junit.xml
"""

_PLACEHOLDER = Source(f"https://github.com/{UNKNOWN_OWNER}/enforcer", f"v{__version__}")
_PLACEHOLDER_LINE = rf"git -C [^\r\n]{{0,500}}/{UNKNOWN_OWNER}/enforcer [^\r\n]*"
_IN_BRANCH_PIPELINES = (
    "No merge request pipeline was found here, so the job runs with the others in each branch's pipeline, and "
    "compares with the default branch. If an included file starts one, give the job rules: see docs/ci.md."
)


def is_on_gitlab(repository: Repository) -> bool:
    """By the remote's host. A GitLab of another name shows only in its pipeline's file."""
    remotes = (repository.ask("remote") or "").split()
    name = "origin" if "origin" in remotes else next(iter(remotes), "origin")
    url = repository.ask("remote", "get-url", "--", name) or ""
    found = re.match(r"(?:\w+://)?(?:[^/@]*@)?([^/:]*)", url.lower())
    host = found[1] if found else ""
    return "gitlab" in host or ("github" not in host and (repository.root / GITLAB_CI).is_file())


def plan_gitlab_job(plan: SetupPlan, source: Source | None, toolchains: Sequence[Toolchain]) -> None:
    old, snapshot = plan.read(GITLAB_CI), working_snapshot(plan.repository)
    try:
        settings = parse_ci(old.text)
    except DocumentError as error:
        raise unreadable(GITLAB_CI, str(error)) from error
    if source:
        source.require_fetchable()
    url, revision = (source or _PLACEHOLDER).public_url, (source or _PLACEHOLDER).revision
    file = CiFile(snapshot)
    if JOB in settings or any(gitlab_guards(snapshot)):
        text = re.sub(_PLACEHOLDER_LINE, lambda _: _fetch_line(url, revision), old.text)
        if not any(gitlab_guards(snapshot)):
            plan.notes.append(f"{GITLAB_CI} has a job `{JOB}` of its own. Rename it, and run this again.")
    else:
        has_rules = _may_have_rules(file)
        job = job_text(url, revision, toolchains, _stage(file), has_rules)
        plan.notes += [] if has_rules else [_IN_BRANCH_PIPELINES]
        text = _with_job(old.text, job, old.newline)
        plan.notes += [
            f"The job's image has no {language}. Install it in the job's `before_script`."
            for language in _languages_without_image(toolchains)
        ]
    plan.write(GITLAB_CI, text)
    if UNKNOWN_OWNER in text:
        plan.notes.append(
            "The job will fail until it names where to fetch Enforcer. "
            "Run `enforcer init --source GIT_URL@COMMIT` before you push."
        )
    elif text != old.text:
        plan.notes.append(f"The job runs {url}@{revision}. Check that you trust that repository.")
    plan.notes.append('CI only advises until "Pipelines must succeed" is on: see docs/ci.md.')


def plan_gitlab_job_removal(plan: SetupPlan, toolchains: Sequence[Toolchain]) -> None:
    old = plan.read(GITLAB_CI)
    fetched = re.search(r"fetch -q --depth=1 (\S+) ([\w./+-]+)", old.text.partition(f"{JOB}:")[2])
    if fetched is None:
        return
    stages = re.findall(r"(?m)^  stage: (\S+)", old.text)
    for steps, stage, has_rules in product(((), toolchains), stages, (True, False)):
        job = job_text(fetched[1], fetched[2], steps, stage, has_rules).replace("\n", old.newline)
        before, found, after = old.text.partition(job)
        if found and not after.lstrip("\r\n").startswith((" ", "\t")):
            text = (before.removesuffix(old.newline) if before.endswith(2 * old.newline) else before) + after
            plan.write_or_remove(GITLAB_CI, text, is_empty=not text.strip())
            return
    plan.keep(GITLAB_CI)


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


def job_text(url: str, revision: str, toolchains: Sequence[Toolchain], stage: str, has_rules: bool) -> str:
    image = _image_for(toolchains)
    programs = [*(() if image.startswith("python:") else _PYTHON_FROM_DEBIAN), *installers(toolchains)]
    return _TEMPLATE.format(
        job=JOB,
        stage=_scalar(stage),
        image=image,
        rules=_RULES if has_rules else _NO_RULES,
        programs="".join(f"\n    - {_scalar(command)}" for command in programs) or " []",
        fetch=_fetch_line(url, revision),
    )


def _fetch_line(url: str, revision: str) -> str:
    return _scalar(f'git -C "$home/enforcer" fetch -q --depth=1 {shell_word(url)} {shell_word(revision)}')


def _image_for(toolchains: Sequence[Toolchain]) -> str:
    """The official images are Debian's, so Python can be added to any of them."""
    for toolchain in toolchains:
        if name := _IMAGES.get(toolchain.language):
            return f"{name}:{toolchain.version.removesuffix('/*') or 1}"
    minor = int(toolchains[0].version.partition(".")[2]) if toolchains else _USUAL_PYTHON
    return f"python:3.{max(minor, _OLDEST_PYTHON)}"


def _languages_without_image(toolchains: Sequence[Toolchain]) -> list[str]:
    return list(dict.fromkeys(one.language for one in toolchains if one.language in _IMAGES))[1:]


def _scalar(text: str) -> str:
    return yaml.safe_dump([text], width=10_000, allow_unicode=True).removeprefix("- ").rstrip("\n")
