"""Finds Kubernetes' programs, etcd, Helm and promtool, from conda-forge if need be."""

import fcntl
import os
import shutil
import subprocess
from pathlib import Path

PACKAGES = ["kubernetes-server", "kubernetes-client", "kubernetes-helm", "etcd"]


class Missing(Exception):
    """A program is not on PATH, and cannot be installed."""


def find_program(name: str) -> str:
    if on_path := shutil.which(name):
        return on_path
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "bidgate"
    prefix = cache / "kube"
    program = prefix / "bin" / name
    cache.mkdir(parents=True, exist_ok=True)
    with open(cache / "kube.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not program.exists():
            _install(name, prefix)
    return str(program)


def _install(name: str, prefix: Path) -> None:
    if not shutil.which("micromamba"):
        raise Missing(f"{name} is not on PATH, and there is no micromamba to install it with")
    verb = "install" if (prefix / "conda-meta").is_dir() else "create"
    done = subprocess.run(["micromamba", verb, "-y", "-q", "-p", str(prefix),
                           "--override-channels", "-c", "conda-forge", *PACKAGES],
                          capture_output=True, text=True, timeout=1200)
    if not (prefix / "bin" / name).exists():
        raise Missing(f"micromamba could not install {name}: {done.stderr[-500:]}")


def require_program(name: str) -> str:
    """For tests: a missing program skips the test, and in CI fails it."""
    import pytest
    try:
        return find_program(name)
    except Missing as missing:
        if os.environ.get("CI"):
            pytest.fail(str(missing), pytrace=False)
        pytest.skip(str(missing))
