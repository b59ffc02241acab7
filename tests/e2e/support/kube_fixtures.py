"""Fixtures for tests that need an API server. conftest.py loads them."""

import pytest

from support.control_plane import ControlPlane
from support.kube_programs import require_program
from support.mock_api_server import MockApiServer


@pytest.fixture(scope="session")
def shared_control_plane(tmp_path_factory):
    for program in ("etcd", "kube-apiserver", "kube-scheduler", "kube-controller-manager"):
        require_program(program)
    with ControlPlane(tmp_path_factory.mktemp("control-plane")) as plane:
        yield plane


@pytest.fixture
def control_plane(shared_control_plane):
    """A real, empty cluster. Starting one takes seconds, so tests take turns with it."""
    yield shared_control_plane
    shared_control_plane.reset()


@pytest.fixture
def mock_api(tmp_path):
    with MockApiServer(tmp_path) as server:
        yield server
