"""Records the benchmarks' bundles, as long as an agent's routine ones. Needs root.

`python -m lab.bench.record_routine [NAME...]`
"""

import sys
import tempfile
from pathlib import Path

from lab.bench.routine_bundles import PROXIES, ROUTINE, SHOPS
from lab.recording import record
from lab.scenarios import SCENARIOS
from lab.scenarios.scenario import Variant
from lab.stack import started

SECONDS = 60


def main(names: list[str]) -> None:
    for name in names or (*PROXIES, *SHOPS):
        scenario = SCENARIOS[name.removesuffix("-repaired")]
        stack = scenario.build(Variant(repaired=name != scenario.name))
        with tempfile.TemporaryDirectory() as scratch, started(stack, Path(scratch, "a")) as host:
            record(host.measure(SECONDS).bundle, ROUTINE / f"{name}.tar.gz")


if __name__ == "__main__":
    main(sys.argv[1:])
