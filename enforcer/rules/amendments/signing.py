"""SSH signatures, through `ssh-keygen -Y`."""

import json
import subprocess
import tempfile
from pathlib import Path

from enforcer.core.documents.encoding import decode
from enforcer.core.errors import EnforcerError

NAMESPACE = "enforcer"


def payload(content: bytes) -> bytes:
    """What is signed: the file's own fields, so that neither a formatter nor a later release changes it."""
    fields = json.loads(decode(content).text)
    fields.pop("signature", None)
    return json.dumps(fields, sort_keys=True, separators=(",", ":")).encode()


def _keygen(*arguments: str | Path, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(["ssh-keygen", "-Y", *arguments], input=stdin, capture_output=True)
    except OSError as error:
        raise EnforcerError(
            "Signed amendments need ssh-keygen, which is not on PATH.", "Install OpenSSH 8.2 or later."
        ) from error


def sign(message: bytes, key: Path) -> str:
    result = _keygen("sign", "-f", key, "-n", NAMESPACE, stdin=message)
    if result.returncode:
        raise EnforcerError(
            f"Cannot sign with {key}: {result.stderr.decode(errors='replace').strip()}",
            "Pass a private SSH key, or the public half of one that your SSH agent holds.",
        )
    return result.stdout.decode().replace("\r\n", "\n")


def signer(message: bytes, signature: str, signers: bytes | None) -> str | None:
    """Who among the allowed signers made this signature, if anyone."""
    if not signers:
        return None
    with tempfile.TemporaryDirectory() as folder:
        allowed, signed = Path(folder, "allowed"), Path(folder, "signature")
        allowed.write_bytes(decode(signers).text.replace("\r\n", "\n").encode())
        signed.write_bytes(signature.encode(errors="replace"))
        names = _keygen("find-principals", "-f", allowed, "-s", signed).stdout.decode(errors="replace")
        for name in names.splitlines():
            result = _keygen(
                "verify", "-f", allowed, "-I", name, "-n", NAMESPACE, "-s", signed, stdin=message
            )
            if result.returncode == 0:
                return name
    return None
