"""Whether two sets of runs were the same test."""

from collections.abc import Iterator, Sequence
from statistics import median
from urllib.parse import urlsplit

from tunediff.engine.compare.results import Mismatch
from tunediff.engine.formats.loadtests import LoadTestRun

Runs = Sequence[LoadTestRun]

_LOAD_TOLERANCE = 0.05
_DURATION_TOLERANCE = 0.1
_STEADY = 0.01


def mismatches(before: Runs, after: Runs) -> Iterator[Mismatch]:
    runs = [*before, *after]

    def differ(what: str, field: str, *, blocks: bool) -> Mismatch:
        old, new = (_listed(side, field) for side in (before, after))
        return Mismatch(
            text=f"The runs differ in {what}: {old} before, {new} after.", blocks=blocks
        )

    if len({run.tool for run in runs}) > 1:
        yield differ("tool", "tool", blocks=True)
    if len(targets := {run.target for run in runs if run.target}) > 1:
        # Another address can be the same service, as in a pipeline. Another path is other work.
        yield differ("target", "target", blocks=len({_path(url) for url in targets}) > 1)
    for what, field in (("connections", "connections"), ("request rate", "rate")):
        if _spread(runs, field) > _LOAD_TOLERANCE:
            yield differ(what, field, blocks=True)
    if _rates_were_set_apart(before, after):
        yield differ("the rate that was sent", "rps", blocks=True)
    # With a fixed number of requests, the length is a result.
    is_counted = runs[0].requests and len({run.requests for run in runs}) == 1
    if _spread(runs, "seconds") > _DURATION_TOLERANCE and not is_counted:
        yield differ("length in seconds", "seconds", blocks=False)
    for side, its_runs in (("before", before), ("after", after)):
        # Each run words a warning with its own figures, so one speaks for its side.
        for warning in max((run.warnings for run in its_runs), key=len):
            yield Mismatch(text=f"In a run {side}: {warning}", blocks=False)


def _rates_were_set_apart(before: Runs, after: Runs) -> bool:
    """vegeta and wrk2 do not print their rate, but a service that keeps up gives it back."""
    runs = [*before, *after]
    kept_up = all(
        run.pacing == "open"
        and run.rate is None
        and run.rps
        and (run.mean_ms or run.p50_ms or 0) / 1000 < 0.05 * (run.seconds or 0)
        for run in runs
    )
    if not kept_up or max(_spread(before, "rps"), _spread(after, "rps")) > _STEADY:
        return False
    old, new = (median(run.rps or 0 for run in side) for side in (before, after))
    return abs(new / old - 1) > _LOAD_TOLERANCE


def _spread(runs: Runs, field: str) -> float:
    values: list[float] = [value for run in runs if (value := getattr(run, field))]
    return max(values) / min(values) - 1 if values else 0


def _path(url: str) -> str:
    try:
        parts = urlsplit(url)
    except ValueError:
        return url
    return f"{parts.path or '/'}?{parts.query}"


def _listed(runs: Runs, field: str) -> str:
    values = sorted({value for run in runs if (value := getattr(run, field)) is not None})
    if not values:
        return "unknown"
    if isinstance(values[0], str):
        return " and ".join(values[:3]) + (" and others" if len(values) > 3 else "")
    return " to ".join(dict.fromkeys(f"{value:,g}" for value in (values[0], values[-1])))
