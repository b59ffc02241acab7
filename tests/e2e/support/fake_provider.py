"""Strangers' servers on loopback, for `bidgate check` and `bidgate capacity` to ask."""

import collections
import http.server
import json
import ssl
import threading

import pytest

from support.authority import Authority
from support.builders import GI

Seen = collections.namedtuple("Seen", "method path headers body")


def status_of(*nodes):
    """A provider's /status. Each node is its free (CPUs, GPUs)."""
    rooms = [{"cpu": cpu * 1000, "gpu": gpus, "memory": 64 * GI, "storage_ephemeral": 100 * GI}
             for cpu, gpus in nodes]
    listed = [{"name": "node", "allocatable": room, "available": room} for room in rooms]
    return {"cluster": {"inventory": {"available": {"nodes": listed}}}}


class FakeProvider(http.server.ThreadingHTTPServer):
    """Answers each path of `answers` with its JSON or text, after `before()`, and else with 404."""

    request_queue_size = 256

    def __init__(self, answers, certificate=None, before=lambda: None):
        self.requests = []
        outer = self

        class Handler(http.server.BaseHTTPRequestHandler):
            def answer(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
                outer.requests.append(Seen(self.command, self.path, self.headers, body))
                before()
                answer = answers.get(self.path.partition("?")[0])
                data = (answer if isinstance(answer, str) else json.dumps(answer)).encode()
                self.send_response(404 if answer is None else 200)
                self.send_header("Content-Length", str(len(data)))
                self.end_headers()
                self.wfile.write(data)

            do_GET = do_POST = answer

            def log_message(self, *arguments):
                pass

        super().__init__(("127.0.0.1", 0), Handler)
        if certificate:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(*certificate)
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if certificate else 'http'}://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()


@pytest.fixture
def fake_provider(tmp_path):
    """With tls=True, its certificate is one that nobody trusts."""
    servers = []

    def start(answers=None, tls=False, **options):
        certificate = Authority(tmp_path).issue("provider") if tls else None
        servers.append(FakeProvider(answers or {}, certificate, **options))
        return servers[-1]

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()
