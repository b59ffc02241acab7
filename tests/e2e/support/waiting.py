"""Waiting on conditions, and ports to listen on."""

import os
import random
import socket
import time

_ports = random.Random(os.getpid())
_handed_out = set()


def wait_until(condition, what=None, timeout=60):
    """Returns the first true value of condition(). `what` is a text, or a function giving one."""
    deadline = time.monotonic() + timeout
    while True:
        value = condition()
        if value:
            return value
        if time.monotonic() > deadline:
            said = what() if callable(what) else what or condition.__name__
            raise AssertionError(f"after {timeout} s, still waiting for {said}")
        time.sleep(0.05)


def free_port():
    """Below the range that the kernel picks from, so that no client takes it meanwhile."""
    while True:
        port = _ports.randrange(10000, 32000)
        if port in _handed_out:
            continue
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        _handed_out.add(port)
        return port
