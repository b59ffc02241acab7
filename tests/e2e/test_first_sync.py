"""Orders that come before a daemon that has just started knows enough to decide them."""

import concurrent.futures
import json
import socket
import threading

import pytest

from support.builders import OWNER, codes, node, order, service
from support.daemon import fallback_hook
from support.journal import JOURNAL, wait_for_orders
from support.text_server import HANG
from support.waiting import wait_until

NODES = [node("n", cpu=64, gpus=1)]


@pytest.fixture
def syncing(start_daemon, mock_api, tmp_path):
    """Starts a daemon whose list of pods comes only after daemon.synced.set()."""
    synced = threading.Event()

    def hold_back_pods(exchange, seen):
        if seen.kind == "pods":
            synced.wait(60)
        return False
    mock_api.put(*NODES)
    mock_api.intercept = hold_back_pods

    def start(config=None):
        cluster = {"kubeconfig": str(mock_api.kubeconfig(tmp_path / "kubeconfig"))}
        daemon = start_daemon({"cluster": cluster} | (config or {}), wait="/livez")
        daemon.synced = synced
        return daemon
    yield start
    synced.set()


def send(daemon, wanted, timeout="8"):
    """The open connection of a hook that has asked."""
    body = json.dumps(wanted)
    client = socket.create_connection(("127.0.0.1", daemon.port), timeout=60)
    head = ["POST /v1/bid HTTP/1.0", "Accept: text/plain", f"X-Akash-Owner: {OWNER}",
            f"X-Hook-Timeout: {timeout}", f"Content-Length: {len(body)}"]
    client.sendall("\r\n".join([*head, "", body]).encode())
    return client


def answer_to(client):
    with client, client.makefile() as stream:
        return stream.read()


def metric(daemon, name):
    lines = daemon.get("/metrics").text.splitlines()
    return next(float(line.split()[-1]) for line in lines if line.startswith(name + " "))


def wait_for_unanswered(daemon, number):
    wait_until(lambda: metric(daemon, "bidgate_unanswered_orders_total") == number, "the 503s")


def test_orders_wait_for_the_sync_and_one_that_left_holds_nothing(syncing):
    daemon = syncing()
    slow = order(*(service(cpu=1 + i / 10) for i in range(12)))
    waiting = [send(daemon, wanted) for wanted in (order(), slow, order(cpu=100))]
    send(daemon, order(cpu=8)).close()
    wait_until(lambda: "an order " in daemon.log(), "the one that left")
    daemon.synced.set()
    small, large, too_large = map(answer_to, waiting)
    assert small.endswith("bid 5.745402\n") and "\nbid " in large
    assert "decline no_capacity" in too_large
    assert metric(daemon, "bidgate_holds") == 2
    assert len(daemon.json("/v1/decisions")["decisions"]) == 3


def test_the_fallback_answers_once_the_hooks_time_is_nearly_up(syncing, tmp_path):
    daemon = syncing()
    with concurrent.futures.ThreadPoolExecutor() as pool:
        unsaid = pool.submit(daemon.post, "/v1/bid", order(), headers={"X-Akash-Owner": OWNER})
        hook = daemon.hook(order(), script=fallback_hook(tmp_path), BIDGATE_TIMEOUT="0.5")
        assert (hook.returncode, hook.stdout) == (0, "42\n")
        assert unsaid.result().status == 503 and "first sync" in unsaid.result().text
    assert daemon.json("/v1/decisions")["decisions"] == []
    assert codes(daemon.bid(order(), owner=None)) == ["inventory_stale"]


def test_an_order_that_would_be_declined_anyway_does_not_wait(syncing):
    daemon = syncing({"owners": {"deny": ["akash1spam"]}})
    assert "owner_denied" in codes(daemon.bid(order(), "akash1spam"))
    assert "denom" in codes(daemon.bid(order(denom="uother")))
    assert "price_too_low" in codes(daemon.bid(order(amount="1")))
    # What a GPU costs depends on the cards that the cluster turns out to have.
    assert " 503 " in answer_to(send(daemon, order(gpus=1, amount="1"), timeout="0.1"))

    waiting = send(daemon, order())
    daemon.write_config({"mode": "paused", "cluster": daemon.config["cluster"]})
    assert "decline paused" in answer_to(waiting)


def test_only_so_many_wait_and_a_stop_leaves_them_to_the_fallback(syncing):
    daemon = syncing()
    clients = [send(daemon, order()) for _ in range(130)]
    wait_for_unanswered(daemon, 2)
    daemon.stop()
    assert {answer_to(client)[9:12] for client in clients} - {""} == {"503"}


def test_an_order_waits_only_for_the_sources_that_it_needs(start_daemon, text_server):
    text_server.answers |= {"/allow": HANG, "/akt": HANG}
    config = {"owners": {"allow": ["akash1admin"], "allow_url": text_server.url("/allow")},
              "pricing": {"akt": {"feeds": [{"url": text_server.url("/akt"), "pointer": "/p"}]}}}
    daemon = start_daemon(config, NODES, wait="/livez")
    assert daemon.bid(order(), "akash1admin")["bid"]
    assert "no_capacity" in codes(daemon.bid(order(cpu=100)))
    assert " 503 " in answer_to(send(daemon, order(), timeout="0.1"))

    waiting = send(daemon, order(denom="uakt"))
    text_server.answers |= {"/list": OWNER, "/price": '{"p": 2}'}
    config["owners"]["allow_url"] = text_server.url("/list")
    config["pricing"]["akt"]["feeds"][0]["url"] = text_server.url("/price")
    daemon.write_config(config)
    assert answer_to(waiting).endswith("bid 2.872701\n")


def test_holds_from_before_the_start_wait_for_the_first_status(start_daemon, text_server):
    daemon = start_daemon(JOURNAL, NODES)
    assert daemon.bid(order(cpu=60))["bid"]
    wait_for_orders(daemon, 1)
    daemon.stop()
    text_server.answers["/status"] = HANG
    daemon.write_config(JOURNAL | {"provider": {"status_url": text_server.url("/status")}})
    daemon.start()
    wait_until(lambda: metric(daemon, "bidgate_holds") == 1, "the hold to come back")
    assert "provider_status" in answer_to(send(daemon, order(cpu=60), timeout="0.1"))
