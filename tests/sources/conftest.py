"""A scripted server on loopback. Clients reach it as their gateway, so no other host is ever asked."""

import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append(self)
        script = self.server.script
        step = script.pop(0) if len(script) > 1 else script[0]
        with suppress(ConnectionError):  # the client is meant to hang up on some answers
            step(self) if callable(step) else self.answer(*step)

    do_POST = do_GET

    def answer(self, status, body=b"", headers=None):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    """Answers with each step of `script` in turn, and repeats the last."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.seen, server.ending = f"http://127.0.0.1:{server.server_port}", [], threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        yield server
        server.ending.set()
        server.shutdown()
