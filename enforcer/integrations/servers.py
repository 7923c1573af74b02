"""A web app's server for `init` to write, from the project's files."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from enforcer.core.config import Backend, ServerSettings
from enforcer.core.git import Snapshot
from enforcer.core.patterns import regex
from enforcer.core.text import shell_word
from enforcer.integrations.projects import PYTHON_MANIFESTS, Project, projects_in

_PORT = "{port}"
_SCRIPTS = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".tsx", ".vue", ".svelte")
# How many of a project's files are read, those nearest its top first.
_SAMPLE = 300

# By package, the command that serves a front end from its sources, and the port that it usually takes.
_FRONT_ENDS = {
    "next": ("next dev", 3000),
    "nuxt": ("nuxt dev", 3000),
    "astro": ("astro dev", 4321),
    "@angular/cli": ("ng serve", 4200),
    "@react-router/dev": ("react-router dev", 5173),
    "@remix-run/dev": ("remix vite:dev", 5173),
    "@vue/cli-service": ("vue-cli-service serve", 8080),
    "react-scripts": ("react-scripts start", 3000),
    "vite": ("vite", 5173),
}
# Of several front ends, the one in such a folder is the app.
_MAIN_APP = regex(r"(?i)^$|(?:^|/)(?:front-?end|web|client|app|ui)/$")
# With one of these, the file that listens may be one that the script's file imports.
_NODE_FRAMEWORKS = {"express", "fastify", "koa", "@hono/node-server"}
_LISTENS = regex(r"\.listen\(|\bserve\(")
# With one of these, Vite serves an app that has no index.html. Otherwise it may only build a library.
_VITE_FRAMEWORKS = {"@sveltejs/kit", "@tanstack/react-start", "@builder.io/qwik-city"}
# The pages of a desktop app or an extension need more than a browser, and a manual is not the app.
_NO_WEB_APP = {
    *("electron", "@tauri-apps/api", "@crxjs/vite-plugin", "@types/chrome"),
    *("@astrojs/starlight", "nextra", "fumadocs-core"),
}


class _Server(NamedTuple):
    project: Project
    run: str
    # The port that it takes when it is left alone. None for the usual one of its kind.
    port: int | None = None
    # Whether it obeys `{port}` or $PORT.
    is_movable: bool = True

    def at(self, port: int | None) -> tuple[str, str]:
        """The command and the address. None asks for a free port."""
        where = str((port if self.is_movable else self.port) or _PORT)
        return self.project.from_the_root(self.run.replace(_PORT, where)), f"http://localhost:{where}"


def propose_server(snapshot: Snapshot) -> ServerSettings | None:
    projects = projects_in(snapshot)
    fronts = filter(None, map(_front_end, projects))
    front = min(fronts, key=lambda one: not _MAIN_APP.search(one.project.folder), default=None)
    backs = [back for project in projects for find in (_python, _node) if (back := find(project))]
    if front and backs and (port := _port_called(front)):
        back = next((back for back in backs if back.port == port), backs[0])
        if back.is_movable or back.port == port:
            # Both keep their usual ports, since each may have the other's written into it.
            return ServerSettings(*front.at(front.port), backend=Backend(*back.at(port)))
    server = front or (backs[0] if backs else _static(projects[0]))
    return server and ServerSettings(*server.at(None))


def _front_end(project: Project) -> _Server | None:
    packages = project.packages
    name = next((name for name in _FRONT_ENDS if name in packages), None)
    last = [call for call in project.calls_of("dev") if call.takes_arguments]
    # Vite's `root` may be a folder below.
    has_page = project.has("index.html") or (
        last
        and last[0].program == "vite"
        and not last[0].has("build")
        and project.inner_folders("index.html")
    )
    is_library = name == "vite" and not (has_page or packages & _VITE_FRAMEWORKS)
    if name is None or is_library or packages & _NO_WEB_APP:
        return None
    command, usual = _FRONT_ENDS[name]
    settings = " ".join(project.text(path) for path in project.files() if path.startswith("vite.config."))
    named = re.search(r"(?:--port|-p)[ =](\d+)", project.script("dev")) or re.search(r"port: (\d+)", settings)
    port = int(named[1]) if named else usual
    if name == "react-scripts":
        return _Server(project, "BROWSER=none " + project.with_packages(f"npx {command}"), port)
    # The project's script may set variables or generate code first.
    if last and last[0].program == command.split()[0] and not last[0].has("--port", "-p", "--open"):
        command = project.run_script("dev") + (" --" if project.package_manager == "npm" else "")
    else:
        command = project.with_packages(f"npx {command}")
    return _Server(project, f"{command} --port {_PORT}", port)


def _port_called(front: _Server) -> int | None:
    """The port on this machine that a front end sends its requests to: as a proxy, or else from the page."""
    for _, text in _sources(front.project, (*_SCRIPTS, "package.json", "proxy.conf.json", ".env.example")):
        for port in re.findall(r"http://(?:localhost|127\.0\.0\.1):(\d{4,5})\b", text):
            if int(port) != front.port:
                return int(port)
    return None


def _python(project: Project) -> _Server | None:
    if project.has("manage.py") and "django" in project.text("manage.py"):
        return _Server(project, f"{project.python} manage.py runserver --noreload {_PORT}")
    if project.folder and not project.has(*PYTHON_MANIFESTS):
        return None
    inner = project.inner_folders(*PYTHON_MANIFESTS)
    for path, text in _sources(project, (".py",)):
        kind = re.search(r"= *(?:\w+\.)?(FastAPI|Starlette|Flask)\(", text)
        app = re.search(r"(?m)^(\w+)(?:: *\w+)? *= *(?:\w+\.)?(?:FastAPI|Starlette|Flask|create_app)\(", text)
        if path.startswith(inner) or not (kind and (app or "def create_app(" in text)):
            continue
        # In the `src` layout, or where the file imports its neighbours bare, that folder is no part of a name.
        top, imported = path.partition("/")[0], set(re.findall(r"(?m)^ *(?:from|import) (\w+)", text))
        beside = {
            re.split(r"[/.]", name)[1]
            for name in project.files()
            if re.match(rf"{re.escape(top)}/.*\.py$", name)
        }
        is_flat = beside & imported and not project.has(f"{top}/__init__.py")
        is_inside = top not in imported and (top == "src" or is_flat)
        module = (
            path.removeprefix(f"{top}/" if is_inside else "").removesuffix(".py").removesuffix("/__init__")
        )
        if kind[1] == "Flask":
            target = path.removesuffix("/__init__.py") + (f":{app[1]}" if app else "")
            return _Server(
                project, f"{project.python} -m flask --app {shell_word(target)} run --port {_PORT}"
            )
        target = shell_word(f"{module.replace('/', '.')}:{app[1] if app else 'create_app'}")
        options = ("" if app else " --factory") + (f" --app-dir {shell_word(top)}" if is_inside else "")
        return _Server(project, f"{project.python} -m uvicorn {target}{options} --port {_PORT}")
    return None


def _node(project: Project) -> _Server | None:
    """A script that starts a file which listens. One that needs a build first serves nothing in a clean copy."""
    for name in ("start", "dev", "server"):
        calls = [call for call in project.calls_of(name) if call.takes_arguments]
        words = [word for call in calls for word in (call.script or "", *call.arguments)]
        words += ["src/main.ts" for call in calls if call.program == "nest"]
        main = str(project.data("package.json").get("main") or "index.js")
        entries = [posixpath.normpath(main if word == "." else word) for word in words if word]
        texts = [project.text(path) for path in entries if not path.startswith(("dist/", "build/"))]
        if any(texts) and project.packages & _NODE_FRAMEWORKS:
            texts += (text for _, text in _sources(project, _SCRIPTS))
        if (text := next(filter(_LISTENS.search, texts), None)) is None:
            continue
        named = re.search(r"(?i)(?:\.listen\(\s*|\bport\b[^\n]{0,60}?)(\d{4,5})\b", text)
        is_movable = not named or bool(re.search(r"env\W{1,2}PORT\b", text))
        return _Server(project, project.run_script(name), int(named[1]) if named else None, is_movable)
    return None


def _static(root: Project) -> _Server | None:
    if not root.has("index.html", "public/index.html") or root.packages & {*_FRONT_ENDS, *_NO_WEB_APP}:
        return None
    folder = "" if root.has("index.html") else " --directory public"
    return _Server(root, f"python3 -m http.server --bind 127.0.0.1{folder} {_PORT}")


def _sources(project: Project, endings: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    """The work's files of those kinds, each with its text."""
    tests = set(project.test_files())
    paths = [path for path in project.files() if path.endswith(endings) and path not in tests]
    paths = [path for path in paths if not re.search(r"(?:^|/)(?:tests?/|e2e/|scripts/|playwright\.)", path)]
    paths.sort(key=lambda path: (path.count("/"), not re.search(r"\.config\.|\b(?:main|app)\.py", path)))
    for path in paths[:_SAMPLE]:
        yield path, project.text(path)
