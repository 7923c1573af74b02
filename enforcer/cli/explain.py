import click

from enforcer.cli.output import say
from enforcer.reporters import explanation


@click.command()
@click.argument("rule", required=False)
def explain_command(rule: str | None) -> None:
    """Give a rule's reason, an example and the remedy, or list the rules."""
    say(explanation.index() if rule is None else explanation.explain(explanation.find_rule(rule)))
