"""A config or token that is still being written is not applied, whoever owns it."""

import os
import signal

import pytest

from support.builders import node, order
from support.daemon import Daemon
from support.waiting import wait_until

PRICES = "pricing:\n  usd_per_month:\n    cpu: "
NOBODY = 65534


@pytest.fixture(params=["its own", "another's"])
def daemon(request, tmp_path):
    """Not yet started. Without CAP_LEASE, root asks about another's file as any user does."""
    stranger = request.param == "another's"
    if stranger and os.geteuid() != 0:
        pytest.skip("only root can give a file away")
    made = Daemon(tmp_path, {}, [node("n", cpu=8)], token="first",
                  prefix=["setpriv", "--bounding-set=-lease"] if stranger else [])
    made.head = made.config_path.read_text() + PRICES
    made.config_path.write_text(made.head + "2\n")
    made.give_away = lambda path: os.chown(path, NOBODY, NOBODY) if stranger else None
    made.give_away(made.config_path)
    made.give_away(tmp_path / "token")
    yield made
    made.stop()


def usd(daemon):
    return daemon.bid(order(), owner=None)["usd_per_month"]


def waits_for(daemon, name):
    check = daemon.health()["config"]
    return check["status"] == "warn" and f"writer of {daemon.folder / name} " in check["message"]


def in_place(daemon):
    return daemon.config_path.open("w", buffering=1)


def anew(daemon):
    daemon.config_path.unlink()
    writer = in_place(daemon)
    daemon.give_away(daemon.config_path)
    return writer


def renamed_too_soon(daemon):
    draft = daemon.folder / "draft"
    writer = draft.open("w", buffering=1)
    writer.write("# Written before the rename\n")
    daemon.give_away(draft)
    draft.replace(daemon.config_path)
    return writer


def test_a_stalled_writer_is_waited_for(daemon):
    daemon.start()
    price = "2.87"
    for rate, opened in enumerate([in_place, anew, renamed_too_soon], start=3):
        with opened(daemon) as writer:
            writer.write(daemon.head + "1\n    endpoint: 0\n")
            daemon.process.send_signal(signal.SIGHUP)
            wait_until(lambda: waits_for(daemon, "bidgate.yaml"), daemon.log)
            assert usd(daemon) == price
            writer.write(f"    memory: {rate - 1}.85\n")
        price = f"{rate}.87"
        wait_until(lambda: usd(daemon) == price, daemon.log)
    assert daemon.health()["config"]["status"] == "ok"


def test_half_a_token_opens_nothing(daemon):
    daemon.start()
    with (daemon.folder / "token").open("wb", buffering=0) as writer:
        writer.write(b"sec")
        daemon.process.send_signal(signal.SIGHUP)
        wait_until(lambda: waits_for(daemon, "token"), daemon.log)
        assert usd(daemon) == "2.87"
        writer.write(b"ond\n")
    daemon.token = "second"
    wait_until(lambda: daemon.get("/v1/decisions").status == 200)


def test_the_start_waits_for_a_writer(daemon):
    with daemon.config_path.open("wb", buffering=0) as writer:
        writer.write(f"{daemon.head}1".encode())
        daemon.start(wait=None)
        wait_until(lambda: "waiting for the writer" in daemon.log(), daemon.log)
        daemon.process.send_signal(signal.SIGHUP)
        writer.write(b"3\n")
    wait_until(lambda: "listening" in daemon.log() and daemon.get("/health").status == 200)
    assert usd(daemon) == "13.87"
