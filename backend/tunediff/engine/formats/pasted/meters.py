"""Actuator's meters, by the names that the agent's scrapes give them."""

from tunediff.engine.formats import status
from tunediff.engine.formats.frames import Frames
from tunediff.engine.formats.observed import Metric, Metrics
from tunediff.engine.formats.pasted.blocks import Line
from tunediff.engine.formats.pasted.seen import Seen
from tunediff.engine.formats.pasted.series import Cursor, Series


def service_metrics(kind: str, seen: Seen) -> Metrics:
    if kind != "spring-boot":
        return seen.services[kind].metrics.metrics()

    def find(field: str) -> Metric | None:
        series = Series(Cursor())
        for scrape in seen.scrapes:
            if metric := status.prometheus(_frames(scrape))(field):
                cited = metric.sources[0].text
                line = next((at for at, text in scrape if cited.startswith(text[:200])), None)
                series.snapshot(field, metric, line or scrape[0][0])
        return series.best().get(field)

    return Metrics({"actuator": find})


def _frames(scrape: list[tuple[Line, str]]) -> Frames:
    return Frames("", lambda: [(0, "\n".join(text for _, text in scrape))])
