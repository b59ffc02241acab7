"""How soon bidgate bids again after it loses its node, with the chart's and Kubernetes' defaults."""

import sys
import tempfile
import threading
import time
from datetime import datetime, timezone
from pathlib import Path

from support.busy_provider import BusyProvider
from support.chart import CHART
from support.control_plane import ControlPlane
from support.kube_programs import Missing

TARGET_SECONDS = 120
HEARTBEATS = "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases"


def send_heartbeats(site: BusyProvider, stop: threading.Event) -> None:
    """Each second, so that a lost node is noticed as late as it can be."""
    while not stop.wait(1):
        for name in site.nodes:
            if not site.kubelet.is_lost(name):
                now = datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
                site.api.request(
                    "PATCH", f"{HEARTBEATS}/{name}?fieldManager=kubelet",
                    {"apiVersion": "coordination.k8s.io/v1", "kind": "Lease",
                     "spec": {"renewTime": now}}, "application/apply-patch+yaml")


def measure(site: BusyProvider, event: str) -> bool:
    if event == "both lost":
        site.shell("kubectl cordon node-1")
    site.helm("install", "bidgate", CHART, "--wait")
    site.shell("kubectl uncordon node-1")
    site.follow("switching.md", "4. Give the provider the hook")
    orders = site.send_orders()
    orders.wait_for("bidgate")

    node, began = site.kubelet.pods["bidgate-0"].node, time.monotonic()
    if event == "drained":
        site.shell(f"kubectl drain {node} --delete-emptydir-data "
                   "--pod-selector app.kubernetes.io/instance=bidgate")
    else:
        site.kubelet.lose(node)
    orders.wait_for("old script")
    orders.wait_for("bidgate", timeout=10 * TARGET_SECONDS)
    orders.wait_for("bidgate", in_a_row=200)
    orders.close()

    back = max(at for at, who in orders.answers if who != "bidgate") - began
    counts = orders.counts(began)
    unanswered = counts.total() - counts["bidgate"] - counts["old script"]
    met: bool = back < TARGET_SECONDS and unanswered == 0
    print(f"{event}: bidgate answered every order again after {back:.0f} s (target: "
          f"{TARGET_SECONDS}). The fallback answered {counts['old script']}, and nothing "
          f"{unanswered} (target: 0) {'ok' if met else 'MISSED'}")
    return met


def main() -> int:
    met = []
    for event in ("drained", "main copy lost", "both lost"):
        with tempfile.TemporaryDirectory() as name, ControlPlane(Path(name)) as plane, \
                BusyProvider(plane, Path(name), ["nodelifecycle"]) as site:
            stop = threading.Event()
            heart = threading.Thread(target=send_heartbeats, args=(site, stop))
            heart.start()
            try:
                met.append(measure(site, event))
            finally:
                stop.set()
                heart.join()
    return 0 if all(met) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Missing as missing:
        sys.exit(str(missing))
