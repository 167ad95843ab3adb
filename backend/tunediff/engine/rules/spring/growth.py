"""Sizes Tomcat's threads, the Hikari pool and the database's limit together.

By Little's law, the members of a pool in use are the request rate × the time that a request holds
one. So each pool must grow by the same factor as the rate, and the least of them decides.
"""

import math
from dataclasses import dataclass, field

from tunediff.engine.facts.backends import Backend, Backends
from tunediff.engine.facts.conversations import typical
from tunediff.engine.facts.databases import Database
from tunediff.engine.facts.hikari import POOL_SIZE, Pool
from tunediff.engine.facts.measures import level
from tunediff.engine.facts.tomcat import MIN_SPARE, THREADS_MAX
from tunediff.engine.facts.usage import cgroup_limit
from tunediff.engine.model.base import Activation, Risk
from tunediff.engine.model.findings import Fix
from tunediff.engine.model.fixes import SetDatabaseOption, SetSpringProperty
from tunediff.engine.rules.data import room
from tunediff.engine.rules.sizing import Sized, rounded_up
from tunediff.engine.rules.wording import count

HEADROOM = 1.5
MOST_THREADS = 1000
_LARGEST_POOL = 200
_BLIND_STEP = 4
_WORTH_A_RESTART = 1.2


@dataclass
class _Plan:
    backend: Backend
    intents: list[SetSpringProperty | SetDatabaseOption] = field(default_factory=list)

    def set(self, key: str, sized: Sized, running: int) -> None:
        """A larger value may be in the files already, waiting for a restart."""
        configured = self.backend.app.number(key) or 0
        if configured > running:
            sized = sized.at_least(configured)
        self.intents.append(
            SetSpringProperty(
                service=self.backend.name, key=key, value=str(sized.value), reason=sized.reason
            )
        )

    def fix(self) -> Fix:
        changes = [
            f"{intent.key} to {intent.value}"
            if isinstance(intent, SetSpringProperty)
            else f"{intent.name} of {intent.service} to {intent.value}"
            for intent in self.intents
        ]
        notes = ["More requests run at once, which takes memory and loads whatever they call."]
        if any(isinstance(i, SetSpringProperty) and i.key == POOL_SIZE for i in self.intents):
            notes.append(
                "Every instance with this file opens that many database connections. Slow "
                "queries, a leak, or a request that takes two connections look like a small pool "
                "too, and a larger one does not mend them."
            )
        return Fix(
            summary=f"Raise {' and '.join(changes)}, then restart {self.backend.name}.",
            intents=tuple(self.intents),
            activation=Activation.RESTART,
            risk=Risk.MEDIUM,
            risk_note=" ".join(notes),
        )


def grow(backend: Backend, backends: Backends) -> Fix:
    """Room for the requests that wait, as far as the CPU and the database can serve them."""
    plan, pool = _Plan(backend), backend.pool
    active = _active(backend)
    working = _working(backend, active)
    factor, why = _factor(backend, working)
    supplied, size = math.inf, 0
    if pool and pool.size and active and active * factor * HEADROOM > pool.size:
        wanted = _scaled(active, _in_use(pool, active), factor, why)
        wanted = _within_database(plan, pool, wanted, backends)
        if wanted.value >= _WORTH_A_RESTART * pool.size and _follows_its_property(pool):
            plan.set(POOL_SIZE, wanted, pool.size)
            size = wanted.value
        elif backend.pool_exhausted:
            return _no_larger_pool(pool, wanted)
        supplied = math.ceil(working * max(size, pool.size) / active)

    running = backend.tomcat.max_threads if backend.tomcat else None
    if running:
        threads = _scaled(working, f"{count(working)} threads at work", factor, why)
        threads = threads.at_most(supplied, "what the pool can supply")
        threads = _within_tasks(backend, threads.at_least(size), running)
        if threads.value >= _WORTH_A_RESTART * running or size > running:
            plan.set(THREADS_MAX, threads, running)
            _keep_warm(plan, running)
        elif not plan.intents:
            return Fix(summary=f"More threads have no room: {threads.reason} Add instances.")
    return plan.fix()


def _active(backend: Backend) -> float:
    pool = backend.pool
    if pool is None:
        return 0
    if backend.pool_exhausted and pool.open:
        return typical(pool.open)
    return pool.active.mean if pool.active else 0


def _working(backend: Backend, active: float) -> float:
    """Threads that are not waiting for a connection. Unmetered, only those that hold one count."""
    pending = backend.pool.pending if backend.pool else None
    if pending:
        return max(backend.busy - typical(pending), active, 1)
    return max(active if backend.pool_exhausted else backend.busy, 1)


def _factor(backend: Backend, working: float) -> tuple[float, str]:
    """How many times today's request rate to size for."""
    pending = backend.pool.pending.peak if backend.pool and backend.pool.pending else 0
    wanting = max(backend.most_present, working + pending)
    bounds = [
        (wanting / working, f"{count(wanting)} requests at the peak ÷ {count(working)} served")
    ]
    if backend.cores and backend.cores_used:
        used = f"{backend.cores:.3g} cores ÷ {backend.cores_used:.2f} in use"
        bounds.append((backend.cores / backend.cores_used, used))
    elif backend.cores_used is None:
        bounds.append((_BLIND_STEP, "one step, as its CPU use is not known"))
    if backend.pool and backend.pool_exhausted:
        share = room.cpu_share(backend.database) if backend.database else None
        if share is None:
            bounds.append((_BLIND_STEP, "one step, as the database's load is not known"))
    factor, why = min(bounds)
    return max(factor, 1), why


def _in_use(pool: Pool, active: float) -> str:
    taken, held = pool.app.counter("hikaricp.connections.usage.count"), pool.held_seconds
    if taken and taken.per_second and held:
        each = f"{count(taken.per_second)} taken a second, each for {held * 1000:.0f} ms"
        return f"{count(active)} connections in use ({each})"
    return f"{count(active)} connections in use"


def _scaled(in_use: float, described: str, factor: float, why: str) -> Sized:
    return rounded_up(
        in_use * factor * HEADROOM, f"{described} × {factor:.1f} ({why}) × {HEADROOM} for headroom"
    )


def _within_database(plan: _Plan, pool: Pool, wanted: Sized, backends: Backends) -> Sized:
    database = pool.database
    wanted = wanted.at_most(_LARGEST_POOL, "the most that one pool should have")
    if database and room.is_overloaded(database):
        return wanted.at_most(pool.size or 0, f"{database.name} is already saturated")
    if database is None or database.limit is None:
        stock = room.STOCK_LIMITS[pool.product or "postgresql"]
        return wanted.at_most(
            stock // 2, f"half of a stock limit of {stock}, as the real one is unknown"
        )

    available = _available(database, database.limit, pool, backends)
    if available < min(wanted.value, 2 * (pool.size or 0)) and database.service.config:
        others = max(database.limit - room.reserve(database.limit) - available, 0)
        described = f"({wanted.value} for this pool + {others} for others) × 1.25 for reserve"
        limit = rounded_up((wanted.value + others) * 1.25, described)
        if database.limit < limit.value <= room.MOST_CONNECTIONS[database.product]:
            plan.intents.append(room.raise_limit(database, limit))
            return wanted
    allowance = f"what {database.name}'s limit of {database.limit} leaves after other clients"
    return wanted.at_most(max(available, 0), f"{allowance} and a reserve")


def _available(database: Database, limit: int, pool: Pool, backends: Backends) -> int:
    """This pool's size, and its part of the connections that nobody has claimed."""
    users = backends.using(database)
    pools = [user.pool for user in users if user.pool]
    in_pools = sum(other.open.peak for other in pools if other.open)
    outside = max(database.connected.peak - in_pools, 0) if database.connected else 0
    free = limit - room.reserve(limit) - outside - sum(other.size or 0 for other in pools)
    claimants = max(sum(user.pool_exhausted or user.queued > 0 for user in users), 1)
    return int((pool.size or 0) + free / claimants)


def _follows_its_property(pool: Pool) -> bool:
    """A live size above the property's comes from code, or from several pools."""
    configured = pool.setting.number if pool.setting else None
    return configured is None or configured >= (pool.size or 0)


def _no_larger_pool(pool: Pool, wanted: Sized) -> Fix:
    if not _follows_its_property(pool):
        return Fix(
            summary=f"The pool's size does not come from {POOL_SIZE}, so it is set in code or "
            f"there are several pools. Raise the busy one towards {wanted.value}: {wanted.reason}",
            activation=Activation.RESTART,
        )
    return Fix(
        summary=f"A larger pool has no room: {wanted.reason} Hold connections for less time, with "
        "faster queries and shorter transactions, or give the database more capacity."
    )


def _within_tasks(backend: Backend, threads: Sized, running: int) -> Sized:
    process = backend.app.process
    tasks = cgroup_limit(backend.app.observed, process, "pids.max")
    present = level(process.metrics, "status.Threads") if process else None
    others = max(present.peak - running, 0) if present else 0
    threads = threads.at_most(MOST_THREADS, "the most that one JVM should have")
    return threads.at_most(max(0.9 * tasks - others, 0), "what its cgroup's task limit leaves")


def _keep_warm(plan: _Plan, running: int) -> None:
    """Starting threads in a burst is slow, but a management port keeps as many spare again."""
    warm = Sized(running // 10, f"A tenth of the {running} threads that are busy now")
    spare = plan.backend.app.number(MIN_SPARE)
    if spare is not None and warm.value >= 2 * spare:
        plan.set(MIN_SPARE, warm, spare)
