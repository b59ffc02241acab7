"""What strangers can ask, and what they cannot learn or do."""

import concurrent.futures
import threading

import pytest

from support.builders import OWNER, codes, lease_namespace, node, order, pod
from support.daemon import request, run_bidgate
from support.openapi import conforming
from support.sdl import sdl
from support.waiting import free_port, wait_until

UNLIMITED = {"per_second": 10000, "burst": 10000, "total_per_second": 10000}
CLUSTER = [node("private-node", 96, gpus=8), lease_namespace("private-lease", "akash1private"),
           pod("private-pod", "private-node", 16, namespace="private-lease", lease=True)]


@pytest.fixture
def start_public(start_daemon):
    def start(config=None, **public):
        port = free_port()
        section = {"listen": f"127.0.0.1:{port}", "rate_limit": UNLIMITED} | public
        daemon = start_daemon({"public": section} | (config or {}), CLUSTER, token="t" * 32)

        def ask(method, path, body=None, **headers):
            spelt = {name.replace("_", "-"): value for name, value in headers.items()}
            return request(port, method, path, body, spelt)
        return daemon, ask
    return start


def test_it_answers_checks_and_capacity_and_names_nobody(start_public):
    daemon, public = start_public({"reserve": {"per_idle_gpu": {"cpu": 8}},
                                   "limits": {"max_leased": {"cpu": "90%"}}})
    asked = [("GET", "/v1/capacity", None)] + [
        ("POST", "/v1/check", body) for body in (order(), order(cpu=75), sdl(gpus=1), sdl(gpus=9))]
    for method, path, body in asked:
        answer = public(method, path, body, Host="bids.example.com")
        assert answer.status == 200
        assert "private" not in answer.text and "placement\":[" not in answer.text
        conforming(method, path, answer)
    assert public("GET", "/v1/capacity").json() == daemon.json("/v1/capacity")

    for path in ("/", "/v1/inventory", "/v1/decisions", "/v1/demand", "/health", "/metrics"):
        assert public("GET", path, Authorization=f"Bearer {daemon.token}").status == 404
    assert public("POST", "/v1/bid", order()).status == 404
    assert public("POST", "/v1/check", "x" * 300_000).status == 413


def test_it_ignores_the_owner_and_holds_nothing(start_public):
    daemon, public = start_public(
        {"owners": {"deny": ["akash1denied"], "discounts": {OWNER: "50%"}}})
    answers = [public("POST", "/v1/check", order(cpu=80), X_Akash_Owner=owner).json()
               for owner in ("", OWNER, "akash1denied", "x" * 500)]
    assert answers[0]["bid"] and all(answer == answers[0] for answer in answers)
    assert daemon.json("/v1/inventory")["totals"]["held"]["cpu_millis"] == 0
    assert daemon.json("/v1/decisions")["decisions"] == []

    assert public("GET", "/v1/capacity").json()["cpu_only"]["cpu_millis"] == 80_000
    assert daemon.bid(order(cpu=79))["bid"]
    wait_until(lambda: public("GET", "/v1/capacity").json()["cpu_only"]["cpu_millis"] == 1000)


def test_no_reason_or_suggestion_tells_of_a_node_an_owner_or_a_lease(start_public):
    daemon, public = start_public({
        "reserve": {"per_idle_gpu": {"cpu": 8},
                    "update_headroom": {"cpu": 2, "largest_replica": True}},
        "owners": {"allow": ["akash1private"]}, "limits": {"max_leased": {"cpu": "90%"}}})
    seen = set()
    for body in (order(cpu=8), order(cpu=75), order(cpu=79), order(cpu=70, gpus=1), order(gpus=9)):
        answer = public("POST", "/v1/check", body)
        seen |= set(codes(answer.json()))
        assert "private" not in answer.text and "running" not in answer.text
    assert seen == {"gpu_reserve", "strands_gpus", "update_headroom", "max_leased", "no_capacity"}

    status = run_bidgate("status", "--url", daemon.config["public"]["listen"])
    assert status.returncode == 2 and "main listener" in status.stderr


def test_cors(start_public):
    console = "https://console.example.com"
    _, anyone = start_public()
    _, named = start_public(cors_origins=[console])
    for method, path, body in (("OPTIONS", "/v1/check", None), ("GET", "/v1/capacity", None),
                               ("POST", "/v1/check", "{"), ("POST", "/v1/check?suggest=x", "{"),
                               ("GET", "/nothing", None), ("GET", "/v1/capacity", "a body"),
                               ("POST", "/v1/check", "x" * 300_000)):
        answers = [anyone(method, path, body, Origin=console),
                   named(method, path, body, Origin=console),
                   named(method, path, body, Origin="https://other.example.com")]
        allowed = [answer.headers["Access-Control-Allow-Origin"] for answer in answers]
        assert allowed == ["*", console, None], (method, path)
    preflight = anyone("OPTIONS", "/v1/check", Origin=console)
    assert preflight.status == 204 and "POST" in preflight.headers["Access-Control-Allow-Methods"]


def first_refusal(ask):
    return next((answer for answer in map(ask, range(500)) if answer.status != 200), None)


@pytest.mark.parametrize("behind_ingress", [False, True])
def test_a_flood_is_limited_and_forged_addresses_do_not_help(start_public, behind_ingress):
    daemon, public = start_public(rate_limit={"per_second": 1, "burst": 3},
                                  trust_forwarded_for=behind_ingress)
    refusal = first_refusal(lambda i: public(
        "POST", "/v1/check", order(),
        X_Forwarded_For=f"192.0.2.{i % 250}" + (", 198.51.100.1" if behind_ingress else "")))
    assert (refusal.status, refusal.headers["Retry-After"]) == (429, "1")
    assert refusal.headers["Access-Control-Allow-Origin"] == "*"
    conforming("POST", "/v1/check", refusal)
    if behind_ingress:
        assert public("POST", "/v1/check", order(), X_Forwarded_For="198.51.100.2").status == 200
    assert daemon.bid(order())["bid"]

    daemon.write_config({"public": daemon.config["public"] | {"rate_limit": UNLIMITED}})
    wait_until(lambda: all(public("POST", "/v1/check", order()).status == 200 for _ in range(30)))


def test_bids_and_the_admin_are_answered_during_a_flood(start_public):
    daemon, public = start_public()
    with concurrent.futures.ThreadPoolExecutor(100) as pool:
        heavy = sdl(cpu=200, memory="900Gi", gpus=9, count=40)
        flood = [pool.submit(public, "POST", "/v1/check", heavy) for _ in range(100)]
        assert daemon.bid(order(), owner=None)["bid"]
        assert daemon.post("/v1/check", order()).json()["bid"]
        assert {future.result().status for future in flood} <= {200, 503}
    assert public("POST", "/v1/check", order()).status == 200


def test_a_client_that_fills_the_queue_keeps_nobody_out(start_public):
    _, public = start_public(trust_forwarded_for=True)
    heavy = sdl(cpu=200, memory="900Gi", gpus=9, count=40) + "x: [" + "1," * 5000 + "]"
    refusals = []
    served = threading.Event()

    def flood():
        while not served.is_set():
            answer = public("POST", "/v1/check", heavy, X_Forwarded_For="192.0.2.1")
            if answer.status != 200:
                refusals.append(answer)

    with concurrent.futures.ThreadPoolExecutor(70) as pool:
        floods = [pool.submit(flood) for _ in range(70)]
        try:
            wait_until(lambda: refusals)
            for _ in range(5):
                answer = public("POST", "/v1/check", order(), X_Forwarded_For="192.0.2.2")
                assert answer.status == 200
        finally:
            served.set()
        for future in floods:
            future.result()
    assert (refusals[0].status, refusals[0].headers["Retry-After"]) == (503, "1")
