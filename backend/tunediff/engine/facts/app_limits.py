"""The USE table's rows for nginx, Tomcat, Hikari and the databases."""

from collections.abc import Iterator

from tunediff.engine.facts import stages
from tunediff.engine.facts.backends import Backends
from tunediff.engine.facts.databases import Databases
from tunediff.engine.facts.host import Host
from tunediff.engine.facts.measures import Activity
from tunediff.engine.facts.nginx import NginxServers
from tunediff.engine.model.request_path import Stage
from tunediff.engine.model.resources import Measure, Resource

_NEAR = 0.8
_WHAT = {
    "nginx": "worker connections",
    "connections": "Tomcat connections",
    "threads": "Tomcat threads",
    "pool": "Hikari pool",
    "database": "connections",
}


def app_limits(host: Host) -> Iterator[Resource]:
    servers, backends = host.find(NginxServers), host.find(Backends)
    for nginx in servers.all if servers else ():
        yield from _row(stages.of_nginx(nginx))
    for backend in backends.all if backends else ():
        for stage in stages.of_application(backend):
            timeouts = backend.pool.timeouts if backend.pool and stage.kind == "pool" else None
            yield from _row(stage, "Time-outs", timeouts)
    for database in host.need(Databases).all:
        yield from _row(stages.of_database(database), "Refused", database.refused)


def _row(stage: Stage, label: str = "", failures: Activity | None = None) -> Iterator[Resource]:
    if stage.used is None or not stage.limit or stage.limit < 0:
        return
    fill, waiting = stage.used / stage.limit, stage.waiting
    in_use = f"{stage.used:,.0f} of {stage.limit:,.0f}"
    yield Resource(
        area="limits",
        name=f"{stage.name} {_WHAT[stage.kind]}",
        fill=round(fill, 3),
        utilisation=Measure(label="In use", value=in_use, number=stage.used, high=fill >= _NEAR),
        saturation=None if waiting is None else _counted("Waiting", waiting),
        errors=_counted(label, failures.count) if failures and failures.recent else None,
    )


def _counted(label: str, number: float) -> Measure:
    return Measure(label=label, value=f"{number:,.0f}", number=number, high=number > 0)
