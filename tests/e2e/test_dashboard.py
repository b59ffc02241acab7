"""What the dashboard's pages share, in real Chromium."""

import random

import pytest

from support.builders import node, order, pod
from support.dashboard import (CONFIG, MARKUP, NODE_ROWS, TOKEN, check, go, hurry, photograph, sdl,
                               shows, small_cluster)
from support.journal import JOURNAL
from support.waiting import wait_until


def requested(browser):
    return browser.run("return performance.getEntriesByType('resource').map(each => each.name)")


@pytest.mark.parametrize("width, scheme", [(1280, "light"), (375, "dark")])
def test_shows_room_capacity_decisions_and_checks(start_daemon, browser, width, scheme):
    def look(name):
        assert not browser.scrolls_sideways()
        photograph(browser, f"{name}-{width}-{scheme}")

    daemon = start_daemon(CONFIG, small_cluster())
    daemon.bid(order(cpu=2, memory_gi=4, count=4), owner="akash1web")
    daemon.bid(order(cpu=48, memory_gi=16), owner="akash1miner")
    daemon.bid(order(cpu=12, memory_gi=96, gpus=1, model="h100"), owner="akash1trainer")
    browser.open(daemon.url, width, scheme)
    shows(browser, "#state", "Bidding")
    shows(browser, "#attention", "1 of 11 idle")
    assert browser.texts("#totals .figure") == ["3", "1", "172", "1.37Ti", "5.95Ti", "11"]
    shows(browser, "#capacity", "4 idle, 1 held or out of service")
    look("overview")

    go(browser, "Nodes")
    shows(browser, "#nodes", "gpu-2")
    cpu_1, gpu_1, gpu_2 = browser.texts(NODE_ROWS)
    assert "42 of 64" in cpu_1
    # 50 free CPU, less 2 of headroom, is the reserve of 6 of the 7 idle GPUs.
    assert "7 idle" in gpu_1 and "1 stranded" in gpu_1 and "GPU orders only" in gpu_1
    assert "8 × h100 80Gi sxm" in gpu_2 and "stranded" not in gpu_2
    assert browser.find(f"{NODE_ROWS}:last-child .bar").get_attribute("title") == (
        "48 used, 12 held, 26 reserved, 42 open")
    assert not browser.texts("#nodes .parts")
    browser.find(f"{NODE_ROWS}:last-child summary").send_keys("\n")
    assert browser.texts("#nodes .parts dd")[:4] == ["48", "12", "26", "42"]
    look("nodes")

    go(browser, "Orders")
    shows(browser, "#decisions", "akash1web")
    trainer, miner, web = browser.texts("#decisions article")
    assert "1 GPU (h100)" in trainer and "on gpu-2" in trainer
    assert "$1,446.07 a month" in trainer
    assert "decline" in miner and "gpu_reserve" in miner and "akash1miner" in miner
    assert "8 CPU, 16Gi in 4 replicas" in web
    browser.find("#decisions summary").click()
    look("orders")

    go(browser, "Check")
    check(browser, sdl(gpus=4))
    shows(browser, "#check-result", "no_capacity")
    assert "train" in browser.texts("#check-result .suggestions code")
    look("check")

    red = browser.run("return getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")
    assert (int(red) < 128) == (scheme == "dark")
    hosts = {url.split("/")[2] for url in requested(browser)}
    assert hosts == {browser.run("return location.host")}


def test_pages_have_addresses_and_only_the_one_in_view_asks(start_daemon, browser):
    daemon = start_daemon(CONFIG, small_cluster())
    browser.open(daemon.url + "/#/nodes?find=h100")
    shows(browser, "#nodes", "gpu-2")
    assert len(browser.texts(NODE_ROWS)) == 1 and browser.driver.title == "Nodes · bidgate"
    browser.choose("[name=show]", "Excluded")
    shows(browser, "#nodes", "No node matches")

    browser.find("#menu a[href='#/orders']").send_keys("\n")
    shows(browser, "#decisions", "since bidgate started")
    assert browser.driver.switch_to.active_element.accessible_name == "Orders"
    browser.run("performance.clearResourceTimings()")
    hurry(browser)
    wait_until(lambda: any("/v1/decisions" in url for url in requested(browser)), "a refresh")
    assert not any("/v1/inventory" in url for url in requested(browser))

    browser.driver.back()
    shows(browser, "#nodes", "No node matches")
    browser.driver.back()
    shows(browser, "#nodes", "gpu-2")
    assert [browser.find(f"[name={name}]").get_property("value") for name in ("find", "show")] == [
        "h100", "all"]

    for address, selector, text in [("nowhere?%", "#totals", "172"),
                                    ("nodes?page=-4&show=constructor", "#nodes", "cpu-1"),
                                    ("orders?reason=gpu_reserv", "#decisions", "gpu_reserve")]:
        browser.open(f"{daemon.url}/#/{address}")
        shows(browser, selector, text)


PATCH_IN_TURN = """
    const [{patch}, {element, keyed}] =
      await Promise.all([import("./dashboard/patch.js"), import("./dashboard/dom.js")]);
    const rows = (list) => list.map(([key, text]) => key === null ? text :
      keyed(key, element("details", text, element("summary", "", key), text)));
    const list = document.body.appendChild(element("div", "", ...rows([["read", "a"]])));
    const read = list.firstChild;
    read.open = true;
    read.firstChild.focus();
    return arguments[0].map((wanted) => {
      patch(list, rows(wanted));
      return [Array.from(list.childNodes, (row) =>
                row.dataset ? [row.dataset.key, row.className] : [null, row.data]),
              read.open && document.activeElement === read.firstChild];
    });"""


def test_an_open_row_keeps_the_focus_however_its_list_changes(start_daemon, browser):
    chance = random.Random(1)
    lists = []
    for _ in range(200):
        keys = ["read", *chance.sample([None, None, *"abcdef"], chance.randrange(8))]
        chance.shuffle(keys)
        lists.append([[key, chance.choice("xyz")] for key in keys])
    browser.open(start_daemon({}, [node("cpu")]).url)
    assert browser.run(PATCH_IN_TURN, lists) == [[wanted, True] for wanted in lists]


def test_an_answer_that_cannot_be_drawn_leaves_no_old_figures(start_daemon, browser):
    browser.open(start_daemon(CONFIG, small_cluster()).url)
    shows(browser, "#capacity", "h100")
    browser.run("const real = fetch; window.fetch = async (path, options) =>"
                "path === 'v1/capacity' ? new Response('{}') : real(path, options)")
    hurry(browser)
    shows(browser, "#capacity", "Reload the page")
    assert "h100" not in browser.text("#capacity") and "172" in browser.text("#totals")
    browser.driver.get("about:blank")
    assert browser.errors()


def test_a_page_that_needs_the_journal_says_so(start_daemon, browser):
    browser.open(start_daemon(CONFIG, small_cluster()).url + "/#/demand")
    shows(browser, "#page .hint", "journal.path")
    assert browser.texts("#page .notice.bad, #page .old") == []


def test_five_thousand_nodes_are_paged_and_searched(start_daemon, browser):
    nodes = [node(f"worker-{i}.rack-{i // 40}.example", cpu=96, memory="768Gi", gpus=i % 3 * 4)
             for i in range(1, 5001)]
    nodes[1233]["spec"]["unschedulable"] = True
    pods = [pod(f"p{i}", each["metadata"]["name"], cpu=i * 7 % 60 + 1, memory=f"{i * 91 % 400}Gi")
            for i, each in enumerate(nodes[:500])]
    browser.open(start_daemon(CONFIG, nodes + pods).url + "/#/nodes")
    shows(browser, ".pager", "1 to 25 of 5,000")
    rows = browser.texts(NODE_ROWS)
    assert len(rows) == 25 and rows[10].startswith("worker-10.")
    assert rows[0].startswith("worker-1234.") and "Cordoned" in rows[0]
    photograph(browser, "large-1280")
    browser.resize(375)
    assert not browser.scrolls_sideways()

    browser.find(".pager button:last-child").click()
    shows(browser, ".pager", "26 to 50")
    assert browser.texts(NODE_ROWS)[0].startswith("worker-25.")
    assert browser.run("return document.getElementById('nodes').getBoundingClientRect().top") > -1
    browser.type("[name=find]", "WORKER-4999")
    assert len(browser.texts(NODE_ROWS)) == 1


def test_asks_for_the_token_and_keeps_it_for_the_tab(start_daemon, browser):
    daemon = start_daemon(CONFIG, small_cluster(), token=TOKEN)
    browser.open(daemon.url + "/#/nodes")
    shows(browser, "#sign-in", "Token")
    photograph(browser, "token")
    for wrong, complaint in [("guess", "refused"), ("gu€ss", "ASCII")]:
        browser.type("#token", wrong + "\n")
        shows(browser, "#token-problem", complaint)
    assert "gpu-1" not in browser.driver.page_source

    browser.type("#token", f" {daemon.token} \n")
    shows(browser, "#nodes", "gpu-1")
    browser.driver.refresh()
    shows(browser, "#nodes", "gpu-1")
    assert browser.run("return [Object.values(sessionStorage), localStorage.length,"
                       "document.cookie, location.search]") == [[daemon.token], 0, "", ""]

    go(browser, "Check")
    browser.find("#sign-out").click()
    wait_until(lambda: browser.run("return document.querySelector('#sign-out[hidden]')"),
               "no token")
    assert browser.run("return sessionStorage.length") == 0
    shows(browser, "#check", "Would this")
    check(browser, sdl())
    shows(browser, "#sign-in", "Token")
    browser.type("#token", daemon.token + "\n")
    assert browser.find("#sdl").get_property("value") == sdl()


def test_markup_and_escapes_in_names_stay_text(start_daemon, browser):
    def stays_text(selector):
        shows(browser, selector, MARKUP)
        assert browser.run("return document.querySelectorAll('main img').length") == 0
        assert not browser.scrolls_sideways()

    name = MARKUP + "\x1b[31m" + "x" * 200
    daemon = start_daemon(CONFIG | JOURNAL, [node(name, gpus=1, model="h100", pods=0), node("cpu")])
    daemon.bid(order(gpus=1, model=MARKUP))
    browser.open(daemon.url, width=375)
    stays_text("#attention")
    go(browser, "Nodes")
    stays_text("#nodes")
    go(browser, "Orders")
    browser.type("[name=q]", "<img")
    stays_text("#decisions")
    go(browser, "Check")
    check(browser, sdl(name=MARKUP, gpus=0, cpu=17))
    stays_text("#check-result")

    policy = daemon.get("/").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy


def test_says_that_a_paused_daemon_does_not_bid(start_daemon, browser):
    browser.open(start_daemon(CONFIG | {"mode": "paused"}, small_cluster(), wait="/livez").url)
    shows(browser, "#state", "Not bidding")
    shows(browser, "#attention li:first-child", "every order is declined")


@pytest.mark.parametrize("width, scheme", [(1280, "dark"), (375, "light")])
def test_says_what_idle_gpus_keep_and_why(start_daemon, browser, width, scheme):
    rules = {"reserve": {"per_idle_gpu": {"adaptive": True, "models": {"h100": {"cpu": 8}}}},
             "owners": {"contracts": {"akash1partner": {"keep_gpus": {"h100": 6}}}}}
    browser.open(start_daemon(CONFIG | rules, small_cluster()).url + "/#/nodes", width, scheme)
    shows(browser, "#reserve", "Contract with akash1partner for 6 h100: 0 running, 4 kept idle, "
                               "2 not free.")
    a100, h100 = browser.texts("#reserve tbody tr")
    assert "4 CPU, 16Gi of memory, 10Gi of disk" in a100 and "the starting amount" in a100
    assert "8 CPU, 16Gi of memory" in h100 and "the config's floor" in h100
    photograph(browser, f"reserve-{width}")
