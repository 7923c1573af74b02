from tests.support.specs import KIRO, KIRO_TASKS, REQUIREMENTS, started, ticked


def test_the_comment_shows_a_softened_requirement_and_the_gates_on_the_plan(empty_hub, action):
    empty_hub.push(started("kiro"))
    empty_hub.open_pull(
        {
            f"{KIRO}requirements.md": REQUIREMENTS.replace("60 seconds", "600 seconds"),
            f"{KIRO}tasks.md": ticked(KIRO_TASKS, "1.").replace("2.1_", "2.7_"),
        }
    )
    assert action().errors == ["criterion-weakened"]
    (comment,) = empty_hub.github.comments
    assert "gate-decomposition" in comment["body"] and "gate-planning" in comment["body"]
    (suggestion,) = empty_hub.github.review_comments
    assert "within 60 seconds" in suggestion["body"]
