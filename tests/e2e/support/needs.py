"""For tests that need a program which the machine may lack."""

import os

import pytest


def need(present, message):
    """Skips the test and says why. In CI, where nothing may be skipped, fails it."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(message)
