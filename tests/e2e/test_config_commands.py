"""`bidgate config check` and `bidgate config import`."""

import base64
import json
import re
import resource
import subprocess

import pytest
import yaml

from support.builders import node, order
from support.daemon import BINARY, ROOT, clean_env, run_bidgate

WALLET = base64.b64encode(b"-----BEGIN TENDERMINT PRIVATE KEY----- not a real one").decode()
VALUES = f"""---
from: akash1provider
key: "{WALLET}"
keysecret: "c2VjcmV0IHdvcmQ="
domain: example.com
attributes:
  - key: region
    value: us-west
price_target_cpu: "2.5"   # per thread
price_target_gpu_mappings: "a100=950,a100.80GB=1000"
bidpricescript: {base64.b64encode(b"echo 1").decode()}
"""


def test_check_prints_a_config_that_checks_the_same(tmp_path):
    first = run_bidgate("config", "check", ROOT / "config/bidgate.yaml")
    assert (first.returncode, first.stderr) == (0, "")
    assert yaml.safe_load(first.stdout)["reserve"]["per_idle_gpu"]["adaptive"] is True
    assert run_bidgate("config", "check", "-", stdin=first.stdout).stdout == first.stdout

    as_json = run_bidgate("config", "check", "--json", ROOT / "config/bidgate.yaml").stdout
    assert json.loads(as_json) == yaml.safe_load(first.stdout)


def test_every_example_in_the_shipped_config_is_valid(tmp_path):
    shipped = (ROOT / "config/bidgate.yaml").read_text()
    example = re.compile(r"^( *)# (?!snapshot|enforce)(?=[a-z_]+:|  )", re.MULTILINE)
    (tmp_path / "all.yaml").write_text(example.sub(r"\1", shipped))
    for name in ("token", "secret"):
        (tmp_path / name).write_text("a-word\n")
    result = run_bidgate("config", "check", tmp_path / "all.yaml")
    assert result.returncode == 0, result.stderr
    assert {"webhook", "ratios", "limits", "owners"} <= set(yaml.safe_load(result.stdout))


@pytest.mark.parametrize("command, code", [(["config", "check"], 1), (["serve", "--config"], 2)])
def test_a_typo_is_refused_with_its_line(tmp_path, command, code):
    path = tmp_path / "bidgate.yaml"
    path.write_text("cluster: {snapshot: none.json}\nreserve:\n  per_idle_gpus:\n    cpu: 8\n")
    result = run_bidgate(*command, path)
    assert (result.returncode, result.stdout) == (code, "")
    assert (f'{path}: line 3: reserve.per_idle_gpus: unknown key; did you mean "per_idle_gpu"?'
            in result.stderr)


def test_check_reads_the_token_and_prints_no_secret(tmp_path):
    path = tmp_path / "bidgate.yaml"
    path.write_text("server: {token_file: token}\n"
                    "owners: {allow_url: 'https://me:SECRET@lists.invalid/a?token=SECRET'}\n")
    missing = run_bidgate("config", "check", path)
    assert missing.returncode == 1 and "line 1: server.token_file: cannot read" in missing.stderr

    for token, code in [("\n", 1), ("SECRET\nSECRET", 1), ("\ufeffSECRET\r\n", 0)]:
        (tmp_path / "token").write_text(token)
        result = run_bidgate("config", "check", path)
        assert result.returncode == code and "SECRET" not in result.stdout + result.stderr
    assert yaml.safe_load(result.stdout)["server"]["token_file"] == str(tmp_path / "token")


@pytest.mark.parametrize("token", ["5e" * 32, "5e" * 10 + "/" + "5e" * 11 + "="])
def test_a_token_in_place_of_its_file_is_not_repeated(token):
    result = run_bidgate("config", "check", "-", stdin=f"server: {{token_file: {token}}}")
    assert result.returncode == 1 and "5e5e" not in result.stderr


def test_check_warns_of_what_is_valid_but_unlikely():
    result = run_bidgate("config", "check", "-", stdin="cluster: {snapshot: /nonexistent}\n"
                                                       "owners: {deny: [cosmos1abc]}\n")
    assert result.returncode == 0
    assert "cannot read /nonexistent" in result.stderr and "matches nobody" in result.stderr


def test_a_snapshot_is_served_instead_of_the_kubeconfig_beside_it(start_daemon):
    daemon = start_daemon({"cluster": {"kubeconfig": "absent"}}, [node("n")])
    assert daemon.bid(order())["bid"] and daemon.json("/health")["cluster"] == "snapshot"
    result = run_bidgate("config", "check", daemon.config_path)
    assert (result.returncode, result.stderr) == (
        0, "warning: cluster.kubeconfig: is not used until cluster.snapshot is removed\n")


@pytest.mark.parametrize("command", ["check", "import"])
def test_a_file_that_cannot_be_read_is_no_answer(command):
    result = run_bidgate("config", command, "/nonexistent.yaml")
    assert result.returncode == 2 and "No such file" in result.stderr


@pytest.mark.parametrize("saved", [
    VALUES.encode(),
    VALUES.replace("\n", "\r\n").encode("utf-8-sig"),
    VALUES.replace("\n", "\r\n").encode("utf-16"),
    VALUES.replace("---", "USER-SUPPLIED VALUES:", 1).encode(),
    json.dumps(yaml.safe_load(VALUES)).encode(),
], ids=["plain", "notepad", "powershell", "helm get values", "helm get values -o json"])
def test_import_points_out_what_it_cannot_carry_over(tmp_path, saved):
    (tmp_path / "provider.yaml").write_bytes(saved)
    result = run_bidgate("config", "import", tmp_path / "provider.yaml")
    assert result.returncode == 0, result.stderr
    rates = yaml.safe_load(result.stdout)["pricing"]["usd_per_month"]
    assert (rates["cpu"], rates["gpu"]) == (2.5, {"a100": 950, "*": 1000})
    for output in (result.stdout, result.stderr):
        assert "customised script" in output and '"a100.80GB" can never match' in output
        assert "cannot tell what it charges" in output and "`ram` volume" not in output
        assert WALLET[:20] not in output and "c2VjcmV0" not in output
    assert run_bidgate("config", "check", "-", stdin=result.stdout).returncode == 0


def test_an_unclosed_quote_does_not_swallow_the_wallet():
    values = f"price_target_gpu_mappings: \"a100=950,\nkeysecret: {WALLET}\n"
    result = run_bidgate("config", "import", "-", stdin=values)
    assert result.returncode == 2 and "line 1: malformed YAML: a quote" in result.stderr
    assert WALLET[:20] not in result.stdout + result.stderr


def alias_bomb():
    levels = [f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 10)}]" for n in range(1, 30)]
    return "\n".join(["l0: &l0 x", *levels])


@pytest.mark.parametrize("text, cause", [
    (alias_bomb(), "too many values"),
    ("[" * 4_000_000, "nesting is too deep"),
    ("[" + "1," * 2_000_000, "too many values"),
    ("[" + '"" ' * 1_300_000, "too many values"),
    ("[" + '"]", ' * 800_000, "too many values"),
    ("- " * 2_000_000, "nesting is too deep"),
    ("#" * 5_000_000, "the limit is 4Mi"),
], ids=["aliases", "brackets", "items", "no commas", "quoted brackets", "dashes", "bytes"])
def test_a_file_past_a_limit_is_refused_within_a_cap(tmp_path, text, cause):
    (tmp_path / "huge.yaml").write_text(text)
    # The sanitizer reserves terabytes of address space, so it has to enforce the cap itself.
    env = clean_env(ASAN_OPTIONS="hard_rss_limit_mb=400:quarantine_size_mb=16")
    result = subprocess.run(
        [BINARY, "config", "check", tmp_path / "huge.yaml"], env=env, capture_output=True,
        text=True, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (30, 30)))
    assert result.returncode in (1, 2) and cause in result.stderr, result.stderr
