"""An imported config bids on what the script did. Its feeds are replaced before any daemon runs."""

import base64
import urllib.parse

import yaml

from support.builders import codes, node, order
from support.daemon import run_bidgate
from support.waiting import wait_until

SCRIPT = """#!/bin/bash
PRICE_TARGET_CPU=4.00
export PRICE_TARGET_GPU_MAPPINGS="a100=950"
TARGET_CPU="${PRICE_TARGET_CPU:-1.60}"
if [[ $AKASH_OWNER == akash1friend ]]; then
TARGET_CPU=0.10
fi
price_it "$TARGET_CPU" "$PRICE_TARGET_GPU_MAPPINGS"
"""


def imported(values):
    result = run_bidgate("config", "import", "-", stdin=values)
    assert result.returncode == 0, result.stderr
    return yaml.safe_load(result.stdout), " ".join(result.stderr.replace("#", "").split())


def test_after_the_switch_the_hooks_fallback_is_imported(tmp_path):
    (tmp_path / "old.sh").write_text(SCRIPT)
    before, _ = imported(f"bidpricescript: {base64.b64encode(SCRIPT.encode()).decode()}")
    hook = ["hook", "--values", "--url", "http://bidgate.invalid", "--token", "SECRET"]

    after, notes = imported(run_bidgate(*hook, "--fallback", tmp_path / "old.sh").stdout)
    assert after == before and after["pricing"]["usd_per_month"]["cpu"] == 4
    assert "already bidgate's hook" in notes and "SECRET" not in notes
    assert "line 6 of the script, TARGET_CPU=0.10, is not carried over" in notes
    assert "holds no older script" in imported(run_bidgate(*hook).stdout)[1]


def test_an_order_in_uakt_from_a_listed_tenant_gets_the_scripts_price(start_daemon, text_server):
    text_server.answers |= {"/allow": '{"tenants": ["akash1alice"]}',
                            "/api.diadata.org": (404, "{}"),
                            "/api.coingecko.com": '{"akash-network": {"usd": 2}}'}
    config, _ = imported(f"whitelist_url: {text_server.url('/allow').removeprefix('http://')}")
    for feed in config["pricing"]["akt"]["feeds"]:
        feed["url"] = text_server.url("/" + urllib.parse.urlsplit(feed["url"]).hostname)
    daemon = start_daemon(config, [node("n")])
    wait_until(lambda: daemon.health()["akt"]["status"] == "ok")
    assert daemon.bid(order(denom="uakt"), "akash1alice")["price"] == "2.872701"
    assert codes(daemon.bid(order(denom="uakt"), "akash1bob")) == ["owner_denied"]
