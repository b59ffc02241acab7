"""/metrics and the alert rules, as real promtool sees them, and the checks for lost income."""

import concurrent.futures
import re
import shutil
import subprocess

import pytest

from support.builders import OWNER, lease_namespace, node, order, pod
from support.daemon import ROOT
from support.needs import need
from support.waiting import wait_until

ALERTS = ROOT / "config/chart/alerts.yaml"
RESERVE = {"reserve": {"per_idle_gpu": {"cpu": 8}}}


def promtool(*arguments, stdin=""):
    need(shutil.which("promtool"), "promtool is not on PATH")
    done = subprocess.run(["promtool", *arguments], input=stdin, text=True, capture_output=True,
                          timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr


def scrape(daemon):
    """The value of each series, such as bidgate_mode{mode="enforce"}."""
    lines = daemon.get("/metrics", auth=False).text.splitlines()
    pairs = [line.rsplit(" ", 1) for line in lines if not line.startswith("#")]
    assert len(dict(pairs)) == len(pairs), "a series is there twice"
    return {series: float(value) for series, value in pairs}


def reaches(daemon, expected):
    def found():
        series = scrape(daemon)
        return {name: series.get(name) for name in expected}
    wait_until(lambda: found() == expected, lambda: f"{expected}, but have {found()}")


def priced(**gpus):
    return {"pricing": {"usd_per_month": {"gpu": gpus}}}


def test_promtool_accepts_the_alerts_and_they_fire_when_they_should():
    promtool("check", "rules", ALERTS)
    promtool("test", "rules", ROOT / "tests/e2e/alerts_test.yaml")


def test_metrics_count_decisions_and_room_and_name_nobody(start_daemon):
    broken = node("node-three", cpu=96, gpus=8, model="h100")
    broken["status"]["allocatable"]["nvidia.com/gpu"] = "7"
    cordoned = node("node-four") | {"spec": {"unschedulable": True}}
    daemon = start_daemon(RESERVE | {"journal": {"path": "journal.db"}}, [
        node("node-one"), node("node-two", cpu=96, gpus=8), broken, cordoned,
        lease_namespace("tenant-space"),
        pod("miner", "node-two", cpu=52, namespace="tenant-space", lease=True),
    ], token="0123456789abcdef0123456789abcdef")
    assert daemon.bid(order(cpu=4))["bid"]
    assert not daemon.bid(order(cpu=40))["bid"]
    assert not daemon.bid(order(gpus=1, model="tenant-model", denom="tenant-coin"))["bid"]
    daemon.post("/v1/check", order())

    reaches(daemon, {
        'bidgate_decisions_total{result="bid"}': 1,
        'bidgate_decisions_total{result="decline"}': 2,
        'bidgate_decline_reasons_total{reason="gpu_reserve"}': 1,
        'bidgate_decline_reasons_total{reason="denom"}': 1,
        'bidgate_decline_reasons_total{reason="ratio"}': 0,
        "bidgate_decision_duration_seconds_count": 3,
        "bidgate_holds": 1,
        'bidgate_room_cpus{state="allocatable"}': 208,
        'bidgate_room_cpus{state="leased"}': 52,
        'bidgate_room_cpus{state="held"}': 4,
        'bidgate_room_cpus{state="reserved"}': 128,
        'bidgate_room_gpus{state="free"}': 15,
        'bidgate_idle_gpus{model="a100"}': 8,
        'bidgate_stranded_gpus{model="a100"}': 2.5,
        'bidgate_stranded_gpus{model="h100"}': 0,
        'bidgate_unhealthy_gpus{model="h100"}': 1,
        'bidgate_nodes{state="eligible"}': 3,
        'bidgate_nodes{state="cordoned"}': 1,
        'bidgate_source_age_seconds{source="pods"}': 0,
        'bidgate_health_level{check="inventory"}': 0,
    })
    text = daemon.get("/metrics", auth=False).text
    promtool("check", "metrics", stdin=text)
    assert not re.search(f"node-|tenant-|{OWNER}|{daemon.token}", text)

    rules = ALERTS.read_text()
    for name in re.findall(r"bidgate_\w+", rules) + re.findall(r'check="\w+"', rules):
        assert name in text, f"an alert reads {name}, which is not there"
    documented = (ROOT / "docs/monitoring.md").read_text()
    for name in re.findall(r"# TYPE (\w+)", text) + re.findall(r"alert: (\w+)", rules):
        assert f"`{name}`" in documented


def test_observe_mode_counts_what_it_would_decline(start_daemon):
    daemon = start_daemon(RESERVE | {"mode": "observe"}, [node("gpu-1", cpu=64, gpus=8)])
    assert daemon.bid(order(cpu=16))["bid"]
    reaches(daemon, {'bidgate_decisions_total{result="would_decline"}': 1,
                     'bidgate_decisions_total{result="decline"}': 0,
                     'bidgate_decline_reasons_total{reason="gpu_reserve"}': 1,
                     'bidgate_mode{mode="observe"}': 1})


def test_scrapes_at_once_are_all_answered(start_daemon):
    daemon = start_daemon(objects=[node("cpu-1")])
    with concurrent.futures.ThreadPoolExecutor(16) as pool:
        assert all("bidgate_holds" in each for each in pool.map(scrape, [daemon] * 64))


@pytest.mark.parametrize("prices, unpriced", [
    ({"a100": 950, "h100": 1350}, None),
    ({"a100.80Gi": 950, "h100.80Gi.sxm": 1350}, None),
    ({"a100": 950}, "h100 80Gi sxm, which is sold at 950 USD"),
    ({"a100.40Gi": 50, "h100": 70}, "a100 80Gi sxm, which is sold at 100 USD"),
])
def test_an_installed_gpu_model_with_no_price_is_named(start_daemon, prices, unpriced):
    daemon = start_daemon(priced(**prices), [
        node("one", gpus=8), node("two", gpus=8, model="h100"),
        node("not-for-lease", gpus=1, model="t4", labels={"akash.network": "false"})])
    check = daemon.health()["gpu_prices"]
    assert check["status"] == ("warn" if unpriced else "ok")
    assert not unpriced or f"no price for {unpriced}" in check["message"]
    reaches(daemon, {'bidgate_health_level{check="gpu_prices"}': 1 if unpriced else 0})


@pytest.mark.parametrize("mode", ["enforce", "observe"])
def test_a_lease_that_matches_no_bid_warns_of_a_lost_hook(start_daemon, control_plane, tmp_path,
                                                          mode):
    def lease(name, cpu):
        control_plane.api.create(lease_namespace(name),
                                 pod("web", "gpu-1", cpu=cpu, namespace=name, lease=True))

    control_plane.api.create(node("gpu-1", cpu=80, gpus=8))
    lease("from-before", cpu=1)
    kubeconfig = control_plane.kubeconfig(tmp_path / "kubeconfig")
    daemon = start_daemon(RESERVE | {"mode": mode, "cluster": {"kubeconfig": str(kubeconfig)}})
    wait_until(lambda: daemon.health()["inventory"]["ok"])

    # Observe mode would decline this one, and still has to know its lease.
    cpu = 32 if mode == "observe" else 4
    assert daemon.bid(order(cpu=cpu))["bid"]
    lease("ours", cpu)
    reaches(daemon, {'bidgate_outcomes_total{outcome="won"}': 1})
    assert daemon.health()["unmatched_leases"]["status"] == "ok"

    lease("foreign", cpu=2)
    reaches(daemon, {'bidgate_outcomes_total{outcome="foreign_lease"}': 1,
                     'bidgate_health_level{check="unmatched_leases"}': 1})
    assert "lost the hook" in daemon.health()["unmatched_leases"]["message"]
    health = daemon.get("/health")
    assert health.status == 200 and "foreign" not in health.text and OWNER not in health.text

    daemon.bid(order())
    assert "has asked since" in daemon.health()["unmatched_leases"]["message"]
