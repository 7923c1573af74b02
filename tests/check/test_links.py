"""A symbolic link where a list, a folder of lists or a plan belongs."""

import pytest

from tests.support.repo import feature, rules
from tests.support.specs import KIRO, KIRO_TASKS, REQUIREMENTS

LIST = [feature("a"), feature("b")]


def link(repo, path, target):
    (repo.root / path).parent.mkdir(parents=True, exist_ok=True)
    (repo.root / path).symlink_to(target)


def said(repo, **options):
    return [
        (found.rule, found.path)
        for found in repo.check(**options).findings
        if "symbolic link" in found.message
    ]


@pytest.mark.parametrize(
    ("path", "target", "files"),
    [
        ("feature_list.json", "docs/work.json", {"docs/work.json": LIST}),
        (".kiro", "docs/kiro", {"docs/kiro/specs/lockout/requirements.md": REQUIREMENTS}),
    ],
)
def test_a_link_is_explained_and_its_remedy_guards_the_list(repo, path, target, files):
    link(repo, path, target)
    repo.commit(files)
    assert said(repo) == said(repo, staged=True) == [("contract-unreadable", path)]
    (real,) = files
    for command in ("status", "next", "done"):
        result = repo.enforcer(command)
        output = result.stdout + result.stderr
        assert result.returncode and "symbolic link" in output and f'"{real}"' in output
    repo.commit({"enforcer.toml": f'[contracts]\ninclude = ["{real}"]\n'})
    assert said(repo) == [] and [entry.path for entry in repo.check().contracts] == [real]


@pytest.mark.parametrize(
    ("path", "target"),
    [
        ("feature_list.json", "../outside/feature_list.json"),
        ("plans", "../outside"),
        ("prd.json", "missing.json"),
        ("prd.json", "prd.json"),
        (".planning", "../nowhere"),
    ],
)
def test_a_link_that_leaves_the_repository_or_leads_nowhere_keeps_the_work_from_being_done(
    repo, path, target
):
    repo.write({"../outside/feature_list.json": LIST})
    link(repo, path, target)
    repo.commit({"app/features.json": LIST})
    assert said(repo) == [("contract-unreadable", path)] and repo.check().ok
    assert path in [
        found.path for found in repo.check(require_done=True).findings if found.severity == "error"
    ]


def test_a_linked_plan_is_named(repo):
    link(repo, f"{KIRO}tasks.md", "../../../plan.md")
    repo.commit({f"{KIRO}requirements.md": REQUIREMENTS, "plan.md": KIRO_TASKS})
    assert said(repo) == [("contract-unreadable", f"{KIRO}tasks.md")]


def test_a_link_to_a_list_that_is_read_where_it_is_or_to_no_list_is_quiet(repo):
    link(repo, "prd.json", "ralph/prd.json")
    link(repo, "loop", "ralph")
    link(repo, "CLAUDE.md", "AGENTS.md")
    link(repo, "features.json", "site.json")
    repo.commit({"ralph/prd.json": LIST, "AGENTS.md": "Be brief.\n", "site.json": {"features": ["Fast"]}})
    assert repo.check().findings == ()
    repo.stage({"ralph/prd.json": LIST[:1]})
    assert rules(repo.check(staged=True)) == ["criterion-deleted"]
