"""Identifying a file's content, however git stores it."""

import hashlib

from enforcer.core.patterns import regex

_LFS_POINTER = regex(rb"version https://git-lfs\S+\r?\n(?:.*\n)*?oid sha256:([0-9a-f]{64})\r?\nsize (\d+)\s*")


def lfs_object(content: bytes) -> tuple[str, int] | None:
    """The hash and size of the object that a Git LFS pointer stands for."""
    match = _LFS_POINTER.fullmatch(content) if len(content) < 1024 else None
    return (match[1].decode(), int(match[2])) if match else None


def content_hash(content: bytes) -> str:
    """SHA-256, the same before and after git converts line ends or swaps in an LFS pointer."""
    if pointer := lfs_object(content):
        return pointer[0]
    if b"\0" not in content[:8000]:
        content = content.replace(b"\r\n", b"\n")
    return hashlib.sha256(content).hexdigest()
