"""The hook as the provider runs it, and the command that fills it in."""

import base64
import concurrent.futures
import contextlib
import json
import shutil
import signal
import socket
import subprocess
import time

import pytest
import yaml

from support.builders import node, order, pod
from support.daemon import BINARY, HOOK, ROOT, clean_env, run_bidgate, run_hook
from support.waiting import free_port

RESERVE = {"reserve": {"per_idle_gpu": {"cpu": 8}}}
IDLE_GPUS = [node("gpu-1", 96, "768Gi", gpus=8), pod("miner", "gpu-1", cpu=26)]
TOKEN = "0123456789abcdef'\"$(false)`false`\\&"
BID = (0, "5.745402\n", "")
PROVIDER_TIMEOUT = 10


def outcome(result):
    return result.returncode, result.stdout, result.stderr


def assert_declined(result, cause):
    assert (result.returncode, result.stdout) == (1, "") and cause in result.stderr, result
    assert result.stderr.count("\n") == 1


def url_of(listener):
    return f"http://127.0.0.1:{listener.getsockname()[1]}"


def test_it_bids_and_declines_with_no_program_on_the_path(start_daemon):
    daemon = start_daemon(RESERVE, IDLE_GPUS, token=TOKEN)
    assert outcome(daemon.hook(order(), PATH="/nonexistent")) == BID
    assert_declined(daemon.hook(order(cpu=16), PATH="/nonexistent"), "gpu_reserve: 16 CPU would")


def test_with_no_owner_it_gives_only_the_codes(start_daemon):
    result = start_daemon(RESERVE, IDLE_GPUS).hook(order(cpu=16, amount="1"), owner="")
    assert result.returncode == 1
    assert sorted(result.stderr.split()) == ["gpu_reserve", "price_too_low"]


def test_a_refusal_names_its_cause(start_daemon):
    daemon = start_daemon({}, IDLE_GPUS, token=TOKEN)
    assert_declined(daemon.hook(order(), BIDGATE_TOKEN="no"), "Unauthorized: the token is wrong")
    assert_declined(daemon.hook('{"resources": []}'), "400 Bad Request: ")
    assert_declined(daemon.hook('{"resources": [{"cpu": "two"}]}'), 'not "two"')
    assert_declined(daemon.hook(" " * 1_500_000), "413")


def test_the_owner_cannot_add_a_header(start_daemon):
    daemon = start_daemon({}, IDLE_GPUS)
    for owner in ["a\r\nAccept: application/json", "a\nb", "a\r\n\r\nGET /livez HTTP/1.1"]:
        assert_declined(daemon.hook(order(), owner), "AKASH_OWNER")
    assert outcome(daemon.hook(order(), "%s\\r\\n$(false)*")) == BID
    owners = [entry["owner"] for entry in daemon.json("/v1/decisions")["decisions"]]
    assert owners == ["%s\\r\\n$(false)*"]


def test_the_order_arrives_whole_in_any_locale(start_daemon):
    daemon = start_daemon({}, IDLE_GPUS)
    text = json.dumps({"note": "é漢\\%s" * 30_000} | order(), ensure_ascii=False, indent=2)
    for locale in [{}, {"LANG": "C.UTF-8"}, {"LC_ALL": "C.UTF-8"}]:
        assert outcome(daemon.hook(text, **locale)) == BID


def test_the_url_as_people_write_it(start_daemon):
    daemon = start_daemon({}, IDLE_GPUS)
    for url in [daemon.url + "/", f"127.0.0.1:{daemon.port}", f"http://localhost:{daemon.port}",
                daemon.url + "/v1/bid", daemon.url + "\r\n", f" {daemon.url} ", daemon.url.upper()]:
        assert outcome(daemon.hook(order(), BIDGATE_URL=url)) == BID
    assert_declined(daemon.hook(order(), BIDGATE_URL=f"https://127.0.0.1:{daemon.port}"), "http://")


def test_the_daemon_is_down():
    result = run_hook(order(), BIDGATE_URL=f"http://127.0.0.1:{free_port()}")
    assert_declined(result, "unreachable: Connection refused")


def test_the_daemon_hangs(start_daemon):
    daemon = start_daemon({}, IDLE_GPUS)
    daemon.process.send_signal(signal.SIGSTOP)
    started = time.monotonic()
    assert_declined(daemon.hook(order(), BIDGATE_TIMEOUT=""), "no answer in 4 s")
    assert time.monotonic() - started < PROVIDER_TIMEOUT


def test_no_timeout_setting_makes_it_wait_for_ever():
    with socket.create_server(("127.0.0.1", 0)) as mute:
        for timeout, cause in [("0.2s", "no answer in 0.2 s"), ("0", "BIDGATE_TIMEOUT"),
                               ("-1", "BIDGATE_TIMEOUT"), ("500ms", "BIDGATE_TIMEOUT")]:
            result = run_hook(order(), BIDGATE_URL=url_of(mute), BIDGATE_TIMEOUT=timeout)
            assert_declined(result, cause)


def test_the_backlog_is_full():
    with socket.create_server(("127.0.0.1", 0), backlog=0) as listener:
        with socket.create_connection(listener.getsockname()):
            with pytest.raises(TimeoutError):
                socket.create_connection(listener.getsockname(), timeout=0.2)
            result = run_hook(order(), BIDGATE_URL=url_of(listener), BIDGATE_TIMEOUT="0.5")
    assert_declined(result, "no answer in 0.5 s")


def test_it_gives_up_even_if_its_parent_ignores_signals(tmp_path):
    parent = tmp_path / "parent"
    parent.write_text(f"#!/bin/bash\ntrap '' PIPE TERM INT HUP\nexec '{HOOK}'\n")
    parent.chmod(0o755)
    with socket.create_server(("127.0.0.1", 0)) as mute:
        result = run_hook(order(), script=parent, BIDGATE_URL=url_of(mute), BIDGATE_TIMEOUT="0.2")
    assert_declined(result, "no answer in 0.2 s")


def hook_answered_with(answer, **options):
    with socket.create_server(("127.0.0.1", 0)) as listener, \
            concurrent.futures.ThreadPoolExecutor() as pool:
        listener.settimeout(60)
        result = pool.submit(run_hook, order(), BIDGATE_URL=url_of(listener), **options)
        with listener.accept()[0] as client:
            with contextlib.suppress(OSError):  # The hook hangs up on a long answer.
                client.sendall(answer)
                client.shutdown(socket.SHUT_WR)
            return result.result()


@pytest.mark.parametrize("body", [
    "bid 12", "bid \n", "bid .5\n", "bid 5.\n", "bid 1e3\n", "bid -1\n", "bid 1.2.3\n",
    "bid 1\n2\n", "<html>\n", "",
])
def test_nothing_but_a_whole_number_reaches_stdout(body):
    result = hook_answered_with(b"HTTP/1.1 200 OK\r\n\r\n" + body.encode())
    assert_declined(result, "neither a bid nor a decline")


def test_another_server_answers_with_a_large_page():
    result = hook_answered_with(b"HTTP/1.1 200 OK\r\n\r\n" + b"x" * 3_000_000)
    assert_declined(result, "neither a bid nor a decline")


def test_the_connection_closes_with_no_answer():
    assert_declined(hook_answered_with(b""), "closed the connection")


def printed_hook(folder, *arguments):
    result = run_bidgate("hook", *arguments)
    assert result.returncode == 0, result.stderr
    script = folder / "hook.sh"
    script.write_text(result.stdout)
    script.chmod(0o755)
    return script


def test_the_printed_hook_needs_no_environment(start_daemon, tmp_path):
    daemon = start_daemon({}, IDLE_GPUS, token=TOKEN)
    for arguments in [("--url", daemon.url, "--token-file", daemon.folder / "token"),
                      ("--url", daemon.url + "/", "--token", TOKEN),
                      ("--config", daemon.config_path)]:
        assert outcome(run_hook(order(), script=printed_hook(tmp_path, *arguments))) == BID


def test_values_survive_the_providers_chart(tmp_path):
    (tmp_path / "old.sh").write_text("#!/bin/bash\n\tcat <<EOF\n  1\nEOF\n")
    arguments = ("hook", "--token", TOKEN, "--fallback", tmp_path / "old.sh")
    encoded = yaml.safe_load(run_bidgate(*arguments, "--values").stdout)["bidpricescript"]
    # The chart decodes it, and indents it into a block of a ConfigMap.
    block = "".join("    " + line for line in base64.b64decode(encoded).decode().splitlines(True))
    assert yaml.safe_load("script: |\n" + block)["script"] == run_bidgate(*arguments).stdout


OLD = """#!/bin/bash
read -r order
[[ $order == '{"resources"'*'}' && $AKASH_OWNER == akash1tenant && -z ${LC_ALL-} ]] || exit 3
cat << 'END_OF_FALLBACK' > /dev/null
END_OF_FALLBACK
[[ $order != *'"cpu": 2000'* ]] || { echo too big >&2; exit 1; }
echo 42
"""


def test_the_fallback_runs_only_when_the_daemon_cannot_be_reached(start_daemon, tmp_path):
    daemon = start_daemon(RESERVE, IDLE_GPUS, token=TOKEN)
    old = tmp_path / "old.sh"
    old.write_text(OLD)
    script = printed_hook(tmp_path, "--config", daemon.config_path, "--fallback", old)
    old.unlink()
    assert outcome(run_hook(order(), script=script)) == BID
    assert_declined(run_hook(order(cpu=16), script=script), "gpu_reserve")
    assert_declined(run_hook(order(), script=script, BIDGATE_TOKEN="wrong"), "401")

    old_bid = (0, "42\n", "")
    assert outcome(hook_answered_with(b"HTTP/1.1 502 Gateway\r\n\r\n", script=script)) == old_bid
    daemon.process.send_signal(signal.SIGSTOP)
    assert outcome(run_hook(order(), script=script, BIDGATE_TIMEOUT="0.5")) == old_bid
    daemon.stop()
    assert outcome(run_hook(order(), script=script)) == old_bid
    assert_declined(run_hook(order(cpu=2), script=script), "too big")


@pytest.mark.parametrize("saved", [
    b"\xef\xbb\xbf" + OLD.replace("\n", "\r\n").encode(),
    base64.encodebytes(OLD.encode()),
    b"echo 42",
    b"#!/usr/bin/env sh\necho 42\n",
    b"#!/usr/bin/python3\nimport json, sys\nprint(41 + len(json.load(sys.stdin)['resources']))\n",
    b"#!/bin/bash\n" + b"# padding\n" * 30_000 + b"echo 42\n",
], ids=["windows", "base64", "no interpreter", "env", "python", "large"])
def test_the_fallback_as_people_save_it(tmp_path, saved):
    old = tmp_path / "old.sh"
    old.write_bytes(saved)
    script = printed_hook(tmp_path, "--url", f"127.0.0.1:{free_port()}", "--fallback", old)
    assert outcome(run_hook(order(), script=script)) == (0, "42\n", "")


@pytest.mark.parametrize("arguments, stdin, cause", [
    (["--url", "https://127.0.0.1"], "", "http://"),
    (["--url", "http://a b"], "", "URL"),
    (["--token", "two\nlines"], "", "one line"),
    (["--token-file", "-"], "\n", "empty"),
    (["--fallback", "/nonexistent/old.sh"], "", "/nonexistent/old.sh"),
    (["--fallback", "/dev/stdin"], "", "empty"),
    (["--fallback", "-"], "\x7fELF\x02\x00", "plain text"),
    (["--fallback", "-"], "#" * (513 << 10), "512"),
    (["--fallback", HOOK], "", "own hook"),
    (["--values", "--url", "bidgate.invalid:8480"], "", "no token"),
], ids=range(10))
def test_a_bad_option_prints_no_hook(arguments, stdin, cause):
    result = run_bidgate("hook", *arguments, stdin=stdin)
    assert (result.returncode, result.stdout) == (2, "") and cause in result.stderr


@pytest.mark.parametrize("arguments, warning", [
    (["--url", "bidgate.invalid:8480"], "has no token"),
    (["--values", "--token", TOKEN], "is that pod itself"),
    (["--values", "--token", TOKEN, "--url", "bidgate.invalid:8480"], ""),
    ([], ""),
])
def test_a_hook_that_needs_more_to_work_is_pointed_out(arguments, warning):
    result = run_bidgate("hook", *arguments)
    assert result.returncode == 0 and result.stdout and TOKEN not in result.stderr
    assert warning in result.stderr and bool(warning) == bool(result.stderr)


def test_the_sample_shows_a_decline_and_a_bid(tmp_path):
    sample = shutil.copytree(ROOT / "config/sample", tmp_path / "sample")
    config = sample / "bidgate.yaml"
    config.write_text(config.read_text().replace(":8480", f":{free_port()}"))
    command = ["bash", "-c", 'source scripts/lib/sample.sh; serve_sample "$@"', "-", BINARY, sample]
    with subprocess.Popen(command, cwd=ROOT, env=clean_env(), text=True,
                          stdout=subprocess.PIPE) as run, contextlib.ExitStack() as stack:
        stack.callback(run.terminate)
        shown = ""
        while "Ctrl-C" not in shown and (line := run.stdout.readline()):
            shown += line
    assert "decline: gpu_reserve: " in shown and "bid: 2303.859654 uact" in shown
    assert run.returncode == 0
