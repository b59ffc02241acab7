"""/v1/inventory, /v1/check and /v1/capacity, and every route against the OpenAPI description."""

import json
import re

import jsonschema
import pytest

from support.builders import GI, OWNER, codes, node, order, pod
from support.daemon import ROOT, Answer
from support.openapi import DESCRIPTION, conforming, described
from support.sdl import sdl
from support.tenants import open_to_tenants, tenants_check
from support.waiting import wait_until

RESERVE = {"reserve": {"per_idle_gpu": {"cpu": 8}}}


def gpus_3_3_2():
    objects = []
    for name, used in {"gpu-1": 5, "gpu-2": 5, "gpu-3": 6}.items():
        objects += [node(name, 96, gpus=8), pod(f"on-{name}", name, 8, gpus=used)]
    return objects


def test_inventory_accounts_for_each_node(start_daemon):
    cordoned = node("off", 64)
    cordoned["spec"] = {"unschedulable": True}
    daemon = start_daemon({"reserve": RESERVE["reserve"] | {"update_headroom": {"cpu": 2}}}, [
        node("starved", 96, gpus=8), pod("miner", "starved", 78),
        node("cpu", 32, classes=["beta3"]), pod("waiting", None, 3, namespace="l", lease=True),
        pod("lost", "no-such-node"), cordoned])
    assert daemon.bid(order(cpu=4))["bid"]

    inventory = described(daemon, "/v1/inventory")
    cpu, off, starved = inventory["nodes"]

    def cpus(room):
        return {part: amounts["cpu_millis"] // 1000 for part, amounts in room.items()
                if isinstance(amounts, dict) and part != "parts"}

    assert cpus(cpu) == {"allocatable": 32, "used": 0, "pending": 3, "held": 4, "reserved": 0,
                         "headroom": 2, "free": 32, "open_to_cpu_orders": 23}
    assert cpus(starved) == {"allocatable": 96, "used": 78, "pending": 0, "held": 0, "reserved": 64,
                             "headroom": 2, "free": 18, "open_to_cpu_orders": 0}
    assert (starved["idle_gpus"], starved["stranded_gpus"]) == (8, 6)
    assert [one["closed_to_cpu_orders"] for one in (cpu, off, starved)] == [False, False, True]
    assert (off["eligible"], off["excluded"]) == (False, "cordoned")
    assert (cpu["storage_classes"], starved["cards"][0]["ram"]) == (["beta3"], "80Gi")
    totals = inventory["totals"]
    assert (totals["nodes"], totals["eligible_nodes"], cpus(totals)["free"]) == (3, 2, 50)
    # The starved node's reserve of 64 has only 18, and takes none of the other node's room.
    assert cpus(totals["parts"]) == {"used": 78, "held": 7, "reserved": 20, "open": 23}


def test_a_check_holds_nothing_and_sees_every_earlier_bid(start_daemon):
    daemon = start_daemon({}, [node("n", 20)])
    for left in range(20, 0, -2):
        check = described(daemon, "/v1/check", order(cpu=21), headers={"X-Akash-Owner": OWNER})
        assert check["suggestions"][0]["order"]["resources"][0]["cpu"] == left * 1000
        assert described(daemon, "/v1/check", order(cpu=2), headers={"X-Akash-Owner": OWNER})["bid"]
        assert described(daemon, "/v1/capacity")["cpu_only"]["cpu_millis"] == left * 1000
        assert daemon.bid(order(cpu=2))["bid"]
    assert codes(described(daemon, "/v1/capacity")["cpu_only"]) == ["no_capacity"]


def test_a_check_with_an_owner_meets_the_owners_rules(start_daemon):
    daemon = start_daemon({"owners": {"allow": [OWNER]}, "limits": {"per_owner": {"cpu": 6}}},
                          [node("n")])
    assert daemon.bid(order(cpu=4))["bid"]

    def check(owner):
        return described(daemon, "/v1/check", order(cpu=4), headers={"X-Akash-Owner": owner})

    assert check(OWNER)["suggestions"][0]["message"] == "lower `resources[0]` from 4 to 2 CPU"
    denied = check("akash1other")
    assert (codes(denied), denied["suggestions"]) == (["owner_denied"], [])
    assert check("")["bid"] and "allow list" in check("")["notes"][0]


def test_scattered_gpus(start_daemon):
    daemon = start_daemon(RESERVE, gpus_3_3_2())
    [a100] = described(daemon, "/v1/capacity")["gpus"]
    assert (a100["model"], a100["idle"], a100["max_per_replica"]) == ("a100", 8, 3)
    assert (a100["cpu_millis"], a100["memory_bytes"]) == (88_000, 63 * GI)

    [group] = described(daemon, "/v1/check", sdl(gpus=8))["groups"]
    assert codes(group) == ["no_capacity"]
    assert "8 a100 GPUs are idle, but one replica can get at most 3" in group["notes"][0]
    assert [one["message"] for one in group["suggestions"]] == [
        "split `web`: 8 replicas of 1 GPU fit", "lower `web` from 8 to 3 GPUs"]
    for offer in (a100, *group["suggestions"]):
        assert daemon.bid(offer["order"], owner=None)["price"] == offer["price"]
    for suggestion in group["suggestions"]:
        assert described(daemon, "/v1/check", suggestion["sdl"])["groups"][0]["bid"]


def test_an_sdl_is_divided_by_the_overcommit_and_an_order_is_not(start_daemon):
    daemon = start_daemon({"provider": {"overcommit_pct": {"cpu": 150}}}, [node("n", 11)])
    [group] = described(daemon, "/v1/check", sdl(cpu=32))["groups"]
    [suggestion] = group["suggestions"]
    assert suggestion["message"] == "lower `web` from 32 to 22 CPU"
    assert suggestion["order"]["resources"][0]["cpu"] == 11_000
    assert not described(daemon, "/v1/check", order(cpu=12))["bid"]
    assert described(daemon, "/v1/capacity")["cpu_only"]["cpu_millis"] == 22_000


def test_an_open_model_has_a_range_of_prices(start_daemon):
    daemon = start_daemon({"pricing": {"usd_per_month": {"gpu": {"t4": 80, "a100": 900}}}},
                          [node("a", gpus=1), node("t", gpus=1, model="t4")])
    [group] = described(daemon, "/v1/check", sdl(gpus=1, models=()))["groups"]
    assert [group["price_range"][end]["usd_per_month"] for end in ("min", "max")] == [
        "82.47", "902.47"]
    [group] = described(daemon, "/v1/check", sdl(gpus=1, amount=200))["groups"]
    assert [one["message"] for one in group["suggestions"]] == [
        "raise the amount to 2100", "t4 is free: use it for `web` instead of a100"]


def test_every_route_answers_as_described(start_chain, start_daemon):
    config = RESERVE | {"journal": {"path": "journal.db"}, "chain": start_chain().config}
    daemon = start_daemon(config | open_to_tenants(), gpus_3_3_2(), token="t" * 32)
    owner = {"X-Akash-Owner": OWNER}
    for body in (order(), order(gpus=8), order(amount="1")):
        described(daemon, "/v1/bid", body, headers=owner)
        described(daemon, "/v1/bid", body, headers={"Accept": "text/plain"})
        described(daemon, "/v1/check", body)
        tenants_check(daemon, body)
    described(daemon, "/v1/check?suggest=false", order(gpus=8))

    def journalled():
        demand = described(daemon, "/v1/demand")
        return demand["node_sizes"] and (demand["orders"], demand["declined_checks"]) == (6, 2)

    wait_until(journalled)
    for path, methods in DESCRIPTION["paths"].items():
        body = "{" if "post" in methods else None
        query = "?dseq=1" if path == "/v1/orders" else ""
        described(daemon, path + query, body, status=400 if body else 200)
        if path.startswith("/v1/"):
            described(daemon, path, body, status=401, auth=False)
    assert len(described(daemon, "/v1/decisions?bid=false")["decisions"]) == 4
    described(daemon, "/v1/check?suggest=perhaps", order(), status=400)

    paused = start_daemon({"mode": "paused"}, gpus_3_3_2(), wait="/livez")
    described(paused, "/health", status=503)
    described(paused, "/v1/demand", status=404)
    assert codes(described(paused, "/v1/capacity")["gpus"][0]) == ["paused"]
    assert codes(described(paused, "/v1/check", sdl())["groups"][0]) == ["paused"]


def test_every_route_is_described():
    sources = "".join(file.read_text() for file in (ROOT / "src/daemon").rglob("*.cpp"))
    served = set(re.findall(r'routes\(\)\.(?:get|post)\(\s*"([^"]+)"', sources))
    assert served == set(DESCRIPTION["paths"]) - {"/"}


def test_the_description_refuses_a_wrong_answer(start_daemon):
    real = start_daemon({}, [node("n")]).post("/v1/check", sdl(cpu=99))
    for spoil in (lambda group: group.update(extra=1),
                  lambda group: group.pop("suggestions"),
                  lambda group: group["reasons"][0].update(code="other"),
                  lambda group: group["suggestions"][0].update(price=5.7)):
        body = conforming("POST", "/v1/check", real)
        spoil(body["groups"][0])
        with pytest.raises(jsonschema.ValidationError):
            conforming("POST", "/v1/check", Answer(200, real.headers, json.dumps(body)))
