"""What a check and the capacity tell a person to do, done as that person would."""

import json

import yaml

from support.builders import CAPABILITIES, OWNER, codes, node, order, pod
from support.daemon import request, run_bidgate
from support.openapi import described
from support.sdl import sdl, sdl_document
from support.waiting import free_port

OWNERS = {"owners": {"deny": ["akash1denied"], "discounts": {OWNER: "50%"}}}


def check(daemon, text, *arguments):
    return run_bidgate("check", "-", "--timeout", "60", "--url", daemon.url, *arguments, stdin=text)


def group_of(daemon, text, query=""):
    return described(daemon, "/v1/check" + query, text)["groups"][0]


def amd_node():
    made = node("amd", 64, labels={f"{CAPABILITIES}.gpu.vendor.amd.model.mi300x": "2"})
    made["status"]["allocatable"]["amd.com/gpu"] = "2"
    return made


def pasted(document, lines):
    changed = yaml.safe_load(lines)["profiles"]["compute"]
    document["profiles"]["compute"] |= changed
    return yaml.safe_dump(document)


def test_the_capacity_gets_a_bid_as_the_command_prints_it(start_daemon):
    exact = {"resource": "memory", "per": "cpu", "min": "16Gi", "max": "16Gi"}
    daemon = start_daemon({"ratios": [exact]},
                          [node("n", 96, "1008Gi"), pod("agent", "n", 1, "512Mi")])
    row = run_bidgate("capacity", "--url", daemon.url).stdout.splitlines()[1].split()
    cpu, memory, storage = row[2:5]
    figures = described(daemon, "/v1/capacity")["cpu_only"]["sdl"]
    assert [cpu, memory, storage] == [figures[key] for key in ("cpu", "memory", "storage")]
    assert float(cpu) > 62
    typed = sdl(cpu=cpu, memory=memory, storage=storage, amount=figures["amount"])
    assert check(daemon, typed).returncode == 0


def test_advice_for_an_amd_card_can_be_pasted(start_daemon):
    daemon = start_daemon({}, [amd_node()])
    [change] = json.loads(check(daemon, sdl(gpus=1), "--json").stdout)["groups"][0]["changes"]
    assert change["paste"] == group_of(daemon, sdl(gpus=1))["suggestions"][0]["paste"]
    assert group_of(daemon, pasted(sdl_document(gpus=1), change["paste"]))["bid"]

    document = sdl_document(gpus=1)
    gpu = document["profiles"]["compute"]["web"]["resources"]["gpu"]
    gpu["attributes"] = yaml.safe_load(change["message"].split("`")[-2])
    assert group_of(daemon, yaml.safe_dump(document))["bid"]
    assert " amd mi300x " in run_bidgate("capacity", "--url", daemon.url).stdout


def test_a_gpu_service_with_storage_that_gpu_nodes_lack(start_daemon):
    daemon = start_daemon({}, [node("gpu", gpus=1), node("disks", classes=["beta2"])])
    document = sdl_document(gpus=1, models=["h100"])
    document["profiles"]["compute"]["web"]["resources"]["storage"] = [
        {"size": "1Gi"},
        {"name": "data", "size": "50Gi", "attributes": {"persistent": True, "class": "beta3"}}]
    text = yaml.safe_dump(document)

    group = group_of(daemon, text)
    assert group["suggestions"] == [] and group["notes"][-1] == group["why_no_change"]
    assert group["why_no_change"].endswith("persistent storage, and no node with GPUs has any")
    result = check(daemon, text)
    assert result.returncode == 1 and result.stdout.count(group["why_no_change"]) == 1
    assert f"last resort: {group['last_resort']['message']}" in result.stdout
    assert group_of(daemon, pasted(document, group["last_resort"]["paste"]))["bid"]
    assert "why_no_change" not in group_of(daemon, text, "?suggest=false")


def test_an_owners_rules_and_prices(start_daemon):
    daemon = start_daemon(OWNERS | {"limits": {"per_owner": {"cpu": 6}}}, [node("n")])
    assert " 2.47" in check(daemon, sdl()).stdout
    discounted = check(daemon, sdl(), "--owner", f" {OWNER.upper()} ").stdout
    assert " 1.24" in discounted and "the owner's own" not in discounted
    denied = check(daemon, sdl(), "--owner", "akash1denied")
    assert denied.returncode == 1 and "the provider refuses this owner" in denied.stdout

    assert daemon.bid(order(cpu=4))["bid"]
    assert "lower `web` from 4 to 2 CPU" in check(daemon, sdl(cpu=4), "--owner", OWNER).stdout
    assert group_of(daemon, sdl(), f"?owner={OWNER}")["owner"] == OWNER

    for bad in ("", "alice", f"{OWNER}&suggest=false"):
        refused = check(daemon, sdl(), "--owner", bad)
        assert refused.returncode == 2 and "--owner: " in refused.stderr
    assert "akash1" in described(daemon, "/v1/check?owner=alice", sdl(), status=400)["detail"]
    described(daemon, f"/v1/check?owner={OWNER}", sdl(), status=400,
              headers={"X-Akash-Owner": "akash1other"})


def test_the_public_listener_answers_alike_for_every_owner(start_daemon, fake_provider):
    port = free_port()
    daemon = start_daemon(OWNERS | {"public": {"listen": f"127.0.0.1:{port}"}}, [node("n")])
    assert len({request(port, "POST", f"/v1/check?owner={owner}", sdl()).text
                for owner in (OWNER, "akash1denied", "akash1stranger")}) == 1

    older = fake_provider({"/v1/check": daemon.post("/v1/check", sdl()).text})
    for url in (f"http://127.0.0.1:{port}", older.url):
        said = run_bidgate("check", "-", "--url", url, "--owner", OWNER, stdin=sdl()).stdout
        assert " 2.47" in said and said.count("not checked: the owner's own rules") == 1


def test_while_observing_a_check_says_what_enforcing_would_do(start_daemon):
    rules = {"reserve": {"per_idle_gpu": {"cpu": 8}}}
    observing, enforcing = (start_daemon(rules | {"mode": mode}, [node("n", 70, gpus=8)])
                            for mode in ("observe", "enforce"))
    for cpu, bids in ((4, (True, True)), (16, (True, False)), (80, (False, False))):
        group, real = (group_of(daemon, sdl(cpu=cpu)) for daemon in (observing, enforcing))
        told = group["if_enforced"]
        assert (group["bid"], told["bid"]) == bids and "if_enforced" not in real
        for key in ("bid", "price", "reasons"):
            assert told.get(key) == real.get(key)
        assert told["suggestions"] == (real["suggestions"] if bids == (True, False) else [])
    assert codes(described(observing, "/v1/check", order(cpu=16))["if_enforced"]) == ["gpu_reserve"]

    result = check(observing, sdl(cpu=16))
    assert result.returncode == 0
    for words in ("With `mode: enforce`: no bid", "gpu_reserve: 16 CPU", "from 16 to 6 CPU"):
        assert words in result.stdout
    assert "With `mode: enforce`: the same" in check(observing, sdl(cpu=4)).stdout
