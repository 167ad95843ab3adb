"""Lines up the limits that a request passes, and marks the one to raise first."""

import logging
from collections.abc import Iterator, Sequence

from tunediff.engine.facts import stages
from tunediff.engine.facts.backends import Backend, Backends
from tunediff.engine.facts.host import Host
from tunediff.engine.facts.nginx import Nginx, NginxServers
from tunediff.engine.model.base import Priority
from tunediff.engine.model.findings import Finding
from tunediff.engine.model.request_path import RequestPath, Stage, StageKind

_RULES: dict[StageKind, tuple[str, ...]] = {
    "queue": ("listen-backlog-kernel", "listen-backlog-app", "listen-overflow"),
    "nginx": ("nginx-worker-connections", "nginx-workers", "fd-limit"),
    "connections": ("tomcat-max-connections", "fd-limit"),
    "threads": ("tomcat-threads-low",),
    "pool": ("hikari-pool",),
    "database": ("db-connections", "db-load"),
}

logger = logging.getLogger(__name__)


def request_paths(host: Host, findings: Sequence[Finding]) -> tuple[RequestPath, ...]:
    """One for each application, and for each nginx that leads to none. Findings are ranked."""
    try:
        return tuple(
            RequestPath(name=name, stages=_marked(path, findings))
            for name, path in _paths(host)
            if any(stage.used is not None for stage in path)
        )
    except Exception:
        # The rules that read the same facts report the error, and the rest of the report stands.
        logger.debug("The request path failed", exc_info=True)
        return ()


def _paths(host: Host) -> Iterator[tuple[str, list[Stage]]]:
    servers, backends = host.find(NginxServers), host.find(Backends)
    proxied: set[Backend] = set()
    for nginx in servers.all if servers else ():
        front = [*stages.of_queue(nginx.endpoint), stages.of_nginx(nginx)]
        behind = _behind(nginx, backends) if backends else []
        proxied.update(behind)
        yield from ((f"{nginx.name} to {b.name}", [*front, *_inwards(b)]) for b in behind)
        if not behind:
            yield nginx.name, front
    for backend in backends.all if backends else ():
        if backend not in proxied:
            yield backend.name, _inwards(backend)


def _behind(nginx: Nginx, backends: Backends) -> list[Backend]:
    targets = (server for proxies in nginx.upstreams.values() for server in proxies[0].servers)
    found = (backends.at(nginx.namespace, target) for target in targets)
    return list(dict.fromkeys(filter(None, found)))


def _inwards(backend: Backend) -> list[Stage]:
    database = [stages.of_database(backend.database)] if backend.database else []
    return [*stages.of_queue(backend.app.endpoint), *stages.of_application(backend), *database]


def _marked(path: list[Stage], findings: Sequence[Finding]) -> tuple[Stage, ...]:
    def first_about(stage: Stage) -> Finding | None:
        ours = (f for f in findings if f.subject == stage.name and f.rule in _RULES[stage.kind])
        return next(ours, None)

    about = [first_about(stage) for stage in path]
    binding = next((f for f in findings if f in about and f.priority is not Priority.P2), None)
    return tuple(
        stage.model_copy(update={"finding": found.key, "binding": found is binding})
        if found
        else stage
        for stage, found in zip(path, about, strict=True)
    )
