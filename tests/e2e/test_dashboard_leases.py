"""The dashboard's leases, drains and unstranding, in real Chromium."""

from support.builders import node, order
from support.dashboard import (CONFIG, MARKUP, address, cells, click, dollars, fits_every_screen,
                               go, go_stale, hurry, old_lease, shows)
from support.leases import create_lease, run_lease
from support.waiting import wait_until

LEASE_ROWS = ".leases tbody tr"


def run_numbered(api, wanted, name, dseq):
    (made,) = run_lease(api, wanted, address(name), grace=0)
    numbers = {"dseq": str(dseq), "gseq": "1", "oseq": "1"}
    api.patch(f"/api/v1/namespaces/{made['metadata']['namespace']}", {"metadata": {"labels": {
        f"akash.network/lease.id.{key}": value for key, value in numbers.items()}}})


def test_leases_a_drain_and_unstranding_on_a_real_cluster(scheduling_api, start_live, browser):
    api = scheduling_api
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
    browser.type("[name=node]", f"`{MARKUP}`\n")
    shows(browser, "#leases .notice", f'There is no node "`{MARKUP}`"')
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
    # The admin is in a terminal now.
    browser.find("h1").click()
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
    browser.press("\n")
    assert browser.driver.switch_to.active_element.text == "Next"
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

    browser.open(daemon.url + "/#/leases?view=drain&node=")
    shows(browser, "#leases", "Enter a node's name")
    go(browser, "Nodes")
    shows(browser, "#nodes", "2 nodes")
    browser.find("[data-key=b] summary").click()
    browser.find("[data-key=b] a:last-child").click()
    shows(browser, ".finding", "Draining b would leave 2 leases")


def test_a_nodes_full_name_has_one_line_in_a_wide_table(start_daemon, browser):
    name = "node-0247.provider.example"
    daemon = start_daemon({}, [node(name), *old_lease("a", address("tenant"), name)])
    browser.open(daemon.url + "/#/leases")
    shows(browser, ".leases", name)
    assert browser.run("return [...document.querySelectorAll('.leases a')]"
                       ".map(link => link.getClientRects().length)") == [1, 1, 1]


def test_a_drain_is_not_called_safe_on_a_stale_view(control_plane, start_live, browser):
    daemon = start_live({"cluster": {"max_staleness": "1s"}}, [node("a"), node("b")])
    browser.open(daemon.url + "/#/leases?view=drain&node=a")
    shows(browser, ".finding.good", "Draining a")
    go_stale(control_plane, daemon, browser)
    shows(browser, ".finding.warn", "Cannot tell")
    assert browser.texts("#leases .old-mark")
    click(browser, "Unstrand")
    shows(browser, ".finding.warn", "Cannot tell whether GPUs are stranded")
