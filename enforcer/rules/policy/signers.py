"""Changes to the keys that may approve an amendment."""

import re
from collections.abc import Iterator

from enforcer.core.git import Snapshot
from enforcer.core.paths import SIGNERS_PATH
from enforcer.core.patterns import regex
from enforcer.rules.policy.documents import read_text
from enforcer.rules.policy.guards import Loosening, loosening

# Principals, options, key type and key. What follows is a comment.
_SIGNER = regex(r"""((?:"[^"]*"|[^\s"])+\s+){1,2}?(ssh|ecdsa|sk|rsa|webauthn)-\S+\s+AAAA\S+""")


def signers(snapshot: Snapshot) -> list[str]:
    lines = (line.strip() for line in re.split(r"\r?\n", read_text(snapshot, SIGNERS_PATH)))
    entries = (line for line in lines if line and not line.startswith("#"))
    return [" ".join((match[0] if (match := _SIGNER.match(line)) else line).split()) for line in entries]


def signer_loosenings(before: Snapshot, after: Snapshot) -> Iterator[Loosening]:
    old, new = signers(before), signers(after)
    for signer in new:
        if signer not in old:
            name = signer.split()[0]
            message = f"a new key, for {name}, may approve amendments"
            yield loosening(SIGNERS_PATH, signer, None, "may approve", message, signer.split()[-1])
    if old and not new:
        message = "no key is left that may approve amendments"
        yield loosening(SIGNERS_PATH, "file", "\n".join(sorted(old)), None, message, "")
