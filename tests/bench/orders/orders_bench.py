"""Orders that are hard to decide, at 5,000 nodes: what they cost other bids, and a tenant."""

import argparse
import itertools
import json
import random
import statistics
import sys
import time
from typing import Any

import timed_orders
from clients import p99_during, seconds_of
from daemon_bench import Report, Site, serving
from support.builders import OWNER, order, service
from support.large_cluster import CARDS
from support.sdl import sdl_document

SERVICES = 1000
MOST_GPU_SERVICES = 4
REPEATS = 3
DECLINED_SDLS: dict[str, dict[str, Any]] = {
    "too much CPU": {"cpu": 250, "gpus": 1},
    "too many GPUs": {"cpu": 4, "gpus": 12},
    "too low a price": {"cpu": 4, "gpus": 2, "count": 20, "amount": 1},
    "too many large replicas": {"cpu": 180, "gpus": 1, "count": 40},
    "too much of all": {"cpu": 250, "memory": "2000Gi", "gpus": 16, "count": 8, "amount": 1},
}


def large_order(rng: random.Random, gpu_services: int, too_large: bool = False) -> str:
    """No two services are alike."""
    services = [service(rng.randint(50, 1000) / 1000, rng.randint(64, 2048) / 1024,
                        gpus=int(index < gpu_services), model=rng.choice(CARDS)[0])
                for index in range(SERVICES)]
    if too_large:
        services[-1] = service(1, 4096)
    return json.dumps(order(*services))


def time_bids_beside_large_orders(site: Site, report: Report, seed: int) -> None:
    rng = random.Random(seed)
    # Those with a GPU for every service have no owner, or their holds would take all the GPUs.
    kinds = [(large_order(rng, 0), OWNER, True), (large_order(rng, 20), OWNER, True),
             (large_order(rng, SERVICES), "", True), (large_order(rng, 0, True), OWNER, False)]
    times: list[float] = []

    def send_one_after_another() -> None:
        end = time.monotonic() + site.seconds
        for body, owner, gets_a_bid in itertools.cycle(kinds):
            began = time.monotonic()
            answer = site.daemon.bid(body, owner=owner)
            times.append(time.monotonic() - began)
            if answer["bid"] != gets_a_bid:
                raise RuntimeError(f"another answer than was meant: {answer['reasons']}")
            if began > end:
                return

    port, bids = site.daemon.port, timed_orders.as_requests(timed_orders.bids())
    quiet = p99_during(port, bids, lambda: time.sleep(site.seconds))
    busy = p99_during(port, bids, send_one_after_another)
    report.row("p99 of bids, during large orders / quiet", busy * 1e6, quiet * 1e6, "us", most=10)
    print(f"  {len(times)} orders of {SERVICES} services took {statistics.median(times) * 1e3:.0f}"
          f" ms each, and at most {max(times) * 1e3:.0f}")


def sdl_of(services: int, models: tuple[str, ...], figures: dict[str, Any]) -> str:
    whole: dict[str, Any] = sdl_document(models=models, name="s0", **figures)
    for index in range(1, services):
        more = sdl_document(models=models, name=f"s{index}",
                            **figures | {"cpu": figures["cpu"] + index})
        for path in (["services"], ["deployment"], ["profiles", "compute"],
                     ["profiles", "placement", "anywhere", "pricing"]):
            into, source = whole, more
            for key in path:
                into, source = into[key], source[key]
            into.update(source)
    return json.dumps(whole)


def seconds_to_decline(site: Site, sdl: str) -> float:
    group = site.daemon.post("/v1/check", sdl).json()["groups"][0]
    if group["bid"] or not group["suggestions"] or "ran out of time" in str(group["notes"]):
        raise RuntimeError(f"not a decline with all its suggestions: {group}")
    return statistics.median(seconds_of(lambda: site.daemon.post("/v1/check", sdl))
                             for _ in range(REPEATS))


def time_checks_of_any_gpu(site: Site, report: Report) -> None:
    """Each row is the worst ratio for one to four services."""
    for name, figures in DECLINED_SDLS.items():
        pairs = [[seconds_to_decline(site, sdl_of(services, models, figures))
                  for models in [(), (CARDS[0][0],)]]
                 for services in range(1, MOST_GPU_SERVICES + 1)]
        of_any, of_one = max(pairs, key=lambda pair: pair[0] / pair[1])
        report.row(f"check, any GPU / one model: {name}", of_any * 1e6, of_one * 1e6, "us", most=10)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=5000)
    parser.add_argument("--seconds", type=int, default=5, help="of each timed load")
    parser.add_argument("--seed", type=int, default=1, help="of the large orders")
    options = parser.parse_args()
    report = Report()
    with serving(options.nodes, options.seconds) as site:
        time_checks_of_any_gpu(site, report)
        time_bids_beside_large_orders(site, report, options.seed)
    return int(report.missed)


if __name__ == "__main__":
    sys.exit(main())
