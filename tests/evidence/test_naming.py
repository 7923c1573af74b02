import json

import pytest

from enforcer.contracts.discovery import read_contract
from enforcer.evidence.names import Names
from enforcer.evidence.other_languages import passages
from enforcer.source.tests import find_tests
from tests.support.specs import LOCKOUT, MAIL, SPEC, delta


def listing(*entries, path="feature_list.json"):
    data = [{"description": f"Thing {name} works", "passes": False, "id": name} for name in entries]
    return read_contract(path, json.dumps(data).encode())


def labels(names, *name, path="tests/test_x.py", comments=()):
    return [
        f"{contract.path}:{entry.label}".removeprefix("feature_list.json:")
        for contract, entry in names.of(path, name, comments)
    ]


@pytest.mark.parametrize(
    ("name", "named"),
    [
        ("test_cart_3_coupon", ["cart-3"]),
        ("cart-3: a coupon", ["cart-3"]),
        ("TestCart3Coupon", ["cart-3"]),
        ("test_f_1", ["f-1"]),
        ("test_f_10", ["f-10"]),
        ("test_f_100", []),
        ("test_f_1_2", ["f-1.2"]),
        ("test_f_1_and_f_10", ["f-1", "f-10"]),
        ("test_of_1", []),
        ("test_isc_1a", ["ISC-1a"]),
        ("test_f_1b", []),
        ("test_7_items", ["7"]),
        ("7: items add up", ["7"]),
        ("items add up (#7)", ["7"]),
        ("[7] items add up", ["7"]),
        ("7 - items add up", ["7"]),
        ("'7': items add up", ["7"]),
        ("7. Saves the cart", []),
        ("7) Saves the cart", []),
        ("7 - 2 is 5", []),
        ("test_returns_7_items", []),
        ("7 items cost 70", []),
        ("test_登录_1", ["登录-1"]),
    ],
)
def test_an_id_counts_as_whole_words(name, named):
    assert labels(Names([listing("cart-3", "f-1", "f-10", "f-1.2", "ISC-1a", 7, "登录-1")]), name) == named


def test_a_group_or_a_comment_names_a_criterion_too():
    names = Names([listing("cart-3", "cart-4")])
    assert labels(names, "TestCart3", "test_it") == ["cart-3"]
    assert labels(names, "test_it", comments=["CART-4"]) == ["cart-4"]
    assert names.unknown("t.py", ["test_cart_9"]) == ["cart-9"]
    assert names.unknown("t.py", ["test_cart_3"], ["nope"]) == ["nope"]
    assert names.unknown("t.py", ["test_cart_is_empty"]) == []


def test_an_id_that_two_lists_share_needs_the_name_of_one():
    cart, login = (
        listing("US-001", path=f"plans/{name}/feature_list.json") for name in ("01-cart", "02-login")
    )
    names = Names([cart, login])
    assert labels(names, "test_us_001") == []
    assert "several lists" in names.unknown("tests/test_x.py", ["test_us_001"])[0]
    assert labels(names, "test_us_001", path="tests/test_cart.py") == [f"{cart.path}:US-001"]
    assert labels(names, "_".join(names.for_test(login, login.criteria[0]))) == [f"{login.path}:US-001"]
    assert labels(names, "test_it", comments=[f"{cart.path}:US-001"]) == [f"{cart.path}:US-001"]


def test_without_ids_the_name_survives_reordering():
    entries = [{"description": text, "passes": False} for text in ("Adds up", "Takes coupons")]
    before, after = (
        read_contract("feature_list.json", json.dumps(order).encode()) for order in (entries, entries[::-1])
    )
    name = "test_" + "_".join(Names([before]).for_test(before, before.criteria[0]))
    assert [entry.claim for _, entry in Names([after]).of("t.py", [name])] == ["Adds up"]


def named_by(names, path, text):
    return [[entry.label for _, entry in names.in_test(test)] for test in find_tests(path, text.encode())]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (
            "test_a.py",
            "# criterion: cart-3\n@marked\nclass TestA:\n  class TestB:\n    def test_a(self): pass",
        ),
        (
            "test_a.py",
            "class TestA:  # criterion: ./feature_list.json:cart-3 (coupons)\n  def test_a(self): pass",
        ),
        (
            "a.test.ts",
            "/** criterion: cart-3 */\ndescribe('a', () => { describe('b', () => { it('c', f) }) })",
        ),
        ("a.test.js", "// criterion: cart-3 is about coupons\ndescribe.each([1])('a', () => { it('c', f) })"),
        ("a.rs", "// criterion: cart-3\n#[cfg(test)]\nmod tests {\n  #[test]\n  fn a() {}\n}"),
        ("a.test.js", "it.each([{id: 'cart-3', other: 'cart-4'}])('$id: a', f)"),
        ("a.test.ts", "const rows = [['cart-3', 'cart-4']] as const\nit.each(rows)('%s: a', f)"),
        ("a.test.js", "it.each`\n  id | n\n  ${'cart-3'} | ${7}\n`('$id: $n', f)"),
        ("a.test.js", "describe.each(['cart-3'])('%s', () => { it('a', f) })"),
        ("a.test.js", "for (const row of [{id: 'cart-3'}]) { test(`${row.id}: a`, f) }"),
        ("a.test.js", "const rows = [{id: 'cart-3'}]\nrows.forEach(({id}) => { test(`${id}: a`, f) })"),
        (
            "test_a.py",
            "@pytest.mark.parametrize('a', [pytest.param('cart-4', id='cart-3')])\ndef test_a(a): pass",
        ),
        ("test_a.py", "@pytest.mark.parametrize('a', ['cart-4'], ids=['cart-3'])\ndef test_a(a): pass"),
        (
            "test_a.py",
            "ROWS = [('cart-3', 7)]\n@pytest.mark.parametrize('a,b', ROWS)\ndef test_a(a, b): pass",
        ),
        ("a.test.js", "it.each([{meta: {id: 'cart-3'}}])('$meta.id', f)"),
        ("a.test.js", "it.each([{id: 'cart-3', sent: {id: 'cart-4'}}])('$id', f)"),
        ("a.test.js", "it.each([[3, 7]])('cart-%i: %i', f)"),
        ("a.test.js", "it.each([['cart-4', 'cart-3']])('$1: a', f)"),
        ("a.test.js", "const more = [{id: 'cart-3'}]\nit.each([...more])('$id: a', f)"),
        ("a.test.js", "const all = {rows: ['cart-3']}\nit.each(all.rows)('%s: a', f)"),
        ("a.test.js", "for (const [a, id] of [['cart-4', 'cart-3']]) it(`${id}: a`, f)"),
        ("a.test.js", "for (const {id: name} of [{id: 'cart-3', name: 'cart-4'}]) it(`${name}: a`, f)"),
        ("a.test.js", "for (const [id, a] of Object.entries({'cart-3': 'cart-4'})) it(`${id}: a`, f)"),
        *(
            ("test_a.py", f"ROWS = {rows}\n@pytest.mark.parametrize('a', {cases})\ndef test_a(a): pass")
            for rows, cases in (
                ({"cart-3": "cart-4"}, "ROWS.values(), ids=ROWS.keys()"),
                ({"cart-3": 7}, "ROWS.items()"),
                ([{"in": "cart-4", "id": "cart-3"}], "ROWS, ids=lambda row: row['id']"),
                ([("cart-4", "cart-3")], "ROWS, ids=[row[1] for row in ROWS]"),
            )
        ),
        (
            "a_test.go",
            'package a\ntype C struct{ in, id string }\nvar cases = []C{{"cart-4", "cart-3"}}\n'
            'func TestA(t *testing.T) { for _, c := range cases { t.Run(c.id+": a", f) } }',
        ),
        ("a_test.go", 'package a\nfunc TestA(t *testing.T) { t.Run("cart-3: a", f) }'),
        (
            "a_test.go",
            "package a\nfunc TestA(t *testing.T) {\n"
            'for _, c := range []struct{ in, name string }{{"cart-4", "cart-3"}} { t.Run(c.name, f) } }',
        ),
        (
            "a_test.go",
            "package a\nfunc TestA(t *testing.T) {\n"
            'for name := range map[string]string{"cart-3": "cart-4"} { t.Run(name, f) } }',
        ),
        (
            "a_test.go",
            'package a\nfunc TestA(t *testing.T) { for _, c := range []C{{id: "cart-3"}} { t.Run(c.id, f) } }',
        ),
    ],
)
def test_a_comment_on_a_group_or_a_row_of_a_table_names_a_criterion(path, text):
    assert named_by(Names([listing("cart-3", "cart-4", 7)]), path, text) == [["cart-3"]]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("it.each([{id: 7}])('$id: a', f)", [["7"]]),
        ("it.each([[7, 2]])('%i: a', f)", [[]]),
        ("it.each(['cart-3'])('a', f)", [[]]),
        ("describe('a', () => {\n// criterion: cart-3\nit('a', f)\nit('b', f) })", [["cart-3"], []]),
    ],
)
def test_only_what_reaches_a_tests_name_counts(text, named):
    assert named_by(Names([listing("cart-3", 7)]), "a.test.js", text) == named


def test_a_comment_may_give_a_name_with_spaces():
    path = "openspec/changes/lock/specs/auth/spec.md"
    names = Names([read_contract(path, delta("ADDED", LOCKOUT, MAIL).encode())])
    text = f"# criterion: {path}:Warning mail, Lockout\ndef test_a(): pass"
    assert named_by(names, "test_a.py", text) == [["Warning mail", "Lockout"]]


@pytest.mark.parametrize(
    ("path", "name", "meant"),
    [
        ("web/tests/test_a.py", "test_fr_001", "web/specs/001-login"),
        ("web/tests/test_a.py", "test_fr_001_cart", "web/specs/001-login"),
        ("api/tests/test_a.py", "test_fr_001_login", "api/specs/001-login"),
        ("api/tests/test_a.py", "test_fr_001", None),
        ("tests/test_a.py", "test_fr_001", "specs/001-login"),
    ],
)
def test_a_test_names_a_requirement_of_its_own_project(path, name, meant):
    folders = ("specs/001-login", "web/specs/001-login", "api/specs/001-login", "api/specs/002-cart")
    names = Names([read_contract(f"{folder}/spec.md", SPEC.encode()) for folder in folders])
    assert labels(names, name, path=path) == ([f"{meant}/spec.md:FR-001"] if meant else [])


@pytest.mark.parametrize(
    ("text", "declared"),
    [
        ('@Test @DisplayName("cart-3: a (b)") void adds() {', "adds"),
        ('@DisplayName(\n  "cart-3: a"\n)\n@Test\npublic void adds() {', "adds"),
        ('@Nested\n@DisplayName("cart-3")\nclass Coupons {', "Coupons"),
        ("/**\n * Proves cart-3.\n */\n@Test\nfun `adds up`() {", "adds up"),
        ("@Test\nvoid adds() {\n  // criterion: cart-3\n  check();\n}\n@Test\nvoid other() {", "adds"),
        ('[Fact(DisplayName = "cart-3")]\r\npublic async Task Adds()', "Adds"),
        ("#[TestDox('cart-3')]\npublic function testAdds(): void", "testAdds"),
        ("# criterion: cart-3\nit 'adds up' do", "adds up"),
        ("@Test void a() { }\n// criterion: cart-3\n@TestFactory\nList<DynamicTest> adds() {", "adds"),
        ("// criterion: cart-3\n[TestCase(1,\n  Result(2))]\npublic int Adds(int n)", "Adds"),
        ("void a() {\n}\n// criterion: cart-3\nTEST(Cart, Adds) {", ""),
        ("void Adds()\n{\n  check();\n  // criterion: cart-3\n}", "Adds"),
        ("// TODO cart-3\n\n@Test\nvoid other() {", ""),
        ('// @DisplayName("cart-3")\n// void adds() { }\n@Test\nvoid other() {', ""),
        ("// criterion: cart-3\n// @Test void adds() {\n// }\n@Test\nvoid other() {", ""),
        ("// criterion: cart-3\n\n#[Test] public function adds() {", "adds"),
        ('@DisplayName("cart-3")\n\n// @Timeout(1);\n@Test\nvoid adds() {', "adds"),
        ('void adds() {\n  check("cart-3");\n}\nvoid other() {', ""),
    ],
)
def test_in_another_language_an_id_belongs_to_the_declaration_below_it(text, declared):
    names = Names([listing("cart-3")])
    found = (each for each in passages(text.encode()) if names.of("", each.pieces, each.criteria))
    assert [each.declared for each in found] == [declared]
