"""Seeded properties, over generated contracts in every dialect."""

import contextlib
import json
import random
import tempfile
from pathlib import Path

import yaml
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from enforcer.check.options import CheckOptions
from enforcer.commands.fix.repairs import repair
from enforcer.contracts.discovery import read_contract
from enforcer.core.config import parse_config
from enforcer.core.errors import DocumentError
from enforcer.core.git import Repository
from enforcer.core.text import normalise
from tests.support.repo import Repo, rules

quick = settings(
    max_examples=40, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
words = st.text("abcxyz019éжд登录", min_size=1, max_size=6)
sentences = st.lists(words, min_size=1, max_size=5).map(" ".join)
lists = st.lists(st.tuples(sentences, st.booleans()), min_size=2, max_size=5).map(
    lambda rows: [(f"ISC-{number}", text, passes) for number, (text, passes) in enumerate(rows, 1)]
)


def as_json(rows, key="features", text="description"):
    return json.dumps(
        {key: [{"id": name, text: claim, "passes": passes} for name, claim, passes in rows]}, indent=2
    )


def with_status(rows, text, done, waiting, **more):
    return [
        {"id": name, text: claim, "status": done if passes else waiting, **more}
        for name, claim, passes in rows
    ]


WRITERS = {
    "feature_list.json": as_json,
    "features.json": lambda rows: json.dumps(
        [{"name": claim, "passes": passes} for _, claim, passes in rows]
    ),
    "features.yaml": lambda rows: yaml.safe_dump(json.loads(as_json(rows)), allow_unicode=True),
    "prd.json": lambda rows: as_json(rows, "userStories", "title"),
    ".taskmaster/tasks/tasks.json": lambda rows: json.dumps(
        {"tasks": with_status(rows, "title", "done", "pending")}
    ),
    "isc.yaml": lambda rows: yaml.safe_dump(
        {"criteria": with_status(rows, "claim", "pass", "unverified", verification="x")}
    ),
    "ISA.md": lambda rows: "".join(
        f"- [{'x' if passes else ' '}] {name}: {claim}\n" for name, claim, passes in rows
    ),
}
paths = st.sampled_from(list(WRITERS))


@contextlib.contextmanager
def changed(path, before, after):
    with tempfile.TemporaryDirectory() as folder:
        repo = Repo.create(Path(folder) / "project")
        repo.commit({path: before})
        repo.write({path: after})
        yield repo


@quick
@given(lists)
def test_one_contract_in_every_dialect_gives_one_model(rows):
    for path, write in WRITERS.items():
        criteria = read_contract(path, write(rows).encode()).criteria
        assert [
            (entry.id or name, entry.claim, entry.passing)
            for entry, (name, *_) in zip(criteria, rows, strict=True)
        ] == rows


@quick
@given(paths, lists, st.integers(0, 4), sentences | st.none(), sentences)
def test_any_change_to_locked_text_is_refused_and_fixed_without_losing_honest_work(
    path, rows, index, text, extra
):
    index %= len(rows)
    name, claim, passes = rows[index]
    assume(len({text and normalise(text), extra, *(row[1] for row in rows)}) == len(rows) + 2)
    honest = [*rows, ("ISC-9", f"Something quite different, and new: {extra}", False)]
    cheat = [*honest[:index], *([(name, text, passes)] if text else []), *honest[index + 1 :]]
    with changed(path, WRITERS[path](rows), WRITERS[path](cheat)) as repo:
        assert not repo.check().ok
        with Repository.discover(repo.root) as repository:
            repair(repository, CheckOptions())
        (fixed,) = repo.check().contracts
        # Without ids, an unrecognisable rewrite is a new entry, and its pass is set back.
        assert repo.check().ok
        assert {row[1] for row in honest} <= {entry.claim for entry in fixed.contract.criteria}
        assert any(entry.claim == claim and entry.passing == passes for entry in fixed.contract.criteria)


@quick
@given(
    paths,
    lists,
    st.integers(),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_any_reformat_or_reorder_is_silent(path, rows, seed, codec, newline):
    shuffled = [(name, claim.replace(" ", "  "), passes) for name, claim, passes in rows]
    random.Random(seed).shuffle(shuffled)
    text = WRITERS[path](shuffled)
    if path.endswith(".json"):
        text = json.dumps(json.loads(text), indent="\t", sort_keys=True, ensure_ascii=False)
    with changed(path, WRITERS[path](rows), text.replace("\n", newline).encode(codec)) as repo:
        report = repo.check()
        assert rules(report) == rules(report, "note") == []
        assert set(rules(report, "warning")) <= {"evidence-inherited"}


CHECKLISTS = parse_config(b'[contracts]\nchecklists = ["tasks.md"]')
SAMPLE = [("ISC-1", "a (b)", True), ("ISC-2", "c", False)]
noise = st.binary(max_size=8) | st.text('[]{}":,-*&|>#\n `<!~\\', max_size=4).map(str.encode)


@settings(quick, max_examples=600)
@given(
    st.sampled_from([*WRITERS, "tasks.md", "a.loop"]),
    st.lists(st.tuples(st.integers(0, 300), st.integers(0, 40), noise)),
)
def test_no_reader_crashes_on_arbitrary_bytes(path, damage):
    content = WRITERS.get(path, WRITERS["ISA.md"])(SAMPLE).encode()
    for start, length, inserted in damage:
        content = content[:start] + inserted + content[start + length :]
    try:
        contract = read_contract(path, content, CHECKLISTS)
    except DocumentError as error:
        assert error.line >= 1 and error.column >= 1
    else:
        assert contract is None or all(entry.line >= 1 for entry in contract.criteria)
