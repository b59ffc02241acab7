"""The journal through restarts, kills, a full disk, locks and files that are not its own."""

import contextlib
import os
import random
import resource
import sqlite3
import stat
import threading
import time

import pytest

from support.builders import codes, node, order, service
from support.daemon import run_bidgate
from support.journal import (JOURNAL, count, execute, journal_of, report, rows, wait_for_health,
                             wait_for_orders)
from support.tenants import open_to_tenants, tenants_check
from support.waiting import wait_until

CLUSTER = [node("cpu", 16)]


def test_each_order_is_kept_with_its_answer_for_the_admin_alone(start_daemon):
    daemon = start_daemon(JOURNAL, CLUSTER, token="a-very-secret-token-0123456789")
    daemon.bid(order())
    why = daemon.bid(order(cpu=64), "akash1'); DROP TABLE orders; --")["reasons"][0]["message"]
    wait_for_orders(daemon, 2)
    assert rows(journal_of(daemon), "SELECT owner, bid, reasons, why, cpu_millis FROM orders") == [
        ("akash1tenant", 1, "", "", 1000),
        ("akash1'); DROP TABLE orders; --", 0, "no_capacity", why, 64000)]
    for path in daemon.folder.glob("journal.db*"):
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
        assert b"secret" not in path.read_bytes()


@pytest.mark.parametrize("end", ["stop", "kill"])
def test_holds_survive_a_restart(start_daemon, end):
    daemon = start_daemon(JOURNAL, CLUSTER)
    assert daemon.bid(order(cpu=10))["bid"]
    if end == "kill":
        wait_for_orders(daemon, 1)
    getattr(daemon, end)()
    daemon.start()
    assert codes(daemon.bid(order(cpu=10), "akash1other")) == ["no_capacity"]
    assert daemon.bid(order(cpu=6), "akash1other")["bid"]
    daemon.stop()
    assert report("replay", journal_of(daemon))["orders"] == 3


def test_killed_under_load_it_lacks_at_most_the_last_second(start_daemon):
    daemon = start_daemon(JOURNAL, [node("cpu", 400, "4000Gi")])
    for answers in (150, 400):
        before, answered = count(journal_of(daemon)), []

        def load():
            with contextlib.suppress(OSError, AssertionError):
                for _ in range(20_000):
                    daemon.bid(order(cpu=0.1))
                    answered.append(time.monotonic())
        thread = threading.Thread(target=load)
        thread.start()
        wait_until(lambda: len(answered) > answers and answered[-1] - answered[0] > 1.5, "load")
        # Only answers that the daemon outlived by a second are owed, however busy the machine.
        owed = sum(moment < answered[-1] - 1 for moment in list(answered))
        daemon.kill()
        thread.join()
        assert rows(journal_of(daemon), "PRAGMA integrity_check") == [("ok",)]
        assert 0 < owed <= count(journal_of(daemon)) - before <= len(answered) + 1
        daemon.start()
    assert report("replay", journal_of(daemon))["recorded"]["differences"]["total"] == 0


def test_killed_at_any_moment_of_its_start_it_starts_again(start_daemon):
    daemon = start_daemon(JOURNAL, CLUSTER, wait=None)
    delays = random.Random(1)
    for attempt in range(12):
        # The lock file comes just before the journal is made or opened.
        lock = daemon.folder / "journal.db.lock"
        deadline = time.monotonic() + 60
        while not lock.exists():
            assert time.monotonic() < deadline
            time.sleep(0.001)
        time.sleep(delays.random() * 0.02)
        daemon.kill()
        lock.unlink()
        if attempt < 8:
            for path in daemon.folder.glob("journal.db"):
                assert rows(path, "PRAGMA integrity_check") == [("ok",)]
                path.unlink()
        daemon.start(wait=None if attempt < 11 else "/health")
    assert daemon.bid(order())["bid"]
    wait_for_orders(daemon, 1)
    wait_for_health(daemon, "ok")


def test_a_full_disk_stops_no_bid_and_loses_none_once_there_is_room(start_daemon):
    # A limit on the size of its files fails writes as a full disk does, and needs no root.
    daemon = start_daemon(JOURNAL, CLUSTER)
    daemon.bid(order(), "")
    wait_for_orders(daemon, 1)
    most = os.path.getsize(f"{journal_of(daemon)}-wal") + 2000
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (most, resource.RLIM_INFINITY))
    assert all(daemon.bid(order(), "")["bid"] for _ in range(20))
    wait_for_health(daemon, "warn", "the disk is full")
    assert daemon.hook(order()).stdout == "5.745402\n"
    assert count(journal_of(daemon)) == 1

    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    wait_for_orders(daemon, 22)
    wait_for_health(daemon, "ok")


def test_a_locked_journal_stops_no_bid_and_catches_up(start_daemon):
    daemon = start_daemon(JOURNAL, CLUSTER)
    daemon.bid(order())
    wait_for_orders(daemon, 1)
    with contextlib.closing(sqlite3.connect(journal_of(daemon), timeout=30)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert daemon.bid(order())["bid"]
        wait_for_health(daemon, "warn", "locked")
    wait_for_orders(daemon, 2)
    wait_for_health(daemon, "ok")

    second = start_daemon({"journal": {"path": str(journal_of(daemon))}}, CLUSTER)
    assert second.bid(order())["bid"]
    wait_for_health(second, "warn", "locked by another bidgate")
    second.stop()
    assert count(journal_of(daemon)) == 2


def scribble(path):
    with open(path, "r+b") as file:
        file.seek(3 * 4096)
        file.write(b"\xff" * 20_000)


def replace_with_another_database(path):
    path.unlink()
    execute(path, "CREATE TABLE recipes (name)")


@pytest.mark.parametrize("spoil, cause", [
    (scribble, "corrupt"),
    (lambda path: os.truncate(path, 10_000), "corrupt"),
    (lambda path: path.write_text("my notes\n" * 100), "no bidgate journal"),
    (replace_with_another_database, "not a bidgate journal"),
    (lambda path: execute(path, "PRAGMA user_version = 99"), "version 99, from a newer bidgate"),
], ids=["scribbled", "cut", "text", "foreign", "newer"])
def test_a_file_that_cannot_be_used_is_left_as_it_is(start_daemon, spoil, cause):
    daemon = start_daemon(JOURNAL, CLUSTER)
    daemon.bid(order())
    daemon.stop()
    path = journal_of(daemon)
    spoil(path)
    spoilt = path.read_bytes()
    for command in ("demand", "replay"):
        result = run_bidgate(command, path)
        assert result.returncode == 2 and cause in result.stderr and str(path) in result.stderr

    daemon.start()
    assert daemon.bid(order())["bid"]
    wait_for_health(daemon, "warn", cause)
    moved = path.rename(path.with_name("old.db"))
    wait_for_health(daemon, "ok")
    wait_for_orders(daemon, 1)
    daemon.stop()
    assert moved.read_bytes() == spoilt


def test_a_journal_that_is_moved_or_overwritten_while_it_runs(start_daemon):
    daemon = start_daemon(JOURNAL, CLUSTER)
    daemon.bid(order())
    wait_for_orders(daemon, 1)
    path = journal_of(daemon)
    moved = path.rename(path.with_name("old.db"))
    wait_until(lambda: count(path, "segments"), "a new journal")
    assert count(moved) == 1

    path.write_text("my notes\n" * 100)
    assert daemon.bid(order())["bid"]
    wait_for_health(daemon, "warn", "corrupt")
    daemon.stop()
    assert path.read_text() == "my notes\n" * 100


def test_a_folder_that_is_missing_shows_in_health(start_daemon):
    daemon = start_daemon({"journal": {"path": "gone/journal.db"}}, CLUSTER)
    assert daemon.bid(order())["bid"]
    wait_for_health(daemon, "warn", "No such file or directory")


def test_the_size_cap_drops_the_oldest_and_checks_cannot_push_orders_out(start_daemon):
    config = {"journal": {"path": "journal.db", "max_size": "1Mi"}}
    daemon = start_daemon(config | open_to_tenants(), CLUSTER)
    path = journal_of(daemon)
    # Long names make long records.
    large = order(*[service(volumes=[(letter * 120, 1) for letter in "abcdefghij"])] * 3)
    for number in range(300):
        daemon.bid(large, f"akash1n{number}")
        assert sum(file.stat().st_size for file in daemon.folder.glob("journal.db*")) <= 1 << 20
    newest = "SELECT owner FROM orders ORDER BY seq DESC LIMIT 1"
    wait_until(lambda: rows(path, newest) == [("akash1n299",)], "the last order")
    for _ in range(20):
        tenants_check(daemon, large)
    daemon.stop()
    assert 80 < count(path) < 250 and 0 < count(path, "checks") < 20
    assert report("replay", path)["recorded"]["differences"]["total"] == 0


def test_an_empty_or_missing_journal_names_the_cause(start_daemon, tmp_path):
    daemon = start_daemon(JOURNAL, CLUSTER)
    daemon.stop()
    (tmp_path / "blank.db").touch()
    for command in ("demand", "replay"):
        for source, cause in ((["--config", daemon.config_path], "empty"),
                              (["--journal", tmp_path / "blank.db"], "empty"),
                              ([tmp_path / "none.db"], "No such file")):
            result = run_bidgate(command, *source)
            assert result.returncode == 2 and cause in result.stderr
    assert not (tmp_path / "none.db").exists()
