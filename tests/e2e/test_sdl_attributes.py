"""What an SDL asks besides amounts: a CPU architecture, GPU interconnect and confidential nodes."""

import json

import pytest
import yaml

from support.builders import node
from support.daemon import Daemon, run_bidgate
from support.openapi import described

PAIR = {"group": "pair0"}
CAPABLE = {"capabilities/gpu-interconnect": "true"}


def profile(arch=None, gpus=0, cpu=1, **gpu_attributes):
    resources = {"cpu": {"units": cpu} | ({"attributes": {"arch": arch}} if arch else {}),
                 "memory": {"size": "1Gi"}, "storage": {"size": "1Gi"}}
    if gpus or gpu_attributes:
        attributes = {"vendor": {"nvidia": [{"model": "a100"}]}} | gpu_attributes
        resources["gpu"] = {"units": gpus, "attributes": attributes}
    return {"resources": resources}


def linked(form=PAIR, gpus=1, **more):
    return profile(gpus=gpus, interconnect=form, **more)


def sdl(*profiles, count=1, attributes=CAPABLE, version="2.0", tees=(), placement=(), **sections):
    """A service for each profile. Equal ones share it."""
    uses = {f"s{at}": f"p{profiles.index(one)}" for at, one in enumerate(profiles)}
    services = {name: {"image": "app"} for name in uses}
    for service, tee in zip(services.values(), tees):
        service["params"] = {"tee": tee}
    pricing = {name: {"denom": "uact", "amount": 100000} for name in uses.values()}
    return yaml.safe_dump({
        "version": version,
        "services": services,
        "profiles": {
            "compute": dict(zip(uses.values(), profiles)),
            "placement": {"dc": {"attributes": attributes, "pricing": pricing} | dict(placement)}},
        "deployment": {name: {"dc": {"profile": uses[name], "count": count}} for name in uses},
    } | sections)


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
    (sdl(linked([]), count=2), [(2, None, {"group": "auto"})]),
    (sdl(linked(arch="arm64"), profile(), attributes={"capabilities/gpu-interconnect": True}),
     [(1, "arm64", PAIR), (1, None, None)]),
    (sdl(linked(), linked(), version="2.1"), [(2, None, PAIR)]),
    (sdl(linked(), linked({"group": "b"}), profile("amd64"), profile("arm64"), version="2.1"),
     [(1, None, PAIR), (1, None, {"group": "b"}), (1, "amd64", None), (1, "arm64", None)]),
], ids=["unnamed", "named", "merged", "apart"])
def test_they_are_read_and_the_command_sends_them_on(daemon, fake_provider, text, entries):
    assert asked(checked(daemon, text)) == entries
    recorder = fake_provider()
    run_bidgate("check", "-", "--url", recorder.url, stdin=text)
    assert asked(checked(daemon, recorder.requests[0].body)) == entries


REFUSED = {
    "true": (sdl(linked(True)), 'interconnect: must be `[]` or `{group: NAME}`, not "true"'),
    "blank": (sdl(linked(None)), "interconnect: must be `[]` or `{group: NAME}`, not blank"),
    "list": (sdl(linked(["a"])), "not a list with items"),
    "no group": (sdl(linked({})), "interconnect.group: is missing"),
    "auto": (sdl(linked({"group": "auto"})), 'interconnect.group: "auto" is reserved'),
    "no label": (sdl(linked({"group": "my pair"})), '"my pair" cannot name a group'),
    "long": (sdl(linked({"group": "g" * 64})), "1 to 63 letters"),
    "no GPU": (sdl(linked(gpus=0)), "interconnect: needs a GPU"),
    "no attribute": (sdl(linked(), attributes=None), "needs `capabilities/gpu-interconnect: "),
    "attribute off": (sdl(linked([]), attributes={"capabilities/gpu-interconnect": "false"}),
                      'since "s0" has `interconnect`'),
    "both forms": (sdl(linked(), linked([])), 'in "s1" with a named group in "s0"'),
    "arch": (sdl(profile("x86_64")), '"x86_64" is not a CPU architecture: use amd64 or arm64'),
    "arch misspelt": (sdl(profile("arm64")).replace("arch:", "arc:"), 'did you mean "arch"?'),
    "arch astray": (sdl(profile("arm64")).replace("attributes:\n            arch", "arch"),
                    "cpu.arch: belongs under `attributes`"),
    "tee": (sdl(profile(), tees=["sgx"]), "params.tee: "),
    "tee with no GPU": (sdl(profile(), tees=["cpu-gpu"]), "needs a profile with a GPU"),
    "two tees": (sdl(profile(), profile(gpus=1), tees=["cpu", "cpu-gpu"]), "need one type"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_akash_refuses_is_an_error_that_names_it(daemon, name):
    text, cause = REFUSED[name]
    assert cause in described(daemon, "/v1/check", text, status=400)["detail"]


@pytest.mark.parametrize("text, note", [
    (sdl(linked()), "InfiniBand or RoCE"),
    (sdl(profile(), tees=["cpu"]), "confidential nodes"),
    (sdl(profile(), reclamation={"min_window": "1h"}), "reclamation window"),
    (sdl(profile(), placement={"verification": {"min_tier": 2}}), "is verified"),
], ids=range(4))
def test_what_a_check_cannot_judge_is_named(daemon, text, note):
    assert note in json.dumps(described(daemon, "/v1/check", text)["notes"])
    assert note not in json.dumps(described(daemon, "/v1/check", sdl(profile())))
