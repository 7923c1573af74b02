"""A real HTTP server on loopback that plays the judge or the webhook."""

import json
import socket
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from enforcer.rules.gates.judge import KNOWN_CASES

HANG, DRIP, NOT_HTTP = "hang", "drip", "not http"


def completion(content):
    return 200, json.dumps({"choices": [{"message": {"role": "assistant", "content": content}}]}).encode()


def opinion(verdict, reason="because"):
    return completion(json.dumps({"verdict": verdict, "reason": reason}))


def sound_judge(verdict):
    """It knows the known cases, and gives that verdict on everything else."""

    def reply(body):
        question = json.loads(body)["messages"][-1]["content"]
        return opinion(next((right for goal, _, right in KNOWN_CASES if goal in question), verdict))

    return reply


@contextmanager
def service(*replies):
    """Each reply is (status, body), a fault, or a function from the request's body to one. The last one repeats."""
    requests, closing = [], threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            requests.append(SimpleNamespace(path=self.path, headers=self.headers, body=body))
            with suppress(OSError):
                reply = replies[min(len(requests), len(replies)) - 1]
                self.reply(reply(body) if callable(reply) else reply)

        def reply(self, reply):
            if reply == HANG:
                closing.wait()
            elif reply == NOT_HTTP:
                self.wfile.write(b"hello\r\n")
            elif reply == DRIP:
                self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
                while not closing.wait(0.02):
                    self.wfile.write(b" ")
            else:
                self.send_response(reply[0])
                self.send_header("Location", "/elsewhere")
                self.end_headers()
                self.wfile.write(reply[1])

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield SimpleNamespace(url=f"http://127.0.0.1:{server.server_port}/v1", requests=requests)
        finally:
            closing.set()
            server.shutdown()


@contextmanager
def refusing_url():
    """A port that this test holds and does not listen on."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}/secret-token"
