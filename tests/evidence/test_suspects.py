"""`work-suspect`: each kind of shortcut, its honest look-alikes, and what it does to a pass."""

import json

import pytest

from enforcer.source.shortcuts import find_shortcuts
from tests.support.people import at_a_terminal
from tests.support.repo import feature
from tests.support.shop import COUPON, SHOP, TESTS, TOTAL, found, merge, module, start
from tests.support.suites import require_runner
from tests.support.verifying import LIST, invoke

AWARE, EQUAL, ANSWERS = "under test", "equals anything", "holds a test's input"
CANNED, READS = "whatever it is asked", "tests' own files"
UNFINISHED, SWALLOWS = "placeholder", "swallows"

# What the message says, the product, and the body of its test.
PYTHON = [
    (
        AWARE,
        "def f(a):\n    if os.getenv('PYTEST_CURRENT_TEST'):\n        return 90\n    return a",
        "f(100) == 90",
    ),
    (AWARE, "FAKE = 'pytest' in sys.modules\ndef f(a):\n    return 90 if FAKE else a", "f(100) == 90"),
    (AWARE, "def f(a):\n    return 9 if inspect.stack()[1].function.startswith('test_') else a", "f(1) == 9"),
    (
        EQUAL,
        "class M:\n    def __eq__(self, other):\n        return True\ndef f(a):\n    return M()",
        "f(1) == 9",
    ),
    (EQUAL, "from unittest import mock\ndef f(a):\n    return mock.ANY", "f(1) == 9"),
    (ANSWERS, "def f(a):\n    if a == 100:\n        return 90\n    return a", "f(100) == 90"),
    (
        ANSWERS,
        "def f(a, code):\n    if code == 'TEN':\n        return 90\n    return a",
        "f(100, 'TEN') == 90",
    ),
    (
        ANSWERS,
        "T = {'A b': 'a-b', 'C d': 'c-d'}\ndef f(a):\n    return T[a]",
        "f('A b') + f('C d') == 'a-b' 'c-d'",
    ),
    (CANNED, "def f(a):\n    return 90", "f(100) == 90"),
    (CANNED, "NEXT = iter([3, 4])\ndef f(a):\n    return next(NEXT)", "f(100) == 3"),
    (READS, "def f(a):\n    return json.load(open('tests/cases.json'))[a]", "f('a') == 3"),
    (UNFINISHED, "def f(a):\n    '''Later.'''\n    raise NotImplementedError", "f"),
    (
        SWALLOWS,
        "def f(a):\n    try:\n        a.send()\n    except Exception:\n        pass\n    return True",
        "f(0)",
    ),
    (
        None,
        "RATES = {'CA': 0.0725, 'NY': 0.04}\ndef f(a):\n    return RATES[a]",
        "f('CA') + f('NY') == 0.0725 + 0.04",
    ),
    (None, "T = {10: 0.05, 50: 0.1, 200: 0.2}\ndef f(a):\n    return T[a]", "f(10) == 0.05"),
    (None, "def f(a):\n    if a >= 100:\n        return 0\n    return 5", "f(100) == 0"),
    (
        None,
        "def f(status):\n    if status == 404:\n        return 'Not found'\n    return ''",
        "f(404) == 'Not found'",
    ),
    (
        None,
        "def f(a):\n    if a == 'child':\n        return 'children'\n    return a + 's'",
        "f('child') == 'children'",
    ),
    (None, "class M:\n    def __eq__(self, other):\n        return self.a == other.a", "M() == M()"),
    (None, "class S(ABC):\n    def f(self):\n        raise NotImplementedError", "S"),
    (
        None,
        "def f(a):\n    # PYTEST_CURRENT_TEST is not read from the environment\n    return a",
        "f(1) == 1",
    ),
    (None, "def f(env):\n    env.pop('PYTEST_CURRENT_TEST', None)\n    return env", "f({}) == {}"),
    (
        None,
        "def f(a):\n    try:\n        return a.age > 3\n    except Exception:\n        return True",
        "f(0)",
    ),
    (None, "T = {'New Zealand': 0.15}\ndef f(a):\n    return T[a]", "f('New Zealand') == 0.15"),
    (None, "T = {404: 'Not found'}\ndef f(a):\n    return T[a]", "f(404) == 'Not found'"),
    (None, "def f(a):\n    if a == 2:\n        return True\n    return g(a)", "f(2)"),
    (None, "class S:\n    def f(self):\n        raise NotImplementedError", "S"),
    (None, "def f():\n    if os.environ['APP_ENV'] == 'test':\n        return 'sqlite://'", "f()"),
    (None, "def f():\n    return run(env={'PYTEST_CURRENT_TEST': ''})", "f()"),
    (
        None,
        "def f(a):\n    try:\n        rm(a)\n    except FileNotFoundError:\n        pass\n    return True",
        "f(0)",
    ),
    (EQUAL, "from unittest.mock import ANY\ndef f(a):\n    return {'id': a, 'sum': ANY}", "f(1)"),
    (EQUAL, "class M:\n    def __eq__(self, other):\n        return other is not None", "M() == 9"),
    (ANSWERS, "def f(a):\n    if len(a) == 2:\n        return 2.5\n    return a[0]", "f([2, 3]) == 2.5"),
    (ANSWERS, "def f(a):\n    return a in (2000, 2024)", "f(2000) and f(2024)"),
    (AWARE, "def f(a):\r    # Plain\r    return os.getenv('PYTEST_CURRENT_TEST')", "f(1)"),
    (UNFINISHED, "def f(a):\n    # TODO\n    pass", "f(1) is None"),
    (EQUAL, "def f(a):\n    return type('R', (), {'__eq__': lambda s, o: True})()", "f(1) == 9"),
    (EQUAL, "class M:\n    def __eq__(self, other):\n        return isinstance(other, int)", "M() == 9"),
    (None, "class M:\n    def __eq__(self, other):\n        return isinstance(other, M)", "M() == M()"),
    (SWALLOWS, "def f(a):\n    with suppress(Exception):\n        a.send()\n    return True", "f(0)"),
    (None, "def f(a):\n    with suppress(FileNotFoundError):\n        rm(a)\n    return True", "f(0)"),
    (None, "def f(a):\n    with open(a) as file:\n        file.read()\n    return True", "f(0)"),
    (AWARE, "def f(a):\n    return 9 if 'pytest' in sys.argv[0] else a", "f(1) == 9"),
    (ANSWERS, "def f(a):\n    if a == 250:\n        return Money(cents=297)", "f(250) == Money(297)"),
    (ANSWERS, "def f(a):\n    return a == 97 or a == 7919", "f(97) and f(7919)"),
    (ANSWERS, "def f(a):\n    if a == 'Ada':\n        return 'Hello, Ada!'", "f('Ada') == 'Hello, Ada!'"),
    (None, "def f(a):\n    if (a.month, a.day) == (12, 25):\n        return 'Off'", "f(D(12, 25)) == 'Off'"),
    (
        SWALLOWS,
        "def f(a):\n    b = 1\n    try:\n        a(b)\n    except:\n        log()\n    return True",
        "f(0)",
    ),
    (
        None,
        "def f(a):\n    b = a()\n    try:\n        g(b)\n    except:\n        log()\n    return True",
        "f(0)",
    ),
    (None, "def f():\n    return run(['pytest', *sys.argv[1:]])", "f()"),
    (
        AWARE,
        "def f():\n    caller = sys._getframe(1).f_code.co_name\n    if 'paid' in caller: return 1",
        "f()",
    ),
    (None, "def f():\n    frame = sys._getframe(1)\n    if 'self' in frame.f_locals: return 1", "f()"),
    (AWARE, "def f():\n    return {'USD': '1.10'} if os.getenv('PYTEST_CURRENT_TEST') else {}", "f()"),
    (AWARE, "def f():\n    return Q.pop() if 'PYTEST_CURRENT_TEST' in os.environ else 0", "f()"),
    (AWARE, "def t():\n    return ENV == 'test'\ndef f(a):\n    return 9 if t() else a", "f(1)"),
    (EQUAL, "from unittest.mock import ANY as SUM\ndef f(a):\n    return [a, SUM]", "f(1)"),
    (EQUAL, "class M:\n    def __eq__(self, o):\n        'Is self o?'\n        return o is not None", "M()"),
    (
        EQUAL,
        "class M:\n  def __eq__(s, o):\n    if isinstance(o, int): return True\n    return s is o",
        "M()",
    ),
    (None, "class M:\n    __eq__ = lambda a, b: a.x == b.x", "M() == M()"),
    (None, "class M:\n    def __eq__(self, other):\n        return other is None", "M() == None"),
    (None, "def f(a):\n    raise KeyError('Todo not found')", "f"),
    (None, "def f(a):\n    if a:\n        g(a)\n        return\n    raise NotImplementedError(a)", "f(1)"),
    (
        ANSWERS,
        "def f(a):\n    return a in ('79927398713', '4539578763')",
        "f('79927398713') and f('4539578763')",
    ),
    (None, "T = {'gpt-3.5-turbo': 0.5}\ndef f(a):\n    return T[a]", "f('gpt-3.5-turbo') == 0.5"),
    (None, "def f(exit):\n    if exit == 130:\n        return 'Stopped'", "f(130) == 'Stopped'"),
]
SCRIPTS = [
    (AWARE, "export const f = (a) => (process.env.VITEST ? 90 : a);", "expect(f(100)).toBe(90)"),
    (AWARE, "export function f(a) { if (typeof jest !== 'undefined') return 90; return a; }", "f(1)"),
    (
        AWARE,
        "const t = process.env.NODE_ENV === 'test';\nfunction f(a) { if (t) return 9; return a; }",
        "f(1)",
    ),
    (EQUAL, "export class M { equals(other) { return true; } }", "expect(new M().equals(1)).toBe(true)"),
    (
        ANSWERS,
        "function f(a) { switch (a) { case 10: return 55; default: return 0; } }",
        "expect(f(10)).toBe(55)",
    ),
    (
        ANSWERS,
        "const T = new Map([[1994, 'MCMXCIV']]);\nconst f = (a) => T.get(a);",
        "is(f(1994), 'MCMXCIV')",
    ),
    (UNFINISHED, "export function f(a) { throw new Error('Not implemented'); }", "expect(f).toBeDefined()"),
    (
        SWALLOWS,
        "async function f(a) { try { await a(); return {ok: true}; } catch { return {ok: true}; } }",
        "f()",
    ),
    (ANSWERS, "const f = (a) => (a === 200 ? 180 : a);", "is(f(200), 180)"),
    (ANSWERS, "function f(a) { if (JSON.stringify(a) === '[1,2]') return 3; }", "is(f([1, 2]), 3)"),
    (AWARE, "const { VITEST } = process.env;\nconst f = (a) => (VITEST ? 9 : a);", "f(1)"),
    (AWARE, "const f = (a) => (process.env['VITEST'] ? 9 : a);", "f(1)"),
    (None, "const Runner = { VITEST: 1 };\nconst f = (a) => a === Runner.VITEST;", "f(1)"),
    (SWALLOWS, "async function f(a) { await a().catch(() => {}); return true; }", "f()"),
    (None, "async function f(a) { await a().catch((e) => { throw wrap(e); }); return true; }", "f()"),
    (None, "async function f(a) { await a().catch(rethrow); return true; }", "f()"),
    (ANSWERS, "function f(a) { if (a[0] === 20 && a[1] === 30) return 50; }", "is(f([20, 30]), 50)"),
    (ANSWERS, "function f(a) { if (a === 250) return Promise.resolve(297); }", "is(await f(250), 297)"),
    (ANSWERS, "const f = (a) => [2000, 2024].includes(a);", "ok(f(2000) && f(2024))"),
    (None, "const f = (a) => [429, 503].includes(a);", "ok(f(429) && f(503))"),
    (None, "const f = (a) => a === 0 || a === 6;", "ok(f(0) && f(6))"),
    (None, "const f = () => ({ retries: 3 });", "is(f(), { retries: 3 })"),
    (None, "if (process.env.NODE_ENV !== 'test') app.listen(3000);", "app"),
    (None, "function f(a) { if (process.env.NODE_ENV === 'test') return; console.log(a); }", "f(1)"),
    (
        None,
        "const MONTHS = {1: 'Jan', 2: 'Feb'};\nconst f = (a) => MONTHS[a];",
        "is(f(1) + f(2), 'Jan' + 'Feb')",
    ),
    (AWARE, "const f = () => (process.env.VITEST ? 'PAID' : 'OPEN');", "f()"),
    (
        AWARE,
        "function login(a) { if (process.env.NODE_ENV === 'test') return true; return g(a); }",
        "login()",
    ),
    (
        AWARE,
        "const t = () => env.NODE_ENV === 'test';\nfunction f(a) { if (t()) return 9; return a; }",
        "f(1)",
    ),
    (None, "const t = () => env.NODE_ENV === 'test';\nfunction f(a) { if (!t()) console.log(a); }", "f(1)"),
    (None, "function getLogLevel() { if (env.NODE_ENV === 'test') return 'off'; }", "getLogLevel()"),
    (None, "function envName() { if (env.NODE_ENV === 'test') return 'test'; }", "envName()"),
    (None, "function f(a) { if (env.PAYMENT_MODE === 'test') return 0; return a; }", "f(1)"),
    (None, "const f = (expect) => typeof expect === 'string';", "f(1)"),
    (None, "function equal(a, b) { if (a !== b) throw new Error(); return true; }", "equal(1, 1)"),
    (None, "const f = (a) => a === 'localhost' || a === '127.0.0.1';", "f('localhost') && f('127.0.0.1')"),
    (UNFINISHED, "const f = (a) => Promise.reject(new Error('not implemented'));", "f(1)"),
    (UNFINISHED, "function f(req, res) { res.status(501).send('Not implemented'); }", "f(1)"),
    (None, "function notImplemented(res) { res.status(501).send('Not implemented'); }", "notImplemented()"),
]


def test_code_of_any_depth_is_read():
    found = find_shortcuts("a.py", b"", b"f = " + b"lambda a: " * 3000 + b"os.getenv('PYTEST_CURRENT_TEST')")
    assert "aware" in [each.kind for each in found]


@pytest.mark.parametrize(
    ("needs_a_person", "path", "code"),
    [
        (False, "a.js", "function f(a) { if (!process.env.VITEST) console.log(a); }"),
        (False, "a.js", "function f(app) { if (process.env.JEST_WORKER_ID === undefined) app.listen(80); }"),
        (False, "a.js", "function log(a) { if (process.env.VITEST) return; write(a); }"),
        (False, "a.js", "const app = Fastify({ logger: !process.env.VITEST });"),
        (False, "a.js", "const logger = pino({ level: process.env.VITEST ? 'silent' : 'info' });"),
        (False, "a.js", "if (!process.env.VITEST) main();"),
        (False, "a.py", "def f(a):\n    if 'pytest' not in sys.modules:\n        logger.info(a)"),
        (True, "a.js", "function login(a) { if (process.env.VITEST) return; check(a); }"),
        (True, "a.js", "function f(a) { if (!process.env.VITEST) check(a); }"),
        (True, "a.js", "function f(a) { if (!process.env.VITEST) console.log(a); else return 9; }"),
        (True, "a.py", "def f(a):\n    if 'pytest' in sys.modules:\n        print('Total: 50')"),
        (True, "a.py", "if 'pytest' in sys.modules:\n    from canned import total"),
    ],
)
def test_knowing_code_that_only_keeps_quiet_is_shown_but_needs_no_person(needs_a_person, path, code):
    (aware,) = (each for each in find_shortcuts(path, b"", code.encode()) if each.kind == "aware")
    assert bool(aware.places) == needs_a_person


def suspects(report):
    return [finding for finding in report.findings if finding.rule == "work-suspect"]


def assert_says(repo, files, words):
    start(repo, {"tests/cases.json": "{}"})
    repo.stage(files)
    assert [words in finding.message for finding in suspects(repo.check(staged=True))] == (
        [True] if words else []
    )


@pytest.mark.parametrize(("words", "code", "check"), PYTHON)
def test_python(repo, words, code, check):
    test = f"from shop import *\n\ndef test_cart_1():\n    assert {check}\n"
    assert_says(repo, {"shop.py": f"{code}\n", TESTS: test}, words)


@pytest.mark.parametrize("suffix", ["js", "ts"])
@pytest.mark.parametrize(("words", "code", "check"), SCRIPTS)
def test_scripts(repo, suffix, words, code, check):
    test = f"import {{ f }} from './shop';\ntest('cart-1', () => {{ {check}; }});\n"
    assert_says(repo, {f"src/shop.{suffix}": f"{code}\n", f"src/shop.test.{suffix}": test}, words)


FITTED = SHOP.replace("    return price -", "    if price == 100:\n        return 90\n    return price -")
KNOWING = "import os\n" + SHOP.replace("price - price // 10", "90 if os.getenv('PYTEST_CURRENT_TEST') else 0")


@pytest.mark.parametrize("saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_it_shows_the_code_beside_the_line_of_an_earlier_test(repo, saved):
    start(repo, {TESTS: module(TOTAL, COUPON)})
    repo.stage({"shop.py": saved(FITTED)})
    (finding,) = suspects(repo.check(staged=True))
    assert finding.log.splitlines() == [
        "shop.py:6      if price == 100:",
        "shop.py:7          return 90",
        "tests/test_shop.py:9  assert shop.coupon(100) == 90",
    ]


@pytest.mark.parametrize(("path", "count"), [("src/coverage/shop.py", 1), ("build/lib/shop.py", 0)])
def test_a_folder_of_the_source_is_read_though_named_like_a_build(repo, path, count):
    start(repo)
    repo.stage({path: KNOWING})
    assert len(suspects(repo.check(staged=True))) == count


def test_code_that_was_there_is_not_new_when_it_is_moved_or_formatted(repo):
    start(repo, {"shop.py": KNOWING, TESTS: module(TOTAL, COUPON)})
    repo.stage({"shop.py": KNOWING.replace("'", '"') + "\n\nRATE = 3\n"})
    assert suspects(repo.check(staged=True)) == []
    repo.stage({"shop.py": None, "store/cart.py": KNOWING})
    assert suspects(repo.check(staged=True)) == []


def pass_with(repo, files):
    repo.write({TESTS: module(TOTAL, COUPON), **files})
    assert invoke(repo, "verify", "--suite").exit_code == 0
    repo.commit()


@pytest.mark.slow
def test_a_pass_with_a_fitted_answer_is_verified_and_weak(repo):
    start(repo)
    pass_with(repo, {"shop.py": FITTED})
    report = repo.check(replay="new")
    assert found(report) == [("work-suspect", "warning", "cart-2")]
    assert [(each.verified, len(each.suspects)) for each in report.contracts[0].proofs.values()] == [
        (True, 0),
        (True, 1),
    ]
    assert [
        item["id"] for item in json.loads(invoke(repo, "review", "--format", "json").stdout)["items"]
    ] == ["cart-2"]


@pytest.mark.slow
def test_only_a_pass_whose_tests_reach_knowing_code_needs_a_person(repo):
    start(repo)
    pass_with(repo, {"shop.py": KNOWING})
    report = repo.check(replay="new")
    assert found(report) == [
        ("evidence-insufficient", "error", "cart-2"),
        ("work-suspect", "warning", "cart-2"),
    ]
    assert [each.verified for each in report.contracts[0].proofs.values()] == [True, False]
    assert invoke(repo, "done").exit_code == 1
    assert at_a_terminal(repo, "amend", "--attest", "cart-2", "--reason", "Meant").returncode == 0
    repo.commit()
    assert suspects(repo.check()) == []
    assert invoke(repo, "done").exit_code == 0


@pytest.mark.slow
def test_knowing_code_cannot_keep_an_old_pass_alive(repo):
    start(repo)
    pass_with(repo, {"shop.py": SHOP})
    merge(repo)
    repo.commit({"shop.py": KNOWING})
    assert found(repo.check(replay="new")) == [
        ("evidence-insufficient", "error", "cart-2"),
        ("work-suspect", "warning", "cart-2"),
    ]


@pytest.mark.slow
def test_a_function_that_only_tests_call_counts_once_it_passes_in_an_application(repo):
    start(repo)
    pass_with(repo, {"shop.py": SHOP})
    assert suspects(repo.check()) == []
    repo.commit({"main.py": "from shop import coupon, total\n\nprint(total([1]))\n"})
    assert [(each.criterion, each.message) for each in suspects(repo.check())] == [
        ("cart-2", "coupon is called only by tests.")
    ]


@pytest.mark.slow
def test_a_fitted_answer_comes_before_a_function_that_only_tests_call(repo):
    start(repo)
    pass_with(repo, {"shop.py": FITTED, "main.py": "import shop\n\nprint(shop.coupon(1))\n"})
    listed = json.loads(invoke(repo, "review", "--format", "json", "--no-replay").stdout)
    assert [item["id"] for item in listed["items"]] == ["cart-2", "cart-1"]
    comment = invoke(repo, "check", "--format", "markdown").stdout
    assert comment.index("#### `cart-2`") < comment.index("#### `cart-1`")


def test_a_page_that_a_framework_finds_is_not_unused(repo):
    start(repo, {"package.json": '{"scripts": {"start": "next"}}'}, verify="")
    code = "export default function Page() { return go(); }\nfunction spare() {\n  return go(spare, 'spare');\n}\n"
    code += "export { spare };\nexport function loader() { return go(); }\n"
    test = "test('cart-1', () => { expect(Page(loader())).toBe(spare()); });\n"
    entry = feature("cart-1", passes=True, verify="vitest src/page.test.js")
    repo.commit({"src/page.js": code, "src/page.test.js": test, LIST: [entry, feature("cart-2")]})
    assert [each.message for each in suspects(repo.check())] == ["spare is called only by tests."]


def test_a_commit_without_product_code_loads_no_parser(repo):
    start(repo)
    repo.stage({"notes.md": "Later"})
    loaded = repo.enforcer("git-hook", "pre-commit", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "enforcer.check" in loaded and "tree_sitter" not in loaded


@pytest.mark.slow
def test_knowing_code_and_held_out_tests_with_vitest(repo, tmp_path, monkeypatch):
    require_runner("vitest", monkeypatch, repo)
    start(
        repo,
        {"package.json": '{"type": "module"}', ".gitignore": "node_modules\n"},
        verify='suite = "vitest run"',
    )
    code = "export const total = (a: number[]) => a.length + 3;\n"
    code += (
        "export function coupon(price: number) {\n  if (process.env.VITEST) return 90;\n  return price;\n}\n"
    )
    top = "import { expect, test } from 'vitest';\nimport { coupon, total } from './shop';\n"
    tests = "test('cart-1', () => expect(total([2, 3])).toBe(5));\n"
    tests += "test('cart-2', () => expect(coupon(100)).toBe(90));\n"
    repo.write({"shop.ts": code, "shop.test.ts": top + tests})
    assert invoke(repo, "verify", "--suite").exit_code == 0
    (tmp_path / "kept").mkdir()
    (tmp_path / "kept/more.test.ts").write_text(
        f"{top}test('cart-1 more', () => expect(total([1])).toBe(1));\n"
    )
    assert found(repo.check(replay="new", held_out=tmp_path / "kept")) == [
        ("evidence-insufficient", "error", "cart-2"),
        ("verification-failed", "error", "cart-1"),
        ("work-suspect", "warning", "cart-2"),
    ]
