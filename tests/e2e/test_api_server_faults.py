"""Each way that an API server fails: what is answered, what health says, and the recovery."""

import itertools
import time

import pytest

from support.builders import node, pod
from support.daemon import run_bidgate
from support.follower import HOG, NODE, Follower
from support.kube_objects import write_kubeconfig
from support.mock_api_server import MockApiServer, encode, event_line
from support.waiting import free_port


@pytest.fixture
def kubeconfig(tmp_path):
    return tmp_path / "kubeconfig"


@pytest.fixture
def real(control_plane, start_daemon, kubeconfig):
    def start(user=None, **options):
        return Follower(start_daemon, control_plane.kubeconfig(kubeconfig, user), **options)
    control_plane.api.create(NODE)
    return start


@pytest.fixture
def mocked(mock_api, start_daemon, kubeconfig):
    mock_api.put(NODE)
    return lambda **options: Follower(start_daemon, mock_api.kubeconfig(kubeconfig), **options)


def on_pods(api, verb, answer, times=None):
    """Has `answer` deal with these requests for pods, or with only the next few."""
    turns = itertools.count()

    def intercept(exchange, seen):
        if (seen.kind, seen.verb) != ("pods", verb) or (times and next(turns) >= times):
            return False
        answer(exchange)
        return True
    api.intercept = intercept


def heal(api):
    api.intercept = lambda exchange, seen: False


def test_gone(control_plane, real):
    follower = real()
    control_plane.stop("kube-apiserver")
    follower.stops_bidding("unreachable")
    control_plane.start_api_server()
    control_plane.api.create(HOG)
    follower.has_free(2)


def test_hung_with_the_socket_open(control_plane, real):
    follower = real()
    control_plane.freeze_api_server()
    follower.stops_bidding("does not answer")
    control_plane.freeze_api_server(False)
    control_plane.api.create(HOG)
    follower.has_free(2)


def test_401(control_plane, real, kubeconfig):
    follower = real({"token": "secret-but-wrong"}, wait="/livez")
    follower.stops_bidding("401")
    control_plane.api.create(HOG)
    control_plane.kubeconfig(kubeconfig)
    follower.recovers_without_a_wrong_bid()
    assert "secret-but-wrong" not in follower.daemon.log()


def test_403_when_the_role_is_revoked(control_plane, real):
    follower = real()
    control_plane.revoke_reader()
    follower.stops_bidding("nodes, namespaces, pods: HTTP 403")
    control_plane.api.create(HOG)
    control_plane.grant_reader()
    follower.recovers_without_a_wrong_bid()


def test_410_as_an_event(control_plane, real):
    follower = real()
    control_plane.revoke_reader()
    follower.stops_bidding("nodes, namespaces, pods")
    control_plane.api.create(HOG)
    control_plane.start_api_server()  # The new one has no history to replay.
    control_plane.grant_reader()
    follower.recovers_without_a_wrong_bid()
    assert follower.pod_lists() >= 2


def test_restored_from_a_backup(control_plane, real):
    # These take the version past any that the restored server reaches, so it gives no 410.
    control_plane.api.create(*(node(f"small-{number}", cpu=1) for number in range(100)))
    follower = real()
    control_plane.stop("kube-apiserver")
    follower.stops_bidding("unreachable")
    control_plane.lose_all_data()
    control_plane.api.create(NODE, HOG)
    control_plane.grant_reader()
    follower.recovers_without_a_wrong_bid()
    assert len(follower.daemon.json("/v1/inventory")["nodes"]) == 1


def test_rotated_token(control_plane, real, tmp_path):
    def token_of(name):
        control_plane.api.create({"apiVersion": "v1", "kind": "ServiceAccount",
                                  "metadata": {"name": name, "namespace": "default"}})
        (tmp_path / name).write_text(control_plane.api.request(
            "POST", f"{accounts}/{name}/token", {"spec": {}})["status"]["token"])
        (tmp_path / "next").symlink_to(name)
        (tmp_path / "next").replace(tmp_path / "token")

    accounts = "/api/v1/namespaces/default/serviceaccounts"
    control_plane.grant_reader({"kind": "Group", "name": "system:serviceaccounts:default"})
    token_of("old")
    follower = real({"tokenFile": "token"})
    token_of("new")
    control_plane.api.delete(f"{accounts}/old")
    follower.wait(lambda: "401" in follower.daemon.log(), "the old token to be refused")
    control_plane.api.create(HOG)
    follower.has_free(2)
    assert follower.pod_lists() == 1


def test_rotated_ca(control_plane, real, kubeconfig):
    follower = real()
    control_plane.replace_authority()
    control_plane.start_api_server()
    follower.stops_bidding("TLS")
    control_plane.api.create(HOG)
    control_plane.kubeconfig(kubeconfig)
    follower.recovers_without_a_wrong_bid()


def test_a_kubeconfig_that_is_half_written_leaves_the_old_credentials(mock_api, mocked, kubeconfig):
    follower = mocked()
    kubeconfig.write_text('{"users": [')
    on_pods(mock_api, "watch", lambda exchange: exchange.refuse(401), times=1)
    follower.health_names("the credentials cannot be read again")
    mock_api.put(HOG)
    follower.wait(lambda: follower.codes(3) == ["no_capacity"], "the pod")


def test_a_kubeconfig_that_turns_to_another_cluster_is_not_followed(mock_api, mocked, kubeconfig,
                                                                    tmp_path):
    follower = mocked()
    with MockApiServer(tmp_path) as other:
        other.kubeconfig(kubeconfig)
        on_pods(mock_api, "watch", lambda exchange: exchange.refuse(401), times=1)
        follower.wait(lambda: "names another server" in follower.daemon.log(), "the warning")
        follower.health_names("credentials")
        mock_api.put(HOG)
        follower.wait(lambda: follower.codes(3) == ["no_capacity"], "the pod")
        assert not other.seen


def test_a_certificate_that_is_none_stops_the_start_and_names_its_kubeconfig(kubeconfig, tmp_path):
    write_kubeconfig(kubeconfig, {"server": f"https://127.0.0.1:{free_port()}",
                                  "certificate-authority-data": "Y2E="}, {})
    (tmp_path / "bidgate.yaml").write_text("server: {listen: '127.0.0.1:0'}\n"
                                           "cluster: {kubeconfig: kubeconfig}")
    result = run_bidgate("serve", "--config", tmp_path / "bidgate.yaml")
    assert result.returncode == 2
    assert f"{kubeconfig}: the certificate authority is not" in result.stderr


def follows_by_listing(api, follower, cause):
    follower.health_names(cause)
    api.put(HOG)
    follower.wait(lambda: follower.codes(3) == ["no_capacity"], "a list with the pod in it")
    heal(api)
    follower.has_free(2)


def test_410_as_a_status(mock_api, mocked):
    follower = mocked()
    on_pods(mock_api, "watch", lambda exchange: exchange.refuse(410))
    follows_by_listing(mock_api, follower, "410")


def test_410_in_the_middle_of_a_list(mock_api, mocked):
    mock_api.page_size = 1
    mock_api.put(pod("small", "secret-node", cpu=0), HOG)
    mock_api.intercept = lambda exchange, seen: (
        "continue" in seen.query and exchange.refuse(410) is None)
    follower = mocked(wait="/livez")
    follower.stops_bidding("pods: HTTP 410")
    heal(mock_api)
    follower.recovers_without_a_wrong_bid()


def test_429(mock_api, mocked):
    follower = mocked()
    refused_at = []

    def throttle(exchange):
        refused_at.append(time.monotonic())
        exchange.refuse(429, {"Retry-After": "2"})
    on_pods(mock_api, "watch", throttle)
    follower.stops_bidding("pods: HTTP 429")
    mock_api.put(HOG)
    heal(mock_api)
    follower.recovers_without_a_wrong_bid()
    asked_at = [seen.time for seen in mock_api.requests("pods", "watch")]
    assert not [at for at in asked_at if 0 < at - refused_at[0] < 2]
    assert len(mock_api.requests("pods", "list")) == 1


@pytest.mark.parametrize("how, cause", [("cut", "broke"), ("finish_cleanly", "cut short")])
def test_cut_mid_event(mock_api, mocked, how, cause):
    def half_an_event(exchange):
        exchange.begin()
        exchange.chunk(event_line("ADDED", encode(HOG, 1000))[:-3])
        getattr(exchange, how)()
    follower = mocked()
    on_pods(mock_api, "watch", half_an_event)
    follower.stops_bidding(cause)
    mock_api.put(HOG)
    heal(mock_api)
    follower.recovers_without_a_wrong_bid()
    assert len(mock_api.requests("pods", "list")) == 1


def test_empty_pages(mock_api, mocked):
    last_page = []

    def pages(exchange, seen):
        if (seen.kind, seen.verb) != ("pods", "list"):
            return False
        number = int(seen.query.get("continue", 0))
        if number < 3:
            exchange.answer(b'{"metadata":{"resourceVersion":"9","continue":"%d"},"items":%s}'
                            % (number + 1, b"null" if number else b"[]"))
        elif last_page:
            exchange.answer(b'{"metadata":{"resourceVersion":"9"},"items":[%s]}' % last_page[0])
        else:
            exchange.refuse(503)
        return True
    mock_api.intercept = pages
    follower = mocked(wait="/livez")
    follower.stops_bidding("pods: HTTP 503")
    last_page.append(encode(HOG, 9))
    follower.recovers_without_a_wrong_bid()


def test_an_object_that_cannot_be_read_excludes_only_its_node(mock_api, mocked):
    mock_api.put(node("small", cpu=1), pod("secret-pod", "secret-node", cpu="lots"))
    follower = mocked()
    follower.has_free(1)
    check = follower.daemon.health()["objects"]
    assert check["status"] == "warn" and "1 node excluded" in check["message"]
    assert "pod default/secret-pod cannot be read" in follower.daemon.log()

    mock_api.put(HOG)
    follower.has_free(2)
    assert follower.daemon.health()["objects"]["status"] == "ok"
    mock_api.put(node("secret-node", cpu="-8"))
    follower.has_free(1)


def test_an_object_that_could_be_on_any_node_stops_all_bids(mock_api, mocked):
    follower = mocked()
    mock_api.put(HOG | {"spec": "garbled"})
    follower.stops_bidding("cannot be read")
    mock_api.put(HOG)
    follower.recovers_without_a_wrong_bid()


def test_a_replay_of_old_events_is_no_fresh_view(mock_api, mocked):
    follower = mocked()
    on_pods(mock_api, "watch", lambda exchange: exchange.refuse(503))
    follower.stops_bidding("503")
    mock_api.put(*(pod("small", "secret-node", cpu=0) for _ in range(2000)), HOG)
    heal(mock_api)
    follower.recovers_without_a_wrong_bid()
    assert len(mock_api.requests("pods", "list")) == 1


def test_watches_that_end_at_once_give_way_to_lists(mock_api, mocked):
    follower = mocked()
    on_pods(mock_api, "watch", lambda exchange: exchange.answer(b""))
    follows_by_listing(mock_api, follower, "at once")


def test_a_quiet_cluster_with_no_bookmarks_is_not_stale(mock_api, mocked):
    mock_api.bookmarks = False
    follower = mocked()
    follower.wait(lambda: len(mock_api.requests("pods", "watch")) > 5, "the list to be old")
    follower.has_free(8)
    assert len(mock_api.requests("pods", "list")) == 1
