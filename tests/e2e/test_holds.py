"""Holds, and what the provider's status and the IP operator tell bidgate."""

import contextlib
import http.client
import json
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.builders import GI, OWNER, codes, node, order
from support.health import wait_for_check
from support.json_server import JsonServer
from support.waiting import wait_until

ONE_GPU = [node("gpu-1", gpus=1)]
STORAGE_NODE = [node("cpu-1", classes=["beta3"])]


@pytest.fixture
def start(start_daemon, start_provider):
    """A provider and its bidgate. Unless a test asks for polls, only the first one comes."""

    def start_both(nodes, config=None, storage=None, token=None, **provider_keys):
        provider = start_provider(nodes, storage)
        keys = {"status_url": provider.server.url, "poll_interval": "1h"} | provider_keys
        daemon = start_daemon((config or {}) | {"provider": keys}, nodes, token=token)
        wait_for_check(daemon, "provider_status", "the provider answers")
        return provider, daemon

    return start_both


def check(daemon, wanted):
    return daemon.post("/v1/check", wanted).json()


def lose_a_bid(provider, daemon, wanted):
    offer = provider.offer(daemon, wanted)
    assert offer.bid, offer.hook
    provider.drop(offer)
    provider.rebuild()


def test_32_hooks_at_once_on_room_for_5_give_5_bids(start_daemon):
    daemon = start_daemon({}, [node("cpu-1", cpu=40)])
    with ThreadPoolExecutor(32) as pool:
        hooks = list(pool.map(lambda n: daemon.hook(order(cpu=8), f"akash1t{n}"), range(32)))
    assert sum(hook.returncode == 0 for hook in hooks) == 5
    assert sum("no_capacity" in hook.stderr for hook in hooks) == 27


def test_32_hooks_give_5_bids_while_the_provider_lists_all_32(start):
    # The provider has room for all of them, and the reserve leaves 40 CPU.
    provider, daemon = start([node("gpu-1", cpu=296, gpus=8)],
                             {"reserve": {"per_idle_gpu": {"cpu": 32}}}, poll_interval="20ms")
    with ThreadPoolExecutor(32) as pool:
        offers = list(pool.map(lambda n: provider.offer(daemon, order(cpu=8), f"akash1t{n}"),
                               range(32)))
    assert sum(offer.bid for offer in offers) == 5
    assert sum("gpu_reserve" in offer.hook.stderr for offer in offers) == 27


@pytest.mark.parametrize("orders", [5, 8, 16])
def test_a_burst_right_after_lost_bids_fills_the_room(start, orders):
    provider, daemon = start([node("gpu-1", cpu=296, gpus=8)],
                             {"reserve": {"per_idle_gpu": {"cpu": 32}}})
    for _ in range(3):
        with ThreadPoolExecutor(orders) as pool:
            offers = list(pool.map(lambda n: provider.offer(daemon, order(cpu=8), f"akash1t{n}"),
                                   range(orders)))
        bids = [offer for offer in offers if offer.bid]
        assert len(bids) == 5
        for offer in bids:
            provider.drop(offer)
        provider.rebuild()


def test_a_gpu_order_gets_through_a_run_of_cpu_bids(start):
    provider, daemon = start([node("node2", cpu=130), node("node1", cpu=80, gpus=8)],
                             {"reserve": {"per_idle_gpu": {"cpu": 8}}})
    offers = [provider.offer(daemon, order(cpu=16)) for _ in range(5)]
    assert [offer.bid for offer in offers] == [True] * 4 + [False]
    assert "hides_gpus" in offers[-1].hook.stderr
    provider.rebuild()

    assert codes(check(daemon, order(gpus=8, cpu=64))) == ["provider_refuses"]
    assert provider.offer(daemon, order(gpus=8, cpu=64)).hook is None
    offered = daemon.json("/v1/capacity")["gpus"][0]
    assert offered["cpu_millis"] == 16_000
    assert provider.offer(daemon, order(gpus=offered["max_per_replica"], cpu=16)).bid


def test_an_order_whose_hook_has_given_up_holds_nothing(start_daemon):
    daemon = start_daemon({}, ONE_GPU)
    daemon.process.send_signal(signal.SIGSTOP)
    assert daemon.hook(order(gpus=1), BIDGATE_TIMEOUT="0.5").returncode != 0
    daemon.process.send_signal(signal.SIGCONT)
    wait_until(lambda: "its hook had stopped waiting" in daemon.log(), "the late order")
    assert daemon.hook(order(gpus=1)).returncode == 0


def test_a_lost_bid_does_not_keep_the_same_order_out(start):
    provider, daemon = start(ONE_GPU)
    for _ in range(3):
        lose_a_bid(provider, daemon, order(gpus=1))
    assert len(provider.server.requests) == 3


def test_polls_end_the_hold_of_a_lost_bid_and_of_no_other(start):
    provider, daemon = start([node("gpu-1", gpus=3)], poll_interval="20ms")
    assert provider.offer(daemon, order(gpus=1)).bid
    lose_a_bid(provider, daemon, order(gpus=2))
    wait_until(lambda: check(daemon, order(gpus=2))["bid"], "the lost bid's room")
    assert not check(daemon, order(gpus=3))["bid"]


def test_a_call_with_no_owner_does_not_pass_for_an_open_bid(start):
    provider, daemon = start(ONE_GPU)
    assert provider.offer(daemon, order(gpus=1)).bid
    assert codes(daemon.bid(order(gpus=1), owner="")) == ["no_capacity"]


def test_an_order_that_holds_do_not_block_fetches_nothing(start):
    provider, daemon = start(ONE_GPU)
    assert provider.offer(daemon, order(gpus=1)).bid
    assert not daemon.bid(order(gpus=2))["bid"]
    assert len(provider.server.requests) == 1


def test_orders_share_a_slow_fetch_and_its_late_answer_still_counts(start):
    provider, daemon = start(ONE_GPU)
    lose_a_bid(provider, daemon, order(gpus=1))
    provider.server.stall()
    with ThreadPoolExecutor(8) as pool:
        decisions = list(pool.map(lambda _: daemon.bid(order(gpus=1)), range(8)))
    assert [codes(decision) for decision in decisions] == [["no_capacity"]] * 8
    assert len(provider.server.requests) <= 2

    provider.server.resume()
    wait_until(lambda: check(daemon, order(gpus=1))["bid"], "the lost bid's room")


def test_an_order_that_came_during_a_fetch_is_not_taken_off_its_answer(start):
    provider, daemon = start([node("gpu-1", cpu=40, gpus=1)],
                             {"reserve": {"per_idle_gpu": {"cpu": 30}}})
    assert provider.offer(daemon, order(cpu=8)).bid
    provider.server.stall()
    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(provider.offer, daemon, order(cpu=7))
        wait_until(lambda: len(provider.server.requests) == 2, "the first order's fetch")
        # That answer lists one order of 8 CPU, which is the open bid and not this one.
        provider.reserve(order(cpu=8))
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", daemon.port)) as second:
            second.request("POST", "/v1/bid", json.dumps(order(cpu=8)), {"X-Akash-Owner": OWNER})
            daemon.get("/livez")  # By its answer, the daemon has read the order.
            provider.server.resume()
            assert codes(json.load(second.getresponse())) == ["gpu_reserve"]
        assert not first.result().bid


def test_an_order_that_came_during_a_fetch_hides_no_lost_bid(start):
    provider, daemon = start([node("gpu-1", cpu=64, gpus=1)],
                             {"reserve": {"per_idle_gpu": {"cpu": 54}}})
    lose_a_bid(provider, daemon, order(cpu=8))
    provider.reserve(order(cpu=9))
    provider.reserve(order(cpu=8))
    provider.server.stall()
    with contextlib.ExitStack() as stack:
        def ask(cpu):
            client = http.client.HTTPConnection("127.0.0.1", daemon.port)
            stack.callback(client.close)
            client.request("POST", "/v1/bid", json.dumps(order(cpu=cpu)), {"X-Akash-Owner": OWNER})
            return client

        first = ask(9)
        wait_until(lambda: len(provider.server.requests) == 2, "the first order's fetch")
        second = ask(8)
        daemon.get("/livez")  # By its answer, the daemon has read the order.
        provider.server.resume()
        assert json.load(first.getresponse())["bid"]
        assert codes(json.load(second.getresponse())) == ["gpu_reserve"]


@pytest.mark.parametrize("fault, cause", [
    ((500, "context canceled"), "HTTP 500"),
    ((200, "<html>Welcome</html>"), "line 1"),
    ((200, '{"cluster":{"inventory":{"available":{},"error":{}}}}'), "no inventory yet"),
])
def test_a_provider_back_from_an_outage_ends_no_hold_yet(start, fault, cause):
    provider, daemon = start(ONE_GPU, poll_interval="20ms")
    offer = provider.offer(daemon, order(gpus=1))
    provider.server.fault = fault
    assert wait_for_check(daemon, "provider_status", cause)["status"] == "warn"
    assert daemon.get("/health").status == 200
    assert daemon.bid(order(cpu=2))["bid"]

    provider.drop(offer)  # A provider that restarts lists its open bids only after a while.
    provider.server.fault = None
    wait_for_check(daemon, "provider_status", "the provider answers")
    assert codes(daemon.bid(order(gpus=1))) == ["no_capacity"]


def test_a_bid_that_is_made_and_lost_after_an_outage_keeps_no_order_out(start):
    provider, daemon = start(ONE_GPU, poll_interval="20ms")
    provider.server.fault = (500, "")
    wait_for_check(daemon, "provider_status", "HTTP 500")
    provider.server.fault = None
    wait_for_check(daemon, "provider_status", "the provider answers")
    lose_a_bid(provider, daemon, order(gpus=1))
    assert provider.offer(daemon, order(gpus=1)).bid


def test_with_no_status_a_hold_ends_after_its_ttl(start_daemon):
    daemon = start_daemon({"holds": {"ttl": "300ms"}}, ONE_GPU)
    assert daemon.bid(order(gpus=1))["bid"]
    wait_until(lambda: daemon.bid(order(gpus=1))["bid"], "the hold to expire")


def test_the_provider_is_sent_no_credentials(start):
    provider, _ = start(ONE_GPU, token="a-token-that-only-the-hook-has")
    assert set(provider.server.requests[0]) <= {"Host", "User-Agent", "Connection", "Accept"}


def test_a_reload_can_name_the_provider(start_daemon, start_provider):
    provider, daemon = start_provider(ONE_GPU), start_daemon({}, ONE_GPU)
    lose_a_bid(provider, daemon, order(gpus=1))
    assert not daemon.bid(order(gpus=1))["bid"]
    daemon.write_config({"provider": {"status_url": provider.server.url}})
    daemon.process.send_signal(signal.SIGHUP)
    wait_until(lambda: check(daemon, order(gpus=1))["bid"], "the lost bid's room")


def test_an_orders_own_storage_is_not_taken_off_twice(start):
    provider, daemon = start(STORAGE_NODE, storage={"beta3": 1000 * GI}, poll_interval="20ms")
    wanted = order(volumes=[("beta3", 600)])
    assert check(daemon, wanted)["bid"]
    provider.reserve(wanted)
    wait_until(lambda: codes(check(daemon, wanted)) == ["no_capacity"], "a status with 400Gi")
    assert daemon.hook(wanted).returncode == 0


def test_idle_storage_and_ips_keep_their_cpu(start):
    reserve = {"per_idle_storage": {"per": "1Ti", "cpu": 6}, "per_idle_ip": {"cpu": 2}}
    usage = {"Available": 5, "InUse": 5}
    with JsonServer(lambda: usage, "/usage") as operator:
        _, daemon = start(STORAGE_NODE, {"reserve": reserve}, {"beta3": 1024 * GI},
                          ip_operator_url=operator.url, poll_interval="20ms")
        wait_for_check(daemon, "ip_operator", "free IPs: 0")
        assert check(daemon, order(cpu=10))["bid"]
        assert codes(check(daemon, order(cpu=11))) == ["storage_reserve"]
        assert codes(check(daemon, order(ips=1))) == ["no_capacity"]

        usage["InUse"] = 2
        wait_for_check(daemon, "ip_operator", "free IPs: 3")
        assert codes(check(daemon, order(cpu=11, volumes=[("beta3", 1024)]))) == ["ip_reserve"]
        assert codes(check(daemon, order(cpu=11, volumes=[("beta3", 1)], ips=3))) == [
            "storage_reserve"]
        assert check(daemon, order(cpu=13, volumes=[("beta3", 512)], ips=3))["bid"]


def test_orders_that_need_neither_get_bids_while_ceph_and_the_ip_operator_are_broken(start):
    config = {"reserve": {"per_idle_storage": {"per": "1Ti", "cpu": 1}, "per_idle_ip": {"cpu": 1}}}
    with JsonServer(dict, "/usage") as operator:
        operator.fault = (503, "")
        # With Ceph down, the status lists no storage.
        provider, daemon = start(STORAGE_NODE, config, ip_operator_url=operator.url)
        assert wait_for_check(daemon, "ip_operator", "HTTP 503")["status"] == "warn"
        assert daemon.get("/health").status == 200
        assert provider.offer(daemon, order(cpu=4)).bid
        assert codes(check(daemon, order(ips=1))) == ["source_stale"]
        assert codes(check(daemon, order(volumes=[("beta3", 1)]))) == ["no_capacity"]


def test_the_free_storage_goes_stale_without_the_provider(start):
    provider, daemon = start(STORAGE_NODE, {"cluster": {"max_staleness": "1s"}},
                             {"beta3": 10 * GI}, poll_interval="20ms")
    wanted = order(volumes=[("beta3", 1)])
    provider.server.fault = (502, "")
    wait_until(lambda: codes(check(daemon, wanted)) == ["source_stale"], "the figure to age")
    assert daemon.bid(wanted)["bid"]
    provider.server.fault = None
    wait_until(lambda: check(daemon, wanted)["bid"], "a fresh figure")


def test_health_and_checks_know_when_pending_leases_hide_a_gpu_node(start):
    provider, daemon = start([node("node1", cpu=80, gpus=8), node("node2", cpu=130)],
                             poll_interval="20ms")
    provider.reserve(order(cpu=16, count=5))
    found = wait_for_check(daemon, "provider_inventory", "0 GPUs where there are 8")
    assert found["status"] == "warn" and "still lists as pending" in found["message"]
    assert codes(check(daemon, order(gpus=1))) == ["provider_refuses"]
