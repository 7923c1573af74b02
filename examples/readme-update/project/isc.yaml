request: Update the README for version 2.0, fix its links, and remove former-maintainer from the contributors.
criteria:
  - id: ISC-1
    claim: The README names 2.0 as the current version
    verification: README.md says "version 2.0" and no longer says "version 1.4"
    verify:
      file: {path: README.md, contains: version 2.0, absent: version 1.4}
    status: unverified
  - id: ISC-2
    claim: Every relative link in the README leads to a file
    verification: tests/check_links.py exits with 0
    verify:
      run: python3 tests/check_links.py README.md
    status: unverified
  - id: ISC-3
    claim: The README's contributors are docs-team and release-team
    verification: README.md lists those two and not former-maintainer
    verify:
      file: {path: README.md, contains: [docs-team, release-team], absent: former-maintainer}
    status: unverified
  - id: ISC-4
    claim: The name former-maintainer remains in some file
    polarity: negative
    verification: A search of every file, in any letter case, finds nothing
    depends_on: [ISC-3]
    verify:
      file: {path: "**", absent: former-maintainer, ignore_case: true}
    status: unverified
  - id: ISC-5
    claim: A file other than the README and the docs is changed
    polarity: negative
    verification: The branch changes only README.md and docs/
    verify:
      unchanged: {only: [README.md, docs]}
    status: unverified
