"""`enforcer doctor`: which guards will really fire, found by reading files and running nothing."""

import os
import re
import shutil
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from enforcer.amendments.signatures import is_listed
from enforcer.commands.amend import default_key
from enforcer.contracts.discovery import ContractReader, find_contracts, named_paths
from enforcer.contracts.links import unread_links
from enforcer.contracts.names import is_left_out
from enforcer.core import processes
from enforcer.core.agents import AGENTS
from enforcer.core.calls import Call, calls_in
from enforcer.core.config import Config, SuiteCommand, load_config
from enforcer.core.errors import DocumentError, EnforcerError
from enforcer.core.git import Repository, Snapshot
from enforcer.core.git.snapshot import working_snapshot
from enforcer.core.paths import (
    CONFIG_PATH,
    GIT_HOOKS,
    GITLAB_CI,
    PRE_COMMIT_CONFIG,
    PREK_CONFIG,
    SIGNERS_PATH,
    UNKNOWN_OWNER,
    VENDOR_FOLDER,
    WORKFLOW_FOLDER,
    is_workflow,
)
from enforcer.core.text import counted, listed, one_line
from enforcer.integrations.agents.readiness import is_set_up, is_used, obstacles
from enforcer.integrations.init.agents import files_to_instruct, files_with_paragraph
from enforcer.integrations.init.git_hooks import (
    content_of,
    framework_of,
    has_block,
    hook_folders,
    installed_command,
)
from enforcer.integrations.init.hook_managers import is_lefthooks
from enforcer.integrations.init.plan import SetupPlan
from enforcer.integrations.init.source import Source
from enforcer.rules.policy.gitlab import ci_file_problem, gitlab_guards
from enforcer.rules.policy.guards import Guard, Trigger, read_data, read_text, spelled, syntax_problem, table
from enforcer.rules.policy.hook_managers import framework_guards, lefthook_config, lefthook_guards
from enforcer.rules.policy.scripts import hook_script_guards, script_guards
from enforcer.rules.policy.workflows import workflow_guards
from enforcer.runners.suites.known import runner_of
from enforcer.runners.suites.suite import why_no_report
from enforcer.runners.suites.tree import ProjectTree

_CI = "CI"
_USES = r"""uses: ["']?([^\s"']{0,200}/enforcer\b[^\s"']{0,200}|[^\s"']{1,400}+(?=[^\n]{0,200}+\n *+id: enforcer))"""

_SUITE = "suite"
_CORRECT = f"correct `suite` in {CONFIG_PATH}"

_GIT_HOOKS, _INIT = "git hooks", "Run `enforcer init`."


@dataclass(frozen=True)
class _Clone:
    repository: Repository
    # The working tree, less what git ignores.
    files: Snapshot
    config: Config
    environment: Mapping[str, str]
    # Where the shell is.
    folder: Path

    @property
    def root(self) -> Path:
        return self.repository.root

    def which(self, program: str) -> str | None:
        return shutil.which(program, path=self.environment.get("PATH", ""))


class GuardLine(NamedTuple):
    subject: str
    # "off": never set up. "broken": set up, and cannot fire. "unsure": depends on what cannot be seen from here.
    state: Literal["ok", "off", "unsure", "broken"]
    detail: str
    remedy: str = ""


def diagnose(repository: Repository, environment: Mapping[str, str], folder: Path) -> list[GuardLine]:
    """One line or more for each guard. `folder` is where the user's shell is."""
    files = working_snapshot(repository)
    config, policy = Config(), GuardLine("policy", "ok", CONFIG_PATH)
    try:
        config = load_config(files)
    except EnforcerError as error:
        policy = GuardLine("policy", "broken", error.cause, error.remedy)
    if CONFIG_PATH not in files:
        policy = GuardLine(
            "policy", "off", f"no {CONFIG_PATH}, so the defaults apply", "Run `enforcer init`."
        )
    clone = _Clone(repository, files, config, environment, folder)
    parts = (
        _contracts,
        _program,
        _git_hooks,
        _agents,
        _instructions,
        _ci,
        _key,
        _suite,
    )
    return [policy, *(line for examine in parts for line in examine(clone))]


def describe(lines: Sequence[GuardLine]) -> str:
    rows = []
    for line in lines:
        state, detail = line.state.replace("broken", "BROKEN"), line.detail.replace("\n", "\n        ")
        rows.append(f"{state:7} {line.subject}: {detail}")
        rows += [f"   fix: {line.remedy}"] if line.remedy else []
    broken = len({line.subject for line in lines if line.state == "broken"})
    verdict = f"{counted(broken, 'guard')} cannot fire." if broken else "Nothing that is set up is broken."
    return "\n".join([*rows, "", verdict])


def _contracts(clone: _Clone) -> Iterator[GuardLine]:
    contracts = find_contracts(clone.files, clone.config)
    if contracts:
        found = [f"{one.path} ({counted(len(one.criteria), 'criterion', 'criteria')})" for one in contracts]
        yield GuardLine("contracts", "ok", listed(found))
    for contract in contracts:
        if contract.feature and (unread := contract.feature.unread):
            lines = listed([f"line {number}" for number in unread])
            detail = f"what looks like a criterion in {contract.path} cannot be read: {lines}"
            yield GuardLine("contracts", "unsure", detail, "Write it as its tool does; see docs/formats.md.")
    faults = list(_unreadable(clone))
    yield from faults
    if not contracts and not faults:
        remedy = f"Add a list that git does not ignore, or name yours under [contracts] in {CONFIG_PATH}."
        yield GuardLine("contracts", "off", "no feature_list.json, prd.json or ISC file was found", remedy)


def _unreadable(clone: _Clone) -> Iterator[GuardLine]:
    reader = ContractReader(clone.config)
    for link in unread_links(clone.files, reader):
        yield GuardLine("contracts", "broken", f"{link.path} {link.problem}", link.remedy)
    for path in sorted(named_paths(clone.files, reader)):
        try:
            if reader.dialect(path) and not is_left_out(path) and not clone.files.is_link(path):
                reader.read(path, clone.files.read(path) or b"", files=clone.files)
        except DocumentError as error:
            yield GuardLine("contracts", "broken", f"{path} cannot be read: {error}", "Correct that file.")


def _program(clone: _Clone) -> Iterator[GuardLine]:
    """A missing program is only "off" here. Each guard that needs it reports itself as broken."""
    if found := clone.which("enforcer"):
        yield GuardLine("program", "ok", found)
    else:
        yield GuardLine(
            "program", "off", "`enforcer` is not on PATH, where agents look for it", _path_remedy()
        )


def _path_remedy() -> str:
    command = installed_command()
    return f"Add {command.parent} to PATH." if command else "Install Enforcer as its README says."


class _Route(NamedTuple):
    """How a hook reaches Enforcer. With a remedy, why it does not."""

    text: str
    remedy: str = ""


def _git_hooks(clone: _Clone) -> Iterator[GuardLine]:
    if not _is_set_up(clone):
        yield GuardLine(_GIT_HOOKS, "off", "none calls Enforcer in this clone", _INIT)
        return
    folder = _hooks_folder(clone)
    hooks = defaultdict(list)
    for hook in GIT_HOOKS:
        hooks[folder if isinstance(folder, _Route) else _from_git(clone, folder, hook)].append(hook)
    for route, names in hooks.items():
        yield GuardLine(
            _GIT_HOOKS, "broken" if route.remedy else "ok", f"{listed(names)}: {route.text}", route.remedy
        )


def _is_set_up(clone: _Clone) -> bool:
    folders = hook_folders(SetupPlan(clone.repository))
    return (
        clone.repository.ask("config", "--local", "enforcer.path") is not None
        or any(
            b"enforcer" in content_of(folder / hook) and _calls(folder / hook)
            for folder in folders
            for hook in GIT_HOOKS
        )
        or any(any(read(clone.files)) for read in (framework_guards, lefthook_guards, hook_script_guards))
    )


def _calls(file: Path) -> list[Guard]:
    """The calls of Enforcer in a hook's script."""
    script = content_of(file).decode(errors="replace")
    return list(script_guards("", script, None, ".husky" in file.parts or "sh -e" in script))


def _hooks_folder(clone: _Clone) -> Path | _Route:
    """Where git looks for hooks in the user's shell. Enforcer's own calls of git ignore that shell's variables."""

    def git(*arguments: str) -> str:
        finished = processes.run(
            ["git", *arguments], cwd=clone.root, env=clone.environment, separate_errors=True
        )
        return finished.output.rstrip("\r\n")

    scope, _, setting = git("config", "--show-scope", "core.hooksPath").partition("\t")
    folder = Path(os.path.normpath(clone.root / git("rev-parse", "--git-path", "hooks")))
    if scope == "command" and not (setting and has_block(folder / "pre-commit")):
        remedy = "Use a shell without it, or unset GIT_CONFIG_COUNT and GIT_CONFIG_PARAMETERS."
        return _Route("this shell's environment overrides core.hooksPath", remedy)
    if scope and (not setting or (folder.exists() and not folder.is_dir())):
        remedy = f"Run `git config --{scope} --unset core.hooksPath`."
        return _Route(f"core.hooksPath is {setting or 'set to nothing'}, so git runs no hooks", remedy)
    return folder


def _from_git(clone: _Clone, folder: Path, hook: str) -> _Route:
    file, shown = folder / hook, SetupPlan(clone.repository).shown(folder)
    if not file.is_file():
        return _Route(f"not in {shown}", _INIT)
    if not os.access(file, os.X_OK):
        return _Route(f"not executable in {shown}", f"Run `chmod +x {shown}/pre-*`.")
    if content_of(file).partition(b"\n")[0].endswith(b"\r") and os.name != "nt":
        return _Route(f"has Windows line ends in {shown}", "Save it with LF line ends.")
    if framework := framework_of(file):
        return _from_framework(clone, file, framework)
    if _calls(file):
        return _from_script(clone, file, shown)
    if is_lefthooks(file):
        return _from_lefthook(clone, file)
    if folder.name == "_" and _calls(folder.parent / hook):
        return _switched_off(clone, "HUSKY", "0") or _from_script(
            clone, folder.parent / hook, "through Husky"
        )
    return _Route(f"no call of Enforcer in {shown}", _INIT)


def _from_script(clone: _Clone, file: Path, how: str) -> _Route:
    ways_out = min((call.certain_escapes for call in _calls(file)), key=len)
    if ways_out:
        return _Route(
            min(ways_out),
            f"Put Enforcer's lines first in {SetupPlan(clone.repository).shown(file)}, as they were.",
        )
    return _finding_enforcer(clone, how, has_block(file))


def _finding_enforcer(clone: _Clone, how: str, knows_its_path: bool) -> _Route:
    path = clone.repository.ask("config", "enforcer.path") if knows_its_path else None
    if clone.which("enforcer") or (path and os.access(path, os.X_OK)):
        return _Route(how)
    return _Route("`enforcer` is not found", _INIT if knows_its_path else "Put `enforcer` on PATH.")


def _switched_off(clone: _Clone, variable: str, *values: str) -> _Route | None:
    given = clone.environment.get(variable, "")
    if any(part.strip() in values for part in given.split(",")):
        return _Route(f"{variable}={given} is set in this shell", f"Run `unset {variable}`.")
    return None


def _from_framework(clone: _Clone, file: Path, name: str) -> _Route:
    script, legacy, how = (
        content_of(file).decode(errors="replace"),
        file.with_suffix(".legacy"),
        f"through {name}",
    )
    if name == "pre-commit" and framework_of(legacy) == "prek":
        return _Route("pre-commit has moved prek's hook aside, and refuses every commit", _INIT)
    program = re.search(r"""(?m)^(?:INSTALL_PYTHON|PREK)=['"]?([^'"\n]*)""", script)
    if not clone.which(name) and not (program and os.access(program[1], os.X_OK)):
        return _Route(f"{name} is not installed any more", "Install it, and run `enforcer init`.")
    path = PREK_CONFIG if name == "prek" and PREK_CONFIG in clone.files else PRE_COMMIT_CONFIG
    stage = Trigger("pre-commit", file.name)
    guards = [one for one in framework_guards(clone.files) if (one.path, one.duty.trigger) == (path, stage)]
    if not guards:
        if _calls(legacy) and os.access(legacy, os.X_OK):
            return _from_script(clone, legacy, how)
        erased = f", and the next `{name} install` erases its call" if _calls(file) else ""
        return _Route(f"no entry in {path}{erased}", _INIT)
    entry = "enforcer-push" if file.name == "pre-push" else "enforcer"
    variable = "PREK_SKIP" if name == "prek" and clone.environment.get("PREK_SKIP") else "SKIP"
    if skipped := _switched_off(clone, variable, entry):
        return skipped
    if re.search(rf"""--skip=["']?:?{entry}["']? """, script):
        return _Route(f"it was installed with `--skip {entry}`", _INIT)
    if any(guard.source for guard in guards):
        return _Route(how)  # which installs a copy of its own
    return _finding_enforcer(clone, how, knows_its_path=False)


def _from_lefthook(clone: _Clone, file: Path) -> _Route:
    path = lefthook_config(clone.files)
    settings = table(table(read_data(clone.files, path) if path else None).get(file.name))
    hook = Trigger("lefthook", file.name)
    is_scripted = any(guard.duty.trigger == hook for guard in lefthook_guards(clone.files))
    if not is_scripted and "enforcer " not in spelled(settings):
        return _Route("Lefthook's file has no entry for Enforcer", _INIT)
    if any(
        table(part).get("skip") is True
        for part in (settings, table(settings.get("scripts")).get("enforcer.sh"))
    ):
        return _Route(f"`skip: true` in {path}", "Take that line out.")
    return (
        _switched_off(clone, "LEFTHOOK", "0", "false")
        or _switched_off(clone, "LEFTHOOK_EXCLUDE", "enforcer.sh")
        or _finding_enforcer(clone, "through Lefthook", is_scripted)
    )


def _agents(clone: _Clone) -> Iterator[GuardLine]:
    agents = [
        agent for agent in AGENTS.values() if is_used(agent, clone.root) or is_set_up(agent, clone.root)
    ]
    if not agents:
        yield GuardLine(
            "agent hooks", "off", "no agent's settings are here", "Run `enforcer init --agent NAME`."
        )
    for agent in agents:
        subject = f"{agent.title} hooks"
        if not is_set_up(agent, clone.root):
            yield GuardLine(
                subject, "off", "this repository uses it", f"Run `enforcer init --agent {agent.name}`."
            )
            continue
        found: list[tuple[str, str]] = [*obstacles(agent, clone.root, clone.environment, clone.folder)]
        if not clone.which("enforcer"):
            found.append(("`enforcer` is not on PATH", _path_remedy()))
        yield from (GuardLine(subject, "broken", cause, remedy) for cause, remedy in found)
        if not found:
            yield GuardLine(subject, "ok", agent.settings[0] + (", trusted" if agent.trust else ""))


def _instructions(clone: _Clone) -> Iterator[GuardLine]:
    present = files_with_paragraph(clone.root)
    if lacking := [name for name in files_to_instruct(clone.root) if name not in present]:
        detail = f"the paragraph that asks for evidence is not in {listed(lacking)}"
        yield GuardLine("instructions", "off", detail, "Run `enforcer init --instructions`.")
    else:
        yield GuardLine("instructions", "ok", listed(present))


def _ci(clone: _Clone) -> Iterator[GuardLine]:
    files = clone.files
    candidates = [*filter(is_workflow, files.under(WORKFLOW_FOLDER)), GITLAB_CI]
    faults = [
        GuardLine(_CI, "broken", f"{path} cannot be read: {error}", "Correct that file.")
        for path in candidates
        if "enforcer" in read_text(files, path)
        if (error := (ci_file_problem if path == GITLAB_CI else syntax_problem)(files, path))
    ]
    yield from faults
    guards = [*workflow_guards(files), *gitlab_guards(files)]
    paths = sorted({guard.path for guard in guards})
    if not paths and not faults:
        yield GuardLine(
            _CI, "off", "no workflow or job runs Enforcer, and hooks only advise", "Run `enforcer init`."
        )
    yield from dict.fromkeys(line for path in paths for line in _sources(clone, path))
    if any(
        guard.duty.trigger == Trigger("github", "pull_request_target") and guard.binding for guard in guards
    ):
        detail = "it runs on pull_request_target, which GitHub blocks by default in public repositories"
        remedy = "Delete that workflow, and run `enforcer init --hardened --owner @NAME`."
        yield GuardLine(_CI, "unsure", detail, remedy)
    if paths and not any(clone.repository.find_object(f"HEAD:{path}") for path in paths):
        yield GuardLine(_CI, "unsure", f"not committed yet: {listed(paths)}", "Commit and push.")


def _sources(clone: _Clone, path: str) -> Iterator[GuardLine]:
    text = read_text(clone.files, path)
    if VENDOR_FOLDER[:-1] in text:
        yield _vendored(clone)
        return
    fetched = re.findall(r'/enforcer" fetch -q --depth=1 (\S+) ([\w./+-]+)', text)
    sources = [*re.findall(_USES, text), *(f"{url}@{revision}" for url, revision in fetched)]
    if not sources:
        yield GuardLine(_CI, "ok", f"{path} runs Enforcer")
    for source in sources:
        place, _, revision = source.rpartition("@")
        if UNKNOWN_OWNER in source:
            yield GuardLine(_CI, "broken", "it does not say where to fetch Enforcer from", _INIT)
        elif source.startswith("./") and not any((clone.root / source).glob("action.y*ml")):
            yield GuardLine(_CI, "broken", f"{source} holds no action.yml", f"Correct `uses:` in {path}.")
        elif not source.startswith("./") and not (place and _is_fetchable(Source(place, revision))):
            remedy = f"In {path}, give a tag or the whole id of a commit."
            yield GuardLine(_CI, "broken", f"{source} names no version that CI can fetch", remedy)
        else:
            yield GuardLine(_CI, "ok", f"runs {source}")


def _vendored(clone: _Clone) -> GuardLine:
    present = clone.files.under(VENDOR_FOLDER)
    needed = ("/action.yml", ".whl", "/install.sh", "/core.txt")
    if lacking := [end for end in needed if not any(path.endswith(end) for path in present)]:
        return GuardLine(_CI, "broken", f"git has no {lacking[0].lstrip('/')} file in {VENDOR_FOLDER}", _INIT)
    return GuardLine(_CI, "ok", f"runs the copy in {VENDOR_FOLDER}")


def _is_fetchable(source: Source) -> bool:
    try:
        source.require_fetchable()
    except EnforcerError:
        return False
    return True


def _key(clone: _Clone) -> Iterator[GuardLine]:
    key, enrol = default_key(clone.repository), "Run `enforcer init --signing-key PATH`."
    if key is None:
        whose = (
            "this clone has none" if SIGNERS_PATH in clone.files else "approval in CI takes a second person"
        )
        yield GuardLine("signing key", "off", whose, enrol)
    elif not key.is_file():
        yield GuardLine("signing key", "broken", f"{key} does not exist", enrol)
    elif not clone.which("ssh-keygen"):
        yield GuardLine("signing key", "broken", "ssh-keygen is not on PATH", "Install OpenSSH.")
    elif not is_listed(key, clone.files.read(SIGNERS_PATH)):
        yield GuardLine("signing key", "broken", f"{key} is not in {SIGNERS_PATH}", enrol)
    else:
        yield GuardLine("signing key", "ok", str(key))


def _suite(clone: _Clone) -> Iterator[GuardLine]:
    """Whether each command of the suite can start and would write a report. No test is run."""
    if not clone.config.verify.suites:
        yield GuardLine(_SUITE, "off", "none is named", "Run `enforcer init --suite COMMAND`.")
    for command in clone.config.verify.suites:
        yield _suite_line(clone, command)


def _suite_line(clone: _Clone, command: SuiteCommand) -> GuardLine:
    shown = f"`{one_line(command.run, 60)}`"
    if problem := why_no_report(command, ProjectTree(clone.repository)):
        cause, _, remedy = problem.rpartition(": ")
        return GuardLine(_SUITE, "broken", cause, f"{remedy[0].upper()}{remedy[1:]}.")
    calls = [call for call in calls_in(command.run, clone.root) if call.takes_arguments]
    # What the command itself installs or activates first cannot be seen without running it.
    if len(calls) != 1 or re.search(r"\bPATH=|[$`~]", command.run):
        return GuardLine(
            _SUITE,
            "unsure",
            f"only running {shown} shows whether it can start",
            "Run `enforcer doctor --try`.",
        )
    if missing := _missing(clone, calls[0]):
        setup = clone.config.verify.setup
        install = f"Install it with `{setup.strip()}`, activate it" if setup else "Install or activate it"
        return GuardLine(_SUITE, "broken", f"{shown}: {missing}", f"{install}, or {_CORRECT}.")
    return GuardLine(_SUITE, "ok", shown)


def _missing(clone: _Clone, call: Call) -> str | None:
    if not call.folder.is_dir():
        return f"there is no folder {call.folder}"
    program = str(call.folder / call.opening) if "/" in call.opening else clone.which(call.opening)
    if not program or not os.access(program, os.X_OK):
        return f"{call.opening} is not found"
    name = Path(program).stem
    if runner_of(call) and name.startswith("python") and not _can_import(clone, program, call.program):
        return f"{program} has no {call.program}"
    if runner_of(call) and name in ("npx", "npm", "pnpm", "yarn") and not clone.which(call.program):
        places = ("node_modules/.bin/" + call.program, ".pnp.cjs")
        if not any(
            (folder / place).exists() for folder in (call.folder, *call.folder.parents) for place in places
        ):
            return f"{call.program} is not in node_modules"
    return None


def _can_import(clone: _Clone, python: str, module: str) -> bool:
    # With the project off its path, since none of its code is to run.
    code = "import importlib.util as u, sys; sys.exit(u.find_spec(sys.argv[1]) is None)"
    command = [python, "-B", "-c", f"import sys; del sys.path[0]; {code}", module]
    return processes.run(command, cwd=clone.root, env=clone.environment, timeout=30).ok
