"""Owner lists and the price of AKT, from servers that misbehave."""

import pytest

from support.builders import codes, node, order
from support.text_server import HANG
from support.waiting import wait_until

NODES = [node("n", cpu=10_000, memory="100Ti", storage="100Ti", pods=100_000)]
FAULTS = {
    "hangs": HANG,
    "error status": (429, '{"p": 9}'),
    "error page": "<html><body>akash1mallory</body></html>",
    "nonsense": '{"p": 0}',
    "nothing": "",
}


def sources(server, **freshness):
    return {
        "owners": {"allow": ["akash1admin"], "allow_url": server.url("/allow"), **freshness},
        "pricing": {"akt": {"feeds": [{"url": server.url("/akt"), "pointer": "/p"}], **freshness}},
    }


def answers(daemon):
    """What an order gets that needs the list, one that needs the feed, and one that needs none."""
    asked = [("akash1alice", "uact"), ("akash1mallory", "uact"), ("akash1admin", "uakt"),
             ("akash1admin", "uact")]
    decisions = [daemon.bid(order(denom=denom), owner) for owner, denom in asked]
    return [codes(decision) or decision["price"] for decision in decisions]


GOOD = ["5.745402", ["owner_denied"], "2.872701", "5.745402"]
STALE = [["source_stale"], ["source_stale"], ["source_stale"], "5.745402"]


def serve_well(server):
    server.answers |= {"/allow": "akash1alice\n", "/akt": '{"p": 2}'}


@pytest.mark.parametrize("fault", FAULTS)
def test_the_last_good_value_counts_until_its_maximum_age(start_daemon, text_server, fault):
    serve_well(text_server)
    daemon = start_daemon(sources(text_server, refresh="100ms", max_age="1h"), NODES)
    wait_until(lambda: answers(daemon) == GOOD)

    text_server.answers |= {"/allow": FAULTS[fault], "/akt": FAULTS[fault]}
    text_server.requests.clear()
    wait_until(lambda: len(text_server.requests) == 2)
    if fault != "hangs":
        wait_until(lambda: all("last try failed" in daemon.health()[name]["message"]
                               for name in ("allow_list", "akt")))
    assert answers(daemon) == GOOD

    # The age counts from the last good answer, whatever reloads come between.
    daemon.write_config(sources(text_server, refresh="100ms", max_age="2s"))
    wait_until(lambda: answers(daemon) == STALE)
    assert daemon.get("/health").status == 200
    assert "orders in uakt are declined" in daemon.health()["akt"]["message"]

    serve_well(text_server)
    wait_until(lambda: answers(daemon) == GOOD)


def test_a_value_expires_while_its_fetch_hangs(start_daemon, text_server):
    serve_well(text_server)
    daemon = start_daemon(sources(text_server, refresh="200ms", max_age="3s"), NODES)
    wait_until(lambda: answers(daemon) == GOOD)
    text_server.answers |= {"/allow": HANG, "/akt": HANG}
    wait_until(lambda: answers(daemon) == STALE)

    def age():
        lines = daemon.get("/metrics").text.splitlines()
        return next(float(line.split()[-1]) for line in lines
                    if line.startswith('bidgate_source_age_seconds{source="akt"}'))

    wait_until(lambda: age() >= 3)


def test_feeds_are_tried_in_order_and_uact_waits_for_none(start_daemon, text_server):
    text_server.answers |= {"/hung": HANG, "/empty": "{}", "/good": '{"p": 2}', "/last": '{"p": 9}'}
    feeds = [{"url": text_server.url(path), "pointer": "/p"} for path in text_server.answers]
    daemon = start_daemon({"pricing": {"akt": {"feeds": feeds}}}, NODES)
    assert daemon.hook(order()).stdout.strip() == "5.745402"
    assert wait_until(lambda: daemon.bid(order(denom="uakt")).get("price")) == "2.872701"
    assert "/last" not in text_server.requests


def test_no_bid_before_the_deny_list_is_known(start_daemon, text_server):
    url = text_server.url("/moved?token=SECRET").replace("//", "//me:SECRET@")
    daemon = start_daemon({"owners": {"deny_url": url, "refresh": "100ms"}}, NODES, wait="/livez")
    wait_until(lambda: "HTTP 404" in daemon.health()["deny_list"]["message"])
    assert daemon.get("/health").status == 503
    assert codes(daemon.bid(order())) == ["source_stale"]
    assert "SECRET" not in daemon.log() + daemon.get("/health").text + daemon.get("/metrics").text

    text_server.answers |= {"/moved?token=SECRET": (302, "", {"Location": "/deny"}),
                            "/deny": "akash1abcd # spam\n"}
    wait_until(lambda: daemon.bid(order(), "akash1abc")["bid"])
    assert codes(daemon.bid(order(), "akash1abcd")) == ["owner_denied"]
    assert text_server.requests["/deny"][0]["Authorization"] == "Basic bWU6U0VDUkVU"

    text_server.answers["/deny"] = "# Nobody\n"
    wait_until(lambda: daemon.bid(order(), "akash1abcd")["bid"])


def test_a_reload_moves_a_list_and_removes_it(start_daemon, text_server):
    text_server.answers |= {"/old": "akash1alice", "/new": (500, "")}
    daemon = start_daemon({"owners": {"allow_url": text_server.url("/old")}}, NODES)
    daemon.write_config({"owners": {"allow_url": text_server.url("/new")}})
    wait_until(lambda: "HTTP 500" in daemon.health()["allow_list"]["message"])
    assert daemon.bid(order(), "akash1alice")["bid"]

    text_server.answers["/new"] = "akash1bob"
    wait_until(lambda: daemon.bid(order(), "akash1bob")["bid"])
    assert codes(daemon.bid(order(), "akash1alice")) == ["owner_denied"]

    daemon.write_config({})
    wait_until(lambda: daemon.bid(order(), "akash1alice")["bid"])
    assert "allow_list" not in daemon.health()
