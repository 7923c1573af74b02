from cart import total


def test_sum():
    assert total([20, 30]) == 50
