"""The nginx upstreams that get a new connection for each request: a cause of socket churn."""

from collections.abc import Iterator
from dataclasses import dataclass

from tunediff.engine.facts.config.nginx_proxy import ProxyPass, proxy_passes
from tunediff.engine.facts.host import Host, Missing
from tunediff.engine.facts.listeners import is_loopback, plain_address
from tunediff.engine.facts.networks import Network, Networks
from tunediff.engine.facts.nginx import NginxServers
from tunediff.engine.facts.upstreams import upstream_sockets


@dataclass(frozen=True)
class Unpooled:
    service: str
    proxy: ProxyPass

    @property
    def key(self) -> str:
        return f"nginx-upstream-keepalive:{self.service} upstream {self.proxy.upstream}"

    def time_wait(self, network: Network) -> float:
        groups = network.namespace.sockets or ()
        return upstream_sockets(groups, self.proxy.servers).peak("TIME-WAIT")

    def leads_to(self, address: str, port: int) -> bool:
        """A name cannot be resolved here, so its port has to stand for it."""
        return any(
            port == server_port
            and (
                plain_address(name) == address
                or (is_loopback(address) if name == "localhost" else _is_name(name))
            )
            for name, server_port in self.proxy.servers
        )


def unpooled_upstreams(host: Host, network: Network) -> Iterator[Unpooled]:
    servers = host.find(NginxServers)
    for nginx in servers.all if servers else ():
        config = nginx.config
        if host.need(Networks).holding(nginx.namespace) is network and not isinstance(
            config, Missing
        ):
            proxies = proxy_passes(config)
            yield from (Unpooled(nginx.name, proxy) for proxy in proxies if not proxy.pools)


def _is_name(host: str) -> bool:
    return ":" not in host and not host.replace(".", "").isdecimal()
