"""Requests wait for a database connection from the Hikari pool.

A pool of 10 whose connections are each held for 20 ms serves 500 requests a second, however many
threads and cores there are. The callers that wait hold Tomcat's threads, so those look exhausted
too, and more threads would only lengthen the wait.

The fix sizes the pool by Little's law for the requests that are present, as far as the CPU can
serve them and the database's limit allows, and raises the threads if they would bind next.
Connections that are held for long point to slow queries or a leak, and get advice instead.

Without Actuator, the rule reads the sockets: nearly every connection waits for the database while
far more requests are in flight. It stays quiet when the application is short of CPU.
"""

from collections.abc import Iterator

from pydantic import Field

from tunediff.engine.facts.backends import Backend, Backends
from tunediff.engine.facts.conversations import is_local, typical, written
from tunediff.engine.facts.hikari import POOL_SIZE, TIMED_OUT, Pool
from tunediff.engine.facts.host import Missing
from tunediff.engine.facts.spring import TURN_ON_METRICS
from tunediff.engine.facts.workloads import TRAFFIC, Workloads
from tunediff.engine.model.base import Priority
from tunediff.engine.model.findings import Evidence, Finding, Fix
from tunediff.engine.rules import evidence
from tunediff.engine.rules.data import room
from tunediff.engine.rules.rule import Outcome, Symptom, Thresholds, rule
from tunediff.engine.rules.spring import proof
from tunediff.engine.rules.spring.growth import grow
from tunediff.engine.rules.wording import count

_HELD_TOO_LONG = (
    "Connections come back slowly or never, so a larger pool would fill too. Look for slow "
    "queries, locks, and requests that take a second connection while holding one. "
    "spring.datasource.hikari.leak-detection-threshold logs who holds them."
)


class Limits(Thresholds):
    waiting: float = Field(2, description="Mean callers waiting for a connection.")
    slow_hold: float = Field(1, description="Mean seconds held, above which the pool is not grown.")
    since_boot: float = Field(100, description="Time-outs since the start, when no rate is known.")


@rule("hikari-pool", reference="HikariCP: About Pool Sizing", seen_live=True)
def check(backends: Backends, workloads: Workloads, limits: Limits) -> Iterator[Outcome]:
    for backend in backends.all:
        pool = backend.pool
        if pool is None:
            if backend.app.has_library("hikaricp") is None:
                yield Missing(f"No pool of {backend.name} was seen.", TURN_ON_METRICS)
            continue
        failing = _failing(pool, limits)
        waits = backend.pool_exhausted and _waiting(backend, pool) >= limits.waiting
        if failing or (waits and not backend.cpu_bound):
            finding = _finding(backend, pool, failing, _fix(backend, pool, backends, limits))
            under = workloads.under(TRAFFIC, backend.app.service)
            yield Symptom(finding.model_copy(update={"seen_under": under}), _causes(pool))
        elif pool.active is None or (backend.pool_unknown and not backend.cpu_bound):
            yield Missing(f"The pool of {backend.name} was not measured.", TURN_ON_METRICS)


def _failing(pool: Pool, limits: Limits) -> bool:
    timeouts = pool.timeouts
    counted = timeouts and timeouts.count >= (1 if timeouts.recent else limits.since_boot)
    return bool(counted or pool.logged_timeouts)


def _waiting(backend: Backend, pool: Pool) -> float:
    if pool.pending:
        return pool.pending.mean
    return max(backend.busy - (typical(pool.open) if pool.open else 0), 0)


def _finding(backend: Backend, pool: Pool, failing: bool, fix: Fix) -> Finding:
    waiting, present = _waiting(backend, pool), backend.busy + backend.queued
    counted_now = pool.timeouts is not None and pool.timeouts.recent and pool.timeouts.count > 0
    size = f" of {pool.size}" if pool.size else ""
    title = f"{backend.name} waits for database connections: its pool{size} is exhausted"
    if pool.cannot_fill and pool.open and backend.pool_exhausted:
        title = (
            f"{backend.name} can open only {count(pool.open.peak)} connections of its pool{size}"
        )
    slowed = f"{'' if pool.is_metered else 'up to '}{count(waiting)} callers wait for a connection"
    if backend.queued:
        slowed += f", and {count(backend.queued)} more requests wait for the threads that they hold"
    return Finding(
        priority=Priority.P0 if failing else Priority.P1,
        confirmed=backend.pool_exhausted
        or counted_now
        or any(line.current for line in pool.logged_timeouts),
        title=title,
        subject=backend.name,
        priority_reason="Requests are failing: they time out while waiting for a connection."
        if failing
        else f"Throughput is capped: {slowed}.",
        share=min((waiting + backend.queued) / present, 1) if present else None,
        evidence=(*_evidence(pool), *proof.threads(backend), *proof.cpu(backend)),
        fix=fix,
        check_command=pool.app.meter_command("hikaricp.connections.pending")
        if pool.is_metered
        else f"jstack {pool.app.pid} | grep -c 'ConcurrentBag.borrow'",
        port=pool.app.port,
        waits_on=tuple(
            written(to) for to in pool.servers if not is_local(pool.app.observed, to[0])
        ),
    )


def _evidence(pool: Pool) -> Iterator[Evidence]:
    if pool.pending:
        many = "some in most samples, and a tenth of the pool on average"
        yield evidence.of_count("Callers waiting for a connection", pool.pending, many)
    if pool.active and pool.size:
        label = "Connections in use" if pool.is_metered else "Connections awaiting the database"
        yield evidence.of_level(label, pool.active, pool.size)
    if pool.timeouts and pool.timeouts.count:
        yield evidence.of_activity("Time-outs", pool.timeouts, "any")
    if pool.logged_timeouts:
        yield evidence.of_log(f'"{TIMED_OUT}" in the log', pool.logged_timeouts)
    if waited := pool.app.mean_seconds("hikaricp.connections.acquire"):
        held = f", to hold one for {pool.held_seconds * 1000:.0f} ms" if pool.held_seconds else ""
        value = f"{count(waited * 1000)} ms{held}"
        yield Evidence(label="Mean wait for a connection", value=value, number=round(waited, 4))
    if pool.setting:
        yield evidence.of_setting(POOL_SIZE, pool.setting)


def _fix(backend: Backend, pool: Pool, backends: Backends, limits: Limits) -> Fix:
    returned = pool.app.counter("hikaricp.connections.usage.count")
    if pool.logged_refusals or (pool.cannot_fill and backend.pool_exhausted):
        return Fix(
            summary="A larger pool will not help, since the database does not grant the "
            "connections that it may have now. Check its connection limit, and that it is up."
        )
    if not backend.pool_exhausted and (wait := pool.logged_full):
        # By Little's law, a caller that is not served in time has waited behind this much work.
        held = wait.seconds * wait.size / (wait.callers + 1)
        found = (
            f"All {wait.size} connections were in use, and {count(wait.callers)} callers waited "
            f"up to {wait.seconds:.0f} s, so each is held for about {held:.2g} s or more."
        )
        if held >= limits.slow_hold:
            return Fix(summary=f"{found} {_HELD_TOO_LONG}")
        return Fix(summary=f"{found} If the database has room, double {POOL_SIZE}.")
    if not backend.pool_exhausted:
        return Fix(
            summary="The pool was not seen while it was exhausted, so there is nothing to size it "
            "by. Capture while requests time out, and check that the database was reachable."
        )
    if (returned and returned.recent and returned.count == 0) or (
        pool.held_seconds or 0
    ) >= limits.slow_hold:
        return Fix(summary=_HELD_TOO_LONG)
    if backend.cpu_bound:
        return Fix(summary="A larger pool will not help: the application is short of CPU.")
    return grow(backend, backends)


def _causes(pool: Pool) -> tuple[str, ...]:
    database = pool.database
    names = [database.name] if database else [written(server) for server in pool.servers]
    causes = []
    if pool.logged_refusals or (pool.cannot_fill and database and database.is_full):
        causes += [f"db-connections:{name}" for name in names or ["*"]]
    if database and room.is_overloaded(database):
        causes.append(f"db-load:{database.name}")
    return tuple(causes)
