"""What was seen on one host, whichever format it came in.

Every reader produces these types, and nothing above them knows where they came from. None means
"not observed" and an empty collection means "looked, and there is none".
"""

from tunediff.engine.formats.observed.devices import Disk, Interrupt, Mount, Space
from tunediff.engine.formats.observed.host import Observations
from tunediff.engine.formats.observed.metrics import Kind, Metric, Metrics, Point
from tunediff.engine.formats.observed.network import (
    Flows,
    Interface,
    Listener,
    Namespace,
    PacketSocket,
    SocketCount,
    UdpSocket,
)
from tunediff.engine.formats.observed.programs import (
    HOST_ROOT,
    Cgroup,
    Container,
    Limit,
    LogLine,
    Process,
    ProfileEntry,
    Service,
    Tasks,
    ThreadPool,
)
from tunediff.engine.formats.observed.reading import Reading

__all__ = [
    "HOST_ROOT",
    "Cgroup",
    "Container",
    "Disk",
    "Flows",
    "Interface",
    "Interrupt",
    "Kind",
    "Limit",
    "Listener",
    "LogLine",
    "Metric",
    "Metrics",
    "Mount",
    "Namespace",
    "Observations",
    "PacketSocket",
    "Point",
    "Process",
    "ProfileEntry",
    "Reading",
    "Service",
    "SocketCount",
    "Space",
    "Tasks",
    "ThreadPool",
    "UdpSocket",
]
