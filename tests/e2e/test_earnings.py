"""`bidgate earnings` and its route, through a daemon that follows a cluster."""

import contextlib
import csv
import datetime
import io
import sqlite3
from decimal import Decimal

import pytest

from support.builders import lease_namespace, node, order, pod
from support.daemon import ROOT, run_bidgate
from support.following import wait_for_tip
from support.journal import JOURNAL, execute, journal_of, report, rows, start_lease
from support.mock_chain import RIVAL
from support.openapi import described
from support.waiting import wait_until


def pricing(a100):
    return {"pricing": {"usd_per_month": {"cpu": 0, "memory": 0, "ephemeral_storage": 0,
                                          "endpoint": 0, "gpu": {"a100": a100}}}}


A_QUARTER_A_SECOND = pricing(730 * 900)


def ledger_of(daemon):
    return daemon.folder / "ledger.journal.db"


def total(daemon):
    return described(daemon, "/v1/earnings")["total"]


def old_lease(name, owner, hours):
    created = datetime.datetime.now(datetime.timezone.utc) - datetime.timedelta(hours=hours)
    return [lease_namespace(name, owner, created.strftime("%Y-%m-%dT%H:%M:%SZ")),
            pod("web", "gpu", gpus=1, namespace=name, lease=True)]


@pytest.fixture
def provider(start_daemon, mock_api, tmp_path):
    mock_api.put(node("gpu", 64, "512Gi", 4))
    cluster = {"kubeconfig": str(mock_api.kubeconfig(tmp_path / "kubeconfig"))}
    return start_daemon(JOURNAL | A_QUARTER_A_SECOND | {"cluster": cluster})


def test_a_lease_earns_its_bid_and_outlasts_the_journal(provider, mock_api):
    assert provider.bid(order(gpus=1, amount="9000000"), "akash1ai")["bid"]
    before = datetime.datetime.now()
    objects = start_lease(mock_api, provider, "ai", "akash1ai", "gpu", gpus=1)
    wait_until(lambda: Decimal(total(provider)["usd_from_bids"]) > 0.25, "a second of income")
    mock_api.delete(*reversed(objects))
    wait_until(lambda: rows(ledger_of(provider), "SELECT 1 FROM leases WHERE over_us"), "its end")
    earned = total(provider)
    assert 1 < 4 * Decimal(earned["usd"]) <= (datetime.datetime.now() - before).total_seconds()
    assert (earned["estimated"], earned["estimated_usd"]) == (True, earned["usd"])

    provider.stop()
    for path in provider.folder.glob("journal.db*"):
        path.unlink()
    provider.start()
    answer = report("earnings", "--url", provider.url)
    assert answer["total"] == earned
    assert [(row["owner"], row["usd"]) for row in answer["owners"]] == [("akash1ai", earned["usd"])]
    assert [row["gpu_model"] for row in answer["models"]] == ["a100"]
    assert ledger_of(provider).stat().st_mode & 0o777 == 0o600


def test_a_broken_ledger_stops_no_bid_and_a_new_one_is_filled_from_the_journal(provider, mock_api):
    provider.stop()
    ledger_of(provider).write_text("not a database, though it is long enough")
    provider.start()
    assert provider.bid(order(gpus=1, amount="9000000"), "akash1ai")["bid"]
    start_lease(mock_api, provider, "ai", "akash1ai", "gpu", gpus=1)
    wait_until(lambda: "corrupt" in provider.health().get("ledger", {}).get("message", ""))
    result = run_bidgate("earnings", "--url", provider.url)
    assert result.returncode == 2 and "the ledger is corrupt" in result.stderr

    provider.stop()
    assert journal_of(provider).exists() and ledger_of(provider).read_text().startswith("not a")
    ledger_of(provider).unlink()
    provider.start()
    wait_until(lambda: Decimal(total(provider)["usd_from_bids"]) > 0, "the bid's price")
    assert "ledger" not in provider.health()


def test_a_locked_ledger_catches_up(provider, mock_api):
    total(provider)
    with contextlib.closing(sqlite3.connect(ledger_of(provider), timeout=30)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert provider.bid(order(gpus=1, amount="9000000"), "akash1ai")["bid"]
        objects = start_lease(mock_api, provider, "ai", "akash1ai", "gpu", gpus=1)
        wait_until(lambda: "locked" in provider.health().get("ledger", {}).get("message", ""))
        mock_api.delete(*reversed(objects))
        assert "The latest figures are missing" in provider.json("/v1/earnings")["notes"][0]
    wait_until(lambda: "ledger" not in provider.health(), "a write")
    assert total(provider)["leases"] == 1 and Decimal(total(provider)["usd_from_bids"]) > 0


@pytest.mark.parametrize("name", ["1", "1a", "1c", "2a", "3a"])
def test_the_leases_of_a_kept_journal_are_taken_over(start_daemon, tmp_path, name):
    path = tmp_path / "kept.db"
    execute(path, (ROOT / f"tests/data/journal-{name}.sql").read_text())
    won = rows(path, "SELECT owner, namespace FROM leases JOIN orders ON seq = order_seq")
    daemon = start_daemon({"journal": {"path": str(path), "retention": "36500d"}}, [node("n")])
    assert total(daemon)["usd_from_rates"] == "0.00"
    kept = rows(tmp_path / "ledger.kept.db", "SELECT owner, namespace FROM leases WHERE over_us")
    assert won and sorted(kept) == sorted(won)


def test_tables_and_csv_agree_and_names_stay_text(start_daemon):
    objects = [node("gpu", gpus=4), node("spare", gpus=2, model="h100"),
               *old_lease("a", "akash1long", 1000), *old_lease("b", "=2+5", 100)]
    daemon = start_daemon(pricing(7.3), objects, token="secret-token")
    ask = ("earnings", "--url", daemon.url, "--token", "secret-token")

    printed = " ".join(run_bidgate(*ask, "--limit", "1").stdout.split())
    assert "akash1long 1 10.00 10.00 1 more owner 1 1.00 1.00" in printed
    assert "h100 0 0.00 -" in printed and "is an estimate: the configured rates" in printed
    assert "set journal.path" in printed

    exported = run_bidgate(*ask, "--csv")
    assert exported.returncode == 0 and "set journal.path" in exported.stderr
    table = list(csv.DictReader(io.StringIO(exported.stdout)))
    assert {row["owner"] for row in table} == {"", "akash1long", "'=2+5"}
    assert {row["gpu_model"] for row in table if row["idle_gpu_hours"]} == {"a100", "h100"}
    assert abs(sum(Decimal(row["usd"] or 0) for row in table) - 11) <= Decimal("0.02")
    served = described(daemon, "/v1/earnings?format=csv&owner=AKASH1LONG")
    assert {row["owner"] for row in csv.DictReader(io.StringIO(served))} == {"akash1long"}
    assert daemon.get("/v1/earnings?format=csv", auth=False).status == 401


def test_the_command_gets_every_page_of_a_long_csv(start_daemon):
    """Nine years of 200 owners are 21,600 rows."""
    objects = [node("gpu", cpu=256, gpus=200)]
    for each in range(200):
        objects += old_lease(f"lease{each}", f"akash1{each:038}", 11 * 8766)
    daemon = start_daemon(pricing(730), objects)
    first = f"{datetime.date.today().year - 9}-01"
    last = f"{datetime.date.today().year - 1}-12"
    query = f"/v1/earnings?from={first}&to={last}"
    whole = run_bidgate("earnings", "--url", daemon.url, "--from", first, "--to", last, "--csv")
    for text, owners in [(whole.stdout, 200), (daemon.get(query + "&format=csv").text, None)]:
        table = list(csv.DictReader(io.StringIO(text)))
        assert sum(Decimal(row["usd"]) for row in table) == Decimal(
            daemon.json(query)["total"]["usd"])
        named = {row["owner"] for row in table}
        assert len(named) == owners if owners else "(other owners)" in named


def test_bad_questions_name_their_fault(start_daemon):
    daemon = start_daemon({}, [node("n")])
    assert described(daemon, "/v1/earnings")["total"]["usd"] == "0.00"
    for query, words in [("from=2026-13", "not a month"), ("from=2026-05&to=2026-04", "is after"),
                         ("from=2000-01", "120 months"), ("limit=1001", "limit"),
                         ("format=xls", "csv"), ("after=x", "format=csv"), ("month=1", "month")]:
        assert words in described(daemon, "/v1/earnings?" + query, status=400)["detail"]
    for flags, words in [(["--from", "May"], "--from"), (["--csv", "--json"], "excludes"),
                         (["--csv", "--from", "2999-01"], "is after")]:
        result = run_bidgate("earnings", "--url", daemon.url, *flags)
        assert (result.returncode, result.stdout) == (2, "") and words in result.stderr


def test_the_chain_gives_what_was_paid_even_while_the_daemon_was_down(start_chain, follow):
    chain = start_chain()
    old = chain.old_lease(order(gpus=1), "20000", since=400, owner="akash1old")
    daemon = follow(chain, JOURNAL | pricing(900), [node("gpu", cpu=64, gpus=4)])
    whole = chain.offer(daemon, order(gpus=2), owner="akash1whole")
    chain.lease(whole)
    chain.commit(50)
    wait_for_tip(daemon, chain)

    daemon.stop()
    short = chain.order(order(cpu=2), owner="akash1short")
    chain.bid(short, "90000")
    chain.lease(short)
    chain.close(whole)
    chain.commit(30)
    chain.close(short, funds=1_230_000)
    chain.commit(5)
    daemon.start()

    def cents(uact):
        return str((Decimal(uact) / 10**6).quantize(Decimal("0.01")))

    paid = {"akash1old": cents(20000 * (chain.height - old.leased_height)),
            "akash1whole": cents(whole.paid), "akash1short": "1.23"}
    assert Decimal(paid["akash1whole"]) > 0

    def shown(listed, name):
        return {row[name]: row["usd"] for row in described(daemon, "/v1/earnings")[listed]}

    wait_until(lambda: shown("owners", "owner") == paid, lambda: f"{shown('owners', 'owner')}")
    by_model = {"unknown": paid["akash1old"], "a100": paid["akash1whole"], "none": "1.23"}
    wait_until(lambda: shown("models", "gpu_model") == by_model, "the models of the orders")
    assert not total(daemon)["estimated"]


def test_a_corrected_provider_address_leaves_none_of_the_others_leases(start_chain, follow):
    chain = start_chain()
    chain.old_lease(order(), "20000", since=400, owner="akash1theirs", provider=RIVAL)
    chain.old_lease(order(), "10000", since=400, owner="akash1ours")
    daemon = follow(chain, JOURNAL | {"chain": chain.config | {"provider": RIVAL}})

    def owners():
        return [row["owner"] for row in daemon.json("/v1/earnings")["owners"]]

    wait_until(lambda: owners() == ["akash1theirs"], "the other provider's lease")
    daemon.write_config(JOURNAL | {"chain": chain.config})
    wait_until(lambda: "akash1theirs" not in owners(), "the new address")
    chain.commit()
    wait_until(lambda: owners() == ["akash1ours"], lambda: f"only ours in {owners()}")
    assert total(daemon)["usd"] == "6.01"
    assert "akash1theirs" not in daemon.get("/v1/leases").text
