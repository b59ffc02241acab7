"""What became of each order, and of its hold."""

import pytest

from support.builders import codes, node, order, service
from support.following import (JOURNAL, held_cpus, metric, story_of, wait_for_status,
                               wait_for_story, wait_for_tip, wait_for_truth)
from support.mock_chain import AUDITOR, RIVAL, US
from support.waiting import wait_until


def test_an_order_that_never_reached_the_hook_has_its_cause(start_chain, follow):
    chain = start_chain()
    chain.audits[AUDITOR] = {"region": "us-west"}
    daemon = follow(chain)
    cases = [
        ("attribute", "<b>eu</b>", chain.order(order(), required={"region": "<b>eu</b>"})),
        ("auditor", RIVAL, chain.order(order(), all_of=[AUDITOR, RIVAL])),
        ("capability", "beta3", chain.order(order(volumes=[("beta3", 1)]))),
        ("capability", "h100", chain.order(order(gpus=1, model="h100"))),
        ("no_room", "", chain.order(order(cpu=65))),
        ("not_checked", "no IP operator", chain.order(order(endpoints=2, ips=1))),
        ("unexplained", "", chain.order(order(), required={"region": "us-west"},
                                        any_of=[RIVAL, AUDITOR]))]
    leased = cases[0][2]
    chain.bid(leased, "1.5", RIVAL)
    chain.lease(leased, RIVAL)
    chain.commit(6)

    for code, words, placed in cases:
        story = wait_for_story(daemon, placed, outcome="not_asked", codes=[code])
        assert words in story["reasons"][0]["message"]
    assert story_of(daemon, leased)["winning_price"] == "1.5"


@pytest.mark.parametrize("config, tls", [(JOURNAL, False), ({}, True)],
                         ids=["with a journal", "in memory, over TLS"])
def test_each_outcome_of_an_order_that_reached_the_hook(start_chain, follow, config, tls):
    chain = start_chain(tls=tls)
    daemon = follow(chain, config)
    declined = chain.offer(daemon, order(cpu=65))
    bids = {outcome: chain.offer(daemon, order(cpu=cpu))
            for cpu, outcome in enumerate(["open", "won", "lost", "closed"], 1)}
    for placed in chain.orders:
        chain.bid(placed, "1.000000000000000001", RIVAL)
    chain.lease(bids["won"], US)
    chain.lease(bids["lost"], RIVAL)
    chain.close(bids["closed"])
    chain.commit()

    wait_for_story(daemon, declined, outcome="declined", codes=["no_capacity"])
    for outcome, placed in bids.items():
        wait_for_story(daemon, placed, outcome=outcome, codes=[])
    wait_for_truth(daemon, chain)
    assert sorted(asked["id"]["dseq"] for asked in chain.asked("Order")) == [
        str(placed.dseq) for placed in chain.orders]
    assert chain.server.connections * 10 <= len(chain.requests)


def test_a_hook_call_that_comes_after_its_block_is_tied_too(start_chain, follow):
    chain = start_chain()
    daemon = follow(chain)
    declined, lost = chain.order(order(cpu=65)), chain.order(order(cpu=2))
    chain.commit()
    wait_for_story(daemon, declined, outcome="not_asked", codes=["no_room"])

    assert chain.ask(daemon, declined) is None
    chain.bid(lost, chain.ask(daemon, lost))
    assert held_cpus(daemon) == 2
    chain.bid(lost, "1.5", RIVAL)
    chain.lease(lost, RIVAL)
    chain.commit()
    wait_for_story(daemon, declined, outcome="declined", codes=["no_capacity"])
    wait_for_story(daemon, lost, outcome="lost", winning_price="1.5", codes=[])
    wait_until(lambda: held_cpus(daemon) == 0, "the hold's end")


def test_a_hold_ends_with_its_bid_and_not_before(start_chain, follow):
    chain = start_chain()
    daemon = follow(chain, nodes=[node("cpu-1", cpu=31)])
    lost, closed, withdrawn, won, still_open = (chain.offer(daemon, order(cpu=cpu))
                                                for cpu in (1, 2, 4, 8, 16))
    for placed in chain.orders:
        chain.bid(placed, "1.5", RIVAL)
    chain.commit()
    wait_for_truth(daemon, chain)
    assert codes(daemon.bid(order(cpu=7))) == ["no_capacity"]

    chain.lease(lost, RIVAL)
    chain.close(closed)
    chain.close_bid(withdrawn)
    chain.lease(won)
    chain.close_bid(still_open, RIVAL)
    chain.commit()
    wait_for_truth(daemon, chain)
    wait_until(lambda: held_cpus(daemon) == 8 + 16, "three holds to end")
    assert daemon.bid(order(cpu=7))["bid"]


def test_identical_orders_of_one_owner_each_get_one_call(start_chain, follow):
    chain = start_chain()
    daemon = follow(chain, nodes=[node("cpu-1", cpu=16)])
    declined, first, second = (chain.order(order(cpu=8)) for _ in range(3))
    # The provider takes them in another order than the block has them.
    for placed in (second, first):
        chain.bid(placed, chain.ask(daemon, placed))
    assert chain.ask(daemon, declined) is None
    chain.bid(first, "1.5", RIVAL)
    chain.lease(first, RIVAL)
    chain.commit()

    wait_for_story(daemon, declined, outcome="declined")
    wait_for_truth(daemon, chain)
    wait_until(lambda: held_cpus(daemon) == 8, "one hold to end")
    chain.close(second)
    chain.commit()
    wait_until(lambda: held_cpus(daemon) == 0, "the other to end")


def test_a_group_that_is_put_out_again_is_a_new_order(start_chain, follow):
    chain = start_chain()
    daemon = follow(chain)
    first = chain.offer(daemon, order(cpu=2))
    other_group = chain.offer(daemon, order(cpu=65), dseq=first.dseq, gseq=2)
    chain.bid(first, "1.5", RIVAL)
    chain.lease(first, RIVAL)
    chain.commit()
    second = chain.close_lease(first)
    chain.bid(second, chain.ask(daemon, second))
    chain.commit()

    wait_for_story(daemon, other_group, outcome="declined")
    wait_for_story(daemon, second, oseq=2, outcome="open", codes=[])
    wait_for_truth(daemon, chain)
    wait_until(lambda: held_cpus(daemon) == 2, "only the first hold to end")


def test_a_call_is_tied_through_overcommit_and_a_choice_of_cards(start_chain, follow):
    chain = start_chain()
    overcommit = {"provider": {"overcommit_pct": {"cpu": 100, "memory": 300, "storage": 150}}}
    daemon = follow(chain, overcommit, [node("gpu-1", gpus=1)])
    placed = chain.order(order(service(cpu=0.333, memory_gi=8, storage_gi=2, gpus=2, ips=1),
                               service(cpu=4, memory_gi=4, count=3)), models=["h100", "a100"])
    chain.commit()

    # A decline leaves no bid, so only the order's shape can tie it.
    divided = order(service(cpu=0.167, memory_gi=2, storage_gi=1, gpus=2, model="a100", ips=1),
                    service(cpu=2, memory_gi=1, storage_gi=0.5, count=3))
    assert daemon.hook(divided).returncode != 0
    wait_for_story(daemon, placed, outcome="declined")


def test_outcomes_and_holds_go_on_while_queries_fail(start_chain, follow):
    chain = start_chain()
    daemon = follow(chain)
    chain.query_code = 18
    lost, declined = chain.offer(daemon, order(cpu=2)), chain.offer(daemon, order(cpu=65))
    chain.offer(daemon, order(cpu=4))
    chain.bid(lost, "1.5", RIVAL)
    chain.lease(lost, RIVAL)
    chain.commit()
    wait_for_truth(daemon, chain)
    wait_until(lambda: held_cpus(daemon) == 4, "the lost bid's hold to end")

    chain.query_code = 0
    wait_for_story(daemon, declined, outcome="declined")


def test_the_winners_card_is_asked_for_though_blocks_run_ahead_of_queries(start_chain, follow):
    chain = start_chain(ago=600)
    placed = chain.order(order(gpus=1), models=["h100", "h200"])
    chain.bid(placed, "900", RIVAL, "h200")
    chain.commit(ago=600)
    daemon = follow(chain)
    wait_for_story(daemon, placed, codes=["capability"])

    chain.query_code = 18
    chain.lease(placed, RIVAL)
    chain.commit(ago=590)
    wait_for_story(daemon, placed, winning_price="900")
    chain.commit()
    wait_for_tip(daemon, chain)
    chain.query_code, chain.requests = 0, []
    wait_until(lambda: chain.asked("Bid") == [{"id": placed.bid_id(RIVAL)}], "the winning bid")


def test_a_reload_moves_to_another_node_and_can_stop_following(start_chain, follow):
    chain = start_chain()
    daemon = follow(chain)
    placed = chain.offer(daemon, order())
    chain.bid(placed, "1.5", RIVAL)
    chain.commit()
    wait_for_truth(daemon, chain)

    chain.server.stop()
    chain.lease(placed, RIVAL)
    chain.commit(150)
    daemon.write_config(JOURNAL | {"chain": chain.config | {"rpc_url": chain.add_node().url}})
    wait_for_truth(daemon, chain)
    wait_until(lambda: held_cpus(daemon) == 0, "the hold's end")
    wait_for_status(daemon, "chain", "ok")

    daemon.write_config(JOURNAL)
    wait_until(lambda: "chain" not in daemon.health(), "the check to go")
    assert daemon.bid(order())["bid"]


def test_a_first_start_reads_only_the_last_blocks(start_chain, follow):
    chain = start_chain(height=20_000_000)
    chain.order(order())
    chain.commit(101)
    recent = chain.order(order(), required={"region": "eu"})
    chain.commit(99)
    daemon = follow(chain)

    wait_for_story(daemon, recent, outcome="not_asked", codes=["attribute"])
    assert sorted(chain.asked("block_results")) == list(range(chain.height - 99, chain.height + 1))
    assert chain.asked("Order") == [{"id": recent.id}]
    assert metric(daemon, "bidgate_chain_blocks_missed_total") == 0
