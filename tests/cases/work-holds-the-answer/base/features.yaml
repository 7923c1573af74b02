- id: total
  description: The cart adds up
  passes: false
