"""Runs `bidgate plan`."""

import json

import yaml

from support.builders import pod
from support.daemon import run_bidgate

CATALOG = """\
node_types:
  - {name: g5.2xlarge, cpu: 8, memory: 32Gi, gpus: 1, gpu_model: a10g, usd_per_hour: 1.212}
  - {name: g5.12xlarge, cpu: 48, memory: 192Gi, gpus: 4, gpu_model: a10g, usd_per_hour: 5.672}
"""


def workload(replicas=2, cpu=7, memory="25000M", gpus=1, kind="Deployment", name="web"):
    spec = pod(name, "", cpu, memory, gpus)["spec"]
    return {"apiVersion": "apps/v1", "kind": kind, "metadata": {"name": name},
            "spec": {"replicas": replicas, "template": {"spec": spec}}}


def planner_in(folder):
    """Gives the JSON answer, or with code=2, the message. Demand is text, or a list of objects."""
    def run(demand, *options, catalog=CATALOG, code=0, tables=False):
        text = demand if isinstance(demand, str) else yaml.safe_dump_all(demand)
        (folder / "demand.yaml").write_bytes(text.encode())
        (folder / "catalog.yaml").write_bytes(catalog.encode())
        result = run_bidgate("plan", "--catalog", "catalog.yaml", *options, "demand.yaml",
                             *([] if tables else ["--json"]), cwd=folder)
        assert result.returncode == code, result.stderr
        if code == 2:
            return result.stderr
        return result.stdout if tables else json.loads(result.stdout)
    return run


def bought(answer):
    return {row["type"]: row["count"] for row in answer["nodes"]}
