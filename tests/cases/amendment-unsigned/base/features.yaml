- id: export
  description: A user can export a report as PDF
  passes: false
