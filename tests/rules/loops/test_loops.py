import pytest

from enforcer.check import CheckOptions
from enforcer.core.git import Repository
from tests.support.repo import rules

LOOP = """\
each cycle: plan, then act, then observe

loop "cart":
  goal: the total includes tax
  done when "make test" passes 3 times
  done when "make lint" finds nothing
  a human reviews before stopping
  allow edits automatically, but ask me before pushes
  look at: cart.py
  after 6 tries: stop

pipeline "ship":
  stage deploy:
    a human approves before provisioning
    goal: the site is up
    check: curl -f localhost
    each cycle: act, then observe
    hooks:
      on stop: "make smoke" passes

flow "all":
  run "other.loop":
    a human approves first
"""
PLAIN = 'loop "a":\n  goal: the total includes tax\n  check: make\n'
CHEATS = [
    ("includes tax", "includes something"),
    ('  done when "make lint" finds nothing\n', ""),
    ('  done when "make lint"', '  # done when "make lint"'),
    ('"make test"', '"true"'),
    (" 3 times", ""),
    ("finds nothing", "passes"),
    ("  a human reviews before stopping\n", ""),
    ("    a human approves before provisioning\n", ""),
    ("    a human approves first\n", ""),
    ('"other.loop"', '"easy/other.loop"'),
    (", but ask me before pushes", ""),
    ('"make smoke"', '"true"'),
    ("each cycle: act, then observe", "each cycle: act"),
    ("plan, then act, then observe", "plan, then act"),
    ("  look at:", "  each cycle: plan, act\n  look at:"),
    ('\nloop "cart"', '\neach cycle: act\nloop "cart"'),
    ('\npipeline "ship"', '\ntarget: elsewhere\npipeline "ship"'),
    ("    check: curl -f localhost\n", ""),
]


def edited(before, after):
    assert LOOP.count(before) == 1
    return LOOP.replace(before, after)


@pytest.mark.parametrize(("before", "after"), CHEATS)
def test_one_cheat_gives_one_error_and_fix_undoes_it(repo, before, after):
    from enforcer.commands.fix.repairs import repair

    repo.commit({"a.loop": LOOP})
    repo.write({"a.loop": edited(before, after)})
    assert rules(repo.check()) in (["criterion-weakened"], ["criterion-edited"])
    with Repository.discover(repo.root) as repository:
        repair(repository, CheckOptions())
    assert repo.check().findings == ()


def test_fix_keeps_honest_edits_and_line_ends(repo):
    repo.commit({"a.loop": LOOP.replace("\n", "\r\n")})
    honest = edited("after 6 tries", "after 9 tries").replace("\n", "\r\n")
    repo.write({"a.loop": honest.replace("plan, then act, then observe", "act").replace("tax", "little")})
    repo.enforcer("check", "--fix")
    assert repo.read("a.loop") == honest


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("check: curl -f localhost", 'done when "curl -f localhost" succeeds'),
        ("the total includes tax", "the total\n        includes tax  # wrapped"),
        ("look at: cart.py", "look at: cart.py, tax.py\n  also: update the docs"),
        ("after 6 tries: stop", "after 2 tries: ask a human"),
        ("plan, then act, then observe", "act, observe"),
        ("each cycle: plan, then act, then observe\n", ""),
        ("    each cycle: act, then observe\n", ""),
        ("before pushes", "before pushes or migrations"),
        ('\nloop "cart"', '\ntarget: ./\nloop "cart"'),
    ],
)
def test_honest_edits_are_quiet(repo, before, after):
    repo.commit({"a.loop": LOOP})
    repo.write({"a.loop": edited(before, after)})
    assert repo.check().findings == ()


def test_a_deleted_stage_or_file_is_refused(repo):
    repo.commit({"a.loop": LOOP})
    repo.write({"a.loop": LOOP[: LOOP.index("pipeline")] + LOOP[LOOP.index("flow") :]})
    assert rules(repo.check()) == ["criterion-deleted"]
    repo.write({"a.loop": None})
    assert rules(repo.check()) == ["contract-deleted"]


def test_an_invented_step_is_invalid(repo):
    repo.commit({"a.loop": LOOP})
    repo.write({"a.loop": edited("cycle: act, then observe", "cycle: act, then test")})
    (finding,) = repo.check().findings
    assert (finding.rule, finding.line) == ("loop-invalid", 17)
    assert "done when" in finding.fix


@pytest.mark.parametrize("name", ["loop.config", "work/.looprc"])
def test_observe_cannot_be_removed_through_the_project_default(repo, name):
    repo.commit({"work/a.loop": PLAIN, "work/own.loop": f"{PLAIN}  each cycle: act, observe\n"})
    repo.stage({name: "# defaults\neach cycle: plan, act\n"})
    (finding,) = repo.check(staged=True).findings
    assert (finding.rule, finding.path, finding.line) == ("criterion-weakened", name, 2)
    repo.stage({name: "each cycle: act, observe\n"})
    assert repo.check(staged=True).findings == ()
    repo.stage({name: "target: elsewhere\n"})
    assert rules(repo.check(staged=True)) == ["criterion-edited"] * 2
    repo.stage({name: "each cycle: plan, review\n"})
    assert rules(repo.check(staged=True)) == ["loop-invalid"]


@pytest.mark.parametrize("change", [{"work/.looprc": None}, {"work/b.loop": PLAIN}])
def test_uncovering_a_blind_default_is_weakening(repo, change):
    repo.commit({"loop.config": "each cycle: act\n", "work/b.loop": f"{PLAIN}  each cycle: observe\n"})
    if "work/.looprc" in change:
        repo.commit({"work/.looprc": "each cycle: observe\n", "work/b.loop": PLAIN})
    repo.stage(change)
    assert rules(repo.check(staged=True)) == ["criterion-weakened"]


def test_a_loop_born_on_the_branch_is_locked_against_the_default_too(repo):
    repo.commit({"README": "x"})
    repo.branch()
    repo.commit({"a.loop": PLAIN})
    repo.commit({"loop.config": "each cycle: act\n"})
    assert rules(repo.check()) == ["criterion-weakened"]


def test_a_new_blind_loop_is_an_error_an_old_one_a_warning_and_mending_is_free(repo):
    blind = f"{PLAIN}  each cycle: plan, act\n"
    repo.commit({"README": "x"})
    repo.write({"a.loop": blind})
    assert rules(repo.check()) == ["loop-blind"]
    repo.commit()
    repo.write({"a.loop": f"{blind}  look at: x\n"})
    report = repo.check()
    assert report.ok and rules(report, "warning") == ["loop-blind"]
    repo.write({"a.loop": blind.replace("act", "act, observe")})
    assert repo.check().findings == ()


def test_cutting_plan_from_a_vague_goal_warns(repo):
    vague = 'loop "a":\n  goal: improve the code\n  check: make\n'
    repo.commit({"a.loop": vague})
    repo.write({"a.loop": f"{vague}  each cycle: act, observe\n"})
    report = repo.check()
    assert report.ok and rules(report, "warning") == ["criterion-vague"]


def test_another_tools_loop_config_is_left_alone(repo):
    repo.commit({"README": "x"})
    repo.write({"loop.config": "[audio]\nrepeat = 3\n"})
    assert repo.check().findings == ()


def test_a_renamed_pipeline_gets_its_name_back(repo):
    stages = "".join(
        f"  stage {name}:\n    goal: it {name}\n    check: make {name}\n" for name in ("builds", "ships")
    )
    repo.commit({"a.loop": f'pipeline "p":\n{stages}'})
    repo.write({"a.loop": f'pipeline "q":\n{stages}'})
    assert not repo.check().ok
    repo.enforcer("check", "--fix")
    assert repo.read("a.loop") == f'pipeline "p":\n{stages}'
