"""What the dashboard tells an admin to put into an SDL gets a bid, on a real cluster."""

import pytest
import yaml

from support.builders import CAPABILITIES, node, order, pod
from support.dashboard import CONFIG, check, go, photograph, sdl, shows, small_cluster
from support.journal import JOURNAL, wait_for_orders
from support.waiting import wait_until

VERDICT = "#check-result article > .line .pill"
VOLUME = "{name: data, size: 10Gi, attributes: {persistent: true, class: beta3}}"

# The first check's answer is kept back, and cannot be cancelled.
HOLD_AN_ANSWER = """
    const real = fetch;
    window.fetch = (path, options) => {
      if (!options.body) return real(path, options);
      window.fetch = real;
      return real(path, {...options, signal: null}).then(async (response) => {
        const content = await response.blob();
        await new Promise((resolve) => { window.release = resolve; });
        content.text = () => Blob.prototype.text.call(content).finally(() =>
          setTimeout(() => { window.delivered = true; }));
        return {status: response.status, blob: async () => content};
      });
    };"""


def verdict_on(browser, text):
    check(browser, text)
    return wait_until(lambda: browser.text(f"{VERDICT}, #check-result .notice.bad"), "an answer")


def pasted_into(text, lines):
    """Each profile that the lines name takes the place of the one that was there."""
    def merge(old, new, depth):
        if depth == 0:
            return new
        return old | {key: merge(old.get(key, {}), value, depth - 1) for key, value in new.items()}
    return yaml.safe_dump(merge(yaml.safe_load(text), yaml.safe_load(lines), depth=4))


def test_the_capacitys_figures_get_a_bid_as_they_are_shown(start_live, browser):
    ratios = [{"resource": "memory", "per": "cpu", "min": "3Gi", "max": "8Gi"}]
    daemon = start_live(CONFIG | {"ratios": ratios}, [
        node("fast", 96, "100Gi"), node("roomy", 8, "512Gi"),
        node("gpu", 200, "1200Gi", gpus=8, model="h100", storage="3000Gi"),
        pod("odd", "gpu", cpu="1.234", memory="197120Mi")])
    browser.open(daemon.url)
    shows(browser, "#capacity", "No GPU")
    for summary in browser.driver.find_elements("css selector", "#capacity summary"):
        summary.click()
    shown = [browser.texts(f"#capacity td[data-label={column}]")
             for column in ("GPUs", "CPU", "Memory", "Disk")]
    lines = browser.texts("#capacity pre")
    assert shown[0][0] == "8" and len(lines) == len(shown[0]) >= 2
    photograph(browser, "capacity")

    go(browser, "Check")
    for gpus, cpu, memory, disk, resources in zip(*shown, lines):
        typed = sdl(gpus=gpus, cpu=cpu, memory=memory, storage=f"{{size: {disk}}}")
        assert verdict_on(browser, typed) == "bid", browser.text("#check-result")
        profile = {"profiles": {"compute": {"main": yaml.safe_load(resources)}}}
        assert verdict_on(browser, pasted_into(sdl(), yaml.safe_dump(profile))) == "bid"


def test_capacity_shows_the_replica_with_the_most_memory_too(start_live, browser):
    browser.open(start_live({}, [node("fast", 64, "8Gi"), node("roomy", 4, "512Gi")]).url)
    shows(browser, "#capacity", "most memory")
    assert browser.texts("#capacity td > code")[3:5] == ["4", "512Gi"]


def amd_node():
    made = node("amd", 64, "512Gi", labels={f"{CAPABILITIES}.gpu.vendor.amd.model.mi210": "2"})
    made["status"]["allocatable"]["amd.com/gpu"] = made["status"]["capacity"]["amd.com/gpu"] = "2"
    return made


@pytest.mark.parametrize("gpu_node, wanted", [
    (node("gpu", 64, "512Gi", gpus=2, classes=["beta2"]), "class: beta2"), (amd_node(), "amd:")])
def test_advice_can_be_pasted(start_live, browser, gpu_node, wanted):
    text = sdl() if wanted == "amd:" else sdl(storage=f"[{{size: 50Gi}}, {VOLUME}]",
                                              params="{storage: {data: {mount: /data}}}")
    browser.open(start_live({}, [gpu_node]).url + "/#/check")
    assert verdict_on(browser, text) == "decline"
    advice = browser.texts("#check-result pre")
    assert wanted in advice[0]
    photograph(browser, f"advice-{wanted[:3]}")

    browser.driver.execute_cdp_cmd("Browser.grantPermissions", {
        "permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]})
    browser.find("#check-result .pasteable button").click()
    wait_until(lambda: browser.run("return navigator.clipboard.readText()") == advice[0], "a copy")
    assert verdict_on(browser, pasted_into(text, advice[0])) == "bid"


def test_a_last_resort_can_be_pasted_when_no_gpu_node_has_storage(start_daemon, browser):
    text = sdl(storage=f"[{{size: 50Gi}}, {VOLUME}]", params="{storage: {data: {mount: /data}}}")
    browser.open(start_daemon({}, small_cluster()).url + "/#/check")
    assert verdict_on(browser, text) == "decline"
    assert browser.text("#check-result").count("gets a bid: ") == 1
    assert browser.texts("#check-result h3") == ["As a last resort"]
    photograph(browser, "last-resort")
    (lines,) = browser.texts("#check-result pre")
    assert "take `data` out of `params.storage`" in lines
    assert verdict_on(browser, pasted_into(sdl(), lines)) == "bid"


def test_says_why_no_change_works_for_an_owner_who_is_denied(start_live, browser):
    denied = "akash1" + "q" * 38
    daemon = start_live(CONFIG | {"owners": {"deny": [denied]}}, small_cluster())
    browser.open(daemon.url + "/#/check")
    assert verdict_on(browser, sdl()) == "bid"
    browser.type("#owner", denied)
    shows(browser, "#check-result", "before your last change")
    assert verdict_on(browser, sdl()) == "decline"
    [group] = daemon.post(f"/v1/check?owner={denied}", sdl()).json()["groups"]
    assert group["why_no_change"].replace("`", "")[1:] in browser.text(".no-change")


def test_observe_mode_also_says_what_enforce_would_do(start_live, browser):
    browser.open(start_live(CONFIG | {"mode": "observe"}, small_cluster()).url + "/#/check")
    assert verdict_on(browser, sdl(gpus=0, cpu=48)) == "bid, would decline"
    assert browser.text(".if-enforced .pill") == "decline"
    photograph(browser, "observe")
    advised = pasted_into(sdl(gpus=0, cpu=48), browser.texts(".if-enforced pre")[0])
    assert verdict_on(browser, advised) == browser.text(".if-enforced .pill") == "bid"


def test_only_the_newest_answer_is_shown_with_its_real_cause(start_live, browser):
    daemon = start_live(CONFIG, small_cluster())
    browser.open(daemon.url + "/#/check")
    for text, cause in [("Dear provider, hello", "Not an SDL"), (sdl(gpus="many"), "Line 11"),
                        ("", "empty"), ("#" + "x" * 2**20, "too large")]:
        assert verdict_on(browser, sdl()) == "bid"
        answer = verdict_on(browser, text)
        assert cause in answer and browser.text("#check-result") == answer and "`" not in answer

    browser.run(HOLD_AN_ANSWER)
    check(browser, sdl(name="first"))
    wait_until(lambda: browser.run("return !!window.release"), "the first answer")
    assert browser.text("#check-result") == "Checking…"
    assert verdict_on(browser, sdl(name="second", gpus=7)) == "decline"
    browser.run("release()")
    wait_until(lambda: browser.run("return window.delivered"), "the late answer")
    assert browser.text(VERDICT) == "decline"


def test_the_admins_own_checks_are_not_demand(start_live, browser):
    daemon = start_live(CONFIG | JOURNAL, small_cluster())
    browser.open(daemon.url + "/#/check")
    for gpus in (6, 7, 8):
        assert verdict_on(browser, sdl(gpus=gpus)) == "decline"
    # The journal is written in order, so it would have the checks before this.
    daemon.bid(order())
    wait_for_orders(daemon, 1)
    assert daemon.json("/v1/demand")["declined_checks"] == 0
