"""A provider, its bidgate, and the real controllers and scheduler that run its leases."""

import itertools
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.builders import node
from support.leases import Webhook, create_refresh_pod, run_lease
from support.waiting import wait_until

RESERVE = {"per_idle_gpu": {"cpu": 8, "memory": "32Gi", "adaptive": True},
           "update_headroom": {"cpu": 2, "memory": "5%"}}
each_profile = pytest.mark.parametrize("profile", ["default", "most_allocated"])


def cpu_node(number):
    return node(f"cpu-{number}", cpu=130, memory="512Gi")


def gpu_node(number):
    return node(f"gpu-{number}", cpu=80, memory="512Gi", gpus=8)


def nodes_of(pods):
    return Counter(each["spec"]["nodeName"] for each in pods)


class Site:
    """A provider that wins every bid, with bidgate beside it."""

    def __init__(self, api, provider, daemon, webhook):
        self.api, self.provider, self.daemon, self.webhook = api, provider, daemon, webhook
        self.off_plan = 0
        self._owners = (f"akash1tenant{number}" for number in itertools.count())

    def lease(self, wanted, grace=None):
        """The order's pods once bidgate sees them bound, or none if it got no bid."""
        wait_until(lambda: not self.provider.leaks(), "the refresh")
        free = self.free_cpu()
        offer = self.provider.offer(self.daemon, wanted, next(self._owners))
        if not offer.bid:
            return []
        plan = Counter()
        for spot in self.daemon.json("/v1/decisions?limit=1")["decisions"][0]["placement"]:
            plan[spot["node"]] += spot["replicas"]
        pods = run_lease(self.api, wanted, offer.owner, grace)
        self.provider.activate(offer)
        self.off_plan += (nodes_of(pods) - plan).total()
        wait_until(lambda: self.free_cpu() == free - offer.totals()["cpu"], "the pods' events")
        return pods

    def lease_until_declined(self, wanted):
        return [each for pods in iter(lambda: self.lease(wanted), []) for each in pods]

    def lease_at_once(self, orders):
        offers = [self.provider.offer(self.daemon, each, next(self._owners)) for each in orders]
        assert all(offer.bid for offer in offers)
        with ThreadPoolExecutor(4) as pool:
            leases = pool.map(lambda offer: run_lease(self.api, offer.order, offer.owner), offers)
            return [each for pods in leases for each in pods]

    def free_cpu(self):
        nodes = self.daemon.json("/v1/inventory")["nodes"]
        return sum(each["free"]["cpu_millis"] for each in nodes)


@pytest.fixture
def open_site(control_plane, start_daemon, start_provider, tmp_path):
    api = control_plane.api

    def open_on(nodes, profile="default", steered=True, percentage=None):
        if not api.get("/api/v1/nodes?limit=1")["items"]:
            control_plane.start_controller_manager()
            with ThreadPoolExecutor(4) as pool:
                list(pool.map(api.create, nodes))
            create_refresh_pod(api, nodes[0]["metadata"]["name"])
        control_plane.start_scheduler(profile, percentage)
        provider, webhook = start_provider(nodes), Webhook(tmp_path)
        provider.follow(control_plane)
        daemon = start_daemon({
            "cluster": {"kubeconfig": str(control_plane.kubeconfig(tmp_path / "kubeconfig"))},
            "provider": {"status_url": provider.server.url, "refresh_pod": "default/bidgate-0"},
            "reserve": RESERVE, "webhook": webhook.config})
        if steered:
            webhook.register(api)
        return Site(api, provider, daemon, webhook)

    return open_on
