"""`bidgate plan` reads a file an object at a time, which must not show in its answers."""

import json

import pytest
import yaml

from support.daemon import run_bidgate

# Each pod of 1 CPU fills a node, so a plan's cost counts the pods.
CATALOG = "node_types: [{name: one, cpu: 1, memory: 4Gi, usd_per_hour: 1}]\n"
SPEC = {"containers": [{"name": "web", "env": [{"name": "A", "value": "b"}],
                        "resources": {"requests": {"cpu": 1, "memory": "1Gi"}}}]}


def pod(name, **metadata):
    return {"kind": "Pod", "metadata": {"name": name, **metadata}, "spec": SPEC}


def deployment(name, replicas):
    return {"kind": "Deployment", "metadata": {"name": name},
            "spec": {"replicas": replicas, "template": {"spec": SPEC}}}


def as_large_json(document):
    """A small file is read as YAML."""
    return json.dumps(document, sort_keys=True) + " " * (5 << 20)


@pytest.fixture
def plan(tmp_path):
    def run(demand):
        (tmp_path / "catalog.yaml").write_text(CATALOG)
        (tmp_path / "dump.yaml").write_text(demand)
        return run_bidgate("plan", "--catalog", "catalog.yaml", "--json", "dump.yaml", cwd=tmp_path)
    return run


def pods_in(result):
    assert result.returncode == 0, result.stderr
    return float(json.loads(result.stdout)["usd_per_hour"])


# Both sort the keys, as kubectl does, and YAML gives the shared spec an anchor.
@pytest.mark.parametrize("dump", [yaml.safe_dump, as_large_json])
class TestItemsBeforeKind:
    def test_a_later_item_counts_for_an_earlier_one(self, plan, dump):
        autoscaler = {"kind": "HorizontalPodAutoscaler", "spec": {
            "minReplicas": 3, "scaleTargetRef": {"kind": "Deployment", "name": "web"}}}
        owned = pod("web-1-a", ownerReferences=[{"kind": "ReplicaSet", "name": "web-1"}])
        items = [owned, pod("alone"), deployment("web", 0), autoscaler]
        assert pods_in(plan(dump({"items": items, "kind": "List"}))) == 4

    def test_a_typed_list_gives_its_items_their_kind(self, plan, dump):
        typed = {"items": [{"spec": SPEC}, {"spec": SPEC}], "kind": "PodList"}
        assert pods_in(plan(dump(typed))) == 2
        assert pods_in(plan(dump({"items": [typed, pod("a")], "kind": "List"}))) == 3

    def test_the_items_of_what_is_no_list_are_not_objects(self, plan, dump):
        assert pods_in(plan(dump({"items": [pod("a"), 5], **deployment("web", 2)}))) == 2

    def test_containers_are_found_deep_in_another_programs_kind(self, plan, dump):
        custom = {"apiVersion": "ray.io/v1", "kind": "RayCluster",
                  "spec": {"groups": [{"size": 1}, {"pod": {"containers": [{}]}}]}}
        result = plan(dump({"items": [custom, pod("a")], "kind": "List"}))
        assert pods_in(result) == 1 and "RayCluster" in result.stdout


@pytest.mark.parametrize("demand, message", [
    ("items:\n- {kind: Job}\n-\n  kind: Job\n  spec:\n    parallelism: lots\nkind: List\n",
     'line 6: items[1].spec.parallelism: must be a whole number, not "lots"'),
    ("kind: List\nitems:\n- {kind: Job}\n-\n- {kind: Job}\n", "line 2: items[1]: is neither"),
    ("kind: Job\nspec: {parallelism: lots}\n---\nname: x\n", "line 4: the document is neither"),
    ("kind: Job\nspec: {parallelism: lots}\n---\nkind: ConfigMap\ndata:\n  a: 1\n  a: 2\n",
     'line 7: duplicate key "a": it is already set on line 6'),
])
def test_the_most_basic_fault_is_named_with_its_line(plan, demand, message):
    result = plan(demand)
    assert result.returncode == 2 and message in result.stderr, result.stderr
