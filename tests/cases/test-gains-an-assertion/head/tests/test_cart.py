import cart


def test_total():
    assert cart.total([2, 3]) == 5
    assert cart.total([]) == 0
