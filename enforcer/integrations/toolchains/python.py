"""uv, Poetry and pip. Each installs into .venv, which replay puts first on PATH."""

import re
import sys
from typing import Any

from enforcer.integrations.toolchains.model import Folder, Toolchain, is_project_code
from enforcer.rules.policy.documents import table

_VENV = "python3 -m venv .venv"
_FOR_TESTS = ("dev", "test", "tests", "testing")
_FORMS = ("requirements-{}.txt", "requirements_{}.txt", "{}-requirements.txt", "requirements/{}.txt")
_REQUIREMENTS = ("requirements.txt", *(form.format(name) for name in _FOR_TESTS for form in _FORMS))


def read(folder: Folder) -> Toolchain | None:
    settings = folder.data("pyproject.toml")
    project = table(settings.get("project"))
    extras = [name for name in _FOR_TESTS if name in table(project.get("optional-dependencies"))]
    groups = [name for name in _FOR_TESTS if name in table(settings.get("dependency-groups"))]
    if folder.has("uv.lock"):
        flags = [
            *(f"--extra {name}" for name in extras),
            *(f"--group {name}" for name in groups if name != "dev"),
        ]
        steps, installer = [" ".join(["uv sync --locked", *flags])], "pip install uv"
    elif folder.has("poetry.lock"):
        flags = [f"--extras {name}" for name in extras] + (
            [] if _has_package(folder, settings) else ["--no-root"]
        )
        # Poetry installs into whichever environment is active, which may be the user's own.
        install = " ".join(['VIRTUAL_ENV="$PWD/.venv" poetry install --no-interaction', *flags])
        steps, installer = [_VENV, install], "pip install poetry"
    elif installs := _pip_arguments(folder, settings, extras, groups):
        steps, installer = [_VENV, *(f".venv/bin/pip install -q {arguments}" for arguments in installs)], None
    else:
        return None
    file, text = folder.nearest(".python-version")
    named = re.match(r"\s*(3\.\d+)", text)
    if not file and "requires-python" in project:
        file = f"{folder.prefix}pyproject.toml"
    version = named[1] if named else f"3.{sys.version_info.minor}"
    is_locked = installer is not None or folder.has(_REQUIREMENTS[0])
    return Toolchain("python", " && ".join(steps), is_locked, installer, version, file)


def _has_package(folder: Folder, settings: dict[Any, Any]) -> bool:
    """`poetry install` fails for an application that has no module of the project's name."""
    poetry = table(table(settings.get("tool")).get("poetry"))
    name = re.sub(r"[-.]", "_", str(table(settings.get("project")).get("name") or poetry.get("name"))).lower()
    places = (f"{folder.prefix}{home}{name}{end}" for home in ("", "src/") for end in ("/", ".py"))
    return "packages" in poetry or any(map(folder.snapshot.under, places))


def _pip_arguments(
    folder: Folder, settings: dict[Any, Any], extras: list[str], groups: list[str]
) -> list[str]:
    """One `pip install` each, since a file with hashes cannot share one."""
    files = list(filter(folder.has, _REQUIREMENTS))
    installs = [f"-r {name}" for name in files]
    has_needs = bool(table(settings.get("project")).get("dependencies") or extras)
    if "build-system" in settings or folder.has("setup.py") or (has_needs and not files):
        installs.append(f"-e '.[{','.join(extras)}]'" if extras else "-e .")
    if groups:
        installs += ["'pip>=25.1'", " ".join(f"--group {name}" for name in groups)]
    # Many projects leave their test runner out of every list. Where one has it, this changes nothing.
    is_listed = any(re.search(r"(?m)^pytest\b", folder.text(name)) for name in files)
    if not is_listed and _has_tests(folder, anywhere=bool(installs)):
        installs.append("pytest")
    return installs


def _has_tests(folder: Folder, anywhere: bool) -> bool:
    """With nothing else to show a project here, tests deep inside may be those of another folder's."""
    homes = r"(.*/)?" if anywhere else r"(tests?/(.*/)?)?"
    pattern = rf"{re.escape(folder.prefix)}{homes}(test_[^/]*|[^/]*_test|conftest)\.py"
    return any(
        re.fullmatch(pattern, path) and is_project_code(path) for path in folder.snapshot.matching("test")
    )
