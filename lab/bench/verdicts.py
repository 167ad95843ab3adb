"""How often the comparison is wrong: on simulated runs, or on real ones against a lab host."""

import argparse
import io
import json
import random
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import fmean, stdev
from tempfile import TemporaryDirectory

from lab.load import Wrk
from lab.programs.nginx import Nginx
from lab.stack import Stack, started
from tunediff.engine.compare import Verdict, compare
from tunediff.engine.formats.loadtests import LoadTestRun, read_runs
from tunediff.engine.formats.loadtests.tally import percentiles

SIDE = 5
NOISE = 0.08

Runs = Sequence[LoadTestRun]


def simulated_runs(rng: random.Random, gain: float = 0) -> Runs:
    """The hardest case: each figure has its own noise, and only throughput gains."""

    def noisy(value: float) -> float:
        return value * rng.gauss(1, NOISE)

    return [
        LoadTestRun(
            tool="simulated",
            ok_rps=noisy(10_000 * (1 + gain)),
            percentiles=percentiles([(50, noisy(10)), (95, noisy(30)), (99, noisy(60))]),
            error_rate=noisy(0.02),
        )
        for _ in range(SIDE)
    ]


def shares(pairs: Iterable[tuple[Runs, Runs]]) -> dict[str, float]:
    counts = Counter(compare(before, after).verdict for before, after in pairs)
    counts_by_name = {str(verdict): counts[verdict] for verdict in Verdict}
    different = counts[Verdict.IMPROVED] + counts[Verdict.REGRESSED] + counts[Verdict.MIXED]
    named = counts_by_name | {"called_different": different}
    return {name: round(count / counts.total(), 4) for name, count in named.items()}


def simulate(trials: int, gain: float, seed: int = 1) -> dict[str, float]:
    rng = random.Random(seed)
    return shares((simulated_runs(rng), simulated_runs(rng, gain)) for _ in range(trials))


def lab_runs(count: int, seconds: int) -> Runs:
    load = Wrk("http://127.0.0.1:8080/", clients=100)
    stack = Stack(programs=[Nginx(port=8080)], load=load)
    with TemporaryDirectory() as folder, started(stack, Path(folder) / "host") as running:
        load.run(running.host, seconds)
        return read_runs(
            io.BytesIO("".join(load.run(running.host, seconds) for _ in range(count)).encode())
        )


def on_real_runs(runs: Runs) -> dict[str, object]:
    """Nothing changed between these runs, so every difference that is called is a false one."""
    rng = random.Random(1)
    windows = [runs[start : start + 2 * SIDE] for start in range(len(runs) - 2 * SIDE + 1)]
    drawn = [rng.sample(runs, 2 * SIDE) for _ in range(2000)]

    def faster(side: Runs) -> Runs:
        return [run.model_copy(update={"ok_rps": 1.4 * (run.ok_rps or 0)}) for run in side]

    def noise(figure: Callable[[LoadTestRun], float | None]) -> float:
        values = [figure(run) or 0 for run in runs]
        return round(stdev(values) / fmean(values), 3)

    return {
        "runs": len(runs),
        "rps_noise": noise(lambda run: run.ok_rps),
        "p99_noise": noise(lambda run: run.p99_ms),
        "five_then_five": shares((ten[:SIDE], ten[SIDE:]) for ten in windows),
        "alternating": shares((ten[::2], ten[1::2]) for ten in windows),
        "drawn_at_random": shares((ten[:SIDE], ten[SIDE:]) for ten in drawn),
        "drawn_with_40%_added": shares((ten[:SIDE], faster(ten[SIDE:])) for ten in drawn),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", choices=("simulated", "lab"))
    parser.add_argument("--runs", type=int, default=50, help="wrk runs on the lab host")
    parser.add_argument("--seconds", type=int, default=2, help="the length of each")
    options = parser.parse_args()
    if options.source == "lab":
        print(json.dumps(on_real_runs(lab_runs(options.runs, options.seconds))))
    else:
        print(json.dumps({"equal": simulate(10_000, 0), "40%_gain": simulate(10_000, 0.4)}))


if __name__ == "__main__":
    main()
