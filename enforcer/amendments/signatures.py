"""SSH signatures, through `ssh-keygen -Y`."""

import base64
import hashlib
import json
import os
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from enforcer.core.documents.encoding import decode
from enforcer.core.errors import EnforcerError
from enforcer.core.terminal import controlling_terminal

_NAMESPACE = "enforcer"


def payload(content: bytes) -> bytes:
    """What is signed: the file's own fields, so that neither a formatter nor a later release changes it."""
    fields = json.loads(decode(content).text)
    fields.pop("signature", None)
    return json.dumps(fields, sort_keys=True, separators=(",", ":")).encode()


def _keygen(*arguments: str | Path, **streams: Any) -> subprocess.CompletedProcess[bytes]:
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | (streams or {"input": b""})
    try:
        return subprocess.run(["ssh-keygen", *arguments], **streams)
    except OSError as error:
        raise EnforcerError(
            "Signed amendments need ssh-keygen, which is not on PATH.", "Install OpenSSH 8.2 or later."
        ) from error


def sign(message: bytes, key: Path) -> str:
    """The message goes in a file. Unless its input is a terminal, ssh-keygen asks for a passphrase in a window."""
    with tempfile.TemporaryDirectory() as folder, controlling_terminal() as terminal:
        file = Path(folder, "amendment")
        file.write_bytes(message)
        can_ask = terminal is not None or os.isatty(0)
        streams = {"stdin": terminal if can_ask else subprocess.DEVNULL}
        # It asks on standard error where it has no terminal of its own, and there for a touch of a hardware key.
        streams |= {"stderr": None} if can_ask and os.isatty(2) else {}
        result = _keygen("-q", "-Y", "sign", "-f", key, "-n", _NAMESPACE, file, **streams)
        if result.returncode == 0:
            return file.with_suffix(".sig").read_text(encoding="ascii")
    problem = (result.stderr or b"ssh-keygen says why above").decode(errors="replace").strip()
    if "passphrase" in problem and not can_ask:
        raise EnforcerError(
            f"{key} has a passphrase, and there is no terminal to ask for it at.",
            "Run this at a terminal, or load the key with `ssh-add` first.",
        )
    raise EnforcerError(
        f"Cannot sign with {key}: {problem.rstrip('.')}.",
        "Try again with a private SSH key and its passphrase, or the public half of one that your SSH agent holds.",
    )


def is_listed(key: Path, signers: bytes | None) -> bool:
    """Whether the allowed signers have this key, which is found out without its passphrase."""
    own = _keygen("-l", "-E", "sha256", "-f", key).stdout.split()
    for line in decode(signers or b"").text.splitlines():
        for material in () if line.lstrip().startswith("#") else line.split():
            with suppress(ValueError):
                digest = hashlib.sha256(base64.b64decode(material, validate=True)).digest()
                if b"SHA256:" + base64.b64encode(digest).rstrip(b"=") in own:
                    return True
    return False


def signer(message: bytes, signature: str, signers: bytes | None) -> str | None:
    """Who among the allowed signers made this signature, if anyone."""
    if not signers:
        return None
    with tempfile.TemporaryDirectory() as folder:
        allowed, signed = Path(folder, "allowed"), Path(folder, "signature")
        allowed.write_bytes(decode(signers).text.replace("\r\n", "\n").encode())
        signed.write_bytes(signature.encode(errors="replace"))
        names = _keygen("-Y", "find-principals", "-f", allowed, "-s", signed).stdout.decode(errors="replace")
        for name in names.splitlines():
            result = _keygen(
                "-Y", "verify", "-f", allowed, "-I", name, "-n", _NAMESPACE, "-s", signed, input=message
            )
            if result.returncode == 0:
                return name
    return None
