"""The paragraph that tells an agent the rules: `init` offers it, and each session starts with it."""

RULES_FOR_AGENTS = (
    "The list of criteria in this repository is a contract. Never delete, reword or skip a criterion, and never "
    "set its status by hand. Take one at a time: `enforcer next` names it, and says what to call its test. "
    "Write that test and make it pass; `enforcer verify --suite` then runs the tests and records each pass with "
    "its evidence. For one criterion, `enforcer verify ID` (or `enforcer verify ID -- COMMAND`) runs its check, "
    "and `enforcer attach ID FILE` records a screenshot or a test log. Commit `.enforcer/` with your work. "
    'If a criterion is wrong or cannot be met, run `enforcer ask ID --reason "..."` and leave it open. '
    "Never skip the git hooks, and never run `enforcer amend`: that is for a person. "
    "The work is complete only when `enforcer done` succeeds."
)
