"""Finding every pattern in the package, and texts on which one takes more than linear time."""

import ast
import random
import re
import signal
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path
from re import _parser as parser
from typing import NamedTuple

from enforcer.core.patterns import _Deferred
from tests.support.forking import import_everything

ANCHORED = {"match", "fullmatch"}
METHODS = ANCHORED | {"search", "findall", "finditer", "sub", "subn", "split"}
ALPHABET = "a1A_ \t\n-./:\"'=,*[(<\\"
SIZES = (20, 200, 2000)
# A linear pattern takes a few hundredths of this on the largest size.
SUSPECT_SECONDS = 0.002


class Use(NamedTuple):
    place: str  # MODULE.NAME, or MODULE.FUNCTION for a pattern written in a call
    pattern: re.Pattern
    method: str


def uses():
    """Each pattern that a module holds or passes to `re`, with the way in which it is run."""
    trees = {module: ast.parse(Path(module.__file__).read_bytes()) for module in import_everything()}
    held, methods, found = {}, defaultdict(set), {}
    for module, tree in trees.items():
        short = module.__name__.removeprefix("enforcer.")
        for statement in tree.body:
            for name in _assigned(statement):
                held = dict.fromkeys(_patterns_in(vars(module).get(name)), f"{short}.{name}") | held
            for node in ast.walk(statement):
                is_run = isinstance(node, ast.Attribute) and node.attr in METHODS
                if is_run and isinstance(pattern := _value(node.value, module), _Deferred):
                    methods[pattern].add(node.attr)
            for pattern, method in _passed_to_re(statement, module):
                found[pattern, method] = Use(f"{short}.{getattr(statement, 'name', '')}", pattern, method)
    for pattern, place in held.items():
        compiled = re.compile(pattern.pattern, pattern.flags)
        # One that is passed round may be run in any way.
        for method in methods[pattern] if methods[pattern] and methods[pattern] <= ANCHORED else ["findall"]:
            found[compiled, method] = Use(place, compiled, method)
    return list(found.values())


def _assigned(statement):
    targets = getattr(statement, "targets", [getattr(statement, "target", None)])
    return [
        node.id for target in filter(None, targets) for node in ast.walk(target) if isinstance(node, ast.Name)
    ]


def _patterns_in(value, depth=4):
    if isinstance(value, _Deferred):
        yield value
    elif depth and isinstance(value, tuple | list | dict):
        for item in value.items() if isinstance(value, dict) else value:
            yield from _patterns_in(item, depth - 1)


def _value(node, module):
    """What an expression of literals and the module's own names stands for; otherwise None."""
    if any(isinstance(part, ast.Call) for part in ast.walk(node)):
        return None
    try:
        return eval(compile(ast.Expression(node), "", "eval"), vars(module))
    except (NameError, AttributeError):
        return None


def _passed_to_re(owner, module):
    for call in ast.walk(owner):
        function = getattr(call, "func", None)
        is_re = isinstance(function, ast.Attribute) and getattr(function.value, "id", "") == "re"
        if (
            is_re
            and function.attr in METHODS
            and isinstance(text := _value(call.args[0], module), str | bytes)
        ):
            yield re.compile(text), function.attr if function.attr in ANCHORED else "findall"


def sample(nodes, rng):
    """The pieces of a text that the parsed pattern would more or less match."""
    pieces = []
    for kind, value in nodes:
        match kind.name:
            case "LITERAL":
                pieces.append(chr(value))
            case "ANY" | "NOT_LITERAL":
                pieces.append(rng.choice(ALPHABET))
            case "IN":
                pieces.append(_member(value, rng))
            case "BRANCH":
                pieces += sample(rng.choice(value[1]), rng)
            case "SUBPATTERN" | "ASSERT":
                pieces += sample(value[-1], rng)
            case "ATOMIC_GROUP":
                pieces += sample(value, rng)
            case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
                for _ in range(min(max(value[0], rng.randint(0, 2)), value[1])):
                    pieces += sample(value[2], rng)
    return pieces


def _member(items, rng):
    kind, value = rng.choice(items)
    if items[0][0].name == "NEGATE":
        return rng.choice(ALPHABET)
    if kind.name == "CATEGORY":
        known = {"CATEGORY_DIGIT": "1", "CATEGORY_SPACE": "  \n", "CATEGORY_WORD": "a1_"}
        return rng.choice(known.get(value.name, ALPHABET))
    return chr(value if kind.name == "LITERAL" else rng.choice(value))


def slow_input(use, tries=40, seed=0):
    """(start, run, end), where `start + run * n + end` takes more than linear time; or None."""
    rng = random.Random(f"{seed}{use.pattern.pattern!r}")
    parsed = parser.parse(use.pattern.pattern, use.pattern.flags)
    shapes = {}
    for _ in range(tries):
        pieces = sample(parsed, rng) or ["a"]
        first = rng.choice((0, rng.randrange(len(pieces)), rng.randrange(len(pieces))))
        last = first + rng.choice((1, 1, 2, rng.randint(1, len(pieces))))
        shapes["".join(pieces[:first]), "".join(pieces[first:last]), rng.choice(("\0", "\0\n\0", ""))] = None
    return next((shape for shape in shapes if _grows(use, *shape)), None)


def _grows(use, start, run, end):
    def seconds(size):
        text = start + run * (size // len(run) + 1) + end
        return _cpu_seconds(
            use, text.encode(errors="replace") if isinstance(use.pattern.pattern, bytes) else text
        )

    size = next((size for size in SIZES if seconds(size) > SUSPECT_SECONDS), None)
    if size is None:
        return False
    # Ten times the text costs ten times, or a hundred. The least of several runs is deaf to a busy machine.
    limit = min(seconds(size) for _ in range(3)) * 40
    return all(seconds(size * 10) > max(min(limit, 0.4), 0.02) for _ in range(2))


def _cpu_seconds(use, text):
    began = time.thread_time()
    try:
        with cpu_limit(0.5):
            getattr(use.pattern, use.method)(text)
    except HangError:
        return 1
    return time.thread_time() - began


class HangError(Exception):
    pass


@contextmanager
def cpu_limit(seconds):
    """Stops code that hangs. Waiting for a busy machine does not count."""

    def stop(*_):
        raise HangError(f"still running after {seconds} s of processor time")

    handler = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, handler)
