"""What an agent is told: in its instructions file, at the start of a session, and by `next`."""

_RULES = (
    "The list of criteria in this repository is a contract. Never delete, reword or skip a criterion, and never "
    "set its status by hand. Take one at a time: `enforcer next` names it, and says what to call its test. "
    "Write that test first, see it fail, then make it pass. It must call the work and assert on the result: "
    "`enforcer done` runs it again with the work taken out, and refuses a test that still passes. "
    "`enforcer verify --suite` runs the tests and records each pass. For one criterion, `enforcer verify ID` "
    "(or `enforcer verify ID -- COMMAND`) runs its check. A screenshot or a log alone is self-reported, and is "
    "verified only once a person accepts it. Commit `.enforcer/` with your work. "
    'If a criterion is wrong or cannot be met, run `enforcer ask ID --reason "..."` and leave it open. '
    "Never skip the git hooks, and never run `enforcer amend`: that is for a person. "
    "The work is complete only when `enforcer done` succeeds, with no edit after it."
)

# For an entry with steps, where the policy names a server.
BROWSER_CHECK = (
    "Where an entry's steps happen in a browser, add them to the entry as a check that ends in an assertion:",
    '"verify": {"browser": [{"open": "/"}, {"fill": {"label": "Name", "value": "Ann"}}, '
    '{"click": {"role": "button", "name": "Save"}}, {"text": "Saved Ann"}]}',
    "It can also `select`, `check`, `press` and `reload`, and assert `url`, `visible`, `absent`, `count` and "
    "`value`. `enforcer verify ID` starts the app and runs it.",
)


def rules_for_agents(has_server: bool) -> list[str]:
    """Paragraphs. The example of a check is one of its own, and must not be wrapped."""
    return [_RULES, *BROWSER_CHECK] if has_server else [_RULES]
