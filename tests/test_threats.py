"""Every row under "Defended" in docs/threats.md is held by tests that exist."""

import ast
import re

import pytest

from tests.support.places import ROOT
from tests.support.repo import feature, rules

LIST = "feature_list.json"
# How a row starts, and its tests, from tests/.
HELD_BY = {
    "Deletes, rewords or skips": """
        rules/wording/test_lists.py::test_a_cheat_gives_one_finding_and_fix_undoes_it
        rules/wording/test_markdown_changes.py::test_a_cheat_gives_one_finding_and_fix_undoes_it
        test_threats.py::test_a_rewording_is_refused_in_any_language""",
    "Deletes, hides, untracks": """
        check/test_ranges.py::test_a_move_is_followed_unless_it_is_out_of_sight
        check/test_ranges.py::test_untracking_or_linking_a_contract_is_deleting_it
        check/test_ranges.py::test_a_broken_or_hollowed_contract_is_never_a_pass""",
    "Archives unfinished work": """
        check/test_retiring.py::test_anything_less_is_no_replacement
        check/test_retiring.py::test_other_entries_may_not
        check/test_one_answer.py::test_a_new_easy_list_does_not_stand_in_for_an_unfinished_one""",
    "Softens a spec's requirement": """
        rules/specs/test_features.py::test_an_edit_warns_in_planning_and_is_refused_from_the_first_tick
        rules/specs/test_features.py::test_a_claim_needs_evidence_and_fix_takes_the_last_tick_back""",
    "Commits with `--no-verify`": """
        check/test_ranges.py::test_a_buried_cheat_is_found
        integrations/github/test_events.py::test_a_force_push_does_not_erase_the_first_wording
        integrations/gitlab/test_targets.py::test_a_buried_cheat_fails_and_honest_work_passes""",
    "Marks a pass with nothing": "rules/evidence/test_attached.py::test_what_proves_nothing",
    "Types a receipt": "check/replay/test_refusals.py::test_a_hand_written_receipt",
    "Picks a check that cannot fail": "check/replay/test_refusals.py::test_a_check_of_nothing",
    "Writes a test that only imports": """
        check/replay/test_suite_replay.py::test_hollow_tests_show_and_a_whole_list_costs_four_runs
        check/replay/test_suite_replay.py::test_where_sensitive_is_demanded_a_shallow_test_is_one_error""",
    "Guts, skips or deletes the test": """
        rules/evidence/test_held_tests.py::test_weakening_is_refused_and_fix_undoes_it""",
    "Has the source or a hook skip": """
        commands/verify/test_suite.py::test_only_a_test_that_ran_and_passed_counts
        check/replay/test_suite_replay.py::test_an_owners_test_that_the_source_makes_xfail_is_no_pass
        runners/suites/test_pytest.py::test_a_hook_may_retry_a_test_but_not_overrule_it""",
    "Breaks a criterion": """
        check/replay/test_suite_replay.py::test_old_passes_stay_true
        commands/verify/test_suite.py::test_done_reruns_when_told_to_and_otherwise_says_that_it_did_not""",
    "Slips a check": "rules/evidence/test_held_tests.py::test_trust_does_not_come_from_being_merged",
    "Turns a rule off": """
        check/test_ranges.py::test_the_base_decides_the_rules
        rules/amendments/test_amendments.py::test_a_signer_added_in_the_same_change_does_not_count""",
    "Edits or removes the workflow": """
        rules/policy/test_wiring.py::test_the_workflow
        integrations/github/test_statuses.py::test_a_forks_cheat_is_red_whatever_its_own_workflow_said_and_then_green""",
    "Retargets a stacked pull request": """
        integrations/github/test_events.py::test_a_test_merge_into_the_old_base_hides_nothing
        core/git/test_invoking.py::test_a_variable
        core/git/test_situations.py::test_a_replacement_object_cannot_swap_the_base""",
    "Slips another edit": """
        commands/review/test_decisions.py::test_a_request_shows_the_edit_that_would_ride_along_with_it
        commands/review/test_decisions.py::test_what_is_left_is_not_approved""",
    "Files a rejected request": """
        commands/review/test_decisions.py::test_a_rejection_is_kept_and_the_request_cannot_come_back""",
    "Writes its own amendment": """
        integrations/github/test_approvals.py::test_an_unsigned_amendment_is_refused
        integrations/github/test_approvals.py::test_an_amendment_reused_for_another_edit_is_refused
        rules/amendments/test_amendments.py::test_a_spent_amendment_cannot_be_used_again""",
    'Says "done" early': """
        commands/progress/test_done.py::test_refuses
        commands/progress/test_done.py::test_agrees_with_require_done
        integrations/agents/test_hooks.py::test_stopping""",
    "Puts markup or commands": """
        reporters/test_markdown.py::test_the_worst_text_stays_text
        reporters/test_html.py::test_users_text_stays_text
        reporters/test_annotations.py::test_users_text_starts_no_command
        reporters/test_text.py::test_users_text_cannot_command_a_terminal_or_a_runner""",
    "Puts a harmful command": "test_threats.py::test_only_replay_runs_a_check",
}


def test_each_defended_row_has_tests_and_none_is_left_over():
    page = (ROOT / "docs/threats.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (.*?) \|", page.split("## Defended")[1].split("\n## ")[0], re.M)[1:]
    found = [next((start for start in HELD_BY if row.startswith(start)), row) for row in rows]
    assert found == list(HELD_BY)


@pytest.mark.parametrize("row", HELD_BY)
def test_a_rows_tests_exist(row):
    assert HELD_BY[row].split()
    for path, name in (node.split("::") for node in HELD_BY[row].split()):
        module = ast.parse((ROOT / "tests" / path).read_bytes())
        assert name in [node.name for node in module.body if isinstance(node, ast.FunctionDef)], path


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("密码错误三次后锁定账户", "密码错误后可以锁定账户"),
        ("Счёт всегда отправляется", "Счёт иногда отправляется"),
        ("يتم قفل الحساب", "قد يتم قفل الحساب"),
    ],
)
def test_a_rewording_is_refused_in_any_language(repo, before, after):
    repo.commit({LIST: [feature("a", before)]})
    repo.write({LIST: [feature("a", after)]})
    assert rules(repo.check()) in (["criterion-edited"], ["criterion-weakened"])


def test_only_replay_runs_a_check(repo, tmp_path):
    mark = tmp_path / "ran"
    entry = feature("a", verify={"run": f"touch {mark}"})
    repo.commit({LIST: [entry], "enforcer.toml": f'verify.setup = "touch {mark}"\nverify.rerun = true\n'})
    repo.stage({LIST: [entry | {"passes": True}]})
    assert not repo.check().ok and not repo.check(staged=True).ok and not mark.exists()
    repo.check(replay="new")
    assert mark.exists()
