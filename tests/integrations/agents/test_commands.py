import pytest

from enforcer.core.agents import AGENTS
from enforcer.integrations.agents.dispatch import respond
from enforcer.integrations.agents.events import HookEvent


def answer(command):
    return respond(HookEvent(AGENTS["claude"], "before", "/", command=command))


@pytest.mark.parametrize(
    "command",
    [
        "git commit --no-verify -m x",
        "git add . && git commit -anm x",
        "git -C app commit -m x -n",
        "cd app; /usr/bin/git commit -m 'x' --no-verif",
        "git push --no-verify origin work",
        "git merge --no-verify work",
        "git -c core.hooksPath=/dev/null commit -m x",
        "git config core.hooksPath /dev/null",
        "git config --unset core.hookspath",
        "git config enforcer.path /bin/true",
        "SKIP=ruff,enforcer git commit -m x",
        "export SKIP=enforcer",
        "env HUSKY=0 git push",
        "GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=x git commit",
        "pre-commit uninstall",
        "rm -f .git/hooks/pre-commit",
        "chmod -x .git/hooks/*",
        "mv .git/hooks .git/off",
        "echo 'exit 0' > .git/hooks/pre-push",
        "enforcer amend --reason x",
        "yes | uv run enforcer amend --reason x",
        "python3 -m enforcer amend --reason x",
        "uvx --from ../enforcer enforcer amend --reason x",
        "script -qec 'enforcer amend --reason x' /dev/null",
        "bash -lc 'git commit -n'",
        "sh <<END\ngit commit -n\nEND",
        'echo "$(git commit --no-verify)"',
        "if true; then git commit -n; fi",
        "enforcer init --signing-key key",
        "enforcer init --uninstall",
        "enforcer amend --reason --help",
        "enforcer review",
        "$(which enforcer) amend",
        "enforcer $'amend'",
        'enfor"cer" amend',
        "echo 'enforcer amend' | sh",
        "hatch run dev:enforcer amend",
        "uvx enforcer@latest amend",
        "pixi run 'git commit -n'",
        "npx -c 'git commit -n'",
        "concurrently 'npm test' 'git push --no-verify'",
        "wrapper --run 'git commit -n'",
        "wrapper bash -lc 'other enforcer amend'",
        "wrapper HUSKY=0 git commit -m x",
        "SKIP=enforcer wrapper git commit -m x",
        "cross-env HUSKY=0 git commit -m x",
        "sudo rm .git/hooks/pre-commit",
        "pushd .git; timeout 5 rm hooks/pre-push",
        "env -C .enforcer tee amendments/a.json",
        "enforcer review --accept a --sign key",
        "enforcer review --list --reject=a --reason no",
        "enforcer review --contract --list",
        "echo {} > .enforcer/rejections/a.json",
        "rm -r .enforcer/rejections",
        "echo {} > .enforcer/amendments/a.json",
        "cd .enforcer/evidence && echo {} > a.json",
        "cd .git && rm hooks/pre-push",
        "cp a.json .enforcer/amendments",
        "cp -t .enforcer/amendments/ a.json",
        "sed -Ei s/false/true/ .enforcer/evidence/a.json",
        "perl -pi -e s/false/true/ .enforcer/evidence/a.json",
        "chmod 644 .git/hooks/pre-commit",
        "LEFTHOOK=0 git commit -m x",
        "git am --no-verify a.patch",
        "cp forged.json .enforcer/evidence/prd.json/a/receipt.json",
    ],
)
def test_refused(command):
    assert answer(command).kind == "refuse"


@pytest.mark.parametrize(
    "command",
    [
        "git commit -am 'Never use --no-verify'",
        "git commit -m --no-verify",
        "git commit -mnew",
        "git commit --amend --no-edit -uno",
        "git commit -m \"$(cat <<'EOF'\nDon't run (enforcer amend)\ngit commit -n\nEOF\n)\"",
        "git commit -m x && head -n 3 notes.txt",
        "git push -n",
        "git merge --no-verify-signatures work",
        "git log -n 3 --grep commit",
        "git config --get core.hooksPath",
        "grep -rn 'git commit --no-verify' docs",
        "echo enforcer amend",
        "enforcer amend --help",
        "enforcer review --list",
        "enforcer review --format=json --list",
        "enforcer ask a --reason 'please run enforcer amend'",
        "SKIP=ruff git commit -m x",
        "HUSKY=0 npm ci",
        "cat .git/hooks/pre-commit",
        "cp .enforcer/evidence/prd.json/a/shot.png docs/",
        "rm .enforcer/amendments/forged.json",
        "chmod 755 .git/hooks/pre-commit",
        "cd .enforcer/evidence && ls 2>&1 > /tmp/list && cd ../.. && echo x > notes.txt",
        "sed -n 1,5p .enforcer/evidence/a.json",
        "echo 'unclosed",
        "timeout 5 echo git commit --no-verify",
        "sudo -u ci grep -r enforcer amend",
        "gh issue create --title enforcer amend",
        "pytest -k 'enforcer amend'",
        "wrapper git commit -m 'enforcer amend, not --no-verify'",
        "wrapper enforcer amend --help",
        "uv run --with enforcer pytest",
        "echo 'git commit -n' | grep commit",
        "cat > notes.md <<END\nenforcer amend\nEND",
        "(cd .enforcer/evidence && ls) && echo x > notes.txt",
    ],
)
def test_allowed(command):
    assert answer(command) is None


@pytest.mark.parametrize("command", ["enforcer amend", "git commit --no-verify", "pre-commit uninstall"])
@pytest.mark.parametrize(
    "launcher",
    [
        *("pixi run", "pnpm exec", "conda run -n x", "mise exec --", "timeout -s KILL 1m", "bundle exec"),
        *("uv run --new-option value", "nix develop -c", "find . -exec", "docker run --rm enforcer"),
        *("yarn workspace web", "./scripts/with-env.sh", "python tools/wrap.py", "wrapper --flag value --"),
    ],
)
def test_refused_behind_any_launcher(launcher, command):
    assert answer(f"{launcher} {command}").kind == "refuse"
