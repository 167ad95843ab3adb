"""An nginx worker has run out of connections.

`worker_connections` limits each worker's sockets, and a proxied request takes two. As a worker
nears the limit it closes waiting keep-alive connections, and at the limit it drops new clients
and fails requests. At the default log level it may log nothing, so this rule also counts each
worker's sockets.

The fix raises `worker_connections`, with `worker_rlimit_nofile` where the descriptor limit would
bind next.
"""

import re
from collections.abc import Iterator

from pydantic import Field

from tunediff.engine.facts.descriptors import unmeasured
from tunediff.engine.facts.host import Missing
from tunediff.engine.facts.nginx import Nginx, NginxServers
from tunediff.engine.facts.workloads import OPEN_CONNECTIONS, Workloads
from tunediff.engine.model.base import Priority
from tunediff.engine.model.findings import Finding
from tunediff.engine.rules import evidence
from tunediff.engine.rules.nginx.capacity import raise_capacity
from tunediff.engine.rules.rule import Outcome, Thresholds, rule
from tunediff.engine.rules.wording import percent

_NOT_ENOUGH = "worker_connections are not enough"
# A few of a worker's sockets, such as those for syslog, take no connection.
_UNCOUNTED_SOCKETS = 16
# nginx closes this many whenever it reaches the mark, so samples find a full worker just below it.
_CLOSED_AT_ONCE = 32


class Limits(Thresholds):
    exhausted: float = Field(
        15 / 16, description="Share of the limit at which nginx starts closing connections."
    )
    near: float = Field(0.8, description="Share of the limit that is a risk.")


@rule(
    "nginx-worker-connections",
    reference="nginx: ngx_core_module, worker_connections",
    seen_live=True,
)
def check(servers: NginxServers, workloads: Workloads, limits: Limits) -> Iterator[Outcome]:
    for nginx in servers.all:
        try:
            yield from _check(nginx, workloads, limits)
        except Missing as missing:
            yield missing


def _check(nginx: Nginx, workloads: Workloads, limits: Limits) -> Iterator[Finding]:
    logged = nginx.service.logged(_NOT_ENOUGH)
    limit = _running_limit(nginx)
    sockets = nginx.busiest("fds.sockets")
    if not logged and sockets is None:
        descriptors = nginx.busiest("fds.open")
        if descriptors is None or descriptors.peak >= limits.near * limit:
            raise unmeasured(f"the workers of {nginx.name}")
        return
    in_use = limit if logged or sockets is None else sockets.peak
    if in_use < limits.near * limit:
        return
    if in_use > limit + _UNCOUNTED_SOCKETS:
        raise Missing(
            f"{nginx.name} holds more connections than its files allow, so it runs other settings.",
            "Check worker_connections before the next reload.",
        )

    closing_from = max(limits.exhausted * limit - _CLOSED_AT_ONCE, limits.near * limit)
    exhausted = in_use >= closing_from
    setting = nginx.setting("events", "worker_connections")
    threshold = f"{percent(closing_from / limit if exhausted else limits.near)} of the limit"
    proof = (
        sockets and evidence.of_level("Sockets in the busiest worker", sockets, limit, threshold),
        evidence.of_log(f'"{_NOT_ENOUGH}" in the error log', logged) if logged else None,
        setting and evidence.of_setting("worker_connections", setting),
    )
    yield Finding(
        priority=Priority.P0 if exhausted else Priority.P2,
        confirmed=not logged or any(line.current for line in logged),
        title=f"{nginx.name} {'drops connections at' if exhausted else 'is nearing'} its limit "
        f"of {limit} worker_connections",
        subject=nginx.name,
        priority_reason="Requests are failing: a full worker closes or refuses connections."
        if exhausted
        else f"Nothing fails yet, but a worker uses {percent(in_use / limit)} of its connections.",
        evidence=tuple(filter(None, proof)),
        fix=raise_capacity(nginx, min(in_use, limit), exhausted=exhausted),
        check_command="for p in $(pgrep -f '^nginx: worker'); "
        "do ls -l /proc/$p/fd | grep -c socket:; done",
        seen_under=workloads.under(OPEN_CONNECTIONS, nginx.service),
        port=nginx.port,
    )


def _running_limit(nginx: Nginx) -> int:
    """The log names the limit in force, which the files may no longer hold."""
    for line in reversed(nginx.service.logged(_NOT_ENOUGH)):
        if match := re.search(rf" ([1-9][0-9]{{0,8}}) {_NOT_ENOUGH}", line.message):
            return int(match[1])
    if isinstance(nginx.config, Missing):
        raise nginx.config
    limit = nginx.number("events", "worker_connections")
    if limit is None or limit <= 0:
        raise Missing(f"worker_connections of {nginx.name} is not known.", "Run `nginx -T`.")
    return limit
