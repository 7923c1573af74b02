request: Fix the links
criteria:
  - {id: ISC-1, claim: Every link resolves, verification: Follow each link}
  - {id: ISC-2, claim: The banner is shown, verification: Open the page}
