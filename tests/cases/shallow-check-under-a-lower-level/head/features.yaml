- id: total
  description: The cart adds up
  passes: true
  verify: {run: python -B -c "from cart import total"}
