import subprocess
import sys

import pytest

from enforcer.source.languages import is_test_code, language_of, may_hold_tests


@pytest.mark.parametrize(
    ("path", "language", "holds", "is_test"),
    [
        ("tests/test_shop.py", "python", True, True),
        ("shop/tests.py", "python", True, True),
        ("conftest.py", "python", False, True),
        ("shop/contest.py", "python", False, False),
        ("shop/testimonials.py", "python", True, False),
        ("shop/spec/model.py", "python", False, False),
        ("src/cart.spec.tsx", "tsx", True, True),
        ("src/__tests__/cart.mjs", "javascript", True, True),
        ("vitest.config.ts", "typescript", False, True),
        ("src/latest.ts", "typescript", False, False),
        ("cart_test.go", "go", True, True),
        ("src/lib.rs", "rust", True, False),
        ("src/test/java/CartTest.java", None, False, True),
        ("spec/cart_spec.rb", None, False, True),
    ],
)
def test_a_file_is_known_by_its_name(path, language, holds, is_test):
    assert (language_of(path), may_hold_tests(path), is_test_code(path)) == (language, holds, is_test)


def test_asking_does_not_load_tree_sitter():
    code = "import sys, enforcer.source.languages, enforcer.source.mentions; sys.exit('tree_sitter' in sys.modules)"

    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
