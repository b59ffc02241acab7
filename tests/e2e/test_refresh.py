"""The provider gets the room of declined orders and lost bids back, through a real API server."""

import datetime

import pytest

from support.builders import codes, node, order, pod
from support.health import wait_for_check
from support.leases import REFRESH_POD, allow_refresh, create_refresh_pod, forbid_refresh
from support.mock_chain import RIVAL
from support.waiting import wait_until

NODE = node("gpu-1", cpu=84, memory="512Gi", gpus=8)
MINER = order(cpu=8)
GPU_ORDER = order(gpus=1, cpu=8)


@pytest.fixture
def start(control_plane, start_daemon, start_provider, tmp_path):
    """A quiet cluster of one node, whose reserve leaves no room for a miner."""

    def start_all(refresh=True, status=True, poll_interval="1h", pod_node="gpu-1", **more):
        control_plane.api.create(NODE)
        create_refresh_pod(control_plane.api, pod_node)
        provider = start_provider([NODE])
        provider.follow(control_plane)
        daemon = start_daemon({
            "cluster": {"kubeconfig": str(control_plane.kubeconfig(tmp_path / "kubeconfig"))},
            "reserve": {"per_idle_gpu": {"cpu": 10}},
            "provider": {"status_url": provider.server.url if status else "",
                         "refresh_pod": "default/bidgate-0" if refresh else "",
                         "poll_interval": poll_interval}} | more)
        if status:
            wait_for_check(daemon, "provider_status", "the provider answers")
        return provider, daemon

    return start_all


def refreshed(control_plane):
    annotations = control_plane.api.get(REFRESH_POD)["metadata"].get("annotations", {})
    return annotations.get("bidgate/refreshed")


def decline_miners(provider, daemon, count=10):
    for _ in range(count):
        assert "gpu_reserve" in provider.offer(daemon, MINER).hook.stderr


def wait_for_statuses(provider, count):
    before = len(provider.server.requests)
    wait_until(lambda: len(provider.server.requests) >= before + count, "more statuses")


def test_without_the_refresh_declined_miners_keep_a_gpu_order_from_the_hook(start):
    provider, daemon = start(refresh=False, poll_interval="50ms")
    decline_miners(provider, daemon)
    check = wait_for_check(daemon, "provider_inventory", "4 CPU where there is 84 CPU")
    assert check["status"] == "warn" and "Set provider.refresh_pod" in check["message"]
    assert provider.offer(daemon, GPU_ORDER).hook is None

    provider.rebuild()
    assert wait_for_check(daemon, "provider_inventory", "sees the free room")["status"] == "ok"


@pytest.mark.parametrize("status", ["answers", "fails", "is not configured"])
def test_after_ten_declined_miners_a_gpu_order_gets_a_bid(start, status):
    provider, daemon = start(status=status != "is not configured")
    if status == "fails":
        provider.server.fault = (500, "")
    decline_miners(provider, daemon)
    wait_until(lambda: not provider.leaks(), "the provider to recover")
    assert provider.offer(daemon, GPU_ORDER).bid
    assert daemon.health()["refresh"]["status"] == "ok"


def test_the_refresh_waits_until_a_declined_order_has_gone(start, control_plane):
    provider, daemon = start()
    offer = provider.offer(daemon, MINER, drop_declined=False)
    wait_for_statuses(provider, 2)
    assert refreshed(control_plane) is None
    provider.drop(offer)
    wait_until(lambda: not provider.leaks(), "the provider to recover")


def test_a_lost_bid_is_refreshed_and_an_open_one_is_not(start, control_plane):
    provider, daemon = start(poll_interval="100ms")
    # A status that is taken while the hook runs can cost a needless patch.
    provider.server.stall()
    wait_for_statuses(provider, 1)
    offer = provider.offer(daemon, order(gpus=8, cpu=8))
    provider.server.resume()
    assert offer.bid
    wait_for_statuses(provider, 4)
    assert refreshed(control_plane) is None

    provider.drop(offer)
    wait_until(lambda: not provider.leaks(), "the provider to recover")
    assert provider.offer(daemon, order(gpus=8, cpu=8)).bid


@pytest.mark.parametrize("status", [True, False])
def test_a_bid_that_the_chain_shows_lost_is_refreshed_at_once(start, start_chain, status):
    chain = start_chain()
    provider, daemon = start(status=status, chain=chain.config)
    wanted = order(gpus=8, cpu=8)
    placed = chain.order(wanted)
    offer = provider.offer(daemon, wanted)
    chain.bid(placed, offer.hook.stdout.strip())
    chain.bid(placed, "1.5", RIVAL)
    chain.lease(placed, RIVAL)
    provider.drop(offer)
    assert provider.leaks()
    chain.commit()
    wait_until(lambda: not provider.leaks(), "the provider to recover", timeout=20)
    assert provider.offer(daemon, wanted).bid


def test_a_leak_that_no_order_explains_is_refreshed_too(start):
    provider, _ = start(poll_interval="100ms")
    provider.drop(provider.reserve(GPU_ORDER))  # Its hook never reached bidgate.
    wait_until(lambda: not provider.leaks(), "the provider to recover")


def test_a_stream_of_declines_is_patched_at_most_once_a_second(start, control_plane):
    _, daemon = start(status=False)
    stamps = set()

    def three_patches():
        daemon.bid(MINER)
        stamps.add(refreshed(control_plane))
        return len(stamps - {None}) >= 3

    wait_until(three_patches)
    times = sorted(datetime.datetime.fromisoformat(stamp) for stamp in stamps - {None})
    assert all((later - earlier).total_seconds() >= 1 for earlier, later in zip(times, times[1:]))


def test_a_refused_patch_shows_in_health_and_is_tried_again(start, control_plane):
    provider, daemon = start()
    forbid_refresh(control_plane.api)

    def refused():
        daemon.bid(MINER)
        return "403" in daemon.health()["refresh"]["message"]

    wait_until(refused)
    decline_miners(provider, daemon, 1)
    assert daemon.health()["refresh"]["status"] == "warn"
    assert daemon.get("/health").status == 200
    allow_refresh(control_plane.api)
    wait_until(lambda: not provider.leaks(), "the provider to recover")
    assert wait_for_check(daemon, "refresh", "refreshes so far")["status"] == "ok"


def test_health_says_when_the_pod_is_on_no_akash_node(start, control_plane):
    control_plane.api.create(node("system-1", labels={"akash.network": "false"}))
    _, daemon = start(pod_node="system-1")
    assert wait_for_check(daemon, "refresh", "akash.network=true")["status"] == "warn"


def test_a_leak_from_failed_pods_is_named_and_not_blamed_on_the_refresh(start, control_plane):
    _, daemon = start(poll_interval="50ms")
    path = "/api/v1/namespaces/default/pods/evicted"
    control_plane.api.create(pod("evicted", "gpu-1", cpu=0, memory="512Gi"))
    control_plane.api.patch(f"{path}/status", {"status": {"phase": "Failed"}})
    check = wait_for_check(daemon, "provider_inventory", "0B of memory where there is 512Gi")
    assert check["status"] == "warn" and "status.phase=Failed" in check["message"]
    assert "refresh" not in check["message"] and "CPU" not in check["message"]
    assert codes(daemon.post("/v1/check", GPU_ORDER).json()) == ["provider_refuses"]

    control_plane.api.delete(path)
    wait_for_check(daemon, "provider_inventory", "sees the free room")
    assert daemon.post("/v1/check", GPU_ORDER).json()["bid"]


def test_health_warns_when_reservations_that_are_not_ours_fill_the_provider(start):
    provider, daemon = start(poll_interval="50ms")
    assert provider.offer(daemon, order(gpus=7, cpu=70)).bid
    wait_for_statuses(provider, 10)
    assert daemon.health()["provider_inventory"]["status"] == "ok"

    provider.reserve(order(cpu=14))
    check = wait_for_check(daemon, "provider_inventory", "0 CPU where there is 14 CPU")
    assert check["status"] == "warn" and "restart the provider" in check["message"]
