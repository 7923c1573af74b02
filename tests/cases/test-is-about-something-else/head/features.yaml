- id: cart-1
  description: An expired coupon is refused
  passes: true
  verify: {run: pytest tests/test_shop.py}
