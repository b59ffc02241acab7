"""An API server for faults that a real one will not produce, and for clusters too large for one.

    with MockApiServer(folder) as api:
        api.put(*large_cluster(nodes=5000, pods=150_000))
        kubeconfig = api.kubeconfig(folder / "kubeconfig")
        ...
        api.force_relist()
"""

import collections
import http.server
import json
import socket
import ssl
import threading
import time
import urllib.parse
from pathlib import Path
from typing import Callable, NamedTuple, Optional, Union

from support.authority import Authority
from support.kube_objects import Object, write_kubeconfig
from support.large_cluster import BulkPod

KINDS = ("nodes", "namespaces", "pods")
TOKEN = "mock-token"
Item = Union[Object, BulkPod]


class Seen(NamedTuple):
    kind: str
    verb: str  # "list" or "watch"
    query: dict[str, str]
    time: float


def _identity(item: Item) -> tuple[str, tuple[str, str]]:
    if isinstance(item, BulkPod):
        return "pods", (item.namespace, item.name)
    metadata = item["metadata"]
    return item["kind"].lower() + "s", (metadata.get("namespace", ""), metadata["name"])


def encode(item: Item, version: int) -> bytes:
    if isinstance(item, BulkPod):
        return item.encode(version)
    metadata = item["metadata"] | {"resourceVersion": str(version)}
    return json.dumps(item | {"metadata": metadata}).encode()


def event_line(change: str, encoded: bytes) -> bytes:
    return b'{"type":"%s","object":%s}\n' % (change.encode(), encoded)


def status_body(code: int) -> bytes:
    return json.dumps({"kind": "Status", "status": "Failure", "code": code}).encode()


class MockApiServer:
    def __init__(self, folder: Path) -> None:
        self.objects: dict[str, dict[tuple[str, str], Item]] = {kind: {} for kind in KINDS}
        self.seen: collections.deque[Seen] = collections.deque(maxlen=10_000)
        self.finished_lists: collections.Counter[str] = collections.Counter()
        self.page_size = 10_000  # The client's own limit counts too.
        self.bookmarks = True
        # Sees each request first, and returns True if it has answered.
        self.intercept: Callable[["Exchange", Seen], bool] = lambda exchange, seen: False

        self.changed = threading.Condition()
        self.version = 1
        self.oldest = dict.fromkeys(KINDS, 0)  # A watch from before this has expired.
        self.history: dict[str, collections.deque[tuple[int, str, Item]]] = {
            kind: collections.deque() for kind in KINDS}
        self.paging: dict[str, tuple[int, list[Item]]] = {}
        self.generation = 0  # Watches end when it changes.

        authority = Authority(folder)
        self.ca_file = authority.certificate
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(*authority.issue("mock"))
        self._server = _Server(self)
        self.url = f"https://127.0.0.1:{self._server.server_port}"

    def __enter__(self) -> "MockApiServer":
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()
        self.end_watches()

    def kubeconfig(self, path: Path) -> Path:
        return write_kubeconfig(path, {"server": self.url,
                                       "certificate-authority": str(self.ca_file)},
                                {"token": TOKEN})

    def put(self, *items: Item) -> None:
        """Adds or replaces objects. Do not change them afterwards."""
        with self.changed:
            for item in items:
                kind, key = _identity(item)
                self._record(kind, "MODIFIED" if key in self.objects[kind] else "ADDED", item)
                self.objects[kind][key] = item
            self.changed.notify_all()

    def delete(self, *items: Item) -> None:
        with self.changed:
            for item in items:
                kind, key = _identity(item)
                self._record(kind, "DELETED", self.objects[kind].pop(key))
            self.changed.notify_all()

    def force_relist(self, *kinds: str) -> None:
        """Expires the watches of these kinds, or of all. `finished_lists` shows what follows."""
        with self.changed:
            self.version += 1
            for kind in kinds or KINDS:
                self.oldest[kind] = self.version
                self.history[kind].clear()
            self.changed.notify_all()

    def end_watches(self) -> None:
        with self.changed:
            self.generation += 1
            self.changed.notify_all()

    def requests(self, kind: str, verb: str) -> list[Seen]:
        return [seen for seen in list(self.seen) if (seen.kind, seen.verb) == (kind, verb)]

    def _record(self, kind: str, change: str, item: Item) -> None:
        self.version += 1
        history = self.history[kind]
        history.append((self.version, change, item))
        if len(history) > 20_000:
            self.oldest[kind] = history.popleft()[0]


class Exchange(http.server.BaseHTTPRequestHandler):
    """One request. An interceptor answers it with these methods."""

    protocol_version = "HTTP/1.1"
    server: "_Server"

    def do_GET(self) -> None:
        url = urllib.parse.urlsplit(self.path)
        query = dict(urllib.parse.parse_qsl(url.query))
        seen = Seen(url.path.removeprefix("/api/v1/"), "watch" if "watch" in query else "list",
                    query, time.monotonic())
        self.server.api.seen.append(seen)
        if self.headers["Authorization"] != f"Bearer {TOKEN}":
            self.refuse(401)
        elif seen.kind not in KINDS:
            self.refuse(404)
        elif not self.server.api.intercept(self, seen):
            (self._watch if seen.verb == "watch" else self._list)(seen.kind, query)

    def begin(self, code: int = 200, headers: Optional[dict[str, str]] = None) -> None:
        self.send_response(code)
        for name, value in ({"Transfer-Encoding": "chunked"} | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()

    def chunk(self, data: bytes) -> None:
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def finish_cleanly(self) -> None:
        self.chunk(b"")

    def cut(self) -> None:
        self.close_connection = True

    def answer(self, body: bytes, code: int = 200,
               headers: Optional[dict[str, str]] = None) -> None:
        self.begin(code, headers)
        if body:
            self.chunk(body)
        self.finish_cleanly()

    def refuse(self, code: int, headers: Optional[dict[str, str]] = None) -> None:
        self.answer(status_body(code), code, headers)

    def _list(self, kind: str, query: dict[str, str]) -> None:
        api = self.server.api
        with api.changed:
            if "continue" not in query:
                api.paging[kind] = api.version, list(api.objects[kind].values())
            version, items = api.paging[kind]
        of_version, _, offset = query.get("continue", f"{version}/0").partition("/")
        if int(of_version) != version:
            return self.refuse(410)
        end = int(offset) + min(int(query.get("limit", len(items))), api.page_size)
        metadata = {"resourceVersion": str(version)}
        if end < len(items):
            metadata["continue"] = f"{version}/{end}"
        self.begin()
        self.chunk(b'{"kind":"List","metadata":%s,"items":[' % json.dumps(metadata).encode())
        page = items[int(offset):end]
        for start in range(0, len(page), 50):
            encoded = b",".join(encode(item, version) for item in page[start:start + 50])
            self.chunk(b"," + encoded if start else encoded)
        self.chunk(b"]}\n")
        self.finish_cleanly()
        api.finished_lists[kind] += end >= len(items)

    def _watch(self, kind: str, query: dict[str, str]) -> None:
        api = self.server.api
        sent, generation = int(query["resourceVersion"]), api.generation
        deadline = time.monotonic() + int(query["timeoutSeconds"])
        self.begin()
        while True:
            with api.changed:
                api.changed.wait_for(
                    lambda: api.generation != generation or sent < api.oldest[kind] or
                    (api.history[kind] and api.history[kind][-1][0] > sent),
                    deadline - time.monotonic())
                expired, ended = sent < api.oldest[kind], api.generation != generation
                news = []
                for entry in reversed(api.history[kind]):
                    if entry[0] <= sent:
                        break
                    news.append(entry)
                version = api.version
            if ended:
                break
            if expired:
                self.chunk(event_line("ERROR", status_body(410)))
                break
            for sent, change, item in reversed(news):
                self.chunk(event_line(change, encode(item, sent)))
            if time.monotonic() >= deadline:
                if api.bookmarks:
                    self.chunk(event_line("BOOKMARK", encode({"metadata": {}}, version)))
                break
        self.finish_cleanly()

    def log_message(self, *_: object) -> None:
        pass


class _Server(http.server.ThreadingHTTPServer):
    def __init__(self, api: MockApiServer) -> None:
        super().__init__(("127.0.0.1", 0), Exchange)
        self.api = api

    def finish_request(self, request: object, client_address: tuple[str, int]) -> None:
        assert isinstance(request, socket.socket)
        request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        try:
            with self.api.tls.wrap_socket(request, server_side=True) as connection:
                Exchange(connection, client_address, self)
        except OSError:
            pass  # The client may drop a connection at any time.
