from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from tunediff.engine.model.base import Priority
from tunediff.server.accounts.models import Membership, User
from tunediff.server.changes.history import CHANGE_EVENT
from tunediff.server.changes.models import Change, ChangeEvent, ChangeReviewer
from tunediff.server.changes.review import REVIEWERS_ADDED
from tunediff.server.changes.workflow import ChangeAction, ChangeState
from tunediff.server.findings.life import FINDING_RAISED
from tunediff.server.findings.models import Finding, FindingEventKind
from tunediff.server.hosts.models import Host
from tunediff.server.integrations.kinds import NotificationEvent
from tunediff.server.notifications.message import Message
from tunediff.server.notifications.models import Alarm
from tunediff.server.notifications.service import channels_for, notify, some_of
from tunediff.server.tickets.status import OUTCOMES, outcome_of, status_of


@FINDING_RAISED.listen
def raise_alarm(db: Session, host: Host, finding: Finding, _kind: FindingEventKind) -> None:
    if finding.priority != Priority.P0 or host.is_demo:
        return
    if channels_for(db, host.organisation_id, NotificationEvent.P0):
        db.add(
            Alarm(organisation_id=host.organisation_id, finding_id=finding.id, rule=finding.rule)
        )


@CHANGE_EVENT.listen
def tell_of_change(db: Session, change: Change, event: ChangeEvent) -> None:
    if event.action == ChangeAction.REQUEST_REVIEW:
        ask_reviewers(db, change, change.reviewers)
    elif event.action == ChangeAction.FAIL_ROLLOUT:
        message = _about(change, NotificationEvent.ROLLOUT, "Rollout failed", [event.comment])
        notify(db, change.organisation_id, message, change_id=change.id)
    elif event.action in OUTCOMES and not _is_demo(db, change):
        message = _about(change, NotificationEvent.VERDICT, outcome_of(change), status_of(change))
        notify(db, change.organisation_id, message, change_id=change.id, topic="verdict")


@REVIEWERS_ADDED.listen
def ask_reviewers(db: Session, change: Change, reviewers: Sequence[ChangeReviewer]) -> None:
    if change.state != ChangeState.IN_REVIEW or _is_demo(db, change):
        return
    asked = some_of([reviewer.name for reviewer in reviewers]) or "any approver"
    lines = [f"By {change.author}, {change.risk} risk. Waiting for {asked}."]
    message = _about(change, NotificationEvent.REVIEW, "Review requested", lines)
    # Only those who are still members.
    addresses = (
        select(User.email)
        .join(Membership, Membership.user_id == User.id)
        .where(Membership.organisation_id == change.organisation_id)
        .where(User.id.in_([reviewer.user_id for reviewer in reviewers]))
    )
    message.also_email = sorted(db.scalars(addresses))
    notify(db, change.organisation_id, message, change_id=change.id)


def _about(change: Change, event: NotificationEvent, news: str, lines: list[str]) -> Message:
    fields = ("id", "number", "title", "state", "risk", "revision", "verdict")
    return Message(
        event=event,
        title=f"{news}: change {change.number}, {change.title}",
        lines=[*lines, f"Hosts: {some_of([host.name for host in change.hosts])}"],
        path=f"/changes/{change.id}",
        data={"change": {name: getattr(change, name) for name in fields}},
    )


def _is_demo(db: Session, change: Change) -> bool:
    ids = [host.host_id for host in change.hosts]
    real = select(Host.id).where(Host.id.in_(ids), ~Host.is_demo)
    return db.scalar(real.limit(1)) is None
