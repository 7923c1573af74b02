import pytest

from enforcer.source.mentions import unmentioned
from enforcer.source.tests import find_tests

TESTS = find_tests(
    "test_shop.py",
    b"""
from shop import total
LIMIT = 1_000

def test_cart_3():
    assert total([5.00, 1999], rate=0.1, timeout=30000) < LIMIT
    assert error() == "Cart is empty!"
""",
)


@pytest.mark.parametrize(
    "text",
    [
        "A coupon takes 10% off $5",
        "It costs $19.99, or 19,99 €, and at most 1,000",
        "It answers within 30 seconds",
        'It says "cart is empty" and calls `shop.total()`',
        "CART-77, f-12, #45, v2, 1.2.3, utf8 and 2026-01-02 are names",
        "Step 7: the user's cart isn't lost",
        "8. Open the cart",
    ],
)
def test_it_is_quiet_on_what_the_test_says_another_way(text):
    assert unmentioned([text], TESTS) == []


def test_it_lists_what_no_test_mentions_once():
    texts = ["15% off, up to $50, with “SAVE15”", "Then 15% again, 'Cart is full' and 404."]

    assert unmentioned(texts, TESTS) == ["SAVE15", "15%", "$50", "Cart is full", "404"]
