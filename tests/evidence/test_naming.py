import json

import pytest

from enforcer.contracts.discovery import read_contract
from enforcer.evidence.binding import Names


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
