"""An admin's client for a real API server."""

import http.client
import json
import ssl
import threading
import time
from pathlib import Path
from typing import Any, Optional

from support.kube_objects import Object

MOST_IDLE_SECONDS = 30  # The server closes a connection after 90.


class ApiError(Exception):
    def __init__(self, status: int, body: bytes) -> None:
        super().__init__(f"HTTP {status}: {body[:600].decode(errors='replace')}")
        self.status = status


def collection_of(item: Object) -> str:
    """Where an object is posted. One that belongs in a namespace must name it."""
    version = item["apiVersion"]
    path = "/api/v1" if version == "v1" else f"/apis/{version}"
    if namespace := item["metadata"].get("namespace"):
        path += f"/namespaces/{namespace}"
    kind = item["kind"].lower()
    return f"{path}/{kind}{'es' if kind.endswith('s') else 's'}"


def path_of(item: Object) -> str:
    return f"{collection_of(item)}/{item['metadata']['name']}"


class KubeApi:
    """Each thread that uses it gets a connection of its own."""

    def __init__(self, port: int, ca_file: Path, token: str) -> None:
        self._port = port
        self._token = token
        self._tls = ssl.create_default_context(cafile=ca_file)
        self._local = threading.local()

    def send(self, method: str, path: str, body: Optional[Any] = None,
             content_type: str = "application/json") -> bytes:
        connection, last_used = getattr(self._local, "idle", (None, 0.0))
        if connection is None or time.monotonic() - last_used > MOST_IDLE_SECONDS:
            connection = http.client.HTTPSConnection("127.0.0.1", self._port, context=self._tls,
                                                     timeout=120)
        self._local.idle = (None, 0.0)
        connection.request(method, path, None if body is None else json.dumps(body), {
            "Authorization": f"Bearer {self._token}", "Content-Type": content_type})
        response = connection.getresponse()
        answer: bytes = response.read()
        self._local.idle = (connection, time.monotonic())
        if response.status >= 300:
            raise ApiError(response.status, answer)
        return answer

    def request(self, method: str, path: str, body: Optional[Any] = None,
                content_type: str = "application/json") -> Any:
        return json.loads(self.send(method, path, body, content_type))

    def get(self, path: str) -> Any:
        return self.request("GET", path)

    def create(self, *items: Object) -> None:
        for item in items:
            self.send("POST", collection_of(item), item)

    def patch(self, path: str, change: Object) -> Any:
        return self.request("PATCH", path, change, "application/strategic-merge-patch+json")

    def delete(self, path: str) -> None:
        """Deletes an object or a collection at once: there is no kubelet to wait for."""
        try:
            self.send("DELETE", path, {"gracePeriodSeconds": 0, "propagationPolicy": "Background"})
        except ApiError as error:
            if error.status != 404:
                raise

    def empty_namespace(self, name: str) -> None:
        for kind in ("deployments", "statefulsets", "replicasets"):
            self.delete(f"/apis/apps/v1/namespaces/{name}/{kind}")
        self.delete(f"/api/v1/namespaces/{name}/pods")

    def delete_namespace(self, name: str) -> None:
        """Does the namespace controller's part too."""
        path = f"/api/v1/namespaces/{name}"
        self.empty_namespace(name)
        for kind in ("secrets", "configmaps", "serviceaccounts", "services"):
            self.delete(f"{path}/{kind}")
        self.delete(path)
        self.empty_namespace(name)  # A controller may have replaced a pod meanwhile.
        self.send("PUT", f"{path}/finalize", self.get(path) | {"spec": {"finalizers": []}})
