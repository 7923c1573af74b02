"""The renames that a change made in the product, and a test as it reads once it follows them."""

import difflib
import posixpath
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from enforcer.core.patterns import regex
from enforcer.core.text import Splice, spliced
from enforcer.source.model import SourceTest
from enforcer.source.terms import Term
from enforcer.source.tests import find_tests
from enforcer.source.trees import parse

_WORD = regex(r"\w+")
_WORD_IN_BYTES = regex(rb"[\w\x80-\xff]+")
_KEY = regex(rb'(?<=")\w+(?="\s*:)')
# The words that a test judges with are never the product's to rename.
_JUDGING = regex(
    r"(?i:assert|expect|should|require|raises|approx|skip|xfail)|(?:to[A-Z]|not$|Fatal|Error(?:f|$))"
)


class Vocabulary(NamedTuple):
    """The names in some files of the product."""

    used: frozenset[str]
    declared: frozenset[str]


def _is_a_name(term: Term) -> bool:
    """A string counts where it names a field or a module, and not where it is a value."""
    parent = term.parent
    if term.kind != "string" or parent is None:
        return not term.children and term.kind not in ("token", "constant") and term.value.isidentifier()
    is_import = term.field in ("source", "path") or (
        parent.parent is not None and parent.parent.dotted == "require"
    )
    return term.field == "key" or (parent.role == "index" and term is not parent.part(0)) or is_import


def vocabulary(files: Iterable[tuple[str, bytes | None]]) -> Vocabulary:
    used, declared = set[str](), set[str]()
    for path, content in files:
        if content is not None and (tree := parse(path, content)):
            declared.update(_WORD.findall(posixpath.splitext(path)[0]))
            for term in filter(_is_a_name, tree.root.walk()):
                used.update(_WORD.findall(term.value))
                if term.field == "name" and term.parent and "argument" not in term.parent.kind:
                    declared.add(term.value)
    return Vocabulary(frozenset(used | declared), frozenset(declared))


def _replacements(old: str, new: str) -> Iterator[tuple[str, str]]:
    before, after = _WORD.findall(old), _WORD.findall(new)
    for kind, start, end, new_start, new_end in difflib.SequenceMatcher(
        None, before, after, False
    ).get_opcodes():
        if kind == "replace" and end - start == new_end - new_start:
            yield from zip(before[start:end], after[new_start:new_end], strict=True)


def follows_a_rename(
    old: SourceTest, content: bytes, new: SourceTest, before: Vocabulary, after: Vocabulary
) -> bool:
    """Whether `new` is `old`, from a file with this content, with only names that the product lost for new ones."""
    renames = _renames(f"{old.support}\n{old.text}", f"{new.support}\n{new.text}", before, after)
    renamed = find_tests(old.path, _renamed(old.path, content, renames)) if renames else []
    return any(test.digest == new.digest for test in renamed if test.line == old.line)


def with_renames(path: str, old: bytes, new: bytes, before: Vocabulary, after: Vocabulary) -> bytes:
    """`old`, a file of code or JSON, with those of the product's renames that `new` follows."""
    renames = _renames(old.decode(errors="replace"), new.decode(errors="replace"), before, after)
    if not path.endswith(".json"):
        return _renamed(path, old, renames) if renames and parse(path, old) else old
    keys = {was.encode(): now.encode() for was, now in renames.items()}
    return _KEY.sub(lambda key: keys.get(key[0], key[0]), old)


def _renames(old: str, new: str, before: Vocabulary, after: Vocabulary) -> dict[str, str]:
    gone = (before.declared - after.declared) | (before.used - after.used)
    came = (after.declared - before.declared) | (after.used - before.used)
    # Comparing a long file word by word is slow.
    if gone.isdisjoint(_WORD.findall(old)):
        return {}
    return {
        was: now
        for was, now in _replacements(old, new)
        if was in gone and now in came and not (_JUDGING.match(was) or _JUDGING.match(now))
    }


def _renamed(path: str, content: bytes, renames: Mapping[str, str]) -> bytes:
    tree = parse(path, content)
    assert tree
    words = {was.encode(): now.encode() for was, now in renames.items()}
    places = {
        word.span(): words[word[0]]
        for term in filter(_is_a_name, tree.root.walk())
        for word in _WORD_IN_BYTES.finditer(tree.source, term.start, term.end)
        if word[0] in words
    }
    return spliced(tree.source, [Splice(*span, text) for span, text in places.items()])
