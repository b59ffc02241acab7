"""`bidgate why`, and missed demand in `demand`, `plan`, `replay` and the dashboard."""

import json

from support.builders import OWNER, node, order
from support.daemon import ROOT, run_bidgate
from support.following import wait_for_story
from support.mock_chain import RIVAL
from support.openapi import described
from support.waiting import wait_until


def why(daemon, *arguments, code=0):
    result = run_bidgate("why", *arguments, "--url", daemon.url)
    assert result.returncode == code, result.stdout + result.stderr
    return " ".join((result.stdout + result.stderr).split())


def output_of(*arguments, **options):
    result = run_bidgate(*arguments, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def miss(daemon, chain, wanted, code, price=None, **options):
    """An order that the provider refuses, and that a rival leases if there is a price."""
    placed = chain.order(wanted, **options)
    if price:
        chain.bid(placed, price, RIVAL)
        chain.lease(placed, RIVAL)
    chain.commit()
    return lambda: wait_for_story(daemon, placed, codes=[code])


def miss_four(daemon, chain):
    fast = order(volumes=[("beta3", 10)])
    waits = [miss(daemon, chain, fast, "capability", "100", owner="akash1a"),
             miss(daemon, chain, fast, "capability", "50", owner="akash1b"),
             miss(daemon, chain, order(cpu=100), "no_room", "20"),
             miss(daemon, chain, order(), "attribute", required={"region": "moon"})]
    chain.commit(6)
    for wait in waits:
        wait()


def test_why_tells_an_order_by_any_of_its_names(start_chain, follow):
    chain = start_chain()
    daemon = follow(chain)
    lost = chain.offer(daemon, order(), dseq=2**64 - 1)
    chain.bid(lost, "4.5", RIVAL)
    chain.lease(lost, RIVAL)
    declined = chain.offer(daemon, order(amount="1"), dseq=lost.dseq, owner="akash1other")
    chain.commit()
    wait_for_story(daemon, lost, outcome="lost", winning_price="4.5", reasons=[])
    wait_for_story(daemon, declined, outcome="declined", codes=["price_too_low"])

    both = why(daemon, lost.dseq)
    assert f"We lost to {RIVAL}, at 4.5 uact a block ($1.93 a month)" in both
    assert "Our price was 1.245402 (27.7%) higher" in both
    assert "bidgate declined it, for price_too_low" in both
    for name in ([lost.dseq, "--owner", OWNER], [f"{OWNER}/{lost.dseq}/1/1/{RIVAL}"]):
        told = why(daemon, *name)
        assert f"{OWNER}/{lost.dseq}/1/1: lost" in told and "declined" not in told
    assert json.loads(output_of("why", lost.dseq, "--json", "--config", daemon.config_path)) == (
        described(daemon, f"/v1/orders?dseq={lost.dseq}"))

    assert described(daemon, "/v1/orders?dseq=5")["orders"] == []
    assert "With --owner ADDRESS" in why(daemon, 5, code=1)
    assert why(daemon, 2**64, code=2).startswith("bidgate: dseq: must be a whole number")
    for query in ("", "dseq=", "dseq=-1", "dseq=1.5", "dseq=1&oseq=x", "dseq=1&onwer=a"):
        described(daemon, "/v1/orders?" + query, status=400)


def test_an_order_from_before_the_first_block_is_looked_up(start_chain, follow):
    chain = start_chain()
    old = chain.order(order(cpu=3), required={"region": "moon"})
    chain.bid(old, "4", RIVAL)
    chain.lease(old, RIVAL)
    lost = chain.order(order())
    chain.bid(lost, "5")
    chain.bid(lost, "4", RIVAL)
    chain.lease(lost, RIVAL)
    chain.commit(200)
    daemon = follow(chain)
    why(daemon, old.dseq, code=1)
    told = why(daemon, old.dseq, "--owner", OWNER)
    assert "3 CPU" in told and "region=moon" in told and "bidgate has no record of it" in told
    assert "It is leased to another provider" in told
    [story] = described(daemon, f"/v1/orders?dseq={lost.dseq}&owner={OWNER}")["orders"]
    assert (story["outcome"], story["our_price"], story["winning_price"]) == ("lost", "5", None)
    assert story["story"][-1] == "We bid 5 uact a block, and lost."
    assert "gave no such order" in why(daemon, f"{OWNER}/5", code=1)

    chain.server.stop()
    assert "cannot tell whether there is such an order" in why(daemon, f"{OWNER}/5", code=2)
    wait_until(lambda: "lag" in daemon.json("/v1/orders?dseq=5"), "the node to be missed")
    for name in (5, f"{OWNER}/5"):
        told = why(daemon, name, code=2)
        assert told.count("the RPC node") == 1 and "--owner" not in told


def test_without_the_chain_each_says_what_to_set(start_daemon):
    daemon = start_daemon({"journal": {"path": "journal.db"}}, [node("a")])
    assert "set chain.rpc_url and chain.provider" in why(daemon, 1, code=2)
    for source in (["--url", daemon.url], ["--config", daemon.config_path]):
        result = run_bidgate("demand", "--orders", *source)
        assert result.returncode == 2 and "set chain.rpc_url and chain.provider" in result.stderr


def test_no_missed_orders_are_listed_before_the_first_block(start_chain, start_daemon):
    chain = start_chain()
    daemon = start_daemon({"chain": chain.config | {"network": "another"}}, [node("a")])
    result = run_bidgate("demand", "--orders", "--url", daemon.url)
    assert (result.returncode, result.stdout) == (2, "")
    assert "no block of the chain has been read yet" in result.stderr
    why(daemon, 5, code=2)


def test_missed_demand_feeds_demand_replay_and_plan(start_chain, follow, start_daemon):
    chain = start_chain()
    daemon = follow(chain)
    miss_four(daemon, chain)
    missed = described(daemon, "/v1/demand")["missed"]
    assert [(group["causes"][0]["code"], group["orders"], group["owners"], group["usd_per_month"])
            for group in missed["groups"]] == [
        ("capability", 2, 2, "64.49"), ("no_room", 1, 1, "8.60"), ("attribute", 1, 1, "0.00")]
    assert len(described(daemon, "/v1/missed?since=1h")["lines"]) == 5
    lines = output_of("demand", "--orders", "--url", daemon.url)

    daemon.stop()
    journal = daemon.folder / "journal.db"
    assert json.loads(output_of("demand", journal, "--json"))["missed"] == missed
    assert output_of("demand", "--orders", "--config", daemon.config_path) == lines
    bigger = start_daemon(objects=[node("big", cpu=128, classes=["beta3"])])
    replayed = json.loads(output_of("replay", "--orders", "-", "--json", "--config",
                                    bigger.config_path, stdin=lines))
    assert (replayed["orders"], replayed["bids"], replayed["leases"]) == (4, 4, 3)
    plan = json.loads(output_of("plan", journal, "--catalog", ROOT / "config/catalog.yaml",
                                "--json"))
    assert plan["use"]["cpu_millis"]["requested"] == 100_000


def test_a_broken_chain_journal_costs_demand_only_that_part(start_daemon):
    daemon = start_daemon({"journal": {"path": "journal.db"}}, [node("a")])
    daemon.bid(order())
    daemon.stop()
    (daemon.folder / "journal.db.chain").write_text("notes\n" * 100)
    shown = output_of("demand", "--config", daemon.config_path)
    assert "Orders: 1." in shown and "Missed demand is left out: the chain journal is" in shown


def test_a_tenants_text_stays_text_with_no_journal(start_chain, follow, chain_codec, monkeypatch,
                                                   browser):
    # The library writes only valid UTF-8.
    encode = chain_codec.encode
    monkeypatch.setattr(chain_codec, "encode",
                        lambda *message: encode(*message).replace(b"~~~", b"\xff\xc0\x9b"))
    markup = "<img src=x onerror=alert(1)>"
    chain = start_chain()
    daemon = follow(chain, config={})
    wait = miss(daemon, chain, order(), "attribute", "10", dseq=7,
                required={markup: '\x1b[2J\n"\u202e~~~'})
    chain.commit(6)
    wait()

    for command in (["why", 7], ["demand"]):
        for flags in ([], ["--json"]):
            shown = output_of(*command, *flags, "--config", daemon.config_path)
            assert markup in " ".join(shown.split()) and "[2J" in shown and "xff" in shown
            assert not {"\x1b", "\u202e", "\x9b"} & set(shown) and '\n"' not in shown
    browser.open(daemon.url + "/#/demand", width=360)
    wait_until(lambda: markup in browser.text("#missed"), "the missed demand")
    assert "$4.30" in browser.text("#missed") and "`" not in browser.text("#missed")
    assert browser.text("#missed code").startswith(markup)
    assert browser.run("return document.querySelectorAll('#demand img').length") == 0
    assert not browser.scrolls_sideways()
