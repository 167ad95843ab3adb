"""nginx keeps idle upstream connections longer than the upstream does.

When the upstream closes an idle connection just as nginx sends a request on it, that request is
reset. nginx retries the safe ones, and answers a POST with a 502. The fix is for nginx to close
first: its upstream `keepalive_timeout`, 60 s by default, must be below the backend's.

Tomcat also closes a connection after 100 requests, whatever nginx allows. Where that causes many
new connections, the fix raises `max-keep-alive-requests`.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from pydantic import Field

from tunediff.engine.facts.backends import Backend, Backends
from tunediff.engine.facts.config.setting import Setting, seconds
from tunediff.engine.facts.host import Missing
from tunediff.engine.facts.nginx import Nginx, NginxServers, Pass
from tunediff.engine.facts.upstream_errors import Failure
from tunediff.engine.formats.observed import LogLine
from tunediff.engine.model.base import Activation, Priority
from tunediff.engine.model.findings import Finding, Fix
from tunediff.engine.model.fixes import SetNginxUpstream, SetSpringProperty
from tunediff.engine.rules import evidence
from tunediff.engine.rules.rule import Outcome, Thresholds, rule
from tunediff.engine.rules.wording import count, rate

_IDLE_KEYS = ("server.tomcat.keep-alive-timeout", "server.tomcat.connection-timeout")
_MOST_REQUESTS = "server.tomcat.max-keep-alive-requests"
_HAS_UPSTREAM_TIMEOUT = (1, 15, 3)


class Limits(Thresholds):
    sporadic: float = Field(1, description="Resets a second, above which idling is not the cause.")
    connects: float = Field(100, description="New connections a second that Tomcat's count causes.")


@dataclass(frozen=True)
class _Link:
    nginx: Nginx
    proxy: Pass
    backend: Backend

    @property
    def subject(self) -> str:
        return f"{self.nginx.name} upstream {self.proxy.upstream}"

    def setting(self, name: str, default: str) -> Setting:
        node = self.proxy.block.last(name) if self.proxy.block else None
        return Setting(node.value, node.source) if node else Setting.default(default)


@rule("nginx-keepalive-mismatch", reference="nginx: ngx_http_upstream_module, keepalive_timeout")
def check(servers: NginxServers, backends: Backends | None, limits: Limits) -> Iterator[Outcome]:
    for nginx in servers.all:
        if isinstance(nginx.config, Missing):
            yield nginx.config
        for proxies in nginx.upstreams.values():
            proxy = next((proxy for proxy in proxies if proxy.pools and proxy.servers), None)
            if proxy is None:
                continue
            local = (backends.at(nginx.namespace, to) for to in proxy.servers) if backends else ()
            backend = next(
                (b for b in local if b and b.tomcat and b.app.setting("server.port")), None
            )
            if backend is None:
                yield Missing(
                    f"How long {proxy.upstream} keeps an idle connection is not known.",
                    "Check that it is longer than the upstream block's keepalive_timeout.",
                )
                continue
            link = _Link(nginx, proxy, backend)
            if found := _idle_times(link, limits) or _request_counts(link, limits):
                yield found


def _idle_times(link: _Link, limits: Limits) -> Finding | None:
    given = ((key, found) for key in _IDLE_KEYS if (found := link.backend.app.setting(key)))
    key, theirs = next(given, (_IDLE_KEYS[1], Setting.default("60s")))
    ours = link.setting("keepalive_timeout", "60s")
    backend_keeps, nginx_keeps = seconds(theirs.value, bare=0.001), seconds(ours.value, bare=1)
    if not backend_keeps or nginx_keeps is None or nginx_keeps < backend_keeps:
        return None
    resets = _sporadic_resets(link, limits)
    # Both default to 60 s. That race is too narrow to report unless it was lost.
    if nginx_keeps == backend_keeps and not resets:
        return None
    name = link.nginx.name
    return Finding(
        priority=Priority.P0 if resets else Priority.P2,
        confirmed=not resets or any(line.current for line in resets),
        title=f"{name} keeps idle connections for {nginx_keeps:g} s, and {link.backend.name} "
        f"closes them after {backend_keeps:g} s",
        subject=link.subject,
        priority_reason="Requests are failing: a few are sent on connections that are closing."
        if resets
        else "No failure was seen, but a request sent as the upstream closes will be reset.",
        share=0,
        evidence=(
            evidence.of_setting("Upstream keepalive_timeout", ours),
            evidence.of_setting(key, theirs),
            *([evidence.of_log("Connections closed without a response", resets)] if resets else []),
        ),
        fix=_close_first(link, backend_keeps),
        check_command="grep -cE 'prematurely closed|reset by peer' /var/log/nginx/error.log",
    )


def _sporadic_resets(link: _Link, limits: Limits) -> list[LogLine]:
    """A backend that crashes or is overloaded closes connections too, but not only idle ones."""
    closed = link.nginx.failures(link.proxy, Failure.CLOSED)
    others = any(
        link.nginx.failures(link.proxy, kind) for kind in Failure if kind is not Failure.CLOSED
    )
    window = link.nginx.observed.seconds
    return [] if others or (window and len(closed) > limits.sporadic * window) else closed


def _close_first(link: _Link, backend_keeps: float) -> Fix:
    version = link.proxy.config.version
    if version and version < _HAS_UPSTREAM_TIMEOUT:
        return Fix(
            summary="Upgrade nginx: before 1.15.3 it never closes an idle upstream connection."
        )
    shorter = 0.75 * backend_keeps
    value = f"{int(shorter)}s" if shorter >= 2 else f"{max(int(shorter * 1000), 1)}ms"
    return Fix(
        summary=f"Set keepalive_timeout {value} in upstream {link.proxy.upstream}, then reload "
        f"{link.nginx.name}.",
        intents=(
            SetNginxUpstream(
                service=link.nginx.name,
                upstream=link.proxy.upstream,
                name="keepalive_timeout",
                value=value,
                reason=f"Three quarters of the backend's {backend_keeps:g} s.",
            ),
        ),
        activation=Activation.RELOAD,
        risk_note="After a quiet spell, a few more requests open a new connection.",
    )


def _request_counts(link: _Link, limits: Limits) -> Finding | None:
    app = link.backend.app
    requests = app.counter("http.server.requests.count")
    theirs = app.setting(_MOST_REQUESTS) or Setting.default("100")
    usual = "1000" if link.proxy.config.at_least(1, 19, 10) else "100"
    ours = link.setting("keepalive_requests", usual)
    if not (requests and requests.per_second and ours.number and theirs.number):
        return None
    connects = requests.per_second / theirs.number
    has_key = app.config.version is None or app.config.version >= (2, 5)
    if theirs.number >= ours.number or connects < limits.connects or not has_key:
        return None
    return Finding(
        priority=Priority.P2,
        title=f"{app.name} closes each proxied connection after {theirs.number} requests",
        subject=link.subject,
        priority_reason=f"Nothing fails, but it costs about {rate(connects)} in new connections.",
        evidence=(
            evidence.of_activity("Requests", requests, rate(limits.connects * theirs.number)),
            evidence.of_setting(_MOST_REQUESTS, theirs),
            evidence.of_setting("Upstream keepalive_requests", ours),
        ),
        fix=Fix(
            summary=f"Raise {_MOST_REQUESTS} to {ours.number}, then restart {app.name}.",
            intents=(
                SetSpringProperty(
                    service=app.name,
                    key=_MOST_REQUESTS,
                    value=str(ours.number),
                    reason=f"As many as nginx sends on one connection: {count(ours.number)}.",
                ),
            ),
            activation=Activation.RESTART,
            risk_note="Longer-lived connections spread more slowly to a new instance.",
        ),
        check_command=f"ss -Htan state time-wait sport = :{app.port} | wc -l",
    )
