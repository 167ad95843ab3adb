"""ghz's JSON report, whose times are in nanoseconds, except those of its histogram."""

from collections.abc import Iterable, Iterator
from datetime import timedelta

from tunediff.engine.formats.loadtests.reports import Document, documents
from tunediff.engine.formats.loadtests.run import Bucket, LoadTestRun
from tunediff.engine.formats.loadtests.tally import outcome, percentiles
from tunediff.engine.formats.loadtests.units import instant, scaled

TOOLS = ("ghz",)


def recognises(head: str) -> bool:
    return (
        '"endReason"' in head
        or ('"latencyDistribution"' in head and '"rps"' in head)
        or ('"details"' in head and '"average"' in head and '"latency"' in head)
    )


def read(lines: Iterable[str]) -> Iterator[LoadTestRun]:
    return map(_run, documents(lines, "rps", _without_calls))


def _without_calls(item: Document) -> Document | None:
    """The report lists up to a million calls, which its own figures already sum up."""
    return None if "timestamp" in item and "latency" in item else item


def _run(report: Document) -> LoadTestRun:
    options = report.get("options") or {}
    count, succeeded = report["count"], report["statusCodeDistribution"].get("OK", 0)
    rate = options.get("rps") or options.get("qps")
    calls = (options.get("host"), options.get("call"))
    seconds = report["total"] / 1e9
    ended = instant(report.get("date"))
    return LoadTestRun(
        tool="ghz",
        target="grpc://{}/{}".format(*calls) if all(calls) else None,
        pacing="open" if rate else "closed",
        connections=options.get("concurrency") or options.get("c"),
        rate=rate or None,
        started_at=ended - timedelta(seconds=seconds) if ended else None,
        seconds=seconds,
        **outcome(count, report["rps"], {"status": count - succeeded}),
        mean_ms=scaled(report.get("average"), 1e-6) if succeeded else None,
        max_ms=scaled(report.get("slowest"), 1e-6) if succeeded else None,
        percentiles=percentiles(
            (point["percentage"], scaled(point["latency"], 1e-6))
            for point in report.get("latencyDistribution") or ()
        ),
        histogram=tuple(
            Bucket(up_to_ms=round(bucket["mark"] * 1000, 6), count=bucket["count"])
            for bucket in report.get("histogram") or ()
        ),
    )
