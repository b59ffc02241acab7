"""The docs' own commands, on a full cluster, with orders arriving throughout.

Step 1 is left out, since no container runs here. With -s, each test prints its counts.
"""

import shutil
import time

import yaml

from support.busy_provider import OLD_SCRIPT
from support.chart import CHART
from support.kube_api import ApiError, KubeApi
from support.kubelet import HERE
from support.waiting import wait_until

INSTALL = ("2. Import your prices", "3. Install in observe mode", "4. Give the provider the hook")


def script_of(site):
    return site.api.get(f"{HERE}/configmaps/akash-provider-script")["data"]["price_script.sh"]


def standby_of(site):
    return wait_until(lambda: next((pod for name, pod in site.kubelet.pods.items()
                                    if "standby" in name and pod.ready), None), site.kubelet.logs)


def use_next_version(site):
    (site.folder / "config").unlink()
    chart = shutil.copytree(CHART, site.folder / "config/chart") / "Chart.yaml"
    chart.write_text(yaml.safe_dump(yaml.safe_load(chart.read_text()) | {"appVersion": "next"}))


def test_the_switch_over_an_upgrade_and_the_way_back_leave_no_order_unanswered(busy_provider):
    site = busy_provider
    before, orders = site.running(), site.send_orders()
    orders.wait_for("old script")

    site.follow("switching.md", *INSTALL)
    orders.wait_for("bidgate")
    assert "mode" not in yaml.safe_load((site.folder / "bidgate.yaml").read_text())
    switched = time.monotonic()
    assert "node-0" in site.follow("switching.md", "5. Watch")
    verdict = site.shell("kubectl -n akash-services exec svc/bidgate -- bidgate observe || echo $?")
    assert verdict.startswith("Too early to say") and verdict.endswith("\n1\n")
    site.follow("switching.md", "6. Enforce")
    wait_until(lambda: "no_capacity" in site.offer().stderr, site.kubelet.logs)
    assert set(orders.counts(switched)) == {"bidgate"}
    print("\nswitch-over:", dict(orders.counts()))

    upgraded, old = time.monotonic(), site.kubelet.pods["bidgate-0"]
    use_next_version(site)
    site.follow("install.md", "Upgrading")
    wait_until(lambda: site.service.endpoints() not in ([], [old]), site.kubelet.logs)
    orders.wait_for("bidgate")
    print("upgrade:", dict(orders.counts(upgraded)))

    site.follow("switching.md", "Going back")
    orders.wait_for("old script")
    wait_until(lambda: list(site.kubelet.pods) == ["akash-provider-0"], site.kubelet.logs)
    orders.close()
    print("in all:", dict(orders.counts()))
    assert set(orders.counts()) == {"old script", "bidgate"}
    assert script_of(site) == OLD_SCRIPT and site.running() == before


def test_the_standby_bids_while_the_main_copys_node_is_lost_or_drained(busy_provider):
    site, api = busy_provider, busy_provider.api
    site.helm("install", "bidgate", CHART, "--wait", "--set=config.failover.takeover_after=4s",
              "--set=config.pricing.usd_per_month.gpu.a100=950")
    site.follow("switching.md", INSTALL[-1])
    main, standby = site.kubelet.pods["bidgate-0"], standby_of(site)
    assert main.node != standby.node and site.service.endpoints() == [main]

    # Its right to patch pods reaches neither the provider nor its own image.
    as_standby = KubeApi(site.plane.port, site.plane.ca_file, standby.token)

    def refused(name, change):
        try:
            as_standby.patch(f"{HERE}/pods/{name}?dryRun=All", change)
        except ApiError as error:
            return error.status == 403
    wait_until(lambda: refused("akash-provider-0", {"metadata": {"labels": {"a": "b"}}}), "403")
    assert refused(standby.name, {"spec": {"containers": [{"name": "bidgate", "image": "other"}]}})

    site.kubelet.lose(main.node, only_its_kubelet=True)
    wait_until(lambda: site.service.endpoints() == [standby], site.kubelet.logs)
    wait_until(lambda: "no_capacity" in site.offer().stderr, site.kubelet.logs)
    wait_until(lambda: "bidgate/refreshed" in api.get(
        f"{HERE}/pods/{standby.name}")["metadata"]["annotations"], "the refresh")

    wait_until(lambda: "node is not Ready" in main.log().rpartition("waiting for the turn")[2],
               site.kubelet.logs)

    site.kubelet.bring_back(main.node)
    wait_until(lambda: site.service.endpoints() == [main], site.kubelet.logs)

    site.shell(f"kubectl drain {main.node} --delete-emptydir-data "
               "--pod-selector app.kubernetes.io/instance=bidgate")
    wait_until(lambda: site.service.endpoints() == [standby], site.kubelet.logs)
    assert "nodeName" not in api.get(f"{HERE}/pods/bidgate-0")["spec"], "its volume ties it"


def test_a_standby_on_the_same_lost_node_is_replaced(busy_provider):
    site = busy_provider
    site.shell("kubectl cordon node-1")
    site.helm("install", "bidgate", CHART, "--wait", "--set=config.failover.takeover_after=4s")
    site.shell("kubectl uncordon node-1")
    assert standby_of(site).node == site.kubelet.pods["bidgate-0"].node == "node-0"
    site.kubelet.lose("node-0")
    wait_until(lambda: [pod.node for pod in site.service.endpoints()] == ["node-1"],
               site.kubelet.logs)


def test_a_reinstall_keeps_the_hook_working_and_a_deleted_secret_does_not(busy_provider):
    site = busy_provider

    def token():
        return site.api.get(f"{HERE}/secrets/bidgate")["data"]["token"]
    site.helm("install", "bidgate", CHART)
    first = token()
    site.shell("bidgate hook install")
    site.helm("uninstall", "bidgate")
    site.helm("install", "bidgate", CHART)
    assert token() == first
    site.api.delete(f"{HERE}/secrets/bidgate")
    site.helm("upgrade", "bidgate", CHART, "--reuse-values")
    assert token() != first
