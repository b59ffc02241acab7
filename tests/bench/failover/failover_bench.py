"""How soon bidgate bids again after it loses its node, with all timing at its defaults."""

import sys
import tempfile
import time
from pathlib import Path

from support.busy_provider import BusyProvider
from support.chart import CHART
from support.control_plane import ControlPlane
from support.kube_programs import Missing

TARGET_SECONDS = 120


def measure(site: BusyProvider, event: str) -> bool:
    if event == "both lost":
        site.shell("kubectl cordon node-1")
    site.helm("install", "bidgate", CHART, "--wait",
              "--set=config.pricing.usd_per_month.gpu.a100=950")
    site.shell("kubectl uncordon node-1")
    site.follow("switching.md", "4. Give the provider the hook")
    orders = site.send_orders()
    orders.wait_for("bidgate")

    node, began = site.kubelet.pods["bidgate-0"].node, time.monotonic()
    if event == "drained":
        site.shell(f"kubectl drain {node} --delete-emptydir-data "
                   "--pod-selector app.kubernetes.io/instance=bidgate")
    else:
        site.kubelet.lose(node, only_its_kubelet=event == "kubelet lost")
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
    for event in ("drained", "main copy lost", "kubelet lost", "both lost"):
        with tempfile.TemporaryDirectory() as name, ControlPlane(Path(name)) as plane, \
                BusyProvider(plane, Path(name)) as site:
            met.append(measure(site, event))
    return 0 if all(met) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Missing as missing:
        sys.exit(str(missing))
