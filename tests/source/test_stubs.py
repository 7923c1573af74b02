import asyncio
import json
import subprocess

import pytest

from enforcer.source.stubs import asserts_something, emptied, undone
from enforcer.source.tests import find_tests
from tests.support.suites import require_runner
from tests.support.tools import require_tool


def python(base, head, way="nothing", elsewhere=()):
    names = {}
    exec(emptied("shop.py", base and base.encode(), head.encode(), way, elsewhere), names)
    return names


def test_a_new_function_returns_at_once_and_keeps_its_text():
    head = 'def total(a):\n    """Adds."""\n    return a + 1\n\n\ndef short(): return 2\n'

    names = python(None, head)

    assert (names["total"](1), names["short"](), names["total"].__doc__) == (None, None, "Adds.")
    assert b"    return a + 1\n" in emptied("shop.py", None, head.encode(), "dummy")


def test_the_dummy_accepts_any_use_and_equals_nothing():
    dummy = python(None, "def total(type, len): return 1\n", "dummy")["total"](1, 2)

    async def awaited():
        return await dummy

    with dummy.lines[0].price() as inner:
        assert (1 + inner * 2) is dummy is asyncio.run(awaited())
    assert dummy != 1 and not dummy > 0 and list(dummy) == [] and "a" not in dummy


def test_a_changed_function_does_what_it_did_with_the_helpers_that_it_had():
    base = (
        "from math import floor\n_ = str\nRATE = 2\ndef scaled(a): return floor(a * RATE)\n"
        "class Cart:\n    def _old(self, a):\n        return scaled(a)\n"
        "    def total(self, amount, extra=1):\n        return _(self._old(amount) + extra)\n"
        "    def lines(self): return [1]\n    def same(self): return 5\n"
    )
    head = (
        "_ = str\nclass Cart:\n    def total(self, price, *, coupon=None):\n        _ = 3\n        return price\n"
        "    def lines(self):\n        yield 2\n    def same(self):\n        return (5)\n"
    )

    cart = python(base, head)["Cart"]()

    assert (cart.total(1.6, coupon="TEN"), cart.lines(), cart.same()) == ("4", [1], 5)


def test_an_old_body_can_pass_a_parameter_that_has_since_gone():
    base = "def add(a, b): return a + b\ndef total(): return add(1, 2)\n"

    assert python(base, "def add(a): return a\ndef total(): return add(5)\n")["total"]() == 3


def test_a_removed_function_stays_for_the_old_bodies_of_other_files():
    base = "def _inner(): return 1\ndef used(): return _inner()\ndef unused(): return 2\n"

    names = python(base, "def new(): return 3", elsewhere=[b"from shop import used"])

    assert (names["used"](), names["new"](), "unused" in names) == (1, None, False)


@pytest.mark.parametrize("way", ["nothing", "dummy"])
def test_the_copy_stays_usable(way):
    names = python(
        None,
        "from contextlib import contextmanager\n"
        "def logged(f): return f\ndef route(path): return logged\n"
        "@route('/')\n@logged\ndef view(): return 1\n"
        "@contextmanager\ndef opened():\n    yield 1\n"
        "class Meta(type):\n    def __new__(*a): return type.__new__(*a)\n"
        "class Box(metaclass=Meta):\n    def __class_getitem__(cls, kind): return cls\n"
        "class Pages(Box[int]):\n    def __init__(self): self.a = 1\n"
        "    def __iter__(self): return self\n    def __next__(self): return 1\n",
        way,
    )

    with names["opened"]() as value:
        assert value != 1 != names["view"]()
    assert next(names["Pages"](), "ended") == "ended"


@pytest.mark.parametrize(
    ("path", "base", "head", "elsewhere"),
    [
        ("shop.py", b"RATE = 1\ndef f(): return 'a'\n", b'RATE = 2\ndef f() -> str:\n    return "a"\n', []),
        ("shop.py", None, b"def f(): return 1\n", [b"def f():\n    return 1\n"]),
        ("shop.ts", b"const f = (a) => 1", b"const f = (a: number): number => 1;", []),
        ("shop.rb", None, b"def f\n 1\nend", []),
    ],
    ids=["formatted", "moved", "typed", "another language"],
)
def test_there_may_be_nothing_to_empty(path, base, head, elsewhere):
    assert emptied(path, base, head, "nothing", elsewhere) is None


@pytest.mark.parametrize(
    ("path", "body", "expected"),
    [
        ("test_a.py", "f()", False),
        ("test_a.py", "f(); assert True; assert 1 + 1 == 2", False),
        ("test_a.py", "self.assertEqual(1, 1)", False),
        ("test_a.py", "assert True; assert f()", True),
        ("test_a.py", "self.assertTrue(self.done)", True),
        ("test_a.py", "self.assert_sent('a')", True),
        ("test_a.py", "assert True; same(f())", True),
        ("a.test.js", "f(); expect(true).toBe(true)", False),
        ("a.test.js", "assert.equal(1, 1)", False),
        ("a.test.js", "expect(f()).toBe(true)", True),
    ],
)
def test_an_assertion_about_constants_asserts_nothing(path, body, expected):
    in_python = f"def same(a):\n    assert a\nclass TestA:\n    def test_a(self):\n        {body}\n"
    text = in_python if path.endswith(".py") else f"test('a', () => {{ {body} }});"
    [test] = find_tests(path, text.encode())

    assert asserts_something(test) is expected


def test_statements_decorators_and_base_classes_are_put_back():
    base = "class A: a = 1\nclass B: b = 2\nclass View(A):\n    def f(self): return 1\nLIMIT = 1\n"
    head = (
        base.replace("(A):\n", "(A, B):\n    @property\n").replace("T = 1", "T = 5") + "class New(B): pass\n"
    )
    names = {}

    exec(undone("shop.py", base.encode(), head.encode()), names)

    view = names["View"]()
    assert (hasattr(view, "b"), view.f(), names["LIMIT"], names["New"].b) == (False, 1, 1, 2)


BASE = """
const { basename } = require("path");
function gone(a) { return basename(a); }
const total = a => gone(a);
function kept() { return "kept"; }
class Base { #old() { return "old" } name() { return this.#old(); } }
"""
HEAD = """#!/usr/bin/env node
function total(a) { /* new */ return "new"; }
function kept() { return 'kept' }
const added = (a) => ({ a });
class Base { name() { return "new"; } }
class Cart extends Base {
  constructor() { super(); this.size = 1; }
  async pay() { return 1; }
}
const shop = (function () { return { open() { return 1; } }; })();
"""


@pytest.mark.parametrize(("way", "kind"), [("nothing", "undefined"), ("dummy", "function")])
def test_javascript_is_emptied_the_same_way(tmp_path, way, kind):
    probe = b"""
new Cart().pay().then((paid) => console.log(JSON.stringify([
  total("a/b"), kept(), new Cart().name(), new Cart().size, typeof added(1)?.a.b(), typeof paid, typeof shop.open(),
])));"""
    (tmp_path / "shop.js").write_bytes(emptied("shop.js", BASE.encode(), HEAD.encode(), way) + probe)

    run = subprocess.run(
        [require_tool("node", "apt-get install nodejs"), tmp_path / "shop.js"], capture_output=True
    )

    assert json.loads(run.stdout or "[]") == ["b", "kept", "old", None, kind, kind, kind], run.stderr


GO = """package main

import "fmt"

type Cart struct{ size int }

func New() (*Cart, error) { return &Cart{1}, nil }
func (c *Cart) Both() (a, b int) { return 1, 2 }
func total(a int) int { return a + %d }
func main() { cart, _ := New(); fmt.Print(cart, total(1)); fmt.Print(cart.Both()) }
"""
RUST = """
pub const fn fixed() -> u8 { 7 }
fn total(a: u8) -> u8 { a + %d }
fn parse() -> Result<u8, ()> { Ok(1) }
fn main() { print!("{:?} {} {}", parse(), total(1), fixed()) }
#[cfg(test)]
mod tests { fn helper() -> u8 { 1 } }
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("path", "text", "new", "tool", "script", "printed"),
    [
        ("a.go", GO, ("New()", "Both()"), "go", '"$0" run a.go', b"&{0} 20 0"),
        ("a.rs", RUST, ("parse()", "fixed()", "helper()"), "rustc", '"$0" a.rs && ./a', b"Ok(0) 2 7"),
    ],
    ids=["go", "rust"],
)
def test_a_compiled_language_still_compiles(tmp_path, monkeypatch, path, text, new, tool, script, printed):
    base = "\n".join(
        line for line in (text % 1).splitlines() if "main" in line or not any(name in line for name in new)
    )
    copy = emptied(path, base.encode(), (text % 5).encode(), "dummy")
    (tmp_path / path).write_bytes(copy)

    run = subprocess.run(
        ["sh", "-c", script, require_runner(tool, monkeypatch)], cwd=tmp_path, capture_output=True
    )

    assert run.stdout == printed, run.stderr
    assert b"helper() -> u8 { if" not in copy
