"""How an SDL is read: /v1/check shows the order that it makes of each placement."""

import decimal
import json
import os
import pathlib

import pytest
import yaml

from support.builders import GI, node, order
from support.daemon import Daemon, run_bidgate
from support.openapi import described
from support.sdl import SECRET, sdl

OWN_FILES = pathlib.Path(__file__).parents[1] / "data" / "sdl"

SHARED_PROFILE = """
version: "2.1"
services:
  web:
    image: web
    expose: &open
      - {port: 80, to: [{global: true, ip: front}, {service: api}]}
  api:
    image: api
    expose: *open
  db: {image: db}
profiles:
  compute:
    small:
      resources: &small
        cpu: {units: 500m}
        memory: {size: 1Gi}
        storage: [{size: 1Gi}]
    large:
      resources:
        <<: *small
        storage:
          - size: 2Gi
          - {name: data, size: 3Gi, attributes: {persistent: true}}
          - {name: shm, size: 4Gi, attributes: {class: ram}}
  placement:
    west:
      pricing: &prices
        small: {denom: uact, amount: 10.5}
        large: {denom: uact, amount: "100"}
    east: {pricing: *prices}
deployment:
  web: {west: {profile: small, count: 2}, east: {profile: small, count: 1}}
  db: {west: {profile: large, count: 1}}
  api: {west: {profile: small, count: "3"}}
"""


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    started = Daemon(tmp_path_factory.mktemp("sdl"), objects=[node("n")]).start()
    yield started
    started.stop()


def read(daemon, text):
    return described(daemon, "/v1/check?suggest=false", text)


def first_service(daemon, text):
    return read(daemon, text)["groups"][0]["order"]["resources"][0]


def figures(group, *keys):
    return [tuple(service[key] for key in keys) for service in group["order"]["resources"]]


def order_of_converted(group):
    """The hook's view of a group that Akash's own converter made."""
    def service(unit):
        resource = unit["resource"]
        vendors = {}
        for attribute in resource["gpu"].get("attributes") or []:
            _, vendor, *pairs = attribute["key"].split("/")
            vendors.setdefault(vendor, []).append(dict(zip(pairs[::2], pairs[1::2])))
        vendors = {name: cards if len(cards) > 1 else cards[0] for name, cards in vendors.items()}
        volumes = [({one["key"]: one["value"] for one in volume.get("attributes") or []}
                    .get("class", "ephemeral"), int(volume["size"]["val"]))
                   for volume in resource["storage"]]
        endpoints = resource["endpoints"] or []
        ips = {one["sequence_number"] for one in endpoints if one.get("kind") == 2}
        return (int(resource["cpu"]["units"]["val"]), int(resource["memory"]["size"]["val"]),
                int(resource["gpu"]["units"]["val"]), vendors, sorted(volumes), unit["count"],
                len(endpoints), len(ips))

    units = group["resources"]
    price = sum(decimal.Decimal(unit["price"]["amount"]) * unit["count"] for unit in units)
    return group["name"], price, units[0]["price"]["denom"], [service(unit) for unit in units]


def order_of_answer(group):
    price = group["order"]["price"]
    return group["name"], decimal.Decimal(price["amount"]), price["denom"], [
        (one["cpu"], one["memory"], one["gpu"]["units"], one["gpu"]["attributes"].get("vendor", {}),
         sorted((volume["class"], volume["size"]) for volume in one["storage"]), one["count"],
         one["endpoint_quantity"], one["ip_lease_quantity"])
        for one in group["order"]["resources"]]


def converted_files():
    """Those of tests/data/sdl, and of any other such folder that BIDGATE_SDL_DATA names."""
    files = []
    for folder in filter(None, [OWN_FILES, os.environ.get("BIDGATE_SDL_DATA")]):
        found = sorted(pathlib.Path(folder).glob("*.yaml"))
        assert found, f"{folder} has no NAME.yaml and NAME.groups.json files"
        files += found
    return files


@pytest.mark.parametrize("file", converted_files(), ids=lambda file: file.stem)
def test_the_orders_are_those_of_akashs_converter(daemon, file):
    converted = json.loads(file.with_suffix(".groups.json").read_text())
    groups = read(daemon, file.read_text())["groups"]
    assert list(map(order_of_answer, groups)) == list(map(order_of_converted, converted))


def test_version_2_1_merges_the_services_of_a_profile(daemon):
    east, west = read(daemon, SHARED_PROFILE)["groups"]
    assert (east["name"], east["services"]) == ("east", ["web"])
    assert west["services"] == ["api+web", "db"]
    keys = ("cpu", "count", "endpoint_quantity", "ip_lease_quantity")
    assert figures(west, *keys) == [(500, 5, 4, 1), (500, 1, 0, 0)]
    assert west["order"]["resources"][1]["storage"] == [
        {"class": "ephemeral", "size": 2 * GI},
        {"class": "default", "size": 3 * GI},
        {"class": "ram", "size": 4 * GI}]
    assert decimal.Decimal(west["order"]["price"]["amount"]) == decimal.Decimal("152.5")

    west = read(daemon, SHARED_PROFILE.replace('"2.1"', "2"))["groups"][1]
    assert west["services"] == ["api", "db", "web"]
    assert figures(west, *keys) == [(500, 3, 2, 1), (500, 1, 0, 0), (500, 2, 2, 1)]


@pytest.mark.parametrize("version", ["2.0", "2.1"])
def test_the_command_sends_the_same_orders(daemon, fake_provider, tmp_path, version):
    text = SHARED_PROFILE.replace("2.1", version)
    recorder = fake_provider()
    run_bidgate("check", "-", "--url", recorder.url, stdin=text)
    sent = read(daemon, recorder.requests[0].body)["groups"]
    assert sent == read(daemon, text)["groups"]


def test_amounts_as_either_converter_spells_them(daemon):
    for cpu, millis in {0.5: 500, "500m": 500, "2": 2000, 2.01: 2010, "1.5CPU": 1500}.items():
        assert first_service(daemon, sdl(cpu=cpu))["cpu"] == millis, cpu
    sizes = {"2Gi": 2 * GI, "2gi": 2 * GI, "0.5Gi": GI // 2, "2G": 2 * 10**9, "2gb": 2 * 10**9,
             "2GiB": 2 * 10**9, "512m": 512 * 10**6, "2000k": 2 * 10**6, GI: GI, "2e9": 2 * 10**9}
    for size, expected in sizes.items():
        assert first_service(daemon, sdl(memory=size))["memory"] == expected, size


def test_cards(daemon):
    def vendors(text):
        return first_service(daemon, text)["gpu"]["attributes"]["vendor"]

    assert vendors(sdl(gpus=1, models=())) == {"nvidia": {"model": "*"}}
    assert vendors(sdl(gpus=1, models=("t4", "h100"))) == {
        "nvidia": [{"model": "h100"}, {"model": "t4"}]}
    exact = sdl(gpus=1).replace("- model: a100", "- {model: a100, ram: 81920Mi, interface: sxm}")
    assert vendors(exact) == {"nvidia": {"model": "a100", "ram": "80Gi", "interface": "sxm"}}


@pytest.mark.parametrize("text, note", [
    (sdl(), "not checked: placement attributes, signedBy"),
    (sdl(memory="2GiB"), 'Akash reads "2GiB" as decimal, which is 1.86Gi'),
    (sdl(gpus=1).replace(" gpu:", " gpus:"), '"gpus" has no effect here: did you mean "gpu"?'),
    (sdl(gpus=1, models=["A100"]), 'write "a100"'),
    (sdl(gpus=1).replace("nvidia", "amd"), "converters know only nvidia"),
    (sdl() + "---\nother: 1\n", "only the file's first document"),
    (sdl(memory=2), "a size with no unit is in bytes: did you mean 2Mi or 2Gi?"),
    (sdl(gpus=1).replace("- model: a100", "- {model: a100, ram: 80}"), "or 80Gi?"),
    (sdl().replace("services:", "services:\n  db: {image: db}"), '"db" is not under `deployment`'),
], ids=range(9))
def test_surprises_are_pointed_out(daemon, text, note):
    assert any(note in one for one in read(daemon, text)["notes"])


def test_files_as_people_save_them(daemon):
    saved = "\ufeff# mine\r\n---\r\n" + sdl(cpu="1", count="1").replace("\n", "  # so\r\n")
    assert read(daemon, saved) == read(daemon, sdl())
    assert read(daemon, sdl().replace("\n", "\r")) == read(daemon, sdl())


ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(
    f"a{i}: &a{i} [{', '.join([f'*a{i - 1}'] * 9)}]\n" for i in range(1, 30))

REFUSED = {
    "alias bomb": (ALIAS_BOMB + sdl(), "alias"),
    "deep nesting": ("a: " + "[" * 100_000, "nest"),
    "compose file": ("version: '3'\nservices: {web: {image: a}}\n", "no `profiles`, `deployment`"),
    "version": (sdl().replace("'2.0'", "'1.5'"), "line 1: version: must be 2.0 or 2.1"),
    "size": (sdl(memory="lots"), "line 22: profiles.compute.web.resources.memory.size: must be a"),
    "space": (sdl(memory="2 Gi"), "no space"),
    "negative": (sdl(cpu=-1), "cpu.units: must be a number of CPUs"),
    "huge": (sdl(memory="9Ei"), "more than any machine has"),
    "no replicas": (sdl(count=0), "count: must be at least 1"),
    "overflow": (sdl(count=10**8, memory="1Ti"), "too large"),
    "profile": (sdl().replace("profile: web", "profile: wbe"), 'did you mean "web"?'),
    "vendor": (sdl().replace("        cpu:", "        gpu: {units: 1}\n        cpu:"), "a vendor"),
    "class": (sdl().replace("storage:", "storage:\n          attributes: {class: beta3}"),
              "needs `persistent: true`"),
    "two denominations": (SHARED_PROFILE.replace('uact, amount: "', 'uakt, amount: "'),
                          "one denomination"),
    "quote in env": (sdl().replace("- PASSWORD=", '- "PASSWORD=\\q'), "line 6"),
    "alias in env": (sdl().replace("- PASSWORD=", "- *"), "line 6"),
    "env as the service": (sdl().replace("  web:\n", f"  web: {SECRET}\n  old:\n", 1), "line 3"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_bad_file_is_refused_with_the_cause_and_no_secret(daemon, name):
    text, cause = REFUSED[name]
    detail = described(daemon, "/v1/check", text, status=400)["detail"]
    assert cause in detail
    assert SECRET not in detail + daemon.log()


POD = {"apiVersion": "v1", "kind": "Pod", "spec": {"containers": [{"env": [SECRET]}]}}
NO_SDL = {
    "prose": (f"Dear provider,\nplease bid. {SECRET}\n", "it is plain text"),
    "prose with colons": (f"Note: my key is: {SECRET}\n", "it is not YAML"),
    "prose with a section's name": ("We sell these services: GPUs", "none of its sections"),
    "a link in Markdown": ("[mine](deploy.yaml) is the file", "text that starts like one"),
    "comments": ("# to do\n", "only comments"),
    "a file's name": ("deploy.yaml", "and not the file's text"),
    "an address": ("https://example.com/deploy.yaml\n", "and not the file's text"),
    "a list": ("- one\n- two\n", "it is a list"),
    "a manifest": (yaml.safe_dump_all([POD, POD]), "a Kubernetes manifest"),
    "a manifest in JSON": (json.dumps(POD), "a Kubernetes manifest"),
    "a chart's template": ("apiVersion: v1\n{{- if .Values.on }}\nkind: Pod\n", "Kubernetes"),
    "compose": ("services:\n  web:\n    image: a\n", "a Docker Compose file"),
    "compose 2.1": ("version: '2.1'\nservices: {web: {ports: [80]}}\n", "a Docker Compose file"),
    "a Dockerfile": ("FROM debian:12\nRUN echo a: b\nCMD x: y\n", "a Dockerfile"),
    "a web page": ("<!DOCTYPE html>\n<style>a {color: red}</style>\n", "a web page"),
    "a web page that reads as YAML": ("<html><p>Not found</p></html>\n", "a web page"),
    "one that reads as a map": ("<h1>404: Not Found</h1>\n", "a web page"),
    "a line with two sections' names": ("our services: few, and profiles: none", "malformed YAML"),
    "a fence": (f"```yaml\n{sdl()}```\n", "a Markdown fence must go"),
    "a part": ("resources:\n  cpu: {units: 1}\n", "a part of one"),
    "a misspelt section": (sdl().replace("deployment:", "deployments:"), "meant as `deployment`?"),
    "an indented section": (sdl().replace("deployment:\n  web:", "  deployment:\n   web:"),
                            "is indented, and so is a part of `profiles`"),
}


@pytest.mark.parametrize("name", NO_SDL)
def test_the_route_and_the_command_say_what_other_text_is(daemon, name):
    text, cause = NO_SDL[name]
    detail = described(daemon, "/v1/check", text, status=400)["detail"]
    assert cause in detail and SECRET not in detail
    result = run_bidgate("check", "-", "--url", daemon.url, stdin=text)
    assert result.returncode == 2 and detail in result.stderr


def test_an_order_may_have_the_keys_of_other_documents(daemon):
    assert daemon.post("/v1/check", order() | {"kind": "Order", "version": "2"}).json()["bid"]


def test_json_that_is_no_sdl(daemon):
    for text in ('{"name": "app"}', "[1, 2]"):
        assert "neither an order" in described(daemon, "/v1/check", text, status=400)["detail"]
    assert "malformed JSON" in described(daemon, "/v1/check", '{"price": ', status=400)["detail"]
    result = run_bidgate("check", "-", "--url", daemon.url, stdin=json.dumps(order()))
    assert "looks like an order" in result.stderr


def test_the_command_refuses_before_it_asks_anyone(fake_provider, tmp_path):
    provider = fake_provider()
    (tmp_path / "bomb.yaml").write_text(ALIAS_BOMB)
    result = run_bidgate("check", tmp_path / "bomb.yaml", "--url", provider.url)
    assert (result.returncode, provider.requests) == (2, [])
    assert "bomb.yaml: line" in result.stderr


def test_curl_d_is_told_about_the_line_breaks_it_drops(daemon):
    for text in (sdl(), "# mine\n" + sdl()):
        detail = described(daemon, "/v1/check", text.replace("\n", ""), status=400)["detail"]
        assert detail.startswith("the SDL has no line breaks") and "--data-binary" in detail
