from shop import total


def test_cart_1():
    assert total([2, 3]) == 5
