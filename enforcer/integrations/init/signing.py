"""Enrolling the SSH key that signs amendments."""

import re
from pathlib import Path

from enforcer.core.errors import EnforcerError
from enforcer.core.paths import SIGNERS_PATH
from enforcer.core.patterns import regex
from enforcer.integrations.init.plan import Plan

_PUBLIC_KEY = regex(rb"((?:ssh|ecdsa|sk)-\S{1,80})\s+(AAAA[A-Za-z0-9+/=]+)")


def usual_key() -> Path | None:
    """The key to offer. One on a hardware token comes first: an agent cannot touch it."""
    names = ("id_ed25519_sk", "id_ecdsa_sk", "id_ed25519", "id_ecdsa", "id_rsa")
    keys = (Path.home() / ".ssh" / f"{name}.pub" for name in names)
    return next((key for key in keys if key.is_file()), None)


def plan_signer(plan: Plan, key: Path) -> None:
    """`key` is either half of the pair. Only the public half is read."""
    key = key.expanduser().absolute()
    public = key if key.suffix == ".pub" else key.with_name(f"{key.name}.pub")
    match = _PUBLIC_KEY.search(public.read_bytes()) if public.is_file() else None
    if match is None:
        raise EnforcerError(
            f"{public} is not an SSH public key.",
            "Name a key with its .pub file beside it. `ssh-keygen` makes one; give it a passphrase.",
        )
    kind, material = match[1].decode(), match[2].decode()
    name = re.sub(r"[^\w.@+-]", "-", plan.repository.ask("config", "user.email") or "owner")
    if not any(material in line.partition("#")[0] for line in plan.read(SIGNERS_PATH).text.splitlines()):
        plan.append(SIGNERS_PATH, [f'{name} namespaces="enforcer" {kind} {material}'])
    # Given the public half, ssh-keygen signs through ssh-agent.
    private = public.with_suffix("")
    plan.git_settings["enforcer.signingKey"] = str(private if private.is_file() else public)
