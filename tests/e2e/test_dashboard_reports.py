"""The dashboard's stories of orders, its market and its demand, in real Chromium."""

import datetime

import pytest

from support.builders import OWNER, node, order, pod
from support.dashboard import (CONFIG, MARKUP, cells, click, dollars, fits_every_screen, go, hurry,
                               shows)
from support.following import wait_for_story
from support.journal import JOURNAL, wait_for_orders
from support.mock_chain import RIVAL
from support.tenants import open_to_tenants, tenants_check
from support.waiting import wait_until


def test_why_tells_an_order_by_any_of_its_names(start_chain, follow, browser):
    chain = start_chain()
    daemon = follow(chain)
    lost = chain.offer(daemon, order(), dseq=2**64 - 1)
    chain.bid(lost, "4.5", RIVAL)
    chain.lease(lost, RIVAL)
    missed = chain.order(order(), dseq=lost.dseq, owner="akash1other",
                         required={"region": f"`{MARKUP}`"})
    chain.commit(7)
    told = [wait_for_story(daemon, lost, outcome="lost")["story"],
            wait_for_story(daemon, missed, codes=["attribute"])["story"]]

    browser.open(daemon.url + "/#/why")
    shows(browser, "#why", "Enter an order's dseq")
    browser.type("[name=dseq]", f"{lost.dseq}\n")
    shows(browser, "#why", f"`{MARKUP}`")
    assert sorted(browser.texts(".story li")) == sorted(told[0] + told[1])
    fits_every_screen(browser, "why")
    browser.type("[name=dseq]", f"{OWNER}/{lost.dseq}/1/1/{RIVAL}\n")
    wait_until(lambda: browser.texts("#why .pill") == ["Lost"], "one owner's order")
    browser.type("[name=dseq]", "5\n")
    shows(browser, ".finding", "No order is known for 5")
    browser.type("[name=dseq]", "five\n")
    shows(browser, "#why .notice", "must be a whole number")

    go(browser, "Orders")
    shows(browser, "#decisions", OWNER)
    browser.find("#decisions summary").click()
    click(browser, "Look it up by its dseq")
    wait_until(lambda: browser.texts("#owners-orders .pill") == ["bid"], "that owner's orders")
    fits_every_screen(browser, "why-owner")
    chain.server.stop()
    browser.type("[name=dseq]", "5\n")
    shows(browser, ".finding.warn", "Cannot tell whether there is such an order")


def test_the_market_and_missed_demand_come_from_the_chain(start_chain, follow, browser):
    chain = start_chain()
    # A price for each block is then also one in USD a month.
    pricing = {"blocks_per_month": 1_000_000, "usd_per_month": {
        "cpu": 0, "memory": 0, "ephemeral_storage": 0, "endpoint": 0, "gpu": {"a100": 1000}}}
    daemon = follow(chain, {"pricing": pricing}, [node("n", cpu=96, gpus=64)])
    placed = [(chain.offer(daemon, order(gpus=1), owner=f"akash1tenant{owner}"), price)
              for owner, price in enumerate([780, 790, 800, 800, 810, 820])]
    missed = chain.order(order(volumes=[("beta3", 10)]))
    for each, price in [*placed, (missed, 64)]:
        chain.bid(each, price, RIVAL)
        chain.lease(each, RIVAL)
    chain.commit(7)
    wait_for_story(daemon, missed, codes=["capability"])

    browser.open(daemon.url + "/#/market")
    shows(browser, "#market", "7 orders on the network")
    a100 = daemon.json("/v1/market")["markets"][0]
    assert [price for _, price in cells(browser, "[data-key=a100]")] == [
        "$790.00", "$800.00", "$810.00", "$1,000.00", dollars(a100["best"]["price"])]
    assert a100["advice"].replace("`", "") in browser.text("[data-key=a100]")
    assert "0 won, 6 lost" in browser.text("[data-key=a100]")
    assert "No advice" in browser.text("[data-key='CPU work']")
    fits_every_screen(browser, "market")

    go(browser, "Demand")
    shows(browser, "#missed", "1 of the network's 7 orders")
    ((remedy, *figures),) = cells(browser, "#missed")
    assert "beta3" in remedy and figures == ["1", "1", "1", "$64.00"]
    assert "set journal.path" in browser.text("#demand")
    fits_every_screen(browser, "missed")


def test_charts_are_labelled_and_need_no_pointer(start_daemon, browser):
    daemon = start_daemon(CONFIG | JOURNAL | open_to_tenants(), [
        node("gpu", cpu=200, memory="1Ti", gpus=4), pod("own", "gpu", cpu=50, gpus=2)])
    for cpu in [1, 1, 1, 1, 4, 4, 500]:
        daemon.bid(order(cpu=cpu), "")
    daemon.bid(order(cpu=8, memory_gi=32, gpus=1))
    assert not tenants_check(daemon, order(gpus=8))["bid"]
    wait_until(lambda: (found := daemon.json("/v1/demand"))["declined_checks"] and
               found["orders"] == 8 and found["node_sizes"], "the journal")

    browser.open(daemon.url + "/#/demand", width=375)
    shows(browser, "#demand", "8 orders")
    cpu = "[data-key='CPU per replica']"
    assert browser.texts(f"{cpu} th") == ["Size", "Asked", "Leased", "Declined checks"]
    served = daemon.json("/v1/demand")["histograms"][0]
    assert cells(browser, cpu) == [
        [row["label"].replace("<=", "≤"), *(str(row[key]) for key in
                                            ("asked", "leased", "declined_checks"))]
        for row in served["buckets"]]
    four, two, *_ = browser.run(f"return [...document.querySelectorAll(\"{cpu} .mark.blue\")]"
                                ".map(bar => bar.getBoundingClientRect().width)")
    assert four > 30 and four == pytest.approx(2 * two, abs=0.1)
    assert browser.run("return document.querySelectorAll('.chart [title]').length") == 0

    assert browser.texts("#use .y-ticks span") == ["100%", "50%", "0%"]
    assert all(str(datetime.date.today().year) in tick for tick in browser.texts(".x-ticks span"))
    assert {"CPU 25%", "GPUs 50%"} <= set(browser.texts("#use .legend > span"))
    browser.find("#use summary").send_keys("\n")
    assert browser.texts("#use tbody tr:last-child td")[1:] == ["25%", "0%", "50%"]
    daemon.bid(order(cpu=2), "")
    wait_for_orders(daemon, 9)
    hurry(browser, 61)
    shows(browser, "#demand", "9 orders")
    assert browser.run("return document.activeElement.matches('#use [open] summary')")
    assert "set chain.rpc_url and chain.provider" in browser.text("#missed")
    fits_every_screen(browser, "demand")


def test_each_page_says_what_to_turn_on(start_daemon, browser):
    daemon = start_daemon({"mode": "observe"}, [node("a")])
    browser.open(daemon.url, width=375)
    shows(browser, "#menu", "Safe to enforce?")
    for title, words in [("Safe to enforce?", "set journal.path"), ("Why", "set chain.rpc_url"),
                         ("Demand", "set journal.path"), ("Market", "set chain.rpc_url"),
                         ("Earnings", "set journal.path"), ("Leases", "No leases")]:
        go(browser, title)
        shows(browser, "#page", words)
        assert not browser.texts("#page .notice")
