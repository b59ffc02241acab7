"""`bidgate plan`, from files to its answer."""

import json

import pytest
import yaml

from support.builders import node, order, pod, service
from support.daemon import ROOT, run_bidgate
from support.journal import JOURNAL
from support.kube_objects import GPU_LABEL, write_snapshot
from support.plans import CATALOG, bought, planner_in, workload
from support.tenants import open_to_tenants, tenants_check

SDL = """\
version: "2.0"
services:
  model: {image: model, env: [KEY=hunter2], expose: [{port: 80, to: [{global: true}]}]}
profiles:
  compute:
    model:
      resources:
        cpu: {units: 7}
        memory: {size: 25000M}
        storage: {size: 10Gi}
        gpu: {units: 1, attributes: {vendor: {nvidia: [{model: a10g}]}}}
  placement:
    anywhere: {pricing: {model: {denom: uact, amount: 1000}}}
deployment:
  model: {anywhere: {profile: model, count: 2}}
"""

SIZES = yaml.safe_dump({"node_types": [
    {"name": f"c{cpu}", "cpu": cpu, "memory": f"{4 * cpu}Gi", "usd_per_hour": cpu / 100}
    for cpu in (4, 8, 16, 32, 64)]})


@pytest.fixture
def plan(tmp_path):
    return planner_in(tmp_path)


@pytest.mark.parametrize("demand", [SDL, SDL.replace("a10g", "A10G"), [workload()]],
                         ids=["sdl", "capitals", "manifest"])
def test_two_small_nodes_beat_a_large_one_until_it_is_cheaper(plan, demand):
    answer = plan(demand)
    assert answer["nodes"] == [{"type": "g5.2xlarge", "count": 2}]
    assert answer["usd_per_hour"] == answer["lower_bound_usd_per_hour"] == "2.424"
    assert answer["use"]["cpu_millis"] == {"requested": 14000, "allocatable": 16000,
                                           "percent": 87.5}
    assert bought(plan(demand, catalog=CATALOG.replace("5.672", "2.423"))) == {"g5.12xlarge": 1}


@pytest.mark.parametrize("name", ["demand", "status", "check", "config", "plan"])
def test_a_file_may_have_the_name_of_a_command(tmp_path, name):
    (tmp_path / "catalog.yaml").write_text(CATALOG)
    (tmp_path / name).write_text(SDL)
    # No URL has a comma, so a second command would fail before it asked anyone.
    result = run_bidgate("plan", "--catalog", "catalog.yaml", name, "--json", cwd=tmp_path,
                         env={"BIDGATE_URL": ","})
    assert result.returncode == 0, result.stderr
    assert bought(json.loads(result.stdout)) == {"g5.2xlarge": 2}


def test_a_second_command_is_refused():
    result = run_bidgate("config", "check", "-", "hook")
    assert (result.returncode, result.stdout) == (2, "")
    assert "not expected: hook" in result.stderr


def test_the_table_has_the_cost_the_use_and_the_bound(plan):
    lines = [" ".join(line.split()) for line in plan(SDL, tables=True).splitlines()]
    assert {"g5.2xlarge 2 2.424 1769.52", "cpu 14 16 88%", "gpu 2 2 100%",
            "Lower bound: 2.424 USD an hour, so no plan is cheaper."} <= set(lines)


@pytest.mark.parametrize("catalog", [
    "\ufeff---\r\n# Quotes of May\r\n" + CATALOG.replace("\n", "  # each\r\n"),
    CATALOG.replace("cpu: 8", 'cpu: "8"').replace("1.212", "'1.212'").replace("s: 1", 's: "1"'),
    CATALOG.replace("32Gi", "32 GiB").replace("1.212", "$1.212").replace("a10g", "A10G"),
    json.dumps(yaml.safe_load(CATALOG), indent="\t"),
], ids=["windows", "quoted", "typed", "json"])
def test_a_catalogue_works_as_people_save_it(plan, catalog):
    assert plan(SDL, catalog=catalog)["usd_per_hour"] == "2.424"


@pytest.mark.parametrize("old, new, cause", [
    ("memory: 32Gi", "memroy: 32Gi", 'did you mean "memory"'),
    ("memory: 32Gi", "memory: 32", "line 2: node_types[0].memory"),
    (", usd_per_hour: 5.672", "", "line 3: node_types[1].usd_per_hour: is missing"),
    ("1.212", "0", "must be above 0"),
    ("1.212", "-1", "usd_per_hour"),
    ("g5.12xlarge", "g5.2xlarge", '"g5.2xlarge" is listed twice'),
    ("gpus: 1, ", "", "the type has no `gpus`"),
    ("node_types:", "system_overhead: {cpu: 8}\nnode_types:", "leaves nothing of its 8 CPU"),
    (CATALOG, "node_types: []", "from 1 to 5000 types"),
    (CATALOG, "", "is no catalogue"),
])
def test_a_bad_catalogue_names_the_cause(plan, old, new, cause):
    message = plan(SDL, catalog=CATALOG.replace(old, new), code=2)
    assert "catalog.yaml" in message and cause in message


@pytest.mark.parametrize("demand, cause", [
    ([workload(cpu=64)], "Deployment web: a pod of 64 CPU, 23.28Gi of memory and 1 GPU fits no "
                         "node type: the most that a type with such GPUs offers is 48 CPU"),
    (SDL.replace("a10g", "h100"), "no type has the GPU it names: h100"),
    ([workload(cpu="lots")], "cpu"),
    ([workload(replicas=20_000_000)], "limited to 10000000 pods"),
    ([workload(), workload(kind="deployment")], 'did you mean "Deployment"'),
    ([workload(replicas=0)], "no pods"),
    (yaml.safe_dump(workload()).replace("replicas:", "replica:"), 'did you mean "replicas"'),
    (json.dumps(workload()).replace('"resources"', '"limits"'), "check its indentation"),
    (json.dumps(workload()).replace('"containers"', '"replicas": 3, "containers"'), "indentation"),
    ("title: a shopping list", "neither an SDL nor a Kubernetes manifest"),
    ("", "demand.yaml: is empty"),
], ids=["size", "model", "quantity", "many", "kind", "none", "misspelt", "limits", "replicas",
        "other", "empty"])
def test_demand_that_cannot_be_planned_names_the_cause(plan, demand, cause):
    assert cause in plan(demand, code=2)


def test_overhead_daemon_sets_and_pod_limits_take_room(plan):
    assert bought(plan(SDL, catalog="system_overhead: {cpu: 1}\n" + CATALOG)) == {"g5.2xlarge": 2}
    assert bought(plan(SDL, catalog="system_overhead: {cpu: 1.1}\n" + CATALOG)) == {
        "g5.12xlarge": 1}
    agent = workload(cpu=2, memory="1Gi", gpus=0, kind="DaemonSet")
    assert bought(plan([workload(), agent])) == {"g5.12xlarge": 1}
    tiny = [workload(25, "10m", "1Mi", 0)]
    assert bought(plan(tiny, catalog="max_pods: 10\n" + CATALOG)) == {"g5.2xlarge": 3}


def test_a_dump_of_a_cluster_counts_each_running_pod_once(plan):
    def owned(item, kind):
        item["metadata"]["ownerReferences"] = [{"kind": kind, "name": "web"}]
        item["metadata"].pop("namespace", None)
        return item

    job = workload(kind="Job", name="train")
    job["spec"] |= {"parallelism": 5, "completions": 3}
    items = [workload(), owned(workload(kind="ReplicaSet"), "Deployment"),
             owned(pod("web-1", "n", 7), "ReplicaSet"), job, pod("alone", "n", 1),
             pod("done", "n", 1) | {"status": {"phase": "Succeeded"}},
             {"kind": "Service", "metadata": {"name": "web"}, "spec": {}}]
    assert plan([{"kind": "List", "items": items}])["use"]["pods"]["requested"] == 6
    without_its_replica_set = owned(pod("web-1", "n", 7), "ReplicaSet")
    without_its_replica_set["metadata"]["ownerReferences"][0]["name"] = "web-5d8f7c"
    assert plan([workload(), without_its_replica_set])["use"]["pods"]["requested"] == 2


@pytest.mark.parametrize("version, kind", [("ray.io/v1", "RayCluster"),
                                           ("batch.volcano.sh/v1alpha1", "Job")])
def test_another_programs_workload_is_named_as_left_out(plan, version, kind):
    custom = {"apiVersion": version, "kind": kind, "spec": {"tasks": [workload()["spec"]]}}
    assert f'Objects of kind "{kind}" are left out.' in plan([workload(), custom])["notes"]


def test_a_large_json_dump_is_read(plan):
    web = workload()
    web["metadata"]["annotations"] = {"last-applied": '{"a":1},' * 800_000}
    assert bought(plan(json.dumps(web))) == {"g5.2xlarge": 2}


def test_memory_with_no_unit_is_pointed_out(plan):
    assert "under 1Mi" in " ".join(plan([workload(memory="512m")])["notes"])


def test_a_manifest_may_name_a_gpu_by_its_akash_label(plan):
    web = workload()
    web["spec"]["template"]["spec"]["nodeSelector"] = {GPU_LABEL + "h100": "8"}
    example = (ROOT / "config/catalog.yaml").read_text()
    assert bought(plan([web], catalog=example)) == {"h100-8": 1}


def requesting(resources):
    web = workload(gpus=0)
    web["spec"]["template"]["spec"]["containers"][0]["resources"]["requests"] |= resources
    return web


def test_a_manifests_resources_name_the_vendor_or_are_pointed_out(plan):
    amd = "  - {name: amd, cpu: 16, memory: 64Gi, gpus: 2, gpu_model: mi100, usd_per_hour: 9}\n"
    assert bought(plan([requesting({"amd.com/gpu": 1})], catalog=CATALOG + amd)) == {"amd": 1}
    assert "amd" in plan([requesting({"amd.com/gpu": 1})], code=2)
    assert 'did you mean "memory"' in plan([requesting({"memroy": "1Gi"})], code=2)
    assert "example.com/fpga" in " ".join(plan([requesting({"example.com/fpga": 1})])["notes"])


def test_an_autoscalers_fewest_replicas_count(plan):
    scaler = {"apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler",
              "metadata": {"name": "web"},
              "spec": {"minReplicas": 3, "scaleTargetRef": {"kind": "Deployment", "name": "web"}}}
    assert bought(plan([workload(1), scaler])) == {"g5.2xlarge": 3}


def test_a_card_whose_ram_the_catalogue_leaves_out_is_taken_with_a_note(plan):
    demand = SDL.replace("model: a10g", "model: a10g, ram: 24Gi")
    answer = plan(demand)
    assert bought(answer) == {"g5.2xlarge": 2} and "gpu_ram" in " ".join(answer["notes"])
    assert "no type has the GPU" in plan(
        demand, catalog=CATALOG.replace("a10g", "a10g, gpu_ram: 16Gi"), code=2)


def test_free_room_comes_first_and_a_reserve_stays_free(plan, tmp_path, start_daemon):
    cluster = [node("gpu", 32, "128Gi", 2, "a10g"), pod("busy", "gpu", 2)]
    write_snapshot(tmp_path / "cluster.json", cluster)
    (tmp_path / "rules.yaml").write_text("reserve: {per_idle_gpu: {cpu: 8}}")
    miners = [workload(4, 7, "1Gi", 0)]
    for source in (["--cluster", "cluster.json"], ["--url", start_daemon(objects=cluster).url]):
        answer = plan(miners, *source, catalog=SIZES)
        assert (answer["nodes"], answer["pods_in_free_room"]) == ([], 4)
        answer = plan(miners, *source, "--config", "rules.yaml", catalog=SIZES)
        assert (answer["usd_per_hour"], answer["pods_in_free_room"]) == ("0.16", 2)
    assert "not all fit the free room" in plan([workload(3)], "--cluster", "cluster.json",
                                               catalog=SIZES, code=2)


def test_a_journals_declined_orders_are_a_demand(tmp_path, start_daemon):
    daemon = start_daemon(JOURNAL | open_to_tenants(), [node("cpu", 4)])
    for owner in ("akash1a", "akash1a", "akash1b"):
        assert not daemon.bid(order(cpu=6), owner)["bid"]
    assert not daemon.bid(order(cpu=60, amount="0.1"))["bid"]
    assert not daemon.bid(order(cpu=100), "akash1giant")["bid"]
    assert not tenants_check(daemon, order(cpu=30))["bid"]
    assert daemon.bid(order(cpu=1))["bid"]
    daemon.stop()
    (tmp_path / "sizes.yaml").write_text(SIZES)
    journal = daemon.folder / "journal.db"
    for options, cpus in (([], 12), (["--checks", "--cluster", journal], 42)):
        result = run_bidgate("plan", "--catalog", tmp_path / "sizes.yaml", journal, "--json",
                             *options)
        answer = json.loads(result.stdout)
        assert answer["use"]["cpu_millis"]["requested"] == cpus * 1000
        assert any(note.startswith("Left out") and "100 CPU" in note for note in answer["notes"])


def plan_after_checks(tmp_path, start_daemon, orders, checks):
    """The JSON and the text, once a small cluster has declined these."""
    daemon = start_daemon(JOURNAL | open_to_tenants(), [node("cpu", 4)])
    assert not any(daemon.bid(one)["bid"] for one in orders)
    assert not any(tenants_check(daemon, one)["bid"] for one in checks)
    daemon.stop()
    (tmp_path / "sizes.yaml").write_text(SIZES)
    results = [run_bidgate("plan", "--catalog", tmp_path / "sizes.yaml", "--checks", *options,
                           daemon.folder / "journal.db") for options in (["--json"], [])]
    assert [result.returncode for result in results] == [0, 0], results[0].stderr
    return json.loads(results[0].stdout), " ".join(results[1].stdout.split())


def dear(*services, **one_service):
    return order(*services, amount="1000000000000", **one_service)


def test_outliers_are_left_out_whole_and_counted(tmp_path, start_daemon):
    outliers = [dear(cpu=0.01, memory_gi=0.001, storage_gi=0.01, count=50_000_000),
                dear(cpu=1, count=100_000), dear(cpu=32, count=40), dear(cpu=32, count=41),
                dear(service(cpu=8), service(cpu=500))]
    answer, text = plan_after_checks(tmp_path, start_daemon,
                                     [order(cpu=6), dear(cpu=2, count=9999)],
                                     [order(cpu=10, count=3), *outliers])
    assert (answer["use"]["cpu_millis"]["requested"], answer["left_out"]) == (36_000, 6)
    for words in ("Orders left out: 6.", "500 CPU", "40 pods would dominate the plan",
                  "9999 pods would need more than 100 nodes"):
        assert words in text and words in " ".join(answer["notes"])


def test_large_orders_stay_where_they_are_usual(tmp_path, start_daemon):
    answer, _ = plan_after_checks(tmp_path, start_daemon, [],
                                  [dear(cpu=64, count=count) for count in (12, 20)])
    assert (answer["use"]["pods"]["requested"], answer["left_out"]) == (32, 0)


def test_an_outlier_alone_leaves_nothing_to_buy(tmp_path, start_daemon):
    answer, text = plan_after_checks(tmp_path, start_daemon, [], [dear(cpu=500)])
    assert (answer["nodes"], answer["left_out"]) == ([], 1)
    assert "all the demand is left out" in text


def test_a_declined_check_keeps_its_choice_of_cards_and_a_limit_is_named(tmp_path, start_daemon):
    config = JOURNAL | open_to_tenants() | {"limits": {"max_leased": {"cpu": 4}}}
    daemon = start_daemon(config, [node("gpu", 32, gpus=1, model="t4")])
    either = SDL.replace("{model: a10g}", "{model: t4}, {model: a10g}")
    assert not tenants_check(daemon, either)["groups"][0]["bid"]
    daemon.stop()
    (tmp_path / "catalog.yaml").write_text(CATALOG)
    result = run_bidgate("plan", "--catalog", tmp_path / "catalog.yaml", "--checks", "--json",
                         daemon.folder / "journal.db")
    answer = json.loads(result.stdout)
    assert bought(answer) == {"g5.2xlarge": 2} and "max_leased" in " ".join(answer["notes"])


def test_sets_of_sizes_are_compared_and_the_best_three_found(plan):
    demand = [workload(1, cpu, "1Gi", 0, name=f"w{cpu}") for cpu in (4, 16, 64)]
    answer = plan(demand, "--sizes", "4/8/32", "--sizes", "8,32,64", "--best", "3", catalog=SIZES)
    small, coarse, best = answer["compared"]
    assert "w64" in small["problem"]
    assert coarse["usd_per_hour"] == "0.96"
    assert best["sizes"] == answer["sizes"] == [4, 16, 64]
    assert answer["usd_per_hour"] == "0.84"
    assert "does not fit" in plan(demand, "--sizes", "4/8", catalog=SIZES, code=1, tables=True)
    assert "its sizes are 4/8/16/32/64" in plan(demand, "--sizes", "5", catalog=SIZES, code=2)
