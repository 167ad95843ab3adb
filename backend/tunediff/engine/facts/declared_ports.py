"""The ports that services' config files say they listen on."""

from collections import defaultdict
from contextlib import suppress

from tunediff.engine.facts.config.nginx import NginxConfig
from tunediff.engine.facts.config.nginx_listen import listen_sockets
from tunediff.engine.facts.config.spring import spring_config
from tunediff.engine.formats.config.file import ConfigError
from tunediff.engine.formats.observed import Observations, Service


def declared_ports(observed: Observations) -> dict[int, Service]:
    """A port that two services claim is left out."""
    claims = defaultdict(list)
    for service in observed.services:
        with suppress(ConfigError):
            for port in _ports(observed, service) if service.config else ():
                claims[port].append(service)
    return {port: services[0] for port, services in claims.items() if len(services) == 1}


def _ports(observed: Observations, service: Service) -> set[int]:
    if service.kind == "nginx":
        config = NginxConfig.load(observed.files_in(service.root), service.config[0])
        return {socket.port for socket in listen_sockets(config)}
    if service.kind == "spring-boot":
        port = spring_config(observed, service).get("server.port")
        return {port.number} if port and port.number else set()
    return set()
