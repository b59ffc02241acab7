"""What the dashboard says of a daemon and of its real cluster, as they go wrong."""

import signal

from support.builders import node, order, pod
from support.dashboard import (CONFIG, NODE_ROWS, go, go_stale, hurry, photograph, shows,
                               small_cluster)
from support.waiting import wait_until


def old_panels(browser):
    return {each.split("\n")[0] for each in browser.texts("#page section.old")}


def test_a_hung_or_stopped_daemon_has_old_figures_and_does_not_bid(start_live, browser):
    def looks_gone(cause):
        shows(browser, "#problem", cause)
        assert browser.text("#state") == "No answer"
        assert old_panels(browser) == set(browser.texts("#page h2"))
        assert "Old figures, from" in browser.text("#totals") and "172" in browser.text("#totals")

    daemon = start_live(CONFIG, small_cluster())
    browser.open(daemon.url)
    shows(browser, "#capacity", "h100")
    shows(browser, "#totals", "172")
    assert browser.text("#state") == "Bidding" and not old_panels(browser)

    daemon.process.send_signal(signal.SIGSTOP)
    looks_gone("did not answer within 4 seconds")
    photograph(browser, "hung")
    daemon.process.send_signal(signal.SIGCONT)
    shows(browser, "#state", "Bidding")
    wait_until(lambda: not old_panels(browser) and not browser.text("#problem"), "new figures")

    daemon.stop()
    hurry(browser)
    looks_gone("cannot be reached")
    go(browser, "Orders")
    shows(browser, "#decisions", "cannot be reached")


def test_figures_are_old_once_the_api_server_is_lost(start_live, control_plane, browser):
    daemon = start_live(CONFIG | {"cluster": {"max_staleness": "1s"}}, small_cluster())
    browser.open(daemon.url + "/#/nodes")
    shows(browser, "#nodes", "gpu-2")
    go_stale(control_plane, daemon, browser)
    shows(browser, "#nodes.old .old-mark", "Old figures: ")
    shows(browser, "#state", "Not bidding")


def test_a_cluster_with_every_node_cordoned_does_not_bid(start_live, control_plane, browser):
    daemon = start_live(CONFIG, small_cluster())
    browser.open(daemon.url)
    shows(browser, "#state", "Bidding")
    for name in ("cpu-1", "gpu-1", "gpu-2"):
        control_plane.api.patch(f"/api/v1/nodes/{name}", {"spec": {"unschedulable": True}})
    wait_until(lambda: daemon.json("/v1/inventory")["totals"]["eligible_nodes"] == 0, "the cordons")
    hurry(browser)
    shows(browser, "#state", "Not bidding")
    assert "cordoned" in browser.text("#problem")
    shows(browser, "#attention", "cpu-1, gpu-1, gpu-2")
    assert browser.texts("#totals .figure")[0] == "0"
    assert "leave out 3 excluded nodes" in browser.text("#totals")
    photograph(browser, "cordoned")


def test_the_totals_agree_with_the_inventory(start_live, browser):
    # The GPU node is short of its reserve, which the other's room cannot make up for.
    daemon = start_live(CONFIG, [node("cpu", 64, "256Gi"), node("gpu", 96, "768Gi", 8),
                                 pod("miner", "gpu", cpu=80, memory="600Gi")])
    assert daemon.bid(order(cpu=5))["bid"]
    browser.open(daemon.url)
    shows(browser, "#totals", "CPU free")
    totals = daemon.json("/v1/inventory")["totals"]
    [cpu] = [tile.split() for tile in browser.texts("#totals .tile") if tile.startswith("CPU")]
    assert " ".join(cpu) == "CPU free 80 of 160 used 80 held 5 reserved 18 open 57"
    assert [totals[key]["cpu_millis"] for key in ("free", "allocatable", "used", "held",
                                                  "open_to_cpu_orders")] == [
        80000, 160000, 80000, 5000, 57000]
    widths = browser.run("return [...document.querySelector('#totals .bar').children]"
                         ".map(part => parseFloat(part.style.width))")
    assert widths == [100 * part / 160 for part in (80, 5, 18, 57)]


def test_nodes_with_no_pod_slots_or_dead_gpus_stand_out(start_live, control_plane, browser):
    daemon = start_live(CONFIG, [node("a-fine"), node("full", pods=1),
                                 node("sick", 96, "768Gi", gpus=8)])
    browser.open(daemon.url)
    shows(browser, "#totals", "CPU free")
    assert "sick" not in browser.text("#attention")
    control_plane.api.create(pod("last", "full"))
    control_plane.api.patch("/api/v1/nodes/sick/status",
                            {"status": {"allocatable": {"nvidia.com/gpu": "5"}}})
    wait_until(lambda: daemon.json("/v1/inventory")["totals"]["troubled_nodes"] == 2, "trouble")
    hurry(browser)
    shows(browser, "#attention [data-key=dead_gpus]", "sick\n3 of 8 GPUs dead")
    shows(browser, "#attention [data-key=no_pod_slots]", "full\nNo pod slots")
    photograph(browser, "attention")

    browser.find("#attention [data-key=dead_gpus] a").click()
    shows(browser, "#nodes", "3 of 8 GPUs dead")
    assert len(browser.texts(NODE_ROWS)) == 1 and browser.texts("#nodes .pill") == ["5 idle"]
    go(browser, "Nodes")
    shows(browser, "#nodes", "a-fine")
    full, sick, fine = browser.texts(NODE_ROWS)
    assert "No pod slots" in full and "GPUs dead" in sick and fine.startswith("a-fine")
    tints = browser.run("return [...document.querySelectorAll(arguments[0])]"
                        ".map(row => getComputedStyle(row).backgroundColor)", NODE_ROWS)
    assert tints[0] == tints[1] != tints[2]
    photograph(browser, "troubled")
    browser.resize(375)
    photograph(browser, "troubled-375")


def test_lists_the_storage_classes(start_live, browser):
    nodes = [node("one", classes=["beta2", "beta3"]), node("two", classes=["beta3"])]
    browser.open(start_live({}, nodes).url)
    shows(browser, "#storage", "beta3")
    assert [row.split()[:2] for row in browser.texts("#storage tbody tr")] == [
        ["beta2", "1"], ["beta3", "2"]]
