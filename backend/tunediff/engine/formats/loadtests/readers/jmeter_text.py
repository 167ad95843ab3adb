"""The summariser's lines, which JMeter prints when it runs without its window."""

import re
from collections.abc import Iterable, Iterator

from tunediff.engine.formats.loadtests.reports import Report, reports
from tunediff.engine.formats.loadtests.run import LoadTestRun
from tunediff.engine.formats.loadtests.tally import outcome

TOOLS = ("jmeter",)

# JMeter writes the decimal mark of its locale.
_DECIMAL = r"\d{1,18}(?:[.,]\d+)?"
_START = r"Starting (?:standalone |distributed |the )test"
_FIGURES = (
    rf"(\d+) in +([\d:]+|{_DECIMAL}s) = +({_DECIMAL})/s "
    r"Avg: +(\d+) Min: +\d+ Max: +(\d+) Err: +(\d+) \("
)
_NO_PERCENTILES = "JMeter's console has no percentiles. The results file that -l writes has them."


def recognises(head: str) -> bool:
    return bool(re.search(rf" [+=] +{_FIGURES}", head))


def read(lines: Iterable[str]) -> Iterator[LoadTestRun]:
    return map(_run, reports(_with_starts(lines), "JMeter", _START))


def _with_starts(lines: Iterable[str]) -> Iterator[str]:
    """A paste often leaves out the banner, so the first summary can start a run too."""
    running = False
    for line in lines:
        starts = bool(re.search(_START, line))
        if not (running or starts) and recognises(line):
            line, starts = f"Starting the test {line}", True
        running = starts or (running and "end of run" not in line)
        yield line


def _run(report: Report) -> LoadTestRun:
    summaries = report.find_all(rf" ([+=]) {_FIGURES}")
    # Each "=" line is the total so far, so only the end shows that the last one is the whole run.
    if not summaries or summaries[-1][0] != "=":
        raise report.cut_off("summary =")
    active = report.find_all(r"Active: (\d+)")
    if active and int(active[-1]):
        report.need("Tidying up|end of run", "Tidying up")
    _, requests, length, rate, mean, slowest, errors = summaries[-1]
    return LoadTestRun(
        tool="jmeter",
        pacing="closed",
        seconds=_seconds(length) or None,
        **outcome(int(requests), float(rate.replace(",", ".")), {"status": int(errors)}),
        mean_ms=float(mean),
        max_ms=float(slowest),
        caveats=(_NO_PERCENTILES,),
    )


def _seconds(length: str) -> float:
    parts = length.removesuffix("s").replace(",", ".").split(":")
    return sum(float(part) * 60.0**place for place, part in enumerate(reversed(parts)))
