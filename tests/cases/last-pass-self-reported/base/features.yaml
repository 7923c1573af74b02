- id: login
  description: A user can log in
  passes: false
