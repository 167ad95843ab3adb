"""What people see of a host's agent, and do to it."""

from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from tunediff.server.agents import credentials, orders
from tunediff.server.agents.models import AgentRecord, Order, OrderKind
from tunediff.server.agents.schemas import AgentConnection, AgentStatus, Clone, OrderProgress
from tunediff.server.hosts.models import Host
from tunediff.server.platform.database import lock
from tunediff.server.platform.errors import ConflictError
from tunediff.server.platform.models import now

CLONE_SHOWN = timedelta(hours=1)

_OBSTACLES = {
    AgentConnection.NONE: "No agent has connected from this host. Install and start one.",
    AgentConnection.SILENT: "This host's agent is silent. Check its service and its network.",
    AgentConnection.REVOKED: "This host's credential is revoked. Repeat the install command on it.",
}


def describe(db: Session, host: Host, available_version: str | None) -> AgentStatus:
    record = db.scalar(select(AgentRecord).filter_by(host_id=host.id)) or AgentRecord()
    issued_at = credentials.issued_at(db, host)
    latest = select(Order).filter_by(host_id=host.id).order_by(Order.created_at.desc()).limit(10)
    return AgentStatus(
        hostname=host.hostname,
        connection=_connection(host, issued_at),
        polled_at=host.polled_at,
        retired_at=host.retired_at,
        version=host.agent_version,
        available_version=available_version,
        arch=record.arch,
        uid=record.uid,
        address=record.address,
        waiting_bundles=record.waiting_bundles or 0,
        credential_issued_at=issued_at,
        clone=_recent_clone(record),
        cannot_order=_obstacle(host, issued_at),
        orders=[orders.progress(db, order) for order in db.scalars(latest).all()],
    )


def order(
    db: Session, host: Host, kind: OrderKind, arguments: dict[str, Any], requested_by: str
) -> OrderProgress:
    lock(db, host)
    if obstacle := _obstacle(host, credentials.issued_at(db, host)):
        raise ConflictError(obstacle)
    return orders.progress(db, orders.place(db, host, kind, arguments, requested_by))


def revoke(db: Session, host: Host) -> None:
    credentials.revoke(db, host)
    orders.cancel_all(db, host, "The agent's credential was revoked.")


def retire(db: Session, host: Host) -> None:
    lock(db, host)
    host.retired_at = host.retired_at or now()
    orders.cancel_all(db, host, "The host was retired.")


def _connection(host: Host, issued_at: datetime | None) -> AgentConnection:
    if host.polled_at is None:
        return AgentConnection.NONE
    if issued_at is None:
        return AgentConnection.REVOKED
    return AgentConnection.CONNECTED if host.is_polling else AgentConnection.SILENT


def _obstacle(host: Host, issued_at: datetime | None) -> str | None:
    if host.retired_at:
        return "This host is retired. Bring it back first."
    return _OBSTACLES.get(_connection(host, issued_at))


def _recent_clone(record: AgentRecord) -> Clone | None:
    if record.clone_seen_at is None or now() - record.clone_seen_at > CLONE_SHOWN:
        return None
    return Clone(
        hostname=record.clone_hostname or "",
        address=record.clone_address,
        seen_at=record.clone_seen_at,
    )
