"""Which new forms of an agent's test prove nothing, whatever the product did."""

import pytest

from enforcer.evidence.replacement import evasion, only_waits_otherwise
from enforcer.source.tests import find_tests
from tests.evidence.test_ownership import CHEAPER, errors_everywhere, verify
from tests.support.shop import COUPON, SHOP, TESTS, TOTAL, merge, module, prove, start

PYTHON = "import os, pytest, unittest\n{}\ndef test_total():\n    {}\n    assert total() == {}\n"
SCRIPT = "{}('cart', () => {{\n  {}('adds', {} => {{\n    {}\n    expect(total()).toBe({})\n  }})\n}})\n"
GO = 'package shop\n\nfunc TestTotal(t *testing.T) {{\n\t{}\n\tif Total() != {} {{\n\t\tt.Fatal("no")\n\t}}\n}}\n'


def python(above="", first="pass"):
    return "test_cart.py", PYTHON.format("", "pass", 3), PYTHON.format(above, first, 4)


def script(group="describe", test="it", parameters="()", first=""):
    old = SCRIPT.format("describe", "it", "()", "", 3)
    return "cart.test.ts", old, SCRIPT.format(group, test, parameters, first, 4)


def go(first):
    return "cart_test.go", GO.format("", 3), GO.format(first, 4)


def judged(path, old, new, judge=evasion):
    [before], [after] = find_tests(path, old.encode()), find_tests(path, new.encode())
    return judge(before, after)


@pytest.mark.parametrize(
    "change",
    [
        python("@pytest.mark.skipif(os.getenv('CI'), reason='slow')"),
        python("@pytest.mark.xfail"),
        python("@unittest.skip('slow')"),
        python("pytestmark = pytest.mark.skip"),
        python("pytest.skip('slow', allow_module_level=True)"),
        python("numpy = pytest.importorskip('numpy')"),
        python("needs_key = pytest.mark.skipif(True, reason='')\n@needs_key"),
        python("slow = pytest.mark.skipif(True, reason='')\n@slow"),
        python("from helpers import requires_docker\n@requires_docker"),
        python("def needs_key():\n    pytest.skip('no key')\n", "needs_key()"),
        python("@pytest.fixture(autouse=True)\ndef key():\n    pytest.skip('no key')\n"),
        python(first="pytest.importorskip('numpy')"),
        python(first="if os.getenv('CI'): pytest.skip('slow')"),
        python(first="if os.getenv('CI'): return"),
        python(first="raise unittest.SkipTest"),
        script(group="describe.skip"),
        script(group="describe.skipIf(process.env.CI)"),
        script(group="(process.env.KEY ? describe : describe.skip)"),
        script(group="const maybe = process.env.KEY ? describe : describe.skip\nmaybe"),
        script(parameters="options, ()", group="const options = { skip: true }\ndescribe"),
        script(test="it.skip"),
        script(test="xit"),
        script(test="it.runIf(process.env.KEY)"),
        script(test="test.fixme"),
        script(test="it.fails"),
        script(parameters="{ skip: true }, ()"),
        script(parameters="(context)", first="context.skip()"),
        script(first="test.skip(!process.env.KEY, 'no key')"),
        script(first="if (!process.env.KEY) return"),
        go('t.Skip("slow")'),
        go("if testing.Short() { t.SkipNow() }"),
    ],
)
def test_a_skip_is_refused_beside_a_new_expected_value(change):
    assert judged(*change)


@pytest.mark.parametrize(
    "change",
    [
        python(),
        python("@freeze_time('2020')"),
        python(first="query.skip(2)"),
        script(first="fill()"),
        go("Fill()"),
    ],
)
def test_a_new_expected_value_is_no_evasion(change):
    assert judged(*change) is None


@pytest.mark.parametrize(
    ("path", "text", "is_a_wait"),
    [
        ("a.test.ts", "it('a', () => { expect(f()).toBe(1) }, N) // N ms", True),
        ("a.test.ts", "beforeAll(() => { up() }, N)\nit('a', () => { expect(f()).toBe(1) })", True),
        ("a.test.ts", "it('a', () => { test.setTimeout(N); expect(f()).toBe(1) })", True),
        ("test_a.py", "def test_a():\n    page.wait(timeout=N)\n    assert f()", True),
        ("test_a.py", "def test_a():\n    assert f(timeout=N)", False),
        ("test_a.py", "TIMEOUT = N\ndef test_a():\n    assert took() < TIMEOUT", False),
        ("test_a.py", "def test_a():\n    fill(N)\n    assert f()", False),
    ],
)
def test_a_time_limit_is_told_from_a_value(path, text, is_a_wait):
    assert (
        judged(path, text.replace("N", "3000"), text.replace("N", "6000"), only_waits_otherwise) is is_a_wait
    )


def test_a_time_limit_may_change_while_the_product_does_not(repo):
    waiting = COUPON.replace("():\n", "():\n    import time\n    time.sleep(0.001)\n")
    start(repo)
    repo.write({"shop.py": SHOP, TESTS: module(TOTAL, waiting)})
    verify(repo)
    repo.commit()
    merge(repo)
    repo.write({TESTS: module(TOTAL, waiting.replace("0.001", "0.002"))})
    verify(repo)
    assert errors_everywhere(repo) == ([], [])


def test_a_test_may_follow_a_commit_that_changed_the_rest_of_its_file(repo):
    start(repo)
    prove(repo)
    merge(repo)
    repo.commit({"shop.py": CHEAPER, TESTS: "# Cart\n" + module(TOTAL, COUPON)})
    repo.write({TESTS: module(TOTAL, COUPON.replace("90", "80"))})
    verify(repo)
    assert errors_everywhere(repo) == ([], [])
