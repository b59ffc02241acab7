"""Reading the provider's own leases from the chain."""

from support.builders import order
from support.following import wait_for_status, wait_for_story, wait_for_tip
from support.mock_chain import RIVAL, US
from support.waiting import wait_until


def wait_for_running(daemon, count):
    wait_for_status(daemon, "chain_leases", "ok", f"on the chain: {count}")


def test_leases_are_listed_once_and_then_followed_by_their_events(start_chain, follow):
    chain = start_chain()
    for _ in range(150):
        chain.old_lease(order(), "2", since=10, provider=RIVAL)
    chain.old_lease(order(), "2", since=10, until=20)
    chain.old_lease(order(), "3.5", since=30)
    reclaimed = chain.old_lease(order(), "3.25", since=600)
    chain.reclaim(reclaimed)
    chain.commit()
    chain.earliest = 500
    daemon = follow(chain)
    wait_for_running(daemon, 2)
    wait_until(lambda: 600 in chain.asked("header"), "the time of a lease's start")

    won = chain.offer(daemon, order())
    chain.lease(won)
    chain.commit()
    wait_for_running(daemon, 3)
    chain.close(reclaimed, funds=100)
    chain.commit()
    wait_for_running(daemon, 2)
    wait_until(lambda: chain.asked("Lease") == [{"id": reclaimed.bid_id(US)}], "its payment")
    assert [asked["filters"]["state"] for asked in chain.asked("Leases")] == [
        "active", "active", "reclaiming"]
    assert 30 not in chain.asked("header")


def test_a_close_in_pruned_blocks_is_found(start_chain, follow):
    chain = start_chain()
    old = chain.old_lease(order(), "2", since=10)
    daemon = follow(chain)
    wait_for_running(daemon, 1)
    chain.server.stop()
    chain.close(old)
    chain.earliest = chain.commit(7)
    chain.server.resume()
    wait_for_running(daemon, 0)


def test_a_node_that_refuses_to_list_leases_stops_nothing_else(start_chain, follow):
    chain = start_chain()
    chain.old_lease(order(), "2", since=10)
    chain.query_code, chain.failing_kinds = 6, {"Leases"}
    daemon = follow(chain)
    wait_for_status(daemon, "chain_leases", "warn", "Query/Leases")

    placed = chain.offer(daemon, order())
    chain.lease(placed)
    chain.commit()
    wait_for_tip(daemon, chain)
    wait_for_story(daemon, placed, outcome="won")
    assert daemon.health()["chain"]["status"] == "ok" and daemon.get("/health").status == 200
    chain.query_code = 0
    wait_for_running(daemon, 2)
