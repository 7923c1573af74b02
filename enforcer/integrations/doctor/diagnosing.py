"""Every line of the diagnosis, in order."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from enforcer.commands.amend.recording import default_key
from enforcer.contracts.discovery import find_contracts, named_paths
from enforcer.contracts.names import is_left_out
from enforcer.contracts.readers import ContractReader
from enforcer.core.agents import AGENTS
from enforcer.core.config import Config, load_config
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.git import Repository
from enforcer.core.git.sides import working_snapshot
from enforcer.core.paths import CONFIG_PATH, SIGNERS_PATH
from enforcer.core.text import counted, listed
from enforcer.integrations.agents.readiness import is_set_up, is_used, obstacles
from enforcer.integrations.doctor import ci, git_hooks, suite
from enforcer.integrations.doctor.model import Clone, Line
from enforcer.integrations.init.git_hooks import installed_command
from enforcer.integrations.init.instructions import files_to_instruct, files_with_paragraph
from enforcer.rules.amendments.signing import is_listed


def diagnose(repository: Repository, environment: Mapping[str, str], folder: Path) -> list[Line]:
    files = working_snapshot(repository)
    config, policy = Config(), Line("policy", "ok", CONFIG_PATH)
    try:
        config = load_config(files)
    except EnforcerError as error:
        policy = Line("policy", "broken", error.cause, error.remedy)
    if CONFIG_PATH not in files:
        policy = Line("policy", "off", f"no {CONFIG_PATH}, so the defaults apply", "Run `enforcer init`.")
    clone = Clone(repository, files, config, environment, folder)
    parts = (_contracts, _program, git_hooks.examine, _agents, _instructions, ci.examine, _key, suite.examine)
    return [policy, *(line for examine in parts for line in examine(clone))]


def _contracts(clone: Clone) -> Iterator[Line]:
    contracts = find_contracts(clone.files, clone.config)
    if contracts:
        found = [f"{one.path} ({counted(len(one.criteria), 'criterion', 'criteria')})" for one in contracts]
        yield Line("contracts", "ok", listed(found))
    faults = list(_unreadable(clone))
    yield from faults
    if not contracts and not faults:
        remedy = f"Add a list that git does not ignore, or name yours under [contracts] in {CONFIG_PATH}."
        yield Line("contracts", "off", "no feature_list.json, prd.json or ISC file was found", remedy)


def _unreadable(clone: Clone) -> Iterator[Line]:
    reader = ContractReader(clone.config)
    for path in sorted(named_paths(clone.files, reader)):
        try:
            if reader.dialect(path) and not is_left_out(path) and not clone.files.is_link(path):
                reader.read(path, clone.files.read(path) or b"", files=clone.files)
        except DocumentError as error:
            yield Line("contracts", "broken", f"{path} cannot be read: {error}", "Correct that file.")


def _program(clone: Clone) -> Iterator[Line]:
    """Whatever needs it has a line of its own, which is where its absence counts as broken."""
    if found := clone.which("enforcer"):
        yield Line("program", "ok", found)
    else:
        yield Line("program", "off", "`enforcer` is not on PATH, where agents look for it", _path_remedy())


def _path_remedy() -> str:
    command = installed_command()
    return f"Add {command.parent} to PATH." if command else "Install Enforcer with pipx or `uv tool`."


def _agents(clone: Clone) -> Iterator[Line]:
    agents = [
        agent for agent in AGENTS.values() if is_used(agent, clone.root) or is_set_up(agent, clone.root)
    ]
    if not agents:
        yield Line("agent hooks", "off", "no agent's settings are here", "Run `enforcer init --agent NAME`.")
    for agent in agents:
        subject = f"{agent.title} hooks"
        if not is_set_up(agent, clone.root):
            yield Line(
                subject, "off", "this repository uses it", f"Run `enforcer init --agent {agent.name}`."
            )
            continue
        found: list[tuple[str, str]] = [*obstacles(agent, clone.root, clone.environment, clone.folder)]
        if not clone.which("enforcer"):
            found.append(("`enforcer` is not on PATH", _path_remedy()))
        yield from (Line(subject, "broken", cause, remedy) for cause, remedy in found)
        if not found:
            yield Line(subject, "ok", agent.settings[0] + (", trusted" if agent.trust else ""))


def _instructions(clone: Clone) -> Iterator[Line]:
    present = files_with_paragraph(clone.root)
    if lacking := [name for name in files_to_instruct(clone.root) if name not in present]:
        detail = f"the paragraph that asks for evidence is not in {listed(lacking)}"
        yield Line("instructions", "off", detail, "Run `enforcer init --instructions`.")
    else:
        yield Line("instructions", "ok", listed(present))


def _key(clone: Clone) -> Iterator[Line]:
    key, enrol = default_key(clone.repository), "Run `enforcer init --signing-key PATH`."
    if key is None:
        whose = (
            "this clone has none" if SIGNERS_PATH in clone.files else "approval in CI takes a second person"
        )
        yield Line("signing key", "off", whose, enrol)
    elif not key.is_file():
        yield Line("signing key", "broken", f"{key} does not exist", enrol)
    elif not clone.which("ssh-keygen"):
        yield Line("signing key", "broken", "ssh-keygen is not on PATH", "Install OpenSSH.")
    elif not is_listed(key, clone.files.read(SIGNERS_PATH)):
        yield Line("signing key", "broken", f"{key} is not in {SIGNERS_PATH}", enrol)
    else:
        yield Line("signing key", "ok", str(key))
