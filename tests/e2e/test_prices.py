"""Prices, from the config's text to what the real hook prints."""

import json

import pytest
import yaml

from support.builders import lease_namespace, node, order, pod, CAPABILITIES
from support.daemon import ROOT, run_bidgate

RECORDED = json.loads((ROOT / "tests/data/prices.json").read_text())


def a_node_for_each_card():
    nodes = []
    for index, card in enumerate(RECORDED["cards"]):
        label = f"{CAPABILITIES}.gpu.vendor.{card['vendor']}.model.{card['model']}"
        labels = {name: "1000" for name in (label, f"{label}.ram.{card['ram']}",
                                            f"{label}.interface.{card['interface']}")}
        made = node(f"node-{index}", 100_000, "200Ti", storage="200Ti", pods=10_000,
                    classes=("beta1", "beta2", "beta3"), labels=labels)
        made["status"]["allocatable"][f"{card['vendor']}.com/gpu"] = "1000"
        nodes.append(made)
    return nodes


def written_config():
    return {"pricing": RECORDED["pricing"]}


def imported_config():
    rates = RECORDED["pricing"]["usd_per_month"]
    values = {
        "price_target_cpu": rates["cpu"],
        "price_target_hd_pers_nvme": float(rates["storage"]["beta3"]),
        "price_target_gpu_mappings": ",".join(f"{k}={v}" for k, v in rates["gpu"].items()),
    }
    result = run_bidgate("config", "import", "-", stdin=yaml.safe_dump(values))
    config = yaml.safe_load(result.stdout)
    config["pricing"]["akt"] = RECORDED["pricing"]["akt"]
    return config


@pytest.mark.parametrize("config", [written_config, imported_config])
def test_the_hook_prints_the_stock_scripts_price(start_daemon, config):
    daemon = start_daemon(config(), a_node_for_each_card())
    assert len(RECORDED["cases"]) == 100
    for case in RECORDED["cases"]:
        # With no owner nothing is held, so each order finds the cluster empty.
        result = daemon.hook(case["order"], owner="")
        if case["price"] is None:
            assert result.returncode == 1 and "price_too_low" in result.stderr, case
        else:
            assert (result.returncode, result.stdout.strip()) == (0, case["price"]), result.stderr


@pytest.mark.parametrize("leased, usd", [(70, "2.47"), (80, "3.75"), (96, "5.67")])
def test_scarcity_follows_running_leases(start_daemon, leased, usd):
    objects = [node("n", cpu=100), lease_namespace("lease"), pod("system", "n", cpu=2),
               pod("web", "n", cpu=leased, namespace="lease", lease=True)]
    daemon = start_daemon({"pricing": {"scarcity": {"cpu": {"70%": 1, "95%": 3}}}}, objects)
    # The first bid's hold must not raise the second's price.
    assert [daemon.bid(order())["usd_per_month"] for _ in range(2)] == [usd, usd]


def test_a_discount_stops_at_the_monthly_minimum(start_daemon):
    daemon = start_daemon({"pricing": {"minimum_usd_per_month": 2},
                           "owners": {"discounts": {"akash1friend": "50%"}}}, [node("n", cpu=64)])
    assert daemon.hook(order()).stdout.strip() == "5.745402"
    assert daemon.bid(order(cpu=0.1))["usd_per_month"] == "2.00"
    assert daemon.bid(order(), "akash1friend")["usd_per_month"] == "2.00"
    assert daemon.bid(order(cpu=10, endpoints=0), "akash1friend")["usd_per_month"] == "8.41"
    assert daemon.bid(order(cpu=10, endpoints=0), "akash1frien")["usd_per_month"] == "16.82"


def test_the_largest_config_and_order_overflow_nothing(start_daemon):
    most = {"cpu": 100_000, "memory": "16Ti"}
    curve = {"0%": 1000, "0.0001%": "0.000000000000000001", "100%": 1000}
    daemon = start_daemon({
        "mode": "observe",
        "provider": {"overcommit_pct": {"cpu": 10_000, "memory": 10_000, "storage": 10_000}},
        "reserve": {"per_idle_gpu": most | {"ephemeral_storage": "64Ti",
                                            "max_stranded_per_gpu": 1000},
                    "update_headroom": {"cpu": "281474976710", "memory": "256Ti"},
                    "per_idle_storage": most | {"per": "1G"}, "per_idle_ip": most},
        "ratios": [{"resource": "memory", "per": "persistent_storage", "min": "256Ti"}],
        "limits": {"max_leased": {"memory": "256Ti"}, "per_owner": {"memory": "100%"}},
        "pricing": {"usd_per_month": {"cpu": 10**6, "memory": 10**6, "gpu": {"a100": 10**6}},
                    "scarcity": {name: dict(curve) for name in ("cpu", "memory", "gpu")},
                    "blocks_per_month": 1, "akt": {"usd": "1e-18"}},
    }, [node("n", cpu=10**9, memory="256Ti", gpus=10**6)])
    for count in (1, 100, 1_920_000):
        asked = order(cpu=384, memory_gi=2048, gpus=24, count=count, denom="uakt",
                      volumes=[("ram", 32768), ("beta3", 32768)])
        answer = daemon.post("/v1/bid", asked)
        assert answer.status == 400 or "price_too_low" in answer.text, answer.text
