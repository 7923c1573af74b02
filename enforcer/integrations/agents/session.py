"""The start and the end of an agent's turn, and a reload of its settings."""

import os
from typing import Any, NamedTuple

from enforcer.check.report import Report
from enforcer.commands.progress.instructions import rules_for_agents
from enforcer.commands.progress.queue import take_next
from enforcer.commands.progress.verdict import Verdict, describe_verdict, survey
from enforcer.contracts.dialect_table import DIALECTS
from enforcer.core.agents.model import Reply
from enforcer.core.git import Repository
from enforcer.core.text import counted, listed, printable, quoted
from enforcer.integrations.agents.claims import Claim, read_claim
from enforcer.integrations.agents.damage import NOT_YOURS, TreeCheck, describe, refresh
from enforcer.integrations.agents.events import HookEvent
from enforcer.integrations.agents.memory import Memory
from enforcer.integrations.agents.protected import ASK
from enforcer.integrations.agents.readiness import settings_faults
from enforcer.reporters.phrases import progress
from enforcer.traces.unseen import Subject, dismiss_warnings, keep_warning

_LIST_FIRST = 'No file may be written until an ISC list exists: start one with `enforcer new "REQUEST"`.'


class _Objection(NamedTuple):
    subject: Subject
    # What the agent is told.
    text: str
    # What is kept for the person. It completes "AGENT stopped ...".
    summary: str


def start(event: HookEvent, memory: Memory) -> Reply | None:
    lines = []
    with Repository.discover(memory.root) as repository:
        damage = refresh(repository, memory)
        # A session starts again after compaction, and stays answerable for what it did before.
        session = memory.session(event.session)
        session.setdefault("errors", damage.keys)
        session.setdefault("achieved", _achieved(damage.report))
        _remember_settings(event, memory)
        dismiss_warnings(memory.git_dir, event.agent.name, "hooks")
        memory.save()
        if _has_list(damage):
            report, entry = survey(repository)
            lines.append(f"{entry.path}: {progress(entry)}.")
            if criterion := take_next(report, entry):
                lines.append(f"Next: {criterion.label}, {quoted(criterion.claim, 200)}.")
    if damage.errors:
        lines.append(f"`enforcer check` already reports {counted(len(damage.errors), 'error')}.")
    if memory.awaits_list:
        lines.append(_LIST_FIRST)
    rules = rules_for_agents(bool(damage.report and damage.report.config.verify.server))
    return Reply("inform", printable("Enforcer: " + "\n".join([*lines, *rules]))) if lines else None


def said(event: HookEvent, memory: Memory) -> None:
    memory.session(event.session)["claim"] = read_claim(event.message or "")
    memory.save()


def stop(event: HookEvent, memory: Memory) -> Reply | None:
    session = memory.session(event.session)
    claim = _claim(event, session)
    with Repository.discover(memory.root) as repository:
        damage = refresh(repository, memory)
        objection = None
        if errors := damage.beyond(session.get("errors", ())):
            opening = f"Enforcer: the contract is damaged. Repair it before you stop. {NOT_YOURS}"
            places = listed(
                list(dict.fromkeys(f"{one.rule} in {one.path or 'the tree'}" for one in errors)), 3
            )
            objection = _Objection(
                "damage", describe(opening, errors), f"with the contract damaged: {places}"
            )
            if event.again:
                # The person is told now, and it may be their own edit, so later turns hear no more of it.
                session["errors"] = damage.keys
        elif claim and _has_list(damage):
            objection = _doubt(claim, Verdict(*survey(repository)), session, damage.report)
    memory.save()
    if objection is None:
        return None
    if not event.again:
        return Reply("refuse", objection.text)
    # One refusal a turn: an agent that cannot comply must be able to stop, and then the person is told.
    summary = f"{event.agent.title} stopped {objection.summary}."
    keep_warning(memory.git_dir, event.agent.name, objection.subject, summary)
    return Reply("warn", f"The agent stopped in spite of this. {objection.text}")


def _claim(event: HookEvent, session: dict[str, Any]) -> Claim | None:
    remembered: Claim | None = session.pop("claim", None)
    if event.message is None:
        return remembered
    heard = session.get("heard", 0) if event.again and event.agent.repeats_messages else 0
    session["heard"] = len(event.message)
    return read_claim(event.message[heard:])


def _has_list(damage: TreeCheck) -> bool:
    return damage.report is not None and any(entry.contract.has_statuses for entry in damage.report.contracts)


def _achieved(report: Report | None) -> int:
    """Counts proven passes and requests. Honest work leaves one of them behind."""
    if report is None:
        return 0
    proofs = (proof for entry in report.contracts for proof in entry.proofs.values())
    return len(report.requests) + sum(proof.proven for proof in proofs)


def _doubt(
    claim: Claim, verdict: Verdict, session: dict[str, Any], report: Report | None
) -> _Objection | None:
    """The objection to a claim of completion that the contract does not bear out."""
    if verdict.done:
        return None
    entry = verdict.entry
    # An ISC file on this branch is the task. Of a long list, the task may be one entry, or none.
    is_the_task = entry.contract.is_isc and entry.changed and not verdict.report.requests
    names_the_list = claim == "tasks" and DIALECTS[entry.contract.dialect].has_tasks
    if claim != "everything" and not (is_the_task or names_the_list):
        before = session.get("achieved")
        if before is None:
            worked = bool(verdict.report.requests) or any(
                one.new and one.proven for one in entry.proofs.values()
            )
        else:
            worked = _achieved(report) > before
        if claim == "done" or worked or session.get("reminded"):
            return None
        session["reminded"] = True
    text = (
        f"Enforcer: you report the work as complete, and the contract does not.\n"
        f"{describe_verdict(verdict)}\n"
        f"{'Run `enforcer done`' if verdict.awaits_replay else 'Prove what is left with `enforcer verify ID`'}, "
        f"or say plainly what is still open and stop. {ASK}"
    )
    state = "not replayed by `enforcer done`" if verdict.awaits_replay else verdict.summary
    return _Objection("claim", text, f"and called the work complete, while {entry.path} was {state}")


def _remember_settings(event: HookEvent, memory: Memory) -> None:
    if "settings" in event.agent.events.values():
        faults = settings_faults(event.agent, memory.root, os.environ)
        memory.session(event.session).setdefault("faults", faults)


def check_settings(event: HookEvent, memory: Memory) -> Reply | None:
    """Refuses a change to the agent's settings that would switch its hooks off."""
    known = memory.session(event.session).get("faults", ())
    new = [fault for fault in settings_faults(event.agent, memory.root, os.environ) if fault not in known]
    if not new:
        return None
    text = f"{event.agent.title}'s settings were changed so that Enforcer's hooks would not run: {new[0]}."
    keep_warning(
        memory.git_dir, event.agent.name, "hooks", f"{text} That session kept them; the next will not."
    )
    return Reply("refuse", f"Enforcer: {text} They stay on until it is restarted.")
