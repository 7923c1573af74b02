"""requirements/ is what CI jobs install from. Where one of these fails, run scripts/lock."""

import re
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.places import ROOT

PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
RUNTIME = PYPROJECT["project"]["dependencies"]
DECLARED = {
    "core": RUNTIME,
    "build": PYPROJECT["build-system"]["requires"],
    "browser": PYPROJECT["project"]["optional-dependencies"]["browser"],
}
ENTRY = r"([\w.-]+)==(\S+)(?: ; [^\n]*)?(?: \\\n    --hash=sha256:[0-9a-f]{64})+\n((?:    #[^\n]*\n)*)"


def pins(name):
    text = (ROOT / "requirements" / f"{name}.txt").read_text(encoding="utf-8")
    assert re.sub(ENTRY, "", text) == "" and "://" not in text, "only pins with hashes, and no index"
    return re.findall(ENTRY, text)


@pytest.mark.parametrize("name", DECLARED)
def test_every_declared_dependency_is_pinned_to_a_version_that_it_allows(name):
    for wanted in map(Requirement, DECLARED[name]):
        versions = [
            version for package, version, _ in pins(name) if package == canonicalize_name(wanted.name)
        ]
        # A dependency of one platform does not bind the pins of the others.
        fits = any if wanted.marker else all
        assert versions and fits(version in wanted.specifier for version in versions), wanted


def test_nothing_is_locked_for_a_dependency_that_has_gone():
    direct = {package for package, _, reasons in pins("core") if "enforcer (pyproject.toml)" in reasons}
    assert direct == {canonicalize_name(Requirement(line).name) for line in RUNTIME}


def test_the_locks_agree():
    core, build, browser = ({package: version for package, version, _ in pins(name)} for name in DECLARED)
    assert core | build | browser == browser | build | core
