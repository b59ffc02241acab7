"""A daemon that follows a cluster through a fault.

The cluster is one node of 8 CPU. During most faults a pod takes 6 of them, so that an answer from
the old view shows.
"""

from support.builders import codes, node, order, pod
from support.waiting import wait_until

NODE = node("secret-node", cpu=8)
HOG = pod("secret-pod", "secret-node", cpu=6)


class Follower:
    """A daemon whose view goes stale soon, and what each fault's test asks of it."""

    def __init__(self, start_daemon, kubeconfig, wait="/health", config=None, **options):
        cluster = {"kubeconfig": str(kubeconfig), "max_staleness": "3s"}
        self.daemon = start_daemon({"cluster": cluster} | (config or {}), wait=wait, **options)

    def codes(self, cpu):
        return codes(self.daemon.bid(order(cpu=cpu), owner=None))

    def wait(self, condition, what):
        wait_until(condition, lambda: f"{what}\n{self.daemon.health()}\n{self.daemon.log()}")

    def health_names(self, cause):
        self.wait(lambda: cause in self.daemon.health()["kubernetes"]["message"], cause)
        assert "secret" not in self.daemon.get("/health").text

    def stops_bidding(self, cause):
        self.health_names(cause)
        self.wait(lambda: self.codes(1) == ["inventory_stale"], "doubt")
        assert self.daemon.get("/health").status == 503
        assert self.daemon.get("/livez").status == 200
        hook = self.daemon.hook(order(), owner="", BIDGATE_TIMEOUT="2")
        assert (hook.returncode, hook.stdout) == (1, "") and "inventory_stale" in hook.stderr

    def has_free(self, cpu):
        self.wait(lambda: self.codes(cpu + 1) == ["no_capacity"] and self.codes(cpu) == [],
                  f"{cpu} CPU free")
        self.health_names("watching")
        self.wait(lambda: self.daemon.hook(order(cpu=cpu), owner="").returncode == 0, "the hook")

    def recovers_without_a_wrong_bid(self):
        """From a view in doubt, to one with HOG in it."""
        def sure():
            answer = self.codes(3)
            assert answer, "bid on room that is taken"
            return answer == ["no_capacity"]
        self.wait(sure, "the view to be fresh")
        self.has_free(2)

    def pod_lists(self):
        return self.daemon.log().count("listed the cluster's pods")
