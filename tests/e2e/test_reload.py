"""The config changes under a running daemon."""

import concurrent.futures
import itertools
import signal
import threading

import yaml

from support.builders import codes, node, order
from support.daemon import Daemon
from support.waiting import free_port, wait_until

NODES = [node("n", cpu=8)]


def cpu_at(rate):
    return {"pricing": {"usd_per_month": {"cpu": rate}}}


def usd(daemon):
    return daemon.bid(order(), owner=None)["usd_per_month"]


def metric(daemon, name):
    lines = daemon.get("/metrics").text.splitlines()
    return next(float(line.split()[-1]) for line in lines if line.startswith(name + " "))


def config_says(daemon, words):
    wait_until(lambda: words in daemon.health()["config"]["message"], daemon.log)


def test_a_saved_change_applies_and_holds_survive(start_daemon):
    daemon = start_daemon({}, NODES)
    assert daemon.bid(order(cpu=6))["bid"]
    daemon.write_config(cpu_at(2))
    wait_until(lambda: usd(daemon) == "2.87")
    assert codes(daemon.bid(order(cpu=6))) == ["no_capacity"]

    daemon.write_config({"mode": "paused"})
    wait_until(lambda: codes(daemon.bid(order(), owner=None)) == ["paused"])


def test_sighup_reads_the_file_even_if_it_is_the_same(start_daemon):
    daemon = start_daemon({}, NODES)
    daemon.process.send_signal(signal.SIGHUP)
    wait_until(lambda: "config reloaded, and nothing changes" in daemon.log())


def test_a_configmap_is_swapped_by_symlink(tmp_path):
    daemon = Daemon(tmp_path, {}, NODES, token="first")

    def publish(version, config, token):
        (tmp_path / version).mkdir()
        (tmp_path / version / "bidgate.yaml").write_text(yaml.safe_dump(daemon.config | config))
        (tmp_path / version / "token").write_text(token)
        (tmp_path / "..new").symlink_to(version)
        (tmp_path / "..new").replace(tmp_path / "..data")

    publish("..1", {}, "first")
    for name in ("bidgate.yaml", "token"):
        (tmp_path / name).unlink()
        (tmp_path / name).symlink_to(f"..data/{name}")
    try:
        daemon.start()
        publish("..2", cpu_at(2), "first")
        wait_until(lambda: usd(daemon) == "2.87")

        publish("..3", cpu_at(2), "rotated-token")
        wait_until(lambda: daemon.get("/v1/decisions").status == 401)
        daemon.token = "rotated-token"
        assert usd(daemon) == "2.87"
        assert "rotated-token" not in daemon.log()
    finally:
        daemon.stop()


def test_a_bad_file_leaves_the_old_config_running(start_daemon):
    daemon = start_daemon(cpu_at(2), NODES, token="word")
    good = daemon.config_path.read_text()
    faults = [
        (lambda: daemon.config_path.write_text(good + "mdoe: paused\n"), 'did you mean "mode"'),
        (lambda: daemon.config_path.write_text(""), "the file is empty"),
        (daemon.config_path.unlink, "No such file"),
        (lambda: daemon.write_config({"owners": {"discounts": {"akash1x": 5}}}), "owner's entry"),
        (lambda: ((daemon.folder / "token").write_text(""), daemon.config_path.write_text(good)),
         "token is empty"),
    ]
    for fault, message in faults:
        fault()
        config_says(daemon, message)
        health = daemon.get("/health")
        assert health.status == 200 and "akash1x" not in health.text
        assert daemon.health()["config"]["status"] == "warn"
        assert usd(daemon) == "2.87"
    wait_until(lambda: metric(daemon, "bidgate_config_last_reload_successful") == 0)
    wait_until(lambda: metric(daemon, 'bidgate_config_reloads_total{result="error"}') >= 5)

    (daemon.folder / "token").write_text("word")
    config_says(daemon, "in effect")
    wait_until(lambda: metric(daemon, "bidgate_config_last_reload_successful") == 1)


def test_what_needs_a_restart_is_named_and_the_rest_applies(start_daemon):
    daemon = start_daemon({}, NODES)
    daemon.write_config(cpu_at(2) | {"server": {"listen": f"127.0.0.1:{free_port()}"},
                                     "journal": {"path": "journal.db"}})
    config_says(daemon, "restart bidgate to apply the change to server.listen, journal")
    assert usd(daemon) == "2.87"
    daemon.write_config(cpu_at(2))
    config_says(daemon, "in effect")


def test_reloads_under_load_lose_no_request(start_daemon):
    daemon = start_daemon({}, NODES)
    prices = {"2.47", "2.87", "3.87"}
    done = threading.Event()

    def ask(through_hook):
        seen = []
        while not done.is_set() and len(seen) < 20_000:
            if through_hook:
                result = daemon.hook(order(), owner="")
                assert result.returncode == 0, result.stderr
            seen.append(usd(daemon))
        return seen

    with concurrent.futures.ThreadPoolExecutor() as pool:
        clients = [pool.submit(ask, index == 0) for index in range(4)]
        try:
            for rate in itertools.islice(itertools.cycle([2, 3]), 30):
                daemon.write_config({"mode": "broken"})
                daemon.process.send_signal(signal.SIGHUP)
                daemon.write_config(cpu_at(rate))
                daemon.process.send_signal(signal.SIGHUP)
                wait_until(lambda: usd(daemon) == f"{rate}.87")
        finally:
            done.set()
        seen = [price for client in clients for price in client.result()]
    assert {"2.87", "3.87"} <= set(seen) <= prices
