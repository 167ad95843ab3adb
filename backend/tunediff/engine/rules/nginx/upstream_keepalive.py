"""nginx opens a new upstream connection for every request.

Each request then pays for a handshake and leaves a socket in TIME-WAIT for a minute, which costs
CPU and latency and can use up the source ports. Before nginx 1.29.7, reusing connections needs
all of `keepalive` in an `upstream` block, `proxy_http_version 1.1` and an empty `Connection`
header. Later versions pool by default, but only through an `upstream` block.

The rule fires only for an upstream that carries traffic, and leaves WebSocket locations alone.
"""

from collections import defaultdict
from collections.abc import Iterator

from pydantic import Field

from tunediff.engine.facts.config.nginx_proxy import ProxyPass, proxy_passes
from tunediff.engine.facts.host import Missing
from tunediff.engine.facts.measures import activity
from tunediff.engine.facts.nginx import Nginx, NginxServers
from tunediff.engine.facts.upstreams import UpstreamSockets, upstream_sockets
from tunediff.engine.facts.workloads import DATA_SEGMENTS, Workloads
from tunediff.engine.model.base import Activation, Priority, Risk
from tunediff.engine.model.findings import Evidence, Finding, Fix
from tunediff.engine.model.fixes import PoolNginxUpstream
from tunediff.engine.rules import evidence
from tunediff.engine.rules.rule import Outcome, Thresholds, rule
from tunediff.engine.rules.sizing import with_headroom
from tunediff.engine.rules.wording import count, percent, rate

_SMALLEST_POOL = 16
_LARGEST_POOL = 512
_LOCATIONS_CITED = 5


class Limits(Thresholds):
    connects: float = Field(50, description="New connections a second to one upstream.")


@rule("nginx-upstream-keepalive", reference="nginx: ngx_http_upstream_module, keepalive")
def check(servers: NginxServers, workloads: Workloads, limits: Limits) -> Iterator[Outcome]:
    for nginx in servers.all:
        if isinstance(nginx.config, Missing):
            yield nginx.config
            continue
        by_upstream = defaultdict(list)
        for proxy in proxy_passes(nginx.config):
            if proxy.servers and not proxy.websocket:
                by_upstream[proxy.upstream].append(proxy)
        for proxies in by_upstream.values():
            if not all(proxy.pools for proxy in proxies):
                yield from _check(nginx, proxies, workloads, limits)
        if nginx.config.missing_includes:
            yield Missing(
                f"{nginx.name} includes {nginx.config.missing_includes[0]}, "
                "which was not captured.",
                "Collect as root.",
            )


def _check(
    nginx: Nginx, proxies: list[ProxyPass], workloads: Workloads, limits: Limits
) -> Iterator[Outcome]:
    namespace, upstream = nginx.namespace, proxies[0].upstream
    opened = activity(namespace.metrics, "Tcp.ActiveOpens") if namespace else None
    if namespace is None or opened is None or opened.per_second is None:
        yield Missing("Outbound connections were not counted.", "Run `sar -n TCP 1 10` under load.")
        return
    if opened.per_second < limits.connects:
        return
    sockets = upstream_sockets(namespace.sockets or (), proxies[0].servers)
    if not sockets.groups and not any(group.outbound for group in namespace.sockets or ()):
        yield Missing(
            "Many connections were opened, but their destinations were not seen.",
            "Run `ss -tan` under load.",
        )
        return
    connects = opened.per_second * sockets.share
    if connects < limits.connects:
        return

    unpooled = [proxy for proxy in proxies if not proxy.pools]
    obstacles = dict.fromkeys(obstacle for proxy in unpooled for obstacle in proxy.obstacles)
    yield Finding(
        priority=Priority.P1,
        title=f"{nginx.name} opens a new connection to {upstream} for every request"
        + ("" if len(unpooled) == len(proxies) else " in some locations"),
        subject=f"{nginx.name} upstream {upstream}",
        priority_reason=f"Requests are slowed: about {count(connects)} a second each pay for a "
        "handshake and leave a socket in TIME-WAIT.",
        evidence=(
            evidence.of_activity("Outbound connections opened", opened),
            Evidence(
                label=f"Connections to {upstream}",
                value=f"about {rate(connects)}, as it has {percent(sockets.share)} of the sockets "
                f"({count(sockets.peak('TIME-WAIT'))} in TIME-WAIT)",
                number=round(connects, 2),
                threshold=rate(limits.connects),
                sources=tuple(group.source for group in sockets.groups[:_LOCATIONS_CITED]),
            ),
            Evidence(
                label="Why they are not reused",
                value=" ".join(obstacles),
                sources=tuple(proxy.source for proxy in unpooled[:_LOCATIONS_CITED]),
            ),
        ),
        fix=_fix(nginx, upstream, sockets),
        check_command=f"ss -Htan state time-wait '( dport = :{proxies[0].servers[0][1]} "
        f"or sport = :{proxies[0].servers[0][1]} )' | wc -l",
        seen_under=workloads.under(DATA_SEGMENTS),
    )


def _fix(nginx: Nginx, upstream: str, sockets: UpstreamSockets) -> Fix:
    in_flight, workers = sockets.peak("ESTAB"), max(len(nginx.workers), 1)
    described = f"{count(in_flight)} requests in flight"
    described += f" ÷ {workers} workers" if workers > 1 else ""
    pool = with_headroom(in_flight / workers, described)
    pool = pool.at_least(_SMALLEST_POOL).at_most(_LARGEST_POOL)
    if slots := nginx.number("events", "worker_connections"):
        pool = pool.at_most(max(slots // 4, 1), "a quarter of worker_connections")
    return Fix(
        summary=f"Keep up to {pool.value} idle connections to {upstream} in each worker, "
        f"then reload {nginx.name}.",
        intents=(
            PoolNginxUpstream(
                service=nginx.name, upstream=upstream, connections=pool.value, reason=pool.reason
            ),
        ),
        activation=Activation.RELOAD,
        risk=Risk.MEDIUM,
        risk_note=f"The upstream must be able to hold {count(pool.value * workers)} idle "
        "connections, and should keep them longer than nginx does (60 s by default), or a few "
        "requests will get a 502.",
    )
