"""Demand and replay, over the journal of a daemon that follows a cluster."""

import sqlite3

import pytest

from support.builders import GI, codes, node, order
from support.daemon import run_bidgate
from support.journal import JOURNAL, journal_of, report, rows, start_lease, wait_for_orders
from support.tenants import open_to_tenants, tenants_check
from support.waiting import wait_until

RULES = {"reserve": {"per_idle_gpu": {"cpu": 8}},
         "pricing": {"usd_per_month": {"gpu": {"a100": 900}}}}


@pytest.fixture
def provider(start_daemon, mock_api, tmp_path):
    """Five orders: a GPU lease that runs, a CPU lease that ended, a lost probe and two declines."""
    mock_api.put(node("cpu", 16), node("gpu", 64, "512Gi", 4))
    cluster = {"kubeconfig": str(mock_api.kubeconfig(tmp_path / "kubeconfig"))}
    daemon = start_daemon(JOURNAL | RULES | open_to_tenants() | {"cluster": cluster})
    assert daemon.bid(order(cpu=12, memory_gi=64, gpus=2), "akash1ai")["bid"]
    start_lease(mock_api, daemon, "ai", "akash1ai", "gpu", cpu=12, memory="64Gi", gpus=2)
    assert daemon.bid(order(cpu=2), "akash1web")["bid"]
    mock_api.delete(*reversed(start_lease(mock_api, daemon, "web", "akash1web", "cpu", cpu=2)))
    wait_until(lambda: rows(journal_of(daemon), "SELECT 1 FROM leases WHERE ended_us"), "its end")
    mock_api.force_relist()
    wait_until(lambda: mock_api.finished_lists["pods"] == 2, "a relist")
    assert codes(daemon.bid(order(cpu=48), "akash1miner")) == ["gpu_reserve"]
    assert daemon.bid(order(cpu=0.1, memory_gi=0.25, gpus=1), "akash1probe")["bid"]
    assert not tenants_check(daemon, order(cpu=8, gpus=8, model="h100"))["bid"]
    assert tenants_check(daemon, order())["bid"]
    assert codes(daemon.bid(order(count=3, amount="1"), "akash1cheap")) == ["price_too_low"]
    wait_for_orders(daemon, 5)
    return daemon


def filled(demand, name):
    """A histogram's buckets that are not empty, as up_to: (asked, leased, declined checks)."""
    (histogram,) = (one for one in demand["histograms"] if one["name"] == name)
    counts = {row["up_to"]: (row["asked"], row["leased"], row["declined_checks"])
              for row in histogram["buckets"]}
    return {up_to: series for up_to, series in counts.items() if any(series)}


def test_demand_keeps_what_was_asked_apart_from_what_was_leased(provider):
    served = provider.json("/v1/demand?since=1h")
    assert report("demand", "--url", provider.url)["histograms"] == served["histograms"]
    replayed = report("replay", "--url", provider.url)["recorded"]
    assert (replayed["leases"], replayed["differences"]["total"]) == (2, 0)
    assert provider.get("/v1/demand?since=soon").status == 400
    provider.stop()
    demand = report("demand", "--config", provider.config_path)
    assert demand["histograms"] == served["histograms"]

    assert [demand[key] for key in ("orders", "bids", "leases", "declined_checks")] == [5, 3, 2, 1]
    assert filled(demand, "cpu_per_replica") == {
        250: (1, 0, 0), 1000: (3, 0, 0), 2000: (1, 1, 0), 8000: (0, 0, 1), 16000: (1, 1, 0),
        64000: (1, 0, 0)}
    assert filled(demand, "gpus_per_replica") == {
        0: (5, 1, 0), 1: (1, 0, 0), 2: (1, 1, 0), 8: (0, 0, 1)}
    assert filled(demand, "cpu_per_gpu") == {250: (1, 0, 0), 1000: (0, 0, 1), 8000: (1, 1, 0)}
    assert filled(demand, "memory_per_gpu") == {GI // 4: (1, 0, 1), 32 * GI: (1, 1, 0)}
    assert {row["code"]: (row["asked"], row["declined_checks"]) for row in demand["declines"]} == {
        "gpu_reserve": (1, 0), "price_too_low": (1, 0), "no_capacity": (0, 1)}
    assert demand["win_rates"] == [
        {"per": "cpu", "prices": [{"up_to_usd_per_month": "2.50", "bids": 1, "won": 1}]},
        {"per": "gpu", "gpu_model": "a100",
         "prices": [{"up_to_usd_per_month": "1000.00", "bids": 2, "won": 1}]}]
    last = {size["name"]: size["points"][-1] for size in demand["node_sizes"]}
    assert last["64 CPU, 512Gi, 4 a100"]["requested"]["gpus"] == 2
    assert last["16 CPU, 64Gi"]["allocatable"]["cpu_millis"] == 16000

    tables = run_bidgate("demand", journal_of(provider)).stdout
    assert "never reach the hook" in tables and "CPU per GPU" in tables
    assert "no orders in the last 1ms" in run_bidgate(
        "demand", journal_of(provider), "--since", "1ms").stderr


def test_replay_works_the_decisions_out_again(provider):
    own = report("replay", "--config", provider.config_path)
    assert own["recorded"]["differences"]["total"] == 0
    assert own["replayed"] == own["recorded"]
    assert (own["recorded"]["bids"], own["recorded"]["gpus_leased"]["at_end"]) == (3, 2)

    other = provider.folder / "other.yaml"
    other.write_text("journal: {path: journal.db}\npricing: {usd_per_month: {gpu: {a100: 900}}}")
    replayed = report("replay", "--config", other)["replayed"]
    assert replayed["differences"]["newly_bid"] == 1
    assert (replayed["leases"], replayed["assumed_leases"]) == (3, 1)
    tables = run_bidgate("replay", "--config", other, "--sweep-reserve").stdout
    for words in ("WHAT HAPPENED", "all 5 decisions come out", "never made", "recommended"):
        assert words in tables


def test_replay_since_keeps_the_leases_that_were_running(provider):
    provider.stop()
    with sqlite3.connect(journal_of(provider)) as database:
        # Both leases were won ten days before the last three orders.
        ((cut,),) = database.execute("SELECT time_us FROM orders WHERE owner = 'akash1miner'")
        for table, time in (("orders", "time_us"), ("events", "time_us"), ("segments", "time_us"),
                            ("leases", "started_us"), ("leases", "ended_us")):
            database.execute(f"UPDATE {table} SET {time} = {time} - 864000000000 WHERE {time} < ?",
                             (cut,))
    database.close()
    period = report("replay", "--config", provider.config_path, "--since", "73h", "--sweep")
    assert period["orders"] == 3 and period["replayed"] == period["recorded"]
    recorded = period["recorded"]
    assert (recorded["leases"], recorded["usd_per_month_at_end"]) == (1, "1870.47")
    assert float(recorded["revenue_usd"]) == pytest.approx(187.047, abs=0.1)
    assert [step["current"] for step in period["sweep"] if step["recommended"]] == [True]
    assert "has no lease" not in " ".join(period["assumptions"])


def test_ten_times_the_price_keeps_no_lease(provider):
    dear = provider.folder / "dear.yaml"
    dear.write_text("journal: {path: journal.db}\n"
                    "pricing: {usd_per_month: {cpu: 16, memory: 8, gpu: {a100: 9000}}}")
    replayed = report("replay", "--config", dear)["replayed"]
    assert (replayed["leases"], replayed["outbid_leases"]) == (0, 2)
    assert (replayed["revenue_usd"], replayed["gpus_leased"]["at_end"]) == ("0.000000", 0)
    tables = run_bidgate("replay", "--config", dear).stdout
    assert "Lost to a higher price" in tables and "10% dearer" in tables


def test_replay_does_not_echo_the_recorded_decisions(provider):
    provider.stop()
    with sqlite3.connect(journal_of(provider)) as database:
        database.execute("DELETE FROM events WHERE kind = 'nodes'")
    database.close()
    result = run_bidgate("replay", journal_of(provider))
    assert result.returncode == 1 and "3 now declined" in result.stdout


def test_a_lease_that_ends_while_the_daemon_is_down_is_closed(provider, mock_api):
    provider.stop()
    mock_api.delete(*mock_api.objects["namespaces"].values())
    provider.start()
    running = "SELECT 1 FROM leases WHERE ended_us IS NULL"
    wait_until(lambda: not rows(journal_of(provider), running), "every lease to have ended")


def test_the_dashboard_charts_the_demand(provider, browser):
    model = "<img src=x onerror=alert(1)>"
    provider.write_config(provider.config | {"mode": "observe"})
    wait_until(lambda: provider.get("/health").json()["mode"] == "observe", "the reload")
    assert provider.bid(order(gpus=1, model=model))["bid"]
    wait_for_orders(provider, 6)

    browser.open(provider.url + "/#/demand")
    wait_until(lambda: "6 orders" in browser.text("#demand"), "the charts")
    assert {"CPU per replica", "Memory per GPU", "Declines by reason", f"Per GPU: {model}",
            "16 CPU, 64Gi · 1 node"} <= set(browser.texts("#demand figcaption"))
    assert browser.run("return document.querySelectorAll('#demand img').length") == 0
    assert browser.run("return document.querySelector('.chart .mark').offsetHeight") > 0
    browser.resize(380)
    assert not browser.scrolls_sideways()


def test_without_a_journal_there_is_no_demand(start_daemon):
    daemon = start_daemon(objects=[node("cpu")])
    assert daemon.get("/v1/demand").status == 404
    assert "journal" not in daemon.health()
    result = run_bidgate("demand", "--config", daemon.config_path)
    assert result.returncode == 2 and "has no journal.path" in result.stderr
