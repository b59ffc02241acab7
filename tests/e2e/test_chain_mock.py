"""The mock chain itself, as the makers' client reads it."""

import datetime
import json
import subprocess

import pytest

from support.builders import OWNER, order
from support.chain_codec import NODE_ENV, SCRIPTS
from support.mock_chain import RIVAL

MARKET = "akash.market.v1beta5"


def test_cosmjs_reads_every_route(start_chain, chain_codec):
    chain = start_chain()
    placed = chain.order(order(cpu=2, gpus=1, count=2, amount="25"), models=["a100", "h100"])
    chain.bid(placed, "12.5", RIVAL)
    with chain.failing():
        chain.close(placed)
    chain.lease(placed, RIVAL)
    height = chain.commit()
    query = chain_codec.encode(f"{MARKET}.QueryOrderRequest", {"id": placed.id})

    read = json.loads(subprocess.check_output(
        ["node", SCRIPTS / "client.js", chain.url, str(height), f"/{MARKET}.Query/Order",
         query.hex()], env=NODE_ENV, timeout=60))

    assert read["status"]["nodeInfo"]["network"] == read["header"]["chainId"] == "akashnet-2"
    assert read["status"]["syncInfo"]["latestBlockHeight"] == read["results"]["height"] == height
    made = datetime.datetime.fromisoformat(read["header"]["time"])
    assert made.timestamp() == pytest.approx(chain.time_of(height), abs=0.002)
    transactions = read["results"]["results"]
    assert [each["code"] for each in transactions] == [0, 0, 11, 0]
    assert transactions[-1]["events"][-1] == {
        "type": "akash.market.v1.EventLeaseCreated", "attributes": [
            {"key": "id", "value": f'{{"owner":"{OWNER}","dseq":"4200","gseq":1,"oseq":1,'
                                   f'"provider":"{RIVAL}","bseq":0}}'},
            {"key": "price", "value": '{"denom":"uact","amount":"12.500000000000000000"}'},
            {"key": "msg_index", "value": "0"}]}
    value = bytes(read["query"]["value"])
    assert b"12500000000000000000" in value and b"vendor/nvidia/model/h100" in value
    assert chain_codec.decode(f"{MARKET}.QueryOrderResponse", value)["order"]["state"] == "active"


@pytest.mark.parametrize("method, target", [
    ("GET", "/broadcast_tx_sync?tx=0x00"), ("POST", "/"), ("GET", "/block_results"),
    *(("GET", f"/abci_query?path=%22/{MARKET}.Query/{name}%22&data=0x")
      for name in ("Orders", "Bids", "Leases"))])
def test_it_notes_a_request_that_writes_or_walks_history(start_chain, method, target):
    chain = start_chain()
    assert chain.answer(method, target)[0] == 500
    assert target in chain.forbidden.pop()


@pytest.mark.parametrize("filters, limit", [
    ({"state": "active", "provider": RIVAL}, 100), ({"state": "closed"}, 100),
    ({"state": "active"}, 101)])
def test_it_notes_a_list_of_leases_that_would_cost_a_node_much(start_chain, chain_codec, filters,
                                                               limit):
    chain = start_chain()
    query = chain_codec.encode(f"{MARKET}.QueryLeasesRequest",
                               {"filters": filters, "pagination": {"limit": limit}})
    chain.answer("GET", f"/abci_query?path=%22/{MARKET}.Query/Leases%22&data=0x{query.hex()}")
    assert "ValueError" in chain.forbidden.pop()
