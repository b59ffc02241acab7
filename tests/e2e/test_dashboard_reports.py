"""The dashboard's pages of reports, in real Chromium."""

import csv
import datetime
from decimal import Decimal

import pytest

from support.builders import OWNER, lease_namespace, node, order, pod
from support.dashboard import CONFIG, go, hurry, photograph, shows
from support.following import wait_for_story
from support.journal import JOURNAL, wait_for_orders
from support.leases import create_lease, run_lease
from support.mock_chain import RIVAL
from support.tenants import open_to_tenants, tenants_check
from support.waiting import wait_until

MARKUP = "<img src=x onerror=alert(1)>"
TOKEN = "0123456789abcdef0123456789abcdef"
LEASE_ROWS = ".leases tbody tr"


def address(name):
    return f"akash1{name:q<38}"


def dollars(amount):
    return f"${Decimal(amount):,}"


def cells(browser, table):
    """The rows' texts, cell by cell."""
    return browser.run(
        "return [...document.querySelectorAll(arguments[0] + ' tbody tr')].map(row =>"
        "[...row.cells].map(cell => cell.innerText.replace(/\\s+/g, ' ').trim()))", table)


def click(browser, title):
    browser.driver.find_element("xpath", f"//main//*[self::a or self::button][.='{title}']").click()


def fits_every_screen(browser, name):
    """Also, no text has become an element."""
    for width, scheme in [(375, "dark"), (760, "light"), (1280, "light")]:
        browser.resize(width)
        browser.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": scheme}]})
        photograph(browser, f"{name}-{width}")
        assert not browser.scrolls_sideways(), f"at {width} pixels"
    assert browser.run("return document.querySelectorAll('#page img').length") == 0


def run_numbered(api, wanted, name, dseq):
    (made,) = run_lease(api, wanted, address(name), grace=0)
    numbers = {"dseq": str(dseq), "gseq": "1", "oseq": "1"}
    api.patch(f"/api/v1/namespaces/{made['metadata']['namespace']}", {"metadata": {"labels": {
        f"akash.network/lease.id.{key}": value for key, value in numbers.items()}}})


def old_lease(name, owner, node_name, days=0, **size):
    created = datetime.datetime.now(datetime.timezone.utc) - datetime.timedelta(days=days)
    return [lease_namespace(name, owner, created.strftime("%Y-%m-%dT%H:%M:%SZ")),
            pod("web", node_name, namespace=name, lease=True, **size)]


@pytest.fixture
def api(control_plane):
    """Of a real cluster that runs Deployments."""
    control_plane.start_controller_manager()
    control_plane.start_scheduler()
    return control_plane.api


def test_leases_a_drain_and_unstranding_on_a_real_cluster(api, start_live, browser):
    daemon = start_live(CONFIG, [node("gpu-1", cpu=82, memory="512Gi", gpus=8)])
    trainer = order(cpu=8, memory_gi=32, gpus=1)
    bid = daemon.bid(trainer, address("trainer"))["usd_per_month"]
    run_lease(api, trainer, address("trainer"))
    run_numbered(api, order(cpu=40), "whale", 12)
    run_numbered(api, order(cpu=30), "miner", 13)
    api.create(node("cpu-1", cpu=36, memory="512Gi"))
    create_lease(api, order(cpu=200), address("late"))
    wait_until(lambda: daemon.json("/v1/leases")["totals"]["without_node"] == 1, "the stuck lease")
    wait_until(lambda: daemon.json("/v1/leases")["totals"]["estimated"] == 3, "the bid's price")

    browser.open(daemon.url + "/#/leases")
    shows(browser, ".leases", "No node")
    served = daemon.json("/v1/leases")["leases"]
    late, whale, miner, paying = cells(browser, ".leases")
    assert address("late") in late[0] and served[0]["trouble"][1:] in late[1]
    assert (whale[0], whale[2:4]) == (f"12 {address('whale')}", ["40 CPU, 1Gi", "gpu-1"])
    assert whale[5:] == [f"~{dollars(served[1]['usd_per_month'])} estimate", "5 GPUs"]
    assert miner[6] == "3.8 GPUs"
    assert paying[2] == "1 GPU (a100) 8 CPU, 32Gi" and paying[5:] == [f"{dollars(bid)} as bid", ""]
    fits_every_screen(browser, "leases")

    click(browser, "gpu-1")
    wait_until(lambda: len(browser.texts(LEASE_ROWS)) == 3, "that node's leases")
    click(browser, "Drain check")
    shows(browser, ".finding.bad", "Draining gpu-1 would leave 2 leases with nowhere to go")
    assert {row[0][:2]: row[1][:13] for row in cells(browser, ".leases")} == {
        "1 ": "Nowhere to go", "12": "Nowhere to go", "13": "Fits elsewher"}
    fits_every_screen(browser, "drain")
    browser.type("[name=node]", "cpu-1\n")
    shows(browser, ".finding.good", "Draining cpu-1 would leave no lease without room")
    browser.type("[name=node]", MARKUP + "\n")
    shows(browser, "#leases .notice", f'There is no node "{MARKUP}"')
    assert not browser.texts(".finding")

    click(browser, "Unstrand")
    shows(browser, "#steps", "Close lease 12")
    plan = daemon.json("/v1/unstrand")
    assert {step["action"] for step in plan["steps"]} == {"move", "close"}
    commands = ["\n".join(step["commands"]) for step in plan["steps"]]
    assert browser.texts("#steps pre") == commands
    assert browser.texts("#leases .figure") == [
        "7", str(plan["freed_gpus"]), dollars(plan["gained_usd_per_month"]),
        "~" + dollars(plan["lost_usd_per_month"])]
    assert all(note in browser.text("#leases") for note in plan["notes"])
    fits_every_screen(browser, "unstrand")

    browser.driver.set_permissions("clipboard-read", "granted")
    click(browser, "Copy")
    wait_until(lambda: browser.run("return navigator.clipboard.readText()") == commands[0], "Copy")
    taint = {"key": "bidgate/unstrand", "effect": "NoSchedule"}
    api.patch("/api/v1/nodes/gpu-1", {"spec": {"taints": [taint]}})
    wait_until(lambda: not daemon.json("/v1/unstrand")["steps"], "the taint")
    hurry(browser)
    shows(browser, ".news", "The plan has changed")
    assert browser.texts("#steps pre") == commands
    browser.find(".news").click()
    shows(browser, ".finding", "No GPU is stranded")


def test_leases_are_paged_and_filtered(start_daemon, browser):
    objects = [node("a", cpu=200, pods=200), node("b", cpu=200)]
    for each in range(130):
        objects += old_lease(f"lease-{each}", f"akash1owner{each}x", "a" if each else "b")
    daemon = start_daemon({}, objects + old_lease("odd", MARKUP, "b"))
    browser.open(daemon.url + "/#/leases")
    shows(browser, ".pager", "Page 1, of 131 leases")
    first = cells(browser, ".leases")
    click(browser, "Next")
    shows(browser, ".pager", "Page 2")
    second = cells(browser, ".leases")
    assert (len(first), len({row[0] for row in first + second})) == (100, 131)
    assert f"1 {MARKUP}" in {row[0] for row in first + second}
    click(browser, "Previous")
    wait_until(lambda: cells(browser, ".leases") == first, "the first page")

    click(browser, "Next")
    browser.type("[name=owner]", "OWNER12")
    wait_until(lambda: len(browser.texts(LEASE_ROWS)) == 11, "owners 12 and 120 to 129")
    browser.type("[name=node]", "b\n")
    shows(browser, "#leases", "No lease matches")


def test_a_drain_is_not_called_safe_on_a_stale_view(control_plane, start_live, browser):
    daemon = start_live({"cluster": {"max_staleness": "1s"}}, [node("a"), node("b")])
    browser.open(daemon.url + "/#/leases?view=drain&node=a")
    shows(browser, ".finding.good", "Draining a")
    control_plane.stop("kube-apiserver")
    wait_until(lambda: "stale" in daemon.json("/v1/leases"), "the view to go stale")
    hurry(browser)
    shows(browser, ".finding.warn", "Cannot tell")
    assert browser.texts("#leases .old-mark")
    click(browser, "Unstrand")
    shows(browser, ".finding.warn", "Cannot tell whether GPUs are stranded")


def test_earnings_follow_a_real_lease(api, start_live, browser):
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

    click(browser, address("new"))
    wait_until(lambda: len(cells(browser, "#owners")) == 1, "one owner")
    browser.choose("[name=to]", f"To {names[0]}")
    shows(browser, "#earnings .notice", "is after")
    click(browser, "Download CSV")
    shows(browser, "#earnings [role=alert]", "The CSV was not saved. The first month")


def test_observe_gives_its_verdict_first(api, start_live, browser):
    daemon = start_live(CONFIG | JOURNAL | {"mode": "observe"},
                        [node("gpu-1", cpu=64, memory="512Gi", gpus=8)])
    browser.open(daemon.url)
    shows(browser, "#menu", "Safe to enforce?")
    go(browser, "Safe to enforce?")
    shows(browser, ".finding", "nothing to judge yet")
    for name, wanted in [("trainer", order(cpu=8, gpus=1)), ("miner", order(cpu=24))]:
        price = daemon.bid(wanted, address(name))["usd_per_month"]
        run_lease(api, wanted, address(name))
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


def test_why_tells_an_order_by_any_of_its_names(start_chain, follow, browser):
    chain = start_chain()
    daemon = follow(chain)
    lost = chain.offer(daemon, order(), dseq=2**64 - 1)
    chain.bid(lost, "4.5", RIVAL)
    chain.lease(lost, RIVAL)
    missed = chain.order(order(), dseq=lost.dseq, owner="akash1other", required={"region": MARKUP})
    chain.commit(7)
    told = [wait_for_story(daemon, lost, outcome="lost")["story"],
            wait_for_story(daemon, missed, codes=["attribute"])["story"]]

    browser.open(daemon.url + "/#/why")
    shows(browser, "#why", "Enter an order's dseq")
    browser.type("[name=dseq]", f"{lost.dseq}\n")
    shows(browser, "#why", MARKUP)
    assert sorted(browser.texts(".story li")) == sorted(
        sentence.replace("`", "") for story in told for sentence in story)
    fits_every_screen(browser, "why")
    browser.type("[name=dseq]", f"{OWNER}/{lost.dseq}/1/1/{RIVAL}\n")
    wait_until(lambda: browser.texts("#why .pill") == ["Lost"], "one owner's order")
    browser.type("[name=dseq]", "5\n")
    shows(browser, ".finding", "No order is known for 5")
    browser.type("[name=dseq]", "five\n")
    shows(browser, "#why .notice", "must be a whole number")

    browser.open(f"{daemon.url}/#/why?owner={OWNER}")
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
