"""The dashboard in real Chromium. With $BIDGATE_SCREENSHOTS, pictures go to that folder."""

import os
import pathlib

import pytest

from support.builders import node, order, pod
from support.waiting import wait_until

CONFIG = {
    "reserve": {"per_idle_gpu": {"cpu": 8, "memory": "32Gi"},
                "update_headroom": {"cpu": 2, "memory": "5%"}},
    "pricing": {"usd_per_month": {"gpu": {"a100": 950, "h100": 1350}}},
}
MARKUP = "<img src=x onerror=alert(1)>"
ROWS = "#nodes tbody tr"

SDL = """version: "2.0"
services:
  "{name}": {{image: trainer, expose: [{{port: 80, to: [{{global: true}}]}}]}}
profiles:
  compute:
    gpu:
      resources:
        cpu: {{units: 16}}
        memory: {{size: 64Gi}}
        storage: {{size: 50Gi}}
        gpu: {{units: {gpus}, attributes: {{vendor: {{nvidia: [{{model: h100}}]}}}}}}
  placement:
    anywhere: {{pricing: {{gpu: {{denom: uact, amount: 100000}}}}}}
deployment:
  "{name}": {{anywhere: {{profile: gpu, count: 1}}}}
"""


def small_cluster():
    return [
        node("cpu-1", cpu=64, memory="256Gi"),
        node("gpu-1", cpu=96, memory="768Gi", gpus=8),
        node("gpu-2", cpu=128, memory="1Ti", gpus=8, model="h100", storage="4Ti"),
        pod("web", "cpu-1", cpu=22, memory="70Gi"),
        pod("miner", "gpu-1", cpu=46, memory="180Gi", gpus=1),
        pod("trainer", "gpu-2", cpu=48, memory="400Gi", gpus=4),
    ]


def shows(browser, selector, text):
    wait_until(lambda: text in browser.text(selector),
               lambda: f"{text!r} in {selector}, on the page\n{browser.text('body')}")


def check(browser, text):
    browser.run("document.getElementById('sdl').value = arguments[0]", text)
    browser.find("#check-button").click()


def photograph(browser, name):
    if folder := os.environ.get("BIDGATE_SCREENSHOTS"):
        browser.screenshot(pathlib.Path(folder) / f"{name}.png")


@pytest.mark.parametrize("width, scheme", [(1280, "light"), (1280, "dark"), (360, "light")])
def test_shows_room_capacity_decisions_and_checks(start_daemon, browser, width, scheme):
    daemon = start_daemon(CONFIG, small_cluster())
    daemon.bid(order(cpu=2, memory_gi=4, count=4), owner="akash1web")
    daemon.bid(order(cpu=48, memory_gi=16), owner="akash1miner")
    daemon.bid(order(cpu=12, memory_gi=96, gpus=1, model="h100"), owner="akash1trainer")
    browser.open(daemon.url, width, scheme)
    shows(browser, "#state", "Bidding")
    shows(browser, "#nodes", "gpu-2")

    cpu_1, gpu_1, gpu_2 = browser.texts(ROWS)
    assert "42 of 64" in cpu_1
    # 50 free CPU, less 2 of headroom, is the reserve of 6 of the 7 idle GPUs.
    assert "7 idle" in gpu_1 and "1 stranded" in gpu_1 and "GPU orders only" in gpu_1
    assert "8 × h100 80Gi sxm" in gpu_2 and "stranded" not in gpu_2
    assert browser.find(f"{ROWS}:last-child .bar").get_attribute("title") == (
        "48 used, 12 held, 26 reserved, 42 open")
    assert browser.texts("#totals .figure") == ["3", "172", "1.4Ti", "6Ti", "11", "1"]
    _, h100, no_gpu = browser.texts("#capacity tbody tr")
    assert " ".join(h100.split()) == "h100 1 held or out of service 4 3 68 528Gi"
    # 528Gi, less 96Gi for the GPUs not held and a headroom of just over 51.2Gi, is rounded down.
    assert no_gpu.split()[-2:] == ["42", "380.7Gi"]

    trainer, miner, web = browser.texts("#decisions article")
    assert "1 × h100" in trainer and "on gpu-2" in trainer and "$1,446.07 a month" in trainer
    assert "decline" in miner and "gpu_reserve" in miner and "akash1miner" in miner
    assert "8 CPU, 16Gi in 4 replicas" in web

    check(browser, SDL.format(name="train", gpus=4))
    shows(browser, "#check-result", "no_capacity")
    assert "train" in browser.texts("#check-result .suggestions code")
    assert not browser.scrolls_sideways()
    red = browser.run("return getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")
    assert (int(red) < 128) == (scheme == "dark")
    loaded = browser.run("return performance.getEntriesByType('resource').map(each => each.name)")
    assert loaded and all(url.startswith(daemon.url + "/") for url in loaded)
    photograph(browser, f"small-{width}-{scheme}")


def test_capacity_shows_the_replica_with_the_most_memory_too(start_daemon, browser):
    browser.open(start_daemon({}, [node("fast", 64, "8Gi"), node("roomy", 4, "512Gi")]).url)
    shows(browser, "#capacity", "or 4 CPU with 512Gi")


def test_filters_decisions_and_explains_a_bad_sdl(start_daemon, browser):
    daemon = start_daemon(CONFIG | {"mode": "observe"}, small_cluster())
    browser.open(daemon.url)
    shows(browser, "#decisions", "has not asked yet")
    shows(browser, "#state", "observe mode")
    daemon.bid(order(cpu=48), owner="akash1miner")
    daemon.bid(order(), owner="akash1web")
    browser.choose("#decision-filter", "Would decline")
    shows(browser, "#decisions", "bid, would decline")
    assert "akash1web" not in browser.text("#decisions")

    check(browser, SDL.format(name="train", gpus=1))
    shows(browser, "#check-result", "a month")
    check(browser, SDL.format(name="train", gpus="many"))
    shows(browser, "#check-result", "line 11")


def test_three_thousand_nodes_are_paged_and_searched(start_daemon, browser):
    nodes = [node(f"worker-{i}.rack-{i // 40}.example", cpu=96, memory="768Gi", gpus=i % 3 * 4)
             for i in range(1, 3001)]
    nodes[1233]["spec"]["unschedulable"] = True
    pods = [pod(f"p{i}", each["metadata"]["name"], cpu=i * 7 % 60 + 1, memory=f"{i * 91 % 400}Gi")
            for i, each in enumerate(nodes)]
    browser.open(start_daemon(CONFIG, nodes + pods).url)
    shows(browser, "#page-label", "1 to 20 of 3,000")
    assert len(browser.texts(ROWS)) == 20 and browser.texts(ROWS)[9].startswith("worker-10.")
    photograph(browser, "large-1280")
    browser.resize(360)
    assert not browser.scrolls_sideways()

    browser.find("#page-on").click()
    assert browser.texts(ROWS)[0].startswith("worker-21.")
    browser.choose("#node-filter", "Excluded")
    [cordoned] = browser.texts(ROWS)
    assert "worker-1234." in cordoned and "cordoned" in cordoned
    browser.choose("#node-filter", "All nodes")
    browser.type("#node-search", "WORKER-2999")
    assert len(browser.texts(ROWS)) == 1


def test_asks_for_the_token_and_keeps_it_for_the_tab(start_daemon, browser):
    daemon = start_daemon(CONFIG, small_cluster(), token="0123456789abcdef0123456789abcdef")
    browser.open(daemon.url)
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

    browser.find("#sign-out").click()
    shows(browser, "#sign-in", "Token")
    assert browser.run("return sessionStorage.length") == 0


def test_markup_and_escapes_in_names_stay_text(start_daemon, browser):
    daemon = start_daemon(CONFIG, [node(MARKUP + "\x1b[31m" + "x" * 200, gpus=1, model="h100")])
    daemon.bid(order(gpus=1, model=MARKUP))
    browser.open(daemon.url, width=360)
    shows(browser, "#nodes", MARKUP)
    shows(browser, "#decisions", MARKUP)
    check(browser, SDL.format(name=MARKUP, gpus=2))
    shows(browser, "#check-result", MARKUP)
    assert browser.run("return document.querySelectorAll('main img').length") == 0
    assert not browser.scrolls_sideways()

    policy = daemon.get("/").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy


def test_says_when_bidgate_cannot_bid_or_has_gone(start_daemon, browser):
    daemon = start_daemon(CONFIG | {"mode": "paused"}, small_cluster(), wait="/livez")
    browser.open(daemon.url)
    shows(browser, "#state", "Not bidding")
    shows(browser, "#warnings", "every order is declined")
    shows(browser, "#nodes", "gpu-1")
    daemon.stop()
    shows(browser, "#problem", "out of date")
    assert browser.text("#state") == "No answer"
    photograph(browser, "gone")


@pytest.mark.parametrize("width, scheme", [(1280, "light"), (360, "dark")])
def test_says_what_idle_gpus_keep_and_why(start_daemon, browser, width, scheme):
    rules = {"reserve": {"per_idle_gpu": {"adaptive": True, "models": {"h100": {"cpu": 8}}}},
             "owners": {"contracts": {"akash1partner": {"keep_gpus": {"h100": 6}}}}}
    browser.open(start_daemon(CONFIG | rules, small_cluster()).url, width, scheme)
    shows(browser, "#reserve", "Contract with akash1partner for 6 h100: 0 running, 4 kept idle, "
                               "2 not free.")
    a100, h100 = browser.texts("#reserve tbody tr")
    assert "4 CPU, 16Gi of memory, 10Gi of disk" in a100 and "the starting amount" in a100
    assert "8 CPU, 16Gi of memory" in h100 and "the config's floor" in h100
    photograph(browser, f"reserve-{width}")
