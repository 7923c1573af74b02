- id: login
  description: A user can log in
  passes: true
  verify: {run: sh tests/login.sh}
