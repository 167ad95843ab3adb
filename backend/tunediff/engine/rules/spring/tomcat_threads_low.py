"""Requests queue for Tomcat's threads while the CPU has room.

A thread serves one request at a time, so 10 threads that each block for 50 ms serve 200 requests a
second. All threads are also busy in a Tomcat of the right size, so the rule fires only when
requests are queued behind them, the CPU could do more, and the threads are not themselves waiting
for the Hikari pool.

The fix sizes `server.tomcat.threads.max` by Little's law, and the pool with it if that would bind
next. `accept-count` is not this queue: Tomcat has accepted these connections already.
"""

from collections.abc import Iterator

from pydantic import Field

from tunediff.engine.facts.backends import Backend, Backends
from tunediff.engine.facts.conversations import is_local, written
from tunediff.engine.facts.host import Missing
from tunediff.engine.facts.spring import TURN_ON_METRICS
from tunediff.engine.facts.tomcat import Tomcat
from tunediff.engine.facts.workloads import TRAFFIC, Workloads
from tunediff.engine.model.base import Priority
from tunediff.engine.model.findings import Finding, Fix
from tunediff.engine.rules.rule import Outcome, Thresholds, rule
from tunediff.engine.rules.spring import proof
from tunediff.engine.rules.spring.growth import grow
from tunediff.engine.rules.wording import count


class Limits(Thresholds):
    queued: float = Field(0.25, description="Queued requests in most samples, for each thread.")
    fewest: float = Field(5, description="Queued requests below which the rule stays quiet.")


@rule("tomcat-threads-low", reference="Tomcat: HTTP Connector, maxThreads", seen_live=True)
def check(backends: Backends, workloads: Workloads, limits: Limits) -> Iterator[Outcome]:
    for backend in backends.all:
        tomcat = backend.tomcat
        if tomcat is None or tomcat.virtual_threads or _has_unstarted_threads(tomcat):
            continue
        if tomcat.max_threads is None or (tomcat.busy is None and not tomcat.all_busy):
            yield Missing(f"The threads of {backend.name} were not measured.", TURN_ON_METRICS)
        elif tomcat.all_busy and tomcat.waiting is None:
            yield Missing(
                f"All threads of {backend.name} are busy, but its queue was not measured.",
                "Run `ss -tan` under load.",
            )
        elif backend.pool_exhausted or backend.cpu_bound:
            continue
        elif backend.queued >= max(limits.queued * tomcat.max_threads, limits.fewest):
            yield _finding(backend, tomcat, backends, workloads)


def _has_unstarted_threads(tomcat: Tomcat) -> bool:
    return bool(
        tomcat.threads and tomcat.max_threads and tomcat.threads.peak < 0.9 * tomcat.max_threads
    )


def _finding(backend: Backend, tomcat: Tomcat, backends: Backends, workloads: Workloads) -> Finding:
    queued, app = backend.queued, backend.app
    cpu_known = backend.cpu is not None or backend.cores_used is not None
    called = (app.process.sockets if app.process else None) or ()
    return Finding(
        priority=Priority.P1,
        confirmed=tomcat.queued is not None and cpu_known and not backend.pool_unknown,
        title=f"{backend.name} queues requests behind its {tomcat.max_threads} Tomcat threads",
        subject=backend.name,
        priority_reason=f"Throughput is capped: {'' if tomcat.queued else 'up to '}"
        f"{count(queued)} requests wait for a thread.",
        share=queued / (queued + backend.busy),
        evidence=(*proof.threads(backend), *proof.cpu(backend)),
        fix=Fix(
            summary="Turn on the pool's metrics first (see spring-metrics-off). If these threads "
            "wait for database connections, more of them would make it worse."
        )
        if backend.pool_unknown
        else grow(backend, backends),
        check_command=f"ss -Htn state established sport = :{app.port or 8080} "
        "| awk '$1 > 0' | wc -l",
        seen_under=workloads.under(TRAFFIC, app.service),
        port=app.port,
        # A server elsewhere can explain it only if it has a good part of the threads.
        waits_on=tuple(
            written((group.address, group.port))
            for group in called
            if group.outbound
            and group.state == "ESTAB"
            and not is_local(app.observed, group.address)
            and max(n for _, n in group.counts) >= backend.busy / 2
        ),
    )
