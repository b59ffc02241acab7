"""Checks as tenants send them, on the public listener."""

from typing import Any

from support.daemon import Daemon, request
from support.waiting import free_port


def open_to_tenants() -> dict[str, Any]:
    unlimited = {"per_second": 10000, "burst": 10000, "total_per_second": 10000}
    return {"public": {"listen": f"127.0.0.1:{free_port()}", "rate_limit": unlimited}}


def tenants_check(daemon: Daemon, body: Any) -> Any:
    port = int(daemon.config["public"]["listen"].rpartition(":")[2])
    answer = request(port, "POST", "/v1/check", body)
    assert answer.status == 200, answer.text
    return answer.json()
