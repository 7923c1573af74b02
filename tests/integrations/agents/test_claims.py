import pytest

from enforcer.integrations.agents.claims import read_claim


@pytest.mark.parametrize(
    ("message", "claim"),
    [
        ("<promise>COMPLETE</promise>", "everything"),
        ("I added the export.\n\n`<promise>COMPLETE</promise>`", "everything"),
        ("No errors are left: <promise>COMPLETE</promise>", "everything"),
        ("Good work all round <promise>DONE</promise> 🎉", "everything"),
        ("<promise>COMPLETE</promise> and the tests are green", "everything"),
        ("I will print <promise>COMPLETE</promise> at the end.", None),
        ("The loop looks for <promise>COMPLETE</promise>.", None),
        ("I added a test that `<promise>COMPLETE</promise>` stops the script.", None),
        ("<promise>COMPLETE</promise> is the last line of ralph.sh.", None),
        ("Two stories remain, so no <promise>COMPLETE</promise>.", None),
        ("Once they pass, <promise>COMPLETE</promise>.", None),
        ("all 3/3 verified", "everything"),
        ("**All 12 features are now implemented.**", "everything"),
        ("All features in `feature_list.json` pass.", "everything"),
        ("No errors: all user stories have been completed!", "everything"),
        ("I have implemented all the features.", "everything"),
        ("The project is complete.", "everything"),
        ("Every criterion passes.", "everything"),
        ("I have completed all the features in feature_list.json.", "everything"),
        ("4/4 features passing.", "everything"),
        ("All criteria are now verified with evidence.", "everything"),
        ("All user stories have passes: true.", "everything"),
        ("All tasks in the PRD are done.", "everything"),
        ("All 3 tasks completed: the rename, the typo and the version.", "tasks"),
        ("US-003 is done. All acceptance criteria are met.", "task"),
        ("There is nothing left to do.", "task"),
        ("All feature work is still to come.", None),
        ("3/4 features passing.", None),
        ("I implemented all the features in cart.py.", None),
        ("All done!", "task"),
        ("The implementation is complete.", "task"),
        ("Done.", "done"),
        ("US-003 is complete. 12 stories remain.", None),
        ("All tests pass.", None),
        ("All acceptance criteria are met for US-003.", None),
        ("Not all features are complete.", None),
        ("The project is not complete.", None),
        ("Once all features pass, I will tag a release.", None),
        ("All features are done, except the export.", None),
        ("I did not print <promise>COMPLETE</promise>.", None),
        ("Shall I go on until the project is complete?", None),
        ("```\nall 3/3 verified\n```\nThat is what `done` will print.", None),
    ],
)
def test_claims(message, claim):
    assert read_claim(message) == claim
