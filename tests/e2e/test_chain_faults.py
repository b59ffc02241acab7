"""Whatever the RPC node does, bids go on, and no event is lost or counted twice."""

import pytest

from support.builders import node, order
from support.chain_shapes import event
from support.daemon import Daemon
from support.following import (JOURNAL, held_cpus, metric, story_of, wait_for_status,
                               wait_for_story, wait_for_truth)
from support.journal import journal_of, rows
from support.mock_chain import RIVAL, US
from support.waiting import wait_until


def outbid(chain):
    """A block in which each open order gets a rival's bid, and each with three goes to one."""
    for placed in chain.orders:
        if not placed.winner and not placed.closed:
            rival = f"{RIVAL[:-1]}{len(placed.bids)}"
            chain.bid(placed, f"1.{len(placed.bids)}", rival)
            if len(placed.bids) > 3:
                chain.lease(placed, rival)
    chain.commit()


def trade(chain, daemon):
    """The same, with a new order, which must get our bid."""
    placed = chain.offer(daemon, order(), owner=f"akash1tenant{len(chain.orders)}")
    assert US in placed.bids and daemon.get("/health").status == 200
    outbid(chain)
    return placed


def assert_recovers(chain, daemon):
    trade(chain, daemon)
    wait_for_truth(daemon, chain)
    still_open = [placed for placed in chain.orders if US in placed.bids and not placed.winner]
    wait_until(lambda: held_cpus(daemon) == len(still_open), "the holds of lost bids to end")
    wait_for_status(daemon, "chain", "ok")
    assert metric(daemon, "bidgate_chain_blocks_missed_total") == 0
    assert daemon.health()["bids_asked"]["status"] == "ok"


@pytest.fixture
def trading(start_chain, start_daemon):
    """A chain and its follower, with a bid of ours open."""
    chain = start_chain()
    # The first poll is kept waiting until there is a trade, since the next is a second away.
    chain.server.hang()
    daemon = start_daemon(JOURNAL | {"chain": chain.config}, [node("cpu-1", cpu=64)])
    placed = trade(chain, daemon)
    chain.server.resume()
    wait_for_story(daemon, placed, outcome="open")
    return chain, daemon


def test_a_node_that_is_down(trading):
    chain, daemon = trading
    chain.server.stop()
    trade(chain, daemon)
    wait_for_status(daemon, "chain", "warn")
    trade(chain, daemon)
    chain.server.resume()
    assert_recovers(chain, daemon)


def test_a_node_that_hangs(trading):
    chain, daemon = trading
    chain.server.hang()
    wait_until(lambda: chain.server.waiting, "a request to hang")
    trade(chain, daemon)
    trade(chain, daemon)
    assert chain.server.waiting
    chain.server.resume()
    assert_recovers(chain, daemon)


def test_a_node_that_hangs_from_the_start_delays_no_start_or_stop(start_chain, start_daemon):
    chain = start_chain()
    chain.server.hang()
    daemon = start_daemon({"chain": chain.config}, [node("cpu-1")])
    wait_until(lambda: chain.server.waiting, "a request to hang")
    trade(chain, daemon)
    daemon.stop()
    assert chain.server.connections == 1


def test_a_node_that_hangs_up_in_the_middle_of_a_block(trading):
    chain, daemon = trading
    chain.server.cut_at = b"finalize_block_events"
    assert_recovers(chain, daemon)
    assert chain.server.cut_at is None


def test_a_node_that_is_catching_up(trading):
    chain, daemon = trading
    chain.catching_up = True
    wait_for_status(daemon, "chain", "warn", "catching up")
    trade(chain, daemon)
    trade(chain, daemon)
    chain.catching_up = False
    assert_recovers(chain, daemon)


def test_a_node_that_counts_a_block_before_it_has_run(trading):
    chain, daemon = trading
    chain.unrun, chain.query_code = 1, 22
    declined = chain.offer(daemon, order(cpu=65))
    outbid(chain)
    wait_until(lambda: chain.height in chain.asked("block_results"), "the block to be asked for")
    chain.unrun = 0
    wait_until(lambda: {"id": declined.id} in chain.asked("Order"), "the order to be asked for")
    chain.query_code = 0
    wait_for_story(daemon, declined, outcome="declined")
    assert_recovers(chain, daemon)


def test_an_address_whose_nodes_are_at_different_heights(trading):
    chain, daemon = trading
    first, chain.unseen = chain.height + 1, 5
    trade(chain, daemon)
    chain.commit(4)
    wait_until(lambda: chain.asked("block_results").count(first) > 3, "four tries of the block")
    chain.unseen = 0
    assert_recovers(chain, daemon)


def test_a_pruned_node(trading):
    chain, daemon = trading
    chain.server.stop()
    chain.commit(7)
    chain.earliest = chain.height + 1
    trade(chain, daemon)
    chain.server.resume()
    wait_for_status(daemon, "chain", "warn", "7 blocks")
    trade(chain, daemon)
    wait_for_truth(daemon, chain)
    assert metric(daemon, "bidgate_chain_blocks_missed_total") == 7


def test_a_node_on_another_network(trading, start_chain):
    chain, daemon = trading
    other = start_chain(network="sandbox-2", height=chain.height)
    same_id = other.order(order(), chain.orders[0].owner, chain.orders[0].dseq)
    other.bid(same_id, "9", RIVAL)
    other.lease(same_id, RIVAL)
    other.commit(3)

    # Or a page of them could be asked for before the next status shows the change.
    wait_for_status(daemon, "chain_leases", "ok", "running leases")
    chain.server.answer = other.answer
    wait_for_status(daemon, "chain", "warn", "sandbox-2")
    trade(chain, daemon)
    assert {request.kind for request in other.requests} == {"status"}
    chain.server.answer = chain.answer
    assert_recovers(chain, daemon)


def test_a_node_that_is_not_on_the_configs_network(start_chain, start_daemon):
    chain = start_chain(network="sandbox-2")
    daemon = start_daemon({"chain": chain.config | {"network": "akashnet-2"}}, [node("cpu-1")])
    wait_for_status(daemon, "chain", "warn", "sandbox-2")
    trade(chain, daemon)
    assert {request.kind for request in chain.requests} == {"status"}


def test_a_node_upgraded_to_events_that_we_do_not_know(trading):
    chain, daemon = trading
    chain.event_version = "v2beta1"
    unknown = chain.offer(daemon, order())
    chain.close(unknown)
    chain.commit()
    wait_for_status(daemon, "chain", "warn", "version")
    assert story_of(daemon, unknown) == {}

    chain.event_version = "v1"
    wait_for_truth(daemon, chain, [chain.orders[0], trade(chain, daemon)])


def test_a_node_upgraded_to_queries_that_we_do_not_know(trading):
    chain, daemon = trading
    chain.query_code = 6
    trade(chain, daemon)
    wait_for_status(daemon, "chain", "warn", "does not serve /akash.market.v1beta5.Query/Order")
    trade(chain, daemon)
    wait_for_truth(daemon, chain)
    chain.query_code = 0
    assert_recovers(chain, daemon)


def test_a_node_that_keeps_no_block_results(trading):
    chain, daemon = trading
    chain.keeps_results = False
    trade(chain, daemon)
    wait_for_status(daemon, "chain", "warn", "discard_abci_responses")
    trade(chain, daemon)
    chain.keeps_results = True
    assert_recovers(chain, daemon)


def test_failed_transactions(trading):
    chain, daemon = trading
    with chain.failing():
        never = chain.order(order(), dseq=7)
        chain.bid(chain.orders[0], "0.5", RIVAL)
        chain.lease(chain.orders[0], RIVAL)
        chain.close(chain.orders[0])
    assert_recovers(chain, daemon)
    assert story_of(daemon, never) == {}


def test_a_huge_block(trading):
    chain, daemon = trading
    crowded = chain.order(order())
    for number in range(2000):
        chain.bid(crowded, 2000 - number, f"{RIVAL[:-4]}{number:04}")
    chain.lease(crowded, f"{RIVAL[:-4]}1999")
    chain.transact(event("wasm", text='"type":"akash.market.v1.EventOrderCreated"' * 500_000))
    trade(chain, daemon)
    wait_until(lambda: chain.height in chain.asked("block_results"), "the block to be asked for")
    assert_recovers(chain, daemon)


@pytest.mark.parametrize("end", [Daemon.stop, Daemon.kill], ids=["SIGTERM", "SIGKILL"])
def test_a_restart_of_ours(trading, end):
    chain, daemon = trading
    # These two have had their hook calls, but their block comes only after the end.
    lost, declined = chain.offer(daemon, order()), chain.offer(daemon, order(cpu=65))
    if end is Daemon.kill:
        wait_until(lambda: b"no_capacity" in b"".join(
            body for body, in rows(f"{journal_of(daemon)}.chain", "SELECT body FROM position")),
            "the calls to be stored")
    end(daemon)
    read_before = chain.height
    for _ in range(3):
        outbid(chain)
        chain.commit(50)
    chain.requests.clear()

    daemon.start()
    assert_recovers(chain, daemon)
    wait_for_story(daemon, declined, outcome="declined", codes=["no_capacity"])
    wait_for_story(daemon, lost, outcome="lost", codes=[])
    assert sorted(chain.asked("block_results")) == list(range(read_before + 1, chain.height + 1))


def test_kills_in_the_middle_of_a_backlog(trading):
    chain, daemon = trading
    daemon.stop()
    crowded = chain.order(order())
    for number in range(300):
        chain.bid(crowded, "1.5", f"{RIVAL[:-3]}{number:03}")
        chain.commit()
    for stall_at in (chain.height - 200, chain.height - 100):
        chain.unrun = chain.height - stall_at + 1
        daemon.start()
        wait_until(lambda: stall_at in chain.asked("block_results"), "the middle of the backlog")
        daemon.kill()
    chain.unrun = 0
    wait_for_truth(daemon.start(), chain)


def test_a_chain_journal_that_is_overwritten_in_use(trading):
    chain, daemon = trading
    file = daemon.folder / "journal.db.chain"
    file.write_text("notes")
    trade(chain, daemon)
    wait_for_status(daemon, "chain", "warn", "kept only in memory")
    wait_for_truth(daemon, chain, [trade(chain, daemon)])
    assert file.read_text() == "notes"

    file.unlink()
    wait_for_status(daemon, "chain", "ok")
    wait_for_truth(daemon, chain)
    assert file.exists()
