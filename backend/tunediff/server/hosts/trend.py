"""The counts of a host's findings after each of its latest captures."""

from datetime import datetime

from tunediff.server.hosts.models import Host

TREND_LENGTH = 24


def extend_trend(host: Host, observed_at: datetime) -> None:
    """A bundle that is analysed again replaces its own point."""
    at = int(observed_at.timestamp() * 1000)
    earlier = [point for point in host.trend if point[0] != at]
    host.trend = [*earlier, [at, host.p0, host.p1, host.p2]][-TREND_LENGTH:]
