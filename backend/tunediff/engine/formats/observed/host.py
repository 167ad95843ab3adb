"""The things on a host: namespaces, listeners, processes, services and config files."""

# Lazy fields are descriptors, not shared defaults.
# ruff: noqa: RUF009

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from tunediff.engine.formats.config.file import ConfigFile
from tunediff.engine.formats.observed.lazy import Lazy
from tunediff.engine.formats.observed.metrics import Metrics, Point
from tunediff.engine.model.base import Source
from tunediff.engine.model.report import CollectorStatus

HOST_ROOT = "host"
_QUOTED = re.compile('".*"')


@dataclass(frozen=True)
class Reading:
    """A live setting, such as a sysctl, with the line that showed it."""

    value: str
    source: Source

    @property
    def number(self) -> int | None:
        try:
            return int(self.value)
        except ValueError:
            return None


@dataclass(frozen=True)
class Listener:
    """One listening TCP socket. `facts.listeners` groups those that serve one endpoint."""

    address: str
    port: int
    limit: int | None
    """The effective backlog, min(the application's, somaxconn), as last seen."""
    queue: tuple[Point, ...]
    source: Source
    """The line with its deepest queue."""
    pids: tuple[int, ...] = ()


@dataclass(frozen=True)
class SocketCount:
    """How many TCP sockets are in one state, towards a destination or at a local listener."""

    outbound: bool
    state: str
    """As `ss` spells it: ESTAB, TIME-WAIT."""
    address: str
    port: int
    counts: tuple[Point, ...]
    """One for each census, with zero where the census had no such socket."""
    source: Source


@dataclass(frozen=True, eq=False)
class Namespace:
    """A network namespace."""

    id: str
    is_host: bool
    metrics: Metrics = field(default_factory=Metrics)
    sysctls: Lazy[Mapping[str, Reading]] = Lazy({})
    listeners: Lazy[tuple[Listener, ...] | None] = Lazy(None)
    sockets: Lazy[tuple[SocketCount, ...] | None] = Lazy(None)


@dataclass(frozen=True)
class Limit:
    """A resource limit. Unlimited is `math.inf`."""

    soft: float
    hard: float
    source: Source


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
    metrics: Metrics = field(default_factory=Metrics)
    cmdline: Lazy[tuple[str, ...]] = Lazy(())
    environ: Lazy[Mapping[str, str]] = Lazy({})
    limits: Lazy[Mapping[str, Limit]] = Lazy({})
    """By the kernel's name without "Max": "open files", "processes"."""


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
    """ "nginx" or "spring-boot"."""
    pid: int | None = None
    pids: tuple[int, ...] = ()
    root: str = HOST_ROOT
    cwd: str | None = None
    config: tuple[str, ...] = ()
    metrics: Metrics = field(default_factory=Metrics)
    versions: Lazy[Mapping[str, str]] = Lazy({})
    """By product: "nginx", "spring-boot", "java"."""
    log: Lazy[tuple[LogLine, ...] | None] = Lazy(None)

    def logged(self, phrase: str) -> list[LogLine]:
        """The lines with this phrase in the message itself, where no client can have put it."""
        return [
            line for line in self.log or () if phrase in line.source.text and phrase in line.message
        ]


@dataclass(frozen=True, eq=False)
class Observations:
    hostname: str | None = None
    kernel: str | None = None
    cpus: int | None = None
    clock_ticks: int | None = None
    page_size: int | None = None
    started_at: datetime | None = None
    seconds: float | None = None
    collectors: tuple[CollectorStatus, ...] = ()
    metrics: Metrics = field(default_factory=Metrics)
    sysctls: Lazy[Mapping[str, Reading]] = Lazy({})
    """The host-wide `fs`, `kernel` and `vm` keys. Each namespace has its own `net` keys."""
    namespaces: tuple[Namespace, ...] = ()
    processes: Mapping[int, Process] = field(default_factory=dict)
    services: tuple[Service, ...] = ()
    files: tuple[ConfigFile, ...] = ()

    def files_in(self, root: str) -> Mapping[str, ConfigFile]:
        """One file system's config files, by the path that the program reads."""
        return {file.path: file for file in self.files if file.root == root}

    def service(self, name: str) -> Service | None:
        return next((service for service in self.services if service.name == name), None)

    def service_of(self, pid: int) -> Service | None:
        return next((s for s in self.services if pid == s.pid or pid in s.pids), None)

    def main_process(self, service: Service) -> Process | None:
        return None if service.pid is None else self.processes.get(service.pid)

    def namespace(self, id: str | None) -> Namespace | None:
        """The namespace with this id, or the host's own for None."""
        return next((n for n in self.namespaces if (n.is_host if id is None else n.id == id)), None)

    def namespace_of(self, service: Service) -> Namespace | None:
        process = self.main_process(service)
        return self.namespace(process.netns if process else None)
