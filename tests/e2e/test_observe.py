"""`bidgate observe` and its route."""

import json
from decimal import Decimal

from support.builders import lease_namespace, node, order, pod
from support.daemon import ROOT, run_bidgate
from support.following import wait_for_tip
from support.journal import JOURNAL, execute, journal_of, wait_for_orders
from support.leases import run_lease
from support.openapi import described
from support.waiting import wait_until

OBSERVING = JOURNAL | {"mode": "observe", "reserve": {"per_idle_gpu": {"cpu": 8}}}


def observed(daemon):
    return described(daemon, "/v1/observe")


def words_of(*arguments, code):
    result = run_bidgate("observe", *arguments)
    assert result.returncode == code, result.stdout + result.stderr
    return " ".join((result.stdout + result.stderr).split())


def test_it_finds_the_gpus_that_the_scheduler_let_a_flagged_lease_strand(
        control_plane, start_daemon, tmp_path):
    control_plane.start_scheduler()
    control_plane.start_controller_manager()
    control_plane.api.create(node("gpu-1", cpu=64, memory="512Gi", gpus=8))
    cluster = {"kubeconfig": str(control_plane.kubeconfig(tmp_path / "kubeconfig"))}
    daemon = start_daemon(OBSERVING | {"cluster": cluster})
    wait_until(lambda: daemon.health()["inventory"]["status"] == "ok", "the first list")
    for owner, wanted in [("akash1ai", order(cpu=8, gpus=1)), ("akash1miner", order(cpu=24))]:
        price = daemon.bid(wanted, owner)["usd_per_month"]
        run_lease(control_plane.api, wanted, owner)
    assert daemon.bid(order(cpu=30), "akash1lost")["bid"]
    wait_for_orders(daemon, 3)
    wait_until(lambda: observed(daemon)["protects"]["stranding_leases"], "the miner's pod")
    wait_until(lambda: "dseq" in observed(daemon)["leases"][0], "the ledger")

    answer = observed(daemon)
    assert answer["protects"]["most_gpus_stranded"] == 3
    assert daemon.json("/v1/inventory")["totals"]["stranded_gpus"] == 3
    assert (answer["verdict"], answer["bids"]["won"]) == ("too_early", 2)
    assert [(row["code"], row["orders"], row["won"], row["usd_per_month"])
            for row in answer["reasons"]] == [("gpu_reserve", 2, 1, price)]
    assert [(row["owner"], row["estimated"]) for row in answer["leases"]] == [("akash1miner", True)]
    for source in (["--url", daemon.url], ["--config", daemon.config_path], [journal_of(daemon)]):
        words = words_of(*source, code=1)
        assert words.startswith("Too early to say") and "declined 2 of 3 bids" in words
        assert "akash1miner 1 24 CPU, 1Gi" in words and "up to 3 GPUs" in words


def test_the_chain_gives_what_a_flagged_lease_paid(start_chain, start_daemon, mock_api, tmp_path):
    chain = start_chain()
    mock_api.put(node("gpu-1", cpu=64, gpus=8))
    cluster = {"kubeconfig": str(mock_api.kubeconfig(tmp_path / "kubeconfig"))}
    pricing = {"usd_per_month": {"cpu": 1000}}
    daemon = start_daemon(OBSERVING | {"cluster": cluster, "chain": chain.config,
                                       "pricing": pricing}, env=chain.env)
    wait_for_tip(daemon, chain)
    placed = chain.offer(daemon, order(cpu=24), owner="akash1miner", dseq=1)
    chain.lease(placed)
    chain.commit(40)
    mock_api.put(lease_namespace("miner", "akash1miner"),
                 pod("web", "gpu-1", cpu=24, namespace="miner", lease=True))
    wait_until(lambda: observed(daemon)["flagged"]["running"], "the lease")
    chain.close(placed)
    chain.commit(2)

    paid = str((Decimal(placed.paid) / 10**6).quantize(Decimal("0.01")))
    assert Decimal(paid) > 1
    wait_until(lambda: observed(daemon)["flagged"]["paid_usd"] == paid,
               lambda: f"{paid} in {observed(daemon)}")
    answer = observed(daemon)
    assert (answer["estimated"], answer["flagged"]["running"]) == (False, 0)


def test_it_says_why_it_has_nothing_to_judge(start_daemon, tmp_path):
    bare = start_daemon({"mode": "observe"}, [node("cpu")])
    assert "set journal.path" in words_of("--url", bare.url, code=2)
    assert "no journal.path" in words_of("--config", bare.config_path, code=2)

    daemon = start_daemon(JOURNAL, [node("cpu")])
    daemon.bid(order())
    wait_for_orders(daemon, 1)
    assert "The mode is enforce" in words_of("--url", daemon.url, code=2)
    daemon.write_config(JOURNAL | {"mode": "observe"})
    wait_until(lambda: "nothing to judge yet" in observed(daemon)["summary"], "the reload")
    daemon.bid(order())
    wait_for_orders(daemon, 2)
    answer = json.loads(words_of("--url", daemon.url, "--json", code=1))
    assert (answer["orders"], answer["other_modes_orders"]) == (1, 1)
    assert "nothing to judge" in words_of("--url", daemon.url, "--since", "0s", code=2)
    assert "--since" in words_of("--url", daemon.url, "--since", "soon", code=2)
    described(daemon, "/v1/observe?since=soon", status=400)


def test_it_follows_the_cluster_in_a_journal_of_every_format(tmp_path):
    answers = []
    for name in ("1a", "1c", "2a"):
        path = tmp_path / f"{name}.db"
        execute(path, (ROOT / f"tests/data/journal-{name}.sql").read_text() +
                "UPDATE orders SET reasons = 'ratio' WHERE bid;")
        answers.append(json.loads(run_bidgate("observe", path, "--json").stdout))
    assert [answer["orders"] + answer["other_modes_orders"] for answer in answers] == [11] * 3
    assert all(answer["protects"]["gpus_leased_percent"] > 0 for answer in answers)
