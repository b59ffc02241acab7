"""`bidgate hook install` and `remove`, with real Helm and a real API server."""

import base64
import json

import pytest

from support.builders import order
from support.chart import NAMESPACE
from support.daemon import run_bidgate, run_hook
from support.releases import HERE, OLD_SCRIPT, PROVIDER_CHART, SCRIPTS, encoded
from support.waiting import free_port

PROVIDER = f"/apis/apps/v1/namespaces/{NAMESPACE}/statefulsets/akash-provider"
OTHER_SCRIPT = "#!/bin/bash\necho 9\n"


def in_an_outage(releases):
    """Runs the provider's script, with nothing at the daemon's address."""
    script = releases.folder / "price_script.sh"
    script.write_text(releases.script())
    script.chmod(0o700)
    return run_hook(order(), script=script, BIDGATE_URL=f"127.0.0.1:{free_port()}")


@pytest.mark.parametrize("applying", ["--server-side=true", "--server-side=false"])
def test_the_hook_comes_with_no_restart_and_outlasts_upgrades(releases, applying):
    releases.install_provider(applying)
    releases.install_bidgate()
    before = releases.api.get(SCRIPTS)
    _, record, values = releases.places()

    printed = releases.bidgate("hook", "install", "provider.yaml")
    hook = releases.script()
    assert f"default_token='{releases.token()}'" in hook
    assert releases.token() not in printed.stdout + printed.stderr
    assert "default_url='http://bidgate.akash-services:8480'" in hook
    assert in_an_outage(releases).stdout == "7.5\n"
    assert releases.api.get(PROVIDER)["metadata"]["generation"] == 1

    after = releases.api.get(SCRIPTS)
    assert after["data"] == before["data"] | {"price_script.sh": hook}
    for part in ("labels", "annotations"):
        assert after["metadata"][part] == before["metadata"][part]
    record["config"]["bidpricescript"] = encoded(hook)
    assert releases.record() == record
    edited = values.decode().replace(encoded(OLD_SCRIPT), encoded(hook))
    assert releases.values.read_text() == edited

    assert "Changed" not in releases.bidgate("hook", "install", "provider.yaml").stdout
    assert releases.api.get(SCRIPTS) == after

    for source in (["--reuse-values"], ["-f", releases.values]):
        releases.upgrade_provider(applying, *source)
        assert releases.script() == hook

    # Straight after our own write, which is when Helm would find a conflict.
    releases.bidgate("hook", "install", "--no-fallback")
    releases.upgrade_provider(applying, "--reuse-values", "--set",
                              f"bidpricescript={encoded(OTHER_SCRIPT)}")
    assert releases.script() == OTHER_SCRIPT
    releases.bidgate("hook", "install")
    assert in_an_outage(releases).stdout == "9\n"
    releases.upgrade_provider("--server-side=true", "--reuse-values", "--set", "bidpricescript=")
    assert releases.script() is None


def test_the_way_back_is_byte_for_byte_and_needs_no_bidgate(releases):
    real = releases.folder / "real.yaml"
    real.write_bytes(b"\xef\xbb\xbf" + releases.values.read_bytes().replace(b"\n", b"\r\n"))
    real.chmod(0o640)
    releases.values.unlink()
    releases.values.symlink_to(real)
    releases.install_provider()
    releases.api.create({"apiVersion": "v1", "kind": "Secret",
                         "stringData": {"token": "it's mine\n"},
                         "metadata": {"name": "mine", "namespace": NAMESPACE}})
    releases.install_bidgate("--set=token.existingSecret=mine")
    before = releases.places()

    releases.bidgate("hook", "install", "provider.yaml", "--no-fallback")
    assert "Changed" not in releases.bidgate("hook", "install", "provider.yaml").stdout
    assert "default_token='it'\\''s mine'" in releases.script()
    declined = in_an_outage(releases)
    assert (declined.returncode, declined.stdout) == (1, "") and "unreachable" in declined.stderr
    releases.helm("uninstall", "bidgate")

    releases.bidgate("hook", "remove")
    assert releases.places()[:2] == before[:2] and releases.places() != before
    releases.bidgate("hook", "remove", "provider.yaml")
    assert releases.places() == before
    assert releases.values.is_symlink() and real.stat().st_mode & 0o777 == 0o640
    releases.upgrade_provider("--reuse-values")
    assert releases.api.get(PROVIDER)["metadata"]["generation"] == 1


def test_a_released_hook_hands_on_its_fallback_and_a_failed_upgrade_loses_nothing(releases):
    released = ("#!/bin/bash\ndefault_url='http://old:1'\ndefault_token='of-old'\n"
                "exec '/bin/bash' /dev/fd/9 <<< \"${order%$'\\n'}\" 9<< 'END_OF_FALLBACK'\n"
                f"{OTHER_SCRIPT}END_OF_FALLBACK\n")
    releases.install_provider("--set", f"bidpricescript={encoded(released)}")
    assert releases.helm.run("upgrade", "akash-provider", PROVIDER_CHART, "--reuse-values",
                             "--set=resources.requests.cpu=lots").returncode != 0
    releases.install_bidgate()

    releases.bidgate("hook", "install")
    hook = releases.script()
    assert "of-old" not in hook and in_an_outage(releases).stdout == "9\n"
    assert releases.record(2)["config"]["bidpricescript"] == encoded(hook)
    releases.upgrade_provider("--reuse-values")
    assert releases.script() == hook
    releases.bidgate("hook", "remove")
    assert releases.script() == OTHER_SCRIPT


def test_what_cannot_work_is_refused_before_any_change(releases, control_plane):
    def refusal(*arguments):
        return releases.bidgate("hook", *arguments, code=2).stderr

    assert "no provider release akash-provider" in refusal("remove")
    releases.install_provider("--set=bidpricescript=")
    assert "bidgate is not installed" in refusal("install")
    releases.install_bidgate()
    said = refusal("install", "provider.yaml")
    assert "`scale` pricing" in said
    assert "--version 19.0.2 --reuse-values --set bidpricescript" in said

    bare = base64.b64encode(run_bidgate("hook").stdout.encode()).decode()
    releases.upgrade_provider("--reuse-values", "--set", f"bidpricescript={bare}")
    before = releases.places(), releases.record(2)
    (releases.folder / "list.yaml").write_text("- a\n")
    assert "--script FILE" in refusal("remove")
    assert "missing.yaml" in refusal("install", "missing.yaml")
    assert "list.yaml" in refusal("install", "list.yaml")
    assert "go after" in refusal("--fallback", "old.sh", "install")

    # This user may read all, and change Helm's record, but not the ConfigMap.
    rbac = {"apiVersion": "rbac.authorization.k8s.io/v1",
            "metadata": {"name": "half-an-admin", "namespace": NAMESPACE}}
    releases.api.create(
        {**rbac, "kind": "Role", "rules": [
            {"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list"]},
            {"apiGroups": [""], "resources": ["secrets"], "verbs": ["patch"]}]},
        {**rbac, "kind": "RoleBinding", "subjects": [{"kind": "User", "name": "bidgate-reader"}],
         "roleRef": {"kind": "Role", "name": "half-an-admin"}})
    kubeconfig = control_plane.kubeconfig(releases.folder / "reader")
    try:
        assert 'cannot patch resource "configmaps"' in refusal(
            "install", "provider.yaml", "--kubeconfig", kubeconfig)
    finally:
        releases.api.delete(
            f"/apis/{rbac['apiVersion']}/namespaces/{NAMESPACE}/rolebindings/half-an-admin")
    assert (releases.places(), releases.record(2)) == before

    (releases.folder / "old.sh").write_text(OTHER_SCRIPT)
    releases.bidgate("hook", "remove", "--script", "old.sh")
    assert releases.script() == OTHER_SCRIPT


def test_other_releases_and_a_provider_that_helm_has_no_record_of(releases):
    releases.helm("install", "east", PROVIDER_CHART, "-f", releases.values)
    releases.api.delete(f"{HERE}/secrets/sh.helm.release.v1.east.v1")
    releases.api.create({
        "apiVersion": "v1", "kind": "Service", "spec": {"ports": [{"name": "api", "port": 80}]},
        "metadata": {"name": "gate-bidgate", "namespace": NAMESPACE}}, {
        "apiVersion": "v1", "kind": "Secret", "stringData": {"token": "abc"},
        "metadata": {"name": "gate-bidgate", "namespace": NAMESPACE}})
    done = releases.bidgate("hook", "install", "--release=gate", "--provider-release=east")
    assert "Helm has no record" in done.stdout
    assert "http://gate-bidgate.akash-services:80" in json.dumps(
        releases.api.get(f"{HERE}/configmaps/east-provider-script"))
