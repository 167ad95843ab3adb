"""Each MySQL, MariaDB, PostgreSQL and Redis server: its limit on clients, and its use of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

from tunediff.engine.facts.config.database import DatabaseConfig
from tunediff.engine.facts.config.setting import Setting
from tunediff.engine.facts.conversations import Address, Conversations, at_listener, reaches
from tunediff.engine.facts.descriptors import processes_of
from tunediff.engine.facts.host import Fact, Host, Missing, not_found
from tunediff.engine.facts.listeners import Endpoint, endpoints
from tunediff.engine.facts.measures import Activity, Level, activity, level
from tunediff.engine.facts.services import ServiceView
from tunediff.engine.facts.usage import cores_used
from tunediff.engine.formats.config.file import ConfigError
from tunediff.engine.formats.observed import Namespace, Observations

Product = Literal["mysql", "postgresql", "redis"]
PRODUCTS: dict[str, Product] = {
    "mysql": "mysql",
    "mariadb": "mysql",
    "postgresql": "postgresql",
    "redis": "redis",
}
USUAL_PORTS: dict[Product, int] = {"mysql": 3306, "postgresql": 5432, "redis": 6379}
REFUSALS: dict[Product, tuple[str, ...]] = {
    "mysql": ("Too many connections",),
    "postgresql": ("too many clients already", "remaining connection slots are reserved"),
    "redis": ("max number of clients reached",),
}
"""What the server tells, and so what its clients log, when it is at its limit."""

_CONNECTED = ("status.Threads_connected", "status.connections", "info.connected_clients")
_RUNNING = ("status.Threads_running", "status.active")
_REFUSED = ("status.Connection_errors_max_connections", "info.rejected_connections")
_USUAL_SUPERUSER_SLOTS = 3


@dataclass(frozen=True, eq=False)
class Database(ServiceView):
    product: Product

    @property
    def limit_name(self) -> str:
        return "maxclients" if self.product == "redis" else "max_connections"

    def setting(self, name: str) -> Setting | None:
        """The live value, or else what the server's files and command line say."""
        if live := self.service.settings.get(name):
            return Setting(live.value, live.source)
        return self._config.get(name) if self._config else None

    @cached_property
    def limit(self) -> int | None:
        """How many connections ordinary users may have."""
        setting, told = self.setting(self.limit_name), self.level("info.maxclients")
        allowed = int(told.last) if told else setting.number if setting else None
        if allowed is not None and self.product == "postgresql":
            reserved = self.setting("superuser_reserved_connections")
            allowed -= (reserved.number or 0) if reserved else _USUAL_SUPERUSER_SLOTS
        return allowed if allowed and allowed > 0 else None

    @cached_property
    def endpoint(self) -> Endpoint | None:
        """The listener with the most clients."""
        namespace = self.observed.namespace_of(self.service)
        found = endpoints(self.observed, namespace) if namespace else ()
        ours = (endpoint for endpoint in found if endpoint.service is self.service)
        return max(ours, key=lambda endpoint: endpoint.connections("ESTAB") or 0, default=None)

    @property
    def port(self) -> int | None:
        return self.endpoint.port if self.endpoint else None

    @cached_property
    def _clients(self) -> Conversations:
        return at_listener(self.endpoint) if self.endpoint else Conversations()

    @property
    def connected(self) -> Level | None:
        """A server that has filled up refuses the agent too, and then only sockets show it."""
        told, counted = self.level(*_CONNECTED), self._clients.open
        return counted if counted and (not told or len(told.points) < len(counted.points)) else told

    @property
    def running(self) -> Level | None:
        """Statements in progress."""
        return self.level(*_RUNNING) or self._clients.awaiting

    @property
    def running_for_others(self) -> Level | None:
        """Statements in progress as the server reports them, without the one that asked."""
        told, own = self.level(*_RUNNING), self.product == "mysql"
        return told and Level(tuple((t, max(n - own, 0)) for t, n in told.points), told.sources)

    @property
    def refused(self) -> Activity | None:
        return next(filter(None, map(self.activity, _REFUSED)), None)

    @cached_property
    def cores(self) -> float | None:
        return cores_used(self.observed, processes_of(self.observed, self.service))

    @property
    def is_full(self) -> bool:
        """At its limit. Far past it means that the files no longer hold the limit in force."""
        if self.limit is None or self.connected is None:
            return False
        return self.limit <= self.connected.peak <= 1.1 * self.limit + 2

    def level(self, *names: str) -> Level | None:
        return next(filter(None, (level(self.service.metrics, name) for name in names)), None)

    def activity(self, name: str) -> Activity | None:
        return activity(self.service.metrics, name)

    def serves(self, origin: Namespace | None, address: Address) -> bool:
        if self.endpoint:
            return reaches(origin, address, self.endpoint)
        asked = self.service.endpoint
        return (asked.get("address"), asked.get("port")) == (address[0], str(address[1]))

    @cached_property
    def _config(self) -> DatabaseConfig | None:
        process = self.observed.main_process(self.service)
        files, cmdline = self.observed.files_in(self.service.root), process and process.cmdline
        try:
            return DatabaseConfig(files, self.product, self.service.config, cmdline or ())
        except ConfigError:
            return None


@dataclass(frozen=True)
class Databases(Fact):
    all: tuple[Database, ...]

    @classmethod
    def of(cls, host: Host) -> Self:
        known = (service for service in host.observed.services if service.kind in PRODUCTS)
        return cls(tuple(Database(host.observed, s, PRODUCTS[s.kind]) for s in known))

    @property
    def sql(self) -> list[Database]:
        return [database for database in self.all if database.product != "redis"]

    @property
    def redis(self) -> list[Database]:
        return [database for database in self.all if database.product == "redis"]


def no_sql_database(observed: Observations, *, is_used: bool = False) -> Missing:
    """`is_used` says that a program here is the client of one."""
    what = "MySQL, MariaDB or PostgreSQL server"
    how = "If you use one, collect on its host, or paste `SHOW GLOBAL STATUS` and `SHOW VARIABLES`."
    if is_used:
        return Missing(f"No {what} was found.", how)
    return not_found(observed, what, "databases", how)
