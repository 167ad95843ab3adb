"""Checks the limits that a plan changes against those of the layers around them."""

import contextlib
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from tunediff.engine.editors.ceilings import amount
from tunediff.engine.editors.describe import Granted
from tunediff.engine.editors.draft import Draft, UnsafeEditError
from tunediff.engine.editors.nginx.instance import load_config
from tunediff.engine.editors.spring.application import Application
from tunediff.engine.facts.config.database import DatabaseConfig
from tunediff.engine.facts.config.nginx_proxy import ProxyPass, proxy_passes
from tunediff.engine.facts.config.setting import seconds, whole_number
from tunediff.engine.facts.config.spring import SpringConfig
from tunediff.engine.formats.config.file import ConfigError
from tunediff.engine.formats.observed import HOST_ROOT, Observations, Service
from tunediff.engine.model import fixes
from tunediff.engine.model.findings import Finding

_POOL = "spring.datasource.hikari.maximum-pool-size"
_BACKLOGS = ("backlog", "server.tomcat.accept-count", "tcp-backlog")
_CONNECTIONS = ("server.tomcat.max-connections", "maxclients", "max_connections")
_IDLE = ("keepalive", "keepalive_timeout", "server.tomcat.keep-alive-timeout")
_RESERVED = "net.ipv4.ip_local_reserved_ports"
_LOOPBACK = ("127.0.0.1", "::1", "localhost")


@dataclass(frozen=True)
class Gap:
    findings: Sequence[Finding]
    message: str
    remedy: fixes.Intent | None = None
    """An edit that the plan must not go without."""


_Found = Iterator[tuple[str, fixes.Intent | None]]


def gaps(host: Observations, draft: Draft, granted: Sequence[Granted]) -> list[Gap]:
    """Only known values are compared."""
    after, found = _After(host, draft, granted), []
    checks: list[tuple[Sequence[str], Callable[[Service, str, int], _Found]]] = [
        (_BACKLOGS, after.backlog),
        (("worker_connections",), after.nginx_descriptors),
        (_CONNECTIONS, after.descriptors),
        (("worker_rlimit_nofile",), after.nr_open),
        (_IDLE, after.idle_timeouts),
        ((_POOL,), after.pools),
    ]
    for one in granted:
        service = host.service(getattr(one.wish.intent, "service", ""))
        name, value = one.wish.id.rpartition(":")[2], whole_number(one.outcome.new) or 0
        for names, check in checks:
            if service and name in names:
                with contextlib.suppress(ConfigError, UnsafeEditError):
                    found += [Gap(one.wish.findings, *gap) for gap in check(service, name, value)]
    return found + list(_unreserved_ports(granted))


def _unreserved_ports(granted: Sequence[Granted]) -> Iterator[Gap]:
    made = {getattr(one.wish.intent, "key", ""): one for one in granted}
    widened = made.get("net.ipv4.ip_local_port_range")
    if widened is None or _RESERVED in made:
        return
    for finding in widened.wish.findings:
        if any(getattr(intent, "key", "") == _RESERVED for intent in finding.fix.intents):
            risk = "an outbound connection can take a service's port while it restarts"
            yield Gap([finding], f"The port range widens without {_RESERVED}, so {risk}.")


@dataclass(frozen=True)
class _After:
    """The host as the plan leaves it."""

    host: Observations
    draft: Draft
    granted: Sequence[Granted]

    def backlog(self, service: Service, name: str, value: int) -> _Found:
        cap = self._sysctl("net.core.somaxconn", service)
        if cap is not None and cap < value:
            what = f"{name} of {service.name} becomes {value:,}"
            yield f"{what}, but net.core.somaxconn caps the queue at {cap:,}.", None

    def nginx_descriptors(self, service: Service, name: str, value: int) -> _Found:
        own = load_config(self.draft, service).setting("main", "worker_rlimit_nofile")
        limit = own.number if own else self._open_files(service)
        if limit is not None and limit < value:
            remedy = fixes.SetNginxDirective(
                service=service.name,
                context="main",
                name="worker_rlimit_nofile",
                value=str(2 * value),
                reason=f"2 × {value:,} worker_connections, since each may also hold a file open.",
            )
            yield _too_few_files(service, name, value, limit), remedy

    def descriptors(self, service: Service, name: str, value: int) -> _Found:
        limit = self._open_files(service)
        if limit is not None and limit <= value and service.kind != "postgresql":
            yield _too_few_files(service, name, value, limit), None

    def nr_open(self, service: Service, name: str, value: int) -> _Found:
        cap = self._sysctl("fs.nr_open", service)
        if cap is not None and cap < value:
            remedy = fixes.SetSysctl(key="fs.nr_open", value=str(value), reason=f"It caps {name}.")
            yield f"{name} becomes {value:,}, which fs.nr_open refuses above {cap:,}.", remedy

    def idle_timeouts(self, service: Service, _name: str, _value: int) -> _Found:
        for nginx in self._services("nginx"):
            proxies = proxy_passes(load_config(self.draft, nginx))
            for proxy in {p.block: p for p in proxies if p.pools}.values():
                for backend, config in self._backends(nginx, proxy):
                    if service in (nginx, backend):
                        yield from _idle_gap(nginx, proxy, backend, config)

    def pools(self, service: Service, _name: str, _value: int) -> _Found:
        configs = {app: self._spring(app) for app in self._services("spring-boot")}
        target = _local_database(configs[service])
        servers = self._services(target[0]) if target else []
        if len(servers) != 1:
            return
        sizes = [c.get(_POOL) for c in configs.values() if _local_database(c) == target]
        total = sum(size.number or 0 for size in sizes if size)
        limit = self._max_connections(servers[0])
        if limit is not None and total >= limit:
            what = f"The pools on this host add up to {total:,} connections"
            yield f"{what}, and {servers[0].name} takes {limit:,} from all of its clients.", None

    def _services(self, kind: str) -> list[Service]:
        return [s for s in self.host.services if s.kind == kind and s.root == HOST_ROOT]

    def _spring(self, service: Service) -> SpringConfig:
        return Application.of(self.host, service).config(self.draft)

    def _backends(self, nginx: Service, proxy: ProxyPass) -> Iterator[tuple[Service, SpringConfig]]:
        ports = {port for address, port in proxy.servers if address in _LOOPBACK}
        for service in self._services("spring-boot"):
            config = self._spring(service)
            port = config.get("server.port")
            is_near = self.host.namespace_of(service) is self.host.namespace_of(nginx)
            if is_near and port and port.number in ports:
                yield service, config

    def _planned(self, id: str) -> float | None:
        values = (one.outcome.new or "" for one in self.granted if one.wish.id == id)
        return next((amount(value.partition(":")[0]) for value in values), None)

    def _sysctl(self, key: str, service: Service) -> float | None:
        namespace = self.host.namespace_of(service)
        reading = self.host.sysctls.get(key) or (namespace.sysctls.get(key) if namespace else None)
        scope = namespace.id if namespace and not namespace.is_host else "host"
        return self._planned(f"sysctl:{scope}:{key}") or (reading.number if reading else None)

    def _open_files(self, service: Service) -> float | None:
        process = self.host.main_process(service)
        if process is None:
            return None
        if planned := self._planned(f"unit-limit:{process.unit}:LimitNOFILE"):
            return planned
        limit = process.limits.get("open files")
        # The others raise their own soft limit as they start.
        return (limit.soft if service.kind == "nginx" else limit.hard) if limit else None

    def _max_connections(self, server: Service) -> float | None:
        live = server.settings.get("max_connections")
        saved = DatabaseConfig(self.draft.files, server.kind, server.config).get("max_connections")
        planned = self._planned(f"database-option:{server.name}:max_connections")
        return planned or (live.number if live else saved.number if saved else None)


def _too_few_files(service: Service, name: str, value: int, limit: float) -> str:
    return f"{name} becomes {value:,}, but {service.name} may open only {limit:,.0f} files."


def _idle_gap(nginx: Service, proxy: ProxyPass, backend: Service, config: SpringConfig) -> _Found:
    own = proxy.block.last("keepalive_timeout") if proxy.block else None
    keys = ("server.tomcat.keep-alive-timeout", "server.tomcat.connection-timeout")
    setting = next((found for key in keys if (found := config.get(key))), None)
    ours = seconds(own.value if own else "60s", bare=1)
    theirs = seconds(setting.value, bare=0.001) if setting else None
    if ours is None or theirs is None or not 0 < theirs <= ours:
        return
    shorter = int(theirs * 0.75)
    remedy = fixes.SetNginxUpstream(
        service=nginx.name,
        upstream=proxy.upstream,
        name="keepalive_timeout",
        value=f"{shorter}s",
        reason=f"¾ of the {theirs:g} s after which {backend.name} closes an idle connection.",
    )
    message = (
        f"nginx keeps idle connections to {proxy.upstream} for {ours:g} s, and {backend.name} "
        f"closes them after {theirs:g} s. A request that meets the close gets a 502."
    )
    yield message, remedy if shorter and proxy.config.at_least(1, 15, 3) else None


def _local_database(config: SpringConfig) -> tuple[str, str] | None:
    """The kind and port of a database on this host that the application's pool connects to."""
    url = config.get("spring.datasource.url")
    pattern = r"jdbc:(mysql|mariadb|postgresql)://(?:localhost|127\.0\.0\.1)(?::(\d+))?/"
    match = re.match(pattern, url.value) if url else None
    if match is None:
        return None
    kind = match[1].replace("mariadb", "mysql")
    return kind, match[2] or {"mysql": "3306", "postgresql": "5432"}[kind]
