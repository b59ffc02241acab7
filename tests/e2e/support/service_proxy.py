"""A stand-in for kube-proxy: one loopback port, which leads to the ready pods of a Service."""

import contextlib
import itertools
import socket
import socketserver
import threading

from support.kube_api import ApiError
from support.kubelet import HERE


def pass_on(source, target):
    with contextlib.suppress(OSError):
        while data := source.recv(1 << 16):
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)


class ServiceProxy(socketserver.ThreadingTCPServer):
    """Use it in a `with`."""

    daemon_threads = True

    def __init__(self, kubelet, name):
        super().__init__(("127.0.0.1", 0), None)
        self._kubelet, self._name, self._turns = kubelet, name, itertools.count()
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def endpoints(self):
        try:
            service = self._kubelet.plane.api.get(f"{HERE}/services/{self._name}")
        except ApiError:
            return []
        return [pod for pod in self._kubelet.pods.values()
                if pod.ready and service["spec"]["selector"].items() <= pod.labels.items()]

    def finish_request(self, client, _):
        if not (pods := self.endpoints()):
            return
        port = pods[next(self._turns) % len(pods)].ports["api"]
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)) as server:
            threading.Thread(target=pass_on, args=(client, server), daemon=True).start()
            pass_on(server, client)
