"""Orders of many services, which are placed off the thread that answers bids."""

import json
from concurrent.futures import ThreadPoolExecutor

from support.builders import node, order, service
from support.daemon import run_bidgate, run_hook

NODES = [node(f"n{index}", 100, "400Gi") for index in range(4)]


def large(services, cpu=1):
    return order(*[service(cpu, 1 + index / 1024) for index in range(services)])


def test_large_and_small_orders_never_get_the_same_room_and_replay_alike(start_daemon):
    daemon = start_daemon({"journal": {"path": "journal.db"}}, NODES)
    # Together they need all 400 CPU.
    orders = [large(50) if index % 17 == 0 else order(cpu=1) for index in range(102)]
    orders += [order(cpu=1)] * 4
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(daemon.bid, orders))

    assert all(answer["bid"] for answer in answers)
    held = {}
    for part in (part for answer in answers for part in answer["placement"]):
        held[part["node"]] = held.get(part["node"], 0) + part["replicas"]
    assert held == {f"n{index}": 100 for index in range(4)}
    assert [reason["code"] for reason in daemon.bid(large(9))["reasons"]] == ["no_capacity"]

    daemon.stop()
    replay = run_bidgate("replay", "--json", daemon.folder / "journal.db")
    assert json.loads(replay.stdout)["recorded"]["differences"]["total"] == 0


def test_the_hook_gets_a_price_for_a_large_order_and_a_fault_is_named(start_daemon):
    daemon = start_daemon({}, NODES)
    assert float(run_hook(large(300), BIDGATE_URL=daemon.url).stdout) > 0

    broken = large(300)
    broken["resources"][299]["count"] = -1
    answer = daemon.post("/v1/bid", broken)
    assert answer.status == 400 and "resources[299].count" in answer.text
