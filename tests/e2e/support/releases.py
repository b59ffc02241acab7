"""bidgate's chart beside a stand-in for the provider's, under real Helm."""

import base64
import gzip
import json
import os
import pathlib
import subprocess

import pytest

from support.chart import CHART, NAMESPACE, Helm
from support.daemon import BINARY, ROOT, clean_env, run_bidgate
from support.kube_programs import require_program

PROVIDER_CHART = ROOT / "tests/data/provider-chart"
HERE = f"/api/v1/namespaces/{NAMESPACE}"
SCRIPTS = f"{HERE}/configmaps/akash-provider-script"
WALLET_KEY = "dGhlIHdhbGxldCdzIGtleQ=="
# Like the stock script, it has no last line end, which the chart then adds.
OLD_SCRIPT = "#!/bin/bash\n# Prices of our own, à la carte.\necho 7.5"


def encoded(text):
    return base64.b64encode(text.encode()).decode()


class Releases:
    """An admin, with a kubeconfig and the provider's file of values."""

    def __init__(self, control_plane, folder):
        self.api, self.folder = control_plane.api, folder
        self.helm = Helm(folder, control_plane.admin_kubeconfig)
        self.env = {"KUBECONFIG": str(control_plane.admin_kubeconfig)}
        self.values = folder / "provider.yaml"
        self.values.write_text(f"key: {WALLET_KEY}\nprice_target_cpu: 1.60\nbig: 500000000000\n"
                               f'bidpricescript: "{encoded(OLD_SCRIPT)}"  # ours\nlast: <&>\n')
        self.api.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": NAMESPACE}})

    def install_provider(self, *flags):
        self.helm("install", "akash-provider", PROVIDER_CHART, "-f", self.values, *flags)

    def upgrade_provider(self, *flags):
        self.helm("upgrade", "akash-provider", PROVIDER_CHART, *flags)

    def install_bidgate(self, *flags):
        self.helm("install", "bidgate", CHART, *flags)

    def bidgate(self, *arguments, code=0, env=None):
        done = run_bidgate(*arguments, env=self.env | (env or {}), cwd=self.folder)
        assert done.returncode == code, done.stdout + done.stderr
        assert WALLET_KEY not in done.stdout + done.stderr
        return done

    def shell(self, commands):
        """As the admin types them, in the source folder."""
        programs = [BINARY, require_program("helm"), require_program("kubectl")]
        path = [str(pathlib.Path(program).parent) for program in programs] + [os.environ["PATH"]]
        env = clean_env(PATH=":".join(path), HOME=str(self.folder), TMPDIR=str(self.folder))
        done = subprocess.run(["bash", "-ec", commands], cwd=ROOT, env=env | self.env, text=True,
                              capture_output=True, timeout=300)
        assert done.returncode == 0, commands + done.stderr
        return done.stdout

    def script(self):
        return self.api.get(SCRIPTS)["data"].get("price_script.sh")

    def token(self, secret="bidgate"):
        return base64.b64decode(self.api.get(f"{HERE}/secrets/{secret}")["data"]["token"]).decode()

    def record(self, revision=1):
        secret = self.api.get(f"{HERE}/secrets/sh.helm.release.v1.akash-provider.v{revision}")
        packed = base64.b64decode(base64.b64decode(secret["data"]["release"]))
        return json.loads(gzip.decompress(packed))

    def places(self):
        """All that a switch could change."""
        return self.api.get(SCRIPTS)["data"], self.record(), self.values.read_bytes()


@pytest.fixture
def releases(control_plane, tmp_path):
    made = Releases(control_plane, tmp_path)
    yield made
    made.helm("uninstall", "bidgate", "--ignore-not-found")
    claims = f"{HERE}/persistentvolumeclaims"
    for claim in made.api.get(claims)["items"]:
        made.api.patch(f"{claims}/{claim['metadata']['name']}", {"metadata": {"finalizers": None}})
    made.api.delete(claims)
    made.api.delete("/apis/storage.k8s.io/v1/storageclasses")
