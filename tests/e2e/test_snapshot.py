"""A snapshot file in place of a live cluster, and a daemon with neither."""

import json

from support.builders import codes, node, order, pod
from support.daemon import run_bidgate


def test_a_snapshot_is_served_and_health_says_so(start_daemon):
    text = json.dumps({"items": [pod("web", "n", cpu=6), node("n", cpu=8)]}, indent=4)
    daemon = start_daemon({"cluster": {"snapshot": "saved.json"}},
                          files={"saved.json": "\ufeff" + text.replace("\n", "\r\n")})
    assert codes(daemon.bid(order(cpu=3))) == ["no_capacity"]
    assert daemon.bid(order(cpu=2))["bid"]
    assert "snapshot" in daemon.health()["kubernetes"]["message"]


def test_a_broken_snapshot_is_refused_with_its_line(tmp_path):
    (tmp_path / "cluster.json").write_text('{\n"items": [\n{,}]}')
    (tmp_path / "bidgate.yaml").write_text("server: {listen: '127.0.0.1:0'}\n"
                                           "cluster: {snapshot: cluster.json}")
    result = run_bidgate("serve", "--config", tmp_path / "bidgate.yaml")
    assert result.returncode == 2 and "cluster.json: line 3" in result.stderr


def test_with_no_cluster_to_read_the_daemon_says_what_to_set(tmp_path):
    (tmp_path / "bidgate.yaml").write_text("server: {listen: '127.0.0.1:0'}")
    result = run_bidgate("serve", "--config", tmp_path / "bidgate.yaml")
    assert result.returncode == 2 and "cluster.kubeconfig" in result.stderr
