"""Lab tests need root. Without it they are skipped loudly, and in CI they fail instead."""

import os

import pytest

NEEDS_ROOT = "LAB TEST NOT RUN: it needs root, to make namespaces"


def pytest_runtest_setup(item):
    if item.get_closest_marker("lab") and os.geteuid() != 0:
        if os.environ.get("CI"):
            pytest.fail(NEEDS_ROOT)
        pytest.skip(NEEDS_ROOT)
