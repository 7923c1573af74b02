- id: export
  description: A user can export a report as text
  passes: false
