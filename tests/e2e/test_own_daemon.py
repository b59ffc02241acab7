"""How the commands find the daemon, its token and its journal."""

import json

import pytest

from support.builders import node, order
from support.daemon import ROOT, run_bidgate
from support.journal import JOURNAL, journal_of, wait_for_orders
from support.sdl import sdl
from support.waiting import free_port, wait_until

TOKEN = "0123456789abcdef"
COMMANDS = [("status",), ("capacity",), ("check", "-"), ("demand",), ("replay",)]
DEARER = "pricing: {usd_per_month: {cpu: 2}}\n"


@pytest.fixture
def own(start_daemon):
    daemon = start_daemon(JOURNAL, [node("n", 64, gpus=2)], token=TOKEN)
    assert daemon.bid(order())["bid"] and not daemon.bid(order(cpu=100))["bid"]
    wait_for_orders(daemon, 2)
    return daemon


def run(*arguments, stdin=None, **env):
    text = sdl() if stdin is None else stdin
    return run_bidgate(*arguments, stdin=text, env={name: str(env[name]) for name in env})


def test_every_command_works_with_no_flags(own):
    for env in ({"BIDGATE_CONFIG": own.config_path, "TMPDIR": "/nonexistent"},
                {"BIDGATE_URL": own.url, "BIDGATE_TOKEN": TOKEN},
                {"BIDGATE_URL": f"localhost:{own.port}", "BIDGATE_CONFIG": own.config_path}):
        for command in COMMANDS:
            result = run(*command, **env)
            assert result.returncode == 0, (command, env, result.stderr)
    tried = run("replay", "--config", "-", stdin=DEARER, BIDGATE_CONFIG=own.config_path)
    assert "1 at another price" in tried.stdout


def test_flags_come_before_the_environment_and_that_before_a_found_config(own):
    dead = f"http://127.0.0.1:{free_port()}"
    found = {"BIDGATE_CONFIG": own.config_path}
    assert dead in run("status", BIDGATE_URL=dead, **found).stderr
    assert "the token is wrong" in run("status", BIDGATE_TOKEN="other", **found).stderr
    wrong = {"BIDGATE_URL": dead, "BIDGATE_TOKEN": "other"}
    assert run("status", "--url", own.url, "--token", TOKEN, **wrong).returncode == 0
    assert run("status", "--config", own.config_path, **wrong).returncode == 0


def test_a_configs_token_goes_to_no_other_address(own, fake_provider):
    stranger = fake_provider({})
    for command in COMMANDS:
        run(*command, "--url", stranger.url, BIDGATE_CONFIG=own.config_path)
        run(*command, "--url", stranger.url, "--config", own.config_path)
        run(*command, BIDGATE_URL=stranger.url, BIDGATE_CONFIG=own.config_path)
    run("check", "-", "--url", stranger.url, BIDGATE_TOKEN=TOKEN, BIDGATE_CONFIG=own.config_path)
    assert len(stranger.requests) > 3 * len(COMMANDS)
    assert not any("Authorization" in seen.headers for seen in stranger.requests)


def test_a_config_with_a_mistake_still_leads_to_the_daemon(own, tmp_path):
    own.write_config(JOURNAL | {"mode": "enforced"})
    assert run("status", BIDGATE_CONFIG=own.config_path).returncode == 0

    (own.folder / "token").unlink()
    refused = run("status", BIDGATE_CONFIG=own.config_path).stderr
    assert "401" in refused and f"cannot read {own.folder}/token" in refused
    missing = {"BIDGATE_CONFIG": tmp_path / "missing.yaml", "BIDGATE_TOKEN": TOKEN}
    assert "missing.yaml" in run("status", **missing).stderr
    assert run("status", "--url", own.url, **missing).returncode == 0


def test_a_remote_replay_equals_one_of_the_file(own, tmp_path):
    # These fill several pages.
    large = order(volumes=[("beta3" + "x" * 100, 1)] * 30)
    large["resources"] *= 100
    for _ in range(4):
        own.bid(large)
    wait_for_orders(own, 6)
    copies = tmp_path / "copies"
    copies.mkdir()

    def replays(*flags):
        """Nothing if the journal went on between the two."""
        pair = [json.loads(run("replay", *source, "--json", *flags, stdin=DEARER,
                               BIDGATE_TOKEN=TOKEN, TMPDIR=copies).stdout)
                for source in (["--url", own.url], [journal_of(own)])]
        return pair[0]["to"] == pair[1]["to"] and pair

    for flags in ((), ("--config", "-", "--sweep", "--win-rate", "30%")):
        remote, local = wait_until(lambda: replays(*flags), "the journal to rest")
        assert remote == local and remote["orders"] == 6
    assert not list(copies.iterdir())
    assert run("replay", "--url", own.url, "--config", own.config_path, "--since", "1h").stdout


def test_a_remote_replay_that_cannot_run_says_why(own, start_daemon, fake_provider):
    assert "401" in run("replay", "--url", own.url).stderr
    assert "not both" in run("replay", "--url", own.url, journal_of(own)).stderr
    assert "TMPDIR" in run("replay", "--url", own.url, TMPDIR="/nonexistent").stderr
    assert "set journal.path" in run("replay", "--url", start_daemon({}, [node("n")]).url).stderr
    assert "older bidgate" in run("replay", "--url", fake_provider({}).url).stderr
    assert [own.get(f"/v1/journal?page={page}").status for page in ("9.0.0", "x")] == [400, 400]


def test_hook_config_check_and_plan_find_the_config(own):
    found = {"BIDGATE_CONFIG": own.config_path}
    hook = run("hook", "--url", "bidgate.invalid:8480", **found).stdout
    assert f"default_token='{TOKEN}'" in hook
    assert "default_url='http://bidgate.invalid:8480'" in hook
    assert f"default_url='{own.url}'" in run("hook", **found).stdout
    assert f"127.0.0.1:{own.port}" in run("config", "check", **found).stdout

    assert not own.bid(order(cpu=8, count=10))["bid"]
    wait_for_orders(own, 3)
    for flags in ((), ("--url", own.url)):
        plan = run("plan", "--catalog", ROOT / "config/catalog.yaml", "--json", *flags, **found)
        assert json.loads(plan.stdout)["nodes"], plan.stderr
