"""GET /v1/decisions over the journal, and what counts as a tenant's order or check."""

import urllib.parse

from support.builders import lease_namespace, node, order, pod, service
from support.daemon import ROOT, run_bidgate
from support.following import wait_for_story
from support.journal import JOURNAL, execute, journal_of, report, rows, wait_for_orders
from support.kube_objects import GPU_LABEL
from support.openapi import described
from support.tenants import open_to_tenants, tenants_check
from support.waiting import wait_until

CLUSTER = [node("cpu-1", 64), node("gpu-1", 64, gpus=8), node("gpu-2", 64, gpus=8, model="h100")]
TWO_MODELS = order(service(gpus=1), service(gpus=2, model="h100"))


def find(daemon, **query):
    return described(daemon, "/v1/decisions?" + urllib.parse.urlencode(query))


def older_journal(folder):
    execute(folder / "old.db", (ROOT / "tests/data/journal-1c.sql").read_text())
    return folder / "old.db"


def owners(answer):
    return [entry["owner"] for entry in answer["decisions"]]


def test_one_owners_order_is_found_among_200_and_after_a_restart(start_daemon):
    daemon = start_daemon(JOURNAL | {"log_level": "warn"}, CLUSTER)
    assert "oldest" not in find(daemon) and daemon.json("/health")["last_order"] is None
    daemon.bid(TWO_MODELS, "akash1needle")
    assert owners(find(daemon)) == ["akash1needle"]
    for number in range(199):
        daemon.bid(order(cpu=100) if number % 4 else order(amount="1"), f"akash1hay{number}")
    before = find(daemon, limit=200)
    daemon.stop()
    daemon.start()

    assert find(daemon, limit=200) == before and before["source"] == "journal"
    assert before["counts"] == {
        "orders": 200, "bids": 1, "declined": 199, "would_decline": 0,
        "reasons": [{"code": "no_capacity", "orders": 149},
                    {"code": "price_too_low", "orders": 50}]}
    assert daemon.json("/health")["last_order"] == before["decisions"][0]["time"]
    for text in ("NEEDLE", " akash1needle ", "h100", "A100 h100", "nvidia", "gpu-2"):
        assert owners(find(daemon, q=text)) == ["akash1needle"], text
    assert find(daemon, q="hay1 price")["counts"]["orders"] == 27
    for text in ("%", "n_edle", "' OR 1=1 --", "needle\0", "needle hay"):
        assert find(daemon, q=text)["counts"]["orders"] == 0, text

    first = find(daemon, limit=150)
    daemon.bid(order(), "akash1late")
    second = find(daemon, limit=150, page=first["next"])
    assert first["decisions"] + second["decisions"] == before["decisions"] and "next" not in second
    for query, cause in [("page=1", "`next`"), ("q=" + "a" * 201, "at most")]:
        assert cause in described(daemon, "/v1/decisions?" + query, status=400)["detail"]


def test_without_a_usable_journal_it_says_what_it_has(start_daemon):
    for config, files, words in [({}, {}, "set journal.path"),
                                 (JOURNAL, {"journal.db": "text" * 300}, "is corrupt")]:
        daemon = start_daemon(config, CLUSTER, files=files)
        for owner in ("akash1a", "akash1b", "akash1ab"):
            daemon.bid(order(), owner)
        first = find(daemon, q="akash1a", limit=1)
        assert (first["source"], first["counts"]["orders"]) == ("memory", 2)
        assert owners(first) + owners(find(daemon, q="akash1a", page=first["next"])) == [
            "akash1ab", "akash1a"]
        assert words in first["notes"][0]


def test_a_journal_of_an_older_release_is_searched_whole(start_daemon, tmp_path):
    journal = {"path": str(older_journal(tmp_path)), "retention": "36500d"}
    daemon = start_daemon({"journal": journal}, CLUSTER)
    answer = find(daemon)
    assert (len(answer["decisions"]), answer["counts"]["bids"]) == (11, 8)
    assert sum("leased" in entry for entry in answer["decisions"]) == 5


def test_a_dseq_is_found_through_its_lease(start_daemon, mock_api, tmp_path):
    mock_api.put(*CLUSTER)
    cluster = {"kubeconfig": str(mock_api.kubeconfig(tmp_path / "kubeconfig"))}
    daemon = start_daemon(JOURNAL | {"cluster": cluster})
    for owner in ("akash1a", "akash1b"):
        assert daemon.bid(order(cpu=2), owner)["bid"]
    namespace = lease_namespace("won", "akash1a")
    namespace["metadata"]["labels"]["akash.network/lease.id.dseq"] = "7654321"
    mock_api.put(namespace, pod("web", "cpu-1", cpu=2, namespace="won", lease=True))
    wait_until(lambda: owners(find(daemon, q="7654321")) == ["akash1a"], "the lease's order")
    assert [entry.get("dseq") for entry in find(daemon)["decisions"]] == [None, "7654321"]


def test_the_chain_gives_a_dseq_and_why_names_both_models(start_chain, follow):
    chain = start_chain()
    daemon = follow(chain, nodes=CLUSTER)
    placed = chain.offer(daemon, TWO_MODELS, dseq=987654)
    chain.commit()
    wait_for_story(daemon, placed)
    wait_until(lambda: find(daemon, q="987654")["decisions"], "its decision")
    assert "3 GPUs (a100 and h100)" in " ".join(
        run_bidgate("why", 987654, "--url", daemon.url).stdout.split())


def test_an_order_is_named_after_all_of_its_models(start_daemon):
    daemon = start_daemon(JOURNAL, CLUSTER)
    assert daemon.bid(TWO_MODELS)["bid"]
    wait_for_orders(daemon, 1)
    asked = find(daemon)["decisions"][0]["request"]
    assert (asked["card"], asked["cards"]) == ("a100", "a100 and h100")
    assert [row["gpu_model"] for row in daemon.json("/v1/demand")["win_rates"]] == ["a100 and h100"]
    wait_until(lambda: "gpus=3 (a100 and h100)" in daemon.log(), "the log's line")


def test_a_node_is_named_after_all_of_its_models(start_daemon):
    mixed = node("mixed", 64, gpus=2, labels={GPU_LABEL + "h100": "1", GPU_LABEL + "a100": "1"})
    daemon = start_daemon(JOURNAL, [mixed])
    wait_until(lambda: "2 a100 and h100" in daemon.get("/v1/demand").text, "the first sample")


def test_only_the_public_listeners_checks_are_demand(start_daemon):
    daemon = start_daemon(JOURNAL | open_to_tenants(), CLUSTER)
    for headers in ({}, {"X-Akash-Owner": "akash1a"}):
        assert not daemon.post("/v1/check", order(cpu=100), headers=headers).json()["bid"]
    assert not tenants_check(daemon, order(cpu=200))["bid"]
    daemon.stop()
    assert rows(journal_of(daemon), "SELECT cpu_millis FROM checks") == [(200_000,)]
    demand = report("demand", journal_of(daemon))
    assert demand["declined_checks"] == 1 and "your own" not in " ".join(demand["notes"])


def test_an_older_releases_checks_are_left_out_or_called_doubtful(tmp_path):
    path = older_journal(tmp_path)
    demand = report("demand", path)
    assert demand["declined_checks"] == 1 and "may be your own" in " ".join(demand["notes"])
    execute(path, "UPDATE checks SET owner = 'akash1a'")
    demand = report("demand", path)
    assert demand["declined_checks"] == 0 and "your own" not in " ".join(demand["notes"])
