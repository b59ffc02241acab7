"""A daemon that follows the mock chain, and what it says of the chain's orders."""

import re
from decimal import Decimal

import pytest

from support.builders import node
from support.mock_chain import US
from support.waiting import wait_until

JOURNAL = {"journal": {"path": "journal.db"}}


def metric(daemon, name):
    found = re.search(rf"^{re.escape(name)} (\S+)$", daemon.get("/metrics").text, re.MULTILINE)
    return found and float(found[1])


def wait_for_tip(daemon, chain):
    def there():
        # Health names the block only while all is well, but /metrics may be a second old.
        named = daemon.health().get("chain", {}).get("message", "")
        return (named.endswith(f" at block {chain.height}")
                or metric(daemon, "bidgate_chain_height") == chain.height)

    wait_until(there, lambda: f"block {chain.height}, with {daemon.health()}")


def wait_for_status(daemon, name, status, words=""):
    def matches():
        check = daemon.health().get(name, {})
        return check.get("status") == status and words in check["message"]

    wait_until(matches, lambda: f"{name} to {status} {words!r}, with {daemon.health()}")


def story_of(daemon, placed):
    """Its entry of /v1/orders, with the reasons' codes added. It is empty if there is none."""
    answer = daemon.get(f"/v1/orders?dseq={placed.dseq}")
    for story in answer.json().get("orders", []):
        if all(story[key] == value for key, value in placed.id.items()):
            return story | {"codes": [reason["code"] for reason in story["reasons"]]}
    return {}


def wait_for_story(daemon, placed, **fields):
    def matching():
        story = story_of(daemon, placed)
        return story and all(story.get(key) == value for key, value in fields.items()) and story

    return wait_until(matching, lambda: f"{fields} in {story_of(daemon, placed)}")


def truth_of(placed):
    """The fields of its story that events alone decide."""
    truth = {"rival_bids": len(placed.bids.keys() - {US}), "winning_price": None}
    if placed.winner:
        truth["winning_price"] = f"{Decimal(placed.bids[placed.winner].price).normalize():f}"
    if US in placed.bids:
        ended = placed.closed or US in placed.closed_bids
        truth["outcome"] = {US: "won", None: "closed" if ended else "open"}.get(placed.winner,
                                                                                "lost")
    return truth


def wait_for_truth(daemon, chain, orders=None):
    """No event was lost or counted twice."""
    wait_for_tip(daemon, chain)
    for placed in orders or chain.orders:
        wait_for_story(daemon, placed, **truth_of(placed))


def held_cpus(daemon):
    return daemon.json("/v1/inventory")["totals"]["held"]["cpu_millis"] / 1000


@pytest.fixture
def follow(start_daemon):
    """Starts a daemon, and waits until it has read the chain."""

    def start(chain, config=JOURNAL, nodes=(node("cpu-1", cpu=64),)):
        daemon = start_daemon({"chain": chain.config} | config, nodes, env=chain.env)
        wait_for_tip(daemon, chain)
        return daemon

    return start
