"""How busy the host was, by the measures that findings cite in `seen_under`.

Each must stay about level when the fault that cites it is mended, or the finding never resolves.
A finding about one program cites that program's share, so that another's traffic cannot clear it.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from tunediff.engine.facts.cpu import Cpu
from tunediff.engine.facts.descriptors import processes_of
from tunediff.engine.facts.host import Fact, Host
from tunediff.engine.facts.listeners import Endpoint, endpoints
from tunediff.engine.facts.measures import activity, level
from tunediff.engine.facts.usage import cores_used
from tunediff.engine.formats.observed import Namespace, Observations, Process, Service
from tunediff.engine.model.findings import Workload

NEW_CONNECTIONS = "new-connections"
"""Accepted TCP connections. Reusing connections lowers it, so prefer TRAFFIC."""
OPEN_CONNECTIONS = "open-connections"
"""The most established TCP connections at once."""
TRAFFIC = "data-segments"
"""TCP segments with data, which follow requests however they are connected."""
CPU_BUSY = "cpu-busy"
"""The fraction of CPU time spent working."""

_DESCRIPTIONS = {
    NEW_CONNECTIONS: ("new connections", "/s"),
    OPEN_CONNECTIONS: ("open connections", ""),
    TRAFFIC: ("traffic", "segments/s"),
    CPU_BUSY: ("CPU use", "of all cores"),
}
# The kernel counts segments by namespace. A program cannot have sent more than its CPU time allows.
_SEGMENTS_PER_CORE = 100_000

Scope = Endpoint | Service | Namespace


@dataclass(frozen=True)
class Workloads(Fact):
    observed: Observations
    values: dict[str, float]
    """By "data-segments" for the whole host, and "data-segments:nginx" for a part of it."""

    @classmethod
    def of(cls, host: Host) -> Self:
        observed, values = host.observed, defaultdict[str, float](float)
        for namespace in observed.namespaces:
            whole = _of_namespace(namespace)
            for name, value in whole.items():
                values[name] += value
                values[f"{name}:{_scope_name(observed, namespace)}"] += value
            for key, value in _of_programs(observed, namespace, whole.get(TRAFFIC)):
                values[key] += value
        if cpu := host.find(Cpu):
            values[CPU_BUSY] = cpu.busy.mean
        return cls(observed, {key: round(value, 3) for key, value in values.items()})

    def under(self, name: str, scope: Scope | None = None) -> Workload | None:
        """The scope's own measure, or the host's where the scope has none."""
        label, unit = _DESCRIPTIONS[name]
        whose = _scope_name(self.observed, scope) if scope else None
        if (key := f"{name}:{whose}") in self.values:
            return Workload(
                name=key, value=self.values[key], label=f"{label} of {whose}", unit=unit
            )
        if name in self.values:
            return Workload(name=name, value=self.values[name], label=label, unit=unit)
        return None


def _of_namespace(namespace: Namespace) -> dict[str, float]:
    accepted = activity(namespace.metrics, "Tcp.PassiveOpens")
    established = level(namespace.metrics, "Tcp.CurrEstab")
    measures = {
        NEW_CONNECTIONS: accepted.per_second if accepted else None,
        TRAFFIC: _data_segments(namespace),
        OPEN_CONNECTIONS: established.peak if established else None,
    }
    return {name: value for name, value in measures.items() if value is not None}


def _data_segments(namespace: Namespace) -> float | None:
    """The kernel counts a FIN as data, which would make a storm of reconnects look like work."""

    def rate(name: str) -> float | None:
        found = activity(namespace.metrics, name)
        return found.per_second if found else None

    if (sent := rate("TcpExt.TCPOrigDataSent")) is None:
        return None
    opened = (rate("Tcp.PassiveOpens") or 0) + (rate("Tcp.ActiveOpens") or 0)
    closed = max(opened - (rate("Tcp.EstabResets") or 0), 0)
    # A FIN can also ride on the last segment of data.
    return max(sent - closed, sent / 2)


def _of_programs(
    observed: Observations, namespace: Namespace, segments: float | None
) -> Iterator[tuple[str, float]]:
    by_owner: dict[str, list[Endpoint]] = defaultdict(list)
    for endpoint in endpoints(observed, namespace):
        by_owner[_scope_name(observed, endpoint)].append(endpoint)
    for owner, listening in by_owner.items():
        if namespace.sockets is not None:
            clients = sum(endpoint.connections("ESTAB") or 0 for endpoint in listening)
            yield f"{OPEN_CONNECTIONS}:{owner}", clients
        cores = cores_used(observed, _processes(observed, listening))
        if segments is not None and cores is not None:
            yield f"{TRAFFIC}:{owner}", min(segments, cores * _SEGMENTS_PER_CORE)


def _processes(observed: Observations, listening: Sequence[Endpoint]) -> set[Process]:
    if service := listening[0].service:
        return set(processes_of(observed, service))
    return {process for endpoint in listening for process in endpoint.processes}


def _scope_name(observed: Observations, scope: Scope) -> str:
    """Stable across restarts, which a namespace's id is not."""
    if isinstance(scope, Service):
        return scope.name
    if isinstance(scope, Endpoint):
        return scope.owner or f"port {scope.port}"
    if scope.is_host:
        return "the host's namespace"
    owners = (endpoint.owner for endpoint in endpoints(observed, scope))
    return f"the namespace of {min(filter(None, owners), default='no listener')}"
