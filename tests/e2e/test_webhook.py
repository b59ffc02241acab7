"""The webhook, called as the API server calls it."""

import base64
import copy
import json
import signal
import socket
import ssl
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.builders import OWNER, lease_namespace, node, order, pod
from support.daemon import Daemon, run_bidgate
from support.health import wait_for_check
from support.leases import Webhook, preferred_node
from support.waiting import wait_until

CLUSTER = [node("cpu-1", cpu=8), node("cpu-2", cpu=16), node("gpu-1", cpu=96, gpus=8),
           lease_namespace("old")]
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
REQUIRED = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [
    {"matchExpressions": [{"key": "akash.network", "operator": "In", "values": ["true"]}]}]}}
OWN_PREFERENCE = {"weight": 1, "preference": {
    "matchExpressions": [{"key": "zone", "operator": "Exists"}]}}
OWN_SPREAD = [{"maxSkew": 1, "topologyKey": "kubernetes.io/hostname",
               "whenUnsatisfiable": "ScheduleAnyway"}]


@pytest.fixture
def webhook(tmp_path):
    return Webhook(tmp_path)


@pytest.fixture
def daemon(start_daemon, webhook):
    return start_daemon({"webhook": webhook.config}, CLUSTER)


def new_pod(cpu=1, namespace="old", **spec):
    """As a ReplicaSet posts it: with no name and no namespace."""
    made = pod("", "", cpu=cpu, namespace=namespace, lease=True)
    made["metadata"] = {"generateName": "web-", "labels": made["metadata"]["labels"]}
    made["spec"] |= spec
    return made


def review_of(subject, **request):
    return {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {
        "uid": "uid-1", "kind": {"group": "", "version": "v1", "kind": "Pod"}, "dryRun": False,
        "operation": "CREATE", "namespace": "old", "object": subject} | request}


def admit(webhook, subject, **request):
    """The pod as the webhook leaves it."""
    status, text = webhook.call(review_of(subject, **request))
    response = json.loads(text)["response"]
    assert (status, response["uid"], response["allowed"]) == (200, "uid-1", True)
    patched = copy.deepcopy(subject)
    for change in json.loads(base64.b64decode(response.get("patch", "W10="))):
        *parents, last = change["path"].split("/")[1:]
        target = patched
        for key in parents:
            target = target[key]
        assert change["op"] == "add"
        if last == "-":
            target.append(change["value"])
        else:
            assert target.get(last) in (None, []), "the patch replaces what the pod had"
            target[last] = change["value"]
    return patched


def test_a_pod_gains_only_a_preference_and_neutral_spreading(daemon, webhook):
    ours = {"weight": 100, "preference": {
        "matchFields": [{"key": "metadata.name", "operator": "In", "values": ["cpu-1"]}]}}
    for before, after in [
        (None, {"nodeAffinity": {PREFERRED: [ours]}}),
        ({"podAffinity": {}}, {"podAffinity": {}, "nodeAffinity": {PREFERRED: [ours]}}),
        ({"nodeAffinity": REQUIRED}, {"nodeAffinity": REQUIRED | {PREFERRED: [ours]}}),
        ({"nodeAffinity": {PREFERRED: [OWN_PREFERENCE]}},
         {"nodeAffinity": {PREFERRED: [OWN_PREFERENCE, ours]}}),
    ]:
        patched = admit(webhook, new_pod(affinity=before))
        (spread,) = patched["spec"].pop("topologySpreadConstraints")
        assert spread["whenUnsatisfiable"] == "ScheduleAnyway" and spread["maxSkew"] > 10_000
        assert patched == new_pod(affinity=after)

    patched = admit(webhook, new_pod(topologySpreadConstraints=OWN_SPREAD))
    assert patched["spec"]["topologySpreadConstraints"] == OWN_SPREAD
    assert preferred_node(patched) == "cpu-1"


def test_only_new_lease_pods_that_fit_somewhere_are_changed(daemon, webhook):
    for subject, request in [
        (pod("dns", ""), {}),
        (new_pod(nodeName="gpu-1"), {}),
        (new_pod(cpu=500), {}),
        (admit(webhook, new_pod()), {}),
        (new_pod(), {"operation": "UPDATE"}),
        (new_pod(), {"subResource": "binding"}),
        (new_pod(), {"kind": {"kind": "Deployment"}}),
    ]:
        assert admit(webhook, subject, **request) == subject


def test_a_review_written_by_hand_needs_only_its_uid_and_pod(daemon, webhook):
    assert preferred_node(admit(webhook, new_pod(), kind=None, operation=None)) == "cpu-1"


def test_replicas_in_a_burst_see_each_other_and_dry_runs_leave_no_trace(daemon, webhook):
    def nodes(**request):
        return [preferred_node(admit(webhook, new_pod(cpu=6), **request)) for _ in range(3)]

    assert nodes(dryRun=True) == ["cpu-1"] * 3
    assert nodes() == ["cpu-1", "cpu-2", "cpu-2"]


def test_a_pod_that_overtakes_its_namespace_still_gets_its_holds_node(
        start_daemon, webhook, mock_api, tmp_path):
    mock_api.put(*CLUSTER)
    cluster = {"kubeconfig": str(mock_api.kubeconfig(tmp_path / "kubeconfig"))}
    daemon = start_daemon({"webhook": webhook.config, "cluster": cluster})
    assert daemon.bid(order(cpu=6))["placement"][0]["node"] == "cpu-1"
    subject = new_pod(cpu=6, namespace="new")
    # With no namespace there is no owner, so the pod's own hold is in its way.
    assert preferred_node(admit(webhook, subject, namespace="new", dryRun=True)) == "cpu-2"

    def overtakes(name):
        connection = webhook.connect()
        connection.request("POST", webhook.path,
                           json.dumps(review_of(subject, namespace=name, dryRun=True)))
        daemon.get("/livez")
        mock_api.put(lease_namespace(name, OWNER))
        patch = base64.b64decode(json.load(connection.getresponse())["response"]["patch"])
        connection.close()
        return b"cpu-1" in patch

    # On a busy machine the namespace can miss the wait.
    assert any(overtakes(f"new-{attempt}") for attempt in range(10))


def test_a_malformed_review_is_allowed_as_it_is(daemon, webhook):
    unreadable = new_pod()
    unreadable["spec"]["containers"][0] |= {"env": [{"name": "KEY", "value": "hunter2"}],
                                            "resources": {"requests": {"cpu": "lots"}}}
    for body, uid in [
        (b"", ""), (b"\xff{", ""), (b"[" * 100_000, ""), ([], ""), ({"request": 7}, ""),
        (review_of(None), "uid-1"), (review_of("pod"), "uid-1"), (review_of(unreadable), "uid-1"),
        (review_of(new_pod(affinity=[])), "uid-1"),
        (review_of(new_pod(topologySpreadConstraints="some")), "uid-1"),
    ]:
        status, text = webhook.call(body)
        assert (status, json.loads(text)["response"]) == (200, {"uid": uid, "allowed": True})
    assert preferred_node(admit(webhook, new_pod())) == "cpu-1"
    assert "hunter2" not in daemon.log()


def test_without_the_secret_it_tells_nothing(daemon, webhook):
    paths = ["/mutate", "/mutate/", webhook.path[:-1], webhook.path + "/", "/health"]
    answers = {webhook.call(review_of(new_pod()), path) for path in paths}
    answers.add(webhook.call(b"", method="GET"))
    ((status, text),) = answers
    assert status == 404 and "cpu-1" not in text
    assert daemon.post(webhook.path, review_of(new_pod())).status == 404
    for page in (daemon.log(), daemon.get("/health").text, daemon.get("/metrics").text):
        assert webhook.secret not in page


def test_on_loopback_it_needs_no_secret(start_daemon, tmp_path):
    webhook = Webhook(tmp_path, secret="")
    start_daemon({"webhook": webhook.config}, CLUSTER)
    assert preferred_node(admit(webhook, new_pod())) == "cpu-1"


def test_a_flood_of_reviews_and_idle_connections_takes_no_room_from_bids(daemon, webhook):
    idle = [socket.create_connection(("127.0.0.1", webhook.port)) for _ in range(600)]
    with ThreadPoolExecutor(8) as pool:
        flood = [pool.submit(admit, webhook, new_pod(cpu=4)) for _ in range(60)]
        assert daemon.hook(order(cpu=8)).returncode == 0
        assert any(preferred_node(each.result()) for each in flood)
    assert daemon.bid(order(cpu=96))["bid"]
    for connection in idle:
        connection.close()


def test_a_renewed_certificate_is_served_and_half_of_one_is_not(daemon, webhook, tmp_path):
    renewed = Webhook(tmp_path)
    renewed.port = webhook.port
    renewed.cert_file.replace(webhook.cert_file)
    assert wait_for_check(daemon, "webhook", "old certificate")["status"] == "warn"
    assert preferred_node(admit(webhook, new_pod()))

    renewed.key_file.replace(webhook.key_file)
    wait_for_check(daemon, "webhook", "listening")
    assert preferred_node(admit(renewed, new_pod()))
    with pytest.raises(ssl.SSLCertVerificationError):
        admit(webhook, new_pod())


def test_a_reload_changes_the_secret_and_observe_mode_steers_nothing(daemon, webhook, tmp_path):
    other = Webhook(tmp_path, secret="f" * 32)
    daemon.write_config({"mode": "observe",
                         "webhook": webhook.config | {"secret_file": other.config["secret_file"]}})
    daemon.process.send_signal(signal.SIGHUP)
    wait_until(lambda: webhook.call(b"")[0] == 404, "the old secret to be refused")
    webhook.path = other.path
    assert admit(webhook, new_pod()) == new_pod()


def test_an_unusable_certificate_stops_the_start_and_is_named(webhook, tmp_path):
    webhook.key_file.write_text("not a key")
    unstarted = Daemon(tmp_path / "daemon", {"webhook": webhook.config}, CLUSTER)
    result = run_bidgate("serve", "--config", unstarted.config_path)
    assert result.returncode == 2 and "webhook" in result.stderr and "key" in result.stderr
