"""`bidgate check`, `bidgate capacity` and `bidgate status`."""

import json
import os
import pty
import signal
import subprocess
import threading

from support.builders import node, order, pod
from support.daemon import BINARY, clean_env, run_bidgate
from support.fake_provider import status_of
from support.sdl import SECRET, linked, sdl, sdl_of
from support.waiting import free_port

TOKEN = "t" * 32
HOSTILE = "\x1b[2J\x9b31m\u202e\r\nforged row"


def urls(*providers):
    return [word for provider in providers for word in ("--url", provider.url)]


def check(text, *arguments, **options):
    return run_bidgate("check", "-", "--timeout", "60", *arguments, stdin=text, **options)


def rows(result):
    return [" ".join(line.split()) for line in result.stdout.splitlines()]


def test_who_would_bid_and_which_change_brings_the_most(start_daemon, fake_provider):
    dear = start_daemon({"pricing": {"usd_per_month": {"cpu": 3}}}, [node("n", 64)])
    cheap, of_22, of_16 = (start_daemon({}, [node("n", cpus)]) for cpus in (64, 22, 16))
    plain = fake_provider({"/status": status_of((20, 0))}, tls=True)
    dead = f"http://127.0.0.1:{free_port()}"
    arguments = ["--url", dead, *urls(plain, dear, of_22, cheap, of_16)]

    result = check(sdl(cpu=32), *arguments)
    assert result.returncode == 0
    lines = rows(result)
    assert lines[0] == "anywhere: 2 of 6 would bid. The maximum is 1000000 uact a block."
    assert lines[2:4] == [f"{cheap.url} bid 121.118655 52.07", f"{dear.url} bid 225.326755 96.87"]
    assert lines[4].startswith(f"{of_22.url} no bid no_capacity: 0 of 1 node fit")
    assert lines[6].startswith(f"{plain.url} no (room only) no_capacity")
    assert lines[7].startswith(f"{dead} no answer cannot connect")
    assert lines[10:13] == ["+3 lower `web` from 32 to 16 CPU (1 room only)",
                            "+2 lower `web` from 32 to 20 CPU (1 room only)",
                            "+1 lower `web` from 32 to 22 CPU"]

    [group] = json.loads(check(sdl(cpu=32), *arguments, "--json").stdout)["groups"]
    assert (group["bids"], group["providers"][0]["price"]) == (2, "121.118655")
    assert group["changes"][1]["gained"] == [plain.url, of_22.url]

    assert check(sdl(cpu=32), *urls(of_22), "--url", dead).returncode == 1
    assert check(sdl(cpu=8, gpus=0), *urls(plain)).returncode == 0
    assert check(sdl(), "--url", dead).returncode == 2


def test_room_that_a_change_loses_cancels_no_bid(start_daemon, fake_provider):
    scattered = start_daemon({}, [node(name, 32, gpus=4) for name in "ab"])
    plain = fake_provider({"/status": status_of((20, 8))}, tls=True)
    result = check(sdl(cpu=16, gpus=8), *urls(scattered, plain))
    assert any(line.startswith("+1 split") and "loses 1" in line for line in rows(result))


def test_room_for_an_interconnect_group_is_a_node_for_each_replica(fake_provider):
    plain = fake_provider({"/status": status_of((20, 8), (20, 8))}, tls=True)
    assert [check(sdl_of(linked(arch="arm64"), count=count), *urls(plain)).returncode
            for count in (2, 3)] == [0, 1]


def test_a_model_in_capitals_gets_no_bid_as_on_akash(start_daemon):
    result = check(sdl(gpus=1, models=["A100"]), *urls(start_daemon({}, [node("n", gpus=1)])))
    assert result.returncode == 1 and "a100 is free" in result.stdout


def test_a_change_counts_the_bids_that_it_loses(start_daemon):
    has_a100, has_t4 = (start_daemon({}, [node("n", gpus=1, model=one)]) for one in ("a100", "t4"))
    result = check(sdl(gpus=1), *urls(has_a100, has_t4, has_t4))
    assert "+1 t4 is free: use it for `web` instead of a100 (gains 2, loses 1)" in rows(result)
    assert "MORE BIDS" not in check(sdl(gpus=1), *urls(has_a100, has_t4)).stdout


def test_no_secret_and_no_token_reaches_a_stranger(start_daemon, fake_provider, tmp_path):
    own = start_daemon({}, [node("n")], token=TOKEN)
    stranger = fake_provider({"/status": status_of((1, 0))})
    unverified = fake_provider({"/status": status_of((1, 0)), "/v1/check": {"groups": []}},
                               tls=True)
    listed = tmp_path / "providers.txt"
    listed.write_text(f"\ufeff# mine\r\n{own.url}/  {TOKEN}\r\n\r\n{stranger.url} # theirs\r\n"
                      f"{unverified.url} other-token\r\n")

    assert "1 of 3 would bid" in check(sdl(cpu=2), "--providers", listed).stdout
    from_env = {"BIDGATE_URL": own.url, "BIDGATE_TOKEN": TOKEN}
    assert "1 of 2 would bid" in check(sdl(cpu=2), *urls(own, stranger), env=from_env).stdout
    assert check(sdl(cpu=2), *urls(stranger), env=from_env).returncode == 1
    assert run_bidgate("capacity", "--providers", listed, env=from_env).returncode == 0
    refused = check(sdl(), *urls(own, stranger), "--token", TOKEN)
    assert refused.returncode == 2 and "a token is for one provider" in refused.stderr
    assert "401" in check(sdl(), *urls(own)).stdout

    assert any('"cpu"' in seen.body for seen in stranger.requests)
    for seen in stranger.requests + unverified.requests:
        assert "Authorization" not in seen.headers and SECRET not in seen.body
    assert {(seen.method, seen.path) for seen in unverified.requests} == {("GET", "/status")}


def test_a_list_of_providers_as_people_type_it(start_daemon, tmp_path):
    url = start_daemon({}, [node("n")]).url
    listed = tmp_path / "providers.txt"
    for line_end in ("\n", "\r\n", "\r"):
        listed.write_bytes(line_end.join(["# mine", url, "", url.removeprefix("http://")]).encode())
        assert "2 of 2 would bid" in check(sdl(), "--providers", listed).stdout
    for line in (f"{url}/,{TOKEN}", f"{url}/; {TOKEN}", f"{url} {url}"):
        listed.write_text(f"# mine\n{line}\n")
        refused = check(sdl(), "--providers", listed)
        assert refused.returncode == 2 and "providers.txt: line 2: a " in refused.stderr
        assert TOKEN not in refused.stdout + refused.stderr


def test_a_hundred_providers_are_asked_at_once(start_daemon, fake_provider):
    live = start_daemon({}, [node("n")])
    # None of these is answered until all of them have been asked.
    together = threading.Barrier(90)
    slow = fake_provider({"/v1/check": live.post("/v1/check", sdl()).text},
                         before=lambda: together.wait(60))
    result = check(sdl(), "--url", *[slow.url] * 90, *[live.url] * 10)
    assert "100 of 100 would bid" in result.stdout


def test_a_hung_provider_is_one_row(start_daemon):
    live, hung = (start_daemon({}, [node("n")]) for _ in range(2))
    hung.process.send_signal(signal.SIGSTOP)
    result = run_bidgate("check", "-", *urls(hung, live), "--timeout", "5", "--json", stdin=sdl())
    bid, silence = json.loads(result.stdout)["groups"][0]["providers"]
    assert (result.returncode, bid["url"], bid["bid"]) == (0, live.url, True)
    assert silence["url"] == hung.url and "5 s" in silence["error"]


def test_a_hostile_providers_text_stays_text(start_daemon, fake_provider):
    daemon = start_daemon({}, [node("n", 8, gpus=1)])
    answer = daemon.post("/v1/check", sdl(gpus=1, models=["t4"])).text.replace("a100", "MARK")
    answers = {"/v1/check": answer.replace("no such", "MARK"),
               "/v1/capacity": daemon.get("/v1/capacity").text.replace("a100", "MARK"),
               "/v1/inventory": daemon.get("/v1/inventory").text.replace('"n"', '"MARK"')}
    hostile = fake_provider({path: text.replace("MARK", json.dumps(HOSTILE)[1:-1])
                             for path, text in answers.items()})
    garbled = fake_provider({"/v1/check": {"groups": [{"bid": HOSTILE}]}, "/v1/capacity": HOSTILE})
    for flags in ([], ["--json"]):
        for result in (check(sdl(gpus=1, models=["t4"]), *urls(hostile, garbled), *flags),
                       run_bidgate("capacity", *urls(hostile, garbled), *flags),
                       run_bidgate("status", *urls(hostile), *flags)):
            assert result.returncode in (0, 1) and "forged row" in result.stdout
            assert not set(result.stdout) & set("\x1b\x9b\r") and "\nforged" not in result.stdout
            assert flags or "\u202e" not in result.stdout


def test_capacity_across_providers(start_daemon, fake_provider):
    whole = start_daemon({}, [node("n", 96, gpus=8, model="h100")])
    scattered = start_daemon({}, [node(name, gpus=gpus) for name, gpus in zip("abc", (3, 3, 2))])
    plain = fake_provider({"/status": status_of((30, 4), (50, 1), (60, 0))}, tls=True)

    def capacity(*arguments):
        return run_bidgate("capacity", *urls(whole, scattered, plain), "--timeout", "1m",
                           *arguments)

    lines = rows(capacity())
    assert f"{scattered.url} a100 8 3 16 64Gi 1000Gi 396.80" in lines
    assert f"{plain.url} none 60 64Gi 100Gi room only" in lines
    assert f"{plain.url} unknown 5 4 30 64Gi 100Gi room only" in lines

    found = json.loads(capacity("--gpus", 4, "--json").stdout)["providers"]
    assert [(one["url"], one["room_only"], one["gpus"][0]["max_per_replica"]) for one in found] == [
        (whole.url, False, 8), (plain.url, True, 4)]
    assert [line.split()[0] for line in rows(capacity("--model", "A100"))[1:2]] == [scattered.url]
    assert capacity("--gpus", 9).returncode == 1


def test_capacity_shows_the_replica_with_the_most_memory_too(start_daemon):
    daemon = start_daemon({}, [node("fast", 64, "8Gi"), node("roomy", 4, "512Gi")])
    assert rows(run_bidgate("capacity", *urls(daemon)))[1].endswith(
        "none 64 8Gi 1000Gi 128.80 (or 4 CPU with 512Gi)")
    [found] = json.loads(run_bidgate("capacity", *urls(daemon), "--json").stdout)["providers"]
    assert found["cpu_only"]["most_memory"]["memory_bytes"] == 512 << 30


def on_a_terminal(*arguments, **env):
    ours, theirs = pty.openpty()
    subprocess.run([BINARY, *arguments], stdout=theirs, env=clean_env(**env), check=True)
    output = os.read(ours, 65536).decode()
    os.close(ours)
    os.close(theirs)
    return output


def test_status(start_daemon):
    daemon = start_daemon({"reserve": {"per_idle_gpu": {"cpu": 8}}}, [
        node("cpu-1", 32), node("gpu-1", 64, gpus=4), pod("miner", "gpu-1", 40, "16Gi"),
    ], token=TOKEN)
    assert daemon.bid(order(cpu=8))["bid"]
    result = run_bidgate("status", "--config", daemon.config_path)
    lines = rows(result)
    assert lines[2] == "cpu-1 [++++............] 0/32 [................] 0B/64Gi 0B/1000Gi"
    assert lines[3] == ("gpu-1 [##########~~~~~~] 40/64 [####............] 16Gi/64Gi 0B/1000Gi "
                        "[................] 0/4 a100 4 idle, 1 stranded")
    assert lines[-1] == "Closed to CPU-only orders by the GPU reserve: gpu-1"
    assert result.returncode == 0 and "\x1b" not in result.stdout

    env = {"BIDGATE_TOKEN": TOKEN}
    assert "\x1b[" in on_a_terminal("status", *urls(daemon), **env)
    assert "\x1b[" not in on_a_terminal("status", *urls(daemon), NO_COLOR="1", **env)
    as_json = run_bidgate("status", *urls(daemon), "--json", env=env)
    assert json.loads(as_json.stdout) == daemon.json("/v1/inventory")
    refused = run_bidgate("status", *urls(daemon))
    assert refused.returncode == 2 and "401" in refused.stderr
