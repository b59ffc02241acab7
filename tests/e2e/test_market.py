"""`bidgate market`, on a mock chain."""

import json

from support.builders import node, order
from support.daemon import run_bidgate
from support.mock_chain import RIVAL
from support.openapi import described
from support.waiting import wait_until

# A price for each block is then also one in USD a month. A GPU's order costs its rate alone.
PRICING = {"blocks_per_month": 1_000_000, "usd_per_month": {
    "cpu": 0, "memory": 0, "ephemeral_storage": 0, "endpoint": 0, "gpu": {"a100": 1000}}}


def test_the_market_is_that_of_many_owners_and_changes_no_price(start_daemon, start_chain):
    chain = start_chain()
    daemon = start_daemon({"chain": chain.config, "pricing": PRICING}, [node("n", cpu=96, gpus=64)])
    wanted = order(cpu=1, gpus=1)

    def lease_from_rival(placed, price):
        chain.bid(placed, price, RIVAL)
        chain.lease(placed, RIVAL)

    for owner, price in enumerate([780, 790, 800, 800, 810, 820]):
        lease_from_rival(chain.offer(daemon, wanted, owner=f"akash1tenant{owner}"), price)
    chain.lease(chain.offer(daemon, wanted, owner="akash1loyal"))
    chain.close(chain.offer(daemon, wanted, owner="akash1browsing"))
    for _ in range(40):
        lease_from_rival(chain.order(wanted, owner="akash1selfdealer"), 90_000)
    chain.commit()

    wait_until(lambda: described(daemon, "/v1/market")["markets"][0]["leases"] == 47)
    result = run_bidgate("market", "--url", daemon.url, "--json")
    a100, cpu = json.loads(result.stdout)["markets"]
    assert (a100["owners"], a100["median"], a100["our_price"]) == (8, "805.00", "1000.00")
    assert a100["bids"] == {"won": 1, "lost": 6, "nobody_leased": 1}
    assert a100["win_rate_percent"] == 14
    assert 779 < float(a100["best"]["low"]) <= float(a100["best"]["high"]) < 820
    assert cpu["leases"] == 0 and "best" not in cpu

    printed = " ".join(run_bidgate("market", "--url", daemon.url, "--since", "1h").stdout.split())
    assert "a100 47 8 790.00 805.00 1000.00 1000.00 25%" in printed
    assert f"a rate of {a100['best']['rate']} in pricing.usd_per_month.gpu" in printed
    assert "CPU work: No advice" in printed
    assert described(daemon, "/v1/market?since=0s")["orders"] == 0
    assert described(daemon, "/v1/demand?since=0s")["missed"]["network_orders"] == 0
    assert daemon.bid(wanted)["usd_per_month"] == "1000.00"


def test_without_the_chain_it_says_what_to_set(start_daemon):
    daemon = start_daemon({}, [node("n")])
    result = run_bidgate("market", "--url", daemon.url)
    assert result.returncode == 2 and "set chain.rpc_url" in result.stderr
    assert "--since" in run_bidgate("market", "--url", daemon.url, "--since", "7").stderr
    described(daemon, "/v1/market?days=7", status=400)
