"""The level `attached`: which files prove a pass, and which do not."""

import io

import pytest
from PIL import Image

from tests.support.repo import PASSING_LOG, feature, picture, rules

LIST = "feature_list.json"
FAILING_LOG = "===== 1 failed, 2 passed in 0.12s =====\n"


def entries(*passing, **fields):
    return [
        feature(name, passes=name in passing, **(fields if name in passing else {}))
        for name in ("f-1", "f-10")
    ]


def flip(repo, files, **fields):
    repo.commit({LIST: entries(), "src/app.py": "print(1)\n", "logo.png": picture(9)})
    repo.commit()
    repo.stage({LIST: entries("f-1", **fields), **files})
    return repo.check(staged=True)


def blank():
    buffer = io.BytesIO()
    Image.new("RGB", (64, 48), "white").save(buffer, "PNG")
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("path", "cited"),
    [
        ("evidence/f-1.png", None),
        ("verification/F-1_login/step 1.png", None),
        ("evidence/001-login.png", None),
        (".enforcer/evidence/f-1/shot.png", None),
        ("docs/evidence/run-3/f-1.png", None),
        ("shots/a b.png", "shots/a b.png"),
        ("shots/a.png", "./shots\\a.png"),
        ("shots/a.png", ["src/app.py", {"type": "screenshot", "path": "shots/a.png"}]),
        ("shots/a.png", "Checked in Chrome (see shots/a.png)."),
        ("evidence/run/a.png", "evidence/run/"),
    ],
)
def test_an_artifact_by_place_or_by_field_proves_a_pass(repo, path, cited):
    report = flip(repo, {path: picture()}, evidence=cited)
    assert report.findings == ()
    assert report.contracts[0].proofs[1].artifacts == (path,)
    assert (report.contracts[0].proofs[1].level, report.contracts[0].proven) == ("attached", 1)


@pytest.mark.parametrize(
    ("files", "cited", "rule", "words"),
    [
        ({}, None, "evidence-missing", "no evidence"),
        ({}, "Tested by hand, works", "evidence-missing", "Prose is not evidence"),
        ({"evidence/f-10.png": picture()}, None, "evidence-missing", "no evidence"),
        ({"evidence/f-1x.png": picture()}, None, "evidence-missing", "no evidence"),
        ({}, "shots/none.png", "evidence-invalid", "not in the checked files"),
        ({}, "../outside.png", "evidence-invalid", "outside the repository"),
        ({}, "src/app.py", "evidence-invalid", "is not a picture"),
        ({}, LIST, "evidence-invalid", "the contract itself"),
        ({"evidence/f-1.txt": ""}, None, "evidence-invalid", "empty"),
        ({"evidence/f-1.png": blank()}, None, "evidence-invalid", "blank"),
        ({"evidence/f-1.png": picture()[:900]}, None, "evidence-invalid", "f-1.png"),
        (
            {"evidence/f-1.txt": FAILING_LOG, "evidence/f-1.png": picture()},
            None,
            "evidence-invalid",
            "f-1.txt",
        ),
        ({}, "logo.png", "evidence-stale", "before this change"),
        ({"evidence/f-1.png": picture(9)}, None, "evidence-stale", "before this change"),
    ],
)
def test_what_proves_nothing(repo, files, cited, rule, words):
    (finding,) = flip(repo, files, evidence=cited).findings
    assert (finding.rule, finding.criterion) == (rule, "f-1")
    assert words in finding.message


def test_an_artifact_must_be_staged_and_the_ignore_line_is_named(repo):
    repo.commit({LIST: entries(), ".gitignore": "*.log\n"})
    repo.stage({LIST: entries("f-1"), "evidence/f-1.log": PASSING_LOG})
    assert ".gitignore:1 (*.log)" in repo.check(staged=True).findings[0].fix
    repo.write({"evidence/f-1.log": None, "evidence/f-1.txt": PASSING_LOG})
    assert "git add evidence/f-1.txt" in repo.check(staged=True).findings[0].fix
    assert repo.check().ok


def test_a_link_out_of_the_repository_is_no_artifact(repo, tmp_path):
    (tmp_path / "real.txt").write_text(PASSING_LOG)
    (repo.root / "evidence").mkdir()
    repo.commit({LIST: entries()})
    (repo.root / "evidence/f-1.txt").symlink_to(tmp_path / "real.txt")
    repo.stage({LIST: entries("f-1")})
    assert rules(repo.check(staged=True)) == rules(repo.check()) == ["evidence-invalid"]


def test_an_lfs_pointer_stands_for_its_object(repo):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize 1234\n"
    assert flip(repo, {"evidence/f-1.png": pointer}).findings == ()


def test_the_previous_commit_counts_for_a_staged_flip_and_no_earlier_one(repo):
    repo.commit({LIST: entries()})
    repo.commit({"evidence/f-1.png": picture()})
    repo.stage({LIST: entries("f-1")})
    assert repo.check(staged=True).ok
    repo.commit({LIST: entries()})
    repo.stage({LIST: entries("f-1")})
    assert rules(repo.check(staged=True)) == ["evidence-stale"]


def test_a_renamed_log_is_not_new(repo):
    repo.commit({LIST: entries(), "old.txt": PASSING_LOG})
    repo.commit()
    repo.stage({LIST: entries("f-1"), "old.txt": None, "evidence/f-1.txt": PASSING_LOG})
    assert rules(repo.check(staged=True)) == ["evidence-stale"]


def test_an_earlier_failed_attempt_does_not_block_a_good_run(repo):
    repo.commit({LIST: entries(), "evidence/f-1/first.txt": FAILING_LOG})
    repo.stage({LIST: entries("f-1"), "evidence/f-1/second.txt": PASSING_LOG, "evidence/f-1/stderr.txt": ""})
    assert repo.check(staged=True).findings == ()


@pytest.mark.parametrize(
    "copy", [{"evidence/f-10.png": picture()}, {"evidence/f-10.bmp": picture(kind="BMP")}]
)
@pytest.mark.parametrize("together", [True, False])
def test_one_picture_proves_one_criterion(repo, copy, together):
    flip(repo, {"evidence/f-1.png": picture()})
    if not together:
        repo.commit()
    repo.stage({LIST: entries("f-1", "f-10"), **copy})
    assert [(entry.rule, entry.criterion) for entry in repo.check(staged=True).findings] == [
        ("evidence-reused", "f-10")
    ]


def test_a_shared_log_is_a_warning(repo):
    repo.commit({LIST: entries()})
    repo.stage({LIST: entries("f-1", "f-10", evidence="run.txt"), "run.txt": PASSING_LOG})
    report = repo.check(staged=True)
    assert (rules(report), rules(report, "warning"), report.contracts[0].proven) == (
        [],
        ["evidence-reused"],
        2,
    )


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"shot.png": None}, ["evidence-missing"]),
        ({"shot.png": blank()}, ["evidence-invalid"]),
        ({LIST: entries("f-1")}, ["evidence-missing"]),
        ({"shot.png": picture(2)}, []),
        ({"shot.png": None, "new.png": picture(), LIST: entries("f-1", evidence="new.png")}, []),
    ],
)
def test_a_pass_keeps_its_evidence(repo, files, expected):
    repo.commit({LIST: entries("f-1", evidence="shot.png"), "shot.png": picture()})
    repo.stage(files)
    assert rules(repo.check(staged=True)) == expected


def test_reordering_keeps_evidence_that_is_named_by_position(repo):
    first, second = ({"description": text, "passes": text == "One"} for text in ("One", "Two"))
    repo.commit({LIST: [first, second], "evidence/1.png": picture()})
    repo.stage({LIST: [second, first]})
    assert repo.check(staged=True).findings == ()


def test_inherited_passes_are_one_warning_and_only_where_the_file_changed(repo):
    passed = [feature(f"n{number}", passes=True) for number in range(150)]
    repo.commit({LIST: passed})
    repo.stage({"x": "1"})
    assert repo.check(staged=True).findings == ()
    repo.stage({LIST: passed[::-1]})
    (finding,) = repo.check(staged=True).findings
    assert (finding.rule, finding.severity) == ("evidence-inherited", "warning")
    assert finding.message.startswith("150 passes")


def test_a_criterion_born_passing_needs_evidence(repo):
    repo.stage({LIST: entries("f-1")})
    assert rules(repo.check(staged=True)) == ["evidence-missing"]


@pytest.mark.parametrize(
    ("level", "words"), [("recorded", "demands recorded"), ("replayed", "nothing to replay")]
)
def test_the_configuration_can_demand_more(repo, level, words):
    repo.commit({"enforcer.toml": f'[evidence]\nlevel = "{level}"'})
    report = flip(repo, {"evidence/f-1.png": picture()})
    (finding,) = report.findings
    assert (finding.rule, report.contracts[0].proven) == ("evidence-insufficient", 0)
    assert words in finding.message


@pytest.mark.parametrize(
    ("target", "expected"),
    [("../run.txt", []), ("../none.txt", ["evidence-invalid"]), ("f-1.txt", ["evidence-invalid"])],
)
def test_a_link_inside_the_repository_stands_for_its_target(repo, target, expected):
    repo.commit({LIST: entries()})
    (repo.root / "evidence").mkdir()
    (repo.root / "evidence/f-1.txt").symlink_to(target)
    repo.stage({LIST: entries("f-1"), "run.txt": PASSING_LOG})
    assert rules(repo.check(staged=True)) == expected


def test_a_new_link_to_an_old_file_is_not_new_evidence(repo):
    repo.commit({LIST: entries(), "logo.png": picture()})
    repo.commit()
    (repo.root / "evidence").mkdir()
    (repo.root / "evidence/f-1.png").symlink_to("../logo.png")
    repo.stage({LIST: entries("f-1")})
    assert rules(repo.check(staged=True)) == ["evidence-stale"]


def test_a_crash_proves_no_new_pass_and_an_old_one_blocks_no_later_commit(repo):
    report = flip(repo, {"evidence/f-1.txt": f"{PASSING_LOG}Segmentation fault (core dumped)\n"})
    assert rules(report) == ["evidence-invalid"]
    repo.commit()
    repo.stage({"src/app.py": "print(2)\n", LIST: entries("f-1", "f-10"), "evidence/f-10.txt": PASSING_LOG})
    assert [found for found in repo.check(staged=True).findings if found.severity == "error"] == []
