- id: login
  description: A user can log in
  passes: true
  notes: Uses the session store
