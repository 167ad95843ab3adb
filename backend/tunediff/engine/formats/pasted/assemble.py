"""Turns what the readers found into the observations that the rules read."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from tunediff.engine.formats import cgroupfs
from tunediff.engine.formats.config.file import ConfigFile
from tunediff.engine.formats.observed import (
    Cgroup,
    Disk,
    Interface,
    Interrupt,
    Kind,
    Listener,
    Metrics,
    Namespace,
    Observations,
    Reading,
    SocketCount,
)
from tunediff.engine.formats.pasted.incident import Incident
from tunediff.engine.formats.pasted.programs import NAMESPACE, programs
from tunediff.engine.formats.pasted.seen import Census, Seen
from tunediff.engine.formats.pasted.series import Series
from tunediff.engine.formats.pasted.worst_period import narrow_to_worst_period

_USUAL_PERIOD = 100_000


def assemble(
    seen: Seen, files: Sequence[ConfigFile], configs: Mapping[str, list[str]]
) -> Observations:
    narrow_to_worst_period(seen)
    incident = Incident(seen)
    processes, services = programs(seen, files, configs, incident)
    host = seen.host.best()
    cpu_ids = sorted({int(m[1]) for name in host if (m := re.match(r"cpu\.(\d{1,5})\.", name))})
    spans = [m.points[-1][0] - m.points[0][0] for m in host.values() if m.kind is Kind.RATE]
    return Observations(
        hostname=next(iter(seen.hostnames), None),
        kernel=seen.kernel,
        cpus=seen.cpus or (len(cpu_ids) if len(cpu_ids) > 1 else None),
        clock_ticks=100,
        page_size=4096,
        seconds=max(spans, default=0) or None,
        metrics=Metrics.of(host.items()),
        sysctls={key: value for key, value in seen.sysctls.items() if not key.startswith("net.")},
        namespaces=(_namespace(seen),),
        processes=processes,
        services=services,
        files=tuple(files),
        cpu_ids=tuple(cpu_ids),
        settings=seen.settings,
        cgroups={path: _cgroup(path, series) for path, series in seen.cgroups.items()},
        disks=tuple(
            Disk(name, series.metrics(), _under(seen, f"/sys/block/{name}/queue/"))
            for name, series in sorted(seen.disks.items())
            if series
        )
        or None,
        mounts=tuple(seen.mounts.values()) or None,
        interrupts=tuple(
            Interrupt(number, name, {int(cpu): metric for cpu, metric in series.best().items()})
            for (number, name), series in seen.interrupts.items()
        )
        or None,
        kernel_log=incident.lines(seen.kernel_log),
        log=incident.lines(seen.log),
        profile=tuple(seen.profile) or None,
    )


def _namespace(seen: Seen) -> Namespace:
    return Namespace(
        id=NAMESPACE,
        is_host=True,
        metrics=seen.network.metrics(),
        sysctls={key: value for key, value in seen.sysctls.items() if key.startswith("net.")},
        listeners=_listeners(seen.listeners) or None,
        listeners_filtered=not seen.all_listeners,
        flows=tuple(seen.flows.values()) or None,
        sockets=_sockets(seen.censuses) or None,
        interfaces=tuple(
            Interface(
                name,
                seen.interfaces[name].metrics(),
                seen.drivers[name].best(),
                _under(seen, f"/sys/class/net/{name}/"),
            )
            for name in sorted({*seen.interfaces, *seen.drivers})
        )
        or None,
    )


def _cgroup(path: str, series: Series) -> Cgroup:
    found = series.best()
    # Version 1 keeps the quota and its period in two files.
    if quota := found.get("cfs.quota"):
        period = found["cfs.period"].points[-1][1] if "cfs.period" in found else 0
        cores = quota.points[-1][1] / (period if 0 < period < math.inf else _USUAL_PERIOD)
        found["cpu.quota"] = replace(quota, points=((0, cores),))
    return Cgroup(
        path,
        version=1 if quota else 2,
        unit=cgroupfs.unit_of(path),
        container=cgroupfs.container_of(path),
        metrics=Metrics.of(found.items()),
    )


def _under(seen: Seen, folder: str) -> dict[str, Reading]:
    return {k.removeprefix(folder): v for k, v in seen.settings.items() if k.startswith(folder)}


def _listeners(tables: list[list[Listener]]) -> tuple[Listener, ...]:
    """One listener for its rows in all the tables. With reuseport, a table has several alike."""
    rows: dict[tuple[str, int, int], list[Listener]] = defaultdict(list)
    for table in tables:
        repeats: dict[tuple[str, int], int] = defaultdict(int)
        for row in table:
            rows[row.address, row.port, repeats[row.address, row.port]].append(row)
            repeats[row.address, row.port] += 1
    return tuple(
        replace(
            max(same, key=lambda row: (row.limit is not None, row.queue[0][1])),
            queue=tuple((time, row.queue[0][1]) for time, row in enumerate(same)),
            pids=tuple(dict.fromkeys(pid for row in same for pid in row.pids)),
        )
        for same in rows.values()
    )


def _sockets(censuses: list[Census]) -> tuple[SocketCount, ...]:
    # Tables can be filtered differently, so a group is counted only in those that show it.
    groups = defaultdict(list)
    for census in censuses:
        for key, counted in census.items():
            groups[key].append(counted)
    return tuple(
        SocketCount(*key, tuple(enumerate(n for n, _ in counts)), counts[0][1].source)
        for key, counts in groups.items()
    )
