"""Memory, and the traffic to and from swap."""

from dataclasses import dataclass
from typing import Self

from tunediff.engine.facts.host import Fact, Host, Missing
from tunediff.engine.facts.measures import Activity, Level, activity, level

USUAL_PAGE_SIZE = 4096


@dataclass(frozen=True)
class Memory(Fact):
    """In bytes."""

    total: float
    available: Level

    @classmethod
    def of(cls, host: Host) -> Self:
        total = level(host.observed.metrics, "meminfo.MemTotal")
        available = level(host.observed.metrics, "meminfo.MemAvailable")
        if total is None or available is None or total.last <= 0:
            raise Missing("Free memory was not measured.", "Run `cat /proc/meminfo`.")
        return cls(total.last, available)


@dataclass(frozen=True)
class SwapTraffic(Fact):
    """In bytes."""

    read: Activity
    written: Activity

    @classmethod
    def of(cls, host: Host) -> Self:
        read = activity(host.observed.metrics, "vmstat.pswpin")
        written = activity(host.observed.metrics, "vmstat.pswpout")
        if read is None or written is None:
            raise Missing("Swap traffic was not measured.", "Run `vmstat 1 10` under load.")
        page = host.observed.page_size or USUAL_PAGE_SIZE
        return cls(read.scaled(page), written.scaled(page))
