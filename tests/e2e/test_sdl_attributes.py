"""What an SDL asks besides amounts: a CPU architecture, GPU interconnect and confidential nodes."""

import json

import pytest

from support.builders import node
from support.daemon import Daemon, run_bidgate
from support.openapi import described
from support.sdl import PAIR, linked, profile, sdl_of


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    started = Daemon(tmp_path_factory.mktemp("attributes"), objects=[node("n")]).start()
    yield started
    started.stop()


def checked(daemon, text):
    return described(daemon, "/v1/check", text)["groups"][0]


def asked(group):
    return [(one["count"], one.get("cpu_arch"), one["gpu"]["attributes"].get("interconnect"))
            for one in group["order"]["resources"]]


@pytest.mark.parametrize("text, entries", [
    (sdl_of(linked([]), count=2), [(2, None, {"group": "auto"})]),
    (sdl_of(linked(arch="arm64"), profile(), attributes={"capabilities/gpu-interconnect": True}),
     [(1, "arm64", PAIR), (1, None, None)]),
    (sdl_of(linked(), linked(), version="2.1"), [(2, None, PAIR)]),
    (sdl_of(linked(), linked({"group": "b"}), profile("amd64"), profile("arm64"), version="2.1"),
     [(1, None, PAIR), (1, None, {"group": "b"}), (1, "amd64", None), (1, "arm64", None)]),
], ids=["unnamed", "named", "merged", "apart"])
def test_they_are_read_and_the_command_sends_them_on(daemon, fake_provider, text, entries):
    assert asked(checked(daemon, text)) == entries
    recorder = fake_provider()
    run_bidgate("check", "-", "--url", recorder.url, stdin=text)
    assert asked(checked(daemon, recorder.requests[0].body)) == entries


REFUSED = {
    "true": (sdl_of(linked(True)), 'interconnect: must be `[]` or `{group: NAME}`, not "true"'),
    "blank": (sdl_of(linked(None)), "interconnect: must be `[]` or `{group: NAME}`, not blank"),
    "list": (sdl_of(linked(["a"])), "not a list with items"),
    "no group": (sdl_of(linked({})), "interconnect.group: is missing"),
    "auto": (sdl_of(linked({"group": "auto"})), 'interconnect.group: "auto" is reserved'),
    "no label": (sdl_of(linked({"group": "my pair"})), '"my pair" cannot name a group'),
    "long": (sdl_of(linked({"group": "g" * 64})), "1 to 63 letters"),
    "no GPU": (sdl_of(linked(gpus=0)), "interconnect: needs a GPU"),
    "no attribute": (sdl_of(linked(), attributes=None), "needs `capabilities/gpu-interconnect: "),
    "attribute off": (sdl_of(linked([]), attributes={"capabilities/gpu-interconnect": "false"}),
                      'since "s0" has `interconnect`'),
    "both forms": (sdl_of(linked(), linked([])), 'in "s1" with a named group in "s0"'),
    "arch": (sdl_of(profile("x86_64")), '"x86_64" is not a CPU architecture: use amd64 or arm64'),
    "arch misspelt": (sdl_of(profile("arm64")).replace("arch:", "arc:"), 'did you mean "arch"?'),
    "arch astray": (sdl_of(profile("arm64")).replace("attributes:\n            arch", "arch"),
                    "cpu.arch: belongs under `attributes`"),
    "tee": (sdl_of(profile(), tees=["sgx"]), "params.tee: "),
    "tee with no GPU": (sdl_of(profile(), tees=["cpu-gpu"]), "needs a profile with a GPU"),
    "two tees": (sdl_of(profile(), profile(gpus=1), tees=["cpu", "cpu-gpu"]), "need one type"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_akash_refuses_is_an_error_that_names_it(daemon, name):
    text, cause = REFUSED[name]
    assert cause in described(daemon, "/v1/check", text, status=400)["detail"]


@pytest.mark.parametrize("text, note", [
    (sdl_of(linked()), "InfiniBand or RoCE"),
    (sdl_of(profile(), tees=["cpu"]), "confidential nodes"),
    (sdl_of(profile(), reclamation={"min_window": "1h"}), "reclamation window"),
    (sdl_of(profile(), placement={"verification": {"min_tier": 2}}), "is verified"),
], ids=range(4))
def test_what_a_check_cannot_judge_is_named(daemon, text, note):
    assert note in json.dumps(described(daemon, "/v1/check", text)["notes"])
    assert note not in json.dumps(described(daemon, "/v1/check", sdl_of(profile())))


def cluster_of(start_daemon, *architectures, rdma_units="63"):
    nodes = [node(f"n{at}", gpus=8, labels={"kubernetes.io/arch": name})
             for at, name in enumerate(architectures)]
    for one in nodes:
        one["status"]["allocatable"]["rdma/rdma_shared_device_ib"] = rdma_units
    return start_daemon(objects=nodes)


def answer_of(daemon, text):
    """The exit code and the words of `bidgate check`, which /v1/check must agree with."""
    result = run_bidgate("check", "-", "--timeout", "60", "--url", daemon.url, stdin=text)
    assert checked(daemon, text)["bid"] == (result.returncode == 0), result.stderr
    return result.returncode, " ".join(result.stdout.split())


@pytest.mark.parametrize("has, other", [("amd64", "arm64"), ("arm64", "amd64")])
def test_a_named_architecture_needs_such_a_node(start_daemon, has, other):
    daemon = cluster_of(start_daemon, has)
    assert answer_of(daemon, sdl_of(profile(has)))[0] == 0
    assert answer_of(daemon, sdl_of(profile()))[0] == 0
    code, words = answer_of(daemon, sdl_of(profile(other)))
    assert code == 1 and other in words and "another CPU architecture" in words


def test_a_group_needs_a_node_for_each_replica_across_services(start_daemon):
    daemon = cluster_of(start_daemon, "arm64", "arm64", rdma_units="4")
    for fits in (sdl_of(linked([]), count=2), sdl_of(linked(), linked(cpu=2)),
                 sdl_of(linked(), linked({"group": "b"}), count=2)):
        assert answer_of(daemon, fits)[0] == 0
    for version in ("2.0", "2.1"):
        code, words = answer_of(daemon, sdl_of(linked(), linked(), linked(cpu=2), version=version))
        assert code == 1 and "no_capacity" in words
    code, words = answer_of(daemon, sdl_of(linked(gpus=5)))
    assert code == 1 and "RDMA" in words

    too_many = sdl_of(linked([], arch="arm64"), count=3)
    assert "+1 lower `s0` from 3 to 2 replicas" in answer_of(daemon, too_many)[1]
    changed = checked(daemon, json.dumps(checked(daemon, too_many)["suggestions"][0]["sdl"]))
    assert changed["bid"] and asked(changed) == [(2, "arm64", {"group": "auto"})]
