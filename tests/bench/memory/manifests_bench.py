"""The peak memory of `bidgate plan`, for each form of a manifest at its size limit."""

import json
import os
import subprocess
import sys
import tempfile
import textwrap
import time
from pathlib import Path
from typing import NamedTuple

import yaml

from support.kube_objects import Object
from support.large_cluster import BulkPod

TARGET_TIMES_THE_FILE = 3
MAX_BYTES = 128 << 20
MAX_VALUES = 4_000_000
NUMBER = "NUMBERX"  # Each copy of a part has its own, of as many digits.


class Form(NamedTuple):
    """A file is its head, as many numbered parts as the limits allow, and its tail."""
    name: str
    head: str
    part: str
    tail: str
    values_in_part: int
    between: str = ""
    pods_in_part: int = 1


def values_in(value: object, keys: bool = True) -> int:
    """In YAML, a key counts too."""
    if isinstance(value, dict):
        return 1 + sum(keys + values_in(inner, keys) for inner in value.values())
    return 1 + (sum(values_in(item, keys) for item in value) if isinstance(value, list) else 0)


def deployment(name: str) -> Object:
    container = {"name": "web", "image": "registry.example/web:1.4.2",
                 "resources": {"requests": {"cpu": "100m", "memory": "128Mi"}}}
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name},
            "spec": {"replicas": 1, "selector": {"matchLabels": {"app": name}},
                     "template": {"metadata": {"labels": {"app": name}},
                                  "spec": {"containers": [container]}}}}


def forms() -> list[Form]:
    small = deployment(f"web-{NUMBER}")
    pod = json.loads(BulkPod("shop", f"web-{NUMBER}", "node-1", 100, 128).encode(1))
    pod.update(apiVersion="v1", kind="Pod")
    one = yaml.safe_dump(deployment("web"), sort_keys=False)
    yaml_list = "apiVersion: v1\nitems:\n", "kind: List\n"
    json_list = '{"apiVersion": "v1", "items": [\n', '\n], "kind": "List"}\n'
    return [
        Form("YAML documents", "", "---\n" + yaml.safe_dump(small), "", values_in(small)),
        Form("a List in YAML", yaml_list[0], yaml.safe_dump([pod]), yaml_list[1], values_in(pod)),
        Form("a List in terse YAML", yaml_list[0], yaml.safe_dump([small]), yaml_list[1],
             values_in(small)),
        Form("a List in JSON", json_list[0], textwrap.indent(json.dumps(pod, indent=4), " " * 8),
             json_list[1], values_in(pod, keys=False), ",\n"),
        Form("a List in compact JSON", json_list[0], json.dumps(small, separators=(",", ":")),
             json_list[1], values_in(small, keys=False), ","),
        Form("one Deployment", one + "        env:\n",
             f"        - name: SETTING_{NUMBER}\n          value: v{NUMBER}\n", "", 5,
             pods_in_part=0),
        Form("one ConfigMap", one + "---\napiVersion: v1\ndata:\n",
             f"  key-{NUMBER}: value-{NUMBER}\n", "kind: ConfigMap\n", 2, pods_in_part=0),
    ]


def write(form: Form, path: Path) -> int:
    """Returns the number of pods."""
    room_for_ends = 1000
    parts = min((MAX_BYTES - room_for_ends) // len(form.part + form.between),
                (MAX_VALUES - room_for_ends) // form.values_in_part)
    with path.open("w") as file:
        file.write(form.head)
        for number in range(parts):
            file.write(form.between * (number > 0) + form.part.replace(NUMBER, f"{number:07}"))
        file.write(form.tail)
    return max(parts * form.pods_in_part, 1)


def measure(form: Form, folder: Path) -> bool:
    demand = folder / "demand"
    pods = write(form, demand)
    began = time.monotonic()
    process = subprocess.Popen([os.environ["BIDGATE_BINARY"], "plan", "--catalog",
                                "config/catalog.yaml", demand], stdout=subprocess.DEVNULL)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode != 0:
        sys.exit(f"{form.name}: the plan failed")
    took, size, peak = time.monotonic() - began, demand.stat().st_size, usage.ru_maxrss * 1024
    met: bool = peak <= TARGET_TIMES_THE_FILE * size
    print(f"{form.name:23} {size / 1e6:4.0f} MB, {pods:7,} pods, {took:4.1f} s: "
          f"{peak / size:4.1f} times the file (target: at most {TARGET_TIMES_THE_FILE}) "
          f"{'ok' if met else 'MISSED'}")
    return met


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        met = [measure(form, Path(name)) for form in forms()]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
