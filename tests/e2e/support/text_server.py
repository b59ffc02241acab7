"""A web server on loopback whose answers a test sets: owner lists and price feeds."""

import collections
import http.server
import threading

import pytest

HANG = object()


class TextServer:
    """answers[path] is a body, (status, body), (status, body, headers) or HANG."""

    def __init__(self):
        self.answers = {}
        self.requests = collections.defaultdict(list)
        self._released = threading.Event()
        outer = self

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                answer = outer.answers.get(self.path, (404, "Not Found"))
                outer.requests[self.path].append(self.headers)
                if answer is HANG:
                    outer._released.wait(120)
                    return
                status, body, *headers = (200, answer) if isinstance(answer, str) else answer
                self.send_response(status)
                for name, value in dict(*headers).items():
                    self.send_header(name, value)
                self.send_header("Content-Length", str(len(body.encode())))
                self.end_headers()
                self.wfile.write(body.encode())

            def log_message(self, *arguments):
                pass

        self._server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def url(self, path):
        return f"http://127.0.0.1:{self._server.server_port}{path}"

    def close(self):
        self._released.set()
        self._server.shutdown()
        self._server.server_close()


@pytest.fixture
def text_server():
    server = TextServer()
    yield server
    server.close()
