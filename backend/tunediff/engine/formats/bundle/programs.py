"""A bundle's processes, cgroups and services."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial

from tunediff.engine.formats import cgroupfs, procfs, status
from tunediff.engine.formats.bundle import manifest as entries
from tunediff.engine.formats.bundle import sockets
from tunediff.engine.formats.bundle.members import Members, file_in, pairs
from tunediff.engine.formats.frames import Frame, Frames, records
from tunediff.engine.formats.observed import (
    Cgroup,
    Kind,
    LogLine,
    Metric,
    Metrics,
    Process,
    Reading,
    Service,
    ThreadPool,
)
from tunediff.engine.formats.observed.metrics import Family

_THREAD_COUNTERS = ("voluntary", "involuntary", "cpu_ticks")
_STATES = {"active": ("active", "Query"), "idle_in_transaction": ("idle in transaction",)}


def process(members: Members, entry: entries.Process, cgroup: str | None) -> Process:
    def member(name: str, file: str = "") -> Frames:
        return members.frames(f"process/{entry.pid}/{name}", f"/proc/{entry.pid}/{file or name}")

    held = members.frames(f"netns/{entry.netns}/socket-owners", "sockets")
    return Process(
        **entry.model_dump(),
        cgroup=cgroup,
        metrics=Metrics(
            {
                "fds": sockets.descriptors(member("fds", "fd")),
                "status": procfs.labelled(member("status")),
                "stat": procfs.process_stat(member("stat")),
                "io": procfs.named(member("io"), ": "),
            }
        ),
        cmdline=lambda: tuple(member("cmdline").last_lines()),
        environ=lambda: pairs(member("environ"), "="),
        limits=lambda: procfs.limits(member("limits")),
        settings=lambda: procfs.Sysctls(member("status"), ":"),
        threads=lambda: _thread_pools(member("threads", "task")),
        sockets=lambda: sockets.socket_counts(held, entry.pid),
    )


def _thread_pools(table: Frames) -> tuple[ThreadPool, ...] | None:
    if not table.all:
        return None
    rows: dict[str, list[Frame]] = defaultdict(list)
    for time, text in table.all:
        for row in records(text, "name"):
            name = row.pop("name")
            rows[name].append((time, " ".join(map("=".join, row.items()))))

    def find(name: str, field: str) -> Metric | None:
        def pick(row: str) -> tuple[float, str]:
            return float(f" {row}".partition(f" {field}=")[2].split()[0]), f"{name}: {row}"

        kind = Kind.COUNTER if field in _THREAD_COUNTERS else Kind.GAUGE
        return Frames(table.path, rows[name].copy).metric(kind, pick)

    return tuple(ThreadPool(name, Metrics({"threads": partial(find, name)})) for name in rows)


def innermost_cgroups(cgroups: Iterable[entries.Cgroup]) -> dict[int, str]:
    outermost_first = sorted(cgroups, key=lambda entry: len(entry.path))
    return {pid: entry.path for entry in outermost_first for pid in entry.pids}


def cgroups(members: Members, listed: Iterable[entries.Cgroup]) -> dict[str, Cgroup]:
    """Version 1's controllers are joined where they have the same path."""
    by_path = defaultdict(list)
    for entry in listed:
        by_path[entry.path].append(entry)

    def file(parts: Sequence[entries.Cgroup], name: str) -> Frames:
        folders = [members.frames(f"cgroup/{p.id}/files", p.path.rstrip("/")) for p in parts]
        found = [file_in(folder, name) for folder in folders]
        return Frames(found[0].path, lambda: next((f.all for f in found if f.all), []))

    return {
        path: Cgroup(
            path=path,
            version=min(part.version for part in parts),
            pids=tuple(dict.fromkeys(pid for part in parts for pid in part.pids)),
            unit=cgroupfs.unit_of(path),
            container=cgroupfs.container_of(path),
            metrics=cgroupfs.metrics(cache(partial(file, parts))),
        )
        for path, parts in by_path.items()
    }


def service(members: Members, entry: entries.Service) -> Service:
    def member(name: str) -> Frames:
        return members.frames(f"service/{entry.name}/{name}", f"{entry.name} {name}")

    def settings() -> Mapping[str, Reading]:
        info = procfs.Sysctls(member("status")) if entry.kind == "redis" else {}
        return {**info, **procfs.Sysctls(member("variables"))}

    @cache
    def meters() -> Family:
        return status.prometheus(member("metrics"), pairs(member("endpoint")).get("port"))

    libraries = member("libraries")
    return Service(
        **{**entry.model_dump(), "kind": "mysql" if entry.kind == "mariadb" else entry.kind},
        metrics=Metrics(
            {
                "stub": status.stub_status(member("stub_status")),
                "actuator": lambda field: meters()(field),
                "status": _database(member("status"), member("activity")),
                "info": status.pairs(member("status")),
            }
        ),
        versions=lambda: pairs(member("version")),
        settings=settings,
        libraries=lambda: tuple(filter(None, libraries.last_lines())) if libraries.all else None,
        endpoint=lambda: pairs(member("endpoint")),
        log=lambda: _log(member("error-log" if entry.kind == "nginx" else "log")),
    )


def _database(counters: Frames, activity: Frames) -> Family:
    def find(field: str) -> Metric | None:
        def pick(text: str) -> tuple[float, str]:
            rows = records(text, "count", "name")
            count = sum(int(row["count"]) for row in rows if row["name"].startswith(_STATES[field]))
            return count, f"{count} {field}"

        if field in _STATES:
            return activity.metric(Kind.GAUGE, pick)
        return status.pairs(counters)("numbackends" if field == "connections" else field)

    return find


def _log(frames: Frames) -> tuple[LogLine, ...] | None:
    if not frames.all:
        return None
    return tuple(LogLine(frames.source(line)) for line in frames.last_lines() if line)
