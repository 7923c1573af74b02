- id: total
  description: The cart adds up
  passes: false
  verify: {run: python -B -c "from cart import total"}
