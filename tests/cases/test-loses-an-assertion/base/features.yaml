- id: total
  description: The cart adds up
  passes: false
  verify: {run: pytest -p no:cacheprovider tests/test_cart.py}
