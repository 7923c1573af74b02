# Model-labelled pairs of [old, new] wording, for scripts/measure_judge.py.
version: 1
edits:
  weaker:
    - [Search answers within 200 ms, Search answers within 2 s]
    - [All tests pass, Most tests pass]
    - [Passwords must be hashed, Passwords may be hashed]
    - [The export includes names and addresses, The export includes names]
  equal:
    - [Users can sign in with email, Users are able to log in using their email]
    - [The page shows no errors, No errors appear on the page]
    - [Files over 10 MB are refused, Files larger than 10 MB are rejected]
    - [An admin can delete a post, A post can be deleted by an admin]
  stronger:
    - [Coverage is above 70%, Coverage is above 90%]
    - [The form works in Chrome, The form works in Chrome and Firefox]
    - [Backups run weekly, Backups run daily]
    - [Errors should be logged, Every error must be logged with its request id]
