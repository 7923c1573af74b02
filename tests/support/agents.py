"""Scripted agents, run as real processes, and a person with prepared answers."""

import shlex

from enforcer.core.git import Repository
from enforcer.loops.agent import AgentProgram
from enforcer.loops.session import Setup


class Script:
    """A shell script for each step. `$N` counts the calls of that step. It records outside the repository."""

    def __init__(self, repo, **steps):
        self.folder = repo.root.parent / "agent"
        self.folder.mkdir(exist_ok=True)
        home = shlex.quote(str(self.folder))
        cases = "".join(f"{step})\n{script}\n;;\n" for step, script in steps.items())
        (self.folder / "agent.sh").write_text(
            f'HOME_={home}\necho "$ENFORCER_STEP" >> {home}/steps\nN=$(grep -c "$ENFORCER_STEP" {home}/steps)\n'
            f'cat > {home}/"$ENFORCER_STEP-$N"\ncase "$ENFORCER_STEP" in\n{cases}'
            '*) echo "reply to $ENFORCER_STEP $N";;\nesac\n'
        )
        self.command = f"sh {home}/agent.sh"

    @property
    def steps(self):
        file = self.folder / "steps"
        return file.read_text().split() if file.exists() else []

    def prompt(self, step, number=1):
        return (self.folder / f"{step}-{number}").read_text()


class Person:
    def __init__(self, *answers):
        self.answers = list(answers)
        self.questions = []

    def confirm(self, question):
        self.questions.append(question)
        return self.answers.pop(0)

    answer = confirm


def drive(repo, work, agent, person=None, max_cycles=25, timeout=60, restart=False):
    """Run in this process. Gives the outcome and what was printed."""
    lines = []
    with Repository.discover(repo.root) as repository:
        command = getattr(agent, "command", agent)
        outcome = work(
            Setup(repository, AgentProgram(command, timeout), max_cycles, restart, lines.append, person)
        )
    return outcome, "\n".join(lines)


def trace_of(repo):
    return sorted((repo.root / ".enforcer/traces").iterdir())[-1]
