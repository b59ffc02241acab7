"""The dashboard's earnings, and what enforcing would cost, in real Chromium."""

import csv
import datetime
from decimal import Decimal

from support.builders import node, order
from support.dashboard import (CONFIG, MARKUP, TOKEN, address, cells, click, dollars,
                               fits_every_screen, go, hurry, old_lease, shows)
from support.journal import JOURNAL, execute, journal_of, start_lease, wait_for_orders
from support.leases import run_lease
from support.waiting import wait_until


def test_earnings_follow_a_real_lease(scheduling_api, start_live, browser):
    api = scheduling_api
    dear = {"pricing": {"usd_per_month": {"gpu": {"a100": 1_000_000}}}}
    daemon = start_live(JOURNAL | dear, [node("gpu-1", cpu=64, gpus=4)])
    wanted = order(gpus=1, amount="9000000")
    assert daemon.bid(wanted, address("trainer"))["bid"]
    (made,) = run_lease(api, wanted, address("trainer"), grace=0)
    wait_until(lambda: Decimal(daemon.json("/v1/earnings")["total"]["usd_from_bids"]) > 0, "income")
    api.delete_namespace(made["metadata"]["namespace"])
    wait_until(lambda: not daemon.json("/v1/leases")["leases"], "its end")

    browser.open(daemon.url)
    go(browser, "Earnings")
    shows(browser, "#owners", address("trainer"))
    paid = dollars(daemon.json("/v1/earnings")["total"]["usd"])
    assert cells(browser, "#owners") == [[address("trainer"), "~" + paid, paid, "1"]]
    assert cells(browser, "#models")[0][:2] == ["a100", "~" + paid]
    assert "GPU time idle" in browser.text(".tiles")
    assert "set chain.rpc_url" in browser.text("#page")


def test_earnings_by_month_and_their_csv_behind_a_token(start_daemon, browser, tmp_path):
    daemon = start_daemon(CONFIG, [
        node("gpu", cpu=64, gpus=4), node("fast", gpus=2, model="h100"),
        *old_lease("a", address("long"), "gpu", 100, gpus=2),
        *old_lease("b", address("new"), "fast", 40, gpus=1),
        *old_lease("c", MARKUP, "gpu", 70, cpu=8)], token=TOKEN)
    browser.open(daemon.url + "/#/earnings")
    shows(browser, "#sign-in", "Token")
    browser.type("#token", TOKEN + "\n")
    shows(browser, "#owners", MARKUP)
    *whole_months, _ = daemon.json("/v1/earnings")["months"]
    names = [f"{datetime.datetime.strptime(each['month'], '%Y-%m'):%b %Y}" for each in whole_months]
    assert cells(browser, "#months [data-key=Income]")[:-1] == [
        [name, "~" + dollars(each["usd"])] for name, each in zip(names, whole_months)]
    assert [row[0] for row in cells(browser, "#models")] == ["a100", "h100", "No GPUs"]
    browser.find("#months summary").click()
    fits_every_screen(browser, "earnings")

    month = whole_months[-1]
    click(browser, names[-1])
    shows(browser, ".tile .figure", dollars(month["usd"]))
    browser.driver.execute_cdp_cmd("Browser.setDownloadBehavior",
                                   {"behavior": "allow", "downloadPath": str(tmp_path)})
    click(browser, "Download CSV")
    saved = tmp_path / f"earnings-from-{month['month']}-to-{month['month']}.csv"
    text = wait_until(lambda: saved.exists() and saved.read_text(), "the file")
    rows = csv.DictReader(text.splitlines())
    assert sum(Decimal(row["usd"] or 0) for row in rows) == Decimal(month["usd"])

    (daemon.folder / "token").write_text(TOKEN[::-1])
    wait_until(lambda: daemon.get("/v1/capacity").status == 401, "the new token")
    click(browser, "Download CSV")
    shows(browser, "#token-problem", "refused")
    browser.press(TOKEN[::-1] + "\n")
    shows(browser, ".tile .figure", dollars(month["usd"]))
    assert not browser.texts("#earnings [role=alert]")

    click(browser, address("new"))
    wait_until(lambda: len(cells(browser, "#owners")) == 1, "one owner")
    browser.choose("[name=to]", f"To {names[0]}")
    shows(browser, "#earnings .notice", "is after")
    click(browser, "Download CSV")
    shows(browser, "#earnings [role=alert]", "The CSV was not saved. The first month")


def test_observe_gives_its_verdict_first(scheduling_api, start_live, browser):
    daemon = start_live(CONFIG | JOURNAL | {"mode": "observe"},
                        [node("gpu-1", cpu=64, memory="512Gi", gpus=8)])
    browser.open(daemon.url)
    shows(browser, "#menu", "Safe to enforce?")
    go(browser, "Safe to enforce?")
    shows(browser, ".finding", "nothing to judge yet")
    for name, wanted in [("trainer", order(cpu=8, gpus=1)), ("miner", order(cpu=24))]:
        price = daemon.bid(wanted, address(name))["usd_per_month"]
        run_lease(scheduling_api, wanted, address(name))
    daemon.bid(order(gpus=1, model=MARKUP), address("lost"))
    wait_for_orders(daemon, 3)
    wait_until(lambda: daemon.json("/v1/observe")["protects"]["stranding_leases"], "the miner")

    browser.choose("[name=since]", "24 hours")
    shows(browser, "#observe .content > :first-child", "Too early to say")
    assert [row[:3] for row in cells(browser, "#costs")][:3] == [
        ["All", "3", "2"], ["Enforcing would decline", "2", "1"], ["gpu_reserve", "1", "1"]]
    ((lease, _, ended, monthly, _),) = cells(browser, "#lost-leases")
    assert address("miner") in lease and (ended, monthly) == ("Still runs", dollars(price))
    assert "at once, by 1 lease" in browser.text("#protected")
    fits_every_screen(browser, "observe")
    click(browser, "gpu_reserve")
    shows(browser, "#counts", "1 order")


def test_observe_has_each_verdict_once_a_week_has_passed(start_daemon, mock_api, browser, tmp_path):
    def verdict_a_week_later():
        execute(journal_of(daemon), "".join(
            f"UPDATE {table} SET {column} = {column} - 8 * 86400e6;" for table, column in [
                ("orders", "time_us"), ("events", "time_us"), ("segments", "time_us"),
                ("leases", "started_us")]))
        orders = daemon.json("/v1/observe")["orders"] + 1
        daemon.bid(order(), "")
        wait_for_orders(daemon, orders)
        hurry(browser, 61)
        shows(browser, "#observe", f"{orders} orders in")
        return browser.text(".finding .headline")

    mock_api.put(node("gpu", cpu=64, memory="512Gi", gpus=8))
    cluster = {"kubeconfig": str(mock_api.kubeconfig(tmp_path / "kubeconfig"))}
    daemon = start_daemon(CONFIG | JOURNAL | {"mode": "observe", "cluster": cluster})
    wait_until(lambda: "stale" not in daemon.json("/v1/inventory"), "the first sync")
    for _ in range(20):
        daemon.bid(order(amount="1"))
    wait_for_orders(daemon, 20)
    browser.open(daemon.url + "/#/observe?since=30d")
    assert verdict_a_week_later() == "Yes, it is safe"
    assert "set mode: enforce" in browser.text(".finding.good")

    daemon.bid(order(cpu=48), address("miner"))
    start_lease(mock_api, daemon, "miner", address("miner"), "gpu", cpu=48)
    assert verdict_a_week_later() == "It would cost you"
    assert "mode: enforce" not in browser.text(".finding.bad")
    fits_every_screen(browser, "observe-costly")

    daemon.bid(order(cpu=8, gpus=1), address("trainer"))
    start_lease(mock_api, daemon, "trainer", address("trainer"), "gpu", cpu=8, gpus=1)
    assert verdict_a_week_later() == "Yes, it is worth it"
    harm = daemon.json("/v1/observe?since=30d")["protects"]
    assert browser.texts("#protected .tile")[1].split("\n\n")[1:] == [
        "~" + dollars(harm["likely_worth_usd"]),
        f"{harm['gpus_leased_percent']}% of {dollars(harm['gpu_worth_usd'])} at full use"]
    fits_every_screen(browser, "observe-worth-it")
    click(browser, "gpu_reserve")
    shows(browser, "#decisions", address("miner"))
    assert browser.find("[name=since]").get_property("value") == "30d"


def test_the_chains_prices_are_not_marked_as_estimates(start_chain, follow, browser):
    chain = start_chain()
    chain.old_lease(order(), "20000", since=400, owner=address("old"))
    daemon = follow(chain, JOURNAL | {"pricing": {"blocks_per_month": 400_000}})
    wait_until(lambda: daemon.json("/v1/earnings")["total"]["usd"] == "12.00", "600 blocks' pay")
    browser.open(daemon.url + "/#/earnings")
    shows(browser, "#earnings", "None of it is estimated")
    assert cells(browser, "#owners") == [[address("old"), "$12.00", "1"]]
    go(browser, "Leases")
    shows(browser, ".leases", "$8,000.00\n\non the chain")
    assert "~" not in browser.text("#leases")
