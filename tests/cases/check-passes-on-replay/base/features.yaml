- id: login
  description: A user can log in
  passes: false
  verify: {run: sh tests/login.sh}
