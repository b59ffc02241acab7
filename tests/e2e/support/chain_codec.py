"""Protobuf by way of Akash's own library, so that no test leans on bidgate's idea of a message."""

import json
import os
import pathlib
import shutil
import subprocess
import threading

SCRIPTS = pathlib.Path(__file__).parent / "chain_sdk"
CACHE = pathlib.Path(os.environ.get("XDG_CACHE_HOME") or pathlib.Path.home() / ".cache")
INSTALLED = CACHE / "bidgate/chain-sdk"
NODE_ENV = {"PATH": os.environ["PATH"], "NODE_PATH": str(INSTALLED / "node_modules")}


def is_installed():
    return shutil.which("node") and (INSTALLED / "installed.json").exists()


class Codec:
    """Messages go by their full names, and their fields are in protobuf's JSON form."""

    def __init__(self):
        self._lock = threading.Lock()
        self._node = subprocess.Popen(["node", SCRIPTS / "codec.js"], env=NODE_ENV,
                                      encoding="utf-8", stdin=subprocess.PIPE,
                                      stdout=subprocess.PIPE)

    def encode(self, name, fields):
        return bytes(self._call("encode", name, fields))

    def decode(self, name, data):
        return self._call("decode", name, list(data))

    def close(self):
        self._node.communicate()

    def _call(self, *call):
        with self._lock:
            print(json.dumps(call), file=self._node.stdin, flush=True)
            answer = json.loads(self._node.stdout.readline())
        if "error" in answer:
            raise ValueError(answer["error"])
        return answer["result"]
