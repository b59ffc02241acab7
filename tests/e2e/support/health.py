"""Waiting for one of /health's checks."""

from support.waiting import wait_until


def wait_for_check(daemon, name, text):
    """Returns the check once its message has this text."""

    def matching():
        check = daemon.health().get(name)
        return check and text in check["message"] and check

    return wait_until(matching, lambda: f"{text!r} in {name}, of {daemon.health()}")
