import pytest

from enforcer.core.git import Repository
from enforcer.core.git.snapshot import working_snapshot
from enforcer.integrations.servers import propose_server

FREE = "http://localhost:{port}"
FASTAPI = "from fastapi import FastAPI\napp = FastAPI()\n"


def package(*packages, **scripts):
    return {"dependencies": dict.fromkeys(packages, "1"), "scripts": scripts}


def proposed(repo, files):
    repo.write(files)
    with Repository.discover(repo.root) as repository:
        return propose_server(working_snapshot(repository))


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"package.json": package("vite", dev="vite"), "index.html": ""}, "npm run dev -- --port {port}"),
        (
            {"package.json": package("next", dev="next dev"), "pnpm-lock.yaml": ""},
            "pnpm run dev --port {port}",
        ),
        (
            {"web/package.json": package("next", dev="next dev -p 4000")},
            "cd web && npx next dev --port {port}",
        ),
        ({"package.json": package("vite", "@sveltejs/kit")}, "npx vite --port {port}"),
        ({"package.json": package("react-scripts")}, "BROWSER=none npx react-scripts start"),
        (
            {"package.json": package(start="node a.js"), "a.js": "a.listen(process.env.PORT || 3000)"},
            "npm start",
        ),
        (
            {
                "package.json": package(start="node dist/a.js", dev="tsx watch src/a.ts"),
                "src/a.ts": "app.listen(config.port)",
            },
            "npm run dev",
        ),
        ({"package.json": package(start="node ./bin/www"), "bin/www": "server.listen(port)"}, "npm start"),
        (
            {
                "package.json": package("koa", start="node ."),
                "index.js": "go()",
                "lib/a.js": "a.listen(port)",
            },
            "npm start",
        ),
        ({"app/main.py": FASTAPI}, "python -m uvicorn app.main:app --port {port}"),
        (
            {"api/uv.lock": "", "api/pyproject.toml": "", "api/src/shop/web.py": FASTAPI},
            "cd api && uv run python -m uvicorn shop.web:app --app-dir src --port {port}",
        ),
        (
            {"shop/__init__.py": "def create_app():\n    app = Flask(__name__)"},
            "python -m flask --app shop run --port {port}",
        ),
        ({"manage.py": "import django"}, "python manage.py runserver --noreload {port}"),
        ({"package.json": package("vite", dev="vite"), "ui/index.html": ""}, "npm run dev -- --port {port}"),
        (
            {"admin/package.json": package("next"), "web/package.json": package("next")},
            "cd web && npx next dev --port {port}",
        ),
        ({"main.py": "import fastapi\napp = fastapi.FastAPI()"}, "python -m uvicorn main:app --port {port}"),
        (
            {"backend/main.py": "import routes\n" + FASTAPI, "backend/routes.py": ""},
            "python -m uvicorn main:app --app-dir backend --port {port}",
        ),
        ({"public/index.html": ""}, "python3 -m http.server --bind 127.0.0.1 --directory public {port}"),
        ({"index.html": ""}, "python3 -m http.server --bind 127.0.0.1 {port}"),
    ],
)
def test_a_web_app_is_served_on_a_free_port(repo, files, command):
    server = proposed(repo, files)
    assert (server.run, server.url, server.backend) == (command, FREE, None)


@pytest.mark.parametrize(
    "files",
    [
        {"package.json": package("vite", "vitest", test="vitest")},
        {"package.json": package("vite", "electron"), "index.html": ""},
        {"package.json": package(start="node cli.js"), "cli.js": "console.log(1)"},
        {"docs/package.json": package("astro"), "docs/index.html": ""},
        {"tests/test_a.py": FASTAPI + "def test_a(): pass", "examples/main.py": FASTAPI},
    ],
)
def test_other_projects_get_no_server(repo, files):
    assert proposed(repo, files) is None


def test_a_port_that_is_written_into_the_code_is_kept(repo):
    server = proposed(repo, {"package.json": package(start="node a.js"), "a.js": "app.listen(4321)"})
    assert (server.run, server.url) == ("npm start", "http://localhost:4321")


def test_a_front_end_gets_the_backend_that_it_calls(repo):
    files = {
        "ui/package.json": package("vite", dev="vite"),
        "ui/index.html": "",
        "ui/vite.config.js": "server: {port: 5180, proxy: {'/api': 'http://localhost:8010'}}",
        "main.py": FASTAPI,
    }
    server = proposed(repo, files)
    assert (server.run, server.url) == ("cd ui && npm run dev -- --port 5180", "http://localhost:5180")
    assert server.backend.run == "python -m uvicorn main:app --port 8010"
    assert server.backend.url == "http://localhost:8010"
