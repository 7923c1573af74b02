"""The two ways in which input can be wrong."""


class EnforcerError(Exception):
    """Enforcer could not do its job. The command line prints both parts and exits with 2."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause)
        self.cause = cause
        self.remedy = remedy


class DocumentError(Exception):
    """A user's file cannot be read. Whoever knows its path turns this into a finding."""

    def __init__(self, problem: str, line: int = 1, column: int = 1) -> None:
        super().__init__(f"{problem} (line {line}, column {column})")
        self.problem = problem
        self.line = line
        self.column = column


class ContentLostError(DocumentError):
    """The file is empty, cut short or without its list, so going back to an earlier version loses no work."""
