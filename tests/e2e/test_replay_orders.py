"""bidgate replay --orders: a list of orders on a snapshot, with no daemon."""

import json
import select
import socket

import pytest

from support.builders import lease_namespace, node, order, pod, snapshot
from support.daemon import run_bidgate

HOUR = 3600
# A dollar an hour for each CPU, and ten for each GPU.
PRICES = {"usd_per_month": {"cpu": 730, "memory": 0, "ephemeral_storage": 0, "endpoint": 0,
                            "gpu": {"a100": 7300}}}


def line(at, lasts, owner="akash1a", **size):
    return {"at": at, "owner": owner, "order": order(amount="1e9", **size), "lasts": lasts}


def text_of(lines):
    return "".join((one if isinstance(one, str) else json.dumps(one)) + "\n" for one in lines)


def day(start=0):
    """$8 for CPUs, a decline for the snapshot's lease, a lost bid, and $48 for a GPU."""
    return [line(start, 2 * HOUR, cpu=4), line(start + 0.5, HOUR, cpu=9),
            line(start + 2 * HOUR, 0, cpu=12), line(start + 6 * HOUR, 1e18, cpu=2, gpus=1),
            {"at": start + 10 * HOUR}]


@pytest.fixture
def replay(tmp_path):
    """On a node of 16 CPU and 2 GPUs, where a lease of 4 CPU runs."""
    objects = [node("gpu", 16, "128Gi", 2), lease_namespace("old", "akash1a"),
               pod("web", "gpu", cpu=4, namespace="old", lease=True)]
    (tmp_path / "cluster.json").write_text(json.dumps(snapshot(objects)))

    def run(lines, *flags, **rules):
        config = {"cluster": {"snapshot": "cluster.json"}, "pricing": PRICES} | rules
        (tmp_path / "bidgate.yaml").write_text(json.dumps(config))
        text = lines if isinstance(lines, str) else text_of(lines)
        (tmp_path / "orders.jsonl").write_bytes(text.encode())
        source = () if "--orders" in flags else ("--orders", "orders.jsonl")
        return run_bidgate("replay", "--config", "bidgate.yaml", *source, *flags, stdin=text,
                           cwd=tmp_path)

    return run


def figures(result):
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


@pytest.mark.parametrize("start", [0, 1_600_000_000, 4_000_000_000.25])
def test_a_list_earns_what_its_leases_pay(replay, start):
    report = figures(replay(day(start), "--json"))
    assert ("Unix" in " ".join(report.pop("assumptions"))) == (start > 0)
    assert report == {
        "seconds": 10 * HOUR, "orders": 4, "bids": 3, "gpu_bids": 1, "declines": {"no_capacity": 1},
        "leases": 2, "gpu_leases": 1, "gpus_leased": {"mean": 0.4, "at_end": 1},
        "gpus_stranded": {"mean": 0.4, "at_end": 0}, "cpus_leased": {"mean": 5.6, "at_end": 6},
        "revenue_usd": "56.000000", "gpu_revenue_usd": "48.000000",
        "cpu_only_revenue_usd": "8.000000", "usd_per_month_at_end": "8760.00"}


def test_times_from_zero_start_at_zero(replay):
    assert figures(replay(day(HOUR), "--json"))["seconds"] == 11 * HOUR


def test_the_table_has_the_same_figures(replay):
    rows = [" ".join(row.split()) for row in replay(day()).stdout.splitlines()]
    assert {"4 orders, over 10.0 h", "no_capacity 1", "Revenue, USD 56.00",
            "leases with GPUs 48.00", "CPU-only leases 8.00"} <= set(rows)


def test_a_list_from_windows_on_standard_input(replay):
    text = "\ufeff\r\n" + text_of(day()).replace("\n", "\r\n \r\n").rstrip()
    assert figures(replay(text, "--orders", "-", "--json"))["revenue_usd"] == "56.000000"


def test_a_long_list_leaves_no_hold_behind(replay):
    lines = [line(at // 2, at % 2, cpu=12) for at in range(2000)] + [{"at": 1000}]
    report = figures(replay(lines, "--json"))
    assert (report["bids"], report["leases"], report["revenue_usd"]) == (2000, 1000, "3.333333")


def test_only_the_configs_own_owners_and_rate_count(replay):
    lines = [line(0, HOUR, "AKASH1SPAM"), line(0, HOUR, None), line(0, HOUR, denom="uakt")]
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/"
        akt = {"feeds": [{"url": url, "pointer": "/usd"}]}
        report = figures(replay(lines, "--json", owners={"deny": ["akash1spam"], "deny_url": url},
                                pricing=PRICES | {"akt": akt}))
        callers, _, _ = select.select([server], [], [], 0)
    assert not callers
    assert (report["leases"], report["declines"]) == (1, {"owner_denied": 1, "denom": 1})
    assert sum("not fetched" in note for note in report["assumptions"]) == 2


def test_a_sweep_finds_the_reserve_that_lets_the_gpus_be_leased(replay):
    lines = [line(0, 10 * HOUR, cpu=12), line(0, 10 * HOUR, cpu=4, gpus=2), {"at": 10 * HOUR}]
    report = figures(replay(lines, "--json", "--sweep"))
    assert report["revenue_usd"] == report["sweep"][0]["revenue_usd"] == "120.000000"
    (best,) = (step for step in report["sweep"] if step["recommended"])
    assert (best["cpu_millis"], best["revenue_usd"]) == (2000, "240.000000")
    tables = replay(lines, "--sweep", reserve={"per_idle_gpu": {"adaptive": True}}).stdout
    assert any(row.startswith("adaptive") and "current" in row for row in tables.splitlines())


@pytest.mark.parametrize("bad, cause", [
    ('{"at": 9,', "malformed JSON"),
    ("[", "must be one JSON object"),
    ("9", "must be one JSON object"),
    ({"at": 4}, "at: is before that of line 1"),
    ({"at": -1}, "at: "),
    ({"at": 1.7e12}, "at: is too large: times are in seconds"),
    ({"lasts": 1}, "at: is missing"),
    ({"at": 9, "ordre": order(), "lasts": 1}, "order: is missing"),
    ({"at": 9, "order": order()}, "lasts: is missing"),
    (line(9, "\x1b[2J"), "lasts: "),
    (line(9, 1, "a" * 129), "owner: must be an address"),
    (line(9, 1, count=0), "order.resources[0].count: "),
    pytest.param(" " * (1 << 20) + "{}", "is longer than 1 MiB", id="long"),
])
def test_a_bad_line_is_named(replay, bad, cause):
    result = replay([line(5, 1), "", bad])
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.startswith(f"bidgate: orders.jsonl: line 3: {cause}")
    assert "\x1b" not in result.stderr


@pytest.mark.parametrize("flags, rules, cause", [
    ((), {}, "orders.jsonl: it is empty"),
    (("--orders", "none.jsonl"), {}, "none.jsonl: No such file"),
    (("--orders", "."), {}, "Is a directory"),
    (("--orders", ""), {}, "needs a file"),
    ((), {"cluster": {}}, "has no cluster.snapshot"),
    (("--since", "1d"), {}, "--since is for a journal"),
    (("--win-rate", "5%"), {}, "--win-rate is for a journal"),
    (("journal.db",), {}, "not both"),
])
def test_what_cannot_run_says_why(replay, flags, rules, cause):
    result = replay("\n", *flags, **rules)
    assert result.returncode == 2 and cause in result.stderr
