"""The paragraph that tells an agent the rules: `init` prints it, and each session starts with it."""

RULES_FOR_AGENTS = (
    "The list of criteria in this repository is a contract. Never delete, reword or skip a criterion. "
    "Take one at a time: `enforcer next` names it. Mark it as passing only with evidence: "
    "`enforcer verify ID` (or `enforcer verify ID -- COMMAND`) runs its check, and `enforcer attach ID FILE` "
    "records a screenshot or a test log. If a criterion is wrong or cannot be met, run "
    '`enforcer ask ID --reason "..."` and leave it open. Never skip the git hooks, and never run '
    "`enforcer amend`: that is for a person. The work is complete only when `enforcer done` succeeds."
)
