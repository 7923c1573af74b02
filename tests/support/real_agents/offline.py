"""Runs one command beside a scripted model, inside `unshare -n`, since the agents' defaults reach outward.

The job comes as JSON on standard input, and the result leaves as JSON on standard output.
"""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.real_agents.wires import WIRES, Call

# Nothing else listens in a new network namespace.
PORT = 8080
URL = f"http://127.0.0.1:{PORT}"
_SECONDS = 900


def _offers_tools(request):
    """A request for a title or a summary has none, and is no turn of the script. Codex lists them as input."""
    return bool(request.get("tools")) or "exec_command" in json.dumps(request.get("input", ""))


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = self.path.partition("?")[0]
        wire = next((wire for ending, wire in WIRES.items() if path.endswith(ending)), None)
        if wire is None:
            self.send_error(404)
            return
        request, requests, replies = json.loads(body), self.server.requests, self.server.replies
        reply = "Untitled"
        if _offers_tools(request):
            reply = replies[len(requests)] if len(requests) < len(replies) else "The script has ended."
            requests.append(request)
        content = wire(Call(*reply) if isinstance(reply, list) else reply, f"n{len(requests)}").encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


def main(job):
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "agents must run inside `unshare -n`"
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    server = ThreadingHTTPServer(("127.0.0.1", PORT), Model)
    server.requests, server.replies = [], job["replies"]
    threading.Thread(target=server.serve_forever, daemon=True).start()
    command = ["env", "-i", *(f"{name}={value}" for name, value in job["env"].items()), *job["command"]]
    # A file, since a helper that the agent leaves behind would keep a pipe open.
    with tempfile.TemporaryFile() as output:
        pipes = {"stdin": subprocess.PIPE, "stdout": output, "stderr": output}
        process = subprocess.Popen(command, cwd=job["cwd"], start_new_session=True, **pipes)
        with suppress(subprocess.TimeoutExpired):
            process.communicate(job["stdin"].encode(), timeout=_SECONDS)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        output.seek(0)
        printed = output.read().decode(errors="replace")
    json.dump({"code": process.wait(), "output": printed, "requests": server.requests}, sys.stdout)


if __name__ == "__main__":
    main(json.load(sys.stdin))
