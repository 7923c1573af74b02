- id: login
  description: A user can log in
  passes: false
- id: logout
  description: A user can log out
  passes: true
  depends_on: [login]
