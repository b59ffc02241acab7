"""The limits of docs/limits.md on orders, SDLs and headers, at each and just past it."""

import json

import pytest

from support.builders import node, order, service
from support.raw_http import connect, head, read_answer
from support.sdl import sdl_document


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


def sdl_with(placements=1, services=1, name="web", volumes=1, models=1, ips=0):
    document = sdl_document(gpus=1, models=[f"m{number}" for number in range(models)])
    document["profiles"]["compute"]["web"]["resources"]["storage"] = [{"size": "1Gi"}] + [
        {"name": f"v{number}", "size": "1Gi", "attributes": {"persistent": True}}
        for number in range(1, volumes)]
    document["endpoints"] = {f"ip{number}": {"kind": "ip"} for number in range(ips)}
    to = [{"global": True}] + [{"global": True, "ip": ip} for ip in document["endpoints"]]
    names = [name] + [f"s{number}" for number in range(1, services)]
    document["services"] = dict.fromkeys(names, {"image": "a", "expose": [{"port": 80, "to": to}]})
    places = [f"p{number}" for number in range(placements)]
    document["profiles"]["placement"] = dict.fromkeys(
        places, document["profiles"]["placement"]["anywhere"])
    document["deployment"] = dict.fromkeys(
        names, dict.fromkeys(places, {"profile": "web", "count": 1}))
    return document


SDL_LIMITS = [
    (100, lambda size: sdl_with(placements=size)),
    (1000, lambda size: sdl_with(services=size)),
    (128, lambda size: sdl_with(name="a" * size)),
    (32, lambda size: sdl_with(volumes=size)),
    (256, lambda size: sdl_with(models=size)),
    (64, lambda size: sdl_with(ips=size)),
]


def test_an_sdl_is_checked_at_each_limit_and_refused_past_it(start_daemon):
    daemon = start_daemon({}, [node("n")])
    for limit, sdl_of in SDL_LIMITS:
        assert daemon.post("/v1/check?suggest=false", sdl_of(limit)).status == 200, limit
        refusal = daemon.post("/v1/check", sdl_of(limit + 1))
        assert refusal.status == 400 and str(limit) in refusal.json()["detail"], limit


@pytest.mark.parametrize("past, status", [(0, 200), (1, 431)])
def test_headers_at_their_limits(start_daemon, past, status):
    daemon = start_daemon({}, [node("n")])
    padding = (16 << 10) - len(head("GET", "/livez", Padding="")) + past
    for fields in ({"Padding": "x" * padding}, {f"F{number}": "" for number in range(99 + past)}):
        with connect(daemon.port, head("GET", "/livez", **fields)) as client:
            assert read_answer(client).status == status
