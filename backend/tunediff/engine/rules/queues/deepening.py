"""The edits that give a listener a deeper queue."""

from tunediff.engine.facts.backlogs import ACCEPT_COUNT, TCP_BACKLOG, asked_backlog
from tunediff.engine.facts.host import Host
from tunediff.engine.facts.listeners import Endpoint
from tunediff.engine.model.base import Activation
from tunediff.engine.model.fixes import (
    Intent,
    SetDatabaseOption,
    SetNginxBacklog,
    SetSpringProperty,
    SetSysctl,
)

SOMAXCONN = "net.core.somaxconn"
SMALLEST_BACKLOG = 1024
LARGEST_BACKLOG = 16384
RISK_NOTE = (
    "A deeper queue absorbs bursts. It does not speed up a slow service, "
    "whose clients then wait in the queue instead of retrying."
)
_SETTING_IN = {
    "nginx": "backlog= on the listen directive",
    "redis": TCP_BACKLOG,
    "redis-server": TCP_BACKLOG,
    "gunicorn": "--backlog",
    "uwsgi": "listen",
    "haproxy": "backlog on the bind line",
    "node": "the backlog argument of server.listen()",
    "java": f"its backlog (Tomcat: {ACCEPT_COUNT})",
    "mysql": "back_log",
    "mysqld": "back_log",
    "mariadbd": "back_log",
}


def backlog_setting(endpoint: Endpoint) -> str:
    """What the program calls its backlog, for when its configuration is not known."""
    names = (endpoint.owner or "", *(process.name for process in endpoint.processes))
    return next((_SETTING_IN[n] for n in names if n in _SETTING_IN), "the service's own backlog")


def raise_somaxconn(endpoint: Endpoint, value: int, reason: str) -> SetSysctl:
    namespace, service = endpoint.namespace, endpoint.service
    return SetSysctl(
        key=SOMAXCONN,
        value=str(value),
        namespace=None if namespace.is_host else namespace.id,
        restart=(service.name,) if service else (),
        reason=reason,
    )


def raise_backlog(host: Host, endpoint: Endpoint, value: int, reason: str) -> tuple[Intent, ...]:
    """Edits for each of its sockets that is known to ask for less."""
    service, intents = endpoint.service, list[Intent]()
    for socket in endpoint.sockets:
        asked = asked_backlog(host, endpoint, socket)
        if service is None or asked is None or asked.value >= value:
            continue
        intent: Intent
        if asked.name == ACCEPT_COUNT:
            intent = SetSpringProperty(
                service=service.name, key=ACCEPT_COUNT, value=str(value), reason=reason
            )
        elif asked.name == TCP_BACKLOG:
            intent = SetDatabaseOption(
                product="redis",
                service=service.name,
                name=TCP_BACKLOG,
                value=str(value),
                old=str(asked.value),
                reason=reason,
            )
        else:
            intent = SetNginxBacklog(
                service=service.name,
                address=socket.address,
                port=socket.port,
                backlog=value,
                reason=reason,
            )
        if intent not in intents:
            intents.append(intent)
    return tuple(intents)


def relistening(endpoint: Endpoint, backlog: tuple[Intent, ...]) -> Activation:
    """On a reload, nginx calls `listen()` again only for sockets whose backlog changed."""
    renewed = {intent.address for intent in backlog if isinstance(intent, SetNginxBacklog)}
    reloads = all(socket.address in renewed for socket in endpoint.sockets)
    return Activation.RELOAD if reloads else Activation.RESTART
