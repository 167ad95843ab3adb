"""What was seen on one host, whichever format it came in.

Every reader produces these types, and nothing above them knows where they came from. None means
"not observed" and an empty collection means "looked, and there is none".
"""

from tunediff.engine.formats.observed.host import (
    HOST_ROOT,
    Limit,
    Listener,
    LogLine,
    Namespace,
    Observations,
    Process,
    Reading,
    Service,
    SocketCount,
)
from tunediff.engine.formats.observed.metrics import Kind, Metric, Metrics, Point

__all__ = [
    "HOST_ROOT",
    "Kind",
    "Limit",
    "Listener",
    "LogLine",
    "Metric",
    "Metrics",
    "Namespace",
    "Observations",
    "Point",
    "Process",
    "Reading",
    "Service",
    "SocketCount",
]
