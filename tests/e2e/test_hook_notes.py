"""A pause or a ban that the hook has seen holds while the daemon is away."""

import concurrent.futures
import os
import subprocess

import pytest

from support.builders import OWNER, node, order
from support.daemon import fallback_hook
from support.waiting import wait_until

SPAM = "akash1spam"


class Provider:
    """A hook with a fallback that bids 42, its two folders, and its daemon."""

    def __init__(self, daemon, folder):
        self.daemon = daemon
        self.script = fallback_hook(folder)
        self.home, self.tmp = folder / "home of [the] provider", folder / "tmp"
        self.home.mkdir()
        self.tmp.mkdir()

    def hook(self, owner=OWNER, wanted=None):
        return self.daemon.hook(wanted or order(), owner, script=self.script, PATH="/nonexistent",
                                AKASH_HOME=str(self.home), TMPDIR=str(self.tmp))

    def falls_back(self, *owners):
        return [self.hook(owner).stdout == "42\n" for owner in owners]

    def restart(self, config, wait="/livez"):
        self.daemon.stop()
        self.daemon.write_config(config)
        self.daemon.start(wait)


@pytest.fixture
def provider(start_daemon, tmp_path):
    return lambda config: Provider(start_daemon(config, [node("n", 64)], wait="/livez"), tmp_path)


@pytest.mark.parametrize("lifted_by", [order(), order(cpu=100)], ids=["a bid", "a decline"])
def test_a_pause_holds_until_the_daemon_says_otherwise(provider, lifted_by):
    site = provider({"mode": "paused"})
    with concurrent.futures.ThreadPoolExecutor(32) as pool:
        answers = {result.stderr for result in pool.map(site.hook, [OWNER] * 32)}
    assert answers == {"paused: the provider has paused bidding\n"}
    site.daemon.stop()
    assert site.falls_back(OWNER, "akash1other") == [False, False]
    assert site.hook("").stderr == "paused\n"

    site.restart({})
    site.hook(wanted=lifted_by)
    site.daemon.stop()
    assert site.falls_back(OWNER) == [True]


def test_the_decline_says_how_to_lift_it(provider):
    site = provider({"mode": "paused"})
    site.hook("")
    site.daemon.stop()
    declined = site.hook()
    assert (declined.returncode, declined.stdout) == (1, "")
    subprocess.run(["bash", "-c", declined.stderr.split("To lift it: ")[1]], check=True)
    assert site.falls_back(OWNER) == [True]


def test_a_ban_outlasts_answers_that_say_nothing_of_the_owner(provider, text_server):
    site = provider({"owners": {"deny": [SPAM]}})
    assert "owner_denied" in site.hook(SPAM.upper()).stderr
    site.restart({"mode": "paused"})
    assert "paused" in site.hook(SPAM).stderr
    site.restart({"owners": {"deny_url": text_server.url("/missing")}})
    wait_until(lambda: "source_stale" in site.hook(SPAM).stderr, "the list to fail")
    site.daemon.stop()
    assert site.falls_back(SPAM, SPAM + "x", OWNER) == [False, True, True]

    site.restart({})
    assert site.hook(SPAM).returncode == 0
    site.daemon.stop()
    assert site.falls_back(SPAM) == [True]


def test_odd_owners_get_a_note_each_and_no_more(provider):
    site = provider({"owners": {"allow": [OWNER]}})
    odd = ["", "../../x", "a/b", "*", "$(false) -n", "x" * 128]
    assert all("owner_denied" in site.hook(owner).stderr for owner in odd)
    site.daemon.stop()
    assert not any(site.falls_back(*odd))
    assert all(site.falls_back("a%2Fb", "a_b", "?", OWNER))
    assert [note.stat().st_mode & 0o777 for note in site.home.iterdir()] == [0o600] * len(odd)


def test_it_makes_do_with_the_folders_that_there_are(provider):
    site = provider({"mode": "paused"})
    site.home.rmdir()
    site.tmp.rmdir()
    assert "an outage would lift it" in site.hook().stderr
    site.tmp.mkdir()
    assert site.hook().stderr == "paused: the provider has paused bidding\n"
    site.daemon.stop()
    assert site.falls_back(OWNER) == [False]


def test_a_link_or_a_pipe_in_a_notes_place_is_left_alone(provider, tmp_path):
    site = provider({"mode": "paused"})
    name = f"bidgate-{os.geteuid()}-127.0.0.1-{site.daemon.port}.paused"
    precious = tmp_path / "precious"
    precious.write_text("as it was")
    (site.home / name).symlink_to(precious)
    os.mkfifo(site.tmp / name)
    assert "an outage would lift it" in site.hook().stderr
    site.daemon.stop()
    assert site.falls_back(OWNER) == [True]
    site.restart({})
    assert site.hook().returncode == 0 and precious.read_text() == "as it was"
