"""The HTTP side of an RPC node. It is lean enough to share a machine with a benchmark."""

import contextlib
import socket
import ssl
import threading

from support.waiting import free_port

# Go's server sends a longer body in chunks.
LONGEST_UNCHUNKED = 2048


class ChainServer:
    """Keeps connections open, and answers with `answer(method, target)`, a (status, bytes).

    connections  how many it has accepted.
    waiting      how many requests hang.
    cut_at       if set, the next answer that has these bytes ends after them, with its connection.
    """

    def __init__(self, answer, certificate=None):
        self.answer = answer
        self._tls = None
        if certificate:
            self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            self._tls.load_cert_chain(*certificate)
        self._port = free_port()
        self.url = f"{'https' if certificate else 'http'}://127.0.0.1:{self._port}"
        self.connections = 0
        self.cut_at = None
        self._hung = set()
        self._sockets = set()
        self._answering = threading.Event()
        self._acceptor = None
        self.resume()

    @property
    def waiting(self):
        return len(self._hung)

    def hang(self):
        """Takes requests, and answers none."""
        self._answering.clear()

    def stop(self):
        """Drops its connections, and refuses new ones."""
        if self._acceptor:
            self._listener.shutdown(socket.SHUT_RDWR)
            self._acceptor.join()
            self._listener.close()
            self._acceptor = None
        for client in list(self._sockets):
            with contextlib.suppress(OSError):
                socket.socket.shutdown(client, socket.SHUT_RDWR)
        self._answering.set()

    def resume(self):
        """Ends hang() or stop()."""
        self._answering.set()
        if not self._acceptor:
            self._listener = socket.create_server(("127.0.0.1", self._port))
            self._acceptor = threading.Thread(target=self._accept, daemon=True)
            self._acceptor.start()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                if self._tls:
                    client = self._tls.wrap_socket(client, server_side=True,
                                                   do_handshake_on_connect=False)
                self.connections += 1
                self._sockets.add(client)
                threading.Thread(target=self._serve, args=(client,), daemon=True).start()

    def _serve(self, client):
        with contextlib.suppress(OSError), client, client.makefile("rb") as lines:
            while (first := lines.readline()).endswith(b"\n"):
                headers = [line.lower() for line in iter(lambda: lines.readline().strip(), b"")]
                self._hung.add(client)
                self._answering.wait()
                self._hung.remove(client)
                method, target, *_ = first.decode("latin-1").split(" ") + [""]
                status, body = self.answer(method, target)
                if (cut_at := self.cut_at) and cut_at in body:
                    self.cut_at = None
                    client.sendall(_head(status, len(body)) + body.partition(cut_at)[0] + cut_at)
                    break
                _send(client, status, body)
                if b"connection: close" in headers:
                    break
        self._sockets.remove(client)


def _head(status, length):
    framing = (b"Content-Length: %d\r\n\r\n" if length <= LONGEST_UNCHUNKED
               else b"Transfer-Encoding: chunked\r\n\r\n%x\r\n")
    return (b"HTTP/1.1 %d %s\r\nContent-Type: application/json\r\n" + framing) % (
        status, b"OK" if status == 200 else b"Internal Server Error", length)


def _send(client, status, body):
    head = _head(status, len(body))
    if len(body) <= LONGEST_UNCHUNKED:
        client.sendall(head + body)
    else:
        for part in (head, body, b"\r\n0\r\n\r\n"):
            client.sendall(part)
