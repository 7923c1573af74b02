"""The job that `enforcer init` adds to .gitlab-ci.yml."""

from collections.abc import Sequence

import yaml

from enforcer.core.text import shell_word
from enforcer.integrations.toolchains import Toolchain, installers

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


def job_text(url: str, revision: str, toolchains: Sequence[Toolchain], stage: str, has_rules: bool) -> str:
    image = image_for(toolchains)
    programs = [*(() if image.startswith("python:") else _PYTHON_FROM_DEBIAN), *installers(toolchains)]
    return _TEMPLATE.format(
        job=JOB,
        stage=_scalar(stage),
        image=image,
        rules=_RULES if has_rules else _NO_RULES,
        programs="".join(f"\n    - {_scalar(command)}" for command in programs) or " []",
        fetch=fetch_line(url, revision),
    )


def fetch_line(url: str, revision: str) -> str:
    return _scalar(f'git -C "$home/enforcer" fetch -q --depth=1 {shell_word(url)} {shell_word(revision)}')


def image_for(toolchains: Sequence[Toolchain]) -> str:
    """The official images are Debian's, so Python can be added to any of them."""
    for toolchain in toolchains:
        if name := _IMAGES.get(toolchain.language):
            return f"{name}:{toolchain.version.removesuffix('/*') or 1}"
    minor = int(toolchains[0].version.partition(".")[2]) if toolchains else _USUAL_PYTHON
    return f"python:3.{max(minor, _OLDEST_PYTHON)}"


def languages_without_image(toolchains: Sequence[Toolchain]) -> list[str]:
    return list(dict.fromkeys(one.language for one in toolchains if one.language in _IMAGES))[1:]


def _scalar(text: str) -> str:
    return yaml.safe_dump([text], width=10_000, allow_unicode=True).removeprefix("- ").rstrip("\n")
