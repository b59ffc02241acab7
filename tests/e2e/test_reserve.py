"""The shipped reserve and contracts, as an admin meets them."""

import json

import pytest
import yaml

from support.builders import GI, codes, lease_namespace, node, order, pod
from support.daemon import ROOT, run_bidgate
from support.journal import JOURNAL, journal_of, report, wait_for_orders
from support.kube_objects import write_snapshot
from support.waiting import wait_until

DAY = 86400
SHIPPED = {"reserve": yaml.safe_load((ROOT / "config/bidgate.yaml").read_text())["reserve"],
           "pricing": {"usd_per_month": {"gpu": {"a100": 950, "h100.80Gi": 1350}}}}
NODES = [node(f"gpu-{at}", 192, "1500Gi", 8) for at in range(4)]
CONTRACT = {"owners": {"contracts": {"akash1partner": {
    "keep_gpus": {"H100": 6}, "usd_per_month": {"cpu": 1, "gpu": {"h100": 1100}}}}}}


def gpu_leases(count, cpu):
    objects = []
    for at in range(count):
        objects += [lease_namespace(f"lease-{at}", f"akash1tenant{at}"),
                    pod("web", f"gpu-{at // 8}", cpu, "64Gi", 1, f"lease-{at}", lease=True)]
    return objects


def status(daemon):
    done = run_bidgate("status", "--url", daemon.url)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_small_box_takes_cpu_work_and_says_what_it_keeps(start_daemon):
    daemon = start_daemon(SHIPPED, [node("box", "13700m", "58Gi", 2)])
    assert daemon.hook(order(cpu=5.7), owner="").returncode == 0
    declined = daemon.hook(order(cpu=6))
    assert "each keeps 4 CPU, the starting amount" in declined.stderr
    assert ("Each idle a100 GPU keeps 4 CPU, 16Gi of memory and 10Gi of disk:\n"
            "  the starting amount until two owners have leased this card.\n"
            "There is no journal") in status(daemon)


def test_status_does_not_pass_the_largest_reserve_off_as_every_nodes(start_daemon):
    daemon = start_daemon(SHIPPED, [node("large", 192, "1Ti", 8), node("small", 16, "1Ti", 8)])
    assert "Each idle a100 GPU keeps up to 4 CPU" in status(daemon)


@pytest.mark.parametrize("end", ["stop", "kill"])
def test_what_was_learnt_outlasts_its_leases_and_a_restart(start_daemon, end):
    daemon = start_daemon(SHIPPED | JOURNAL, NODES + gpu_leases(10, 12))
    learnt = daemon.json("/v1/inventory")["reserves"][0]["per_gpu"]
    assert (learnt["cpu_millis"], learnt["memory_bytes"]) == (11800, 60.25 * GI)
    assert codes(daemon.bid(order(cpu=98))) == ["gpu_reserve"]
    wait_for_orders(daemon, 1)
    getattr(daemon, end)()

    write_snapshot(daemon.folder / "cluster.json", NODES)
    daemon.start()
    assert daemon.json("/v1/inventory")["reserves"][0]["per_gpu"] == learnt
    assert codes(daemon.bid(order(cpu=98))) == ["gpu_reserve"]
    assert daemon.bid(order(cpu=97))["bid"]
    assert "learnt from 10 owners'" in status(daemon) and "no journal" not in status(daemon)
    daemon.stop()
    assert report("replay", journal_of(daemon))["recorded"]["differences"]["total"] == 0


@pytest.mark.parametrize("start", [0, 1_800_000_000])
def test_the_reserve_fades_over_a_list_of_orders(tmp_path, start):
    write_snapshot(tmp_path / "cluster.json", [node("gpu", 64, "500Gi", 8)])
    config = SHIPPED | {"cluster": {"snapshot": "cluster.json"}}
    (tmp_path / "bidgate.yaml").write_text(json.dumps(config))
    lines = [{"at": start + day * DAY, "order": order(cpu=48), "lasts": 1}
             for day in (0, 30, 119, 121)]
    done = run_bidgate("replay", "--config", tmp_path / "bidgate.yaml", "--orders", "-", "--json",
                       stdin="".join(json.dumps(line) + "\n" for line in lines))
    results = json.loads(done.stdout)
    assert (results["bids"], results["declines"]) == (1, {"gpu_reserve": 3})


def test_a_contract_keeps_gpus_and_replaces_only_the_rates_it_names(start_daemon):
    cluster = [node("h", 96, "1Ti", 8, "h100"), node("a", 96, "1Ti", 8),
               node("t", 16, "64Gi", 1, "t4"), lease_namespace("theirs", "akash1partner"),
               pod("web", "h", 4, "16Gi", 2, "theirs", lease=True)]
    daemon = start_daemon(SHIPPED | JOURNAL | CONTRACT, cluster)
    assert "Contract with akash1partner for 6 h100: 2 running, 4 kept idle." in status(daemon)
    declined = daemon.hook(order(gpus=3, model="h100"))
    assert "kept_for_contract" in declined.stderr and "partner" not in declined.stderr
    offers = {offer["model"]: offer["max_per_replica"]
              for offer in daemon.json("/v1/capacity")["gpus"]}
    assert offers == {"a100": 8, "h100": 2, "t4": 1}

    def price(owner, model):
        return daemon.bid(order(gpus=1, model=model), owner)["usd_per_month"]

    # 1 CPU, and $0.87 for memory, disk and an endpoint. The t4 has no price, so pays the highest.
    assert [price("akash1partner", model) for model in ("h100", "a100", "t4")] == [
        "1101.87", "951.87", "1351.87"]
    assert price("akash1other", "h100") == "1352.47"

    daemon.write_config(SHIPPED | JOURNAL)
    wait_until(lambda: not daemon.json("/v1/inventory")["contracts"], "the contract to end")
    assert daemon.bid(order(gpus=4, model="h100"))["bid"]
    daemon.stop()
    assert report("replay", journal_of(daemon))["recorded"]["differences"]["total"] == 0


@pytest.mark.parametrize("lists, warned", [
    ({}, False), ({"deny": ["akash1partner"]}, True), ({"allow": ["akash1other"]}, True),
    ({"allow": ["akash1other"], "allow_url": "http://127.0.0.1:1/tenants"}, False)])
def test_config_check_warns_of_a_contract_whose_owner_is_shut_out(lists, warned):
    done = run_bidgate("config", "check", "-",
                       stdin=json.dumps({"owners": CONTRACT["owners"] | lists}))
    assert done.returncode == 0
    assert ("akash1partner is denied or not allowed" in done.stderr) == warned
