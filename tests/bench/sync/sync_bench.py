"""The first sync from a real API server, against `kubectl get pods -A -o json`."""

import argparse
import concurrent.futures
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from support.control_plane import ControlPlane
from support.daemon import Daemon
from support.kube_programs import Missing, find_program
from support.large_cluster import BulkPod, large_cluster

ROUNDS = 3


def fill(plane: ControlPlane, pods: int) -> None:
    def create_pod(pod: BulkPod) -> None:
        whole = json.loads(pod.encode(0))
        for owned_by_the_server in ("resourceVersion", "uid", "managedFields"):
            del whole["metadata"][owned_by_the_server]
        plane.api.create(whole)

    objects = list(large_cluster(nodes=max(pods // 30, 1), pods=pods))
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        list(pool.map(plane.api.create, (it for it in objects if not isinstance(it, BulkPod))))
        list(pool.map(create_pod, (it for it in objects if isinstance(it, BulkPod))))


def time_kubectl(kubeconfig: Path) -> float:
    began = time.monotonic()
    subprocess.run([find_program("kubectl"), f"--kubeconfig={kubeconfig}", "get", "pods", "-A",
                    "-o", "json"], env={"HOME": str(kubeconfig.parent)}, stdout=subprocess.DEVNULL,
                   check=True)
    return time.monotonic() - began


def time_bidgate(kubeconfig: Path, pods: int) -> float:
    daemon = Daemon(tempfile.mkdtemp(dir=kubeconfig.parent),
                    {"cluster": {"kubeconfig": str(kubeconfig)}, "journal": {"path": "journal.db"}})
    try:
        began = time.monotonic()
        daemon.start("/health")
        took = time.monotonic() - began
        counted = daemon.json("/v1/inventory")["totals"]["used"]["pods"]
    finally:
        daemon.stop()
    if counted != pods:
        sys.exit(f"bidgate counted {counted} of {pods} pods")
    return took


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench sync", description=__doc__)
    parser.add_argument("pods", type=int, nargs="?", default=20_000)
    pods = parser.parse_args().pods
    with tempfile.TemporaryDirectory() as name, ControlPlane(Path(name)) as plane:
        print(f"creating {pods:,} pods, with their nodes and namespaces")
        fill(plane, pods)
        kubeconfig = plane.kubeconfig(Path(name, "kubeconfig"))
        rounds = [(time_kubectl(kubeconfig), time_bidgate(kubeconfig, pods)) for _ in range(ROUNDS)]
    kubectl, bidgate = (statistics.median(times[side] for times in rounds) for side in (0, 1))
    met = bidgate < kubectl
    print(f"first sync: {bidgate:.2f} s, kubectl: {kubectl:.2f} s, ratio {bidgate / kubectl:.2f} "
          f"(target: below 1) {'ok' if met else 'MISSED'}")
    return 0 if met else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Missing as missing:
        sys.exit(str(missing))
