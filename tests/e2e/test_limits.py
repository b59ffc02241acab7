"""The limits of docs/limits.md that guard the bidding thread, at each and just past it."""

import json

import pytest

from support.builders import node, order, service
from support.raw_http import connect, head, read_answer


def with_extra(text):
    return f'{json.dumps(order())[:-1]}, "extra": {text}}}'


def with_cards(count):
    models = [{"model": f"m{number}"} for number in range(count)]
    return order(service() | {"gpu": {"units": 1, "attributes": {"vendor": {"nvidia": models}}}})


# The limit, an order of that size, and the field or word that a refusal names.
ORDER_LIMITS = [
    (1000, lambda size: order(*[service()] * size), "resources"),
    (100_000_000, lambda size: order(count=size), "count"),
    (100_000_000, lambda size: order(gpus=size), "gpu.units"),
    (32, lambda size: order(volumes=[("beta3", 1)] * (size - 1)), "storage"),
    (1_000_000, lambda size: order(endpoints=size), "endpoint_quantity"),
    (1_000_000, lambda size: order(ips=size), "ip_lease_quantity"),
    (1 << 48, lambda size: order(service() | {"memory": size}), "memory"),
    (1 << 20, lambda size: order(cpu=0, memory_gi=1024, storage_gi=0, count=size), "1Ei"),
    (10**20 - 1, lambda size: order(amount=str(size)), "price.amount"),
    (18, lambda size: order() | {"price_precision": size}, "price_precision"),
    (128, lambda size: order(denom="x" * size), "price.denom"),
    (256, with_cards, "kinds of card"),
    (64, lambda size: with_extra("[" * (size - 1) + "]" * (size - 1)), "too deep"),
]


def test_an_order_is_decided_at_each_limit_and_refused_past_it(start_daemon):
    daemon = start_daemon({}, [node("n")])
    for limit, order_of, cause in ORDER_LIMITS:
        assert daemon.post("/v1/bid", order_of(limit)).status == 200, cause
        refusal = daemon.post("/v1/bid", order_of(limit + 1))
        assert refusal.status == 400 and cause in refusal.json()["detail"], cause


@pytest.mark.parametrize("past, status", [(0, 200), (1, 431)])
def test_headers_at_their_limits(start_daemon, past, status):
    daemon = start_daemon({}, [node("n")])
    padding = (16 << 10) - len(head("GET", "/livez", Padding="")) + past
    for fields in ({"Padding": "x" * padding}, {f"F{number}": "" for number in range(99 + past)}):
        with connect(daemon.port, head("GET", "/livez", **fields)) as client:
            assert read_answer(client).status == status
