"""The dashboard's decisions, in real Chromium, from a daemon that follows a real API server."""

from support.builders import order, service
from support.dashboard import CONFIG, hurry, photograph, shows, small_cluster
from support.journal import JOURNAL, wait_for_orders
from support.waiting import wait_until

ROWS = "#decisions article"


def test_finds_one_owner_among_200_orders_also_after_a_restart(start_live, browser):
    daemon = start_live(CONFIG | JOURNAL, small_cluster())
    browser.open(daemon.url + "/#/orders")
    shows(browser, "#decisions", "The journal has no order yet")
    for number in range(200):
        wanted = [order(cpu=0.1), order(amount="1"), order(cpu=48), order(cpu=48)][number % 4]
        daemon.bid(wanted, "akash1early" if number < 3 else f"akash1tenant{number}x")
    wait_for_orders(daemon, 200)
    daemon.stop()
    daemon.start()

    browser.driver.refresh()
    shows(browser, "#counts", "200 orders · 50 bids · 150 declined")
    assert browser.texts("#counts a") == ["gpu_reserve 100", "price_too_low 50"]
    seen = []
    for page in range(1, 5):
        shows(browser, ".pager", f"Page {page}")
        seen += browser.texts(f"{ROWS} summary")
        browser.find(".pager button:last-child").click()
    assert len(seen) == 200 and all(f"tenant{199 - at}x" in seen[at] for at in range(197))
    browser.find(".pager button").click()
    shows(browser, f"{ROWS}:first-child", "akash1tenant99x")

    browser.type("[name=q]", "early")
    shows(browser, "#counts", "3 orders · 1 bid · 2 declined")
    assert ["akash1early" in row for row in browser.texts(ROWS)] == [True] * 3
    browser.find("#counts [data-key=price_too_low]").click()
    shows(browser, "#counts", "1 order ·")
    assert "price_too_low" in browser.text(ROWS)
    photograph(browser, "search")
    browser.type("[name=q]", "nobody")
    shows(browser, "#decisions", "No order matches")


def test_a_decision_stays_put_while_it_is_read(start_live, browser):
    def place():
        return browser.run("""const row = document.activeElement.closest("article");
            return [row.innerText, row.getBoundingClientRect().top, scrollY, String(getSelection()),
                    row.querySelector("details").open]""")

    daemon = start_live(CONFIG, small_cluster())
    for number in range(50):
        daemon.bid(order(cpu=48), f"akash1old{number}")
    browser.open(daemon.url + "/#/orders")
    shows(browser, ROWS, "akash1old0")
    browser.find(f"{ROWS}:nth-child(40) summary").click()
    browser.run("getSelection().selectAllChildren(arguments[0])",
                browser.find(f"{ROWS}:nth-child(40) li"))
    before = place()
    assert "akash1old10" in before[0] and all(before[2:])

    # More than a page, so the row that is read is no longer among the newest.
    for number in range(60):
        daemon.bid(order(amount="1"), f"akash1new{number}")
    hurry(browser)
    shows(browser, ".news", "Show newer")
    assert place() == before
    browser.find(".news").click()
    shows(browser, f"{ROWS}:first-child", "akash1new")

    # Nobody reads it now, so it follows the orders, and what is being typed stays.
    browser.find("[name=q]").click()
    browser.find("[name=q]").send_keys("akash1")
    wait_until(lambda: browser.texts("#decisions > [aria-busy=false]"), "the search")
    daemon.bid(order(), "akash1last")
    hurry(browser)
    shows(browser, f"{ROWS}:first-child", "akash1last")
    assert browser.run("const {name, value, selectionStart} = document.activeElement;"
                       "return [name, value, selectionStart]") == ["q", "akash1", 6]


def test_an_order_for_two_gpu_models_names_both(start_live, browser):
    daemon = start_live(CONFIG, small_cluster())
    daemon.bid(order(service(gpus=1, model="a100"), service(gpus=2, model="h100")))
    browser.open(daemon.url + "/#/orders?q=h100")
    shows(browser, f"{ROWS} strong", "3 GPUs")
    assert all(model in browser.text(f"{ROWS} strong") for model in ("a100", "h100"))


def test_observe_mode_lists_what_enforce_would_decline(start_live, browser):
    daemon = start_live(CONFIG | {"mode": "observe"}, small_cluster())
    daemon.bid(order(cpu=48), owner="akash1miner")
    daemon.bid(order(), owner="akash1web")
    browser.open(daemon.url + "/#/orders")
    shows(browser, "#state", "observe mode")
    shows(browser, "#counts", "2 bids · 0 declined · 1 that enforce would decline")
    browser.choose("[name=show]", "Would decline")
    shows(browser, "#counts", "1 order ·")
    assert "bid, would decline" in browser.text(ROWS) and "akash1miner" in browser.text(ROWS)
