- id: login
  description: A user can log in
  passes: true
- id: logout
  description: A user can log out
  passes: false
