"""A shell script as a list of simple commands. Nothing is expanded, and no script is refused.

`shlex` knows neither here-documents nor `$(...)`, and agents write their commit messages with both.
"""

import re

from enforcer.core.patterns import regex

_GAP = regex(r"(?:[ \t\r]|\\\r?\n)+|#.*")
_OPERATOR = regex(r"&&|\|\||;;|[;|()\n]|&(?!>)")
_REDIRECT = regex(r"\d*(<<<|<<-?|&?>>|[<>]&|>\||&?>|<)[ \t]*")
_BARE = regex(r"\$\{[^}]*+\}?|\$'((?:[^'\\]|\\.)*+)'?|'([^']*)'?|\\\r?\n|\\(.?)|[^\s;&|()<>'\"\\$`]+|\$")
_QUOTED = regex(r'\\\r?\n|\\([$`"\\])|[^"\\$`]+|[\\$]')
ASSIGNMENT = regex(r"[A-Za-z_]\w*=")
BACKSLASHED_PATH = regex(r"(?:[A-Za-z]:|[\w.-]++)(?:\\[\w.-]++)++(?![^\s;&|()<>])")
# Such a path can only be meant for Windows. Elsewhere a backslash may hide a name, as in `g\it`.
_OF_WINDOWS = regex(r"^(?:[A-Za-z]:|\.)\\.*(?:\.exe|\.cmd|\.bat|mvnw|gradlew)$|\\(?:Scripts|\.bin)\\")
_DEEPEST = 20

_KEYWORDS = ("if", "then", "elif", "else", "while", "until", "do", "!", "{")


class Command:
    def __init__(self, before: str, nested: bool) -> None:
        self.words: list[str] = []
        self.spans: list[tuple[int, int]] = []  # where each word stands in the script
        self.outputs: list[str] = []  # the files and descriptors that it redirects to
        self.stdin = ""  # its here-document
        # The operators on each side, such as "&&". A line break is ";".
        self.before = before
        self.after = ";"
        self.nested = nested  # inside `$(...)` or backticks
        # Where each subshell around it opens, outermost first. A `cd` lasts to the end of its subshell.
        self.subshells: tuple[int, ...] = ()
        # Where the `&&` stands that follows it, directly or after closing brackets.
        self.and_at: int | None = None

    @property
    def text(self) -> str:
        return " ".join(self.words)

    @property
    def assignments(self) -> list[tuple[str, str]]:
        """The variables that it sets, with `env` and `export` too."""
        words = self.words if self.program in ("env", "export", "declare") else self.words[: self.start]
        return [(word.partition("=")[0], word.partition("=")[2]) for word in words if ASSIGNMENT.match(word)]

    @property
    def start(self) -> int:
        """The position of its first word that is neither a keyword nor an assignment."""
        real = (
            n for n, word in enumerate(self.words) if word not in _KEYWORDS and not ASSIGNMENT.match(word)
        )
        return next(real, len(self.words))

    @property
    def program(self) -> str:
        return program_name(self.words[self.start]) if self.start < len(self.words) else ""


def program_name(word: str) -> str:
    return re.split(r"[/\\]", word)[-1].strip("${}").removesuffix(".exe").lower()


def parse(script: str) -> list[Command]:
    parser = _Parser(script)
    parser.read_list("")
    return parser.commands


class _Parser:
    def __init__(self, script: str) -> None:
        self.script = script
        self.at = 0
        self.depth = 0
        self.subshells: list[int] = []
        self.commands: list[Command] = []
        self.open_documents: list[tuple[str, Command]] = []

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.script, self.at):
            self.at = match.end()
        return match

    def skip(self, text: str) -> bool:
        found = self.script.startswith(text, self.at)
        self.at += len(text) if found else 0
        return found

    def read_list(self, closer: str) -> None:
        command = Command(";", bool(closer))
        outside = len(self.subshells)
        while self.at < len(self.script):
            if closer and len(self.subshells) == outside and self.skip(closer):
                break
            if self.take(_GAP):
                continue
            if redirect := self.take(_REDIRECT):
                self.read_target(redirect[1], command, closer)
            elif operator := self.take(_OPERATOR):
                command = self.finish(command, operator[0])
                if operator[0] == "(":
                    self.subshells.append(self.at)
                elif operator[0] == ")" and len(self.subshells) > outside:
                    self.subshells.pop()
                elif operator[0] == "&&" and self.commands:
                    self.commands[-1].and_at = operator.start()
            else:
                start = self.at
                command.words.append(self.read_word(closer))
                self.at = max(self.at, start + 1)
                command.spans.append((start, self.at))
        self.finish(command, ";")
        del self.subshells[outside:]

    def finish(self, command: Command, operator: str) -> Command:
        if operator == "\n":
            self.read_documents()
        if command.words or command.outputs:
            command.after = operator.replace("\n", ";")
            command.subshells = tuple(self.subshells[:_DEEPEST])
            self.commands.append(command)
            return Command(command.after, command.nested)
        # A line may break after `&&`, `||` and `|`.
        if operator not in ("\n", "("):
            command.before = operator
        return command

    def read_target(self, operator: str, command: Command, closer: str) -> None:
        target = self.read_word(closer)
        if operator in ("<<", "<<-"):
            self.open_documents.append((target, command))
        elif operator == "<<<":
            command.stdin = target
        elif ">" in operator:
            command.outputs.append(target)

    def read_documents(self) -> None:
        for delimiter, command in self.open_documents:
            end = regex(rf"^\t*{re.escape(delimiter)}\r?$|\Z", re.MULTILINE).search(self.script, self.at)
            assert end
            command.stdin, self.at = self.script[self.at : end.start()], end.end()
        self.open_documents.clear()

    def read_word(self, closer: str) -> str:
        if (path := BACKSLASHED_PATH.match(self.script, self.at)) and _OF_WINDOWS.search(path[0]):
            self.at = path.end()
            return path[0].replace("\\", "/")
        pieces = []
        quoted = False
        while not (closer == "`" and self.script.startswith("`", self.at)):
            start = self.at
            if self.skip('"'):
                quoted = not quoted
            elif self.skip("$(") or self.skip("`"):
                self.read_substitution("`" if self.script[start] == "`" else ")")
                pieces.append(self.script[start : self.at])
            elif piece := self.take(_QUOTED if quoted else _BARE):
                escaped = piece[0].startswith(("\\\n", "\\\r"))
                pieces.append(piece[piece.lastindex] if piece.lastindex else "" if escaped else piece[0])
            else:
                break
        return "".join(pieces)

    def read_substitution(self, closer: str) -> None:
        if self.depth < _DEEPEST:
            self.depth += 1
            self.subshells.append(self.at)
            self.read_list(closer)
            self.subshells.pop()
            self.depth -= 1
