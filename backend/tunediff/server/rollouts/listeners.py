"""Each only queues a job: a poll holds its host's lock, and must not wait for a change's."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from tunediff.server.agents.models import AgentRecord, Order, OrderKind
from tunediff.server.agents.orders import AGENT_STATUS_CHANGED, ORDER_REPORTED
from tunediff.server.changes.history import CHANGE_EVENT
from tunediff.server.changes.models import Change, ChangeEvent
from tunediff.server.changes.policy import POLICY_APPLIED
from tunediff.server.changes.workflow import BRAKES
from tunediff.server.hosts.models import Host
from tunediff.server.rollouts.models import ADVANCING, Attempt, Rollout
from tunediff.server.rollouts.progress import advance_later
from tunediff.server.rollouts.protocol import status_in


@ORDER_REPORTED.listen
def follow_order(db: Session, host: Host, order: Order) -> None:
    if order.kind in (OrderKind.APPLY, OrderKind.CONFIRM, OrderKind.ROLLBACK):
        awaiting = select(Attempt.rollout_id).filter_by(host_id=host.id, order_id=order.id)
        if rollout_id := db.scalar(awaiting):
            advance_later(db, host.organisation_id, rollout_id)


@AGENT_STATUS_CHANGED.listen
def follow_status(db: Session, host: Host, record: AgentRecord) -> None:
    status = status_in(record)
    if words := status and status.words():
        named = select(Attempt).where(Attempt.host_id == host.id, Attempt.id.in_(words))
        for attempt in db.scalars(named).all():
            if attempt.reported != words[attempt.id].state:
                advance_later(db, host.organisation_id, attempt.rollout_id)


@CHANGE_EVENT.listen
def follow_change(db: Session, change: Change, event: ChangeEvent) -> None:
    if event.action in BRAKES:
        check_rollouts(db, change)


@POLICY_APPLIED.listen
def check_rollouts(db: Session, change: Change) -> None:
    advancing = select(Rollout.id).where(
        Rollout.change_id == change.id, Rollout.state.in_(ADVANCING)
    )
    for rollout_id in db.scalars(advancing).all():
        advance_later(db, change.organisation_id, rollout_id)
