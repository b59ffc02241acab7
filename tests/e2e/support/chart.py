"""The Helm chart under real Helm, and the kubelet's part of running it."""

import base64
import subprocess

import yaml

from support.daemon import ROOT, clean_env
from support.kube_programs import require_program

CHART = ROOT / "config/chart"
NAMESPACE = "akash-services"


class Helm:
    """With no kubeconfig it can only render."""

    def __init__(self, folder, kubeconfig="/dev/null"):
        self._env = clean_env(HOME=str(folder), KUBECONFIG=str(kubeconfig))

    def run(self, *arguments):
        return subprocess.run([require_program("helm"), "-n", NAMESPACE, *map(str, arguments)],
                              env=self._env, text=True, capture_output=True, timeout=300)

    def __call__(self, *arguments):
        done = self.run(*arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def render(self, *arguments):
        return by_name(self("template", "bidgate", CHART, *arguments))


def by_name(manifests):
    """As {"Secret/bidgate": object}."""
    return {f"{each['kind']}/{each['metadata']['name']}": each
            for each in yaml.safe_load_all(manifests) if each}


def mounted_files(objects):
    """What a kubelet would put in the pod's config volume, as {name: text}."""
    files = {}
    volumes = objects["StatefulSet/bidgate"]["spec"]["template"]["spec"]["volumes"]
    for source in volumes[0]["projected"]["sources"]:
        if "configMap" in source:
            files |= objects[f"ConfigMap/{source['configMap']['name']}"]["data"]
            continue
        data = objects[f"Secret/{source['secret']['name']}"]["data"]
        items = source["secret"].get("items") or [{"key": key, "path": key} for key in data]
        files |= {item["path"]: base64.b64decode(data[item["key"]]).decode() for item in items}
    return files
