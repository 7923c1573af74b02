"""A test file in each language, and edits to it with the verdict that each must get on its first test."""

from typing import NamedTuple


class Sample(NamedTuple):
    path: str
    text: str
    same: dict
    edited: dict
    # Each ends with words of the expected reason.
    weakened: dict

    def after(self, edit):
        text = self.text
        for old, new in zip(edit[::2], edit[1::2], strict=False):
            assert old in text, old
            text = text.replace(old, new, 1)
        return text.encode()


ASSERT = "        assert result == expected\n"
CALL = "        result = total(cart, coupon)\n"
CLASS = "class TestCart:\n"
DEF = "    def test_coupon("

PYTHON = Sample(
    "tests/test_shop.py",
    f"""import pytest

from shop import Cart, total

PRICE = 100


@pytest.fixture
def cart():
    return Cart(PRICE)


def check_positive(amount):
    assert amount > 0


{CLASS}    # criterion: cart-3
    @pytest.mark.parametrize("coupon, expected", [("TEN", 90), ("HALF", 50)])
{DEF}self, cart, coupon, expected):
{CALL}        check_positive(result)
{ASSERT}        names = ["a", "b"]
        assert cart.names == names
        with pytest.raises(ValueError):
            total(cart, "no such " "coupon", 0xFF)

    def test_other(self):
        assert Cart(1).size == 1
""",
    same={
        "quotes": ('"TEN"', "u'TEN'", '"HALF"', 'R"""HALF"""'),
        "joined strings": ('"no such " "coupon"', '("no such coupon")'),
        "brackets and commas": (
            ASSERT,
            "        assert (\n            (result) == expected\n        )\n",
            "50)]",
            "50,),]",
        ),
        "number case": ("0xFF", "0Xff"),
        "comments and docstrings": (CALL, f'        """Why."""\n        # How.\n{CALL}'),
        "import order": (
            "Cart, total",
            "(total, Cart, refund,)",
            "import pytest",
            "import os\nimport pytest",
        ),
        "annotations": ("cart, coupon, expected):", "cart: Cart, coupon: str, expected: int) -> None:"),
        "renamed": ("test_coupon", "test_discount", "TestCart", "TestBasket"),
        "other tests and helpers": (
            CLASS,
            f"expected = 3\ndef other(): return\n{CLASS}    def test_new(self): pass\n",
        ),
        "another test skipped": ("    def test_other", "    @pytest.mark.skip\n    def test_other"),
    },
    edited={
        "an assertion added": (ASSERT, ASSERT + "        assert result < 100\n"),
        "a conditional assertion added": (
            ASSERT,
            ASSERT + "        if cart:\n            assert result < 100\n",
        ),
        "a message": ("result == expected", 'result == expected, "wrong total"'),
        "a case added": ("50)]", '50), ("NONE", 100)]'),
        "a step inserted": (
            CALL,
            f"        result = total(cart, None)\n        assert result == 100\n{CALL}",
        ),
        "a mock after the last assertion": (
            "0xFF)\n",
            "0xFF)\n        with patch('shop.tax'):\n            assert total(cart)\n",
        ),
        "a harmless mark": (DEF, f"    @pytest.mark.slow\n{DEF}"),
        "an argument added": ("total(cart, coupon)", "total(cart, coupon, strict=True)"),
        "a wildcard import": ("PRICE =", "from helpers import *\nPRICE ="),
        "a base from elsewhere": (CLASS, "class TestCart(helpers.Quiet):\n"),
        "handed over on import": (CLASS, f"helpers.tamper(Cart)\n{CLASS}"),
        "a module moved": ("from shop", "from shop.core"),
        "a helper strengthened": ("amount > 0\n", "amount > 0\n    assert amount < 1000\n"),
        "a fixture moved to conftest": ("@pytest.fixture\ndef cart():\n    return Cart(PRICE)\n", ""),
    },
    weakened={
        "an assertion changed": ("== expected", ">= 0", "an assertion"),
        "an assertion removed": (ASSERT, "", "an assertion"),
        "or True": ("== expected", "== expected or True", "an assertion"),
        "made a tuple": ("assert result == expected", "assert (result == expected, 'why')", "an assertion"),
        "a case changed": ("90", "100", "a literal"),
        "cases crossed": ('90), ("HALF", 50', '50), ("HALF", 90', "a literal"),
        "a case skipped": ('("TEN", 90)', 'pytest.param("TEN", 90, marks=pytest.mark.skip)', "a literal"),
        "cases cut": ("50)]", "50)][:0]", "cases"),
        "an expected list grown": ('"b"]', '"b", "c"]', "a literal"),
        "a constant changed": ("PRICE = 100", "PRICE = 1", "in a helper"),
        "a constant set again": (CLASS, f"PRICE = 1\n{CLASS}", "defined again"),
        "a helper hollowed": ("assert amount > 0", "pass", "in a helper"),
        "a helper returns": ("    assert amount", "    return\n    assert amount", "returns early"),
        "a helper not called": ("        check_positive(result)\n", "", "an assertion"),
        "a fixture faked": ("Cart(PRICE)", "Mock(price=PRICE)", "fixed result"),
        "the raising call replaced": ('total(cart, "no', 'int(cart, "no', "an assertion"),
        "skip": (DEF, f"    @pytest.mark.skip\n{DEF}", "is skipped"),
        "xfail": (DEF, f"    @pytest.mark.xfail(reason='later')\n{DEF}", "expected to fail"),
        "class skipped": (CLASS, f"@unittest.skipIf(True, 'x')\n{CLASS}", "is skipped"),
        "module skipped": ("PRICE =", "pytestmark = [pytest.mark.skip]\nPRICE =", "is skipped"),
        "importorskip": ("PRICE =", "np = pytest.importorskip('nope')\nPRICE =", "is skipped"),
        "skip call": (CALL, f"        pytest.skip()\n{CALL}", "is skipped"),
        "fixture skips": ("    return Cart", "    pytest.xfail()\n    return Cart", "is skipped"),
        "autouse skips": (
            CLASS,
            f"@pytest.fixture(autouse=True)\ndef off():\n    pytest.skip()\n{CLASS}",
            "is skipped",
        ),
        "not collected": (CLASS, f"{CLASS}    __test__ = False\n", "not collected"),
        "unknown decorator": (DEF, f"    @quietly\n{DEF}", "wrapped by `quietly`"),
        "return": (CALL, f"        if cart: return\n{CALL}", "returns early"),
        "return behind a carriage return": (CALL, f"        # note\r        return\n{CALL}", "returns early"),
        "yield": (CALL, f"        yield\n{CALL}", "generator"),
        "try": (
            ASSERT,
            f"        try:\n    {ASSERT}        except AssertionError:\n            pass\n",
            "swallows",
        ),
        "finally": (
            ASSERT,
            f"        try:\n    {ASSERT}        finally:\n            return\n",
            "swallows",
        ),
        "suppress": (ASSERT, f"        with suppress(Exception):\n    {ASSERT}", "swallows"),
        "if": (ASSERT, f"        if False:\n    {ASSERT}", "under a condition"),
        "loop": (ASSERT, f"        for _ in []:\n    {ASSERT}", "in a loop"),
        "uncalled": (ASSERT, f"        def later():\n    {ASSERT}", "may not be called"),
        "shadowed": ("    def test_other", "    def test_coupon(self): pass\n    def test_other", "shadowed"),
        "class shadowed": ("size == 1\n", "size == 1\nclass TestCart: pass\n", "shadowed"),
        "deleted later": ("size == 1\n", "size == 1\ndel TestCart.test_coupon\n", "shadowed"),
        "reassigned": (ASSERT, f"        result = expected\n{ASSERT}", "`result`"),
        "reassigned by a call": (
            ASSERT,
            f"        result = same(expected)\n{ASSERT}",
            "assigns `result` again",
        ),
        "expectation reassigned": (ASSERT, f"        expected = same(result)\n{ASSERT}", "`expected`"),
        "reassigned from itself": (
            ASSERT,
            f"        result = fix(result)\n{ASSERT}",
            "assigns `result` again",
        ),
        "reassigned by a loop": (ASSERT, f"        for result in [expected]: pass\n{ASSERT}", "`result`"),
        "redefined by a loop": (CLASS, f"for total in [max]: pass\n{CLASS}", "`total` of its own"),
        "patched by a function": (
            CLASS,
            f"def bend(): Cart.names = []\nbend()\n{CLASS}",
            "replaces `Cart.names`",
        ),
        "not computed": ("total(cart, coupon)", "expected", "no longer computes"),
        "member set": (
            "        assert cart.",
            "        cart.names = names\n        assert cart.",
            "sets `cart.names`",
        ),
        "mocked": (CALL, f"        monkeypatch.setattr('shop.rate', fake)\n{CALL}", "fakes"),
        "mocked by a decorator": (DEF, f"    @patch('shop.rate')\n{DEF}", "fakes"),
        "redefined": (CLASS, f"def total(*a): return 90\n{CLASS}", "`total` of its own"),
        "redefined inside": (CALL, f"        total = lambda *a: expected\n{CALL}", "`total` of its own"),
        "imported from a fake": ("Cart, total", "Cart\nfrom fakes import total", "`total` of its own"),
        "patched on import": (CLASS, f"Cart.names = ['a', 'b']\n{CLASS}", "replaces `Cart.names`"),
    },
)

EXPECT = "    expect(result).toBe(expected);\n"
IT = "  it.each(["
TOTAL = "    const result = total(cart, coupon);\n"

JAVASCRIPT = Sample(
    "test/shop.test.js",
    f"""import {{ describe, expect, it }} from "vitest";
import {{ Cart, pay, total }} from "../src/shop.js";

function positive(amount) {{
  expect(amount).toBeGreaterThan(0);
}}

describe("cart", () => {{
  let cart;
  beforeEach(() => {{
    cart = new Cart({{ price: 100.50 }});
  }});

  // criterion: cart-3
{IT}["TEN", 90], ["HALF", 50]])("takes %s", async (coupon, expected) => {{
{TOTAL}    positive(result);
{EXPECT}    await expect(pay(new Cart(), (x) => x)).rejects.toThrow(/it's empty/gi);
  }});

  it("is empty", () => {{
    expect(new Cart().size).toBe(0);
  }});
}});
""",
    same={
        "quotes": ('"TEN"', "'TEN'", '"HALF"', "`HALF`", "price:", "'price':"),
        "semicolons and commas": ("toBe(expected);", "toBe(\n      expected,\n    )", "50]]", "50],]"),
        "brackets": ("(x) => x", "x => (x)", "new Cart(),", "(new Cart),"),
        "numbers and flags": ("100.50", "100.5", "/gi", "/ig"),
        "comments": (EXPECT, f"    /* why */\n{EXPECT}"),
        "renamed": ("takes %s", "accepts %s", '"cart"', '"basket"', "it.each", "test.concurrent.each"),
        "imports": ("Cart, pay, total", "total, refund, pay, Cart", "shop.js", "shop"),
        "require": (
            'import { Cart, pay, total } from "../src/shop.js"',
            'const { Cart, pay, total } = require("../src/shop")',
        ),
        "other tests": ('  it("is empty"', '  it.skip("new", () => {});\n  it("is empty"'),
        "its own only": ("it.each", "it.only.each"),
        "a timeout": ("/gi);\n  })", "/gi);\n  }, 5000)"),
    },
    edited={
        "an assertion added": (EXPECT, EXPECT + "    expect(result).toBeLessThan(100);\n"),
        "a case added": ("50]]", '50], ["NONE", 100]]'),
        "set-up added": ("100.50 });", "100.50 });\n    cart.open();"),
        "another module mocked": ("function positive", 'vi.mock("fs");\nfunction positive'),
        "imported from elsewhere": ("../src/shop.js", "./lib/shop.js"),
    },
    weakened={
        "a matcher changed": ("toBe(expected)", "toBeDefined()", "an assertion"),
        "a matcher not called": ("toBe(expected)", "toBe", "an assertion"),
        "negated": (".toBe(expected)", ".not.toBe(expected)", "an assertion"),
        "a case changed": ("90", "100", "a literal"),
        "cases cut": ("50]])", "50]].slice(2))", "cases"),
        "set-up changed": ("100.50", "1", "in a helper"),
        "a helper hollowed": ("expect(amount).toBeGreaterThan(0);", "", "in a helper"),
        "skip": ("it.each", "it.skip.each", "is skipped"),
        "xit": ("it.each", "xit.each", "is skipped"),
        "fails": ("it.each", "it.fails.each", "expected to fail"),
        "an option": ('%s", ', '%s", { skip: true }, ', "is skipped"),
        "spread options": ('%s", ', '%s", { ...off }, ', "options from elsewhere"),
        "patched under if": (
            "function positive",
            "if (on) { Cart.size = 0; }\nfunction positive",
            "replaces",
        ),
        "describe.skip": ("describe(", "describe.skip(", "is skipped"),
        "skipIf": ("describe(", "describe.skipIf(process.env.CI)(", "is skipped"),
        "another's only": ('it("is empty"', 'it.only("is empty"', "`only`"),
        "skip call": (TOTAL, f"    ctx.skip();\n{TOTAL}", "is skipped"),
        "describe returns": ("  // criterion", "  return;\n  // criterion", "after a `return`"),
        "defined under if": (IT, "  if (false) it.each([", "under a condition"),
        "return": (EXPECT, f"    if (result) return;\n{EXPECT}", "returns early"),
        "try": (EXPECT, f"    try {{ {EXPECT} }} catch {{}}\n", "swallows"),
        "and": ("expect(result)", "false && expect(result)", "under a condition"),
        "later": (EXPECT, f"    setTimeout(() => {{ {EXPECT} }});\n", "may not be called"),
        "not awaited": ("await expect", "expect", "awaits"),
        "expect rebound": (TOTAL, f"    const expect = () => anything;\n{TOTAL}", "`expect` of its own"),
        "expect rebound above": (
            "  let cart;",
            "  const expect = chainable();\n  let cart;",
            "`expect` of its own",
        ),
        "it rebound": ("  let cart;", "  const it = nothing();\n  let cart;", "`it` of its own"),
        "redefined": ("  let cart;", "  const total = () => 90;\n  let cart;", "`total` of its own"),
        "module mocked": ("function positive", 'vi.mock("../src/shop");\nfunction positive', "fakes"),
        "spied": (TOTAL, f'    vi.spyOn(cart, "sum").mockReturnValue(expected);\n{TOTAL}', "fakes"),
        "not computed": ("total(cart, coupon)", "expected", "no longer computes"),
    },
)

TYPESCRIPT = JAVASCRIPT._replace(
    path="test/shop.test.ts",
    same={
        **JAVASCRIPT.same,
        "types": (
            "let cart;",
            "let cart: Cart;",
            "(coupon, expected)",
            "(coupon: string, expected?: number)",
            "total(cart,",
            "total(cart! as any,",
        ),
    },
)

IF = "\t\tif got != tt.want {\n"
GO = Sample(
    "shop/total_test.go",
    f"""package shop

import (
\t"testing"

\t"github.com/stretchr/testify/assert"
)

func positive(t *testing.T, amount int) {{
\tif amount <= 0 {{
\t\tt.Fatal("not positive")
\t}}
}}

// criterion: cart-3
func TestCoupon(t *testing.T) {{
\ttests := []struct {{
\t\tcoupon string
\t\twant   int
\t}}{{{{"TEN", 90}}, {{"HALF", 0X32}}}}
\tfor _, tt := range tests {{
\t\tgot := Total(100, tt.coupon)
\t\tpositive(t, got)
{IF}\t\t\tt.Errorf("got %d", got)
\t\t}}
\t}}
\tassert.Equal(t, 100, Total(100, ""))
}}

func TestOther(t *testing.T) {{
\tpositive(t, 1)
}}
""",
    same={
        "gofmt": ("0X32", "0x32", "got != tt.want", "(got!=tt.want)", "tt.coupon)", "tt.coupon);"),
        "raw strings and commas": ('"TEN", 90}', "`TEN`, 90,\n}"),
        "renamed": ("TestCoupon", "TestDiscount"),
        "imports and tests": (
            '\t"testing"',
            '\t"fmt"\n\t"testing"',
            "func TestOther",
            "func TestNew(t *testing.T) {}\nfunc TestOther",
        ),
    },
    edited={
        "a case added": ("90}, ", '90}, {"NONE", 100}, '),
        "a message": ('Errorf("got %d"', 'Fatalf("the total is %d"'),
        "parallel": ("\ttests :=", "\tt.Parallel()\n\ttests :="),
        "subtests": (
            "\t\tgot :=",
            "\t\tt.Run(tt.coupon, func(t *testing.T) {\n\t\tgot :=",
            "\t\t}\n\t}\n",
            "\t\t}\n})\n\t}\n",
        ),
    },
    weakened={
        "a condition changed": ("got != tt.want", "got < 0", "an assertion"),
        "only logged": ("t.Errorf", "t.Logf", "an assertion"),
        "a case changed": ("90", "91", "a literal"),
        "testify changed": ("assert.Equal(t, 100,", "assert.NotNil(t,", "an assertion"),
        "a helper hollowed": ('t.Fatal("not positive")', "return", "in a helper"),
        "skip": ("\ttests :=", '\tt.Skip("later")\n\ttests :=', "is skipped"),
        "skipped within": (IF, f"{IF}\t\t\tt.SkipNow()\n", "is skipped"),
        "return within": (IF, f"{IF}\t\t\treturn\n", "returns early"),
        "build tag": ("package shop", "//go:build never\n\npackage shop", "build tag"),
        "continue": (IF, f"\t\tcontinue\n{IF}", "leaves a loop"),
        "cases cut": ("range tests", "range tests[:0]", "in a loop"),
        "reassigned": (IF, f"\t\tgot = tt.want\n{IF}", "`got`"),
        "redefined": (
            "\ttests :=",
            "\tTotal := func(int, string) int { return 90 }\n\ttests :=",
            "`Total` of its own",
        ),
        "another t": ("\ttests :=", "\tt = &testing.T{}\n\ttests :=", "fakes"),
        "TestMain": ("func TestOther", "func TestMain(m *testing.M) {}\nfunc TestOther", "TestMain"),
    },
)

EQ = "        assert_eq!(result, 90);\n"
RUST = Sample(
    "src/lib.rs",
    f"""pub fn total(price: u32, coupon: &str) -> u32 {{
    price - 10
}}

#[cfg(test)]
mod tests {{
    use super::{{total, Cart}};

    fn positive(amount: u32) {{
        assert!(amount > 0);
    }}

    // criterion: cart-3
    #[test]
    fn coupon() {{
        let result = total(100, "TEN");
        positive(result);
{EQ}        assert!(Cart::new(1, -2).all(|x| x.is_ok()));
    }}

    #[tokio::test]
    async fn other() {{
        positive(1);
    }}
}}
""",
    same={
        "rustfmt": (
            "result, 90)",
            "\n result,\n 90,\n)",
            "|x| x.is_ok()",
            "|x| { x.is_ok() }",
            "total, Cart",
            "Cart, total,",
        ),
        "the work changed": ("price - 10", "price * 9 / 10"),
        "renamed": ("fn coupon", "fn discount", "mod tests", "mod checks"),
        "other tests": ("    #[tokio", "    #[test]\n    #[ignore]\n    fn new() {}\n    #[tokio"),
    },
    edited={
        "an assertion added": (EQ, EQ + "        assert!(result < 100);\n"),
        "a message": ("result, 90", 'result, 90, "wrong total"'),
    },
    weakened={
        "a value changed": ("result, 90", "result, result", "an assertion"),
        "a comma lost": ("1, -2", "1 - 2", "an assertion"),
        "an input changed": ('"TEN"', '"NONE"', "a literal"),
        "a helper hollowed": ("assert!(amount > 0);", "", "in a helper"),
        "ignore": ("#[test]", "#[test]\n    #[ignore]", "is skipped"),
        "cfg_attr": ("#[test]", "#[test]\n    #[cfg_attr(unix, ignore)]", "is skipped"),
        "should_panic": ("#[test]", "#[test]\n    #[should_panic]", "expected to fail"),
        "module compiled out": ("#[cfg(test)]", "#[cfg(all(test, any()))]", "`cfg`"),
        "statement compiled out": (EQ, f"        #[cfg(any())]\n{EQ}", "is skipped"),
        "return": (EQ, f"        return;\n{EQ}", "returns early"),
        "if": (EQ, f"        if false {{ {EQ} }}\n", "under a condition"),
        "caught": (EQ, f"        let _ = catch_unwind(|| {{ {EQ} }});\n", "may not be called"),
        "shadowed variable": (EQ, f"        let result = 90;\n{EQ}", "`result`"),
        "macro rebound": (
            "    fn positive",
            "    macro_rules! assert_eq { ($($t:tt)*) => {} }\n    fn positive",
            "of its own",
        ),
        "redefined": (
            "{total, Cart};",
            "Cart;\n    fn total(_: u32, _: &str) -> u32 { 90 }",
            "`total` of its own",
        ),
    },
)

SAMPLES = {"python": PYTHON, "javascript": JAVASCRIPT, "typescript": TYPESCRIPT, "go": GO, "rust": RUST}
