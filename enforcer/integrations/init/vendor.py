"""The Action as files of the user's repository, packed from this copy of Enforcer with no network or build tool."""

import base64
import hashlib
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from packaging.version import InvalidVersion, Version

import enforcer
from enforcer import DISTRIBUTION, __version__
from enforcer.core.errors import EnforcerError
from enforcer.core.paths import (
    GITLAB_CI,
    PRE_COMMIT_CONFIG,
    PREK_CONFIG,
    VENDOR_FOLDER,
    WORKFLOW_FOLDER,
    is_gitlab_ci,
    is_workflow,
)
from enforcer.integrations.init.plan import SetupPlan

_NAME = DISTRIBUTION.replace("-", "_")
_WHEEL = f"{_NAME}-{__version__}-py3-none-any.whl"
# A clone has these beside the package, and pyproject.toml puts them inside it.
_FROM_THE_CLONE = ("action.yml", "LICENSE", "requirements", "schemas")
_BESIDE_THE_WHEEL = (
    "action.yml",
    "requirements/install.sh",
    "requirements/core.txt",
    "requirements/browser.txt",
)
# They outrank the project's own, which may ignore wheels, send them to LFS or give a script CRLF.
_FOR_GIT = {
    ".gitignore": b"!*\n",
    ".gitattributes": b"* -text -filter -ident -working-tree-encoding linguist-vendored\n",
}
_LARGE_FILES_HOOK = "check-added-large-files"


def is_vendored_copy_used(plan: SetupPlan) -> bool:
    """Whether a workflow or the pipeline will name it."""
    files = {*plan.inside(WORKFLOW_FOLDER).glob("*"), *plan.inside(".gitlab").rglob("*.y*ml"), *plan.writes}
    paths = [path for path in map(plan.shown, files) if is_workflow(path) or is_gitlab_ci(path)]
    return any(VENDOR_FOLDER[:-1] in plan.planned(path) for path in (*paths, GITLAB_CI))


def plan_vendored_copy(plan: SetupPlan) -> None:
    # Its own .gitignore can bring back any file, but is not read inside a folder that is ignored.
    if rule := plan.repository.ignore_rules([VENDOR_FOLDER]).get(VENDOR_FOLDER):
        raise EnforcerError(
            f"Git ignores {VENDOR_FOLDER}, where CI is to find Enforcer, because of {rule}.",
            "Nothing was changed. Take that rule out: evidence and approvals must be committed there too.",
        )
    if newer := _newer_version(plan):
        plan.notes.append(f"{VENDOR_FOLDER} holds Enforcer {newer} and was kept. Upgrade this {__version__}.")
        return
    package = dict(_package_files())
    files = {name: package[f"enforcer/{name}"] for name in _BESIDE_THE_WHEEL} | _FOR_GIT
    for name, content in files.items():
        file = plan.inside(VENDOR_FOLDER + name)
        if not file.is_file() or file.read_bytes() != content:
            plan.writes[file] = content
    wheel, members = plan.inside(VENDOR_FOLDER + _WHEEL), _with_metadata(package)
    plan.removals += [other for other in _wheels(plan) if other != wheel]
    if not _holds(wheel, members):
        plan.writes[wheel] = _packed(members)
        plan.notes.append(f"CI runs the copy of Enforcer {__version__} in {VENDOR_FOLDER}. Commit all of it.")
        if any(_LARGE_FILES_HOOK in plan.read(path).text for path in (PRE_COMMIT_CONFIG, PREK_CONFIG)):
            plan.notes.append(
                "Your hook against large files may refuse its wheel. Leave that hook out of this one commit:\n"
                f"git add --all && SKIP={_LARGE_FILES_HOOK} git commit"
            )


def plan_vendored_copy_removal(plan: SetupPlan) -> None:
    files = [plan.inside(VENDOR_FOLDER + name) for name in (*_BESIDE_THE_WHEEL, *_FOR_GIT)]
    plan.removals += [file for file in (*files, *_wheels(plan)) if file.is_file()]


def _wheels(plan: SetupPlan) -> list[Path]:
    return sorted(plan.inside(VENDOR_FOLDER).glob("*.whl"))


def _newer_version(plan: SetupPlan) -> Version | None:
    """Everyone runs `init` for their clone's hooks, and an old one must not undo the team's upgrade."""
    for wheel in _wheels(plan):
        with suppress(InvalidVersion):
            version = Version(wheel.name.removeprefix(f"{_NAME}-").partition("-")[0])
            if version > Version(__version__):
                return version
    return None


def _package_files() -> Iterator[tuple[str, bytes]]:
    """The same from an installed copy and from a clone, also one that git gave CRLF."""
    package = Path(enforcer.__file__).parent
    places = {package: package}
    if not (package / _FROM_THE_CLONE[0]).exists():
        places |= {package.parent / name: package.parent for name in _FROM_THE_CLONE}
    for place, root in places.items():
        for file in filter(Path.is_file, (place, *place.rglob("*"))):
            name = file.relative_to(root).as_posix()
            if not re.search(r"(^|/)(\.|__pycache__/)|(~|\.pyc|\.orig)$", name):
                content = file.read_bytes()
                yield f"enforcer/{name}", content if b"\0" in content else content.replace(b"\r\n", b"\n")


def _with_metadata(package: dict[str, bytes]) -> dict[str, bytes]:
    """A wheel's members, in order. It requires what is locked, since an editable install's metadata goes stale."""

    def locked(name: str) -> list[str]:
        return re.findall(r"(?m)^(\w.*?) \\$", package[f"enforcer/requirements/{name}.txt"].decode())

    core = locked("core")
    browser = [
        f'{one} {"and" if ";" in one else ";"} extra == "browser"'
        for one in locked("browser")
        if one not in core
    ]
    fields = [
        *("Metadata-Version: 2.1", f"Name: {DISTRIBUTION}", f"Version: {__version__}"),
        *("Requires-Python: >=3.11", "Provides-Extra: browser"),
        *(f"Requires-Dist: {requirement}" for requirement in (*core, *browser)),
    ]
    about = {
        "METADATA": fields,
        "WHEEL": ["Wheel-Version: 1.0", "Generator: enforcer", "Root-Is-Purelib: true", "Tag: py3-none-any"],
        "entry_points.txt": ["[console_scripts]", "enforcer = enforcer.cli.entry:main"],
    }
    folder = f"{_NAME}-{__version__}.dist-info/"
    members = dict(sorted(package.items())) | {folder + name: _lines(rows) for name, rows in about.items()}
    record = [f"{name},sha256={_digest(content)},{len(content)}" for name, content in members.items()]
    return members | {f"{folder}RECORD": _lines([*record, f"{folder}RECORD,,"])}


def _lines(rows: list[str]) -> bytes:
    return "".join(f"{row}\n" for row in rows).encode()


def _digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()


def _packed(members: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as wheel:
        for name, content in members.items():
            # No clock and no system leaves its mark.
            entry = zipfile.ZipInfo(name, (1980, 1, 1, 0, 0, 0))
            entry.create_system, entry.external_attr = 3, 0o100644 << 16
            wheel.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _holds(file: Path, members: dict[str, bytes]) -> bool:
    """By content, since another Python's zlib packs the same files into other bytes."""
    try:
        with zipfile.ZipFile(file) as wheel:
            sizes = [(entry.filename, entry.file_size) for entry in wheel.infolist()]
            is_alike = sizes == [(name, len(content)) for name, content in members.items()]
            is_alike = is_alike and all(wheel.read(name) == content for name, content in members.items())
        # A zip reader passes over whatever follows the record that ends the archive.
        return is_alike and file.read_bytes()[-22:].startswith(b"PK\5\6")
    except Exception:  # zipfile has many ways to fail on a damaged file, and each means: write it afresh
        return False
