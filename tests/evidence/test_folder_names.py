"""Ids that Windows or macOS could not keep as folders of their own."""

import json
import ntpath
from unittest import mock

import pytest

from enforcer.contracts import folders
from tests.support.repo import PASSING_LOG, feature, rules
from tests.support.verifying import LIST, invoke

WORK = {"work.txt": "1", "check.py": "assert open('work.txt').read() == '1'\n"}


def listing(*ids, passes=False):
    return [feature(name, passes=passes) | {"description": f"Does {n}"} for n, name in enumerate(ids)]


def verify(repo, *ids):
    for name in ids:
        assert invoke(repo, "verify", name, "--", "python", "check.py").exit_code == 0


def stored(repo):
    return [path.parent.name for path in repo.root.glob(".enforcer/evidence/*/*/receipt.json")]


def as_earlier_versions_named_them():
    return mock.patch.object(folders, "marked", lambda name: name)


@pytest.mark.parametrize("ids", [("aux",), ("NUL.1", "com1"), ("Auth-1", "auth-1", "AUTH-1")])
def test_each_gets_a_folder_that_windows_can_make(repo, ids):
    repo.commit({LIST: listing(*ids, "auxiliary")})
    repo.write(WORK)
    verify(repo, *ids, "auxiliary")
    assert rules(repo.check()) == []
    names = set(map(ntpath.normcase, stored(repo)))
    assert len(names) == len(ids) + 1 and "auxiliary" in names
    assert {name.partition(".")[0] for name in names}.isdisjoint({"aux", "nul", "com1"})


@pytest.mark.parametrize("ids", [("aux",), ("Auth-1", "auth-1")])
def test_an_earlier_receipt_is_found_locks_its_check_and_moves_when_it_is_renewed(repo, ids):
    repo.commit({LIST: listing(*ids)})
    repo.write(WORK)
    with as_earlier_versions_named_them():
        verify(repo, *ids)
    assert sorted(stored(repo)) == sorted(ids) and rules(repo.check()) == []
    repo.commit()
    assert "evidence-stale" in rules(repo.check(edits={"check.py": b"pass\n"}))
    repo.write({"work.txt": "2"})
    assert invoke(repo, "verify", ids[0]).exit_code == 1
    repo.write({"work.txt": "1"})
    verify(repo, ids[0])
    assert ids[0] not in stored(repo) and len(stored(repo)) == len(ids) and rules(repo.check()) == []
    repo.write({"check.py": "assert open('work.txt').read()\n"})
    verify(repo, *ids)
    (finding,) = repo.check().findings
    assert finding.rule == "verification-changed" and all(name in repr(finding) for name in ids)


@pytest.mark.parametrize("renewal", ["verify", "attach", "fail first"])
@pytest.mark.parametrize("is_committed", [True, False])
def test_attached_files_move_with_an_earlier_receipt(repo, renewal, is_committed):
    repo.commit({LIST: listing("aux"), ".gitignore": "*.log\n"})
    repo.write({**WORK, "first.log": PASSING_LOG, "second.log": PASSING_LOG + "\n1 passed\n"})
    with as_earlier_versions_named_them():
        verify(repo, "aux")
        assert invoke(repo, "attach", "aux", "first.log").exit_code == 0
    if is_committed:
        repo.commit()
    if renewal == "attach":
        assert invoke(repo, "attach", "aux", "second.log").exit_code == 0
    else:
        if renewal == "fail first":
            repo.write({"work.txt": "2"})
            assert invoke(repo, "verify", "aux").exit_code == 1
        repo.write({"work.txt": "1", "check.py": WORK["check.py"] + "assert open('work.txt')\n"})
        verify(repo, "aux")
    (file,) = repo.root.glob(".enforcer/evidence/*/*/receipt.json")
    receipt, first = json.loads(file.read_text()), file.with_name("first.txt")
    assert file.parent.name != "aux" and not list(file.parent.with_name("aux").glob("*"))
    assert "first.txt" in receipt["attached"] and first.read_text() == PASSING_LOG
    assert first.relative_to(repo.root).as_posix() in receipt["artifacts"]
    assert receipt["source"] != "attached" and set(rules(repo.check())) <= {"verification-changed"}


def test_adding_a_twin_is_quiet_and_unlocks_nothing(repo):
    base = repo.commit({LIST: listing("auth-1")})
    repo.write(WORK)
    verify(repo, "auth-1")
    repo.commit()
    repo.commit({LIST: [*listing("auth-1", passes=True), listing("auth-1", "Auth-1")[1]]})
    assert rules(repo.check(base=base)) == []
    repo.write({"check.py": "assert open('work.txt').read()\n"})
    invoke(repo, "verify", "auth-1")
    repo.commit()
    assert "verification-changed" in rules(repo.check(base=base))


def test_a_request_is_named_likewise_and_an_earlier_one_stays_open(repo):
    repo.commit({LIST: listing("aux", "con")})
    invoke(repo, "ask", "aux", "--reason", "There is no provider")
    with as_earlier_versions_named_them():
        invoke(repo, "ask", "con", "--reason", "There is no budget")
    assert not list(repo.root.glob(".enforcer/requests/*/aux.json"))
    assert len(repo.check().requests) == 2
