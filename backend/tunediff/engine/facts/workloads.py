"""How busy the host was, by the measures that findings cite in `seen_under`.

Each must stay about level when the fault that cites it is mended, or the finding never resolves.
"""

from dataclasses import dataclass
from typing import Self

from tunediff.engine.facts.cpu import Cpu
from tunediff.engine.facts.host import Fact, Host
from tunediff.engine.facts.measures import activity, level
from tunediff.engine.model.findings import Workload

NEW_CONNECTIONS = "new-connections"
"""Accepted TCP connections a second."""
OPEN_CONNECTIONS = "open-connections"
"""The most established TCP connections at once."""
DATA_SEGMENTS = "data-segments"
"""TCP segments with data sent a second, which follows requests however they are connected."""
CPU_BUSY = "cpu-busy"
"""The fraction of CPU time spent working."""


@dataclass(frozen=True)
class Workloads(Fact):
    values: dict[str, float]

    @classmethod
    def of(cls, host: Host) -> Self:
        scopes = [namespace.metrics for namespace in host.observed.namespaces]

        def rates(name: str) -> list[float | None]:
            return [found.per_second for m in scopes if (found := activity(m, name))]

        cpu = host.find(Cpu)
        parts: dict[str, list[float | None]] = {
            NEW_CONNECTIONS: rates("Tcp.PassiveOpens"),
            OPEN_CONNECTIONS: [found.peak for m in scopes if (found := level(m, "Tcp.CurrEstab"))],
            DATA_SEGMENTS: rates("TcpExt.TCPOrigDataSent"),
            CPU_BUSY: [cpu.busy.mean] if cpu else [],
        }
        known = {name: [v for v in values if v is not None] for name, values in parts.items()}
        return cls({name: round(sum(values), 3) for name, values in known.items() if values})

    def under(self, name: str) -> Workload | None:
        return Workload(name=name, value=self.values[name]) if name in self.values else None
