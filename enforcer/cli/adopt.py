"""`enforcer adopt`: the account of a list's old passes, and one key for each."""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from typing import Any

import click

from enforcer.cli.output import contract_option, say
from enforcer.commands.adopt import Adoption, OldPass, State
from enforcer.core.git import Repository
from enforcer.core.terminal import Terminal
from enforcer.core.text import counted, listed, one_line
from enforcer.reporters import json
from enforcer.reporters.terminal import Pen, page, wants_colour

# Each state's heading, its words in the summary, and its style.
_STATES: dict[State, tuple[str, str, str]] = {
    "fails": ("Its tests fail", "failing", "error"),
    "gone": ("Its tests were deleted", "with tests deleted", "error"),
    "hollow": ("Its tests are hollow", "hollow", "warning"),
    "unjudged": ("Its tests could not be judged", "not judged", "warning"),
    "untested": ("No test was found", "with no test", "warning"),
    "guessed": ("It holds, if these are its tests", "holding by a guess", "note"),
    "holds": ("It holds", "holding", "good"),
    "proposed": ("Proposed, and not run", "proposed", "strong"),
}
_REASONS = {
    "named": "named for it",
    "older": "named for it but older",
    "cited": "cited by its entry",
    "history": "added with the pass",
    "words": "matching its words",
}
_IN_THE_ACCOUNT, _ON_ITS_SCREEN = 3, 20


@click.command()
@click.option("--list", "only_list", is_flag=True, help="Show the proposals, and run nothing.")
@click.option(
    "--format", "format_name", type=click.Choice(["text", "json"]), default="text", help="For --list."
)
@contract_option
def adopt_command(only_list: bool, format_name: str, contract: str | None) -> None:
    """Find out which passes from before Enforcer are true, and bind their tests.

    It proposes tests for each unproven pass, and replays them. At a terminal, one key then accepts a proposal
    or reopens a pass. It edits no test, and with no terminal it changes nothing.
    """
    pen = Pen(wants_colour())
    with Repository.discover() as repository:
        adoption = Adoption(repository, contract)
        if format_name == "json":
            click.echo(json.dump(_as_data(adoption)))
            return
        if not only_list:
            adoption.try_out()
        click.echo(_account(adoption, pen))
        if not adoption.passes:
            return
        if only_list:
            say("A proposal proves nothing until it has run and is accepted: enforcer adopt")
        elif sys.stdin.isatty():
            _sit(adoption, pen)
        else:
            say(
                "Nothing was changed. To accept or reopen these, a person runs `enforcer adopt` at a terminal."
            )


def _as_data(adoption: Adoption) -> dict[str, Any]:
    def about(each: OldPass) -> dict[str, Any]:
        return {
            "path": each.contract.path,
            "criterion": each.criterion.label,
            "claim": each.criterion.claim,
            "tests": [test.id for test in each.proposal.tests],
            "reasons": list(each.proposal.reasons),
            "deleted": [test.id for test in each.proposal.gone],
            "check": each.check.shown if each.check and not each.proposal.tests else None,
        }

    return {
        "schema_version": json.SCHEMA_VERSION,
        "proposals": [about(each) for each in adoption.passes if each.proposal.tests],
        "others": [about(each) for each in adoption.passes if not each.proposal.tests],
    }


def _account(adoption: Adoption, pen: Pen) -> str:
    order = list(_STATES)
    passes = sorted(adoption.passes, key=lambda each: order.index(each.state))
    sections, counts = [], []
    for state, found in groupby(passes, lambda each: each.state):
        (heading, words, style), group = _STATES[state], list(found)
        lines = (line for each in group for line in _described(adoption, each, pen, _IN_THE_ACCOUNT))
        sections.append([pen(f"{heading} ({len(group)})", style), *lines])
        counts.append(f"{len(group)} {words}")
    summary = f"{counted(len(passes), 'unproven pass', 'unproven passes')}: {', '.join(counts)}."
    already = (
        f" {counted(adoption.proven, 'pass has', 'passes have')} proof already." if adoption.proven else ""
    )
    return page(*sections, [pen((summary if passes else "No pass is unproven.") + already, "strong")])


def _described(adoption: Adoption, each: OldPass, pen: Pen, most: int) -> Iterator[str]:
    name = (
        f"{each.contract.path}:{each.criterion.label}" if adoption.has_several_lists else each.criterion.label
    )
    yield f"  {pen(name, 'strong')}  {pen(one_line(each.criterion.claim, 200))}"
    if each.detail:
        yield pen(f"    {one_line(each.detail, 300)}")
    tests = each.proposal.tests or each.proposal.gone
    if each.proposal.tests and (gone := len(each.proposal.gone)):
        yield pen(
            f"    {counted(gone, 'test')} that came with the pass {'was' if gone == 1 else 'were'} deleted"
        )
    if each.proposal.tests:
        reasons = " or ".join(_REASONS[reason] for reason in each.proposal.reasons)
        yield pen(f"    {counted(len(tests), 'test')}, {reasons}:", "faint")
    elif each.check:
        tests = ()
        yield pen(f"    its own check: {one_line(each.check.shown, 300)}", "faint")
    yield from (pen(f"      {one_line(test.id, 200)}", "faint") for test in tests[:most])
    if rest := tests[most:]:
        yield pen(f"      … and {len(rest)} more", "faint")


def _sit(adoption: Adoption, pen: Pen) -> None:
    """Each key is carried out at once, so leaving early loses nothing."""
    terminal = Terminal(sys.stdin.fileno(), sys.stdout.fileno())
    decided: dict[OldPass, str] = {}
    warnings: list[str] = []
    with suppress(EOFError, KeyboardInterrupt):
        for number, each in enumerate(adoption.passes, 1):
            if each in decided:
                continue
            heading, _, style = _STATES[each.state]
            title = pen(f"[{number}/{len(adoption.passes)}] {heading}", style)
            lines = [title, *_described(adoption, each, pen, _ON_ITS_SCREEN)]
            if not each.criterion.has_box:
                lines.append("    Its tasks claim it. To reopen it, untick one that is not done.")
            terminal.write("\n" + "\n".join(lines) + "\n")
            while each not in decided:
                # Nobody accepts a guess without having come to the guesses.
                states = ("holds", each.state if each.record else "holds")
                sound = [one for one in adoption.passes if one.state in states and one not in decided]
                keys = _keys(each, len(sound))
                key = terminal.key("  ".join(keys.values()) + " > ", "".join(keys))
                if key == "q":
                    raise EOFError
                if key in "aA":
                    accepted = sound if key == "A" else [each]
                    warnings += adoption.accept(accepted)
                    decided |= dict.fromkeys(accepted, "a")
                    say(f"Accepted {listed([one_line(one.criterion.label, 40) for one in accepted], 10)}.")
                    continue
                if key == "r":
                    adoption.reopen(each)
                decided[each] = key
    say()
    for line in (*(f"warning: {one}" for one in dict.fromkeys(warnings)), *_outcome(adoption, decided)):
        say(line)


def _keys(each: OldPass, sound: int) -> dict[str, str]:
    keys = {"a": "[a]ccept"} if each.record else {}
    if sound:
        keys["A"] = f"accept [A]ll that hold ({sound})"
    if each.criterion.has_box:
        keys["r"] = "[r]eopen"
    return keys | {"l": "[l]eave", "q": "[q]uit"}


def _outcome(adoption: Adoption, decided: dict[OldPass, str]) -> Iterator[str]:
    counts = Counter(decided.values())
    left = [one_line(each.criterion.label, 40) for each in adoption.passes if decided.get(each, "l") == "l"]
    if counts["a"] or counts["r"]:
        yield f"Accepted {counts['a']} and reopened {counts['r']}. Commit that, with .enforcer/."
    else:
        yield "Nothing was changed."
    if left:
        yield f"Still unproven: {listed(left, 10)}."
        yield "  If you know its test: enforcer verify ID --test FILE::NAME"
        yield "  To have the agent prove it: enforcer next ID"
        yield '  To take them on your word: enforcer amend --accept-inherited --reason "..."'
