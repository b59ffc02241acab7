"""Journals that earlier releases wrote: each is read whole, and a daemon carries on with it."""

import contextlib
import random
import resource
import sqlite3
import time

import pytest

from support.builders import node, order
from support.daemon import ROOT, run_bidgate
from support.journal import count, execute, report, rows, wait_for_health
from support.waiting import wait_until

CLUSTER = [node("cpu", 16), node("gpu", 96, "512Gi", 8)]
TOTALS = ("orders", "bids", "leases", "declined_checks")
# Each of these daemons was given the same orders and events.
BUSY = ["1a", "1c", "2a"]


def kept_journal(name, folder):
    path = folder / f"{name}.db"
    execute(path, (ROOT / f"tests/data/journal-{name}.sql").read_text())
    return path


def config_for(path):
    return {"journal": {"path": str(path), "retention": "36500d"},
            "reserve": {"per_idle_gpu": {"adaptive": True}}}


def format_of(path):
    return rows(path, "PRAGMA user_version")[0][0]


def history_of(path):
    return {row for table in ("orders", "checks", "events", "segments")
            for row in rows(path, f"SELECT * FROM {table}")}


@pytest.mark.parametrize("name, totals, gpus",
                         [("1", [5, 3, 2, 1], 2), ("3a", [4, 3, 1, 0], 4),
                          *((name, [11, 8, 5, 1], 3) for name in BUSY)])
def test_reports_read_a_kept_journal_and_leave_it_as_it_is(tmp_path, name, totals, gpus):
    path = kept_journal(name, tmp_path)
    before = path.read_bytes()
    demand = report("demand", path)
    assert [demand[key] for key in TOTALS] == totals
    recorded = report("replay", path)["recorded"]
    assert recorded["differences"]["total"] == 0
    assert recorded["gpus_leased"]["at_end"] == gpus
    plan = run_bidgate("plan", "--catalog", ROOT / "config/catalog.yaml", path, "--cluster", path)
    assert plan.returncode == 0, plan.stderr
    assert path.read_bytes() == before


def test_the_same_orders_give_the_same_demand_in_every_format(tmp_path):
    first, *others = (report("demand", kept_journal(name, tmp_path)) for name in BUSY)
    for other in others:
        for part in ("histograms", "declines", "win_rates"):
            assert other[part] == first[part]


@pytest.mark.parametrize("name", BUSY)
def test_a_daemon_keeps_the_history_the_holds_and_what_was_learnt(start_daemon, tmp_path, name):
    path = kept_journal(name, tmp_path)
    history = history_of(path)
    for orders in (12, 13):
        daemon = start_daemon(config_for(path), CLUSTER)
        if orders == 12:
            assert "holds restored from the journal: 1" in daemon.log()
        if name != "1a":
            assert "learnt from 3 owners" in daemon.json("/v1/inventory")["reserves"][0]["why"]
        assert daemon.bid(order())["bid"]
        daemon.stop()
        assert format_of(path) == 3 and history < history_of(path)
        assert report("demand", path)["orders"] == orders
        assert report("replay", path)["recorded"]["differences"]["total"] == 0


def test_a_full_disk_leaves_the_old_format_until_there_is_room(start_daemon, tmp_path):
    path = kept_journal("1c", tmp_path)
    history = history_of(path)
    # The lock holds the first write back until the disk is full.
    with contextlib.closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN IMMEDIATE")
        daemon = start_daemon(config_for(path), CLUSTER)
        wait_for_health(daemon, "warn", "locked")
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (6000, resource.RLIM_INFINITY))
    wait_for_health(daemon, "warn", "the disk is full")
    assert daemon.bid(order())["bid"]
    assert format_of(path) == 1 and history_of(path) == history

    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    wait_until(lambda: count(path) == 12, "the order")
    assert format_of(path) == 3 and history < history_of(path)


def test_killed_as_it_changes_the_format_it_loses_nothing(start_daemon, tmp_path):
    delays = random.Random(1)
    for attempt in range(8):
        folder = tmp_path / str(attempt)
        folder.mkdir()
        path = kept_journal("1c", folder)
        history = history_of(path)
        daemon = start_daemon(config_for(path), CLUSTER, wait=None)
        # The lock file comes just before the journal is opened.
        deadline = time.monotonic() + 60
        while not (folder / "1c.db.lock").exists():
            assert time.monotonic() < deadline
            time.sleep(0.001)
        time.sleep(delays.random() * 0.01)
        daemon.kill()
        assert rows(path, "PRAGMA integrity_check") == [("ok",)]
        assert history <= history_of(path)
        assert format_of(path) == (1 if history_of(path) == history else 3)
        assert report("replay", path)["recorded"]["differences"]["total"] == 0
