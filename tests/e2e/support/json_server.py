"""A loopback server for one JSON document, which a test can stall or break."""

import http.server
import json
import ssl
import threading


class JsonServer:
    """Answers each GET with what `document()` returned when the request came.

    requests  the headers of each request so far.
    fault     if set, the (status, body) to answer with instead.
    """

    def __init__(self, document, path, certificate=None):
        self.requests = []
        self.fault = None
        self._open = threading.Event()
        self._open.set()
        outer = self

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                status, body = outer.fault or (200, json.dumps(document()))
                outer.requests.append(dict(self.headers))
                outer._open.wait()
                self.send_response(status if self.path == path else 404)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body.encode())

            def log_message(self, *_):
                pass

        class Server(http.server.ThreadingHTTPServer):
            def handle_error(self, *_):
                """A client may hang up at any time."""

        self._server = Server(("127.0.0.1", 0), Handler)
        if certificate:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.minimum_version = ssl.TLSVersion.TLSv1_3
            tls.load_cert_chain(*certificate)
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True,
                                                  do_handshake_on_connect=False)
        scheme = "https" if certificate else "http"
        self.url = f"{scheme}://127.0.0.1:{self._server.server_port}{path}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def stall(self):
        self._open.clear()

    def resume(self):
        self._open.set()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.resume()
        self._server.shutdown()
        self._server.server_close()
