"""Orders for agents. A new kind needs a member of `OrderKind`, and a handler in the agent."""

from datetime import timedelta
from typing import Any
from uuid import UUID

from sqlalchemy import Select, delete, select
from sqlalchemy.orm import Session

from tunediff.server.agents.models import AgentRecord, Order, OrderKind, OrderState
from tunediff.server.agents.schemas import OrderProgress, OrderReport, OrderStage
from tunediff.server.bundles.models import Bundle, BundleState
from tunediff.server.hosts.models import Host
from tunediff.server.platform.database import lock
from tunediff.server.platform.models import now
from tunediff.server.platform.signals import Signal

# For each step, on top of the order's own `seconds`.
PATIENCE = timedelta(minutes=10)
KEPT = timedelta(days=1)

ORDER_REPORTED: Signal[[Session, Host, Order]] = Signal()
AGENT_STATUS_CHANGED: Signal[[Session, Host, AgentRecord]] = Signal()

_OPEN = (OrderState.WAITING, OrderState.RUNNING)
_OVERDUE = {
    OrderStage.WAITING: "The agent did not take this order. Check that it runs and is up to date.",
    OrderStage.RUNNING: "The agent started, but did not report back. It may have been restarted.",
    OrderStage.UPLOADING: "The bundle has not arrived. The agent's log says why.",
}
_BUNDLE_STAGES = {
    BundleState.PENDING: OrderStage.ANALYZING,
    BundleState.ANALYZED: OrderStage.DONE,
    BundleState.FAILED: OrderStage.FAILED,
}


def open_orders(host_id: UUID) -> Select[Order]:
    current = (Order.host_id == host_id, Order.expires_at > now(), Order.state.in_(_OPEN))
    return select(Order).where(*current).order_by(Order.created_at)


def place(
    db: Session, host: Host, kind: OrderKind, arguments: dict[str, Any], requested_by: str
) -> Order:
    """While the same order is open, asking again joins it."""
    lock(db, host)
    for order in db.scalars(open_orders(host.id).where(Order.kind == kind)):
        if order.arguments == arguments:
            return order
    order = Order(
        organisation_id=host.organisation_id,
        host_id=host.id,
        kind=kind,
        arguments=arguments,
        requested_by=requested_by,
        expires_at=now() + PATIENCE,
    )
    db.add(order)
    db.flush()
    return order


def take_report(db: Session, host: Host, report: OrderReport) -> None:
    """A report can come twice, or after its order is gone."""
    order = db.get(Order, report.id)
    if order is None or order.host_id != host.id or order.state not in _OPEN:
        return
    order.state, order.started_at = OrderState(report.state), order.started_at or now()
    order.error, order.result = report.error or None, report.result
    order.expires_at = now() + PATIENCE
    if order.state == OrderState.RUNNING:
        order.expires_at += timedelta(seconds=order.arguments.get("seconds", 0))
    ORDER_REPORTED.send(db, host, order)


def hurry(db: Session, host: Host, duration: timedelta) -> None:
    """From its next poll on, the agent polls every second, so that orders follow closely."""
    if record := db.scalar(select(AgentRecord).filter_by(host_id=host.id)):
        until = now() + duration
        record.hurried_until = max(until, record.hurried_until or until)


def cancel_all(db: Session, host: Host, cause: str) -> None:
    for order in db.scalars(open_orders(host.id)):
        order.state, order.error = OrderState.FAILED, cause


def progress(db: Session, order: Order) -> OrderProgress:
    stage, error, bundle = OrderStage(order.state), order.error, None
    if order.kind == OrderKind.COLLECT and order.state == OrderState.DONE:
        capture_id = str((order.result or {}).get("capture_id"))
        bundle = db.scalar(select(Bundle).filter_by(host_id=order.host_id, capture_id=capture_id))
        stage = _BUNDLE_STAGES[bundle.state] if bundle else OrderStage.UPLOADING
        error = bundle.error if bundle else None
    if stage in _OVERDUE and order.expires_at <= now():
        stage, error = OrderStage.FAILED, _OVERDUE[stage]
    started_at = order.started_at if stage == OrderStage.RUNNING else None
    return OrderProgress(
        id=order.id,
        kind=order.kind,
        arguments=order.arguments,
        requested_by=order.requested_by,
        created_at=order.created_at,
        stage=stage,
        running_seconds=(now() - started_at).total_seconds() if started_at else None,
        error=error,
        bundle_id=bundle.id if bundle else None,
    )


def purge(db: Session) -> None:
    db.execute(delete(Order).where(Order.expires_at < now() - KEPT))
