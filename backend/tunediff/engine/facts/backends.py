"""Each Spring Boot application as a chain: Tomcat, its pool, its database, and the CPU they share.

Which link holds the others up is decided here once, so that no two rules disagree about it.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

from tunediff.engine.facts.conversations import Address, reaches, typical
from tunediff.engine.facts.cpu import Cpu
from tunediff.engine.facts.databases import Database, Databases
from tunediff.engine.facts.hikari import Pool
from tunediff.engine.facts.host import Fact, Host
from tunediff.engine.facts.listeners import is_loopback
from tunediff.engine.facts.spring import SpringApp, SpringApps
from tunediff.engine.facts.tomcat import REQUEST_THREADS, Tomcat
from tunediff.engine.facts.usage import cores_allowed
from tunediff.engine.formats.observed import Namespace

HOST_FULL = 0.85
# On a full host, the share of the CPUs from which it is its own load, and not a neighbour's.
_OWN_PART = 0.45
_COMPILER_THREADS = ("C1 Compiler", "C2 Compiler")


@dataclass(frozen=True, eq=False)
class Backend:
    app: SpringApp
    tomcat: Tomcat | None
    pool: Pool | None
    cpu: Cpu | None

    @property
    def name(self) -> str:
        return self.app.name

    @property
    def database(self) -> Database | None:
        return self.pool.database if self.pool else None

    @cached_property
    def cores(self) -> float | None:
        """The CPU that it may use."""
        return cores_allowed(self.app.observed, self.app.process)

    @cached_property
    def cores_used(self) -> float | None:
        """What grows with its requests: the JVM less its compilers, and a database beside it."""
        if self.app.cores is None:
            return None
        own = max(self.app.cores - (self.app.thread_cores(*_COMPILER_THREADS) or 0), 0)
        shares_cpus = self.database is not None and self.cores == self.app.observed.cpus
        return own + ((self.database.cores or 0) if self.database and shares_cpus else 0)

    @cached_property
    def cpu_bound(self) -> bool:
        """Whether requests wait for CPU, when a full pool is only where they do their waiting."""
        host_full = self.cpu is not None and self.cpu.busy.mean >= HOST_FULL
        if self.cores_used is None or not self.cores:
            meters = (self.app.gauge(f"{whose}.cpu.usage") for whose in ("process", "system"))
            return host_full or any(meter and meter.mean >= HOST_FULL for meter in meters)
        if self.cores_used >= (_OWN_PART if host_full else HOST_FULL) * self.cores:
            return True
        running = self.app.thread_level("running", *REQUEST_THREADS)
        return running is not None and typical(running) >= max(2 * self.cores, self.busy / 4)

    @property
    def busy(self) -> float:
        """Requests that have a thread, as far as that is known."""
        if self.tomcat and self.tomcat.max_threads and self.tomcat.all_busy:
            return self.tomcat.max_threads
        return typical(self.tomcat.busy) if self.tomcat and self.tomcat.busy else 0

    @property
    def most_present(self) -> float:
        """Requests with a thread or waiting for one, at the peak."""
        if self.tomcat is None:
            return 0
        busy = max(self.tomcat.busy.peak if self.tomcat.busy else 0, self.busy)
        queue = self.tomcat.queued
        return busy + (queue.peak if queue and self.tomcat.all_busy else self.queued)

    @property
    def queued(self) -> float:
        """Requests that wait for a thread."""
        return (self.tomcat.waiting or 0) if self.tomcat and self.tomcat.all_busy else 0

    @cached_property
    def pool_exhausted(self) -> bool:
        pool = self.pool
        if pool is None:
            return False
        if pool.pending:
            return typical(pool.pending) > 0 and pool.pending.mean >= 0.1 * (pool.size or 0)
        return pool.all_in_use and self._pool_is_crowded

    @property
    def _pool_is_crowded(self) -> bool:
        """Far more requests are in flight than it has connections."""
        opened = self.pool.open if self.pool else None
        return opened is not None and self.busy >= 1.5 * typical(opened)

    @property
    def pool_unknown(self) -> bool:
        """Its threads could be waiting on a pool, and nothing shows whether they are."""
        pool = self.pool
        if pool is None or self.pool_exhausted:
            return False
        if pool.reported_active:
            # Sockets undercount the requests in flight too, and some of those may be waiting.
            return pool.all_in_use and not pool.is_metered
        if pool.active:
            return not pool.cannot_fill and self._pool_is_crowded
        return pool.size is None or pool.size < self.busy

    def takes(self, origin: Namespace | None, address: Address) -> bool:
        if self.app.endpoint:
            return reaches(origin, address, self.app.endpoint)
        return is_loopback(address[0]) and address[1] == self.app.port


@dataclass(frozen=True)
class Backends(Fact):
    all: tuple[Backend, ...]

    @classmethod
    def of(cls, host: Host) -> Self:
        apps, databases, cpu = host.need(SpringApps).all, host.need(Databases).sql, host.find(Cpu)
        return cls(tuple(Backend(a, Tomcat.of(a), Pool.of(a, databases), cpu) for a in apps))

    def at(self, origin: Namespace | None, address: Address) -> Backend | None:
        return next((backend for backend in self.all if backend.takes(origin, address)), None)

    def using(self, database: Database) -> list[Backend]:
        return [backend for backend in self.all if backend.database is database]
