"""A provider to look at in the dashboard. With $BIDGATE_SCREENSHOTS, pictures go to that folder."""

import datetime
import os
import pathlib
from decimal import Decimal

import pytest

from support.builders import lease_namespace, node, pod
from support.waiting import wait_until

CONFIG = {
    "reserve": {"per_idle_gpu": {"cpu": 8, "memory": "32Gi"},
                "update_headroom": {"cpu": 2, "memory": "5%"}},
    "pricing": {"usd_per_month": {"gpu": {"a100": 950, "h100": 1350}}},
}
MARKUP = "<img src=x onerror=alert(1)>"
TOKEN = "0123456789abcdef0123456789abcdef"
NODE_ROWS = "#nodes tbody tr"


def small_cluster():
    return [
        node("cpu-1", cpu=64, memory="256Gi"),
        node("gpu-1", cpu=96, memory="768Gi", gpus=8),
        node("gpu-2", cpu=128, memory="1Ti", gpus=8, model="h100", storage="4Ti"),
        pod("web", "cpu-1", cpu=22, memory="70Gi"),
        pod("miner", "gpu-1", cpu=46, memory="180Gi", gpus=1),
        pod("trainer", "gpu-2", cpu=48, memory="400Gi", gpus=4),
    ]


def sdl(name="train", cpu=16, memory="64Gi", storage="{size: 50Gi}", gpus=1, vendor="nvidia",
        model="h100", amount=100000, params="{}"):
    card = f"{{vendor: {{{vendor}: [{{model: {model}}}]}}}}"
    gpu = f"gpu: {{units: {gpus}, attributes: {card}}}" if gpus else ""
    return f"""version: "2.0"
services:
  "{name}": {{image: trainer, expose: [{{port: 80, to: [{{global: true}}]}}], params: {params}}}
profiles:
  compute:
    main:
      resources:
        cpu: {{units: {cpu}}}
        memory: {{size: {memory}}}
        storage: {storage}
        {gpu}
  placement:
    anywhere: {{pricing: {{main: {{denom: uact, amount: {amount}}}}}}}
deployment:
  "{name}": {{anywhere: {{profile: main, count: 1}}}}
"""


def shows(browser, selector, text):
    wait_until(lambda: text in browser.text(selector),
               lambda: f"{text!r} in {selector}, on the page\n{browser.text('body')}")


def go(browser, title):
    browser.find("#menu").find_element("link text", title).click()
    shows(browser, "#menu [aria-current=page]", title)


def hurry(browser, seconds=6):
    """Moves the page's clock on, so that a test need not wait for the next refresh."""
    browser.run("const now = Date.now; Date.now = () => now() + 1000 * arguments[0]", seconds)


def go_stale(control_plane, daemon, browser):
    control_plane.stop("kube-apiserver")
    wait_until(lambda: "stale" in daemon.json("/v1/inventory"), "a stale view")
    hurry(browser)


def check(browser, text):
    browser.paste("#sdl", text)
    browser.find("#check-button").click()


def photograph(browser, name):
    if folder := os.environ.get("BIDGATE_SCREENSHOTS"):
        browser.screenshot(pathlib.Path(folder) / f"{name}.png")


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
        browser.prefer(scheme)
        photograph(browser, f"{name}-{width}")
        assert not browser.scrolls_sideways(), f"at {width} pixels"
    assert browser.run("return document.querySelectorAll('#page img').length") == 0


def old_lease(name, owner, node_name, days=0, **size):
    created = datetime.datetime.now(datetime.timezone.utc) - datetime.timedelta(days=days)
    return [lease_namespace(name, owner, created.strftime("%Y-%m-%dT%H:%M:%SZ")),
            pod("web", node_name, namespace=name, lease=True, **size)]


@pytest.fixture
def scheduling_api(control_plane):
    """Of a real cluster that runs Deployments."""
    control_plane.start_controller_manager()
    control_plane.start_scheduler()
    return control_plane.api


@pytest.fixture
def start_live(start_daemon, control_plane, tmp_path):
    """Puts the objects into the real cluster, and starts a daemon that follows it."""
    def start(config, objects):
        control_plane.api.create(*objects)
        kubeconfig = str(control_plane.kubeconfig(tmp_path / "kubeconfig"))
        cluster = config.get("cluster", {}) | {"kubeconfig": kubeconfig}
        daemon = start_daemon(config | {"cluster": cluster})
        # In observe mode it is healthy before that.
        wait_until(lambda: "stale" not in daemon.json("/v1/inventory"), "the first sync")
        return daemon
    return start
