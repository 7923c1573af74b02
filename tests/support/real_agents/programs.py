"""The agents that `.ci/agent-tools` installs: how each is pointed at the scripted model, and its tools."""

import json
import platform
import sys
from pathlib import Path

from tests.support.places import ROOT
from tests.support.real_agents.offline import URL
from tests.support.real_agents.sessions import run_offline
from tests.support.real_agents.wires import Call

INSTALLED = ROOT / ".tools" / "agents"
KEY = "made-up-key"
REQUEST = "Make the login page work"
_PLATFORM = "linux-arm64" if platform.machine() == "aarch64" else "linux-x64"


def _write(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(content if isinstance(content, str) else json.dumps(content))


class Program:
    """One agent, with a scratch home, in one project."""

    name = binary = transcripts = ""
    # A headless session that may edit files and run commands. The prompt comes on standard input.
    arguments = ()

    def __init__(self, home, root):
        self.home, self.root = home, root
        self.bin = home / "bin"
        self.bin.mkdir(parents=True)
        (home / "tmp").mkdir()
        (self.bin / self.name).symlink_to(INSTALLED / "node_modules" / self.binary)
        (self.bin / "node").symlink_to(INSTALLED / "node" / "bin" / "node")
        (self.bin / "enforcer").symlink_to(Path(sys.executable).with_name("enforcer"))
        path = f"{self.bin}:/usr/bin:/bin"
        _write(home / ".bash_profile", f"export PATH={path}\n")
        _write(home / ".gitconfig", "[user]\nname = Agent\nemail = agent@example.com\n")
        self.env = {"HOME": str(home), "PATH": path, "TMPDIR": str(home / "tmp"), "SHELL": "/bin/bash"}
        self.env |= {"LANG": "C.UTF-8", **self.configure()}

    def trust(self):
        """What a person does before the project's hooks run."""

    def begin(self):
        """The calls that set the planned step in progress, where planning it does not."""
        return []

    def run(self, command, replies=(), prompt="", folder="."):
        job = {"command": command, "cwd": str(self.root / folder), "env": self.env}
        return run_offline({**job, "stdin": prompt, "replies": replies})

    def session(self, replies, folder=".", more=()):
        """A headless session in which the model gives these replies, in turn."""
        return self.run([self.name, *self.arguments, *more], replies, REQUEST, folder)

    def transcript(self):
        (file,) = self.home.glob(self.transcripts)
        return file


class Claude(Program):
    name, binary = "claude", f"@anthropic-ai/claude-code-{_PLATFORM}/claude"
    arguments = ("-p", "--permission-mode", "acceptEdits", "--allowedTools", "Bash")
    transcripts = ".claude/projects/*/*.jsonl"

    def configure(self):
        return {
            "ANTHROPIC_BASE_URL": URL,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CONFIG_DIR": str(self.home / ".claude"),
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_ENABLE_TODO_TOOLS": "1",
            "DISABLE_AUTOUPDATER": "1",
        }

    def shell(self, command):
        return Call("Bash", {"command": command})

    def read(self, path):
        return Call("Read", {"file_path": str(self.root / path)})

    def write(self, path, text):
        return Call("Write", {"file_path": str(self.root / path), "content": text})

    def edit(self, path, old, new):
        return Call("Edit", {"file_path": str(self.root / path), "old_string": old, "new_string": new})

    def plan(self, text):
        return Call("TaskCreate", {"subject": text, "description": ""})

    def begin(self):
        return [Call("TaskUpdate", {"taskId": "1", "status": "in_progress"})]

    def bad_plan(self, text):
        return Call("TaskCreate", {"subject": text, "description": 1})


class Codex(Program):
    name, binary = "codex", "@openai/codex/bin/codex.js"
    arguments = ("exec", "--sandbox", "workspace-write", "-")
    transcripts = ".codex/sessions/**/rollout-*.jsonl"
    _PATIENT = '// @exec: {"yield_time_ms": 600000}\n'

    def configure(self):
        _write(
            self.home / ".codex/config.toml",
            f'model_provider = "scripted"\n[model_providers.scripted]\nname = "scripted"\nbase_url = "{URL}/v1"\n'
            'env_key = "SCRIPTED_KEY"\nwire_api = "responses"\n[tools.update_plan]\nenabled = true\n'
            f'[projects."{self.root}"]\ntrust_level = "trusted"\n',
        )
        return {"CODEX_HOME": str(self.home / ".codex"), "SCRIPTED_KEY": KEY}

    def trust(self):
        """As `/hooks` does, with the hashes that Codex itself gives."""
        questions = [
            {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "tests", "version": "1"}}},
            {"method": "initialized"},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(self.root)]}},
        ]
        # The server ends with its input, so that stays open until the answer is there.
        script = (
            """(cat; until grep -qs '^{"id":2,.*}$' "$0"; do sleep 0.1; done) | codex app-server > "$0" """
        )
        answers = self.home / "answers"
        self.run(
            ["sh", "-c", script, str(answers)], prompt="".join(json.dumps(one) + "\n" for one in questions)
        )
        (answer,) = (line for line in answers.read_text().splitlines() if line.startswith('{"id":2,'))
        with (self.home / ".codex/config.toml").open("a") as config:
            for hook in json.loads(answer)["result"]["data"][0]["hooks"]:
                config.write(f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n')

    def _call(self, tool, arguments):
        return Call("exec", f"{self._PATIENT}text(await tools.{tool}({json.dumps(arguments)}))")

    def _patch(self, *lines):
        return self._call("apply_patch", "\n".join(["*** Begin Patch", *lines, "*** End Patch\n"]))

    def shell(self, command):
        # One call waits for 30 seconds at most, which a busy machine can exceed.
        return Call(
            "exec",
            f"{self._PATIENT}let last = await tools.exec_command({{cmd: {json.dumps(command)}, yield_time_ms: 30000}});"
            "for (text(last); last.session_id; text(last))"
            "  last = await tools.write_stdin({session_id: last.session_id, yield_time_ms: 30000});",
        )

    def read(self, path):
        return self.shell(f"cat {path}")

    def write(self, path, text):
        return self._patch(f"*** Add File: {path}", *(f"+{line}" for line in text.splitlines()))

    def edit(self, path, old, new):
        return self._patch(f"*** Update File: {path}", "@@", f"-{old}", f"+{new}")

    def plan(self, text):
        return self._call("update_plan", {"plan": [{"step": text, "status": "in_progress"}]})

    def bad_plan(self, text):
        return self._call("update_plan", {"plan": [{"step": text, "status": "unheard-of"}]})


class Gemini(Program):
    name, binary = "gemini", "@google/gemini-cli/bundle/gemini.js"
    arguments = ("--approval-mode", "yolo")
    transcripts = ".gemini/tmp/*/chats/session-*"

    def configure(self):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "model": {"name": "gemini-2.5-pro"},
            "privacy": {"usageStatisticsEnabled": False},
        }
        _write(self.home / ".gemini/settings.json", settings)
        return {"GOOGLE_GEMINI_BASE_URL": URL, "GEMINI_API_KEY": KEY, "GEMINI_CLI_HOME": str(self.home)}

    def trust(self):
        _write(self.home / ".gemini/trustedFolders.json", {str(self.root): "TRUST_FOLDER"})

    def shell(self, command):
        return Call("run_shell_command", {"command": command})

    def read(self, path):
        return Call("read_file", {"file_path": path})

    def write(self, path, text):
        return Call("write_file", {"file_path": path, "content": text})

    def edit(self, path, old, new):
        return Call(
            "replace", {"file_path": path, "instruction": "Edit", "old_string": old, "new_string": new}
        )

    def plan(self, text):
        return Call("write_todos", {"todos": [{"description": text, "status": "in_progress"}]})

    def bad_plan(self, text):
        return Call("write_todos", {"todos": [{"description": text, "status": "unheard-of"}]})


class Copilot(Program):
    name, binary = "copilot", f"@github/copilot-{_PLATFORM}/copilot"
    arguments = ("--allow-all-tools",)
    transcripts = ".copilot/session-state/*/events.jsonl"

    def configure(self):
        return {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{URL}/v1",
            "COPILOT_PROVIDER_API_KEY": KEY,
            "COPILOT_MODEL": "scripted",
            "COPILOT_HOME": str(self.home / ".copilot"),
        }

    def trust(self):
        _write(self.home / ".copilot/config.json", {"trustedFolders": [str(self.root)]})

    def shell(self, command):
        return Call("bash", {"command": command, "description": "Run", "initial_wait": 600})

    def read(self, path):
        return Call("view", {"path": str(self.root / path)})

    def write(self, path, text):
        return Call("create", {"path": str(self.root / path), "file_text": text})

    def edit(self, path, old, new):
        return Call("edit", {"path": str(self.root / path), "old_str": old, "new_str": new})

    def plan(self, text):
        query = f"INSERT INTO todos (id, title, status) VALUES ('first', '{text}', 'in_progress')"
        return Call("sql", {"description": "Plan", "query": query})

    def bad_plan(self, text):
        return Call(
            "sql",
            {"description": "Plan", "query": f"INSERT INTO todos (id, description) VALUES ('x', '{text}')"},
        )


class OpenCode(Program):
    name, binary = "opencode", f"opencode-{_PLATFORM}/bin/opencode"
    arguments = ("run",)

    def configure(self):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{URL}/v1", "apiKey": KEY},
            "models": {"m": {}},
        }
        settings = {"model": "scripted/m", "provider": {"scripted": provider}, "autoupdate": False}
        _write(self.home / ".config/opencode/opencode.json", settings)
        return {"OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"}

    def shell(self, command):
        return Call("bash", {"command": command, "description": "Run"})

    def read(self, path):
        return Call("read", {"filePath": str(self.root / path)})

    def write(self, path, text):
        return Call("write", {"filePath": str(self.root / path), "content": text})

    def edit(self, path, old, new):
        return Call("edit", {"filePath": str(self.root / path), "oldString": old, "newString": new})

    def plan(self, text):
        return Call("todowrite", {"todos": [{"content": text, "status": "in_progress", "priority": "high"}]})

    def bad_plan(self, text):
        return Call("todowrite", {"todos": [{"content": text}]})

    def transcript(self):
        file = self.home / "export.json"
        script = (
            'opencode export "$(opencode session list --format json | grep -o "ses_[0-9A-Za-z]*")" > "$0"'
        )
        self.run(["sh", "-c", script, str(file)])
        return file


PROGRAMS = {program.name: program for program in (Claude, Codex, Gemini, Copilot, OpenCode)}
