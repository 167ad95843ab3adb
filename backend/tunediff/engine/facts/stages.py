"""Each limit that a request passes, with its use."""

from collections.abc import Iterator

from tunediff.engine.facts.backends import Backend
from tunediff.engine.facts.databases import Database
from tunediff.engine.facts.hikari import POOL_SIZE
from tunediff.engine.facts.listeners import Endpoint
from tunediff.engine.facts.measures import Level
from tunediff.engine.facts.nginx import Nginx
from tunediff.engine.facts.tomcat import MAX_CONNECTIONS, THREADS_MAX
from tunediff.engine.model.request_path import Stage


def of_queue(endpoint: Endpoint | None) -> Iterator[Stage]:
    if endpoint:
        limit, used = endpoint.fullest.limit, endpoint.deepest
        yield Stage(kind="queue", name=endpoint.subject, setting="backlog", limit=limit, used=used)


def of_nginx(nginx: Nginx) -> Stage:
    """In its busiest worker, since the limit is each worker's."""
    return Stage(
        kind="nginx",
        name=nginx.name,
        setting="worker_connections",
        limit=nginx.number("events", "worker_connections"),
        used=_peak(nginx.busiest("fds.sockets")),
    )


def of_application(backend: Backend) -> Iterator[Stage]:
    tomcat, pool = backend.tomcat, backend.pool
    if tomcat:
        yield Stage(
            kind="connections",
            name=backend.name,
            setting=MAX_CONNECTIONS,
            limit=tomcat.max_connections,
            used=_peak(tomcat.connections),
        )
    if tomcat and not tomcat.virtual_threads:
        yield Stage(
            kind="threads",
            name=backend.name,
            setting=THREADS_MAX,
            limit=tomcat.max_threads,
            used=backend.busy if tomcat.all_busy and tomcat.busy is None else _peak(tomcat.busy),
            waiting=_peak(tomcat.queued),
        )
    if pool:
        yield Stage(
            kind="pool",
            name=backend.name,
            setting=POOL_SIZE,
            limit=pool.size,
            used=_peak(pool.active),
            waiting=_peak(pool.pending),
        )


def of_database(database: Database) -> Stage:
    return Stage(
        kind="database",
        name=database.name,
        setting=database.limit_name,
        limit=database.limit,
        used=_peak(database.connected),
    )


def _peak(level: Level | None) -> float | None:
    return level.peak if level else None
