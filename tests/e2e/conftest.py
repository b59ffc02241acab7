"""Makes the fixtures of every module in support/ available to every test."""

import pathlib
import sys

import pytest

HERE = pathlib.Path(__file__).parent
sys.path.insert(0, str(HERE))
pytest.register_assert_rewrite("support")

pytest_plugins = [f"support.{path.stem}" for path in sorted(HERE.glob("support/*.py"))]
