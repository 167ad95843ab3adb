from sqlalchemy.orm import Session

from tunediff.engine.model.report import Report
from tunediff.server.bundles.models import Bundle
from tunediff.server.bundles.service import HOST_ANALYSED
from tunediff.server.hosts.models import Host

TREND_LENGTH = 24


@HOST_ANALYSED.listen
def extend_trend(_db: Session, host: Host, bundle: Bundle, _report: Report) -> None:
    """A bundle that is analysed again replaces its own point."""
    at = int(bundle.observed_at.timestamp() * 1000)
    earlier = [point for point in host.trend if point[0] != at]
    host.trend = [*earlier, [at, host.p0, host.p1, host.p2]][-TREND_LENGTH:]
