"""The `apply_patch` format: `*** Update File:` sections of hunks that are found by their context."""

import re
from collections.abc import Iterator
from functools import partial

from enforcer.integrations.agents.events import Edit, Inapplicable, PayloadError


def read_patch(patch: str) -> Iterator[Edit]:
    patch = patch.replace("\r\n", "\n").rstrip().removesuffix("*** End Patch")
    _, *sections = re.split(r"(?m)^\*\*\* (Add|Update|Delete) File: (.+)\n?", patch)
    if not sections:
        raise PayloadError("the patch names no file")
    for action, path, body in zip(sections[::3], sections[1::3], sections[2::3], strict=True):
        path, lines = path.strip(), body.rstrip("\n").split("\n")
        added = "".join(line[1:] + "\n" for line in lines if line.startswith("+"))
        if action == "Delete":
            yield Edit(path, None)
        elif action == "Add":
            yield Edit(path, partial(overwrite, added), added)
        elif lines[0].startswith("*** Move to: "):
            yield Edit(lines[0].partition(": ")[2].strip(), partial(_update, lines[1:]), added, path)
        else:
            yield Edit(path, partial(_update, lines), added)


def overwrite(new: str, old: str) -> str:
    return new


def _update(patch: list[str], text: str) -> str:
    lines = text.removesuffix("\n").split("\n")
    at = 0
    for anchor, hunk in _hunks(patch):
        if anchor:
            at = _find(lines, [anchor], at) + 1
        old = [line[1:] for line in hunk if line[:1] in ("", " ", "-")]
        new = [line[1:] for line in hunk if line[:1] in ("", " ", "+")]
        if not hunk:
            continue
        at_end = "*** End of File" in hunk or not old
        at = _find(lines, old, max(at, len(lines) - len(old)) if at_end else at)
        lines[at : at + len(old)] = new
        at += len(new)
    return "\n".join(lines) + "\n"


def _hunks(patch: list[str]) -> list[tuple[str, list[str]]]:
    hunks: list[tuple[str, list[str]]] = [("", [])]
    for line in patch:
        if line.startswith("@@"):
            hunks.append((line[2:].strip(), []))
        else:
            hunks[-1][1].append(line)
    return hunks


def _find(lines: list[str], wanted: list[str], start: int) -> int:
    for tidy in (str, str.rstrip, str.strip):
        have, want = list(map(tidy, lines)), list(map(tidy, wanted))
        for index in range(start, len(lines) - len(wanted) + 1):
            if have[index : index + len(want)] == want:
                return index
    raise Inapplicable
