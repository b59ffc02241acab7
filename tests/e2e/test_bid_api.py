"""/v1/bid, /health and the daemon's start and stop."""

import json
import os
import socket

import pytest

from support.builders import OWNER, codes, node, order, pod, service
from support.daemon import Daemon, run_bidgate
from support.raw_http import connect, head, post_many, read_answer
from support.waiting import wait_until

RESERVE = {"reserve": {"per_idle_gpu": {"cpu": 8}}}
IDLE_GPUS = [node("gpu-1", 96, "768Gi", gpus=8), pod("miner", "gpu-1", cpu=26)]
MAX_BODY = 1 << 20


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    """Shared, so its tests hold nothing."""
    shared = Daemon(tmp_path_factory.mktemp("api"), RESERVE, IDLE_GPUS)
    try:
        yield shared.start()
    finally:
        shared.stop()


def test_a_bid_has_its_price_and_placement(daemon):
    assert daemon.bid(order(), owner="") == {
        "bid": True, "price": "5.745402", "denom": "uact", "usd_per_month": "2.47", "reasons": [],
        "placement": [{"service": 0, "node": "gpu-1", "replicas": 1}]}


def test_a_decline_lists_each_failed_rule_with_its_figures(daemon):
    decision = daemon.bid(order(cpu=16, amount="1"))
    assert decision.keys() == {"bid", "reasons"} and decision["bid"] is False
    assert sorted(codes(decision)) == ["gpu_reserve", "price_too_low"]
    assert "54 of the 64 CPU" in json.dumps(decision)


@pytest.mark.parametrize("accept, start", [
    ("text/plain", "bid 5.745402\n"),
    ("Text/Plain; charset=utf-8", "bid 5.745402\n"),
    ("application/json, text/plain, */*", '{"bid":true'),
    ("*/*", '{"bid":true'),
])
def test_accept_chooses_the_form(daemon, accept, start):
    assert daemon.post("/v1/bid", order(), headers={"Accept": accept}).text.startswith(start)


def test_a_plain_decline_is_one_line(daemon):
    text = daemon.post("/v1/bid", order(cpu=16, amount="1"), headers={"Accept": "text/plain"}).text
    assert text.startswith("decline ") and text.count("\n") == 1
    assert "gpu_reserve: " in text and "price_too_low: " in text


def changed(**fields):
    """An order whose service has these fields, and lacks those that are None."""
    return order({key: value for key, value in (service() | fields).items() if value is not None})


@pytest.mark.parametrize("body, status, cause", [
    ("", 400, "end of input"),
    ('{"resources": [', 400, "line 1"),
    (b'{"resources": "\xff"}', 400, "line 1"),
    ("[" * 100_000, 400, "nest"),
    ({"price": order()["price"]}, 400, "resources"),
    ({"resources": [service()]}, 400, "price"),
    (changed(cpu=None), 400, "resources[0].cpu"),
    (changed(cpu="lots"), 400, "resources[0].cpu"),
    (changed(memory=-1), 400, "resources[0].memory"),
    (changed(memory=1 << 64), 400, "resources[0].memory"),
    (changed(memory=1 << 47, count=1 << 26), 400, "resources"),
    (order(amount="-5"), 400, "price.amount"),
    (" " * (MAX_BODY + 1), 413, "1048576 bytes"),
    (" " * (20 * MAX_BODY), 413, "1048576 bytes"),
], ids=range(14))
def test_a_bad_order_is_refused_with_its_cause(daemon, body, status, cause):
    answer = daemon.post("/v1/bid", body)
    assert (answer.status, answer.headers["Content-Type"]) == (status, "application/problem+json")
    assert answer.json()["status"] == status and cause in answer.json()["detail"]
    assert daemon.bid(order(), owner="")["bid"]


def test_a_body_at_the_limit_is_read(daemon):
    assert daemon.post("/v1/bid", json.dumps(order()).ljust(MAX_BODY)).json()["bid"]


@pytest.mark.parametrize("sent, status", [
    (b"NOT HTTP\r\n\r\n", 400),
    (b"\x16\x03\x01\x02\x00\x01\x00\x01\xfc\x03\x03", 400),
    (head("GET", "/livez", Padding="x" * 17_000), 431),
    (head("POST", "/v1/bid", Content_Length="-1"), 400),
    (head("POST", "/v1/bid", Content_Length=1 << 40), 413),
    (head("POST", "/v1/bid", Transfer_Encoding="chunked") + b"100001\r\n", 413),
    (head("POST", "/v1/bid", Transfer_Encoding="chunked") + b"1;" + b"x" * 40_000, 431),
    (head("POST", "/v1/bid", X_Akash_Owner="a" * 129, Content_Length=len(json.dumps(order())))
     + json.dumps(order()).encode(), 400),
    (head("GET", "/livez", **{f"F{number}": "" for number in range(100)}), 431),
    (head("GET", "/livez", Content_Length=1000), 400),
    (head("GET", "/v1/bid"), 405),
    (head("GET", "/nowhere"), 404),
], ids=range(12))
def test_a_bad_request_is_refused(daemon, sent, status):
    with connect(daemon.port, sent) as client:
        answer = read_answer(client)
    assert answer.status == status and answer.json()["detail"]


def test_expect_continue_and_a_chunked_body(daemon):
    body = json.dumps(order()).encode()
    start = head("POST", "/v1/bid", Expect="100-continue", Transfer_Encoding="chunked")
    with connect(daemon.port, start) as client:
        assert client.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        client.sendall(b"5\r\n%s\r\n%x\r\n%s\r\n0\r\n\r\n" % (body[:5], len(body) - 5, body[5:]))
        assert read_answer(client).json()["bid"]


def test_pipelined_requests_are_answered_in_order(daemon):
    sent = head("HEAD", "/livez") + head("GET", "/nowhere") + head("GET", "/livez")
    with connect(daemon.port, sent) as client:
        client.shutdown(socket.SHUT_WR)
        answers = client.makefile("rb").read().split(b"HTTP/1.1 ")[1:]
    assert [answer[:3] for answer in answers] == [b"200", b"404", b"200"]
    assert answers[0].endswith(b"\r\n\r\n") and answers[2].endswith(b"\r\n\r\nok\n")


def test_only_an_order_with_an_owner_holds_room(start_daemon):
    daemon = start_daemon({}, [node("cpu-1", cpu=4)])
    owners = ["", "", OWNER, OWNER]
    assert [daemon.bid(order(cpu=4), owner)["bid"] for owner in owners] == [True, True, True, False]


def test_an_owner_in_capitals_is_the_same_owner(start_daemon):
    daemon = start_daemon({"owners": {"deny": [OWNER]}}, [node("cpu-1")])
    assert codes(daemon.bid(order(), OWNER.upper())) == ["owner_denied"]


def test_bids_and_declines_are_logged_as_text(start_daemon):
    daemon = start_daemon(RESERVE, IDLE_GPUS)
    daemon.bid(order())
    daemon.bid(order(gpus=1, model="x\x1b[2J\ny"))
    wait_until(lambda: " decline " in daemon.log(), "the decline's line")
    bid, decline = [line for line in daemon.log().splitlines() if OWNER in line]
    assert "bid 5.745402 uact" in bid and "node=gpu-1" in bid
    assert "no_capacity" in decline and "\x1b" not in decline


def test_health_shows_the_snapshot_and_the_last_order_and_names_nobody(start_daemon):
    daemon = start_daemon(RESERVE, IDLE_GPUS)
    before = daemon.json("/health")
    assert (before["cluster"], before["last_order"]) == ("snapshot", None)
    daemon.bid(order())
    after = daemon.get("/health")
    assert after.json()["last_order"] == daemon.json("/v1/decisions")["decisions"][0]["time"]
    assert OWNER not in after.text and "gpu-1" not in after.text


@pytest.mark.parametrize("reader", ["stuck", "gone"])
def test_a_log_that_nobody_reads_stops_nothing(start_daemon, reader):
    read_end, write_end = os.pipe()
    with open(read_end, "rb") as log, open(write_end, "wb") as stderr:
        daemon = start_daemon({}, IDLE_GPUS, stderr=stderr)
        if reader == "gone":
            log.close()
        post_many(daemon.port, "/v1/bid", order(), 6500 if reader == "stuck" else 100)
        wait_until(lambda: "\nbidgate_log_lines_dropped_total 0" not in daemon.get("/metrics").text,
                   "lines to be dropped")
        assert "\nbidgate_log_lines_dropped_total " in daemon.get("/metrics").text
        daemon.stop()


def test_sigterm_lets_a_request_under_way_finish(start_daemon):
    daemon = start_daemon({}, IDLE_GPUS)
    body = json.dumps(order()).encode()
    start = head("POST", "/v1/bid", Content_Length=len(body), Expect="100-continue")
    with connect(daemon.port, start) as client, connect(daemon.port, head("GET", "/livez")) as idle:
        assert b"100 Continue" in client.recv(100) and read_answer(idle).status == 200
        daemon.process.terminate()
        assert idle.recv(1) == b""
        client.sendall(body)
        assert read_answer(client).json()["bid"]
    assert daemon.process.wait(60) == 0


def test_a_port_in_use_is_named(daemon):
    result = run_bidgate("serve", "--config", daemon.config_path)
    assert result.returncode == 2 and f"cannot listen on 127.0.0.1:{daemon.port}" in result.stderr


def test_a_config_with_a_typo_is_refused_with_its_line(tmp_path):
    (tmp_path / "typo.yaml").write_text("cluster: {snapshot: none.json}\nreserv: {}\n")
    result = run_bidgate("serve", "--config", tmp_path / "typo.yaml")
    assert result.returncode == 2 and "line 2" in result.stderr and "reserve" in result.stderr
