"""npm, pnpm, Yarn and Bun."""

import re
from typing import Any

from enforcer.integrations.toolchains.model import Folder, Toolchain
from enforcer.rules.policy.documents import table

_PNPM_OF_LOCK = {"5": "7", "6": "8"}


def read(folder: Folder) -> Toolchain | None:
    package = folder.data("package.json")
    locked = _locked_install(folder, package) if package else None
    if not (locked or any(map(package.get, ("dependencies", "devDependencies", "workspaces", "scripts")))):
        return None
    setup, installer = locked or ("npm install --no-package-lock", None)
    file, text = folder.nearest(".nvmrc", ".node-version")
    major = re.match(r"\s*v?(\d+)", text)
    if not file and any("node" in table(package.get(key)) for key in ("volta", "engines")):
        file = f"{folder.prefix}package.json"
    return Toolchain("node", setup, bool(locked), installer, major[1] if major else "lts/*", file)


def _locked_install(folder: Folder, package: dict[Any, Any]) -> tuple[str, str | None] | None:
    """The command, and the one that installs its program."""
    declared = re.match(r"(\w+)@(\d+(?:\.\d+){0,2})", str(package.get("packageManager")), re.ASCII)

    def uses(manager: str, *locks: str) -> bool:
        # A lock file that an earlier manager left behind does not count.
        return any(map(folder.has, locks)) and (declared is None or declared[1] == manager)

    if uses("pnpm", "pnpm-lock.yaml"):
        lock = re.search(r"lockfileVersion: *['\"]?(\d+)", folder.text("pnpm-lock.yaml")[:200])
        version = declared[2] if declared else _PNPM_OF_LOCK.get(lock[1] if lock else "", "10")
        return "pnpm install --frozen-lockfile", f"npm install --global pnpm@{version}"
    if uses("yarn", "yarn.lock"):
        if "__metadata:" in folder.text("yarn.lock")[:1000]:
            return "yarn install --immutable", "npm install --global --force corepack && corepack enable"
        return "yarn install --frozen-lockfile", "npm install --global --force yarn@1"
    if uses("bun", "bun.lock", "bun.lockb"):
        return "bun install --frozen-lockfile", "npm install --global bun"
    return ("npm ci", None) if folder.has("package-lock.json") or folder.has("npm-shrinkwrap.json") else None
