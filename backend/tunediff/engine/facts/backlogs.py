"""The backlog that a listener's own configuration asks for."""

from dataclasses import dataclass

from tunediff.engine.facts.config.database import DatabaseConfig
from tunediff.engine.facts.config.nginx_listen import listen_socket
from tunediff.engine.facts.config.setting import Setting
from tunediff.engine.facts.config.spring import spring_config
from tunediff.engine.facts.host import Host, Missing
from tunediff.engine.facts.listeners import Endpoint
from tunediff.engine.facts.nginx import NginxServers
from tunediff.engine.formats.config.file import ConfigError
from tunediff.engine.formats.observed import Listener, Service

ACCEPT_COUNT = "server.tomcat.accept-count"
TCP_BACKLOG = "tcp-backlog"
_OTHER_SERVERS = ("server.undertow.", "server.jetty.", "server.netty.")


@dataclass(frozen=True)
class AskedBacklog:
    name: str
    """The setting, as its program calls it."""
    value: int
    setting: Setting


def asked_backlog(host: Host, endpoint: Endpoint, socket: Listener) -> AskedBacklog | None:
    """None for a program, or a socket, whose configuration is not known."""
    service, name, setting = endpoint.service, "", None
    if service and service.kind == "nginx":
        name, setting = "listen backlog", _of_nginx(host, service, socket)
    elif service and service.kind == "spring-boot":
        name, setting = ACCEPT_COUNT, _of_tomcat(host, service, socket)
    elif service and service.kind == "redis":
        name, setting = TCP_BACKLOG, _of_redis(host, service)
    if setting is None or setting.number is None or setting.number <= 0:
        return None
    return AskedBacklog(name, setting.number, setting)


def _of_nginx(host: Host, service: Service, socket: Listener) -> Setting | None:
    config = host.need(NginxServers).named(service.name).config
    if isinstance(config, Missing):
        return None
    listen = listen_socket(config, socket.address, socket.port)
    if listen is None:
        return None
    return Setting(listen.backlog.value, listen.source, listen.backlog.origin)


def _of_redis(host: Host, service: Service) -> Setting | None:
    if live := service.settings.get(TCP_BACKLOG):
        return Setting(live.value, live.source)
    process = host.observed.main_process(service)
    files, cmdline = host.observed.files_in(service.root), process.cmdline if process else ()
    try:
        return DatabaseConfig(files, "redis", service.config, cmdline).get(TCP_BACKLOG)
    except ConfigError:
        return None


def _of_tomcat(host: Host, service: Service, socket: Listener) -> Setting | None:
    config = spring_config(host.observed, service)
    try:
        ports = [config.get(key) for key in ("server.port", "management.server.port")]
        setting = config.get(ACCEPT_COUNT)
        keys = [key for document in config.documents for key in document.properties]
    except ConfigError:
        return None
    # A JVM can listen for JMX, gRPC or a debugger too, and accept-count does nothing there.
    if setting is None or socket.port not in [port.number for port in ports if port]:
        return None
    if setting.origin == "default" and any(key.startswith(_OTHER_SERVERS) for key in keys):
        return None
    # Tomcat's default would show as a limit of at most 100. More means Netty, Jetty or Undertow.
    if setting.origin == "default" and (socket.limit or 0) > (setting.number or 0):
        return None
    return setting
