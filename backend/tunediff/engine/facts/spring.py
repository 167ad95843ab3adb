"""Each Spring Boot application: its settings, its meters and its process."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

from tunediff.engine.facts.config.setting import Setting
from tunediff.engine.facts.config.spring import SpringConfig, spring_config
from tunediff.engine.facts.host import Fact, Host, not_found
from tunediff.engine.facts.listeners import Endpoint, endpoints
from tunediff.engine.facts.measures import Activity, Level, activity, level
from tunediff.engine.facts.services import ServiceView
from tunediff.engine.facts.usage import cores_used
from tunediff.engine.formats.config.file import ConfigError
from tunediff.engine.formats.observed import LogLine

TURN_ON_METRICS = "Turn on Actuator's metrics (see spring-metrics-off), or collect as root."


@dataclass(frozen=True, eq=False)
class SpringApp(ServiceView):
    @property
    def pid(self) -> str:
        """For a command. Pasted output may not show it."""
        return str(self.service.pid) if (self.service.pid or 0) > 0 else "PID"

    @cached_property
    def config(self) -> SpringConfig:
        return spring_config(self.observed, self.service)

    @property
    def has_config(self) -> bool:
        """Whether a property that is absent can be taken to have its default."""
        return bool(self.service.config or (self.process and self.process.cmdline))

    def setting(self, key: str) -> Setting | None:
        try:
            return self.config.get(key) if self.has_config else None
        except ConfigError:
            return None

    def number(self, key: str) -> int | None:
        setting = self.setting(key)
        return setting.number if setting else None

    def text(self, key: str) -> str:
        setting = self.setting(key)
        return setting.value if setting else ""

    def gauge(self, meter: str) -> Level | None:
        return level(self.service.metrics, f"actuator.{meter}")

    def counter(self, meter: str) -> Activity | None:
        return activity(self.service.metrics, f"actuator.{meter}")

    def mean_seconds(self, timer: str) -> float | None:
        """A timer's mean over the capture."""
        calls, spent = self.counter(f"{timer}.count"), self.counter(f"{timer}.total")
        return spent.count / calls.count if calls and spent and calls.count else None

    def has_library(self, prefix: str) -> bool | None:
        """None when its libraries are not known."""
        if not self.service.libraries:
            return None
        return any(jar.lower().startswith(prefix) for jar in self.service.libraries)

    def logged(self, *phrases: str) -> list[LogLine]:
        found = (line for phrase in phrases for line in self.service.logged(phrase))
        return list(dict.fromkeys(found))

    def thread_level(self, field: str, *prefixes: str) -> Level | None:
        """A column of the thread census, for the largest pool with such a name."""
        pools = (self.process.threads if self.process else None) or ()
        ours = [pool for pool in pools if pool.name.startswith(prefixes)]
        sizes = {pool: size.peak for pool in ours if (size := level(pool.metrics, "threads.count"))}
        largest = max(sizes, key=sizes.__getitem__, default=None)
        return level(largest.metrics, f"threads.{field}") if largest else None

    def thread_cores(self, *prefixes: str) -> float | None:
        """The CPU used by the threads with such a name."""
        pools = (self.process.threads if self.process else None) or ()
        ticks = [
            activity(p.metrics, "threads.cpu_ticks") for p in pools if p.name.startswith(prefixes)
        ]
        rates = [spent.per_second or 0 for spent in ticks if spent]
        return sum(rates) / (self.observed.clock_ticks or 100) if rates else None

    @cached_property
    def cores(self) -> float | None:
        return cores_used(self.observed, [self.process]) if self.process else None

    @cached_property
    def endpoint(self) -> Endpoint | None:
        """Where it takes requests. A JVM can listen for JMX or management too."""
        found = endpoints(self.observed, self.namespace) if self.namespace else ()
        ours = [endpoint for endpoint in found if endpoint.service is self.service]
        named = [endpoint for endpoint in ours if endpoint.port == self.number("server.port")]
        return max(named or ours, key=lambda e: e.connections("ESTAB") or 0, default=None)

    @property
    def port(self) -> int | None:
        return self.endpoint.port if self.endpoint else self.number("server.port")

    def meter_command(self, meter: str) -> str:
        port = self.number("management.server.port") or self.port or 8080
        return f"curl -s localhost:{port}/actuator/metrics/{meter}"


@dataclass(frozen=True)
class SpringApps(Fact):
    all: tuple[SpringApp, ...]

    @classmethod
    def of(cls, host: Host) -> Self:
        services = [service for service in host.observed.services if service.kind == "spring-boot"]
        if not services:
            how = "If one runs here, collect as root."
            raise not_found(host.observed, "Spring Boot application", "spring-boot", how)
        return cls(tuple(SpringApp(host.observed, service) for service in services))
