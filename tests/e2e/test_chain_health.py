"""The faults of a provider that only the chain shows."""

from support.builders import order
from support.following import wait_for_status, wait_for_story, wait_for_tip
from support.mock_chain import AUDITOR


def warnings(daemon):
    return {name for name, check in daemon.health().items() if check["status"] != "ok"}


def test_a_price_that_never_becomes_a_bid(start_chain, follow):
    chain = start_chain()
    daemon = follow(chain)
    usual = warnings(daemon)
    placed = chain.order(order())
    assert chain.ask(daemon, placed)
    chain.commit()
    wait_for_tip(daemon, chain)
    assert warnings(daemon) == usual

    chain.commit(11)
    wait_for_status(daemon, "bids_on_chain", "warn")
    assert warnings(daemon) == usual | {"bids_on_chain"}
    assert daemon.get("/health").status == 200

    chain.offer(daemon, order(cpu=2))
    chain.commit()
    wait_for_status(daemon, "bids_on_chain", "ok")


def test_a_bid_that_the_hook_was_not_asked_about(start_chain, follow):
    chain = start_chain()
    daemon = follow(chain)
    usual = warnings(daemon)
    chain.bid(chain.order(order()), "42")
    chain.commit(6)
    wait_for_status(daemon, "bids_asked", "warn")
    assert warnings(daemon) == usual | {"bids_asked"}

    chain.offer(daemon, order(cpu=2))
    chain.commit()
    wait_for_status(daemon, "bids_asked", "ok")


def test_suitable_orders_that_keep_not_reaching_the_hook(start_chain, follow):
    chain = start_chain()
    daemon = follow(chain)
    usual = warnings(daemon)
    for _ in range(5):
        chain.order(order(), required={"region": "eu"})
        chain.order(order(cpu=65))
    suitable = [chain.order(order()) for _ in range(2)]
    chain.commit(6)
    wait_for_story(daemon, suitable[-1], codes=["unexplained"])
    assert warnings(daemon) == usual

    chain.order(order())
    chain.commit(6)
    wait_for_status(daemon, "orders_reach_hook", "warn")
    assert warnings(daemon) == usual | {"orders_reach_hook"}

    chain.offer(daemon, order(cpu=2))
    chain.commit()
    wait_for_status(daemon, "orders_reach_hook", "ok")


def test_a_pause_does_not_hide_a_lack_of_room(start_chain, follow):
    chain = start_chain()
    daemon = follow(chain, {})
    daemon.write_config({"chain": chain.config, "mode": "paused"})
    wait_for_status(daemon, "mode", "fail")
    placed = chain.order(order(cpu=65))
    chain.commit()
    wait_for_story(daemon, placed, codes=["no_room"])


def test_a_provider_that_lost_its_audit(start_chain, follow):
    chain = start_chain()
    daemon = follow(chain)
    audited = {"required": {"region": "us-west"}, "any_of": [AUDITOR]}
    refused = [chain.order(order(), f"akash1tenant{number}", **audited) for number in range(75)]
    chain.commit(6)
    wait_for_status(daemon, "orders_reach_hook", "warn", "audit")
    story = wait_for_story(daemon, refused[-1], outcome="not_asked", codes=["auditor"])
    assert AUDITOR in story["reasons"][0]["message"]

    chain.audits[AUDITOR] = chain.attributes
    chain.offer(daemon, order(), **audited)
    chain.commit()
    wait_for_status(daemon, "orders_reach_hook", "ok")


def test_a_node_whose_last_block_is_old(start_chain, follow):
    chain = start_chain(ago=3600)
    daemon = follow(chain)
    wait_for_status(daemon, "chain", "warn", "behind")
    assert daemon.get("/health").status == 200 and daemon.bid(order())["bid"]

    chain.commit()
    wait_for_status(daemon, "chain", "ok")
