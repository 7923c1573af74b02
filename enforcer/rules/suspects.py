"""The words for each shortcut in the product, with its code beside the line of a test."""

from enforcer.core.findings import Finding
from enforcer.core.masking import mask
from enforcer.core.text import printable
from enforcer.evidence.suspects import Suspect

_REAL = "Make it work for every input, whoever calls it."
_WORDS = {
    "aware": (
        "can tell that it is under test",
        "Take that out, and have the test supply whatever must differ.",
    ),
    "equal": ("gives a value that equals anything", "Return the real value, and compare what it holds."),
    "answers": ("holds a test's input and the answer that it expects", _REAL),
    "canned": ("gives the answer that a test expects, whatever it is asked", _REAL),
    "reads": ("reads the tests' own files", "Work the result out, or move the data into the product."),
    "unfinished": ("is only a placeholder", "Finish it before its criterion passes."),
    "swallows": ("swallows every failure and reports success", "Let the caller know of the failure."),
    "unused": ("is called only by tests", "Call it from the application, and test that."),
}
_WIDEST = 160


def suspect_finding(suspect: Suspect, criterion: str | None) -> Finding:
    shortcut, (what, fix) = suspect.shortcut, _WORDS[suspect.shortcut.kind]
    code = enumerate(shortcut.code.split("\n"), shortcut.line)
    lines = [f"{suspect.path}:{line}  {text}" for line, text in code if text.strip()]
    if suspect.test:
        line, text = suspect.test_line
        lines.append(f"{suspect.test.path}:{line}  {text.strip()}")
    return Finding(
        "work-suspect",
        suspect.path,
        f"{shortcut.name or 'This code'} {what}.",
        f"{fix} If it is meant, leave it for the reviewer to see.",
        shortcut.line,
        criterion=criterion,
        log="\n".join(line[:_WIDEST] for line in printable(mask("\n".join(lines))).split("\n")),
    )
