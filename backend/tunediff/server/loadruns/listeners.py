"""These run in an agent's poll, so they lock no run: a job does."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from tunediff.engine.model.report import Report
from tunediff.server.agents.models import AgentRecord, Order, OrderKind, OrderState
from tunediff.server.agents.orders import AGENT_STATUS_CHANGED, ORDER_REPORTED
from tunediff.server.bundles.models import Bundle
from tunediff.server.bundles.service import HOST_ANALYSED
from tunediff.server.hosts.models import Host
from tunediff.server.jobs.service import enqueue
from tunediff.server.loadruns import clocks
from tunediff.server.loadruns.models import OPEN, LoadRun, LoadRunState
from tunediff.server.loadruns.steps import ADVANCE, order_of

_OPEN_RUNS = select(LoadRun).where(LoadRun.state.in_(OPEN))


@ORDER_REPORTED.listen
def follow_order(db: Session, host: Host, order: Order) -> None:
    if order.kind not in (OrderKind.LOAD, OrderKind.WATCH_LOAD):
        return
    clocks.note_offset(order)
    role = LoadRun.driver_id if order.kind == OrderKind.LOAD else LoadRun.host_id
    for run in db.scalars(_OPEN_RUNS.where(role == host.id)).all():
        if order.state != OrderState.RUNNING or run.watch_order_id is None:
            _advance_soon(db, run)


@AGENT_STATUS_CHANGED.listen
def notice_restart(db: Session, host: Host, record: AgentRecord) -> None:
    """A driver names the last run that it took, and forgets it when it starts again."""
    status = record.status.get("load")
    last = status.get("last_run") if isinstance(status, dict) else None
    for run in db.scalars(_OPEN_RUNS.filter_by(driver_id=host.id)).all():
        order = order_of(db, run.load_order_id)
        if order and order.state == OrderState.RUNNING and last != str(run.id):
            order.state, order.error = OrderState.FAILED, "The agent restarted during the load."
            _advance_soon(db, run)


@HOST_ANALYSED.listen
def follow_bundle(db: Session, host: Host, _bundle: Bundle, _report: Report) -> None:
    waiting = select(LoadRun).filter_by(host_id=host.id, state=LoadRunState.ANALYZING)
    for run in db.scalars(waiting).all():
        _advance_soon(db, run)


def _advance_soon(db: Session, run: LoadRun) -> None:
    enqueue(db, run.organisation_id, ADVANCE, run_id=str(run.id))
