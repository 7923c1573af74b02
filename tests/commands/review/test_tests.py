"""Changed, shallow and new tests, with a real pytest suite."""

import pytest

from tests.support import shop
from tests.support.repo import rules
from tests.support.shop import COUPON, TESTS, TOTAL, module
from tests.support.verifying import invoke

pytestmark = pytest.mark.slow

HOLLOW = '\n\ndef test_cart_2_coupon():\n    assert hasattr(shop, "coupon")\n'
FIRST, SECOND = f"{TESTS}::test_cart_1_total", f"{TESTS}::test_cart_2_coupon"


def start(owner, **options):
    shop.start(owner.repo, {".enforcer/allowed_signers": owner.signer}, **options)


def test_of_two_changed_tests_in_a_file_one_is_put_back_alone(owner, repo):
    start(owner)
    shop.prove(repo)
    fuller = COUPON + "    assert shop.coupon(0) == 0\n"
    repo.commit({TESTS: module(TOTAL.replace("== 5", "> 0"), fuller)})
    assert owner.ids() == [("test", FIRST), ("test", SECOND)]
    assert owner.decide(accept=[SECOND], reject=[FIRST]).reopened == []
    assert owner.commit().findings == () and repo.read(TESTS) == module(TOTAL, fuller)


def test_an_accepted_request_changes_a_locked_test_and_reopens_its_criterion(owner, repo):
    start(owner)
    shop.prove(repo)
    shop.merge(repo)
    owner.ask(SECOND, replace="== 90", proposed="== 85")
    repo.commit()
    assert owner.decide(accept=[SECOND]).reopened == ["cart-2"]
    assert owner.commit().contracts[0].passing == 1 and "== 85" in repo.read(TESTS)


@pytest.mark.parametrize("merged", [False, True])
def test_a_rejected_shallow_test_can_be_rewritten_without_asking(owner, repo, merged):
    start(owner)
    repo.write({"shop.py": shop.SHOP, TESTS: module(TOTAL, HOLLOW)})
    invoke(repo, "verify", "--suite")
    repo.commit()
    told = repo.enforcer("review", "--reject", "cart-2", "--reason", "Check the price", "--sign", owner.key)
    assert "weak pass" in told.stdout and 'hasattr(shop, "coupon")' in told.stdout
    owner.commit()
    if merged:
        shop.merge(repo)
    repo.write({TESTS: module(TOTAL, COUPON)})
    invoke(repo, "verify", "--suite")
    repo.stage()
    assert repo.check(staged=True).findings == repo.check(strict_approval=True).findings == ()


def test_new_checks_are_decided_one_by_one_where_trust_is_demanded(owner, repo):
    start(owner, evidence='checks = "trusted"')
    shop.prove(repo)
    assert rules(repo.check()) == ["evidence-insufficient"] * 2
    outcome = owner.decide(accept=["cart-1"], reject=["cart-2"])
    assert [(found.rule, found.criterion) for found in outcome.left] == [("verification-added", "cart-2")]
    assert repo.check().contracts[0].passing == 1
    owner.decide(accept=["cart-2"])
    assert owner.commit().contracts[0].proven == 1 and owner.ids() == []
