"""The clock, the disk and signals: what is answered, what health says, and the recovery.

What the journal keeps through a kill or a full disk is in test_journal.py.
"""

import pathlib
import signal
import subprocess
import threading
import time

import pytest

from support.builders import OWNER, codes, order, pod
from support.follower import HOG, NODE, Follower
from support.journal import JOURNAL, wait_for_orders
from support.waiting import wait_until

# libfaketime cannot be loaded beside AddressSanitizer.
SHIFTED_CLOCK = """
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock, struct timespec *time) {
  int result = syscall(SYS_clock_gettime, clock, time);
  char sign;
  if (clock == CLOCK_REALTIME && syscall(SYS_readlinkat, -1, JUMP, &sign, 1) == 1)
    time->tv_sec += (sign == '+' ? 800 : -800) * 86400;
  return result;
}
"""


class WallClock:
    """Of the programs that are run with `env`."""

    def __init__(self, folder):
        library, self._jump = folder / "clock.so", folder / "jump"
        subprocess.run(
            ["cc", "-shared", "-fPIC", f'-DJUMP="{self._jump}"', "-x", "c", "-o", library, "-"],
            input=SHIFTED_CLOCK, text=True, check=True)
        self.env = {"LD_PRELOAD": str(library)}

    def jump(self, direction):
        """To years ahead of the true time for "+", and behind it for "-"."""
        self._jump.unlink(missing_ok=True)
        self._jump.symlink_to(direction)


@pytest.fixture
def clock(tmp_path):
    return WallClock(tmp_path)


@pytest.fixture
def follow(mock_api, start_daemon, tmp_path):
    mock_api.put(NODE)
    kubeconfig = mock_api.kubeconfig(tmp_path / "kubeconfig")
    return lambda **options: Follower(start_daemon, kubeconfig, **options)


def refuse_all(exchange, seen):
    exchange.refuse(503)
    return True


def test_the_clock_jumps(start_daemon, mock_api, clock, tmp_path):
    mock_api.put(NODE)
    daemon = start_daemon(
        {"cluster": {"kubeconfig": str(mock_api.kubeconfig(tmp_path / "kubeconfig"))}},
        env=clock.env)
    assert daemon.bid(order(cpu=6))["bid"]

    for direction in "+-":
        clock.jump(direction)
        assert codes(daemon.bid(order(cpu=6))) == ["no_capacity"], "the hold stays"
        assert daemon.get("/health").status == 200, "and so does the view"
    wait_until(lambda: daemon.log().count(OWNER) == 3, "the log")
    years = [line[:4] for line in daemon.log().splitlines() if OWNER in line]
    assert years[2] < years[0] < years[1], "the daemon's wall clock did jump"
    times = [entry["time"] for entry in daemon.json("/v1/decisions")["decisions"]]
    assert times == sorted(times, reverse=True)


def test_the_clock_is_set_back_and_the_view_still_ages(mock_api, follow, clock):
    follower = follow(env=clock.env)
    serve, mock_api.intercept = mock_api.intercept, refuse_all
    clock.jump("-")
    follower.stops_bidding("HTTP 503")
    mock_api.put(HOG)
    mock_api.intercept = serve
    follower.recovers_without_a_wrong_bid()


def test_the_clock_is_set_back_across_a_restart_and_holds_still_end(start_daemon, clock):
    daemon = start_daemon(JOURNAL, [NODE], env=clock.env)
    assert daemon.bid(order(cpu=6))["bid"]
    daemon.stop()
    clock.jump("-")
    daemon.start()
    assert codes(daemon.bid(order(cpu=6), "")) == ["no_capacity"]
    wait_for_orders(daemon, 2)
    daemon.write_config(JOURNAL | {"holds": {"ttl": "1s"}})
    daemon.process.send_signal(signal.SIGHUP)
    wait_until(lambda: daemon.bid(order(cpu=6), "")["bid"], "the hold to end")
    assert daemon.health()["journal"]["status"] == "ok"


def test_the_daemon_is_suspended_for_longer_than_its_view_lasts(mock_api, follow):
    follower = follow()
    follower.daemon.process.send_signal(signal.SIGSTOP)
    stopped = time.monotonic()
    mock_api.put(*(pod("small", "secret-node", cpu=0) for _ in range(2000)), HOG)
    wait_until(lambda: time.monotonic() - stopped > 4, "the view to be too old")
    follower.daemon.process.send_signal(signal.SIGCONT)
    follower.recovers_without_a_wrong_bid()


def test_killed_in_the_middle_of_a_list_it_waits_for_a_whole_one(mock_api, follow):
    follower = follow(config=JOURNAL)
    follower.has_free(8)
    asked, killed = threading.Event(), threading.Event()

    def never_the_last_page(exchange, seen):
        if "continue" not in seen.query:
            return False
        asked.set()
        killed.wait(60)
        return refuse_all(exchange, seen)
    serve, mock_api.intercept = mock_api.intercept, never_the_last_page
    mock_api.page_size = 1
    mock_api.put(pod("small", "secret-node", cpu=0), HOG)
    mock_api.force_relist("pods")
    assert asked.wait(60)
    follower.daemon.kill()
    killed.set()
    hook = follower.daemon.hook(order())
    assert (hook.returncode, hook.stdout) == (1, "")

    follower.daemon.start(wait="/livez")
    assert follower.codes(3) == ["inventory_stale"], "the journal's old view is not used"
    follower.stops_bidding("pods: HTTP 503")
    mock_api.intercept = serve
    follower.recovers_without_a_wrong_bid()


def test_the_disk_is_full_from_the_start_for_the_journal_and_the_log(start_daemon, tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    if subprocess.run([*mount, 'mount -t tmpfs none "$0"', disk]).returncode != 0:
        pytest.skip("no mount namespace to put a small disk in")
    script = ('mount -t tmpfs -o size=8m none "$0" && head -c 8M /dev/zero >"$0/filler" && '
              'exec "$@" 2>>"$0/log"')
    daemon = start_daemon({"journal": {"path": str(disk / "journal.db")}}, [NODE],
                          prefix=[*mount, script, disk])
    inside = pathlib.Path(f"/proc/{daemon.process.pid}/root{disk}")
    wait_until(lambda: "full" in daemon.health()["journal"]["message"], daemon.health)
    assert daemon.hook(order()).stdout == "5.745402\n"
    assert daemon.get("/health").status == 200

    (inside / "filler").unlink()
    wait_until(lambda: daemon.health()["journal"]["status"] == "ok", daemon.health)
    assert daemon.bid(order(), "akash1later")["bid"]
    wait_until(lambda: "akash1later" in (inside / "log").read_text(), "the log to go on")
