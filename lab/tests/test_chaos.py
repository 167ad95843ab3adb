"""The short form of `make chaos`."""

import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from lab.host import LAB

TOTALS = r"(\d+) analysed, (\d+) failed visibly; (\d+) tickets filed, (\d+) made"


def totals_of(mode):
    command = [sys.executable, "-m", "lab.chaos", mode, "--short"]
    result = subprocess.run(command, cwd=LAB.parent, capture_output=True, text=True, timeout=1500)
    assert result.returncode == 0, result.stdout + result.stderr
    return [int(number) for number in re.search(TOTALS, result.stdout).groups()]


@pytest.mark.lab
def test_nothing_is_lost_or_done_twice():
    with ThreadPoolExecutor() as pool:
        fleet, embedded = pool.map(totals_of, ["fleet", "embedded"])
    for analysed, _, filed, made in (fleet, embedded):
        assert analysed > 0
        assert filed == made > 0
    assert fleet[1] >= 1, "the poisoned bundle fails"
