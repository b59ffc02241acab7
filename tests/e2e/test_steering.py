"""Orders become running pods through the hook, the real controllers and the real scheduler.

With -s, these print the counts that docs/steering.md gives.
"""

import pytest

from support.builders import order, service
from support.health import wait_for_check
from support.leases import IMAGE, preferred_node, run_lease
from support.site import cpu_node, each_profile, gpu_node, nodes_of

ONE_GPU = order(gpus=1, cpu=8, memory_gi=32)
with_and_without = pytest.mark.parametrize("steered", [True, False], ids=["webhook", "no_webhook"])


def on_gpu_nodes(pods):
    return sum(each["spec"]["nodeName"].startswith("gpu") for each in pods)


@each_profile
@with_and_without
def test_after_a_miner_flood_every_gpu_can_be_leased(open_site, profile, steered):
    site = open_site([cpu_node(1), gpu_node(1), gpu_node(2)], profile, steered)
    miners = site.lease_until_declined(order(cpu=8, memory_gi=4, count=2))
    gpus = 2 * len(site.lease_until_declined(order(gpus=2, cpu=16, memory_gi=64)))
    print(f"\n{profile}, webhook {steered}: {on_gpu_nodes(miners)} of {len(miners)} miners on GPU "
          f"nodes, {gpus} of 16 GPUs leased, {site.off_plan} pods off plan")
    if steered:
        assert (len(miners), on_gpu_nodes(miners), gpus, site.off_plan) == (18, 2, 16, 0)
        wait_for_check(site.daemon, "steering", "0 of the last 26 steered pods")
    else:
        assert gpus < 16
        assert wait_for_check(site.daemon, "steering", "no call to the webhook")["status"] == "warn"


@each_profile
@with_and_without
def test_four_small_gpu_leases_leave_three_of_four_nodes_whole(open_site, profile, steered):
    site = open_site([gpu_node(number) for number in range(4)], profile, steered)
    whole = 4 - len(nodes_of(each for _ in range(4) for each in site.lease(ONE_GPU)))
    print(f"\n{profile}, webhook {steered}: {whole} of 4 nodes whole, {site.off_plan} off plan")
    # MostAllocated packs GPUs by itself. What it gets wrong is the miners.
    assert whole == (3 if steered or profile == "most_allocated" else 0)
    assert bool(site.lease(order(gpus=8, cpu=64, memory_gi=256))) == (whole > 0)
    if steered:
        assert site.off_plan == 0


@each_profile
def test_the_plan_outweighs_spreading_and_a_cached_image(open_site, profile):
    cached = [gpu_node(number) for number in range(3)]
    for each in cached:
        each["status"]["images"] = [{"names": [IMAGE], "sizeBytes": 5_000_000_000}]
    site = open_site([cpu_node(1), *cached], profile)
    pods = site.lease(order(service(cpu=4, count=16), service(cpu=8, gpus=1, count=3)))
    assert nodes_of(pods) == {"cpu-1": 16, "gpu-0": 3}


@each_profile
def test_at_500_nodes_health_names_the_setting_that_keeps_pods_on_plan(open_site, profile):
    nodes = [cpu_node(number) for number in range(20)] + [gpu_node(number) for number in range(480)]
    orders = [order(gpus=1, cpu=8, memory_gi=32, count=4), order(cpu=4, count=4)] * 6

    def run(label, **options):
        site = open_site(nodes, profile, **options)
        pods = site.lease_at_once(orders)
        off_plan = sum(preferred_node(each) != each["spec"]["nodeName"] for each in pods)
        touched = sum(name.startswith("gpu") for name in nodes_of(pods))
        gpus = nodes_of(each for each in pods if "nvidia.com/gpu" in str(each["spec"]))
        idling = sum(count for name, count in (nodes_of(pods) - gpus).items()
                     if name.startswith("gpu") and gpus[name] < 8)
        print(f"\n{profile}, {label}: {off_plan if options['steered'] else '-'} of 48 pods off "
              f"plan, {idling} of 24 miners beside idle GPUs, {touched} GPU nodes in use")
        health = wait_for_check(site.daemon, "steering",
                                f"{off_plan} of the last 48" if options["steered"] else "no call")
        site.daemon.stop()
        site.provider.close()
        for namespace in {each["metadata"]["namespace"] for each in pods}:
            site.api.delete_namespace(namespace)
        return off_plan, idling, touched, health

    _, idling, touched, _ = run("no webhook", steered=False)
    assert idling > 0 and touched > 3

    off_plan, _, _, health = run("webhook", steered=True)
    assert off_plan >= 10
    assert health["status"] == "warn" and "percentageOfNodesToScore" in health["message"]

    off_plan, idling, touched, health = run("scoring all nodes", steered=True, percentage=100)
    assert (off_plan, idling, touched, health["status"]) == (0, 0, 3, "ok")


def test_lease_pods_start_after_a_malformed_review_and_with_bidgate_stopped(open_site):
    site = open_site([cpu_node(1)])
    assert site.webhook.call(b'{"request": {"uid": "1", "object": [')[0] == 200
    assert preferred_node(*site.lease(order())) == "cpu-1"

    site.daemon.stop()
    assert not preferred_node(*run_lease(site.api, order(), "akash1late"))
