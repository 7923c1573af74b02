import pytest

from enforcer.core.errors import EnforcerError
from tests.support.verifying import LIST, run_check

FILES = {
    "README.md": "Thanks to the old\r\nmaintainer.\r\n".encode("utf-16"),
    "docs/README.md": "TODO",
    "pages/[id].tsx": "page",
    ".gitignore": "dist/\n",
    "dist/app.js": "built",
    LIST: "remove rumour",
    ".enforcer/evidence/a/output.txt": "rumour",
}


@pytest.mark.parametrize(
    ("check", "passed", "detail"),
    [
        (["README.md", "./docs/", "pages/[id].tsx", "dist/app.js", "dist"], True, "README.md exists"),
        ("missing.md", False, "no file matches missing.md"),
        ({"path": "*.orig", "exists": False}, True, "no file matches"),
        ({"path": "docs", "exists": False}, False, "docs/README.md exists"),
        ({"path": "README.md", "contains": "old maintainer", "absent": "TODO"}, True, "is in README.md"),
        ({"path": "*.md", "absent": "TODO"}, False, '"TODO" is in docs/README.md'),
        ({"path": "**", "absent": "OLD maintainer", "ignore_case": True}, False, "is in README.md"),
        ({"path": "**", "absent": ["rumour", "built"]}, True, "not in any of 4 files"),
        ({"path": "*.mdd", "absent": "TODO"}, False, "no file matches *.mdd"),
        ({"path": "pages/[id].*", "contains": "form"}, False, '"form" is not in pages/[id].tsx'),
    ],
)
def test_files(repo, check, passed, detail):
    repo.write(FILES)
    outcome = run_check(repo, {"file": check})
    assert outcome.passed == passed and detail in outcome.detail


@pytest.mark.parametrize("path", ["../outside.txt", "link.txt"])
def test_nothing_outside_the_repository_is_read(repo, path):
    repo.write({"../outside.txt": "private", "a.txt": "a"})
    (repo.root / "link.txt").symlink_to("../outside.txt")
    with pytest.raises(EnforcerError, match="outside the repository"):
        run_check(repo, {"file": {"path": path, "contains": "private"}})
    assert not run_check(repo, {"file": {"path": "*.txt", "contains": "private"}}).passed
