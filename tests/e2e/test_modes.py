"""The observe and paused modes, and /v1/decisions."""

import json

from support.builders import codes, node, order, pod, service
from support.raw_http import post_many
from support.waiting import free_port

RESERVE = {"reserve": {"per_idle_gpu": {"cpu": 8}}}
IDLE_GPUS = [node("gpu-1", 96, "768Gi", gpus=8), pod("miner", "gpu-1", cpu=26)]


def decisions(daemon, query=""):
    return daemon.json("/v1/decisions?" + query)["decisions"]


def test_observe_bids_and_records_what_it_would_decline(start_daemon):
    daemon = start_daemon(RESERVE | {"mode": "observe"}, IDLE_GPUS)
    miner = daemon.hook(order(cpu=16))
    assert (miner.returncode, miner.stdout, miner.stderr) == (0, "61.571170\n", "")
    assert daemon.hook(order(cpu=2)).returncode == 0
    [recorded] = decisions(daemon, "would_decline=true")
    assert recorded["bid"] and not recorded["held"] and codes(recorded) == ["gpu_reserve"]
    assert recorded["request"]["cpu_millis"] == 16000


def test_observe_still_obeys_price_and_owner_rules(start_daemon):
    daemon = start_daemon({"mode": "observe", "owners": {"deny": ["akash1spam"]}}, IDLE_GPUS)
    assert "price_too_low" in daemon.hook(order(amount="1")).stderr
    assert "owner_denied" in daemon.hook(order(), "akash1spam").stderr


def test_only_observe_bids_before_the_first_sync(start_daemon):
    kubeconfig = json.dumps({
        "current-context": "test", "contexts": [{"name": "test", "context": {"cluster": "test"}}],
        "clusters": [{"name": "test", "cluster": {"server": f"https://127.0.0.1:{free_port()}"}}]})
    for mode, status, exit_code in [("enforce", 503, 1), ("observe", 200, 0)]:
        daemon = start_daemon({"mode": mode, "cluster": {"kubeconfig": "kubeconfig"}},
                              files={"kubeconfig": kubeconfig}, wait="/livez")
        assert daemon.get("/health").status == status
        hook = daemon.hook(order(), BIDGATE_TIMEOUT="1" if mode == "enforce" else "30")
        assert hook.returncode == exit_code
        assert ("bidgate is unreachable" in hook.stderr) == (mode == "enforce")
        assert codes(daemon.bid(order(), owner=None)) == ["inventory_stale"]


def test_paused_declines_everything(start_daemon):
    daemon = start_daemon({"mode": "paused"}, IDLE_GPUS, wait="/livez")
    result = daemon.hook(order())
    assert (result.returncode, result.stdout) == (1, "") and result.stderr.startswith("paused")
    assert daemon.get("/health").status == 503 and daemon.health()["mode"]["status"] == "fail"


def test_filters_combine(start_daemon):
    daemon = start_daemon(RESERVE, IDLE_GPUS)
    daemon.bid(order(cpu=1), "akash1a")
    daemon.bid(order(cpu=16), "akash1a")
    daemon.bid(order(cpu=3, gpus=1), "akash1b")
    daemon.bid(order(cpu=4, gpus=1, amount="1"), "akash1b")
    for query, cpus in [
        ("", [4, 3, 16, 1]), ("limit=2", [4, 3]), ("bid=true", [3, 1]), ("bid=false", [4, 16]),
        ("owner=akash1a", [16, 1]), ("owner=akash1", []), ("code=gpu_reserve", [16]),
        ("reason=price_too_low", [4]), ("gpu=true", [4, 3]),
        ("bid=true&owner=akash1a&limit=1", [1]),
        ("would_decline=true", []), ("since=1h", [4, 3, 16, 1]), ("since=0s", []),
    ]:
        found = decisions(daemon, query)
        assert [entry["request"]["cpu_millis"] // 1000 for entry in found] == cpus, query
    for query, cause in [("ownr=a", '"owner"'), ("code=gpu_reserv", '"gpu_reserve"'),
                         ("limit=0", "limit"), ("bid=maybe", "bid"), ("since=5", "since"),
                         ("bid=true&bid=false", "twice"), ("owner=%zz", "percent")]:
        answer = daemon.get("/v1/decisions?" + query)
        assert answer.status == 400 and cause in answer.json()["detail"], query


def test_what_is_kept_is_bounded(start_daemon):
    daemon = start_daemon({"log_level": "warn"}, [node(f"cpu-{i}", cpu=1) for i in range(17)])
    post_many(daemon.port, "/v1/bid", order(), 10_000)
    assert len(daemon.bid(order(service(count=17)))["placement"]) == 17
    kept = decisions(daemon, "limit=20000")
    assert len(kept) == 10_000
    assert (len(kept[0]["placement"]), kept[0]["placement_omitted"]) == (16, 1)
    assert " bid " not in daemon.log()
