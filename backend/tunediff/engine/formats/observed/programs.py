"""What runs on a host: processes, their cgroups, and services with their logs."""

# Lazy fields are descriptors, not shared defaults.
# ruff: noqa: RUF009

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from tunediff.engine.formats.observed.lazy import Lazy
from tunediff.engine.formats.observed.metrics import Metrics
from tunediff.engine.formats.observed.network import SocketCount
from tunediff.engine.formats.observed.reading import Reading
from tunediff.engine.model.base import Source

HOST_ROOT = "host"
_QUOTED = re.compile('".*"')


@dataclass(frozen=True)
class Limit:
    """A resource limit. Unlimited is `math.inf`."""

    soft: float
    hard: float
    source: Source


@dataclass(frozen=True, eq=False)
class ThreadPool:
    name: str
    """The threads' name, cut at 15 bytes and without its number: `http-nio-8080-e`."""
    metrics: Metrics


@dataclass(frozen=True)
class Tasks:
    """What one program or one user runs."""

    processes: int
    threads: int
    source: Source


@dataclass(frozen=True)
class Container:
    name: str | None = None
    compose_project: str | None = None
    compose_service: str | None = None
    compose_files: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Process:
    pid: int
    name: str
    ppid: int | None = None
    uid: int | None = None
    netns: str | None = None
    root: str = HOST_ROOT
    unit: str | None = None
    container: str | None = None
    cgroup: str | None = None
    """A key of `Observations.cgroups`."""
    metrics: Metrics = field(default_factory=Metrics)
    cmdline: Lazy[tuple[str, ...]] = Lazy(())
    environ: Lazy[Mapping[str, str]] = Lazy({})
    limits: Lazy[Mapping[str, Limit]] = Lazy({})
    """By the kernel's name without "Max": "open files", "processes"."""
    settings: Lazy[Mapping[str, Reading]] = Lazy({})
    """What is not a number in /proc/PID/status, such as `Cpus_allowed_list`."""
    threads: Lazy[tuple[ThreadPool, ...] | None] = Lazy(None)
    sockets: Lazy[tuple[SocketCount, ...] | None] = Lazy(None)
    """The TCP sockets that it holds."""


@dataclass(frozen=True, eq=False)
class Cgroup:
    """A control group of either version. Its metrics have the names and meanings of version 2."""

    path: str
    version: int = 2
    pids: tuple[int, ...] = ()
    """The observed processes in it or below it."""
    unit: str | None = None
    container: str | None = None
    metrics: Metrics = field(default_factory=Metrics)


@dataclass(frozen=True)
class LogLine:
    source: Source
    current: bool = True
    """False when nothing shows that it was logged during the incident."""

    @property
    def message(self) -> str:
        """The line without the quoted paths and the request that nginx adds."""
        return _QUOTED.sub('""', self.source.text.partition(", client: ")[0])


@dataclass(frozen=True, eq=False)
class Service:
    name: str
    kind: str
    """ "nginx", "spring-boot", "mysql" (also MariaDB), "postgresql" or "redis"."""
    pid: int | None = None
    pids: tuple[int, ...] = ()
    root: str = HOST_ROOT
    cwd: str | None = None
    config: tuple[str, ...] = ()
    logging: tuple[str, ...] = ()
    """Its logback files."""
    metrics: Metrics = field(default_factory=Metrics)
    versions: Lazy[Mapping[str, str]] = Lazy({})
    """By product: "nginx", "spring-boot", "java", "mysql", "mariadb", "postgresql", "redis"."""
    settings: Lazy[Mapping[str, Reading]] = Lazy({})
    """A database's live variables by their own names, such as `max_connections`."""
    libraries: Lazy[tuple[str, ...] | None] = Lazy(None)
    """The file names of a JVM's jars that matter to tuning."""
    endpoint: Lazy[Mapping[str, str]] = Lazy({})
    """How asking for its status went: `status`, `reason`, `address`, `port`, `requests`."""
    log: Lazy[tuple[LogLine, ...] | None] = Lazy(None)

    def logged(self, phrase: str) -> list[LogLine]:
        """The lines with this phrase in the message itself, where no client can have put it."""
        return lines_with(phrase, self.log)


def lines_with(phrase: str, log: Iterable[LogLine] | None) -> list[LogLine]:
    return [line for line in log or () if phrase in line.source.text and phrase in line.message]


@dataclass(frozen=True)
class ProfileEntry:
    """One row of a CPU profile. Shares are fractions of all samples."""

    symbol: str
    own: float
    source: Source
    with_children: float | None = None
    kernel: bool = False
    command: str | None = None
