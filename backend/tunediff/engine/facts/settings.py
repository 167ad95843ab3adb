"""A host's effective tunables as one flat mapping, so that hosts can be compared."""

from collections.abc import Iterator
from contextlib import suppress

from tunediff.engine.facts.config.database import DatabaseConfig
from tunediff.engine.facts.config.nginx_listen import listen_sockets
from tunediff.engine.facts.config.nginx_proxy import proxy_passes
from tunediff.engine.facts.config.spring import spring_config
from tunediff.engine.facts.descriptors import open_files
from tunediff.engine.facts.host import Host, Missing
from tunediff.engine.facts.networks import Networks, host_and_port
from tunediff.engine.facts.nginx import Nginx, NginxServers
from tunediff.engine.facts.tunables import TUNABLES
from tunediff.engine.formats.config.file import ConfigError, printable
from tunediff.engine.formats.observed import Observations, Service

Pairs = Iterator[tuple[str, str]]

_LONGEST_VALUE = 200
_HOST_FILES = {
    "cpu.governor": "/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor",
    "memory.transparent_hugepage": "/sys/kernel/mm/transparent_hugepage/enabled",
}
_PER_NAMESPACE = ("net.core.somaxconn", "net.ipv4.ip_local_port_range", "net.ipv4.tcp_tw_reuse")
_NGINX = {
    "main": ("worker_processes", "worker_rlimit_nofile"),
    "events": ("worker_connections",),
    "http": ("keepalive_timeout", "keepalive_requests"),
}
_SPRING = (
    "server.tomcat.accept-count",
    "server.tomcat.max-connections",
    "server.tomcat.threads.max",
    "server.tomcat.threads.min-spare",
    "spring.datasource.hikari.maximum-pool-size",
    "spring.threads.virtual.enabled",
)
_DATABASES = {
    "mysql": ("max_connections",),
    "postgresql": ("max_connections",),
    "redis": ("maxclients", "tcp-backlog"),
}


def effective_settings(host: Host) -> dict[str, str]:
    """Sysctls by their own names, and a service's as "service:name". The unseen are left out."""
    found = dict(_of_host(host))
    for service in host.observed.services:
        with suppress(ConfigError):
            for name, value in _of_service(host, service):
                found[f"{service.name}:{name}"] = value
    return {printable(key): printable(found[key][:_LONGEST_VALUE]) for key in sorted(found)}


def _of_host(host: Host) -> Pairs:
    observed, networks = host.observed, host.need(Networks)
    yield from ((key, live.value) for key in TUNABLES if (live := networks.sysctl(key)))
    for name, path in _HOST_FILES.items():
        if reading := observed.settings.get(path):
            yield name, reading.chosen
    for disk in observed.disks or ():
        if reading := disk.settings.get("scheduler"):
            yield f"disk.{disk.name}.scheduler", reading.chosen


def _of_service(host: Host, service: Service) -> Pairs:
    observed = host.observed
    yield from ((f"version.{product}", version) for product, version in service.versions.items())
    network = host.need(Networks).holding(observed.namespace_of(service))
    if not network.is_host:
        yield from ((key, live.value) for key in _PER_NAMESPACE if (live := network.sysctl(key)))
    nginx = host.need(NginxServers).named(service.name) if service.kind == "nginx" else None
    process = nginx.workers[-1] if nginx and nginx.workers else observed.main_process(service)
    if limit := process and open_files(process):
        yield "nofile", f"{limit.soft:.0f}".replace("inf", "unlimited")
    if nginx:
        yield from _of_nginx(nginx)
    elif service.kind == "spring-boot" and service.config:
        config = spring_config(observed, service)
        yield from ((key, setting.value) for key in _SPRING if (setting := config.get(key)))
    elif service.kind in _DATABASES:
        yield from _of_database(observed, service)


def _of_nginx(nginx: Nginx) -> Pairs:
    if isinstance(nginx.config, Missing):
        return
    for context, names in _NGINX.items():
        yield from ((name, s.value) for name in names if (s := nginx.setting(context, name)))
    for socket in listen_sockets(nginx.config):
        yield f"listen.{host_and_port(socket.address, socket.port)}.backlog", socket.backlog.value
    # The worst location speaks for its upstream, so those that pool come first.
    for proxy in sorted(proxy_passes(nginx.config), key=lambda proxy: not proxy.pools):
        keepalive = proxy.block.last("keepalive") if proxy.block else None
        size = keepalive.value if keepalive else "default"
        yield f"upstream.{proxy.upstream}.keepalive", size if proxy.pools else "off"


def _of_database(observed: Observations, service: Service) -> Pairs:
    process = observed.main_process(service)
    files, cmdline = observed.files_in(service.root), process.cmdline if process else ()
    config = DatabaseConfig(files, service.kind, service.config, cmdline)
    for name in _DATABASES[service.kind]:
        if setting := service.settings.get(name) or config.get(name):
            yield name, setting.value
