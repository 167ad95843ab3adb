"""Load-test results. `read_runs` detects the tool and returns each run in a file."""

from tunediff.engine.formats.loadtests.detect import read_file, read_runs
from tunediff.engine.formats.loadtests.run import LoadTestRun, Percentile

__all__ = ["LoadTestRun", "Percentile", "read_file", "read_runs"]
