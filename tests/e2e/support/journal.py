"""A daemon's journal, as its admin would look at it."""

import contextlib
import json
import sqlite3

from support.builders import lease_namespace, pod
from support.daemon import run_bidgate
from support.waiting import wait_until

JOURNAL = {"journal": {"path": "journal.db"}}


def journal_of(daemon):
    return daemon.folder / "journal.db"


def rows(path, sql):
    with contextlib.closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True, timeout=30)) as db:
        return db.execute(sql).fetchall()


def count(path, table="orders"):
    return rows(path, f"SELECT count(*) FROM {table}")[0][0] if path.exists() else 0


def wait_for_orders(daemon, number):
    wait_until(lambda: count(journal_of(daemon)) == number, f"{number} orders in the journal")


def wait_for_health(daemon, status, words=""):
    def check():
        return daemon.health()["journal"]
    wait_until(lambda: check()["status"] == status and words in check()["message"],
               lambda: f"{status}: {words}, not {check()}")
    assert daemon.get("/health").status == 200


def execute(path, script):
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def report(*arguments):
    result = run_bidgate(*arguments, "--json")
    assert result.returncode == 0, result.stdout + result.stderr
    return json.loads(result.stdout)


def start_lease(api, daemon, name, owner, node_name, **size):
    """Returns its objects once the journal has it as won."""
    objects = [lease_namespace(name, owner),
               pod("web", node_name, namespace=name, lease=True, **size)]
    api.put(*objects)
    wait_until(lambda: (name,) in rows(journal_of(daemon), "SELECT namespace FROM leases"), name)
    return objects
