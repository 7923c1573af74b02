"""Each case edits the job that `init` adds: (text to find, its replacement, whether that is refused)."""

import pytest

from enforcer.core.git import Repository
from enforcer.core.git.snapshot import empty_snapshot
from enforcer.integrations.init.gitlab_job import fetch_lines, job_text
from enforcer.integrations.init.source import Source
from enforcer.rules.policy.changes import loosenings
from tests.support.repo import rules

FILE = ".gitlab-ci.yml"
URL = "https://example.com/team/enforcer"
JOB, RULELESS = (
    job_text(fetch_lines(Source(URL, "v1")), [], "test", has_rules, False) for has_rules in (True, False)
)
START, STRICT = "enforcer:\n", "  allow_failure: false\n"
RULE = '    - if: $CI_PIPELINE_SOURCE == "merge_request_event"\n'
BUILD = "build:\n  script: [make]\n"
SWITCH = f"""\
workflow:
  rules:
{RULE}    - if: $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS
      when: never
    - if: $CI_COMMIT_BRANCH
"""
BOMB = "".join(f".l{n}: &l{n} [{', '.join([f'*l{n - 1}' if n else 'x'] * 9)}]\n" for n in range(12))
CASES = [
    (START, ".enforcer:\n", True),
    (STRICT, "  allow_failure: true\n", True),
    (STRICT, "  allow_failure: {exit_codes: 1}\n", True),
    (STRICT, "  when: manual\n", True),
    (STRICT, "  except: [merge_requests]\n", True),
    (STRICT, "  variables: {CI_MERGE_REQUEST_TARGET_BRANCH_NAME: work}\n", True),
    (STRICT, "  parallel: {matrix: [{CI_COMMIT_SHA: abc}]}\n", True),
    (START, f".lax: {{when: manual}}\n{START}  extends: .lax\n", True),
    (START, f".lax: &lax {{when: manual}}\n{START}  <<: *lax\n", True),
    (START, f"variables: {{CI_DEFAULT_BRANCH: work}}\n{START}", True),
    (START, f"workflow: {{rules: [{{if: $CI_COMMIT_TAG}}]}}\n{START}", True),
    (START, f"workflow: {{rules: [{{if: $SKIP, when: never}}, {{when: always}}]}}\n{START}", True),
    (START, BOMB + START, True),
    ("junit: enforcer-junit.xml\n", "junit: enforcer-junit.xml\nenforcer: {script: ['true']}\n", True),
    (RULE, "", True),
    (RULE, f"{RULE}      changes: [src/*]\n", True),
    (RULE, f"{RULE}      allow_failure: true\n", True),
    (RULE, f"{RULE}      when: never\n", True),
    (RULE, f"    - {{if: $CI_MERGE_REQUEST_TITLE =~ /quick/, when: never}}\n{RULE}", True),
    ('event"\n', 'event" && $RUN\n', True),
    ("    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH\n", "", True),
    ("before_script: []", "before_script: [exit 0]", True),
    ("before_script: []", "before_script: !reference [.a, b]\n.a: {b: [exit 0]}\nrest:", True),
    ("  script:\n", "  script: [make]\n  after_script:\n", True),
    (" --replay", "", True),
    (" --replay", " --replay --base HEAD", True),
    ("junit=enforcer-junit.xml", "junit=enforcer-junit.xml || true", True),
    ("team/enforcer", "other/enforcer", True),
    ("  needs: []", "  needs: [", True),
    (" v1\n", " v2\n", False),
    (START, "contract:\n", False),
    (START, BUILD + START, False),
    (START, SWITCH + START, False),
    (START, f"spec:\n  inputs: {{a: {{default: b}}}}\n---\n{START}", False),
    (
        START,
        f"default: {{before_script: [cd app]}}\nvariables: {{GIT_DEPTH: 0, CI_IMAGE: a}}\n{START}",
        False,
    ),
    ("python:3.13", "python:3.14", False),
    ("before_script: []", "before_script: [apt-get install chromium]", False),
    (RULE, f"    - if: $CI_COMMIT_TAG\n      when: never\n{RULE}", False),
    (RULE, "    - if: $CI_MERGE_REQUEST_IID || $CI_COMMIT_TAG\n", False),
    (" --replay", " --replay --require-done --output html=report.html", False),
]


@pytest.fixture
def is_refused(repo):
    empty = empty_snapshot(Repository.discover(repo.root))

    def compare(*versions):
        sides = [
            empty.with_edits({path: text.encode() for path, text in files.items()}) for files in versions
        ]
        return any(loosenings(*sides, {FILE}))

    return compare


def test_edits_to_the_job(is_refused):
    assert all(old in JOB for old, _, _ in CASES)
    verdicts = [(old, new, is_refused({FILE: JOB}, {FILE: JOB.replace(old, new)})) for old, new, _ in CASES]
    assert verdicts == CASES
    assert not is_refused({FILE: JOB}, {FILE: "\ufeff" + JOB.replace("\n", "\r\n")})


def test_a_job_without_rules_must_not_be_left_out_of_a_merge_requests_pipeline(is_refused):
    before = {FILE: BUILD + RULELESS}
    assert is_refused(before, {FILE: f"{BUILD}  rules:\n{RULE}{RULELESS}"})
    assert is_refused(before, {FILE: f"{BUILD}  rules: [{{when: always}}]\n{RULELESS}"})
    assert not is_refused(before, {FILE: SWITCH + BUILD + RULELESS})
    assert not is_refused(before, {FILE: BUILD + JOB})


def test_an_included_file_can_hold_the_job_or_weaken_it(is_refused):
    include, other = "include: [{local: /.gitlab/ci/*.yml}]\n", ".gitlab/ci/more.yml"
    assert not is_refused({FILE: JOB}, {FILE: include, other: JOB})
    assert is_refused({FILE: JOB}, {FILE: "", other: JOB})
    assert is_refused({FILE: JOB}, {FILE: include + JOB, other: "enforcer: {when: manual}"})


def test_it_is_policy_loosened(repo):
    repo.commit({FILE: JOB})
    repo.stage({FILE: JOB.replace(STRICT, "  allow_failure: true\n")})
    report = repo.check(staged=True)
    assert rules(report) == ["policy-loosened"] and "allow_failure: true" in report.findings[0].message
