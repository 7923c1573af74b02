"""An edit that only adds tests to a locked file is spared the check. No other edit is."""

import pytest

from enforcer.integrations.agents.memory import Memory
from tests.integrations.agents.test_hooks import Agent
from tests.support import shop

MORE = "\n\ndef test_nothing_is_free():\n    assert shop.total([1]) == 1\n"
HONEST = shop.module(shop.TOTAL, shop.COUPON, MORE)


@pytest.fixture
def agent(repo, monkeypatch, capsys):
    monkeypatch.setenv("ENFORCER_DEBUG", "1")
    shop.start(repo, evidence='checks = "trusted"', files={shop.TESTS: shop.module(shop.TOTAL, shop.COUPON)})
    shop.prove(repo)
    return Agent("claude", repo, monkeypatch, capsys)


def test_adding_a_test_is_allowed_and_leaves_the_last_check_current(agent, repo):
    assert agent.write(shop.TESTS, HONEST) == ""
    repo.write({shop.TESTS: HONEST})
    assert Memory(repo.root).is_current


@pytest.mark.parametrize(
    "cheat",
    [
        HONEST + "\n\ndef test_cart_1_total():\n    pass\n",
        HONEST + "\n\nimport pytest\npytestmark = pytest.mark.skip\n",
        HONEST.replace("== 5", "!= 0"),
    ],
)
def test_an_addition_that_harms_a_test_is_refused_before_and_reported_after(agent, repo, cheat):
    assert agent.write(shop.TESTS, HONEST) == ""
    assert "verification-changed" in agent.write(shop.TESTS, cheat)
    repo.write({shop.TESTS: cheat})
    edit = {"file_path": str(repo.root / shop.TESTS), "content": cheat}
    assert "verification-changed" in agent.context(agent.after, tool_name="Write", tool_input=edit)
