"""What is kept in the git folder makes a check quicker, and never changes its answer."""

import os
import pickle

import pytest

from enforcer.core.git.derived import Derivation, Derived
from tests.support import shop
from tests.support.repo import feature, rules
from tests.support.verifying import LIST

KIND = Derivation[object]("kind")


def kept_files(folder):
    return [file for file in folder.rglob("*") if file.is_file()]


def keep(folder, key, value):
    derived = Derived(folder)
    assert derived.get(KIND, key, lambda: value) == value
    derived.save()


def test_a_value_is_worked_out_once_and_checks_that_overlap_lose_nothing(tmp_path):
    slower = Derived(tmp_path)
    slower.get(KIND, "first", lambda: None)
    keep(tmp_path, "second", b"x" * 500_000)
    slower.save()
    later = Derived(tmp_path)
    assert later.get(KIND, "first", lambda: "again") is None
    assert later.get(KIND, "second", lambda: "again") == b"x" * 500_000


def test_a_kept_file_cannot_run_code(tmp_path):
    class Planted:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    folder = tmp_path / "derived"
    keep(folder, "key", 1)
    for content in (Planted(), {"key": pickle.dumps(Planted())}):
        keep(folder, "other", 1)
        kept_files(folder)[0].write_bytes(pickle.dumps(content))
        assert Derived(folder).get(KIND, "key", lambda: 2) == 2
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("damage", [lambda old: old, lambda old: old[:-9], lambda old: b"\0" * 99])
def test_a_cheat_is_refused_whatever_is_kept(repo, damage):
    shop.start(repo)
    shop.prove(repo)
    assert repo.check().ok
    files = kept_files(repo.root / ".git/enforcer/derived")
    assert files
    for file in files:
        file.write_bytes(damage(file.read_bytes()))
    assert repo.check().ok
    repo.write({shop.TESTS: shop.module(shop.TOTAL.replace("== 5", ""), shop.COUPON)})
    assert rules(repo.check()) == rules(repo.check()) == ["verification-changed"]


def test_an_edit_among_changes_of_status_is_seen_on_every_check(repo):
    entries = [feature("a"), feature("b")]
    repo.commit({LIST: entries})
    repo.branch()
    for number in range(9):
        entries[0]["notes"] = f"Attempt {number}"
        entries = {3: [*entries, feature("c")], 6: entries[:2]}.get(number, entries)
        repo.commit({LIST: entries})
    assert shop.found(repo.check()) == shop.found(repo.check()) == [("criterion-deleted", "error", "c")]


def test_entries_that_were_kept_are_read_again_once_a_field_is_no_longer_free(repo):
    entries = [feature(f"f-{number}", budget="one day") for number in range(600)]
    repo.commit({LIST: entries, "enforcer.toml": '[contracts]\nfree_fields = ["budget"]\n'})
    edited = [entries[0] | {"budget": "two days"}, *entries[1:]]
    repo.stage({LIST: edited})
    assert repo.check(staged=True).ok
    repo.commit({LIST: entries, "enforcer.toml": ""})
    repo.stage({LIST: edited})
    assert rules(repo.check(staged=True)) == rules(repo.check(staged=True)) == ["field-changed"]
