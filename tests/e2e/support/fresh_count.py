"""What a daemon that follows a mock cluster should hold, and how much memory it takes."""

import collections
import re
from pathlib import Path
from typing import Any

from support.large_cluster import BulkPod
from support.mock_api_server import MockApiServer

# For each node: whether it is eligible, and the CPU, memory, GPUs and pod slots in use.
Count = dict[str, tuple[bool, int, int, int, int]]


def fresh_count(api: MockApiServer) -> Count:
    pods_on = collections.defaultdict(list)
    for pod in api.objects["pods"].values():
        assert isinstance(pod, BulkPod)
        pods_on[pod.node].append(pod)
    count = {}
    for (_, name), node in api.objects["nodes"].items():
        assert not isinstance(node, BulkPod)
        pods = pods_on[name]
        count[name] = (not node["spec"].get("unschedulable"), sum(pod.cpu_millis for pod in pods),
                       sum(pod.memory_mib for pod in pods) << 20, sum(pod.gpus for pod in pods),
                       len(pods))
    return count


def count_in(inventory: Any) -> Count:
    """Of an answer from /v1/inventory."""
    return {node["name"]: (node["eligible"], node["used"]["cpu_millis"],
                           node["used"]["memory_bytes"], node["used"]["gpus"], node["used"]["pods"])
            for node in inventory["nodes"]}


def memory_mb(pid: int, figure: str) -> float:
    """VmRSS is the resident memory now, and VmHWM its peak."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.findall(rf"{figure}:\s+(\d+) kB", status)[0]) * 1024 / 1e6
