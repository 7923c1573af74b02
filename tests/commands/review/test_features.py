"""A spec tool's requirements have no box, and are read without their emphasis."""

import pytest

from tests.support.places import ROOT
from tests.support.repo import Repo, files_in, picture

SPEC, TASKS = "specs/001-lockout/spec.md", "specs/001-lockout/tasks.md"


@pytest.fixture
def started(owner):
    owner.start(
        files_in(ROOT / "examples/spec-kit/project") | {"enforcer.toml": "contracts.spec_tools = true\n"}
    )
    return owner


def test_proposals_are_written_into_a_spec(started, repo):
    before = repo.read(SPEC)
    scenario = "**Given** 1 miss, **When** the password is entered, **Then** the count returns to 0"
    started.ask("US1/AC2", proposed=scenario)
    started.ask("FR-002", replace="900", proposed="600")
    started.ask("US1/AC1", drop=True)
    repo.commit()
    started.decide(accept=["US1/AC1", "US1/AC2", "FR-002"])
    started.commit()
    changed = set(repo.read(SPEC).splitlines()) - set(before.splitlines())
    assert changed == {f"2. {scenario}", "- **FR-002**: System MUST unlock an account after 600 seconds"}
    assert "a locked account" not in repo.read(SPEC)


def test_a_rejected_pass_loses_its_claim_and_the_others_keep_theirs(started, repo):
    for seed, name in enumerate(["US1/AC1", "US1/AC2", "FR-001", "FR-002"]):
        (repo.root.parent / "shot.png").write_bytes(picture(seed))
        assert repo.enforcer("attach", name, repo.root.parent / "shot.png").returncode == 0
    repo.commit({TASKS: repo.read(TASKS).replace("[ ]", "[x]")})
    started.decide(accept=["FR-001"], reject=["FR-002"])
    (entry,) = started.commit().contracts
    assert [criterion.label for criterion in entry.remaining] == ["FR-002"]
    assert "- [ ] T003" in repo.read(TASKS)


def test_a_requirement_proven_in_another_worktree_is_not_given_out(started, repo):
    other = Repo(repo.root.parent / "other")
    repo.git("worktree", "add", "-q", "-b", "other", other.root)
    (repo.root.parent / "shot.png").write_bytes(picture())
    other.enforcer("attach", "US1/AC1", repo.root.parent / "shot.png")
    assert "Next: US1/AC2" in repo.enforcer("next").stdout
