"""Two copies that take turns, through a Lease on a real API server."""

import signal

import pytest

from support.builders import codes, node, order, pod
from support.control_plane import RBAC, READER
from support.daemon import run_bidgate
from support.following import wait_for_story, wait_for_tip
from support.waiting import wait_until

LEASE = "/apis/coordination.k8s.io/v1/namespaces/default/leases/turn"
ROLE_BINDING = f"/apis/{RBAC}/v1/namespaces/default/rolebindings/turn"
SPARE = "/api/v1/namespaces/default/pods/spare"
AS_STANDBY = ["bash", "-c", 'exec "$@" --standby --pod spare', "-"]
MOST_OF_THE_NODE = order(cpu=10)


@pytest.fixture
def start_copy(control_plane, start_daemon, tmp_path):
    api, metadata = control_plane.api, {"name": "turn", "namespace": "default"}
    api.create(
        node("only", cpu=16), pod("spare", "only", cpu=0, memory="0"),
        {"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": metadata},
        {"apiVersion": f"{RBAC}/v1", "kind": "Role", "metadata": metadata, "rules": [
            {"apiGroups": ["", "coordination.k8s.io"], "resources": ["pods", "leases"],
             "verbs": ["get", "patch"]}]},
        {"apiVersion": f"{RBAC}/v1", "kind": "RoleBinding", "metadata": metadata,
         "subjects": [{"kind": "User", "name": READER}],
         "roleRef": {"apiGroup": RBAC, "kind": "Role", "name": "turn"}})
    kubeconfig = control_plane.kubeconfig(tmp_path / "kubeconfig")

    def start(standby=False, takeover_after="4s", journal=True, chain=None, **options):
        config = {"cluster": {"kubeconfig": str(kubeconfig)},
                  "failover": {"lease": "default/turn", "takeover_after": takeover_after}}
        if journal:
            config["journal"] = {"path": "journal.db"}
        if chain:
            config["chain"] = chain.config
        return start_daemon(config, prefix=AS_STANDBY if standby else (),
                            **{"wait": "/livez" if standby else "/health"} | options)

    yield start
    for path in (LEASE, ROLE_BINDING, ROLE_BINDING.replace("rolebindings", "roles")):
        control_plane.api.delete(path)


def status_of_bid(daemon):
    """None while it is not listening."""
    try:
        return daemon.post("/v1/bid", order(), headers={"Accept": "text/plain"}).status
    except ConnectionError:
        return None


def wait_for_turn(daemon):
    wait_until(lambda: status_of_bid(daemon) == 200, daemon.log)


def bid_and_wait_until_saved(api, daemon, an_order):
    assert daemon.bid(an_order)["bid"]
    # The first renewal may have been under way already.
    for _ in range(2):
        before = api.get(LEASE)["spec"]["renewTime"]
        wait_until(lambda: api.get(LEASE)["spec"]["renewTime"] != before, "a renewal")


def in_service(api):
    return "bidgate/serving" in api.get(SPARE)["metadata"].get("labels", {})


def test_the_open_bids_pass_to_the_standby_and_back(control_plane, start_copy):
    api, main = control_plane.api, start_copy()
    standby = start_copy(standby=True)
    bid_and_wait_until_saved(api, main, MOST_OF_THE_NODE)
    assert "waiting for its turn" in standby.hook(order()).stderr + standby.get("/health").text
    assert standby.get("/readyz").status == 503 and not in_service(api)

    main.process.send_signal(signal.SIGSTOP)
    wait_for_turn(standby)
    wait_until(lambda: in_service(api), "the label")
    assert codes(standby.bid(MOST_OF_THE_NODE)) == ["no_capacity"]
    assert standby.bid(order(cpu=5))["bid"]
    health = standby.health()["failover"]
    assert health["status"] == "warn" and "lacks all earlier history" in health["message"]

    # It wakes up believing that the turn is its own, and that 6 CPU are free.
    main.process.send_signal(signal.SIGCONT)
    assert main.hook(order(cpu=5)).returncode == 1
    wait_for_turn(main)
    wait_until(lambda: status_of_bid(standby) == 503 and not in_service(api), standby.log)
    assert codes(main.bid(order(cpu=2))) == ["no_capacity"]
    assert main.bid(order(cpu=1))["bid"]

    assert "lacks what a standby answered" in main.health()["failover"]["message"]
    wait_until(lambda: main.json("/v1/demand")["orders_not_recorded"] == 3, "the gap")


def test_a_bid_is_saved_without_waiting_for_a_renewal(control_plane, start_copy):
    main = start_copy(takeover_after="1h", journal=False, env={"BIDGATE_POD_UID": "same"})
    assert main.bid(MOST_OF_THE_NODE)["bid"]
    wait_until(lambda: "bidgate/state" in control_plane.api.get(LEASE)["metadata"].get(
        "annotations", {}), "the state")
    main.kill()
    assert codes(main.start().bid(MOST_OF_THE_NODE)) == ["no_capacity"]


def test_a_restart_of_the_main_copy_needs_no_standby(start_copy):
    main = start_copy(takeover_after="1h")
    standby = start_copy(standby=True, takeover_after="1h")
    assert main.bid(MOST_OF_THE_NODE)["bid"]
    main.stop()
    assert codes(main.start().bid(MOST_OF_THE_NODE)) == ["no_capacity"]
    assert "holds restored from the journal: 1" in main.log()
    assert status_of_bid(standby) == 503


def test_a_second_main_copy_bids_only_once_the_first_has_stopped(start_copy):
    first = start_copy()
    second = start_copy(wait="/livez")
    assert first.bid(MOST_OF_THE_NODE)["bid"] and status_of_bid(second) == 503
    first.stop()
    wait_for_turn(second)
    assert codes(second.bid(MOST_OF_THE_NODE)) == ["no_capacity"]


def test_a_copy_that_cannot_renew_gives_no_answer_until_it_can(control_plane, start_copy):
    main = start_copy()
    assert main.bid(MOST_OF_THE_NODE)["bid"]
    binding = control_plane.api.get(ROLE_BINDING)
    control_plane.api.delete(ROLE_BINDING)
    wait_until(lambda: status_of_bid(main) == 503, main.log)
    health = main.health()["failover"]
    assert health["status"] == "fail" and "403" in health["message"]
    assert codes(main.bid(order(amount="1"))) == ["price_too_low"], "a decline promises nothing"

    control_plane.api.create(binding | {"metadata": {"name": "turn", "namespace": "default"}})
    wait_for_turn(main)
    assert codes(main.bid(MOST_OF_THE_NODE)) == ["no_capacity"]


def test_bids_made_while_a_copy_has_no_turn_raise_no_alarm(control_plane, start_chain, start_copy):
    chain = start_chain()
    main = start_copy(chain=chain)
    wait_for_tip(main, chain)
    binding = control_plane.api.get(ROLE_BINDING)
    control_plane.api.delete(ROLE_BINDING)
    wait_until(lambda: status_of_bid(main) == 503, main.log)
    unanswered, by_another = chain.order(order()), chain.order(order(cpu=2))
    chain.bid(by_another, "42")
    # The follower hears of the silence at its next report, and so by its second poll.
    chain.requests.clear()
    wait_until(lambda: len(chain.asked("status")) > 1, "two polls")
    chain.commit(ago=6)  # A real block is that old when it comes.
    wait_for_story(main, unanswered, codes=["not_running"])
    wait_for_story(main, by_another, outcome="open")
    assert main.health()["bids_asked"]["status"] == "ok"
    control_plane.api.create(binding | {"metadata": {"name": "turn", "namespace": "default"}})


def test_an_outage_of_the_api_server_leaves_the_turn_where_it_was(control_plane, start_copy):
    main = start_copy()
    standby = start_copy(standby=True)
    holder = control_plane.api.get(LEASE)["spec"]["holderIdentity"]
    control_plane.stop("kube-apiserver")
    wait_until(lambda: status_of_bid(main) == 503, main.log)
    control_plane.start_api_server()
    wait_for_turn(main)
    wait_until(lambda: "waiting for its turn" in standby.get("/health").text, standby.log)
    assert control_plane.api.get(LEASE)["spec"]["holderIdentity"] == holder
    assert "has the turn" not in standby.log()


def test_a_damaged_state_does_not_stop_the_bids(control_plane, start_copy):
    control_plane.api.patch(LEASE, {"metadata": {"annotations": {"bidgate/state": "AH8="}}})
    main = start_copy()
    assert main.bid(order())["bid"] and "no holds were restored from the Lease" in main.log()


def test_a_standby_needs_a_lease(tmp_path):
    (tmp_path / "bidgate.yaml").write_text("server: {listen: '127.0.0.1:0'}\n")
    done = run_bidgate("serve", "--config", tmp_path / "bidgate.yaml", "--standby", "--pod", "a")
    assert done.returncode == 2 and "failover.lease" in done.stderr
