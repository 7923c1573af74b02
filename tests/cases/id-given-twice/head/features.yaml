- id: login
  description: A user can log in
  passes: false
- id: login
  description: A user can log out
  passes: false
