"""What the log tells, and that a tenant's text stays text wherever it is shown."""

import json

from support.builders import OWNER, node, order
from support.daemon import run_bidgate
from support.journal import JOURNAL, journal_of, rows, wait_for_orders
from support.sdl import sdl
from support.tenants import open_to_tenants, tenants_check
from support.waiting import wait_until

TOKEN = "0123456789abcdef"
CODES = "\x1b[2j\x07\r\x7f\x9b\u202e\u2066"


def traced(daemon, wanted):
    """The log's lines for one order, without their times."""
    before = len(daemon.log())
    daemon.bid(wanted)
    wait_until(lambda: f" owner={OWNER} " in daemon.log()[before:], "the decision's line")
    return [line.split(" ", 1)[1] for line in daemon.log()[before:].splitlines()]


def test_debug_shows_how_an_order_was_decided(start_daemon):
    config = {"log_level": "debug", "pricing": {"usd_per_month": {"gpu": {"a100": 900}}},
              "owners": {"discounts": {OWNER: "10%"}}}
    daemon = start_daemon(config, [node("gpu-1", 64, gpus=2)], token=TOKEN)
    bid = "\n".join(traced(daemon, order(cpu=4, gpus=1, count=2) | {"env": "SECRET"}))
    assert f'debug order of {OWNER} in enforce mode: {{"resources":' in bid
    assert "debug rules with no objection: no_capacity gpu_reserve " in bid and "failed" not in bid
    assert "debug node gpu-1: service=0 replicas=2, and now free: cpu=56 " in bid
    assert ("cpu=12.8000 memory=1.6000 volumes=0.0400 gpus=1800.0000 endpoints=0.0500 ips=0.0000 "
            "discount=0.1 minimum=0 total=1633.0410") in bid
    declined = "\n".join(traced(daemon, order(cpu=100)))
    assert "debug rule no_capacity failed: " in declined
    assert "objection: no_capacity" not in declined
    assert "SECRET" not in daemon.log() and TOKEN not in daemon.log()

    daemon.write_config({"mode": "observe"})
    wait_until(lambda: daemon.json("/health")["mode"] == "observe", "the reload")
    assert not any(line.startswith("debug") for line in traced(daemon, order()))


def test_a_tenants_escape_codes_are_shown_and_never_obeyed(start_daemon):
    daemon = start_daemon(JOURNAL | open_to_tenants() | {"log_level": "debug"}, [node("n", gpus=1)])
    orders = [order(gpus=1, model=CODES), order(volumes=[(CODES, 1)]), order(denom=CODES)]
    shown = [daemon.hook(wanted).stderr for wanted in orders]
    shown += [daemon.post("/v1/check", wanted).text for wanted in orders]
    shown.append(daemon.hook(json.dumps(order()).replace("1000,", json.dumps(CODES) + ",")).stderr)
    for wanted in (orders[0], orders[2]):
        tenants_check(daemon, wanted)
    wait_for_orders(daemon, 2)
    wait_until(lambda: len(rows(journal_of(daemon), "SELECT 1 FROM checks")) == 2, "the checks")
    why = rows(journal_of(daemon), "SELECT why FROM orders UNION ALL SELECT why FROM checks")
    assert r"\x1b[2j\x07\x0d\x7f\x9b\u202e\u2066" in why[0][0]
    shown += [text for (text,) in why] + [daemon.get("/v1/decisions").text]

    deployment = sdl(name=CODES)
    for command in (("demand",), ("replay",), ("check", "-"), ("config", "check", CODES)):
        for flags in ((), ("--json",)):
            result = run_bidgate(*command, *flags, stdin=deployment,
                                 env={"BIDGATE_URL": daemon.url})
            shown.append(result.stdout + result.stderr)
    daemon.stop()
    for text in [*shown, daemon.log()]:
        assert text and text.replace("\n", "").isprintable(), text
