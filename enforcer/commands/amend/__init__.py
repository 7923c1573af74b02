"""Preparing and recording amendments, and recording requests for them."""

from enforcer.commands.amend.asking import ask
from enforcer.commands.amend.proposal import (
    Proposal,
    accept_inherited,
    attest,
    declare_existing,
    pending_changes,
)
from enforcer.commands.amend.recording import default_key, record
from enforcer.commands.amend.showing import describe

__all__ = [
    "Proposal",
    "accept_inherited",
    "ask",
    "attest",
    "declare_existing",
    "default_key",
    "describe",
    "pending_changes",
    "record",
]
