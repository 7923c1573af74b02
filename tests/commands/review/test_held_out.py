"""The owner sees a held-out test that fails, and decides on its pass without giving it away."""

import pytest

from tests.support import shop

pytestmark = pytest.mark.slow

FAILS = "\n\ndef test_cart_2_zebra():\n    assert shop.coupon(77770) == 7777\n"


def test_a_failing_pass_is_shown_and_can_only_be_rejected(owner, repo, tmp_path):
    shop.start(repo, {".enforcer/allowed_signers": owner.signer})
    shop.prove(repo)
    (tmp_path / "kept").mkdir()
    (tmp_path / "kept" / "test_zebra.py").write_text(shop.module(FAILS))

    def review(*arguments):
        return repo.enforcer("review", "--held-out", tmp_path / "kept", *arguments)

    page = review("--format", "html").stdout
    assert "To decide: 1 failing pass" in page and "shop.coupon(77770) == 7777" in page

    refused = review("--accept", "cart-2", "--sign", owner.key)
    assert (refused.returncode, "A test of cart-2 fails" in refused.stderr) == (2, True)

    assert review("--reject", "cart-2", "--reason", "Try large sums", "--sign", owner.key).returncode == 0
    assert repo.check().contracts[0].passing == 1
    assert "Try large sums" in repo.git("diff", "--cached") and "zebra" not in repo.git("diff", "--cached")
    assert [file for file in repo.root.rglob("*") if file.is_file() and b"zebra" in file.read_bytes()] == []
